// Reads the attributes by which a site tells one message of a chat from the others.

import { contains, selfAndAncestors } from "./dom.js";
/** @import { Keys } from "./types.js" */

const KEY_NAME = /(^|-)(ids?|key|index|posinset)$/;
const POSITION = /^\d{1,6}$/;
/** As a server makes them. A short id is a counter of the page's own, and starts again with each load. */
const UNIQUE_ID = /[\da-f]{8}-[\da-f]{4}|(?=[a-f]*\d)[\da-f]{12}/i;
/** Sites put a key on a message or on a box close around it. */
const BOXES_SEARCHED = 8;

/**
 * @param {Element} message
 * @param {Element[]} others messages whose boxes are not this one's
 * @returns {Keys}
 */
export function keysOf(message, others) {
  const boxes = selfAndAncestors(message)
    .slice(0, BOXES_SEARCHED)
    .filter((box) => !others.some((other) => other !== message && contains(box, other)));
  const keys = boxes.reverse().flatMap((box) => [...box.attributes].filter(({ name }) => KEY_NAME.test(name)));
  const telling = keys.filter(({ value }) => value.length <= 100 && (POSITION.test(value) || UNIQUE_ID.test(value)));
  return Object.fromEntries(telling.map(({ name, value }) => [name, value]));
}

/**
 * The two values of each key that both have.
 * @param {Keys} own
 * @param {Keys} other
 */
function pairs(own, other) {
  return Object.keys(own).flatMap((name) => (name in other ? [[own[name], other[name]]] : []));
}

/**
 * Whether two messages have the same ids. Undefined if they have none to compare.
 * @param {Keys} own
 * @param {Keys} other
 */
export function haveSameIds(own, other) {
  const ids = pairs(own, other).filter(([value]) => !POSITION.test(value));
  return ids.length > 0 ? ids.every(([first, second]) => first === second) : undefined;
}

/**
 * How many places after `earlier` a message stands. Undefined if the site does not number them.
 * @param {Keys} keys
 * @param {Keys} earlier
 */
export function placesAfter(keys, earlier) {
  const [own, other] = pairs(keys, earlier).find((pair) => pair.every((value) => POSITION.test(value))) ?? [];
  return own === undefined ? undefined : Number(own) - Number(other);
}
