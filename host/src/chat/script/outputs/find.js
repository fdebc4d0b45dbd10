// Finds the outputs that the provider's selectors name in our turn. This runs at every scan, so it has to be cheap.

import { contains, inDocumentOrder, isWithin, matchesAny, outermost, parentOf, precedes, selfAndAncestors } from "../dom.js";
import { elementsAfter } from "../heal/pieces.js";
import { allMatches, bestMatches, selectorsOf } from "../parts.js";
import { finalPicture } from "./pictures.js";
/** @import { FoundParts, Turn, TurnOutputs } from "../types.js" */

/**
 * The elements that hold all that the site has put into our turn.
 * @param {FoundParts & {isOurs: Turn["isOurs"]}} turn
 * @returns {Element[]}
 */
export function regionOf({ question, editor, replies = [], blocks = [], isOurs }) {
  /** @type {(element: Element) => Element[]} */
  const ourParts = (element) => {
    if (isOurs(element)) return [element];
    return question && element !== question && contains(element, question) ? [...element.children].flatMap(ourParts) : [];
  };
  const exchanges = replies.flatMap(
    (reply) => selfAndAncestors(reply).find((outer) => matchesAny(outer, selectorsOf("exchange"))) ?? [],
  );
  const following = exchanges.length === 0 && question ? elementsAfter(question, editor).filter(isOurs) : [];
  // What lies deeper than the reply belongs to our own message, and what lies further out to the page.
  const known = [...replies, ...blocks];
  const last = following.findLast((top) => known.some((part) => contains(top, part) || contains(part, top)));
  const messages = following.filter(
    (top) => !last || (parentOf(top) === parentOf(last) && (replies.length === 0 || !precedes(last, top))),
  );
  return outermost(inDocumentOrder([...exchanges.flatMap(ourParts), ...messages, ...known]));
}

/**
 * @param {FoundParts & {isOurs: Turn["isOurs"]}} context
 * @returns {TurnOutputs}
 */
export function findOutputs(context) {
  const { isOurs, replies = [] } = context;
  /** @type {Element[] | undefined} */
  let region;
  const dismissed = ["exclude", "reasoning"].flatMap(selectorsOf);
  /** @param {Element} element */
  const isInTurn = (element) =>
    isOurs(element) &&
    isWithin(element, (region ??= regionOf(context))) &&
    !selfAndAncestors(element).some((outer) => matchesAny(outer, dismissed));
  const cards = outermost(allMatches("document_card", isInTurn));
  // Where the reply's own bounds are not known, a body may be the panel's, and from an earlier turn.
  const bodies = outermost(allMatches("document", isInTurn)).filter(
    (body) => replies.length > 0 || isWithin(body, cards) || body.localName === "iframe",
  );
  // A diagram that could not be drawn shows its source, which is part of the text.
  const drawn = outermost(bestMatches("image", isInTurn)).filter((image) => !image.querySelector("code")?.textContent);
  // A selector for the `img` itself also matches the blurred copies behind it.
  const isBackdrop = (/** @type {Element} */ image) => image.localName === "img" && !finalPicture(image);
  const images = drawn.every(isBackdrop) ? drawn.slice(0, 1) : drawn.filter((image) => !isBackdrop(image));
  const approvals = allMatches("approval", isInTurn);
  const all = outermost(inDocumentOrder([...cards, ...bodies, ...drawn, ...approvals]));
  return { cards, bodies, images, approvals, all };
}
