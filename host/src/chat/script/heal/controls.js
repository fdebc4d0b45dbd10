// Recognises buttons and their labels without selectors.

import { isVisible, oneLine, startOfText } from "../dom.js";
import { walkRendered } from "../markdown/content.js";
import { WORDS } from "./words.js";

export const EDITABLE = "textarea, input:is([type=text], :not([type])), [contenteditable]:not([contenteditable=false])";
export const PRESSABLE = "button, [role=button], input:is([type=submit], [type=button], [type=image])";

/** @param {Element} element */
export function labelOf(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  const given = ["aria-label", "placeholder", "data-placeholder", "aria-placeholder", "title"];
  const hint = element.querySelector("[data-placeholder]")?.getAttribute("data-placeholder");
  const labels = [...given.map((name) => element.getAttribute(name)), field.labels?.[0]?.textContent, hint];
  return oneLine(labels.filter(Boolean).join(" "), 200);
}

/**
 * A button, or another element that is styled as one.
 * @param {Element} element
 */
export function isControl(element) {
  if (element.matches(PRESSABLE)) return true;
  if (element.matches("a[href], svg, svg *") || element.childElementCount > 4) return false;
  const isClickable = /^(pointer|not-allowed)$/.test(getComputedStyle(element).cursor);
  return isClickable && startOfText(element, 60).length < 60 && !element.querySelector(PRESSABLE);
}

/**
 * The outermost controls under `root`.
 * @param {Element} root
 * @param {(element: Element) => boolean} skips
 */
export function controlsIn(root, skips) {
  /** @type {Element[]} */
  const found = [];
  walkRendered(root, {
    text() {},
    enter(element) {
      if (skips(element) || getComputedStyle(element).display === "none") return false;
      if (!isControl(element)) return true;
      if (isVisible(element)) found.push(element);
      return false;
    },
  });
  return found;
}

/**
 * Whether a control's whole label, or else the name that the site's code gives it, says what it is.
 * @param {Element} control
 * @param {"send" | "stop"} purpose
 */
export function isNamedAs(control, purpose) {
  const labels = [control.ariaLabel, control.getAttribute("title"), control.getAttribute("value"), control.textContent];
  const said = labels.map((label) => label?.trim()).filter((label) => label && /\p{L}/u.test(label));
  if (said.length > 0) return said.some((label) => WORDS[purpose].test(label ?? ""));
  const names = ["data-testid", "data-test-id", "id", "class"].map((name) => control.getAttribute(name)).join(" ");
  const [sends, stops] = [/(\b|_)(send|submit)(\b|_)/i.test(names), /(\b|_)stop(\b|_)/i.test(names)];
  return purpose === "stop" ? stops : sends && !stops;
}
