// Tells a frame, a picture or a player from an icon, and finished content from content that is still being made.

import { isVisible } from "../dom.js";
import { MATH } from "../markdown/math.js";

export const MEDIA = "iframe, object, embed, video, audio, canvas, img, svg";
/** No avatar or icon is larger, in CSS pixels. */
const ICON_SIZE = 64;
/** A frame that is smaller in either direction only runs a script. */
const EMPTY_FRAME_SIZE = 20;
const PROGRESS = "[aria-busy=true], [role=progressbar], progress";
/** A caret blinks for ever. */
const EDITORS = ".cm-editor, .CodeMirror, .monaco-editor, [contenteditable]";

/** @param {Element} element one of `MEDIA` */
export function isSizeable(element) {
  if (!isVisible(element) || element.closest(MATH)) return false;
  const { width, height } = element.getBoundingClientRect();
  const side = Math.min(width, height);
  if (element.matches("iframe, object, embed, audio")) return side > EMPTY_FRAME_SIZE;
  if (element.localName !== "svg") return side > ICON_SIZE;
  if (element.querySelectorAll("text, foreignObject").length > 1) return true;
  // Without its style sheet an icon fills the page, but is still drawn on a small grid.
  const grid = /** @type {SVGSVGElement} */ (element).viewBox.baseVal?.width || width;
  const isDrawn = element.querySelector(":not(use, g, defs, path:not([d]))") !== null;
  return side > ICON_SIZE && grid > ICON_SIZE && isDrawn && element.ariaHidden !== "true";
}

/**
 * A picture that the model named by its address, which the Markdown keeps. The site's own need its session.
 * @param {Element} element
 */
export function isLinkedPicture(element) {
  const url = element.localName === "img" ? URL.parse(/** @type {HTMLImageElement} */ (element).src) : null;
  return url !== null && /^https?:$/.test(url.protocol) && url.origin !== location.origin;
}

/**
 * Whether a spinner, a shimmer or a progress bar shows in `element`.
 * @param {Element} element
 */
export function showsProgress(element) {
  if (element.matches(PROGRESS) || [...element.querySelectorAll(PROGRESS)].some(isVisible)) return true;
  return element.getAnimations({ subtree: true }).some(({ effect, playState }) => {
    const target = /** @type {KeyframeEffect | null} */ (effect)?.target;
    const isEndless = playState === "running" && effect?.getTiming().iterations === Infinity;
    return isEndless && target && !target.closest(EDITORS) && target.checkVisibility({ opacityProperty: true });
  });
}

/** Returns a function that is given the present state of something, and says for how many ms that has not changed. */
export function stillnessTimer() {
  /** @type {{state: string, since: number} | undefined} */
  let last;
  return (/** @type {string} */ state) => {
    if (last?.state !== state) last = { state, since: performance.now() };
    return performance.now() - last.since;
  };
}
