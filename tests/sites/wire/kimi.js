// Kimi: Connect frames of JSON, which set and append to blocks.
import { Encoder } from './encoder.js';
import { envelope, trailer } from './framing.js';

const ERRORS = {
  limit: { code: 'resource_exhausted', message: 'Too many people are chatting with Kimi right now.' },
  error: { code: 'internal', message: 'Something went wrong. Please try again.' },
};

export class Kimi extends Encoder {
  #offset = 0;

  #frame = (fields) => envelope(JSON.stringify({ ...fields, eventOffset: ++this.#offset }));
  #set = (mask, fields) => this.#frame({ op: 'set', mask, ...fields });

  #grow(kind, piece, all) {
    const block = { id: kind === 'think' ? '1' : '2', [kind]: { content: piece } };
    return [piece === all ? this.#set(`block.${kind}`, { block }) : this.#frame({ op: 'append', mask: `block.${kind}.content`, block })];
  }

  begin() {
    const asked = { id: 'user', role: 'user', status: 'MESSAGE_STATUS_COMPLETED', blocks: [{ text: { content: this.record.typed } }] };
    return [
      this.#frame({ op: 'set', chat: { id: this.record.chat } }),
      this.#set('message', { message: asked }),
      this.#set('message', { message: { id: 'reply', parentId: 'user', role: 'assistant', status: 'MESSAGE_STATUS_GENERATING' } }),
    ];
  }

  think(piece) {
    return this.#grow('think', piece, this.thoughts);
  }

  write(piece) {
    return this.#grow('text', piece, this.text);
  }

  end(how) {
    const status = { finished: 'COMPLETED', stopped: 'CANCELLED', length: 'TRUNCATED' }[how];
    return [this.#set('message.status', { message: { id: 'reply', status: `MESSAGE_STATUS_${status}` } }), this.#frame({ done: {} }), trailer()];
  }

  fail(kind) {
    return kind in ERRORS ? [trailer({ error: ERRORS[kind] })] : [];
  }
}
