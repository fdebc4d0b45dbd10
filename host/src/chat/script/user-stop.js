// Detects that the person stopped our answer on the site. The page then looks just as it does after a whole one.

import { findEditor, findStop, settings } from "./parts.js";
import { lastScan, remembered } from "./turn.js";
/** @import { Mark } from "./types.js" */

/** A site may ask its server before it stops. If the stop control still shows after this long, the press did nothing. */
const STOP_TIMEOUT_MS = 3000;

/**
 * A stop is recorded as a listener for this event, so that a later host, which has its own isolated world, can query it.
 * @param {Mark} mark
 */
function stoppedEvent(mark) {
  return `tabcouncil-stopped ${mark.inputs}`;
}

/** @param {Mark} mark */
export function wasStopped(mark) {
  return !dispatchEvent(new Event(stoppedEvent(mark), { cancelable: true }));
}

/** @param {Element} stop */
export function listenForStopping(stop) {
  for (const type of ["click", "pointerdown", "keydown"])
    stop.ownerDocument.defaultView?.addEventListener(type, onPress, true);
}

/** @param {Event} event */
function onPress(event) {
  const { mark } = settings;
  const isEscape = event.type === "keydown" && /** @type {KeyboardEvent} */ (event).key === "Escape";
  // Before our turn shows, a click may be our own click on Send.
  const isUnderWay = (lastScan.turn ?? remembered.reply) !== undefined && !lastScan.turn?.finished;
  if (!mark || !isUnderWay || (event.type === "keydown" && !isEscape)) return;
  const stop = findStop(findEditor());
  if (!stop || !(isEscape || event.composedPath().includes(stop))) return;
  const noEffect = new AbortController();
  addEventListener(stoppedEvent(mark), (query) => query.preventDefault(), { signal: noEffect.signal });
  // Escape does not stop an answer on every site, and a button that is pressed may not be clicked.
  if (event.type !== "click")
    setTimeout(() => findStop(findEditor()) && !lastScan.turn?.finished && noEffect.abort(), STOP_TIMEOUT_MS);
}
