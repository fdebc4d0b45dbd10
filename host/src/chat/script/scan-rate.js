// How soon to scan the page again, so that watching costs no more late in an answer than early.

/**
 * The delay after a scan is its duration times `factor`, or `msPerCharacter` of the answer if that is more, within bounds.
 * @typedef {{factor: number, msPerCharacter: number, minMs: number, maxMs: number}} Rate
 */

/** Between urgent changes a scan only finds more text, and the longer an answer is, the less a few words matter. */
export const SCAN_RATES = {
  /**
   * Something changed outside the text that is being written, or the turn seems over. The delay adds to the time of the
   * answer, so it is short: scans may take a sixth of the page's time.
   */
  urgent: { factor: 5, msPerCharacter: 0, minMs: 0, maxMs: 500 },
  /** Only the text grew, which only updates the progress shown. Scans take about 2% of the page's time. */
  streaming: { factor: 50, msPerCharacter: 0.02, minMs: 100, maxMs: 2000 },
  /** Nothing mutated, but a change of style or a new shadow root causes no mutation. Scans take about 1% of the time. */
  idle: { factor: 100, msPerCharacter: 0.02, minMs: 400, maxMs: 2500 },
};
/** A change is noise once so many scans after it have found only more text. */
const NOISE_THRESHOLD = 3;

/** What a page changes along with every piece of text, such as its title, a timer or the height of a list. */
const noise = {
  /** @type {WeakMap<Node, Map<string, {textOnlyScans: number}>>} by node, and by what changed in it */
  counters: new WeakMap(),
  /** @type {Set<{textOnlyScans: number}>} */
  sinceScan: new Set(),
};

/**
 * @param {Rate} rate
 * @param {number} scanMs how long a scan takes
 * @param {number} characters the length of the answer so far
 */
export function scanDelay({ factor, msPerCharacter, minMs, maxMs }, scanMs, characters) {
  return Math.min(maxMs, Math.max(minMs, scanMs * factor, characters * msPerCharacter));
}

/**
 * Noise is still scanned, but at the rate of streaming text.
 * @param {Node} source
 * @param {string} change
 * @returns {boolean} whether it may matter
 */
export function recordChange(source, change) {
  const changes = noise.counters.get(source) ?? new Map();
  const counter = changes.get(change) ?? { textOnlyScans: 0 };
  noise.counters.set(source, changes.set(change, counter));
  noise.sinceScan.add(counter);
  return counter.textOnlyScans < NOISE_THRESHOLD;
}

/** @param {boolean} foundOnlyText whether the scan that has just ended found more text and nothing else */
export function updateNoise(foundOnlyText) {
  if (foundOnlyText) for (const counter of noise.sinceScan) counter.textOnlyScans += 1;
  noise.sinceScan.clear();
}

export function resetNoise() {
  noise.counters = new WeakMap();
  noise.sinceScan.clear();
}
