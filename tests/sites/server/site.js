// One stand-in site as a test sees it: what it will say, how its page behaves, and what it has received.
import { EventEmitter, once } from 'node:events';
import { Gate } from './gate.js';
import { Turn } from './turn.js';

/** Only ends a hang, so it is far longer than a busy machine needs. */
const WAIT_MS = 120_000;
/** A frozen or crashed tab never confirms a change, so the wait ends well after a live one would have. */
const CONFIRM_MS = 5_000;
let prompts = 0;

const defaultReply = (_prompt, { site, number }) => `This is answer ${number} from ${site}, and it is complete in one sentence.`;
const matches = (pattern, text) => (typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text));

export class Site {
  /** The control sockets of this site's open pages. */
  pages = new Set();
  /** Turns by chat id. */
  chats = new Map();
  #changes = new EventEmitter().setMaxListeners(0);
  #version = 0;

  constructor(name, entry) {
    this.name = name;
    this.entry = entry;
    this.url = entry.start;
    this.#clear();
  }

  /** Sets the reply to every prompt that `once` and `when` do not cover. */
  reply(reply) {
    this.standing = reply;
    return this;
  }

  /** Queues replies for the next prompts, one each. */
  once(...replies) {
    this.queue.push(...replies);
    return this;
  }

  /** Sets the reply to prompts that contain a string or match a pattern. The newest rule wins. */
  when(pattern, reply) {
    this.rules.unshift({ pattern, reply });
    return this;
  }

  /** Makes the next reply wait at position `at` until the returned gate is released. */
  hold(at = 0.5) {
    const gate = new Gate();
    this.holds.push({ hold: gate, holdAt: at });
    return gate;
  }

  /** Changes page options. Resolves when the site's open pages have taken them. */
  async set(options) {
    if (options.layout && !this.entry.layouts[options.layout]) throw new Error(`${this.name} has no layout ${options.layout}`);
    Object.assign(this.options, options);
    const version = ++this.#version;
    for (const page of this.pages) this.tell(page);
    await this.until(() => [...this.pages].every((page) => page.version >= version), CONFIRM_MS).catch(() => {});
  }

  /** Resolves with the `count`th prompt once it has arrived. */
  async prompted(count = 1) {
    return this.until(() => this.received[count - 1]);
  }

  /** Resolves with the first truthy value of `check`, which is asked whenever something happens on the site. */
  async until(check, ms = WAIT_MS) {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), ms);
    try {
      while (!check()) await once(this.#changes, 'change', timeout);
      return check();
    } catch (error) {
      throw timeout.signal.aborted ? new Error(`${this.name}: gave up waiting for ${check}`) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Forgets scripts, options, chats and records. */
  async reset(options = {}) {
    this.abandonReplies();
    this.#clear();
    await this.set(options);
  }

  abandonReplies() {
    for (const turns of this.chats.values()) turns.forEach((turn) => turn.abandon());
  }

  changed() {
    this.#changes.emit('change');
  }

  tell(page) {
    page.send(JSON.stringify({ version: this.#version, options: this.options }));
  }

  /** Takes a prompt from a page and starts the reply. */
  accept({ id, chat, typed, uploads, model, effort, modes, temporary, product, from }) {
    const files = uploads.map((upload) => this.uploads.find((file) => file.id === upload)).filter((file) => file?.accepted);
    const text = [...files.filter((file) => file.pasted).map((file) => file.text), typed].filter(Boolean).join('\n\n');
    const record = { site: this.name, number: ++prompts, id, chat, text, typed, files, model, effort, modes, temporary, product, from };
    Object.assign(record, { startedAt: Date.now(), endedAt: null, answer: null, stopped: false, failed: null });
    const turn = new Turn(this, record);
    this.chats.set(chat, [...(this.chats.get(chat) ?? []), turn]);
    this.received.push(record);
    turn.play(this.#script(record));
    this.changed();
    return turn;
  }

  async #script(record) {
    const hold = this.holds.shift();
    const script = this.queue.shift() ?? this.rules.find((rule) => matches(rule.pattern, record.text))?.reply ?? this.standing;
    const resolve = (value) => (typeof value === 'function' ? value(record.text, record) : value);
    const given = await resolve(script);
    const reply = { ...this.entry.reply, ...hold, ...(typeof given === 'string' ? { text: given } : given) };
    return { ...reply, text: await resolve(reply.text ?? defaultReply) };
  }

  #clear() {
    this.options = { layout: Object.keys(this.entry.layouts)[0], ...this.entry.options };
    this.chats.clear();
    Object.assign(this, { standing: defaultReply, queue: [], rules: [], holds: [] });
    Object.assign(this, { received: [], loads: [], uploads: [], touched: [], choices: [] });
  }
}
