// Waits for a document to show in full: in the panel that its card opens, or in a frame.
// The host calls again for as long as the reply is `waiting`, so that it can give up at any time.

import { BUTTONS, RECHECK_MS, clickPoint, contains, discoverRoots, isVisible, nextChange } from "../dom.js";
import { chooseLayout, findQuestions, settings } from "../parts.js";
import { lastScan } from "../turn.js";
import {
  PLACEHOLDER_LENGTH,
  PROGRESS_LENGTH,
  contentOf,
  frameBodies,
  isBeingWritten,
  isSameTitle,
  looksLikeReport,
  openPanel,
  textOf,
} from "./bodies.js";
import { offerAt } from "./current.js";
import { caughtDownload, expectDownload } from "./downloads.js";
import { stillnessTimer } from "./media.js";
import { downloadControl, listOffers } from "./offers.js";
import { findUnreadInDocument } from "./unread.js";
/** @import { Selectors, Turn } from "../types.js" */
/** @import { DocumentContent } from "./bodies.js" */
/** @import { Download } from "./downloads.js" */
/** @import { Offer } from "./offers.js" */

/**
 * @typedef {{state: "waiting"}
 *   | {state: "click", point: {x: number, y: number}}
 *   | {state: "read", content: DocumentContent}
 *   | {state: "download", download: Download}
 *   | {state: "unread", why: string}} Progress
 */

/** One call lasts this long at most, which is well within the host's patience. */
const CALL_MS = 2000;
/** A panel that names our document and has new text need only finish drawing it. */
const PANEL_STILL_MS = 500;
/** Where the panel may still show another document, or another version, the right one has this long to load. */
const PANEL_UNSURE_MS = 2500;
/** A frame gives no sign of its end, so its text must outlast a pause in the writing. */
const FRAME_STILL_MS = 1500;
/** A panel that shows nothing for this long is not going to. */
const PANEL_TIMEOUT_MS = 10_000;
/** A frame has to load an application of its own first. */
const FRAME_TIMEOUT_MS = 30_000;
/** Research may work for minutes on one step, with only a spinner to show for it. */
const WORK_TIMEOUT_MS = 10 * 60_000;
/** In a slow mode, a frame or a panel that is at work may show nothing new until the end. */
const SLOW_TIMEOUT_MS = 60 * 60_000;

let reading = newReading(false);

/** @param {boolean} isSlow */
function newReading(isSlow) {
  return {
    workTimeoutMs: isSlow ? SLOW_TIMEOUT_MS : WORK_TIMEOUT_MS,
    frameTimeoutMs: isSlow ? SLOW_TIMEOUT_MS : FRAME_TIMEOUT_MS,
    stillFor: stillnessTimer(),
    clicks: 0,
    /** @type {{text: string, mayBeOurs: boolean} | undefined} what the panel showed before the last click */
    before: undefined,
  };
}

/**
 * @param {{index: number, isFirstCall: boolean, isSlow: boolean}} request
 * @returns {Promise<Progress>}
 */
export async function readDocument({ index, isFirstCall, isSlow }) {
  const offer = offerAt(index);
  const { turn } = lastScan;
  if (!offer || !turn) return { state: "unread", why: "it has gone from the page" };
  const inTurn = contentInTurn(offer, turn);
  if (inTurn) return { state: "read", content: inTurn };
  const frame = /** @type {HTMLIFrameElement} */ (offer.element);
  const others = listOffers(turn).filter(({ from, element }) => from === "document" && element !== offer.element);
  return poll({ isFirstCall, isSlow }, () => (frame.localName === "iframe" ? lookAtFrame(frame.contentDocument) : lookAtPanel(offer, others)));
}

/**
 * For the script in a frame of another origin.
 * @param {{selectors: Selectors, isFirstCall: boolean, isSlow: boolean}} request
 * @returns {Promise<Progress>}
 */
export async function readThisFrame({ selectors, isFirstCall, isSlow }) {
  settings.layouts = [selectors];
  chooseLayout();
  return poll({ isFirstCall, isSlow }, () => {
    discoverRoots(document);
    return lookAtFrame(document);
  });
}

/**
 * A document whose body is in the turn itself.
 * @param {Offer} offer
 * @param {Turn} turn
 */
export function contentInTurn({ element }, turn) {
  const bodies = turn.outputs.bodies.filter((body) => contains(element, body) && body.localName !== "iframe");
  return bodies.length > 0 ? contentOf(bodies) : undefined;
}

/**
 * @param {{isFirstCall: boolean, isSlow: boolean}} call
 * @param {() => Progress | undefined} look
 * @returns {Promise<Progress>}
 */
async function poll({ isFirstCall, isSlow }, look) {
  if (isFirstCall) reading = newReading(isSlow);
  for (const end = performance.now() + CALL_MS; performance.now() < end; await nextChange(RECHECK_MS)) {
    const progress = look();
    if (progress) return progress;
  }
  return { state: "waiting" };
}

/**
 * @param {number} stillMs
 * @param {number} timeoutMs
 * @param {string} why
 * @returns {Progress | undefined}
 */
function giveUpAfter(stillMs, timeoutMs, why) {
  return stillMs > timeoutMs ? { state: "unread", why } : undefined;
}

/**
 * @param {Document | null} frame
 * @returns {Progress | undefined}
 */
function lookAtFrame(frame) {
  if (!frame) return { state: "unread", why: "its frame has gone to another origin" };
  const bodies = frameBodies(frame);
  const text = textOf(bodies);
  const isWorking = isBeingWritten(bodies, text, PROGRESS_LENGTH);
  const stillMs = reading.stillFor(`${isWorking} ${text}`);
  if (isWorking) return giveUpAfter(stillMs, reading.workTimeoutMs, "it was never finished");
  if (!looksLikeReport(bodies, text)) return giveUpAfter(stillMs, reading.frameTimeoutMs, "its frame shows no finished text");
  return stillMs > FRAME_STILL_MS ? { state: "read", content: contentOf(bodies) } : undefined;
}

/**
 * A panel shows one document at a time, and may take a new title before it has the new text.
 * @param {Offer} card
 * @param {Offer[]} others the turn's other documents
 * @returns {Progress | undefined}
 */
function lookAtPanel(card, others) {
  const download = reading.clicks > 0 && caughtDownload();
  if (download) return { state: "download", download };
  const { bodies, title } = openPanel(card.element);
  const text = textOf(bodies);
  const isOurs = isSameTitle(title, card.title);
  const mayBeAnother = others.some((other) => isSameTitle(title, other.title));
  const shown = { text, mayBeOurs: bodies.length > 0 && (isOurs || title === "") };
  if (!reading.before) {
    // The site may have opened it. But later in a chat, the same title may be that of an earlier version.
    if (!isOurs || mayBeAnother || findQuestions().length > 1) return click(card.element, shown);
    reading.before = { text: "", mayBeOurs: false };
  }
  const isWorking = isBeingWritten(bodies, text, PLACEHOLDER_LENGTH);
  const stillMs = reading.stillFor(`${reading.clicks} ${isWorking} ${title} ${text}`);
  // A click on the card of the open document closes it.
  if (bodies.length === 0 && reading.before.mayBeOurs && reading.clicks === 1 && stillMs > PANEL_STILL_MS)
    return click(card.element, shown);
  if (isWorking) return giveUpAfter(stillMs, reading.workTimeoutMs, "it was never finished");
  const hasContent = text !== "" || findUnreadInDocument(bodies).length > 0;
  const isNew = text !== reading.before.text || text === "";
  // With no title to go by, unchanged text is more likely that of the card before.
  const wasOpen = reading.before.mayBeOurs && (isOurs || others.length === 0);
  if (!hasContent || !(isNew || wasOpen) || (mayBeAnother && !isOurs))
    return giveUpAfter(stillMs, PANEL_TIMEOUT_MS, "its panel did not show it");
  const isSure = isNew && (isOurs || title === "");
  return stillMs > (isSure ? PANEL_STILL_MS : PANEL_UNSURE_MS) ? { state: "read", content: contentOf(bodies) } : undefined;
}

/**
 * @param {Element} card
 * @param {NonNullable<typeof reading.before>} shown
 * @returns {Progress}
 */
function click(card, shown) {
  Object.assign(reading, { before: shown, clicks: reading.clicks + 1 });
  expectDownload();
  const download = downloadControl(card);
  const opens = (/** @type {Element} */ element) => isVisible(element) && !(download && contains(download, element));
  const title = [...card.querySelectorAll("*")].find(
    (element) => element.childElementCount === 0 && element.textContent?.trim() && opens(element),
  );
  // The title is the one part of a card that is sure to do nothing else. A control may lie over it.
  const cover = [...card.querySelectorAll(BUTTONS)].find((control) => opens(control) && getComputedStyle(control).position === "absolute" && !control.childElementCount);
  const target = cover ?? title ?? card;
  const point = clickPoint(target);
  if (point) return { state: "click", point };
  /** @type {HTMLElement} */ (target).click();
  return { state: "waiting" };
}
