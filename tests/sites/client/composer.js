// The editor and its attachments.
import { call } from './network.js';

function toBase64(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split('base64,')[1] ?? '');
    reader.readAsDataURL(file);
  });
}

const shorten = (name) => name.replace(/^(.{1,6}).*?(\.[^.]*)?$/, '$1…(1)$2');

export class Composer {
  editor = null;
  text = '';
  /** Each `{ id, name, state }`, where the state is `uploading`, `ready` or `failed`. */
  chips = [];

  constructor(app) {
    this.app = app;
    this.mounted = !window.boot.options.mountMs;
    setTimeout(() => {
      this.mounted = true;
      app.draw();
    }, window.boot.options.mountMs);
  }

  get empty() {
    return !/\S/.test(this.text) && this.chips.length === 0;
  }

  get tooLong() {
    return this.text.length > (this.app.options.maxLength ?? this.app.skin.maxLength ?? Infinity);
  }

  /** Whether Send is enabled. */
  get ready() {
    const { options, skin } = this.app;
    const waiting = !options.sendDuringUpload && this.chips.some((chip) => chip.state === 'uploading');
    return !this.empty && !waiting && !this.tooLong && !skin.blocksSend?.(this.app);
  }

  message() {
    return { typed: (this.editor.outgoing ?? this.editor.text)(), uploads: this.chips.map((chip) => chip.id) };
  }

  clear() {
    this.editor?.setText('');
    Object.assign(this, { text: '', chips: [] });
  }

  /** Starts the skin's editor inside `host`. */
  mount(host, attributes) {
    const { app } = this;
    host.addEventListener('paste', this.#paste, true);
    host.addEventListener('keydown', this.#keydown, true);
    this.editor = app.skin.editor(host, { attributes, onChange: () => queueMicrotask(this.#changed) });
    if (this.text) this.editor.setText(this.text);
    return this.editor;
  }

  pickFiles = ({ target }) => {
    for (const file of target.files) this.#upload(file, false);
    target.value = '';
    this.app.showMenu(null);
  };

  remove(chip) {
    this.chips = this.chips.filter((other) => other !== chip);
    this.app.draw();
  }

  #changed = () => {
    const { cutAt = this.app.skin.cutAt, autoformat } = this.app.options;
    const entered = this.editor.text();
    this.text = (autoformat ? entered.replace(/^(#+|[-*]) /gm, '') : entered).slice(0, cutAt);
    if (this.text !== entered) this.editor.setText(this.text);
    this.app.skin.onTyping?.(this.app);
    this.app.controls.onTyping();
    this.app.draw();
  };

  #keydown = (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing || this.app.skin.enterAddsLine) return;
    event.stopPropagation();
    this.app.send(event);
  };

  #paste = (event) => {
    const { options, skin } = this.app;
    const text = event.clipboardData.getData('text/plain');
    if (text.length <= (options.pasteChipOver ?? skin.pasteChipOver ?? Infinity)) return;
    event.preventDefault();
    event.stopPropagation();
    this.#upload(new File([text], skin.pastedName?.() ?? 'Pasted text.txt'), true);
  };

  async #upload(file, pasted) {
    const chip = { id: crypto.randomUUID(), name: this.app.options.renameUploads ? shorten(file.name) : file.name, state: 'uploading' };
    this.chips.push(chip);
    this.app.draw();
    const { accepted } = await call('upload', { id: chip.id, name: file.name, pasted, base64: await toBase64(file) });
    chip.state = accepted ? 'ready' : 'failed';
    this.app.draw();
  }
}
