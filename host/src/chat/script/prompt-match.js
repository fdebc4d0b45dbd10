// Recognises the prompt in the text of a page, however the site has rendered or shortened it.

import { plainText, roots } from "./dom.js";
/** @import { Mark } from "./types.js" */

export const PROBE_LENGTH = 16;

/**
 * Lower case with no spaces or punctuation, so that a text is the same whether a site shows it plain or as Markdown.
 * @param {string} text
 */
export function normalize(text) {
  return text.replace(/[\s\p{P}\p{Cf}`|=+~<>$^]/gu, "").toLowerCase();
}

/**
 * As `textContent`, and through shadow roots.
 * @param {Element | undefined} element
 */
export function wholeText(element) {
  return (element && roots.size > 1 ? plainText(element, () => false) : element?.textContent) ?? "";
}

/** @param {Element | undefined} element */
export function normalizedEnd(element) {
  return normalize(wholeText(element).slice(-400))
    .slice(-64)
    .toWellFormed();
}

/**
 * @param {string} prompt
 * @returns {[number, string][]}
 */
export function probesOf(prompt) {
  const text = normalize(prompt);
  const last = Math.max(0, text.length - PROBE_LENGTH);
  const offsets = [0, PROBE_LENGTH, ...[0.2, 0.4, 0.6, 0.8, 1].map((share) => Math.floor(last * share))];
  /** @param {number} offset */
  const probe = (offset) => text.slice(offset, offset + PROBE_LENGTH).replace(/\p{Cs}/gu, "");
  return text ? [...new Set(offsets)].filter((offset) => offset <= last).map((offset) => [offset, probe(offset)]) : [];
}

/**
 * Whether `text` shows the prompt, or as much of its start as a folded message does.
 * @param {string} text
 * @param {Mark["probes"]} probes
 */
export function showsPrompt(text, probes) {
  const shown = normalize(text);
  const expected = probes.filter(([offset, probe]) => offset === 0 || offset + probe.length <= shown.length);
  return expected.filter(([, probe]) => shown.includes(probe)).length * 2 >= expected.length;
}

/**
 * A short hash of a text, which leaves out only its spaces and the signs that Markdown may turn into formatting.
 * @param {string} text
 */
export function digestOf(text) {
  const kept = text.replace(/[\s\p{Cf}*_`#>|~\\[\]()!:-]/gu, "");
  let hash = 0x811c9dc5;
  for (let at = 0; at < kept.length; at += 1) hash = Math.imul(hash ^ kept.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/**
 * The digests of the prompt as it is, and as Markdown draws it, with and without the languages of its code.
 * @param {string} prompt
 */
export function digestsOfPrompt(prompt) {
  const drawn = prompt
    .split(/(^ *```.*\n[^]*?^ *``` *$)/m)
    .map((part, index) => (index % 2 ? part : part.replace(/^[ >]*(\d+[.)]|\+) /gm, "").replace(/\]\([^()\s]*\)/g, "")))
    .join("");
  return [...new Set([prompt, drawn, drawn.replace(/^ *```.*/gm, "")].map(digestOf))];
}
