// Runs the page operations that a plugin's hook asks for.

import { NON_TEXT, RECHECK_MS, clickPoint, deepQuery, discoverRoots, isVisible, nextChange, plainText } from "./dom.js";
import { shownLabel } from "./model-label.js";

/** @param {Element} element */
function describeElement(element) {
  const isSecret = element.matches("input:is([type=password i], [type=hidden i], [autocomplete*=password i])");
  const shown = isVisible(element);
  const attributes = [...element.attributes].filter(({ name }) => !(isSecret && name !== "type"));
  const text = element.matches(NON_TEXT) ? "" : shown ? shownLabel(element) : null;
  return {
    text: (text ?? plainText(element, () => false)).slice(0, 4096).toWellFormed(),
    attributes: attributes.slice(0, 64).map(({ name, value }) => [name.toWellFormed(), value.slice(0, 1024).toWellFormed()]),
    visible: shown,
  };
}

/**
 * One operation of a plugin's hook. The origin is checked here, in the same task as the reading.
 * @param {{origins: string[], action: "query" | "aim" | "focus" | "key" | "wait", selector: string, index: number,
 *   present: boolean, ms: number}} request
 */
export async function operate({ origins, action, selector, index, present, ms }) {
  if (!origins.includes(location.origin)) return { denied: location.origin };
  // A selector can spell out a secret a character at a time, through the attribute that mirrors a field's text.
  const probesValues =
    /\[|\\/.test(selector) && /value|\\/i.test(selector) && deepQuery("input[type=password i][value]").length > 0;
  const query = () => (probesValues ? [] : deepQuery(selector));
  discoverRoots(document);
  if (action === "wait") {
    const end = performance.now() + ms;
    while (query().some(isVisible) !== present) {
      if (performance.now() >= end) return { waiting: true };
      await nextChange(Math.min(RECHECK_MS, end - performance.now()));
    }
  }
  if (action === "key")
    return deepQuery("input[type=password i]:focus").length > 0 ? { refused: "a password field has the focus" } : {};
  if (action === "query" || action === "wait") return { elements: query().slice(0, 200).map(describeElement) };
  const element = query()[index];
  if (!element) return { missing: true };
  if (action === "focus") /** @type {HTMLElement} */ (element).focus();
  const point = action === "aim" ? clickPoint(element) : null;
  return action === "aim" && !point ? { refused: "the element is hidden or covered" } : { point };
}
