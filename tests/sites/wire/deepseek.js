// DeepSeek: SSE of patches to one response, which is a list of fragments.
import { Encoder, patcher } from './encoder.js';
import { sse } from './framing.js';

const HINTS = {
  limit: { content: 'Messages too frequent. Try again later.', finish_reason: 'rate_limit_reached' },
  full: { content: '达到对话长度上限，请开启新对话', finish_reason: 'input_exceeds_limit' },
  error: { content: 'The server is busy. Please try again later.', finish_reason: 'generation_err' },
};
const REFUSAL = 'Sorry, that’s beyond my current scope. Let’s talk about something else.';
const CLOSING = [sse({}, 'finish'), sse({ click_behavior: 'none', auto_resume: false }, 'close')];

export class DeepSeek extends Encoder {
  #patch = patcher();
  #fragments = [];
  #citations = 0;

  #change = (p, o, v) => sse(this.#patch(p, o, v));

  #grow(type, piece) {
    if (this.#fragments.at(-1)?.type === type) {
      this.#fragments.at(-1).content += piece;
      return [this.#change('response/fragments/-1/content', 'APPEND', piece)];
    }
    const opened = type === 'RESPONSE' ? (this.reply.sources ?? []).map((result) => ({ type: 'TOOL_OPEN', status: 'FINISHED', result })) : [];
    const added = [...opened, { type, content: piece, references: [] }].map((fragment, i) => ({ id: this.#fragments.length + i + 2, ...fragment }));
    this.#fragments.push(...added);
    return [this.#change('response/fragments', 'APPEND', added)];
  }

  begin() {
    this.#patch = patcher();
    const response = { message_id: 2, parent_id: 1, model: '', role: 'ASSISTANT', status: 'WIP', fragments: this.#fragments };
    return [sse({ request_message_id: 1, response_message_id: 2, model_type: this.reply.model ?? 'default' }, 'ready'), sse({ v: { response } })];
  }

  resume() {
    return this.begin();
  }

  think(piece) {
    return this.#grow('THINK', piece);
  }

  write(piece) {
    return this.#grow('RESPONSE', piece);
  }

  cite(_number, source) {
    const opening = this.#fragments.at(-1)?.type === 'RESPONSE' ? [] : this.write('');
    const mark = `[reference:${this.#citations++}]`;
    const references = this.#fragments.filter(({ result }) => result === source).map(({ id, type }) => ({ id, type }));
    this.#fragments.at(-1).content += mark;
    return [...opening, this.#change('response/fragments/-1', 'BATCH', [{ p: 'content', o: 'APPEND', v: mark }, { p: 'references', v: references }])];
  }

  #looksFinal = (status) => this.#change('response', 'BATCH', [{ p: 'accumulated_token_usage', v: this.text.length }, { p: 'quasi_status', v: status }]);

  end(how) {
    const status = how === 'finished' ? 'FINISHED' : 'INCOMPLETE';
    return [this.#looksFinal(status), this.#change('response/status', 'SET', status), ...CLOSING];
  }

  fail(kind) {
    if (kind in HINTS) return [sse({ type: 'error', clear_response: true, ...HINTS[kind] }, 'hint'), CLOSING[1]];
    if (kind !== 'refusal') return [];
    const replaced = [
      { p: 'status', v: 'CONTENT_FILTER' },
      { p: 'fragments', v: [{ id: 99, type: 'TEMPLATE_RESPONSE', content: REFUSAL }] },
      { p: 'quasi_status', v: 'CONTENT_FILTER' },
    ];
    return [this.#looksFinal('FINISHED'), ': \n\n', this.#change('response', 'BATCH', replaced), ...CLOSING];
  }
}
