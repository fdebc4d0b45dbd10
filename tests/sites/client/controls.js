// The switches of a page: its modes, its product and the temporary chat. The model and the effort are in `App`.
import { call } from './network.js';

export class Controls {
  /** The tool from a menu that is on. There is one at most, and no other page hears of it. */
  tool = null;
  /** For a site whose temporary chat has a button and no address. */
  temporaryPressed = false;
  #resets = 0;

  constructor(app) {
    this.app = app;
  }

  /** Takes the account's settings. */
  load(options) {
    this.toggles = options.toggles ?? this.app.skin.toggles ?? [];
    this.product = options.product ?? this.app.skin.product;
  }

  /** For a new or a saved chat. */
  startChat() {
    const { skin, options } = this.app;
    if (options.ignoresTemporary === 'drops-query' && skin.temporaryQuery) history.replaceState(null, '', location.pathname);
    this.tool = skin.toolAt?.(location) ?? null;
    this.temporaryByAddress = skin.temporaryAt?.(location) ?? Boolean(skin.temporaryQuery && location.search.includes(skin.temporaryQuery));
    this.temporaryPressed = false;
  }

  get temporary() {
    return !this.app.options.ignoresTemporary && (this.temporaryByAddress || this.temporaryPressed);
  }

  /** Whether the account has this mode. */
  offers = (mode) => !this.app.options.missingModes?.includes(mode);

  isOn = (mode) => this.tool === mode || this.toggles.includes(mode);

  /** A toggle is remembered for the whole account. */
  toggle(mode) {
    this.toggles = this.isOn(mode) ? this.toggles.filter((other) => other !== mode) : [...this.toggles, mode];
    this.#save({ toggles: this.toggles });
  }

  pickTool(mode) {
    this.tool = this.tool === mode ? null : mode;
    this.app.showMenu(null);
  }

  chooseProduct(product) {
    this.product = product;
    this.#save({ product });
  }

  pressTemporary = () => {
    this.temporaryPressed = !this.temporaryPressed;
    this.app.draw();
  };

  /** With the option `resets`, the page goes back by itself to what it had when it was loaded. */
  onTyping() {
    const { app } = this;
    if (this.#resets >= (app.options.resets ?? 0) || app.composer.empty) return;
    this.#resets += 1;
    app.loadSettings(window.boot.options);
    Object.assign(this, { tool: null, temporaryPressed: false });
  }

  /** What goes with a message. */
  inForce() {
    const modes = [...this.toggles, this.tool].filter(Boolean).sort();
    return { modes, temporary: this.temporary, product: this.product, from: location.pathname };
  }

  #save(choice) {
    call('choose', { choice });
    this.app.draw();
  }
}
