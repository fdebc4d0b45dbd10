// Walks a rendered answer, and tells its content from the site's controls.

/** @typedef {{title: string, url: string}} Source */

/**
 * @typedef {object} SnapshotState
 * @property {Partial<Record<string, string[]>>} selectors
 * @property {boolean} reasoning Whether a reasoning panel is being read, which may be folded away.
 * @property {Element[]} omitted
 * @property {Map<Element, Element>} codeBlocks Each code block's outer element, and the view inside it.
 * @property {Map<string, Source>} sources
 * @property {string | null} incomplete
 */

export const CONTROLS =
  'button, select, textarea, input, [role="button"], [role="toolbar"], [role="menu"], [role="tooltip"], [role="tablist"]';
export const NON_CONTENT =
  "script, style, template, noscript, svg, canvas, iframe, object, audio, video, dialog, [popover], " +
  ".sr-only, .visually-hidden, .cdk-visually-hidden, .material-icons, .material-symbols-outlined";
export const PROSE = "p, li, table, blockquote, h1, h2, h3, h4, h5, h6";
/** Deeper tags are left out and their text kept, because parsing deep HTML takes quadratic time. */
export const MAX_DEPTH = 100;

/**
 * Visits the tree as it is drawn, through open shadow roots and slots, without recursion.
 * `enter` returns false to pass over an element, or a function to call on leaving it.
 * @param {Element} root
 * @param {{text: (text: string) => void, enter: (element: Element) => boolean | (() => void)}} visitor
 */
export function walkRendered(root, visitor) {
  /** @type {(Node | (() => void))[]} */
  const stack = [root];
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (typeof next === "function") next();
    else if (next.nodeType === Node.TEXT_NODE) visitor.text(next.nodeValue ?? "");
    else if (next.nodeType === Node.ELEMENT_NODE) {
      const element = /** @type {Element} */ (next);
      const leave = visitor.enter(element);
      if (!leave) continue;
      if (leave !== true) stack.push(leave);
      const slotted = element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : [];
      const children = slotted.length > 0 ? slotted : [...(element.shadowRoot ?? element).childNodes];
      for (let index = children.length - 1; index >= 0; index -= 1) stack.push(children[index]);
    }
  }
}

/** @param {Element} element */
export function isHidden(element) {
  const style = getComputedStyle(element);
  if (style.display === "none") return true;
  // Visibility is inherited, and a panel that is hidden as a whole still has its text.
  const parent = element.parentElement;
  if (style.visibility === "hidden") return !parent || getComputedStyle(parent).visibility !== "hidden";
  const clipped = style.clip !== "auto" || style.clipPath !== "none" || style.overflow === "hidden";
  return style.position === "absolute" && clipped && style.width === "1px" && style.height === "1px";
}

/**
 * The separate pieces of text in an element, without the captions of its controls.
 * @param {Element} root
 * @param {Element} [except]
 */
export function textPieces(root, except) {
  /** @type {string[]} */
  const pieces = [];
  walkRendered(root, {
    text: (text) => void (text.trim() && pieces.push(text.trim())),
    enter: (element) => element !== except && !element.matches(`${CONTROLS}, ${NON_CONTENT}`),
  });
  return pieces;
}

/**
 * @param {Element | ShadowRoot} root
 * @param {string[] | undefined} selectors
 */
export function queryAll(root, selectors) {
  return (selectors ?? []).flatMap((selector) => {
    try {
      return [...root.querySelectorAll(selector)];
    } catch {
      return [];
    }
  });
}

/** @param {string} text */
export function escapeHtml(text) {
  return text.replace(/[&<"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * A bar above or below a table, with a word or two beside its controls.
 * @param {Element} element
 */
export function isTableToolbar(element) {
  if (!element.matches("div, header, footer") || element.parentElement?.childElementCount !== 2) return false;
  const beside = [element.previousElementSibling, element.nextElementSibling];
  if (!beside.some((other) => other?.matches("table, :has(> table)")) || element.querySelector(PROSE)) return false;
  return element.querySelector(`${CONTROLS}, svg`) !== null && textPieces(element).join("").length < 16;
}
