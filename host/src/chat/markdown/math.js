// Reads a formula's TeX: from the source where the page keeps it, and otherwise rebuilt from what is drawn.

const MD_TEX_ATTRIBUTES = ["data-math", "data-math-source", "data-latex", "data-tex", "alttext"];
const MD_MATH = `.katex-display, .katex, .katex-error, mjx-container, math, [${MD_TEX_ATTRIBUTES.slice(0, -1).join("], [")}]`;
/** @type {Record<string, string>} */
const MD_TEX_SIGNS = { "−": "-", "{": "\\{", "}": "\\}", "%": "\\%", "#": "\\#", "&": "\\&", $: "\\$", _: "\\_" };
/** @type {Record<string, string>} */
const MD_TEX_ACCENTS = { "^": "hat", "~": "tilde", ˉ: "bar", "‾": "overline", "˙": "dot", "¨": "ddot", "⃗": "vec" };

/** @param {Element} formula */
function mdFormula(formula) {
  const block = '.katex-display, [display="block"], [display="true"]';
  const display = formula.matches(`div, ${block}`) || formula.querySelector(block);
  return `<span class="math math-${display ? "display" : "inline"}">${mdEscape(mdTex(formula).trim())}</span>`;
}

/** @param {Element} formula */
function mdTex(formula) {
  const math = formula.matches("math") ? formula : formula.querySelector("math");
  const given = MD_TEX_ATTRIBUTES.map((name) => formula.getAttribute(name) ?? math?.getAttribute(name)).find(Boolean);
  const source = given ?? formula.querySelector('annotation[encoding="application/x-tex"]')?.textContent;
  if (source) return source;
  if (math) {
    // A sanitiser that drops the annotation's tags leaves its text behind.
    const last = math.lastChild;
    return (last?.nodeType === Node.TEXT_NODE && last.nodeValue?.trim()) || mdMathmlTex(math, 0);
  }
  const drawn = formula.querySelector(".katex-html");
  return drawn ? (mdTexOnWrapper(formula, drawn) ?? mdKatexTex(drawn, 0)) : (formula.textContent ?? "");
}

/**
 * An attribute of any name on the formula's own wrapper, if it has every letter and digit that is drawn.
 * @param {Element} formula
 * @param {Element} drawn
 */
function mdTexOnWrapper(formula, drawn) {
  const signs = drawn.textContent?.match(/[a-z\d+=]/gi) ?? [];
  for (let at = formula.parentElement; at?.childNodes.length === 1 && !at.matches(MD_PROSE); at = at.parentElement) {
    const values = [...at.attributes].filter(({ name }) => name.startsWith("data-")).map(({ value }) => value);
    const source = values.find((value) => /[\\^_=+]/.test(value) && signs.every((sign) => value.includes(sign)));
    if (source) return source;
  }
  return undefined;
}

/** @param {Node} node */
function mdTexText(node) {
  const text = (node.textContent ?? "").replace(/[\u200b\u2061-\u2064]/g, "");
  return text.replace(/[−{}%#&$_]/g, (sign) => MD_TEX_SIGNS[sign]);
}

/**
 * @param {Element} element
 * @param {number} depth
 * @returns {string}
 */
function mdMathmlTex(element, depth) {
  if (element.childElementCount === 0 || depth > MD_MAX_DEPTH) {
    const text = mdTexText(element);
    if (element.localName === "mtext" && text.trim()) return `\\text{${text}}`;
    return element.localName === "mi" && /^[a-z]{2,}$/i.test(text) ? `\\operatorname{${text}}` : text.trim();
  }
  const parts = [...element.children].map((child) => mdMathmlTex(child, depth + 1));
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
      return first in MD_TEX_ACCENTS ? `\\${MD_TEX_ACCENTS[first]}{${base}}` : `${base}^{${first}}`;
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
 * KaTeX stacks things in `.vlist` elements, from the bottom up.
 * @param {Element} element
 * @param {number} depth
 * @returns {string}
 */
function mdKatexTex(element, depth) {
  if (element.matches("svg")) return "";
  if (element.matches(".text")) return `\\text{${mdTexText(element)}}`;
  if (element.childElementCount === 0 || depth > MD_MAX_DEPTH) {
    const text = mdTexText(element);
    return element.matches(".mop") && /^[a-z]{2,}$/i.test(text) ? `\\operatorname{${text}}` : text;
  }
  /** @type {(node: Node) => string} */
  const read = (node) =>
    node.nodeType === Node.ELEMENT_NODE ? mdKatexTex(/** @type {Element} */ (node), depth + 1) : mdTexText(node).trim();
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
  if (element.matches(".accent")) return `\\${MD_TEX_ACCENTS[high] ?? "vec"}{${low}}`;
  return texts.join("");
}
