// ChatGPT: SSE of patches to a series of messages.
import { randomUUID } from 'node:crypto';
import { Encoder, inAnHour, patcher } from './encoder.js';
import { sse } from './framing.js';

const TEXT = '/message/content/parts/0';
const FINISH_TYPES = { finished: 'stop', stopped: 'interrupted', length: 'max_tokens' };
const ERRORS = {
  limit: { error: "You've hit your usage limit. Try again after 6:00 PM.", error_code: 'usage_limit' },
  error: { error: 'Something went wrong', error_code: null },
  full: { error: "You've reached the maximum length for this conversation, but you can keep talking by starting a new chat.", error_code: 'conversation_too_large' },
};

export class ChatGpt extends Encoder {
  #patch = patcher();
  /** The kind of the message that patches go to. */
  #open = null;
  #count = 0;

  get #model() {
    const slugs = { Instant: 'gpt-5-6-instant', Pro: 'gpt-5-6-pro' };
    return this.reply.model ?? slugs[this.record.model] ?? 'gpt-5-6-thinking';
  }

  #event = (fields) => sse({ ...fields, conversation_id: this.record.chat });
  #delta = (p, o, v) => sse(this.#patch(p, o, v), 'delta');

  #add(kind, content, fields) {
    this.#open = kind;
    const metadata = { model_slug: this.#model, content_references: [] };
    const message = { id: randomUUID(), author: { role: 'assistant' }, content, status: 'in_progress', end_turn: null, metadata, recipient: 'all', channel: null, ...fields };
    return sse({ ...this.#patch('', 'add', { message, conversation_id: this.record.chat, error: null }), c: this.#count++ }, 'delta');
  }

  #addAnswer = (text) => this.#add('answer', { content_type: 'text', parts: [text] }, { channel: 'final' });
  #addThoughts = () => this.#add('thoughts', { content_type: 'thoughts', thoughts: [{ summary: '', content: this.thoughts }] });

  begin() {
    const input = { id: this.record.id, author: { role: 'user' }, content: { content_type: 'text', parts: [this.record.typed] }, status: 'finished_successfully' };
    return [sse('"v1"', 'delta_encoding'), this.#event({ type: 'input_message', input_message: input })];
  }

  resume() {
    this.#patch = patcher();
    const again = { answer: () => [this.#addAnswer(this.text)], thoughts: () => [this.#addThoughts()] };
    return [sse('"v1"', 'delta_encoding'), ...(again[this.#open]?.() ?? [])];
  }

  handOff() {
    return [this.#event({ type: 'stream_handoff', options: [{ type: 'resume_sse_endpoint' }] }), sse('[DONE]')];
  }

  think(piece) {
    return [this.#open === 'thoughts' ? this.#delta('/message/content/thoughts/0/content', 'append', piece) : this.#addThoughts()];
  }

  note(text) {
    return [this.#add('note', { content_type: 'text', parts: [text] }, { channel: 'commentary', status: 'finished_successfully', end_turn: false })];
  }

  write(piece) {
    const recap = { content_type: 'reasoning_recap', content: 'Thought for 2s' };
    return [
      ...(this.#open === 'thoughts' ? [this.#add('recap', recap, { status: 'finished_successfully', end_turn: false })] : []),
      ...(this.#open === 'answer' ? [] : [this.#addAnswer('')]),
      this.#delta(TEXT, 'append', piece),
    ];
  }

  cite(number, source) {
    const mark = `\ue200cite\ue202turn0search${number - 1}\ue201`;
    const start = [...this.text].length;
    const reference = { matched_text: mark, start_idx: start, end_idx: start + mark.length, type: 'grouped_webpages', items: [source] };
    return [...this.append(mark), this.#delta('/message/metadata/content_references', 'append', [reference])];
  }

  end(how) {
    const { quota } = this.reply;
    const resets = new Date((quota?.resetsAt ?? inAnHour()) * 1000).toISOString();
    const progress = quota ? [{ feature_name: 'deep_research', remaining: quota.remaining, reset_after: resets }] : [];
    return [
      ...(this.#open === 'answer' ? [] : [this.#addAnswer('')]),
      this.#delta('', 'patch', [
        { p: '/message/status', o: 'replace', v: 'finished_successfully' },
        { p: '/message/end_turn', o: 'replace', v: true },
        { p: '/message/metadata', o: 'append', v: { finish_details: { type: FINISH_TYPES[how] }, is_complete: how === 'finished' } },
      ]),
      this.#event({ type: 'server_ste_metadata', metadata: { model_slug: this.#model, did_auto_switch_to_reasoning: false } }),
      this.#event({ type: 'message_stream_complete' }),
      this.#event({ type: 'title_generation', title: 'A new chat' }),
      this.#event({ type: 'conversation_detail_metadata', model_limits: [], blocked_features: [], limits_progress: progress }),
      sse('[DONE]'),
    ];
  }

  fail(kind) {
    return kind in ERRORS ? [this.#event({ message: null, ...ERRORS[kind] }), sse('[DONE]')] : [];
  }
}
