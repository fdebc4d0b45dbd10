// Scans the page when it mutates, and pushes the view to the host whenever that has changed.

import {
  ALL_MUTATIONS,
  clearQueryCache,
  contains,
  discoverRoots,
  hostOf,
  navigationTiming,
  parentOf,
  roots,
} from "./dom.js";
import { needsEagerScan } from "./heal/end-signs.js";
import { clearToasts, recordToast } from "./notices.js";
import { settings } from "./parts.js";
import { SCAN_RATES, recordChange, resetNoise, scanDelay, updateNoise } from "./scan-rate.js";
import { lastScan } from "./turn.js";
import { buildView } from "./view.js";
/** @import { Rate } from "./scan-rate.js" */
/** @import { Root, Settings } from "./types.js" */

/** Watching ends if the host does not call `renew` for this long. That is several heartbeats, so the host has died. */
const WATCH_TIMEOUT_MS = 60_000;

export const watcher = {
  observer: new MutationObserver(onMutations),
  /** @type {WeakSet<Root>} */
  observed: new WeakSet(),
  /** @type {WeakMap<Node, string>} */
  texts: new WeakMap(),
  epoch: 0,
  expiresAt: 0,
  timer: 0,
  due: Infinity,
  scannedAt: 0,
  scanMs: 0,
  pushed: { view: "", turn: "", text: "" },
  /** Counts the changes to our turn. */
  revision: 0,
};

/** @param {Settings & {epoch: number}} request */
export function watch({ epoch, ...given }) {
  stopWatching();
  Object.assign(settings, given);
  Object.assign(watcher, { epoch, pushed: { view: "", turn: "", text: "" } });
  discoverRoots(document);
  renew();
}

/** Scans now, so that the host has the present view by the time this returns. */
export function renew() {
  watcher.expiresAt = performance.now() + WATCH_TIMEOUT_MS;
  scan();
}

export function stopWatching() {
  watcher.observer.disconnect();
  clearTimeout(watcher.timer);
  Object.assign(watcher, { observed: new WeakSet(), texts: new WeakMap(), due: Infinity });
  lastScan.turn = undefined;
  clearToasts();
  resetNoise();
}

/** @param {MutationRecord[]} records */
function onMutations(records) {
  const isUrgent = processMutations(records) || lastScan.turn?.finished;
  if (needsEagerScan()) scan();
  else scheduleScan(isUrgent ? SCAN_RATES.urgent : SCAN_RATES.streaming);
}

/**
 * @param {MutationRecord[]} records
 * @returns {boolean} whether anything changed but the text that is being written, and what always changes with it
 */
function processMutations(records) {
  const growing = [...(lastScan.turn?.blocks ?? []), ...(lastScan.turn?.reasoning ?? [])];
  let matters = false;
  for (const { target, type, attributeName, addedNodes } of records) {
    for (let at = /** @type {Node | null} */ (target); at; at = parentOf(at)) watcher.texts.delete(at);
    const block = growing.find((outer) => contains(outer, target));
    // Somebody may be waiting to see the first words.
    matters ||= block !== undefined && watcher.pushed.text === "" && !lastScan.turn?.reasoning.some((panel) => contains(panel, target));
    if (block && roots.size > 1) addedNodes.forEach(discoverRoots);
    if (block && type !== "attributes") continue;
    // Words that fade in are new elements each time, so they count together.
    const [source, change] = block && block !== target ? [block, `inner ${attributeName}`] : [target, attributeName ?? ""];
    if (recordChange(source, change)) matters = true;
    for (const node of addedNodes) {
      if (node.nodeType !== Node.ELEMENT_NODE) continue;
      discoverRoots(node);
      recordToast(/** @type {Element} */ (node));
    }
  }
  return matters;
}

/** @param {Rate} rate */
function scheduleScan(rate) {
  const due = watcher.scannedAt + scanDelay(rate, watcher.scanMs, watcher.pushed.text.length);
  if (due >= watcher.due) return;
  clearTimeout(watcher.timer);
  watcher.due = due;
  watcher.timer = setTimeout(scan, due - performance.now());
}

export function scan() {
  const started = performance.now();
  if (started > watcher.expiresAt) return stopWatching();
  processMutations(watcher.observer.takeRecords());
  observeRoots();
  const before = watcher.pushed;
  pushView(buildView(watcher.texts));
  updateNoise(watcher.pushed.view === before.view && watcher.pushed.text !== before.text);
  const scannedAt = performance.now();
  // One scan that was slowed by the page's own layout must not delay the next.
  Object.assign(watcher, { scannedAt, scanMs: Math.min(scannedAt - started, watcher.scanMs * 2 + 2), due: Infinity });
  scheduleScan(SCAN_RATES.idle);
}

function observeRoots() {
  for (const root of roots) {
    const host = hostOf(root);
    if (root !== document && !host?.isConnected) {
      roots.delete(root);
      clearQueryCache();
    } else if (!watcher.observed.has(root)) watcher.observer.observe(root, ALL_MUTATIONS);
    watcher.observed.add(root);
  }
}

/**
 * The answer's text goes as a change to what the host has, which keeps it for when the tab is lost.
 * @param {ReturnType<typeof buildView>} taken
 */
function pushView({ view, text }) {
  const { pushed, epoch } = watcher;
  const now = { view: JSON.stringify(view), turn: JSON.stringify([view.turn, view.stop, view.busy]), text };
  if (now.view === pushed.view && text === pushed.text) return;
  if (now.turn !== pushed.turn || text !== pushed.text) watcher.revision += 1;
  watcher.pushed = now;
  const kept = commonPrefixLength(pushed.text, text);
  const ageMs = Math.round(performance.now() - (navigationTiming()?.loadEventEnd || performance.now()));
  const { revision } = watcher;
  const utcOffset = -new Date().getTimezoneOffset();
  tabcouncilPush(JSON.stringify({ epoch, revision, ageMs, utcOffset, view, kept, added: text.slice(kept) }));
}

/**
 * How many UTF-16 units two texts start with alike, without splitting a character.
 * @param {string} before
 * @param {string} after
 */
function commonPrefixLength(before, after) {
  let length = Math.min(before.length, after.length);
  for (let step = 16; !after.startsWith(before.slice(0, length)); step *= 4) length = Math.max(0, length - step);
  return /[\udc00-\udfff]/.test(after[length] ?? "") ? length - 1 : length;
}
