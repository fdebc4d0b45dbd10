// Notices that the site waits in our turn for the person's choice or permission.

import { BUTTONS, isDisabled, isVisible, oneLine, plainText, selfAndAncestors, startOfText } from "../dom.js";
import { regionOf } from "./find.js";
import { APPROVAL_WORDS } from "./words.js";
/** @import { Turn } from "../types.js" */

/** A card may stay after the choice, with a control that only unfolds it. */
const CHOICES = `:is(${BUTTONS}):not([aria-expanded], [aria-haspopup])`;

/** @param {Element} control */
function canBePressed(control) {
  return isVisible(control) && !isDisabled(control);
}

/**
 * What the card says, if one is waiting.
 * @param {Turn} turn
 * @returns {string | null}
 */
export function pendingApproval(turn) {
  const waits = (/** @type {Element} */ card) =>
    (card.matches(CHOICES) ? [card] : [...card.querySelectorAll(CHOICES)]).some(canBePressed);
  const card = turn.outputs.approvals.find(waits) ?? findByLabels(turn);
  if (!card) return null;
  const question = plainText(card, (element) => element.matches(BUTTONS));
  return oneLine(question.trim() || (card.textContent ?? ""), 200);
}

/**
 * A card that no selector names still has one control that allows and one that denies.
 * @param {Turn} turn
 */
function findByLabels(turn) {
  const tops = turn.replies.length > 0 ? turn.replies : regionOf(turn);
  const controls = tops.flatMap((top) => [...top.querySelectorAll(CHOICES)]);
  /** @param {RegExp} words */
  const labelled = (words) =>
    controls.find((control) => words.test(startOfText(control, 60).trim()) && canBePressed(control));
  const deny = labelled(APPROVAL_WORDS.no);
  const allow = deny && labelled(APPROVAL_WORDS.yes);
  if (!allow) return undefined;
  return selfAndAncestors(deny).find(
    (outer) => outer.contains(allow) && plainText(outer, (element) => element.matches(BUTTONS)).trim(),
  );
}
