// Notices the person stopping our answer on the site. The page then looks just as it does after a whole one.

/** A press that stops an answer has done so by then. */
const TAKES_EFFECT_MS = 3000;

/**
 * The news is kept as a listener, so that a host that starts later, with scripts of its own, can still ask for it.
 * @param {Mark} mark
 */
function stoppedEvent(mark) {
  return `tabcouncil-stopped ${mark.inputs}`;
}

/** @param {Mark} mark */
function wasStopped(mark) {
  return !dispatchEvent(new Event(stoppedEvent(mark), { cancelable: true }));
}

/** @param {Element} stop */
function listenForStopping(stop) {
  for (const type of ["click", "pointerdown", "keydown"]) stop.ownerDocument.defaultView?.addEventListener(type, notePress, true);
}

/** @param {Event} event */
function notePress(event) {
  const { mark } = scene;
  const isEscape = event.type === "keydown" && /** @type {KeyboardEvent} */ (event).key === "Escape";
  // Before our turn shows, a click is the tail of our own send.
  const isUnderWay = (watcher.turn ?? met.reply) !== undefined && !watcher.turn?.finished;
  if (!mark || !isUnderWay || (event.type === "keydown" && !isEscape)) return;
  const stop = findStop(findEditor());
  if (!stop || !(isEscape || event.composedPath().includes(stop))) return;
  const inVain = new AbortController();
  addEventListener(stoppedEvent(mark), (asking) => asking.preventDefault(), { signal: inVain.signal });
  // Escape does not stop an answer on every site, and a button that is pressed may not be clicked.
  if (event.type !== "click") setTimeout(() => findStop(findEditor()) && !watcher.turn?.finished && inVain.abort(), TAKES_EFFECT_MS);
}
