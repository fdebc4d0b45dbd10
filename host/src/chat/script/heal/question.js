// Finds our own message by its text.

import {
  BUTTONS,
  NON_TEXT,
  cachedAncestorTest,
  contains,
  inDocumentOrder,
  isVisible,
  parentOf,
  plainText,
  precedes,
  roots,
  selfAndAncestors,
} from "../dom.js";
import { PROSE, isHidden } from "../markdown/content.js";
import { findEditor, settings } from "../parts.js";
import { PROBE_LENGTH, normalize, showsPrompt, wholeText } from "../prompt-match.js";
import { EDITABLE } from "./controls.js";
/** @import { Fallback, Mark } from "../types.js" */

const NON_MESSAGE_AREAS = `nav, aside, [role=navigation], [role=complementary], [role=tooltip], [role=status], [role=alert], title, ${EDITABLE}`;

export const conversation = {
  /** @type {Element | undefined} our message, once found */
  question: undefined,
  /** @type {Element[]} the messages that looked like ours before the send */
  lookalikes: [],
  /** @type {WeakMap<Node, string>} every text on the page before the send */
  oldTexts: new WeakMap(),
};

/**
 * The page's text that could be part of a message, normalized and joined, with the element that each segment came from.
 * @param {(text: Text) => void} [visit] sees every text node
 */
function indexPageText(visit) {
  let all = "";
  /** @type {{holder: Element, start: number}[]} */
  const segments = [];
  const noMessage = `${NON_TEXT}, ${NON_MESSAGE_AREAS}`;
  const isApart = cachedAncestorTest(
    (outer) => outer.matches(noMessage),
    (inner) => inner.parentElement,
  );
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = /** @type {Text} */ (walker.currentNode);
      visit?.(node);
      const holder = parentOf(node);
      const text = holder && !isApart(holder) ? normalize(node.data) : "";
      if (holder && text) segments.push({ holder, start: all.length });
      all += text;
    }
  }
  return { all, segments };
}

/**
 * The smallest element around each place where a text begins as the prompt does and goes on like it.
 * @param {Mark["probes"]} probes
 * @param {ReturnType<typeof indexPageText>} page
 */
function findPromptMatches(probes, { all, segments }) {
  // Rendering can change the very start, as when it takes the number off a list item.
  const [offset, opening] = probes.slice(0, 2).find(([, probe]) => all.includes(probe)) ?? [0, ""];
  if (!opening) return [];
  const length = Math.max(...probes.map(([at, probe]) => at + probe.length));
  /** @param {number} position */
  const holderAt = (position) => (segments.findLast(({ start }) => start <= position) ?? segments[0]).holder;
  const starts =
    offset === 0
      ? segments.map(({ start }) => start).filter((start) => all.startsWith(opening, start))
      : [Math.max(0, all.indexOf(opening) - offset / 2)];
  return starts.slice(-50).flatMap((start) => {
    const nearby = all.slice(start, start + length * 1.2);
    const ends = probes.map(([at, probe]) => {
      const found = nearby.indexOf(probe, at * 0.7);
      return found < 0 ? 0 : found + probe.length;
    });
    const last = holderAt(start + Math.max(...ends, 1) - 1);
    let shown = selfAndAncestors(holderAt(start)).find((outer) => contains(outer, last));
    // Where the end was not recognised, it lies in the blocks that follow.
    if (shown && ends.at(-1) === 0 && shown.matches(PROSE)) shown = shown.parentElement ?? shown;
    const text = shown ? plainText(shown, (element) => element.matches(BUTTONS) || isHidden(element)) : "";
    const isAllOfIt =
      length > 2 * PROBE_LENGTH ? normalize(text).length <= length * 1.3 + 20 : normalize(text).length === length;
    return shown && isAllOfIt && showsPrompt(text, probes) ? [shown] : [];
  });
}

/**
 * Whether an element is in the conversation, and not in a title, a link, a sidebar or the copy that sizes the editor.
 * @param {Element} element
 * @param {Element | undefined} editor
 */
function isInConversation(element, editor) {
  const around = selfAndAncestors(element);
  if (
    !isVisible(element) ||
    around.some((outer) => outer.matches(`${NON_MESSAGE_AREAS}, body > header, main > header`) || isHidden(outer))
  )
    return false;
  if (around.slice(1).some((outer) => outer.matches(`a[href], ${BUTTONS}`) && !outer.querySelector("p, div"))) return false;
  if (!editor) return true;
  const [own, column] = [element.getBoundingClientRect(), editor.getBoundingClientRect()];
  const isSizingCopy =
    around.slice(0, 3).some((outer) => outer === editor.parentElement) && Math.abs(own.top - column.top) < 8;
  return !isSizingCopy && own.right > column.left - 100 && own.left < column.right + 300;
}

/** @param {Element} element */
export function isScroller(element) {
  return (
    element.matches("[role=log], [role=feed]") ||
    (!element.matches("html, body") && /auto|scroll/.test(getComputedStyle(element).overflowY))
  );
}

/**
 * @param {Mark["probes"]} probes
 * @param {Element | undefined} editor
 * @param {(text: Text) => void} [visit]
 */
function findMessagesLike(probes, editor, visit) {
  const found = inDocumentOrder(findPromptMatches(probes, indexPageText(visit))).filter((element) =>
    isInConversation(element, editor),
  );
  // A chat's title is often its first message, and stands outside the part that scrolls.
  const scrolled = found.filter((element) => selfAndAncestors(element).slice(1).some(isScroller));
  return scrolled.length > 0 ? scrolled : found;
}

/**
 * Remembers the page as it is just before a send.
 * @param {Mark["probes"]} probes
 * @param {Element} editor
 * @returns {number} how many messages look like the one about to go
 */
export function recordConversation(probes, editor) {
  const oldTexts = new WeakMap();
  const lookalikes = findMessagesLike(probes, editor, (text) => oldTexts.set(text, text.data));
  Object.assign(conversation, { question: undefined, lookalikes, oldTexts });
  return lookalikes.length;
}

/**
 * Takes the first new message that shows the prompt, because an answer may repeat the prompt.
 * @type {Fallback}
 */
export const questionFallback = ({ questions = [] }) => {
  const { mark } = settings;
  if (!mark || questions.length > 0) return [];
  const { question, lookalikes } = conversation;
  if (question?.isConnected && showsPrompt(wholeText(question), mark.probes)) return [question];
  const found = findMessagesLike(mark.probes, findEditor());
  const earlier = lookalikes.at(-1);
  conversation.question = earlier?.isConnected
    ? found.find((element) => precedes(earlier, element))
    : found[mark.lookalikes ?? 0];
  return conversation.question ? [conversation.question] : [];
};
