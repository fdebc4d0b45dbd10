// The outputs of the turn that is being watched.

import { lastScan } from "../turn.js";
import { renew } from "../watch.js";
import { listOffers } from "./offers.js";

/**
 * An output by its place in the list that the host has. It is found afresh, since opening a panel can redraw the chat.
 * @param {number} index
 */
export function offerAt(index) {
  renew();
  return lastScan.turn && listOffers(lastScan.turn)[index];
}

/**
 * The element of an output, for the host to find its frame by.
 * @param {{index: number}} request
 */
export function offerElement({ index }) {
  const element = offerAt(index)?.element;
  // A frame that is out of sight may not be loaded, or not be drawn.
  element?.scrollIntoView({ block: "nearest", behavior: "instant" });
  return element ?? null;
}
