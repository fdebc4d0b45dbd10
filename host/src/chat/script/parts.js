// Finds the parts of a chat page by the provider's selectors. `locate` tries a fallback when they match nothing.

import {
  cachedAncestorTest,
  contains,
  deepQuery,
  inDocumentOrder,
  isDisabled,
  isVisible,
  matchesAny,
  outermost,
  selfAndAncestors,
} from "./dom.js";
/** @import { Fallback, FoundParts, Settings } from "./types.js" */

const LAYOUT_PARTS = ["editor", "send", "stop", "user_turn", "assistant_turn", "answer", "finished"];

/** @type {Settings} */
export const settings = { layouts: [], heal: false, mark: null, turnSeen: false };

/** The layout that fits the page best, by its index. */
let layoutInUse = 0;

/** @type {Record<string, Fallback | undefined>} */
let fallbacks = {};

/**
 * The fallbacks use this module, so they are passed in and not imported.
 * @param {Record<string, Fallback>} byPart
 */
export function setFallbacks(byPart) {
  fallbacks = byPart;
}

/** For each part, the selector that last found it. Some parts, such as Stop, are gone by the end of a turn. */
export const matchedSelectors = /** @type {Map<string, string>} */ (new Map());

/** The parts that a fallback found in the latest scan. */
export const healedParts = new Set(/** @type {string[]} */ ([]));

/**
 * @param {string} part
 * @param {Element[]} bySelectors
 * @param {FoundParts} context
 */
export function locate(part, bySelectors, context) {
  if (bySelectors.length > 0 || !settings.heal) return bySelectors;
  const found = fallbacks[part]?.(context) ?? [];
  // A provider may leave out a part that it can do without, and that is not a stale selector.
  if (found.length > 0 && (selectorsOf(part).length > 0 || part === "editor" || part === "answer")) healedParts.add(part);
  return found;
}

/** Layouts can share an editor and differ in their turns, so the choice is made anew as the page fills. */
export function chooseLayout() {
  if (settings.layouts.length < 2) return void (layoutInUse = 0);
  const scores = settings.layouts.map((layout) => {
    const found = LAYOUT_PARTS.filter((part) => layout[part]?.some((selector) => deepQuery(selector).some(isVisible)));
    return found.length + (found.includes("editor") ? 1 : 0);
  });
  layoutInUse = scores.indexOf(Math.max(...scores));
}

export function layoutIndex() {
  return layoutInUse;
}

/** @param {string} part */
export function selectorsOf(part) {
  return settings.layouts[layoutInUse]?.[part] ?? [];
}

/**
 * @param {string} part
 * @param {string} selector
 * @param {(element: Element) => boolean} fits
 */
function shownMatches(part, selector, fits) {
  const found = deepQuery(selector).filter((element) => fits(element) && isVisible(element));
  if (found.length > 0) matchedSelectors.set(part, selector);
  return found;
}

/**
 * The shown matches of the first selector that has any.
 * @param {string} part
 * @param {(element: Element) => boolean} [fits]
 */
export function bestMatches(part, fits = () => true) {
  for (const selector of selectorsOf(part)) {
    const found = shownMatches(part, selector, fits);
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * The shown matches of all the selectors.
 * @param {string} part
 * @param {(element: Element) => boolean} [fits]
 */
export function allMatches(part, fits = () => true) {
  return inDocumentOrder(selectorsOf(part).flatMap((selector) => shownMatches(part, selector, fits)));
}

/**
 * For a sign-in page or a dialog, which can hide the parts that tell the layouts apart.
 * @param {string} part
 */
export function matchesInAnyLayout(part) {
  const selectors = new Set(settings.layouts.flatMap((layout) => layout[part] ?? []));
  return [...selectors].flatMap(deepQuery).filter((element) => isVisible(element) && !isInTranscript(element));
}

/**
 * Whether an element is part of what somebody wrote, which can imitate any control or notice.
 * @param {Element} element
 */
export function isInTranscript(element) {
  const written = ["user_turn", "answer", "reasoning", "document"].flatMap(selectorsOf);
  return selfAndAncestors(element).some((outer) => matchesAny(outer, written));
}

/** @param {Element} element */
export function isTextField(element) {
  return element.matches("textarea, input:is([type=text], :not([type]))");
}

/** @returns {Element | undefined} */
export function findEditor() {
  const editable = "textarea, [contenteditable]";
  const found = bestMatches("editor", (element) => !isInTranscript(element)).flatMap((element) =>
    isTextField(element) || element.matches(editable)
      ? [element]
      : [...element.querySelectorAll(editable)].filter(isVisible).slice(0, 1),
  );
  return locate("editor", found, {}).at(-1);
}

/** @param {Element | undefined} editor */
export function findStop(editor) {
  return locate(
    "stop",
    allMatches("stop", (element) => !isInTranscript(element)),
    { editor },
  ).at(-1);
}

/**
 * The send control nearest the editor. On some sites the stop control is the same element, and is then no way to send.
 * @param {Element} editor
 * @returns {Element | undefined}
 */
export function findSend(editor) {
  const stops = allMatches("stop");
  /** @param {Element} element */
  const fits = (element) =>
    !isInTranscript(element) && !stops.some((stop) => contains(stop, element) || contains(element, stop));
  const found = locate("send", bestMatches("send", fits), { editor });
  for (const around of found.length > 1 ? selfAndAncestors(editor) : []) {
    const near = found.findLast((element) => contains(around, element));
    if (near) return near;
  }
  return found[0];
}

export function findQuestions() {
  return outermost(bestMatches(selectorsOf("user_turn").length > 0 ? "user_turn" : "user_text"));
}

export function hasQuestionSelectors() {
  return selectorsOf("user_turn").length + selectorsOf("user_text").length > 0;
}

/** @param {Element[]} questions */
export function findAnswerBlocks(questions) {
  const asked = new Set(questions);
  const isAsked = cachedAncestorTest((outer) => asked.has(outer));
  return outermost(bestMatches("answer", (element) => !isAsked(element)));
}

/** @param {Element} editor */
export function canSend(editor) {
  const send = findSend(editor);
  return send !== undefined && !isDisabled(send);
}
