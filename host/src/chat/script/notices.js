// Collects the messages of the site itself, apart from anything that the user or the model wrote. The host classifies them.

import {
  BANNERS,
  BUTTONS,
  contains,
  deepQuery,
  isVisible,
  isWithin,
  matchesAny,
  oneLine,
  plainText,
  selfAndAncestors,
} from "./dom.js";
import { noticesInHealedTurn } from "./heal/answer.js";
import { findQuestions, isInTranscript, selectorsOf, settings } from "./parts.js";
import { PROBE_LENGTH, normalize, showsPrompt } from "./prompt-match.js";
/** @import { Notice, Root, Turn } from "./types.js" */

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const MAX_NOTICE_LENGTH = 600;

/** Fixed-position elements added since the send, newest last. A toast may have no ARIA role. */
let toasts = /** @type {Element[]} */ ([]);

/**
 * A normal page can also hold the frame of a human check, at zero size.
 * @param {Element} element
 */
export function hasSize(element) {
  return element.localName !== "iframe" || element.clientHeight > 20;
}

/** Looks for the common CAPTCHA widgets, which any site may use. */
export function showsHumanCheck() {
  const vendors = ["challenges.cloudflare.com", "hcaptcha.com", "/recaptcha/", "arkoselabs.com"];
  const frames = deepQuery(vendors.map((vendor) => `iframe[src*="${vendor}"]:not([src*="size=invisible"])`).join());
  return frames.some((frame) => isVisible(frame) && hasSize(frame));
}

/** @param {Element} element */
export function recordToast(element) {
  if (settings.mark && element.isConnected && getComputedStyle(element).position === "fixed") {
    toasts = [...toasts.filter((earlier) => earlier.isConnected).slice(-7), element];
  }
}

export function clearToasts() {
  toasts = [];
}

/**
 * The dialog or overlay that blocks the editor, if there is one.
 * @param {Element | undefined} editor
 * @returns {Element | undefined}
 */
export function findOverlay(editor) {
  /** @param {Element} element */
  const isApart = (element) => isVisible(element) && !(editor && contains(element, editor));
  const modal = deepQuery("dialog:modal").findLast(isApart);
  if (modal) return modal;
  const dialog = deepQuery(DIALOGS).findLast(isApart);
  if (!editor) return dialog?.matches("[aria-modal=true]") ? dialog : undefined;
  const box = editor.getBoundingClientRect();
  const root = /** @type {Root} */ (editor.getRootNode());
  const hit = root.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  const over =
    hit && selfAndAncestors(hit).findLast((outer) => isApart(outer) && getComputedStyle(outer).position === "fixed");
  const isInert = editor.closest("[inert]") !== null || getComputedStyle(editor).pointerEvents === "none";
  return over || isInert ? (dialog ?? over ?? undefined) : undefined;
}

/**
 * @param {Element | undefined} editor
 * @param {Element | undefined} overlay
 * @param {Turn | undefined} turn
 * @param {string} answer
 * @returns {Notice[]}
 */
export function findNotices(editor, overlay, turn, answer) {
  const written = [...(turn?.blocks ?? []), ...(turn?.reasoning ?? []), ...(turn?.question ? [turn.question] : [])];
  const theirs = ["user_turn", "answer", "reasoning", "sources", "document", "document_card", "approval"].flatMap(selectorsOf);
  /** @param {Element} element */
  const isNoise = (element) =>
    element === editor ||
    written.includes(element) ||
    matchesAny(element, [BUTTONS, "nav", ...theirs]) ||
    !isVisible(element);
  /** @type {Notice[]} */
  const notices = [];
  /** @type {(place: Notice["place"], element: Element, skips?: typeof isNoise) => void} */
  const add = (place, element, skips = isNoise) => {
    const text = oneLine(
      plainText(element, (inner) => inner !== element && skips(inner)),
      MAX_NOTICE_LENGTH,
    );
    // Live regions repeat the conversation for screen readers.
    const isEcho =
      (place === "banner" || place === "alert") && !matchesAny(element, selectorsOf("notice")) && repeatsTurn(text, answer);
    if (text && !isEcho && !notices.some((notice) => notice.text === text && notice.place === place))
      notices.push({ place, text });
  };

  for (const reply of turn?.replies.filter((outer) => !isWithin(outer, written)) ?? []) {
    add("turn", reply, (element) => isNoise(element) || matchesAny(element, selectorsOf("exclude")));
  }
  for (const [place, element] of turn ? noticesInHealedTurn(turn) : []) add(place, element);
  if (overlay) add("dialog", overlay);
  const declared = new Set(settings.layouts.flatMap((layout) => layout.notice ?? []));
  const candidates = [...[DIALOGS, BANNERS, ...declared].flatMap(deepQuery), ...toasts];
  for (const element of candidates.filter((found) => isVisible(found) && isCurrent(found, turn)).slice(-12)) {
    // Sites draw an error inside the answer's own container, and say so by its class.
    const isOwn = matchesAny(element, [...declared]) && !element.matches(BANNERS);
    if (isOwn || !(isWithin(element, written) || isInTranscript(element)))
      add(isWithin(element, turn?.replies ?? []) ? "alert" : "banner", element);
  }
  if (!editor && !turn && document.body && findQuestions().length === 0) {
    notices.push({ place: "page", text: oneLine(document.title, 100) });
    if (document.querySelectorAll("a[href]").length < 10) add("page", document.body);
  }
  return notices;
}

/**
 * @param {string} text
 * @param {string} answer
 */
function repeatsTurn(text, answer) {
  const [said, start] = [normalize(text), normalize(answer.slice(0, 200)).slice(0, 40)];
  const probes = settings.mark?.probes ?? [];
  if (start.length >= PROBE_LENGTH && said.includes(start)) return true;
  return (probes.length > 1 && showsPrompt(text, probes)) || (answer !== "" && answer.includes(text));
}

/**
 * An error in an earlier turn of the chat does not concern this prompt.
 * @param {Element} notice
 * @param {Turn | undefined} turn
 */
function isCurrent(notice, turn) {
  if (turn?.isOurs(notice)) return true;
  const turns = ["assistant_turn", "exchange", "user_turn"].flatMap(selectorsOf);
  const around = selfAndAncestors(notice).findLast((outer) => matchesAny(outer, turns));
  return !around || (turn?.question !== undefined && contains(around, turn.question));
}
