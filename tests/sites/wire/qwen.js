// The two Qwens: chat.qwen.ai sends pieces by phase, and Qianwen the whole message so far.
import { Encoder } from './encoder.js';
import { sse } from './framing.js';

export class QwenStudio extends Encoder {
  #delta = (phase, fields) => sse({ choices: [{ delta: { role: 'assistant', content: '', phase, status: 'typing', ...fields } }], response_id: this.record.id });

  #summary(status) {
    return this.#delta('thinking_summary', { status, extra: { summary_title: { content: ['Thinking'] }, summary_thought: { content: [this.thoughts] } } });
  }

  begin() {
    return [sse({ 'response.created': { chat_id: this.record.chat, response_id: this.record.id } })];
  }

  think() {
    return [this.#summary('typing')];
  }

  write(piece) {
    const endsThinking = this.thoughts && piece === this.text;
    return [...(endsThinking ? [this.#summary('finished')] : []), this.#delta('answer', { content: piece })];
  }

  end(how) {
    return how === 'finished' ? [this.#delta('answer', { status: 'finished' })] : [];
  }

  fail(kind) {
    return kind === 'limit' ? [sse({ error: { code: 'RateLimited', details: "You've reached the upper limit for today's usage." } })] : [];
  }
}

export class Qianwen extends Encoder {
  #snapshot(status) {
    const thinking = { type: 'deep_think', content: { think_content: this.thoughts, status: this.text ? 'complete' : 'processing' } };
    const message = this.thoughts
      ? { mime_type: 'multi_load/iframe', content: `[(deep_think)]${this.text}`, meta_data: { multi_load: [thinking] } }
      : { mime_type: 'text/plain', content: this.text };
    return [sse({ error_code: 0, communication: { sessionid: this.record.chat }, data: { messages: [{ ...message, status }] } }, 'message')];
  }

  think() {
    return this.#snapshot('processing');
  }

  write() {
    return this.#snapshot('processing');
  }

  end(how) {
    return how === 'finished' ? this.#snapshot('complete') : [];
  }
}
