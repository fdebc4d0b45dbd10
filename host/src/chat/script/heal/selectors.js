// Writes short, stable CSS selectors for elements: test ids, roles and labels before class names, and generated names last.

import { deepQuery, isVisible, selfAndAncestors } from "../dom.js";
import { normalize } from "../prompt-match.js";
import { isControl } from "./controls.js";

/** @typedef {{css: string, cost: number}} Candidate */

/** Names for a transient state or a place in the list, which the next message will not have. */
const TRANSIENT_NAME =
  /last|latest|first|start|active|current|focus|hover|blank|empty|disabled|selected|stream|typing|load|animat|pending|complete|busy|index|state|^ng-|^svelte-/i;
/** Utility classes say how a thing looks, and the next restyling changes them. */
const UTILITY_CLASS =
  /^-?(flex|grid|block|inline|relative|absolute|group|contents|hidden|[mp][xytblrse]?|[wh]|min|max|gap|text|bg|border|rounded|items|justify|overflow|font|leading|space|size|z|whitespace|break|cursor|transition|shrink|grow|shadow|resize|outline|ring|opacity|select|backdrop|duration|col|row|self|top|right|bottom|left|tabular|truncate)(-|$)/;

/** @param {string} name */
function looksGenerated(name) {
  return name
    .split(/[-_]+/)
    .some(
      (word) =>
        (/\d/.test(word) && /[a-z]/i.test(word) && word.length > 3) ||
        /^[^aeiouy]{5,}$/i.test(word) ||
        /^[a-z]?[A-Z]+[a-z]?[A-Z]/.test(word),
    );
}

/**
 * Simple selectors that each match `element`.
 * @param {Element} element
 * @returns {Candidate[]}
 */
function simpleSelectors(element) {
  /** @type {Candidate[]} */
  const names = [
    {
      css: CSS.escape(element.localName),
      cost: element.localName.includes("-")
        ? looksGenerated(element.localName)
          ? 8
          : 3
        : element.matches("div, span, p")
          ? 12
          : 7,
    },
  ];
  for (const { name, value } of element.attributes) {
    const quoted = `[${CSS.escape(name)}="${value.replace(/["\\]/g, "\\$&")}"]`;
    const isWord = /^[\p{L}][\p{L}\d :_-]{0,40}$/u.test(value) && !/\d{2}|\d$/.test(value) && !TRANSIENT_NAME.test(value);
    const isLabel =
      value.length > 0 &&
      value.length <= 40 &&
      !/[\d\n]/.test(value) &&
      !(
        element.textContent &&
        value.length > 12 &&
        normalize(value).includes(normalize(element.textContent).slice(0, 8)) &&
        !isControl(element)
      );
    if (/^data-(test-?id|qa|cy)$/.test(name) && isWord) names.push({ css: quoted, cost: looksGenerated(value) ? 8 : 1 });
    else if (/^(aria-label|placeholder|title)$/.test(name) && isLabel)
      names.push({ css: quoted, cost: name === "aria-label" ? 2.5 : 4.5 });
    else if (/^(role|type|name|contenteditable)$/.test(name) && isWord)
      names.push({ css: quoted, cost: looksGenerated(value) ? 8 : 3.5 });
    else if (name === "id" && isWord && !looksGenerated(value)) names.push({ css: `#${CSS.escape(value)}`, cost: 3 });
    else if (name.startsWith("data-") && !TRANSIENT_NAME.test(name) && !/^data-(v-|placeholder)/.test(name)) {
      const keepsValue =
        isWord && !looksGenerated(value) && !/^(true|false)$/.test(value) && !value.includes(" ") && !/(id|key)$/.test(name);
      names.push({
        css: keepsValue ? quoted : `[${CSS.escape(name)}]`,
        cost: looksGenerated(name) ? 8 : keepsValue ? 2 : 3,
      });
    }
  }
  for (const name of [...element.classList].filter((word) => !TRANSIENT_NAME.test(word) && /^[\w-]+$/.test(word))) {
    names.push({
      css: `.${CSS.escape(name)}`,
      cost: UTILITY_CLASS.test(name) ? 10 : looksGenerated(name) ? 8 : name.includes("--") ? 6 : 4,
    });
  }
  const drawing =
    isControl(element) &&
    element
      .querySelector("svg path")
      ?.getAttribute("d")
      ?.match(/^[\w\s.,-]{6,14}/)?.[0];
  if (drawing) names.push({ css: `:has(path[d^="${drawing.replace(/\s+$/, "")}"])`, cost: 9 });
  const icon = isControl(element) ? [...(element.querySelector("svg")?.classList ?? [])] : [];
  for (const name of icon.filter((word) => /^[a-z]+-[a-z-]+$/.test(word) && !UTILITY_CLASS.test(word)))
    names.push({ css: `:has(.${name})`, cost: 5.5 });
  return names.sort((a, b) => a.cost - b.cost).slice(0, 8);
}

/**
 * Selectors that match `element`, the most stable first: its own names, pairs of them, and each under a name around it.
 * @param {Element} element
 * @returns {Candidate[]}
 */
function candidatesFor(element) {
  const own = simpleSelectors(element).map((name) =>
    name.css.startsWith(":") ? { ...name, css: element.localName + name.css } : name,
  );
  const pairs = own.flatMap((first) =>
    own
      .filter(({ css }) => /^[.[#]/.test(css) && css !== first.css)
      .map((second) => ({ css: first.css + second.css, cost: Math.max(first.cost, second.cost) + 1 })),
  );
  const around = selfAndAncestors(element)
    .slice(1, 7)
    .filter((outer) => outer.getRootNode() === element.getRootNode() && !outer.matches("html, body"));
  const nested = around.flatMap((outer, level) =>
    simpleSelectors(outer)
      .filter(({ cost }) => cost < 12)
      .slice(0, 4)
      .flatMap((name) =>
        own.flatMap((inner) => {
          const cost = Math.max(name.cost, inner.cost) + 1.5 + level / 10;
          const within = inner.cost < 12 ? [{ css: `${name.css} ${inner.css}`, cost }] : [];
          return [...within, { css: `${name.css} > ${"* > ".repeat(level)}${inner.css}`, cost: cost + 0.5 + level }];
        }),
      ),
  );
  return [...own.filter(({ cost }) => cost < 12), ...pairs, ...nested].sort(
    (a, b) => a.cost - b.cost || a.css.length - b.css.length,
  );
}

/**
 * The selectors for `element` whose shown matches `fit`, the best first.
 * @param {Element} element
 * @param {(matches: Element[]) => boolean} fit
 */
export function selectorsFor(element, fit) {
  /** @type {Candidate[]} */
  const found = [];
  for (const name of candidatesFor(element)) {
    if (fit(deepQuery(name.css).filter(isVisible)) && found.push(name) >= 24) break;
  }
  return found;
}

/** @param {Element} element */
export function selectorsForOnly(element) {
  return selectorsFor(element, (matches) => matches.length === 1 && matches[0] === element);
}

/**
 * The best selector for any of `elements`, with a slight preference for the earlier.
 * @param {Element[]} elements
 * @param {(element: Element) => Candidate[]} name
 */
export function bestSelector(elements, name) {
  const best = elements.flatMap((element, index) =>
    name(element)
      .slice(0, 1)
      .map(({ css, cost }) => ({ css, cost: cost + index / 4 })),
  );
  return best.sort((a, b) => a.cost - b.cost)[0]?.css;
}
