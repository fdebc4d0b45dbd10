// Writes a turn's events to a response, in the format of the site whose address was asked.
import { FRAMINGS, trailer } from '../wire/framing.js';
import { encoderFor } from '../wire/index.js';

/** A response that stays open while turns are written to it. */
class Stream {
  constructor(response, framing) {
    this.response = response;
    this.framing = FRAMINGS[framing];
    this.path = response.req.url.split('?')[0];
    response.writeHead(200, { 'content-type': this.framing.type, 'cache-control': 'no-cache' });
  }

  write(frames) {
    if (frames.length > 0 && !this.response.writableEnded) this.response.write(Buffer.concat(frames.map((frame) => Buffer.from(frame))));
  }

  /** Writes the turn from event `from` on. `forPage` says whether the page draws from an event, and `after` sees each. */
  follow(turn, from, { forPage = () => true, after }) {
    let encoder;
    const unfollow = turn.follow(0, (event) => {
      encoder ??= encoderFor(this.path, turn);
      const frames = encoder?.encode(event) ?? [];
      if (event.index === from - 1) this.write(encoder?.resume() ?? []);
      if (event.index < from || this.response.writableEnded) return;
      const drawn = event.type !== 'cut' && forPage(event) ? [this.framing[encoder ? 'beside' : 'bare'](event)] : [];
      // Nothing may come before a format's first frame or after its last.
      this.write(event.index === 0 ? [...frames, ...drawn] : [...drawn, ...frames]);
      after(event);
    });
    this.response.on('close', unfollow);
  }
}

const endsRequest = (event) => event.last || event.type === 'handoff' || (event.type === 'halt' && event.on) || (event.type === 'approval' && event.on && event.ends);

/** Streams a turn from event `from` until the reply ends, halts or moves to another request. */
export function streamTurn(response, framing, turn, { from = 0, staysOpen = false } = {}) {
  new Stream(response, framing).follow(turn, from, {
    after(event) {
      if (event.type === 'cut') setImmediate(() => response.destroy(new Error('cut')));
      else if (endsRequest(event) && !staysOpen) response.end();
    },
  });
}

/** One page's long-lived response. It carries every turn of a chat, and replays them each time that it opens. */
export class Timeline {
  #stream = null;
  /** For each turn that the page sent, how many of its events the page has. */
  #delivered = new Map();

  open(response, framing, savedTurns) {
    this.#stream = new Stream(response, framing);
    this.#stream.write([this.#stream.framing.beside({ type: 'open' })]);
    for (const turn of new Set([...savedTurns, ...this.#delivered.keys()])) this.#follow(turn);
  }

  add(turn) {
    this.#delivered.set(turn, 0);
    if (this.#stream) this.#follow(turn);
  }

  #follow(turn) {
    const stream = this.#stream;
    stream.follow(turn, this.#delivered.get(turn) ?? turn.events.length, {
      forPage: () => this.#delivered.has(turn),
      after: (event) => {
        if (this.#delivered.has(turn)) this.#delivered.set(turn, event.index + 1);
        if (event.type !== 'reopen') return;
        stream.response.end(trailer());
        this.#stream = null;
      },
    });
  }
}
