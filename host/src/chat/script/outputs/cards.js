// Recognises, with no selector, a card that stands for a document or a file which is somewhere else.

import { BUTTONS, contains, oneLine, selfAndAncestors } from "../dom.js";
import { CODE_VIEWS } from "../markdown/code.js";
import { NON_CONTENT, isHidden, walkRendered } from "../markdown/content.js";
import { CARD_WORDS } from "./words.js";

/** A card has a title, a line or two about it, and perhaps the start of its text. */
const MOST_LINES = 6;
/** How far out from its control a card's own box may be. */
const MOST_LEVELS = 5;

/**
 * The lines that `box` shows, without those of any element that `skips` names.
 * @param {Element} box
 * @param {(element: Element) => boolean} [skips]
 */
export function linesOf(box, skips = () => false) {
  let text = "";
  walkRendered(box, {
    text: (piece) => void (text += piece.replace(/\s+/g, " ")),
    enter(element) {
      if (element.matches(NON_CONTENT) || isHidden(element) || (element !== box && skips(element))) return false;
      if (getComputedStyle(element).display === "inline" && element.localName !== "br") return true;
      text += "\n";
      return () => void (text += "\n");
    },
  });
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/**
 * A button, or the outermost element of something else that takes a click.
 * @param {Element} element
 */
export function isClickable(element) {
  if (element.matches(`${BUTTONS}, [role=link], [class~=cursor-pointer]`)) return true;
  const isPointer = (/** @type {Element | null} */ at) => at !== null && getComputedStyle(at).cursor === "pointer";
  return isPointer(element) && !isPointer(element.parentElement);
}

/**
 * The card that `control` opens, if it is one. A suggestion has only its own words, and a tool's row unfolds in place.
 * @param {Element} control
 * @param {Element[]} contents the answer and the outputs, which no card holds
 * @returns {{element: Element, title: string} | undefined}
 */
export function cardOf(control, contents) {
  if (control.matches("[aria-expanded], [aria-haspopup], summary") || control.closest("p, td, th")) return undefined;
  /** @param {Element} box */
  const holdsContent = (box) =>
    contents.some((content) => contains(box, content)) || box.querySelector(`table, ${CODE_VIEWS}`) !== null;
  for (const box of selfAndAncestors(control).slice(0, MOST_LEVELS)) {
    if (holdsContent(box)) return undefined;
    const lines = linesOf(box, (inner) => inner.matches(BUTTONS));
    const title = lines.find((line) => !isAboutTitle(line));
    if (!title) continue;
    const around = box.parentElement;
    const isToolbar = around && around.childElementCount === 2 && !contents.includes(around) && holdsOnlyMedia(around, box);
    const isCard = lines.length <= MOST_LINES && !isToolbar && saysItOpens(control, title, lines, box === control);
    return isCard ? { element: box, title: oneLine(title, 120) } : undefined;
  }
  return undefined;
}

/** @param {string} line */
function isAboutTitle(line) {
  const { kind, open, time, download } = CARD_WORDS;
  return [kind, open, time].some((words) => words.test(line)) || line.replace(download, "") === "";
}

/**
 * Whether `box` is the header of a table, a code block or a diagram that `around` holds.
 * @param {Element} around
 * @param {Element} box
 */
function holdsOnlyMedia(around, box) {
  const other = [...around.children].find((child) => child !== box);
  const media = `table, svg text, svg foreignObject, ${CODE_VIEWS}`;
  return other !== undefined && !other.querySelector(":scope > p") && (other.matches(media) || other.querySelector(media) !== null);
}

/**
 * @param {Element} control
 * @param {string} title
 * @param {string[]} lines
 * @param {boolean} isWholeCard whether the title is on the control itself
 */
function saysItOpens(control, title, lines, isWholeCard) {
  const { kind, open, verb, time, download, fileName } = CARD_WORDS;
  const label = oneLine(control.ariaLabel ?? (isWholeCard ? "" : (control.textContent ?? "")), 200);
  return (
    lines.some((line) => kind.test(line) || open.test(line) || (isWholeCard && time.test(line))) ||
    open.test(label) ||
    (!isWholeCard && verb.test(label) && label.replace(verb, "") === title) ||
    (fileName.test(title) && (download.test(label) || lines.some((line) => /^(\w+\W+)?[\d.,]+ ?[kmg]i?b$/i.test(line))))
  );
}
