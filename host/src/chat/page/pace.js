// How soon to look at the page again, so that watching costs it no more late in an answer than early.

/**
 * The pause after a look is its duration times `factor`, or `perCharacter` of the answer if that is more, within bounds.
 * @typedef {{factor: number, perCharacter: number, least: number, most: number}} Pace
 */

/** Between urgent changes a look only brings more text, and the longer an answer is, the less a few words matter. */
const PACE = {
  /** Something changed outside the text that is being written, or the turn seems over. */
  urgent: { factor: 5, perCharacter: 0, least: 0, most: 500 },
  streaming: { factor: 50, perCharacter: 0.02, least: 100, most: 2000 },
  /** A change of style or a new shadow root causes no mutation. */
  idle: { factor: 100, perCharacter: 0.02, least: 400, most: 2500 },
};
/** A change is noise once so many looks after it have found only more text. */
const FRUITLESS_LOOKS = 3;

/** What a page changes along with every piece of text, such as its title, a timer or the height of a list. */
const noise = {
  /** @type {WeakMap<Node, Map<string, {fruitless: number}>>} by node, and by what changed in it */
  tallies: new WeakMap(),
  /** @type {Set<{fruitless: number}>} */
  sinceLook: new Set(),
};

/**
 * @param {Pace} pace
 * @param {number} cost how long a look takes
 * @param {number} characters the length of the answer so far
 */
function pauseAt({ factor, perCharacter, least, most }, cost, characters) {
  return Math.min(most, Math.max(least, cost * factor, characters * perCharacter));
}

/**
 * Noise is still looked at, only no sooner than the text is.
 * @param {Node} source
 * @param {string} change
 * @returns {boolean} whether it may be news
 */
function noteChange(source, change) {
  const changes = noise.tallies.get(source) ?? new Map();
  const tally = changes.get(change) ?? { fruitless: 0 };
  noise.tallies.set(source, changes.set(change, tally));
  noise.sinceLook.add(tally);
  return tally.fruitless < FRUITLESS_LOOKS;
}

/** @param {boolean} foundOnlyText whether the look that has just ended found more text and nothing else */
function learnNoise(foundOnlyText) {
  if (foundOnlyText) for (const tally of noise.sinceLook) tally.fruitless += 1;
  noise.sinceLook.clear();
}

function forgetNoise() {
  noise.tallies = new WeakMap();
  noise.sinceLook.clear();
}
