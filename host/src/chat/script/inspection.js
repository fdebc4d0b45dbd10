// For `plugin test`: which selectors have matched, and what our turn shows, found without the provider's `answer`.

import { deepQuery, inDocumentOrder, isVisible, isWithin, outermost } from "./dom.js";
import { MATH } from "./markdown/math.js";
import { allMatches, layoutIndex, matchedSelectors, selectorsOf, settings } from "./parts.js";
import { lastScan } from "./turn.js";
/** @import { Turn } from "./types.js" */

const CODE = "pre, .monaco-editor, .cm-editor";
/** Far more than the test asks for. */
const MOST_ELEMENTS = 20;

/** @param {Element} element */
const textOf = (element) => /** @type {HTMLElement} */ (element).innerText.toWellFormed();

/** @param {Turn} turn */
function shownIn({ question, replies, blocks, reasoning, isOurs }) {
  const own = [...replies, ...blocks];
  const apart = [...reasoning, ...(question ? [question] : []), ...allMatches("editor"), ...allMatches("exclude")];
  /** @param {Element} element */
  const isShown = (element) =>
    (question && replies.length === 0 ? isOurs(element) : isWithin(element, own)) && !isWithin(element, apart) && isVisible(element);
  /** @param {string[]} selectors */
  const find = (...selectors) => outermost(inDocumentOrder(selectors.flatMap(deepQuery).filter(isShown))).slice(0, MOST_ELEMENTS);
  const codeBlocks = find(CODE, ...selectorsOf("code_block"));
  return {
    code: codeBlocks.map((block) => {
      const code = [...block.querySelectorAll("code")].at(-1);
      return { text: textOf(code ?? block), mayHaveHeader: !code };
    }),
    tables: find("table")
      .filter((table) => !isWithin(table, codeBlocks))
      .map((table) => [.../** @type {HTMLTableElement} */ (table).rows].map((row) => [...row.cells].map(textOf))),
    formulas: find(MATH).map((formula) => formula.querySelector("annotation")?.textContent?.toWellFormed() ?? null),
  };
}

/** Forgets what has matched, since the next exchange may use the same document. */
export function inspect() {
  const matched = Object.entries(settings.layouts[layoutIndex()] ?? {}).flatMap(([part, selectors = []]) => {
    const selector = matchedSelectors.get(part) ?? selectors.find((each) => deepQuery(each).length > 0);
    return selector ? [[part, selector]] : [];
  });
  const shown = lastScan.turn ? shownIn(lastScan.turn) : {};
  matchedSelectors.clear();
  return { matched: Object.fromEntries(matched), shown };
}
