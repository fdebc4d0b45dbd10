// One prompt and its reply: plays the script as events, which any number of pages can follow.
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { CITATION, GrowingText, withoutCitations } from './markdown.js';
import { describeOutputs } from './outputs.js';

/** Ten updates a second look like streaming, and cost little CPU. */
const CHUNK_MS = 100;
/** Long enough for a client to see the action bar before it goes again. */
const FLASH_MS = 300;
const SITE_WIDE = { 'signed-out': { signedOut: true }, challenge: { challenge: true } };

/** A position is a fraction of the text below 1, and a count of characters from 1 up. */
const offset = (at, length) => Math.min(length, at < 1 ? Math.floor(at * length) : at);

/** Moves a position back out of a citation mark or a surrogate pair, which no site splits. */
function pieceEnd(text, end) {
  const near = Math.max(0, end - 8);
  const mark = [...text.slice(near, end + 8).matchAll(CITATION)].find(({ 0: found, index }) => near + index < end && end < near + index + found.length);
  return mark ? near + mark.index : end - (text.codePointAt(end - 1) > 0xffff ? 1 : 0);
}

export class Turn {
  events = [];
  #emitter = new EventEmitter().setMaxListeners(0);
  #abort = new AbortController();
  #aborted = new Promise((resolve) => this.#abort.signal.addEventListener('abort', resolve));

  constructor(site, record) {
    this.site = site;
    this.record = record;
  }

  get over() {
    return this.record.endedAt !== null;
  }

  /** Calls `listener` with each event from index `from` on, past and future. Returns the way to stop. */
  follow(from, listener) {
    this.events.slice(from).forEach((event) => listener(event));
    this.#emitter.on('event', listener);
    return () => this.#emitter.off('event', listener);
  }

  stop() {
    if (this.over) return;
    this.record.stopped = true;
    this.#end({ type: 'done', stopped: true });
  }

  abandon() {
    this.#end({ type: 'cut' });
  }

  /** Plays the reply that `script` resolves to. */
  async play(script) {
    try {
      await this.#write(await script);
    } catch (error) {
      if (error.name !== 'AbortError') throw error;
    }
  }

  #emit(event) {
    if (this.over) return;
    const numbered = { ...event, turn: this.record.id, index: this.events.length };
    this.events.push(numbered);
    this.#emitter.emit('event', numbered);
  }

  #end(event) {
    if (this.over) return;
    this.#emit({ ...event, last: true });
    this.record.endedAt = Date.now();
    this.#abort.abort();
    this.site.changed();
  }

  async #wait(ms, gate) {
    gate?.arrive(this.record);
    if (gate) await Promise.race([gate.released, this.#aborted]);
    if (ms === Infinity) await this.#aborted;
    else if (ms > 0) await sleep(ms, null, { signal: this.#abort.signal });
    this.#abort.signal.throwIfAborted();
  }

  async #write(reply) {
    const { record } = this;
    this.reply = reply;
    const text = (reply.echo ? `You said: ${record.text}\n\n` : '') + reply.text;
    record.answer = withoutCitations(text);
    this.#emit({ type: 'received', keepDraft: reply.keepDraft });
    await this.#wait(reply.showAfter);
    const files = record.files.map((file) => file.name);
    this.#emit({ type: 'shown', prompt: record.typed, files, model: record.model, sources: reply.sources ?? [], drafts: reply.drafts });
    if (reply.handoff) this.#emit({ type: 'handoff' });
    await this.#wait(reply.startAfter);
    if (reply.reasoning) await this.#stream('reasoning', reply.reasoning, reply.reasoningMs ?? 0, [], reply);
    if (reply.stub) {
      this.#emit({ type: 'answer', stub: reply.stub.text, ...new GrowingText().update(reply.stub.text) });
      await this.#pause({ quiet: true, ...reply.stub });
    }
    const stops = [...(reply.pauses ?? [])];
    if (reply.hold) stops.push({ at: reply.holdAt ?? 0.5, gate: reply.hold });
    if (reply.fail) stops.push({ at: reply.failAt ?? 0, fail: reply.fail });
    if (reply.approval) stops.push({ at: reply.approval.at ?? 0.5, approval: reply.approval });
    await this.#stream('answer', text, reply.ms ?? 0, stops, reply);
    const outputs = describeOutputs(reply);
    if (outputs) this.#emit({ type: 'outputs', outputs });
    if (reply.settleMs) await this.#pause({ quiet: true, ms: reply.settleMs, last: true });
    if (reply.ending) record.failed = reply.ending;
    this.#end({ type: 'done', lingerMs: reply.lingerMs, ending: reply.ending, noActions: reply.noActions });
  }

  async #stream(type, text, ms, stops, { sources, chunks = Math.max(3, Math.ceil(ms / CHUNK_MS)) }) {
    const growing = new GrowingText(sources);
    const steps = [
      ...stops.map((stop) => ({ ...stop, end: offset(stop.at, text.length) })),
      ...Array.from({ length: chunks }, (_, i) => ({ end: Math.ceil(((i + 1) * text.length) / chunks), due: ((i + 1) * ms) / chunks })),
    ].sort((a, b) => a.end - b.end);
    let [origin, written] = [Date.now(), 0];
    for (const step of steps) {
      await this.#wait(origin + step.due - Date.now());
      const end = pieceEnd(text, step.end);
      if (end > 0) this.#emit({ type, piece: text.slice(written, end), ...growing.update(text.slice(0, end)) });
      written = end;
      if (step.due !== undefined) continue;
      const pausedAt = Date.now();
      if (step.fail) this.#fail(step.fail);
      await this.#pause(step);
      origin += Date.now() - pausedAt;
    }
  }

  async #pause({ ms = 0, gate, quiet, flash, halt, approval, glitch, reopen, last }) {
    if (reopen) this.#emit({ type: 'reopen' });
    if (quiet) this.#emit({ type: 'quiet', on: true });
    if (flash) {
      await this.#wait(FLASH_MS);
      this.#emit({ type: 'flash', on: true });
      await this.#wait(FLASH_MS);
      this.#emit({ type: 'flash', on: false });
    }
    if (halt || approval) {
      const wait = halt ? { type: 'halt' } : { type: 'approval', ends: approval.ends };
      const resumed = new Promise((resolve) => (this.resume = resolve));
      this.#emit({ ...wait, on: true });
      await Promise.race([resumed, this.#aborted]);
      this.#emit({ ...wait, on: false });
    }
    if (glitch) this.#emit({ type: 'glitch', on: true });
    await this.#wait(ms, gate);
    if (glitch) this.#emit({ type: 'glitch', on: false });
    if (quiet && !last) this.#emit({ type: 'quiet', on: false });
  }

  #fail(kind) {
    this.record.failed = kind;
    this.#end(kind === 'cut' ? { type: 'cut' } : { type: 'fail', kind });
    if (SITE_WIDE[kind]) this.site.set(SITE_WIDE[kind]);
  }
}
