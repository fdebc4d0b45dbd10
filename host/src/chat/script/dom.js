// Querying, ordering and measuring elements, across open shadow roots and same-origin frames.

/** @import { Root } from "./types.js" */

export const BUTTONS = "button, [role=button]";
export const NON_TEXT = "script, style, template, noscript, svg, textarea, select";
export const BLOCK_TAGS = /^(p|div|li|tr|pre|h[1-6]|blockquote|section|article|table|ul|ol)$/;
/** A pseudo-class such as `:focus`, which can change with no mutation. */
const DYNAMIC_PSEUDO_CLASS = /:(?!(not|is|where|has)\(|(first|last|only|nth|nth-last)-(child|of-type))/;
/** A style can change with no mutation, so a wait also checks this often, which is too soon for a person to notice. */
export const RECHECK_MS = 100;
export const ALL_MUTATIONS = { subtree: true, childList: true, characterData: true, attributes: true };
export const BANNERS = "[role=alert], [role=status]";

/** @type {Set<Root>} */
export const roots = new Set([document]);

/** A search covers the whole page, however long the chat, so its result is kept until the page changes. */
const queryCache = {
  /** @type {Map<string, Element[]>} */
  results: new Map(),
  observer: new MutationObserver(clearQueryCache),
};

export function clearQueryCache() {
  queryCache.results.clear();
  queryCache.observer.disconnect();
}

/**
 * Adds the shadow roots and frames at or under `node` to `roots`.
 * @param {Node} node
 */
export function discoverRoots(node) {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_ELEMENT);
  for (let at = /** @type {Node | null} */ (node); at; at = walker.nextNode()) {
    const inner = /** @type {Element} */ (at).shadowRoot ?? /** @type {HTMLIFrameElement} */ (at).contentDocument;
    if (!inner) continue;
    if (!roots.has(inner)) clearQueryCache();
    roots.add(inner);
    discoverRoots(inner);
  }
}

/**
 * The host of a shadow root, or the frame element of a document.
 * @param {Node} root
 * @returns {Element | null}
 */
export function hostOf(root) {
  if (root === document) return null;
  if (root.nodeType === Node.DOCUMENT_NODE) return /** @type {Document} */ (root).defaultView?.frameElement ?? null;
  return /** @type {ShadowRoot} */ (root).host ?? null;
}

/** @param {Node} node */
export function parentOf(node) {
  return node.parentElement ?? (node.parentNode && hostOf(node.parentNode));
}

/**
 * `element` and its ancestors, nearest first.
 * @param {Element} element
 */
export function selfAndAncestors(element) {
  const line = [];
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) line.push(at);
  return line;
}

/**
 * Whether `inner` is `outer` or lies within it.
 * @param {Element} outer
 * @param {Node} inner
 * @returns {boolean}
 */
export function contains(outer, inner) {
  if (outer.contains(inner)) return true;
  const host = roots.size > 1 ? hostOf(inner.getRootNode()) : null;
  return host !== null && contains(outer, host);
}

/**
 * @param {Node} node
 * @param {Element[]} containers
 */
export function isWithin(node, containers) {
  return containers.some((container) => contains(container, node));
}

/**
 * A test of whether an element is, or lies within, one that `fits`. The result for each ancestor is cached.
 * @param {(outer: Element) => boolean} fits
 * @param {(inner: Element) => Element | null} [getParent]
 */
export function cachedAncestorTest(fits, getParent = parentOf) {
  /** @type {Map<Element, boolean>} */
  const known = new Map();
  return (/** @type {Element} */ element) => {
    const line = [];
    let result;
    for (let at = /** @type {Element | null} */ (element); at && result === undefined; at = getParent(at)) {
      result = known.get(at) ?? (fits(at) || undefined);
      line.push(at);
    }
    for (const inner of line) known.set(inner, result ?? false);
    return result ?? false;
  };
}

/**
 * Whether `first` ends before `second` begins.
 * @param {Element} first
 * @param {Element} second
 * @returns {boolean}
 */
export function precedes(first, second) {
  const position = first.compareDocumentPosition(second);
  if (!(position & Node.DOCUMENT_POSITION_DISCONNECTED)) return position === Node.DOCUMENT_POSITION_FOLLOWING;
  const others = selfAndAncestors(second);
  for (const own of selfAndAncestors(first)) {
    const other = others.find((element) => element.getRootNode() === own.getRootNode());
    if (other) return own.compareDocumentPosition(other) === Node.DOCUMENT_POSITION_FOLLOWING;
  }
  return false;
}

/**
 * A selector that is not valid CSS matches nothing.
 * @param {string} selector
 * @returns {readonly Element[]}
 */
export function deepQuery(selector) {
  const { results, observer } = queryCache;
  if (observer.takeRecords().length > 0) clearQueryCache();
  const known = results.get(selector);
  if (known) return known;
  const found = queryRoots(selector);
  if (DYNAMIC_PSEUDO_CLASS.test(selector)) return found;
  if (results.size === 0) for (const root of roots) observer.observe(root, ALL_MUTATIONS);
  results.set(selector, found);
  return found;
}

/** @param {string} selector */
function queryRoots(selector) {
  try {
    if (roots.size === 1) return [...document.querySelectorAll(selector)];
    const found = [...roots].map((root) => [...root.querySelectorAll(selector)]).filter((list) => list.length > 0);
    return found.length > 1 ? inDocumentOrder(found.flat()) : found.flat();
  } catch {
    return [];
  }
}

/** @param {Element[]} elements */
export function inDocumentOrder(elements) {
  return [...new Set(elements)].sort((a, b) => (precedes(a, b) || contains(a, b) ? -1 : 1));
}

/**
 * Drops each element that lies within an earlier one.
 * @param {Element[]} elements in document order
 */
export function outermost(elements) {
  /** @type {Element[]} */
  const kept = [];
  for (const element of elements) {
    if (kept.length === 0 || !contains(kept[kept.length - 1], element)) kept.push(element);
  }
  return kept;
}

/**
 * A selector that is not valid CSS matches nothing.
 * @param {Element} element
 * @param {string[]} [selectors]
 */
export function matchesAny(element, selectors = []) {
  return selectors.some((selector) => {
    try {
      return element.matches(selector);
    } catch {
      return false;
    }
  });
}

/**
 * Rendered, even if transparent or scrolled away: action bars are often transparent until hovered.
 * @param {Element} element
 * @returns {boolean}
 */
export function isVisible(element) {
  if (element.checkVisibility({ visibilityProperty: true })) {
    const frame = roots.size > 1 ? hostOf(element.ownerDocument) : null;
    return frame === null || isVisible(frame);
  }
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(element).display === "contents" && isVisible(parent);
}

/** @param {Element} control */
export function isDisabled(control) {
  if (control.matches(":disabled") || control.closest('[aria-disabled="true"]')) return true;
  return [...control.classList].some((name) => /^([\w-]*[-_])?disabled$|^cursor-not-allowed$/.test(name));
}

/**
 * Where a click would reach `element`, in the tab's coordinates, or null if something covers it.
 * @param {Element} element
 * @returns {{x: number, y: number} | null}
 */
export function clickPoint(element) {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = element.getBoundingClientRect();
  for (const share of [0.5, 0.2, 0.8]) {
    const point = { x: box.left + box.width * share, y: box.top + box.height * share };
    const hit = /** @type {Root} */ (element.getRootNode()).elementFromPoint(point.x, point.y);
    if (!hit || !contains(element, hit)) continue;
    for (let frame = hostOf(element.ownerDocument); frame; frame = hostOf(frame.ownerDocument)) {
      const outer = frame.getBoundingClientRect();
      point.x += outer.left + frame.clientLeft;
      point.y += outer.top + frame.clientTop;
    }
    return point;
  }
  return null;
}

/**
 * The text of `node` with a line for each block. It needs no layout, unlike `innerText`.
 * @param {Node} node
 * @param {(element: Element) => boolean} skips
 * @param {WeakMap<Node, string>} [known] text of elements that have not changed
 * @returns {string}
 */
export function plainText(node, skips, known) {
  if (node.nodeType === Node.TEXT_NODE) return node.nodeValue ?? "";
  if (node.nodeType !== Node.ELEMENT_NODE) return "";
  const element = /** @type {Element} */ (node);
  let text = known?.get(element);
  if (text !== undefined) return text;
  text = element.localName === "br" ? "\n" : "";
  if (!element.matches(NON_TEXT) && !skips(element)) {
    for (const parent of [element.shadowRoot, element]) {
      for (let child = parent?.firstChild; child; child = child.nextSibling) text += plainText(child, skips, known);
    }
    if (text && BLOCK_TAGS.test(element.localName) && !text.endsWith("\n")) text += "\n";
  }
  known?.set(element, text);
  return text;
}

/**
 * The start of `textContent`, without the cost of all of it.
 * @param {Element} element
 * @param {number} length
 */
export function startOfText(element, length) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let text = "";
  while (text.length < length && walker.nextNode()) text += walker.currentNode.nodeValue;
  return text.slice(0, length);
}

/**
 * One line that is safe to send: half an emoji would make the whole message unreadable to the host.
 * @param {string} text
 * @param {number} longest
 */
export function oneLine(text, longest) {
  return text.replace(/\s+/g, " ").trim().slice(0, longest).toWellFormed();
}

/** Lets the page run what it has queued. Unlike a timer, this is never throttled. */
export function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

/**
 * Resolves to true at the page's next change, or to false after `ms`.
 * @param {number} ms
 * @returns {Promise<boolean>}
 */
export function nextChange(ms) {
  return new Promise((resolve) => {
    /** @param {boolean} changed */
    const end = (changed) => {
      observer.disconnect();
      clearTimeout(timer);
      resolve(changed);
    };
    const observer = new MutationObserver(() => end(true));
    const timer = setTimeout(() => end(false), ms);
    for (const root of roots) observer.observe(root, ALL_MUTATIONS);
  });
}

export function navigationTiming() {
  return /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
}
