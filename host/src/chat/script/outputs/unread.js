// Finds the sizeable parts of a turn that are not its answer, reasoning, sources, outputs or the site's furniture.
// It needs no selector, so it also holds for what a site invents later. It runs once, when the turn has ended.

import { BANNERS, BUTTONS, contains, matchesAny, oneLine, precedes, selfAndAncestors } from "../dom.js";
import { OPEN_TOGGLE, signatureOf } from "../heal/pieces.js";
import { conversation } from "../heal/question.js";
import { WORDS } from "../heal/words.js";
import { CODE_VIEWS, findCodeBlocks } from "../markdown/code.js";
import { CONTROLS, PROSE, isHidden, queryAll, walkRendered } from "../markdown/content.js";
import { MATH } from "../markdown/math.js";
import { selectorsOf } from "../parts.js";
import { cardOf, isClickable, linesOf } from "./cards.js";
import { regionOf } from "./find.js";
import { MEDIA, isLinkedPicture, isSizeable } from "./media.js";
import { CARD_WORDS, DISCLAIMER } from "./words.js";
/** @import { Turn } from "../types.js" */

/** @typedef {{what: string, selector: string}} Unread */

const FURNITURE = `${BANNERS}, nav, time, dialog, [popover], [role=toolbar], [role=tooltip], [role=menu], .sr-only, .visually-hidden, .cdk-visually-hidden`;
/** Lengths are in Latin letters. Any text that is longer than this is more than a sentence. */
const LONG_SENTENCE = 160;
/** Two sentences that are shorter than this together are a status, such as "Done. 3 results." */
const SHORT_STATUS = 50;
/** No label of a control, disclaimer or summary of a source is longer. */
const LONGEST_FURNITURE = 400;
/** In CSS pixels. No site writes its content so small. */
const SMALL_PRINT = 12;
/** @type {Record<string, string>} */
const MEDIA_NAMES = {
  iframe: "a frame",
  object: "an embedded object",
  embed: "an embedded object",
  video: "a video",
  audio: "a sound",
  canvas: "a drawing on a canvas",
  img: "a picture",
  svg: "a diagram",
};

/**
 * @param {Turn} turn
 * @param {Element[]} offers the elements of the outputs that will be read
 * @returns {Unread[]}
 */
export function findUnread(turn, offers) {
  const { blocks, reasoning, outputs } = turn;
  const region = regionOf(turn);
  const isAccounted = accountedTest([...reasoning, ...outputs.all, ...offers], blocks);
  const things = unreadThings(region, blocks, isAccounted, [...blocks, ...offers]);
  const named = things.map(({ element }) => element);
  /** @param {Element} element */
  const skips = (element) => isAccounted(element) || named.includes(element);
  const texts = region.flatMap((top) => textsBeside(top, blocks, skips)).flatMap((run) => unreadText(run, skips));
  const documents = reasoning
    .filter(isDocumentTakenForReasoning)
    .map((element) => ({ element, what: `a document that starts "${oneLine(linesOf(element).join(" "), 80)}"` }));
  return [...documents, ...things, ...texts].map(({ element, what }) => ({ what, selector: selectorFor(element) }));
}

/**
 * The pictures that count as read only because the page's text links to them. A text that lacks them has lost them.
 * @param {Turn} turn
 */
export function countLinkedPictures({ blocks, reasoning, outputs }) {
  const isAccounted = accountedTest([...reasoning, ...outputs.all], blocks);
  /** @param {Element} picture */
  const isOfText = (picture) =>
    !selfAndAncestors(picture).some((outer) => isAccounted(outer) || leadsOffSite(outer)) && !picture.closest(CONTROLS);
  const pictures = blocks
    .flatMap((block) => queryAll(block, ["img"]))
    .filter((picture) => isLinkedPicture(picture) && isSizeable(picture) && isOfText(picture) && !isSourcePicture(picture));
  return new Set(pictures.map((picture) => picture.getAttribute("src"))).size;
}

/**
 * Healing takes a captioned text above the answer for reasoning. But reasoning has no title, editor or download.
 * @param {Element} panel
 */
function isDocumentTakenForReasoning(panel) {
  if (matchesAny(panel, [...selectorsOf("reasoning"), ...selectorsOf("exclude")]) || panel.querySelector(OPEN_TOGGLE)) return false;
  return isLikeDocument(panel) && !WORDS.thinking.test(linesOf(panel)[0] ?? "");
}

/** @param {Element} panel */
function isLikeDocument(panel) {
  const downloads = (/** @type {Element} */ control) => CARD_WORDS.download.test(control.ariaLabel ?? control.textContent ?? "");
  const hasTitleOrEditor = panel.querySelector("h1, [contenteditable]:not(pre *, .cm-editor, .cm-editor *)") !== null;
  return hasTitleOrEditor || [...panel.querySelectorAll(BUTTONS)].slice(0, 4).some(downloads);
}

/**
 * What a document holds that its Markdown cannot.
 * @param {Element[]} bodies
 */
export function findUnreadInDocument(bodies) {
  return unreadThings(bodies, bodies, accountedTest([], bodies)).map(({ what }) => what);
}

/**
 * @param {Element[]} known
 * @param {Element[]} blocks
 */
function accountedTest(known, blocks) {
  const selectors = [FURNITURE, ...["exclude", "sources", "reasoning", "notice", "model"].flatMap(selectorsOf)];
  /** @param {Element} element */
  const isFolded = (element) =>
    element.clientHeight === 0 && element.scrollHeight > 0 && getComputedStyle(element).overflowY === "hidden";
  return (/** @type {Element} */ element) =>
    (known.includes(element) || matchesAny(element, selectors) || isHidden(element) || isFolded(element)) &&
    !blocks.some((block) => contains(element, block));
}

/** @param {Element} element */
function leadsOffSite(element) {
  const url = element.matches("a[href]") ? URL.parse(element.getAttribute("href") ?? "") : null;
  return url !== null && /^https?:$/.test(url.protocol) && url.origin !== location.origin;
}

/**
 * Frames, pictures, players and cards. They count inside the text too, since reading it leaves them out.
 * @param {Element[]} tops
 * @param {Element[]} blocks
 * @param {(element: Element) => boolean} isAccounted
 * @param {Element[]} [contents] given only where cards are looked for
 */
function unreadThings(tops, blocks, isAccounted, contents) {
  /** @type {{element: Element, what: string}[]} */
  const found = [];
  /** @type {Map<Element, Element>} */
  const codeBlocks = new Map();
  for (const block of blocks) findCodeBlocks(block, { code_block: selectorsOf("code_block") }, codeBlocks);
  /** @param {Element} element */
  const enter = (element) => {
    if (isAccounted(element) || element.matches(MATH) || leadsOffSite(element)) return false;
    // A preview beside the code adds nothing to it.
    if (codeBlocks.has(element) && element.querySelector("code, .cm-line, .view-line")?.textContent) return false;
    if (element.matches(MEDIA)) {
      const isInText = isLinkedPicture(element) && !element.closest(CONTROLS) && blocks.some((block) => contains(block, element));
      if (isSizeable(element) && !isInText && !isSourcePicture(element)) found.push({ element, what: describeMedia(element) });
      return false;
    }
    const card = contents && isClickable(element) ? cardOf(element, contents) : undefined;
    if (card && !found.some((earlier) => contains(earlier.element, card.element)))
      found.push({ element: card.element, what: `a card for "${card.title}"` });
    return !card;
  };
  for (const top of tops) walkRendered(top, { text() {}, enter });
  return found;
}

/** @param {Element} media */
function isSourcePicture(media) {
  const boxes = [media.parentElement, media.parentElement?.parentElement];
  return isLinkedPicture(media) && boxes.some((box) => box && isSourceCard(box));
}

/** @param {Element} element */
export function describeMedia(element) {
  const title = oneLine(element.getAttribute("alt") ?? element.getAttribute("title") ?? element.ariaLabel ?? "", 80);
  const host = element.localName === "iframe" ? URL.parse(/** @type {HTMLIFrameElement} */ (element).src)?.host : "";
  return [MEDIA_NAMES[element.localName], title && `"${title}"`, host && `from ${host}`].filter(Boolean).join(" ");
}

/**
 * The largest elements that hold no part of the answer. Paragraphs that stand side by side make one run.
 * @param {Element} element
 * @param {Element[]} blocks
 * @param {(element: Element) => boolean} skips
 * @returns {Element[][]}
 */
function textsBeside(element, blocks, skips) {
  if (blocks.includes(element) || skips(element)) return [];
  if (!blocks.some((block) => contains(element, block))) return showsWorkings(element, blocks) ? [] : [[element]];
  const runs = [...(element.shadowRoot?.children ?? []), ...element.children].flatMap((child) => textsBeside(child, blocks, skips));
  /** @param {Element[]} run */
  const isProse = ([first]) => first.parentElement === element && first.matches(`${PROSE}, ul, ol`);
  return [runs.filter(isProse).flat(), ...runs.filter((run) => !isProse(run))].filter((run) => run.length > 0);
}

/**
 * A panel that unfolds under its heading, on the way to the answer, holds reasoning or the details of a tool.
 * @param {Element} element
 * @param {Element[]} blocks
 */
function showsWorkings(element, blocks) {
  const heading = element.querySelector(OPEN_TOGGLE)?.textContent?.trim();
  const isHeaded = heading ? element.textContent?.trim().startsWith(heading) : element.previousElementSibling?.matches(OPEN_TOGGLE);
  return isHeaded ? blocks.some((block) => precedes(element, block)) : isCaptionedReasoning(element, blocks[0]);
}

/**
 * In any language: a short caption, and then text from the answer's own renderer, above the whole answer.
 * @param {Element} element
 * @param {Element | undefined} answer
 */
function isCaptionedReasoning(element, answer) {
  if (!answer || !precedes(element, answer) || isLikeDocument(element)) return false;
  const renderer = [answer, answer.firstElementChild, answer.firstElementChild?.firstElementChild].flatMap((box) =>
    box?.classList.length ? [signatureOf(box)] : [],
  );
  const body = [...element.querySelectorAll("[class]")].find((inner) => renderer.includes(signatureOf(inner)));
  const [caption = ""] = linesOf(element);
  return body !== undefined && caption.length <= SHORT_STATUS && linesOf(body)[0] !== caption;
}

/**
 * A link to another site that stands by itself, with a few words about it.
 * @param {Element} element
 */
function isSourceCard(element) {
  const links = [...element.querySelectorAll("a[href]")].filter(leadsOffSite);
  const isInSentence = (/** @type {Element} */ link) =>
    [link.previousSibling, link.nextSibling].some((node) => node instanceof Text && node.data.trim().length > 8);
  return (
    new Set(links.map((link) => link.getAttribute("href"))).size === 1 &&
    !links.some(isInSentence) &&
    oneLine(element.textContent ?? "", LONGEST_FURNITURE + 1).length <= LONGEST_FURNITURE
  );
}

/** @param {Element} element */
function isFurnitureText(element) {
  if (element.matches("a[href], details:not([open])") || isSourceCard(element)) return true;
  const length = oneLine(element.textContent ?? "", LONGEST_FURNITURE + 1).length;
  if (length > LONGEST_FURNITURE) return false;
  const { firstChild } = element;
  const wasThereBefore = firstChild instanceof Text && length > 0 && conversation.oldTexts.get(firstChild) === element.textContent;
  const isSmallPrint = length <= LONG_SENTENCE && parseFloat(getComputedStyle(element).fontSize) <= SMALL_PRINT;
  return element.matches(CONTROLS) || isClickable(element) || wasThereBefore || isSmallPrint;
}

/**
 * @param {Element[]} run
 * @param {(element: Element) => boolean} isAccounted
 */
function unreadText(run, isAccounted) {
  /** @param {Element} element */
  const skips = (element) => isAccounted(element) || isFurnitureText(element);
  const lines = run
    .flatMap((element) => (skips(element) ? [] : linesOf(element, skips)))
    .filter((line) => !(line.length <= LONGEST_FURNITURE && DISCLAIMER.test(line)));
  const text = lines.join(" ");
  // One Chinese, Japanese or Korean character says about as much as three letters.
  const length = text.length + 2 * (text.match(/[\u3040-\u9fff\uac00-\ud7af]/g)?.length ?? 0);
  const sentences = text.match(/\p{L}[.!?]["”)]?( |$)|[。！？]/gu)?.length ?? 0;
  const structured = `table, ${CODE_VIEWS}`;
  const isStructured = run.some((element) => element.matches(structured) || element.querySelector(structured)?.checkVisibility());
  const areSuggestions = lines.filter((line) => !/[?？]$/.test(line)).join("").length < SHORT_STATUS / 2 && !isStructured;
  const isSizeableText = length > LONG_SENTENCE || ((sentences > 1 || isStructured) && length > SHORT_STATUS);
  return isSizeableText && !areSuggestions ? [{ element: run[0], what: `text that starts "${oneLine(text, 80)}"` }] : [];
}

/**
 * A selector for the person to start an `exclude` from.
 * @param {Element} element
 */
export function selectorFor(element) {
  const tag = element.localName;
  const name = ["data-testid", "data-test-id"].find((attribute) => /^[\w-]+$/.test(element.getAttribute(attribute) ?? ""));
  if (name) return `${tag}[${name}=${CSS.escape(element.getAttribute(name) ?? "")}]`;
  const classes = [...element.classList].filter((word) => /^[a-z][\w-]*$/i.test(word)).slice(0, 3);
  // A bare `div` or `p` would also exclude the answer.
  const isTelling = classes.length > 0 || tag.includes("-") || element.matches(MEDIA);
  return isTelling ? oneLine([tag, ...classes].join("."), 120) : "";
}
