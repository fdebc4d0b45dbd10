// Claude: the older SSE of content blocks, and the newer protobuf timeline.
import { Encoder, inAnHour } from './encoder.js';
import { envelope, gzipEnvelope, protobuf, sse } from './framing.js';

const modelOf = ({ reply, record }) => reply.model ?? `claude-${record.model.toLowerCase().replace(/\W+/g, '-')}`;
const event = (type, fields) => sse({ type, ...fields }, type);
const STOP_REASONS = { finished: 'end_turn', stopped: 'user_canceled', length: 'max_tokens' };

export class ClaudeSse extends Encoder {
  #index = -1;
  #open = null;

  #closeBlock() {
    return this.#open ? [event('content_block_stop', { index: this.#index })] : [];
  }

  #delta(type, piece) {
    const opening = type === this.#open ? [] : [...this.#closeBlock(), event('content_block_start', { index: ++this.#index, content_block: { type, [type]: '' } })];
    this.#open = type;
    return [...opening, event('content_block_delta', { index: this.#index, delta: { type: `${type}_delta`, [type]: piece } })];
  }

  begin() {
    return [event('message_start', { message: { id: `chatcompl_${this.record.number}`, type: 'message', role: 'assistant', model: modelOf(this), content: [] } })];
  }

  think(piece) {
    const summary = { type: 'thinking_summary_delta', summary: { summary: 'Weighing the question.' } };
    return [...this.#delta('thinking', piece), event('content_block_delta', { index: this.#index, delta: summary })];
  }

  write(piece) {
    return this.#delta('text', piece);
  }

  end(how) {
    const { usedPercent = 1, resetsAt = inAnHour() } = this.reply.quota ?? {};
    const windows = { '5h': { status: 'within_limit', resets_at: resetsAt, utilization: usedPercent / 100 } };
    return [
      ...this.#closeBlock(),
      event('message_delta', { delta: { stop_reason: STOP_REASONS[how], stop_sequence: null } }),
      event('message_limit', { message_limit: { type: 'within_limit', resetsAt: null, remaining: null, windows } }),
      event('message_stop'),
    ];
  }

  fail(kind) {
    const errors = {
      limit: { type: 'rate_limit_error', message: JSON.stringify({ type: 'exceeded_limit', resetsAt: inAnHour() }) },
      error: { type: 'overloaded_error', message: 'Overloaded' },
    };
    return kind in errors ? [event('error', { error: errors[kind] })] : [];
  }
}

const [PERSON, ASSISTANT] = [1, 2];
const [THINKING, TEXT] = [1, 2];
/** The real stream compresses its larger frames. */
const GZIP_OVER_BYTES = 1024;

function frame(timelineEvent) {
  const bytes = protobuf({ 1: timelineEvent });
  return bytes.length > GZIP_OVER_BYTES ? gzipEnvelope(bytes) : envelope(bytes);
}

/** How this stream marks a stop or an error is not on record. */
export class ClaudeTimeline extends Encoder {
  #complete = false;

  #id = (sender, part = '') => `${this.record.id}-${sender}${part}`;

  #message(sender, complete) {
    const parent = sender === ASSISTANT && { 11: this.#id(PERSON) };
    return frame({ 1: { 3: { 1: this.#id(sender), 2: this.record.chat, 3: sender, ...(complete && { 7: 1 }), ...parent } } });
  }

  #group = (sender) => frame({ 1: { 4: { 1: this.#id(sender, '-group'), 2: this.#id(sender) } } });
  #block = (sender, kind, text) => frame({ 1: { 5: { 1: this.#id(sender, `-${kind}`), 2: this.#id(sender, '-group'), 9: text, 10: { 1: kind } } } });
  #grow = (kind, piece, all) => [piece === all ? this.#block(ASSISTANT, kind, piece) : frame({ 2: { 1: this.#id(ASSISTANT, `-${kind}`), 2: piece } })];

  #blocks() {
    const blocks = [[THINKING, this.thoughts], [TEXT, this.text]];
    return blocks.filter(([, text]) => text).map(([kind, text]) => this.#block(ASSISTANT, kind, text));
  }

  begin() {
    return [
      frame({ 1: { 2: { 1: this.record.chat, 6: { 2: modelOf(this) } } } }),
      ...[this.#message(PERSON, true), this.#group(PERSON), this.#block(PERSON, TEXT, this.record.typed)],
      ...[this.#message(ASSISTANT, this.#complete), this.#group(ASSISTANT)],
    ];
  }

  resume() {
    return [...this.begin(), ...this.#blocks()];
  }

  think(piece) {
    return this.#grow(THINKING, piece, this.thoughts);
  }

  write(piece) {
    return this.#grow(TEXT, piece, this.text);
  }

  end(how) {
    this.#complete = how === 'finished';
    return this.#complete ? [...this.#blocks(), this.#message(ASSISTANT, true)] : [];
  }
}
