// MiniMax: SSE of numbered events, first the pieces and then the whole message.
import { Encoder } from './encoder.js';
import { sse } from './framing.js';

export class MiniMax extends Encoder {
  #chunk = (fields) => [sse({ type: 6, agent_message_chunk: { msg_id: this.record.id, role: 'assistant', ...fields } })];

  begin() {
    return [sse({ type: 2, agent_message: { msg_id: `${this.record.id}-asked`, role: 'user', msg_content: this.record.typed } })];
  }

  think(piece) {
    return this.#chunk({ thinking_content: piece });
  }

  write(piece) {
    return this.#chunk({ msg_content: piece });
  }

  end(how) {
    const reason = { finished: 'stop', length: 'length' }[how];
    const message = { msg_id: this.record.id, role: 'assistant', msg_content: this.text, thinking_content: this.thoughts, finish_reason: reason };
    return reason ? [sse({ type: 2, agent_message: message })] : [];
  }
}
