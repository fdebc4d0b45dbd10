// Finds a document's body in a panel or a frame, says whether it is still being written, and reads it.

import { BUTTONS, contains, isVisible, isWithin, matchesAny, oneLine, outermost, selfAndAncestors } from "../dom.js";
import { queryAll } from "../markdown/content.js";
import { snapshot } from "../markdown/snapshot.js";
import { allMatches, bestMatches, layoutIndex, selectorsOf, settings } from "../parts.js";
import { linesOf } from "./cards.js";
import { isSizeable, showsProgress } from "./media.js";
import { titleIn } from "./offers.js";
import { findUnreadInDocument } from "./unread.js";
import { UNFINISHED_WORK } from "./words.js";
/** @import { Source } from "../markdown/content.js" */

/** @typedef {{html: string, sources: Source[], unread: string[]}} DocumentContent */

/** A line of this length may be a placeholder, such as "Loading…". */
export const PLACEHOLDER_LENGTH = 80;
/** A text of this length may be a report on progress, with a title and a few steps. */
export const PROGRESS_LENGTH = 800;

/**
 * The document that is open beside the chat, if any.
 * @param {Element} card
 */
export function openPanel(card) {
  const inChat = ["assistant_turn", "document_card"].flatMap(selectorsOf);
  const isOutsideChat = (/** @type {Element} */ element) =>
    !selfAndAncestors(element).some((outer) => matchesAny(outer, inChat));
  const bodies = outermost(bestMatches("document", (body) => body.localName !== "iframe" && isOutsideChat(body)));
  const titles = allMatches("document_title", isOutsideChat);
  const boxes = bodies.length > 0 ? selfAndAncestors(bodies[0]).filter((box) => !contains(box, card)) : [];
  const title = boxes.map((box) => titles.find((element) => contains(box, element))).find(Boolean);
  return { bodies, title: title ? titleIn(title) : "" };
}

/**
 * A panel may add the file's type to a title, and a card may shorten it.
 * @param {string} first
 * @param {string} second
 */
export function isSameTitle(first, second) {
  const [a, b] = [first, second].map((title) => title.toLowerCase().replace(/( ?· ?|\.)\w{1,8}$/, ""));
  const shortens = (/** @type {string} */ short, /** @type {string} */ long) =>
    /(…|\.{3})$/.test(short) && long.startsWith(short.replace(/[….]+$/, ""));
  return a !== "" && (a === b || shortens(a, b) || shortens(b, a));
}

/**
 * What a frame shows. A frame that holds only another frame shows what that one does.
 * @param {Document} frame
 * @returns {Element[]}
 */
export function frameBodies({ body }) {
  if (!body) return [];
  const declared = outermost(queryAll(body, selectorsOf("document")).filter((found) => found.localName !== "iframe"));
  const [inner, ...others] = [...body.querySelectorAll("iframe")].filter(isSizeable);
  const isWrapper = inner?.contentDocument && others.length === 0 && textOf([body]).length < PLACEHOLDER_LENGTH;
  if (isWrapper) return frameBodies(/** @type {Document} */ (inner.contentDocument));
  return declared.length > 0 ? declared : [body];
}

/**
 * The text of a document, without its title bar and controls.
 * @param {Element[]} bodies
 */
export function textOf(bodies) {
  const others = [BUTTONS, ...["document_title", "exclude", "reasoning"].flatMap(selectorsOf)];
  return bodies.flatMap((body) => linesOf(body, (element) => matchesAny(element, others))).join("\n");
}

/**
 * @param {Element[]} bodies
 * @param {string} text
 * @param {number} longestStatus a text up to this length is a status if one of its lines trails off
 */
export function isBeingWritten(bodies, text, longestStatus) {
  const stops = (/** @type {Element} */ control) =>
    UNFINISHED_WORK.test(oneLine(control.textContent || control.ariaLabel || "", 40)) && isVisible(control);
  const isBusy = (/** @type {Element} */ body) =>
    showsProgress(body) || queryAll(body, selectorsOf("busy")).some(isVisible) || [...body.querySelectorAll(BUTTONS)].some(stops);
  const isCode = bodies.some((body) => body.querySelector("pre, code"));
  return (text.length <= longestStatus && !isCode && /(…|\.{3})$/m.test(text)) || bodies.some(isBusy);
}

/**
 * Whether a frame shows prose, and not only a title, a status or a list of steps.
 * @param {Element[]} bodies
 * @param {string} text
 */
export function looksLikeReport(bodies, text) {
  const count = (/** @type {string} */ selector) =>
    bodies.flatMap((body) => [...body.querySelectorAll(selector)]).filter((block) => block.textContent?.trim()).length;
  const paragraphs = count("p, pre, table");
  return text.length > PROGRESS_LENGTH || paragraphs > 1 || (paragraphs > 0 && (count("h1, h2, h3") > 0 || text.length > 2 * PLACEHOLDER_LENGTH));
}

/**
 * @param {Element[]} bodies
 * @returns {DocumentContent}
 */
export function contentOf(bodies) {
  const titles = allMatches("document_title", (title) => isWithin(title, bodies));
  const { html, sources, incomplete } = snapshot(bodies, settings.layouts[layoutIndex()] ?? {}, null, titles);
  const unread = [...findUnreadInDocument(bodies), ...(incomplete ? ["code of which the page draws only a part"] : [])];
  return { html, sources, unread };
}
