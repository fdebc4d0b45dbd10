// Reads the name of the model that the page says is in use.

import { oneLine } from "./dom.js";
import { bestMatches } from "./parts.js";

/**
 * The text of a control as a person reads it. A site may draw an unseen, longer label in it to fix its width.
 * @param {Element} control
 */
export function shownLabel(control) {
  const whole = /** @type {HTMLElement} */ (control).innerText ?? "";
  const unseen = [...control.querySelectorAll("[aria-hidden=true]")];
  const rest = unseen.reduce((text, part) => text.replace(/** @type {HTMLElement} */ (part).innerText ?? "", ""), whole);
  return rest.trim() ? rest : whole;
}

export function modelLabel() {
  const [model] = bestMatches("model");
  return model ? oneLine(shownLabel(model) || (model.ariaLabel ?? ""), 80) : "";
}
