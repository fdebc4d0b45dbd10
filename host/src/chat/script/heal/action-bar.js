// Finds the controls that a site adds under a finished answer.

import { deepQuery, precedes } from "../dom.js";
import { PRESSABLE, controlsIn, isNamedAs } from "./controls.js";
import { elementsAfter } from "./pieces.js";
/** @import { Turn } from "../types.js" */

/** @type {WeakSet<Element>} the controls on the page before the send */
let oldControls = new WeakSet();

export function recordOldControls() {
  oldControls = new WeakSet(deepQuery(PRESSABLE));
}

/**
 * The controls under the answer: copy, retry and the like.
 * @param {Pick<Turn, "question" | "blocks" | "isOurs"> & {editor?: Element}} turn
 */
export function findActionBar({ question, editor, blocks, isOurs }) {
  const end = blocks.at(-1);
  if (!question || !end) return [];
  /** @param {Element} element */
  const skips = (element) => element === end || precedes(element, end) || element.matches("summary, [aria-expanded=true]");
  const controls = elementsAfter(question, editor)
    .filter(isOurs)
    .flatMap((top) => controlsIn(top, skips));
  // One that was there before, such as "scroll down", says nothing, and nor does one that stops the answer.
  return controls.filter((control) => precedes(end, control) && !oldControls.has(control) && !isNamedAs(control, "stop"));
}
