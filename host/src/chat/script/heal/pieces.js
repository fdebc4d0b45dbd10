// Splits what follows our message into pieces of text, and groups those that one renderer drew side by side.

import { contains, isVisible, matchesAny, oneLine, parentOf, plainText, roots, selfAndAncestors, startOfText } from "../dom.js";
import { CODE_VIEWS, findCodeBlocks } from "../markdown/code.js";
import { CONTROLS, NON_CONTENT, PROSE, isHidden, isTableToolbar, walkRendered } from "../markdown/content.js";
import { MATH } from "../markdown/math.js";
import { selectorsOf } from "../parts.js";
import { PRESSABLE, controlsIn, isControl } from "./controls.js";
import { conversation, isScroller } from "./question.js";
import { WORDS } from "./words.js";

/**
 * A paragraph, a list, a code block, or a bare run of text such as a name or a time.
 * @typedef {object} Piece
 * @property {Element} element
 * @property {"paragraph" | "rich" | "bare" | "known"} kind `known` is a block that the plugin's selectors call answer
 * @property {string} text its start, without the captions of controls
 */

/**
 * @typedef {object} Region
 * @property {Piece[]} pieces
 * @property {Element[]} controls those outside every piece
 * @property {Element[]} errors alerts, and bare text in red
 */

export const RICH = `ul, ol, table, blockquote, hr, h1, h2, h3, h4, h5, h6, ${CODE_VIEWS}, ${MATH}`;
const BLOCK_CONTENT = `p, div, section, article, header, footer, details, ${PRESSABLE}, ul, ol, table, blockquote, pre, h1, h2, h3, h4`;
export const OPEN_TOGGLE = "[aria-expanded=true]:not([aria-haspopup]), details[open] > summary";
export const SHORT_TEXT = 60;

/**
 * The elements after our message, as far as the conversation goes.
 * @param {Element} question
 * @param {Element | undefined} editor
 */
export function elementsAfter(question, editor) {
  return lookAfter(question, editor).after;
}

/**
 * The person's next message, which is drawn as ours is.
 * @param {Element} question
 * @param {Element | undefined} editor
 */
export function nextMessage(question, editor) {
  return lookAfter(question, editor).message;
}

/**
 * @param {Element} question
 * @param {Element | undefined} editor
 */
function lookAfter(question, editor) {
  /** @type {Element[]} */
  const after = [];
  const line = selfAndAncestors(question);
  for (const [level, inner] of line.entries()) {
    const outer = line[level + 1];
    if (!outer || (editor && contains(inner, editor))) break;
    for (let next = inner.nextElementSibling; next && !(editor && contains(next, editor)); next = next.nextElementSibling) {
      const isLaterMessage =
        level > 0 && after.some((element) => parentOf(element) === outer) && hasPath(next, line.slice(0, level + 1));
      if (isLaterMessage) return { after, message: next };
      after.push(next);
    }
    if (isScroller(outer) && after.some((element) => parentOf(element) === outer) && outer.clientHeight > 250) break;
  }
  return { after, message: undefined };
}

/**
 * Whether `element` has the same nested structure as our own message.
 * @param {Element} element
 * @param {Element[]} path from the inside out
 * @returns {boolean}
 */
function hasPath(element, path) {
  if (signatureOf(element) !== signatureOf(path[path.length - 1])) return false;
  const children = [...(element.shadowRoot?.children ?? []), ...element.children];
  return path.length === 1 || children.some((child) => hasPath(child, path.slice(0, -1)));
}

/** @param {Element} element */
export function signatureOf(element) {
  const marks = element
    .getAttributeNames()
    .filter((name) => /^(data-|role$)/.test(name) && !/last|only|start|end|state/.test(name));
  return [element.localName, ...marks.sort(), ...element.classList].join(" ");
}

/**
 * Whether both come from the same component of the site. One may have a class more, for a state such as "last".
 * @param {Element} first
 * @param {Element} second
 */
export function isAlike(first, second) {
  if (first.localName !== second.localName) return false;
  const [fewer, more] = [first.classList, second.classList].sort((a, b) => a.length - b.length);
  if (fewer.length === 0) return signatureOf(first) === signatureOf(second) || (first.matches("p") && more.length === 0);
  return [...fewer].every((name) => more.contains(name));
}

/** @param {Element} element */
export function isInterface(element) {
  if (element.matches("[role=toolbar]")) return false;
  if (element.matches(`${NON_CONTENT}, ${CONTROLS}, nav, time, [role=alert], [role=progressbar]`)) return true;
  if (
    matchesAny(element, ["exclude", "sources", "notice"].flatMap(selectorsOf)) ||
    isHidden(element) ||
    isTableToolbar(element)
  )
    return true;
  const isFolded =
    element.clientHeight === 0 && getComputedStyle(element).overflowY === "hidden" && element.scrollHeight > 0;
  return (
    isFolded ||
    (element.matches("[role=status], [aria-hidden=true]") && !element.querySelector(PROSE) && !element.matches(MATH))
  );
}

/**
 * A bare text that is a list of links, or the caption of an icon.
 * @param {Element} element
 * @param {string} text
 */
function isInterfaceText(element, text) {
  if (element.querySelectorAll("a[href]").length > 1 && !plainText(element, (inner) => inner.matches("a[href]")).trim())
    return true;
  return text.length < 24 && element.querySelector("svg") !== null && !WORDS.thinking.test(text);
}

/** @param {Element} element */
function isRed(element) {
  const [red, green, blue] = colourOf(element);
  return red > 150 && red > 1.8 * Math.max(green, blue);
}

const colourCanvas = new OffscreenCanvas(1, 1);

/**
 * As red, green and blue, whatever notation the page uses.
 * @param {Element} element
 */
export function colourOf(element) {
  const { color } = getComputedStyle(element);
  if (color.startsWith("rgb(")) return color.slice(4, -1).split(",").map(Number);
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (
    colourCanvas.getContext("2d", { willReadFrequently: true })
  );
  for (const paint of ["gray", color]) {
    canvas.fillStyle = paint;
    canvas.fillRect(0, 0, 1, 1);
  }
  return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
}

/** @param {Element} element */
function wasThereBefore(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let any = false;
  while (walker.nextNode()) {
    if (!walker.currentNode.nodeValue?.trim()) continue;
    if (conversation.oldTexts.get(walker.currentNode) !== walker.currentNode.nodeValue) return false;
    any = true;
  }
  return any;
}

/**
 * @param {Element[]} tops
 * @param {Element[]} known blocks that count as one piece each
 * @param {Element[]} skipped
 * @returns {Region}
 */
export function splitIntoPieces(tops, known, skipped) {
  /** @type {Region} */
  const region = { pieces: [], controls: [], errors: [] };
  /** @type {Map<Element, Element>} */
  const frames = new Map();
  /** @param {Element} element */
  const enter = (element) => {
    if (skipped.includes(element)) return false;
    const isKnown = known.includes(element) && !opensWithDisclosure(element);
    if (
      !isKnown &&
      !frames.has(element) &&
      (isControl(element) || element.matches("summary")) &&
      !element.querySelector(PROSE)
    ) {
      if (isVisible(element)) region.controls.push(element);
      return false;
    }
    if (element.matches("[role=alert]") && !isKnown && isVisible(element)) region.errors.push(element);
    const isThinkingCaption =
      element.childElementCount < 4 && WORDS.thinking.test(oneLine(startOfText(element, 200), 200)) && !isHidden(element);
    if (!isKnown && !isThinkingCaption && isInterface(element)) return false;
    const kind = isKnown ? "known" : frames.has(element) ? "rich" : kindOf(element);
    if (!kind) return !(element.matches("details:not([open])") && element.firstElementChild);
    const start = startOfText(element, 401);
    const text = oneLine(
      start.length > 400 ? start.slice(0, 400) : plainText(element, (inner) => inner !== element && isInterface(inner)),
      400,
    );
    const isEmpty = text === "" && !element.matches("hr") && !showsPicture(element);
    if (!isEmpty && kind !== "known" && kind !== "rich" && isRed(element)) region.errors.push(element);
    else if (isEmpty || (kind === "bare" && isInterfaceText(element, text)))
      region.controls.push(...controlsIn(element, () => false));
    else if (!wasThereBefore(element)) region.pieces.push({ element, kind, text });
    return false;
  };
  for (const top of tops) {
    if (known.length === 0) findCodeBlocks(top, {}, frames);
    walkRendered(top, { text() {}, enter });
  }
  return region;
}

/**
 * Undefined for a container of several pieces.
 * @param {Element} element
 * @returns {Piece["kind"] | undefined}
 */
export function kindOf(element) {
  if (element.matches("p")) return "paragraph";
  if (element.matches(RICH)) return "rich";
  const nodes = [...(element.shadowRoot ?? element).childNodes];
  const hasOwnText = nodes.some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  if (!hasOwnText && (element.querySelector(BLOCK_CONTENT) || holdsShadowRoot(element))) return undefined;
  return !hasOwnText && (element.querySelector(MATH) || showsPicture(element)) ? "rich" : "bare";
}

/** @param {Element} element */
function holdsShadowRoot(element) {
  return roots.size > 1 && [element, ...element.querySelectorAll("*")].some((inner) => inner.shadowRoot);
}

/**
 * Larger than an avatar or an icon.
 * @param {Element} element
 */
function showsPicture(element) {
  return [...element.querySelectorAll("img[src^=http]")].some((picture) => picture.clientWidth > 128);
}

/**
 * Whether a block starts with a panel that folds, and goes on after it.
 * @param {Element} block
 */
function opensWithDisclosure(block) {
  const panel = block.childElementCount > 1 ? block.firstElementChild : null;
  const toggle = panel?.querySelector(OPEN_TOGGLE);
  return (
    Boolean(toggle && panel?.textContent?.trim().startsWith(toggle.textContent?.trim() || "\0")) &&
    !panel?.matches(`${RICH}, p`)
  );
}

/**
 * @param {Element} first
 * @param {Element} second
 */
export function commonAncestor(first, second) {
  return selfAndAncestors(first).find((outer) => contains(outer, second)) ?? first;
}

/** @param {Piece} piece */
export function isCaption({ element, kind, text }) {
  // An element that is styled like our own message is a message, however short.
  const { question } = conversation;
  if (question && question.classList.length > 0 && isAlike(element, question) && !WORDS.thinking.test(text)) return false;
  return kind === "bare" && text.length <= SHORT_TEXT && !/[.!?]["”)]?( |$)|[。！？]/.test(text.replace(/\.{2,}$/, ""));
}

/**
 * Whether the piece at `index` and the one before it are blocks of one document.
 * @param {Piece[]} pieces
 * @param {number} index
 * @param {boolean} drawsParagraphs whether this site uses `p`, so that a short bare text is no paragraph
 */
function continuesDocument(pieces, index, drawsParagraphs) {
  const pair = [pieces[index - 1], pieces[index]];
  if (drawsParagraphs && pair.some(isCaption)) return false;
  if (pair.every(({ kind }) => kind === "bare") && !isAlike(pair[0].element, pair[1].element)) return false;
  if (parentOf(pair[0].element) === parentOf(pair[1].element)) return true;
  const common = commonAncestor(pair[0].element, pair[1].element);
  const paths = pair.map(({ element }) => selfAndAncestors(element)).map((line) => line.slice(0, line.indexOf(common)));
  const branches = paths.map((path) => path[path.length - 1]);
  const neighbours = [pieces[index - 2], pieces[index + 1]];
  // A table or a code block often has boxes of its own around it.
  const isAlone = branches.map((branch, side) => !(neighbours[side] && contains(branch, neighbours[side].element)));
  const isDirect = pair.map(
    ({ kind }, side) =>
      paths[side].length === 1 ||
      (isAlone[side] && (kind === "rich" || (paths[side].length === 2 && pair[1 - side].kind === "rich"))),
  );
  if (isDirect[0] && isDirect[1]) return true;
  return (
    isAlike(branches[0], branches[1]) && (paths[0].length === paths[1].length || pair.some(({ kind }) => kind === "rich"))
  );
}

/** @param {Piece[]} pieces */
export function groupPieces(pieces) {
  const drawsParagraphs = pieces.some(({ kind }) => kind === "paragraph" || kind === "known");
  /** @type {Piece[][]} */
  const groups = [];
  for (const [index, piece] of pieces.entries()) {
    if (index > 0 && continuesDocument(pieces, index, drawsParagraphs)) groups[groups.length - 1].push(piece);
    else groups.push([piece]);
  }
  return groups;
}
