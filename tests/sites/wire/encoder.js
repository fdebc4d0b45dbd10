// What the encoders share. An encoder turns one turn's events into the frames that a real site would send.
import { CITATION } from '../server/markdown.js';

export class Encoder {
  /** The answer and the reasoning so far. They include the piece that a method is called with. */
  text = '';
  thoughts = '';

  constructor({ record, reply = {} }) {
    this.record = record;
    this.reply = reply;
  }

  /** The frames for one event of the turn. */
  encode(event) {
    switch (event.type) {
      case 'received':
        return this.begin();
      case 'reasoning':
        this.thoughts += event.piece;
        return event.piece ? this.think(event.piece) : [];
      case 'answer':
        return event.stub ? this.note(event.stub) : this.#answer(event.piece);
      case 'handoff':
        return this.handOff();
      case 'halt':
        return event.on ? this.end('stopped') : [];
      case 'approval':
        return event.on && event.ends ? this.end('finished') : [];
      case 'done':
        return this.end(event.stopped ? 'stopped' : (event.ending ?? 'finished'));
      case 'fail':
        return this.fail(event.kind === 'limit-dialog' || event.kind === 'withdrawn' ? 'limit' : event.kind);
      default:
        return [];
    }
  }

  #answer(piece = '') {
    const parts = this.reply.sources?.length ? piece.split(CITATION) : [piece];
    return parts.flatMap((part, i) => {
      if (i % 2) return this.cite(Number(part), this.reply.sources[part - 1]);
      return part ? this.append(part) : [];
    });
  }

  append(piece) {
    this.text += piece;
    return this.write(piece);
  }

  /** What opens a later response of the same turn. */
  resume() {
    return [];
  }

  begin() {
    return [];
  }

  /** A false start, which the answer replaces. */
  note() {
    return [];
  }

  cite() {
    return [];
  }

  handOff() {
    return [];
  }

  /** `how` is `finished`, `stopped` or `length`. Where a site's mark for one is not on record, it gives none. */
  end() {
    return [];
  }

  fail() {
    return [];
  }
}

/** Writes `{p, o, v}` patches, leaving out a path or an operation that repeats the last. */
export function patcher() {
  let last = {};
  return (p, o, v) => {
    const patch = { ...(p !== last.p && { p }), ...(o !== last.o && { o }), v };
    last = { p, o };
    return patch;
  };
}

export const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;
