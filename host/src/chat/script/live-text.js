// Reads the answer while it is being written, for somebody who is looking. Only the part that has changed is copied.

import { matchesAny } from "./dom.js";
import { CODE_VIEWS } from "./markdown/code.js";
import { isContent, snapshot } from "./markdown/snapshot.js";
import { layoutIndex, settings } from "./parts.js";
import { lastScan } from "./turn.js";
import { watcher } from "./watch.js";

/** An answer of up to so many paragraphs is copied whole. The frame of a code block or a table has fewer children. */
const MOST_UNSPLIT_CHILDREN = 12;
/** Their children make sense only together. */
const INDIVISIBLE = `p, ul, ol, dl, table, blockquote, code, ${CODE_VIEWS}`;

const lastRead = {
  /** @type {(string | undefined)[]} the plain text of each part, as the scan before that read had it */
  texts: [],
};

/**
 * The answer is the first `kept` of the parts that the host has, and then `added`, as HTML.
 * @param {{known: number}} request how many parts the host has
 */
export function readLiveText({ known }) {
  const started = performance.now();
  const selectors = /** @type {Record<string, string[]>} */ (settings.layouts[layoutIndex()] ?? {});
  const { blocks = [], reasoning = [] } = lastScan.turn ?? {};
  /** @param {Element} element */
  const isShown = (element) => blocks.includes(element) || isContent(element, selectors, reasoning);
  const parts = blocks.flatMap((block) => partsOf(block, isShown, selectors.code_block));
  const texts = parts.map((part) => watcher.texts.get(part));
  let kept = 0;
  while (kept < Math.min(known, parts.length) && isUnchanged(parts[kept], kept)) kept += 1;
  lastRead.texts = texts;
  const added = parts.slice(kept).map((part) => (isShown(part) ? snapshot([part], selectors, null, reasoning).html : ""));
  return { kept, added, ms: Math.ceil(performance.now() - started) };
}

/**
 * A part that has mutated since the last scan has no text on record.
 * @param {Element} part
 * @param {number} index
 */
function isUnchanged(part, index) {
  const text = watcher.texts.get(part);
  return text !== undefined && text === lastRead.texts[index];
}

/**
 * The paragraphs of a long block, and otherwise the block itself.
 * @param {Element} block
 * @param {(element: Element) => boolean} isShown
 * @param {string[] | undefined} codeFrames
 */
function partsOf(block, isShown, codeFrames) {
  for (let outer = block; outer.firstElementChild; outer = outer.firstElementChild) {
    const isDivisible = isShown(outer) && !outer.matches(INDIVISIBLE) && !matchesAny(outer, codeFrames);
    if (!isDivisible || outer.shadowRoot || hasOwnText(outer)) break;
    if (outer.childElementCount === 1) continue;
    const isLong = outer.childElementCount > MOST_UNSPLIT_CHILDREN;
    return isLong && getComputedStyle(outer.firstElementChild).display !== "inline" ? [...outer.children] : [block];
  }
  return [block];
}

/** @param {Element} element */
function hasOwnText(element) {
  return [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
}
