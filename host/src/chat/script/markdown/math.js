// Reads a formula's TeX: from the source where the page keeps it, and otherwise rebuilt from what is drawn.

import { MAX_DEPTH, PROSE, escapeHtml } from "./content.js";
import { asUsuallyWritten } from "./tex-spelling.js";

const TEX_ATTRIBUTES = ["data-math", "data-math-source", "data-latex", "data-tex", "alttext"];
export const MATH = `.katex-display, .katex, .katex-error, mjx-container, math, [${TEX_ATTRIBUTES.slice(0, -1).join("], [")}]`;
/** @type {Record<string, string>} */
const TEX_ESCAPES = { "−": "-", "{": "\\{", "}": "\\}", "%": "\\%", "#": "\\#", "&": "\\&", $: "\\$", _: "\\_" };
/** @type {Record<string, string>} */
const TEX_ACCENTS = { "^": "hat", "~": "tilde", ˉ: "bar", "‾": "overline", "˙": "dot", "¨": "ddot", "⃗": "vec" };
const TEX_FONTS = ["mathbb", "mathbf", "mathcal", "mathfrak"];

/** @param {Element} formula */
export function formulaHtml(formula) {
  const block = '.katex-display, [display="block"], [display="true"]';
  const display = formula.matches(`div, ${block}`) || formula.querySelector(block);
  const source = sourceOf(formula);
  const tex = escapeHtml((source ?? rebuiltTex(formula)).trim());
  return `<span class="math math-${display ? "display" : "inline"}"${source ? "" : ' data-lost="tex"'}>${tex}</span>`;
}

/** @param {Element} formula */
function rebuiltTex(formula) {
  const math = formula.matches("math") ? formula : formula.querySelector("math");
  return asUsuallyWritten(math ? texFromMathml(math, 0) : texFromKatex(formula.querySelector(".katex-html") ?? formula, 0));
}

/** @param {Element} formula */
function sourceOf(formula) {
  const math = formula.matches("math") ? formula : formula.querySelector("math");
  const given = TEX_ATTRIBUTES.map((name) => formula.getAttribute(name) ?? math?.getAttribute(name)).find(Boolean);
  const source = given ?? formula.querySelector('annotation[encoding="application/x-tex"]')?.textContent;
  if (source) return source;
  if (math) {
    // A sanitiser that drops the annotation's tags leaves its text behind.
    const last = math.lastChild;
    return (last?.nodeType === Node.TEXT_NODE && last.nodeValue?.trim()) || undefined;
  }
  const drawn = formula.querySelector(".katex-html");
  return drawn ? texOnWrapper(formula, drawn) : formula.textContent || undefined;
}

/**
 * An attribute of any name on the formula's own wrapper, if it has every letter and digit that is drawn.
 * @param {Element} formula
 * @param {Element} drawn
 */
function texOnWrapper(formula, drawn) {
  const signs = drawn.textContent?.match(/[a-z\d+=]/gi) ?? [];
  for (let at = formula.parentElement; at?.childNodes.length === 1 && !at.matches(PROSE); at = at.parentElement) {
    const values = [...at.attributes].filter(({ name }) => name.startsWith("data-")).map(({ value }) => value);
    const source = values.find((value) => /[\\^_=+]/.test(value) && signs.every((sign) => value.includes(sign)));
    if (source) return source;
  }
  return undefined;
}

/** @param {Node} node */
function escapedTex(node) {
  const text = (node.textContent ?? "").replace(/[\u200b\u2061-\u2064]/g, "");
  return text.replace(/[−{}%#&$_]/g, (sign) => TEX_ESCAPES[sign]);
}

/**
 * @param {Element} element
 * @param {number} depth
 * @returns {string}
 */
function texFromMathml(element, depth) {
  if (element.childElementCount === 0 || depth > MAX_DEPTH) {
    const text = escapedTex(element);
    if (element.localName === "mtext" && text.trim()) return `\\text{${text}}`;
    return element.localName === "mi" && /^[a-z]{2,}$/i.test(text) ? `\\operatorname{${text}}` : text.trim();
  }
  const parts = [...element.children].map((child) => texFromMathml(child, depth + 1));
  const [base, first, second] = parts;
  switch (element.localName) {
    case "semantics":
      return base;
    case "mfrac":
      return parseFloat(element.getAttribute("linethickness") ?? "1") === 0
        ? `{${base} \\atop ${first}}`
        : `\\frac{${base}}{${first}}`;
    case "msqrt":
      return `\\sqrt{${parts.join("")}}`;
    case "mroot":
      return `\\sqrt[${first}]{${base}}`;
    case "mover":
      return first in TEX_ACCENTS ? `\\${TEX_ACCENTS[first]}{${base}}` : `${base}^{${first}}`;
    case "msup":
      return `${base}^{${first}}`;
    case "msub":
    case "munder":
      return `${base}_{${first}}`;
    case "msubsup":
    case "munderover":
      return `${base}_{${first}}^{${second}}`;
    case "mtable":
      return `\\begin{matrix}${parts.join(" \\\\ ")}\\end{matrix}`;
    case "mtr":
      return parts.join(" & ");
    default:
      return parts.join("");
  }
}

/**
 * Whether both ends are brackets that grow with what they hold, and are drawn as characters.
 * @param {Element} group
 */
function isBetweenDelimiters(group) {
  const ends = [group.firstElementChild, group.lastElementChild];
  return ends.every((end) => end?.matches(".delimcenter") && end.textContent?.length === 1);
}

/** @param {Element} space */
function spaceFor(space) {
  const ems = parseFloat(/** @type {HTMLElement} */ (space).style.marginRight);
  return ems >= 2 ? " \\qquad " : ems >= 1 ? " \\quad " : ems > 0 ? " " : "";
}

/**
 * KaTeX stacks things in `.vlist` elements, from the bottom up.
 * @param {Element} element
 * @param {number} depth
 * @returns {string}
 */
function texFromKatex(element, depth) {
  if (element.matches("svg")) return "";
  // KaTeX leaves room around a sign that stands between two terms, as a writer does.
  if (element.matches(".mspace")) return spaceFor(element);
  const font = TEX_FONTS.find((name) => element.classList.contains(name));
  if (font && element.childElementCount === 0) return `\\${font}{${escapedTex(element)}}`;
  if (element.matches(".minner") && isBetweenDelimiters(element)) {
    const parts = [...element.children].map((child) => texFromKatex(child, depth + 1));
    return `\\left${parts.slice(0, -1).join("")}\\right${parts.at(-1)}`;
  }
  if (element.matches(".text")) return `\\text{${escapedTex(element)}}`;
  if (element.childElementCount === 0 || depth > MAX_DEPTH) {
    const text = escapedTex(element);
    return element.matches(".mop") && /^[a-z]{2,}$/i.test(text) ? `\\operatorname{${text}}` : text;
  }
  /** @type {(node: Node) => string} */
  const read = (node) =>
    node.nodeType === Node.ELEMENT_NODE ? texFromKatex(/** @type {Element} */ (node), depth + 1) : escapedTex(node).trim();
  /** @type {(holder: Element) => Element[]} */
  const layers = (holder) => [...holder.querySelectorAll(":scope > .vlist-t > .vlist-r:first-child > .vlist > span")];
  if (element.matches(".mtable")) {
    const columns = [...element.children].map((column) => layers(column).map(read)).filter((cells) => cells.length);
    const rows = (columns[0] ?? []).map((_, row) => columns.map((cells) => cells[row] ?? "").join(" & "));
    return `\\begin{matrix}${rows.join(" \\\\ ")}\\end{matrix}`;
  }
  const stack = layers(element);
  if (stack.length === 0) return [...element.childNodes].map(read).join("");
  const texts = stack.map(read);
  const [low, high] = [texts[0], texts[texts.length - 1]];
  if (element.matches(".mfrac")) return stack.length > 2 ? `\\frac{${high}}{${low}}` : `{${high} \\atop ${low}}`;
  if (element.matches(".sqrt")) {
    const index = element.querySelector(":scope > .root");
    return `\\sqrt${index ? `[${read(index)}]` : ""}{${low}}`;
  }
  if (element.matches(".msupsub")) {
    if (stack.length > 1) return `_{${low}}^{${high}}`;
    return element.querySelector(":scope > .vlist-t2") ? `_{${low}}` : `^{${low}}`;
  }
  if (element.matches(".op-limits")) {
    const sign = Math.max(
      0,
      stack.findIndex((layer) => !layer.querySelector(":scope > .sizing")),
    );
    return texts[sign] + (sign > 0 ? `_{${low}}` : "") + (sign < stack.length - 1 ? `^{${high}}` : "");
  }
  if (element.matches(".overline")) return `\\overline{${low}}`;
  if (element.matches(".accent")) return `\\${TEX_ACCENTS[high] ?? "vec"}{${low}}`;
  return texts.join("");
}
