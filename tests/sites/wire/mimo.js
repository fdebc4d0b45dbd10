// MiMo: SSE of named events. UltraSpeed has an address of its own, and puts its reasoning in the text.
import { Encoder } from './encoder.js';
import { sse } from './framing.js';

export class MiMo extends Encoder {
  begin() {
    return [sse({ content: String(this.record.number) }, 'dialogId')];
  }

  think(piece) {
    return [sse({ type: 'text', reasoningContent: piece }, 'message')];
  }

  write(piece) {
    return [sse({ type: 'text', content: piece }, 'message')];
  }

  end(how) {
    return how === 'finished' ? [sse({ completionTokens: this.text.length }, 'usage'), sse({ content: '[DONE]' }, 'finish')] : [];
  }

  fail(kind) {
    return kind === 'error' ? [sse({ type: 'text', content: '服务器繁忙，请稍后再试' }, 'error')] : [];
  }
}

export class MiMoUltraSpeed extends MiMo {
  think(piece) {
    return super.write(piece === this.thoughts ? `<think>\0${piece}` : piece);
  }

  write(piece) {
    return super.write(this.thoughts && piece === this.text ? `</think>\0${piece}` : piece);
  }
}
