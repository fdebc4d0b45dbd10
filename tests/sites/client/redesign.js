// Rewrites a skin's markup: a named part by `rename`, everything by the seed in `mutate`, labels by `locale`.
import { LOCALES, translate } from './labels.js';

const DECOYS = ['search', 'notes', 'hiddenEditor', 'feedback', 'recent', 'ticker'];
const LIBRARY_MARKS = ['data-lexical-editor', 'data-slate-editor'];
const LIBRARY_CLASSES = ['ProseMirror', 'tiptap', 'ql-editor'];
const WRAPPABLE = /^(div|section|form|button|fieldset|.+-.+)$/;
const LABELS = ['aria-label', 'placeholder', 'data-placeholder'];
const NEW_LABELS = { editor: 'Your message', send: 'Submit' };
const isName = (attribute) => /^(class|id|name|fonticon|d|viewBox|data-.*)$/.test(attribute);

/** FNV-1a with a final mix: the same seed and text always give the same number. */
function hash(seed, text) {
  let value = 0x811c9dc5;
  for (const char of `${seed}/${text}`) value = Math.imul(value ^ char.codePointAt(0), 0x01000193);
  value = Math.imul(value ^ (value >>> 15), 0x85ebca6b);
  return (value ^ (value >>> 13)) >>> 0;
}

export class Redesign {
  constructor({ rename = [], mutate: seed, renameClasses, locale }, ownLabels = {}) {
    Object.assign(this, { rename, seed, renameClasses, ownLabels, mutating: seed !== undefined && seed !== null });
    // Some redesigns leave part of the markup alone, so that stale and live selectors are mixed.
    this.share = this.mutating ? this.#pick('share', [1, 1, 0.8, 0.5]) : 0;
    this.locale = locale ?? (this.mutating ? this.#pick('locale', [undefined, ...LOCALES]) : undefined);
    this.decoys = this.mutating && DECOYS.filter((kind) => this.#chance(`decoy ${kind}`, 0.6));
    this.hidesLibrary = rename.includes('editor') || (this.mutating && this.#chance('library', 0.5));
  }

  translate(text) {
    return this.locale ? (this.ownLabels[this.locale]?.[text] ?? translate(text, this.locale)) : text;
  }

  renames(part, name) {
    return part === name && this.rename.includes(name);
  }

  /** `part` is `editor`, `send`, `answer` and so on, or such a name and a suffix for the elements around or inside one. */
  element(tag, props, part) {
    const result = part && this.rename.includes(part.split('-')[0]) ? this.#renamed(tag, props, part) : { tag, props: { ...props } };
    for (const label of LABELS) if (result.props[label]) result.props[label] = this.translate(result.props[label]);
    if (this.renameClasses) result.props.class &&= result.props.class.replace(/(?<!\S)(?!language-)\S+/g, (name) => this.#generated(name));
    return this.mutating ? this.#mutated(result) : result;
  }

  /** The class of a new element to put around this one, if it gets one. */
  wrapper({ tag, props }) {
    const identity = `${tag} ${props.class?.split(' ')[0]}`;
    return this.mutating && WRAPPABLE.test(tag) && this.#chance(`wrap ${identity}`, 0.2) && this.#generated(`wrap ${identity}`);
  }

  /** Takes off the marks that an editor library leaves on its element, now and whenever it puts them back. */
  hideLibrary(editor) {
    const strip = () => {
      for (const mark of LIBRARY_MARKS) editor.removeAttribute(mark);
      for (const name of LIBRARY_CLASSES) if (editor.classList.contains(name)) editor.classList.remove(name);
    };
    // Slate finds its own root by one of those marks.
    const { matches } = Element.prototype;
    Element.prototype.matches = function (selector) {
      return selector === '[data-slate-editor]' ? this === editor : matches.call(this, selector);
    };
    new MutationObserver(strip).observe(editor, { attributes: true });
    strip();
  }

  #renamed(tag, given, part) {
    const props = Object.fromEntries(Object.entries(given).filter(([name]) => !isName(name)));
    if (!part.includes('-')) props.class = `redesigned-${part}`;
    for (const label of LABELS) if (props[label]) props[label] = NEW_LABELS[part];
    if (props.type === 'submit') props.type = 'button';
    return { tag: tag.includes('-') ? 'div' : tag, props };
  }

  #mutated({ tag, props: given }) {
    const props = {};
    for (const [name, value] of Object.entries(given)) {
      if (value === null || value === undefined) continue;
      if (name === 'class') props.class = value.split(' ').filter(Boolean).map((word) => this.#name(word)).join(' ');
      else if (/^(id|name|data-test-?id|data-track-id)$/.test(name)) props[name] = this.#name(value);
      else if (name.startsWith('data-') && this.#chance(name, this.share)) props[`data-${this.#generated(name)}`] = value;
      else props[name] = value;
    }
    return { tag: tag.includes('-') && this.#chance(tag, this.share) ? `x-${this.#generated(tag)}` : tag, props };
  }

  /** `language-*` is a convention of highlighters, not a site's own name. */
  #name(name) {
    return !name.startsWith('language-') && this.#chance(name, this.share) ? this.#generated(name) : name;
  }

  #generated(name) {
    return `c${hash(this.seed, `name ${name}`).toString(36)}`;
  }

  #chance(topic, share) {
    return hash(this.seed, topic) / 2 ** 32 < share;
  }

  #pick(topic, choices) {
    return choices[hash(this.seed, topic) % choices.length];
  }
}
