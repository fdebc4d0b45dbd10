// Gemini's StreamGenerate: chunks of JSON in a string, each with the whole text so far.
import { Encoder } from './encoder.js';
import { chunk } from './framing.js';

const ERROR_CODES = { limit: 1037, error: 1013 };
const REFUSAL = "I can't help with that.";

export class Gemini extends Encoder {
  #candidate(id, text) {
    const candidate = Object.assign(Array(38).fill(null), [`rc_${this.record.number}${id}`, [text]]);
    if (this.thoughts) candidate[37] = [[this.thoughts]];
    return candidate;
  }

  #snapshot(text = this.text) {
    const candidates = [this.#candidate('a', text), ...(this.reply.drafts ? [this.#candidate('b', 'This is the other draft.')] : [])];
    return [chunk([['wrb.fr', null, JSON.stringify([null, [`c_${this.record.chat}`, `r_${this.record.number}`], null, null, candidates])]])];
  }

  begin() {
    return [")]}'\n\n"];
  }

  think() {
    return this.#snapshot();
  }

  note(text) {
    return this.#snapshot(text);
  }

  write() {
    return this.#snapshot();
  }

  end() {
    return [chunk([['di', 1234], ['af.httprm', 1233, '-1', 12]]), chunk([['e', 9, null, null, 4321]])];
  }

  fail(kind) {
    if (kind === 'refusal') return [...this.#snapshot(REFUSAL), ...this.end()];
    if (!(kind in ERROR_CODES)) return [];
    const error = [8, null, [['type.googleapis.com/assistant.boq.bard.application.BardErrorInfo', [ERROR_CODES[kind]]]]];
    return [chunk([['wrb.fr', null, null, null, null, error]]), ...this.end()];
  }
}
