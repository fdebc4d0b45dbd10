// The behaviour that every stand-in page shares. A skin gives the markup, the editor and the addresses.
import { Composer } from './composer.js';
import { Controls } from './controls.js';
import { call, connect } from './network.js';
import { Transcript } from './transcript.js';
import { View } from './view.jsx';

/** Long enough for a client to see the provisional address, and to mistake it for the lasting one. */
const PROVISIONAL_MS = 150;

class App {
  /** The open menu, by the skin's own name for it. */
  menu = null;
  /** `{ kind }` of the dialog that covers the page. */
  dialog = null;
  chat = null;
  #drawQueued = false;

  constructor(skin, { options, start }) {
    this.skin = skin;
    this.start = start;
    this.options = {};
    this.transcript = new Transcript(this);
    this.composer = new Composer(this);
    this.controls = new Controls(this);
    this.view = new View(this);
    this.network = connect(skin.transport, this, (event) => this.transcript.apply(event));
    this.#applyOptions(options);
    this.#listen(options.layout);
    this.#openAddress();
  }

  get turns() {
    return this.transcript.turns.filter((turn) => turn.shown);
  }

  /** Whether the stop control shows. */
  get busy() {
    return this.transcript.turns.some((turn) => turn.shown && (turn.lingering || (turn.streaming && !turn.quiet)));
  }

  get signedOut() {
    return Boolean(this.options.signedOut || this.options.guest);
  }

  /** The page that stands in place of the chat, if any. */
  get wall() {
    if (this.options.challenge && !this.skin.challenge?.dialog) return 'challenge';
    return this.options.signedOut && this.skin.signIn?.url ? 'signIn' : null;
  }

  /** The rows of the model menu. */
  get models() {
    const { missingModels = [], lockedModels = [], extraModels = [] } = this.options;
    const named = (list, name) => list.some((part) => name.includes(part));
    return [...extraModels, ...this.skin.models]
      .filter((name) => !named(missingModels, name))
      .map((name) => ({ name, locked: named(lockedModels, name), chosen: name === this.model }));
  }

  choose({ model = this.model, effort = this.effort }, { keepMenu = false } = {}) {
    const isStuck = this.options.stuckModel === true || (this.options.stuckModel === 'with-text' && !this.composer.empty);
    if (!isStuck && !this.models.find((row) => row.name === model)?.locked) {
      Object.assign(this, { model, effort });
      call('choose', { choice: { model, effort } });
    }
    if (!keepMenu) this.menu = null;
    this.draw();
  }

  /** Takes the account's choices. */
  loadSettings(options) {
    this.model = options.model ?? this.skin.model;
    this.effort = options.effort ?? this.skin.effort;
    this.controls.load(options);
  }

  toggleMenu = (name = 'models') => this.showMenu(this.menu ? null : name);

  showMenu(name) {
    this.menu = name;
    this.draw();
  }

  showDialog(dialog) {
    this.dialog = dialog;
    this.draw();
  }

  /** Reports the use of a control that a client should have left alone. */
  touch = (what) => call('touch', { what });

  send = (event) => {
    event?.preventDefault();
    if (!this.composer.ready || this.busy || this.dialog) return;
    if (this.ignored++ < (this.options.ignoreSends ?? 0)) return;
    if (this.options.signedOut) return this.showDialog({ kind: 'signIn' });
    const chat = (this.chat ??= this.skin.newId());
    const { id } = this.transcript.add(crypto.randomUUID());
    this.network.send({ id, chat, ...this.composer.message(), model: this.model, effort: this.effort, ...this.controls.inForce() });
  };

  stop = (event) => {
    event?.preventDefault();
    call('stop', { chat: this.chat, id: this.transcript.turns.at(-1).id });
  };

  newChat = (event, address = this.skin.home) => {
    event?.preventDefault();
    history.pushState(null, '', address);
    this.#openAddress();
  };

  /** Puts the chat's id in the address bar, after a provisional one where the site has that. */
  showAddress() {
    const { skin, chat } = this;
    if (skin.chatId(location) === chat) return;
    if (this.controls.temporary) return skin.temporaryAddress && history.pushState(null, '', skin.temporaryAddress(chat));
    history.pushState(null, '', skin.chatAddress(skin.provisionalId?.() ?? chat));
    if (!skin.provisionalId) return;
    setTimeout(() => this.chat === chat && history.replaceState(null, '', skin.chatAddress(chat)), this.options.provisionalMs ?? PROVISIONAL_MS);
  }

  draw() {
    if (this.#drawQueued) return;
    this.#drawQueued = true;
    const paint = () => {
      this.#drawQueued = false;
      this.view.paint();
    };
    if (!this.options.paintOnlyVisible) return queueMicrotask(paint);
    const paintIfVisible = () => requestAnimationFrame(document.hidden ? paintIfVisible : paint);
    paintIfVisible();
  }

  async #openAddress() {
    const chat = (this.chat = this.skin.chatId(location) ?? null);
    this.transcript.turns = [];
    this.controls.startChat();
    this.draw();
    if (this.options.lostChats && this.skin.isProject?.(location)) setTimeout(() => this.newChat(), this.options.historyMs);
    if (!chat || this.skin.loadsHistory?.(location) === false) return;
    const turns = await call('history', { chat });
    if (this.chat !== chat) return;
    if (turns) return this.transcript.restore(turns);
    this.chat = null;
    if (this.options.lostChats !== 'same-address') history.replaceState(null, '', this.skin.home);
  }

  #applyOptions(options) {
    const before = this.options;
    this.options = options;
    this.ignored = 0;
    this.loadSettings(options);
    if (!options.signedOut && this.dialog?.kind === 'signIn') this.dialog = null;
    for (const kind of ['announcement', 'limit', 'challenge']) {
      if (options[kind] && !before[kind]) this.dialog = { kind };
      if (!options[kind] && before[kind]) this.dialog = null;
    }
    this.#moveToWall();
    this.view.restyle();
    this.draw();
  }

  #moveToWall() {
    const at = (address) => address && location.href === new URL(address, location).href;
    const target = this.skin[this.wall]?.url;
    const leaving = !this.wall && [this.skin.signIn?.url, this.skin.challenge?.url].some(at);
    if (leaving) location.replace(this.start);
    else if (target?.startsWith('/')) history.replaceState(null, '', target);
    else if (target && !at(target)) location.assign(target);
  }

  #listen(layout) {
    const control = new WebSocket(`wss://${location.host}/presence`);
    control.onmessage = ({ data }) => {
      const { version, options } = JSON.parse(data);
      if (options.layout !== layout) return location.replace(this.start.replace('#', `?build=${version}#`));
      if (JSON.stringify(options) !== JSON.stringify(this.options)) this.#applyOptions(options);
      control.send(version);
    };
    addEventListener('pagehide', () => control.close());
    addEventListener('popstate', () => this.#openAddress());
    addEventListener('keydown', (event) => event.key === 'Escape' && this.#escape());
  }

  #escape() {
    const closes = { announcement: this.options.announcement === true, limit: true };
    if (closes[this.dialog?.kind]) this.showDialog(null);
    else if (!this.skin.menuIgnoresEscape) this.showMenu(null);
  }
}

export const start = (skin) => new App({ models: [], home: '/', ...skin }, window.boot);

/** The parts of a skin for a site whose chats live at `prefix` followed by an id. */
export function chatsAt(prefix, newId = () => crypto.randomUUID()) {
  return {
    newId,
    chatAddress: (id) => prefix + id,
    chatId: ({ pathname, search, hash }) => (pathname + search + hash).split(prefix)[1]?.match(/^[^?&#]+/)?.[0],
  };
}

export const hexId = (length) => () => crypto.randomUUID().replaceAll('-', '').slice(0, length);
