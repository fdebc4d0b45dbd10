// Copies an answer out of the live page as plain HTML: only what Markdown can say, and none of the site's controls.

import { matchesAny } from "../dom.js";
import { codeBlockHtml, findCodeBlocks } from "./code.js";
import {
  CONTROLS,
  MAX_DEPTH,
  NON_CONTENT,
  PROSE,
  escapeHtml,
  isHidden,
  isTableToolbar,
  queryAll,
  textPieces,
  walkRendered,
} from "./content.js";
import { MATH, formulaHtml } from "./math.js";
/** @import { SnapshotState, Source } from "./content.js" */

const KEPT_TAG = /^(p|h[1-6]|[uo]l|li|blockquote|table|t[rhd]|caption|strong|b|em|i|del|s|strike|code|kbd|su[bp]|a)$/;
const CONTAINER_TAG = /^(div|section|article|aside|header|footer|main|figure|figcaption|details|summary|d[ltd])$/;

/**
 * Reads `blocks`, the elements of one answer in order, without changing the page.
 * `incomplete` says why the text is not whole, when the page draws only a part of it.
 * @param {Element[]} blocks
 * @param {Partial<Record<string, string[]>>} selectors
 * @param {Element | null} [turn] Searched for source lists that lie outside the blocks.
 * @param {Element[]} [omitted] Elements inside the blocks that are no part of the text.
 * @returns {{html: string, sources: Source[], incomplete: string | null}}
 */
export function snapshot(blocks, selectors, turn, omitted = []) {
  const state = initialState(selectors, omitted);
  const html = blocks.map((block) => {
    state.reasoning = matchesAny(block, selectors.reasoning);
    return isRawText(block) ? `<pre data-verbatim>\n${escapeHtml(block.textContent ?? "")}</pre>` : copyBlock(block, state);
  });
  for (const list of turn ? queryAll(turn, selectors.sources) : []) recordSources(list, state);
  return {
    html: html.join("<div></div>").toWellFormed(),
    sources: [...state.sources.values()],
    incomplete: state.incomplete,
  };
}

/**
 * Whether `snapshot` would copy this element of a block.
 * @param {Element} element
 * @param {SnapshotState["selectors"]} selectors
 * @param {Element[]} omitted
 */
export function isContent(element, selectors, omitted) {
  return !isLeftOut(element, initialState(selectors, omitted));
}

/**
 * @param {SnapshotState["selectors"]} selectors
 * @param {Element[]} omitted
 * @returns {SnapshotState}
 */
function initialState(selectors, omitted) {
  return { selectors, omitted, reasoning: false, codeBlocks: new Map(), sources: new Map(), incomplete: null };
}

/**
 * Whether the site shows the model's text as it came, which is Markdown already.
 * @param {Element} block
 */
function isRawText(block) {
  let holder = block;
  while (holder.childElementCount === 1 && holder.firstElementChild?.textContent === holder.textContent) {
    holder = holder.firstElementChild;
    if (!holder.matches("div, span")) return false;
  }
  if (holder.childElementCount > 0 || holder.shadowRoot || holder.matches("p, pre, code")) return false;
  return /^(pre|break-spaces)/.test(getComputedStyle(holder).whiteSpace);
}

/**
 * @param {Element} block
 * @param {SnapshotState} state
 */
function copyBlock(block, state) {
  findCodeBlocks(block, state.selectors, state.codeBlocks);
  let html = "";
  let depth = 0;
  walkRendered(block, {
    text: (text) => void (html += escapeHtml(text)),
    enter(element) {
      if (element !== block && isLeftOut(element, state)) return false;
      if (element.shadowRoot) findCodeBlocks(element.shadowRoot, state.selectors, state.codeBlocks);
      const whole = leafHtml(element, state);
      if (whole !== null) {
        html += whole;
        return false;
      }
      const tag = depth < MAX_DEPTH ? tagFor(element, state) : null;
      if (tag) {
        depth += 1;
        html += `<${tag}${keptAttributes(element)}>`;
        return () => {
          depth -= 1;
          html += `</${tag}>`;
        };
      }
      if (!breaksLine(element)) return true;
      html += "<div></div>";
      return () => void (html += "<div></div>");
    },
  });
  return html;
}

/**
 * @param {Element} element
 * @param {SnapshotState} state
 */
function isLeftOut(element, state) {
  const { selectors } = state;
  if (matchesAny(element, selectors.sources)) {
    recordSources(element, state);
    return true;
  }
  if (matchesAny(element, selectors.exclude) || element.matches(NON_CONTENT)) return true;
  if (state.omitted.includes(element) || isTableToolbar(element)) return true;
  if (element.matches(CONTROLS)) return !isContentControl(element);
  if (state.reasoning) return false;
  if (matchesAny(element, selectors.reasoning)) return true;
  if (element.matches(MATH) || state.codeBlocks.has(element)) return getComputedStyle(element).display === "none";
  return isHidden(element) || (element.ariaHidden === "true" && !element.querySelector(`${PROSE}, pre`));
}

/**
 * A control that is also text: a task's tick box, a sortable column, a clickable word in a sentence.
 * @param {Element} control
 */
function isContentControl(control) {
  if (control.matches('input[type="checkbox"]')) return true;
  if (!control.matches('button, [role="button"]')) return false;
  if (control.matches("code, th") || control.parentElement?.closest("th")) return true;
  const beside = [control.previousSibling, control.nextSibling];
  const inSentence = beside.some((node) => node?.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  return inSentence && !control.querySelector("svg, img") && /\p{L}/u.test(control.textContent ?? "");
}

/**
 * The HTML for an element that is read in one piece, or null for any other.
 * @param {Element} element
 * @param {SnapshotState} state
 */
function leafHtml(element, state) {
  const view = state.codeBlocks.get(element);
  if (view) return codeBlockHtml(element, view, state);
  if (element.matches(MATH)) return formulaHtml(element);
  switch (element.localName) {
    case "br":
    case "hr":
      return `<${element.localName}>`;
    case "input":
      return /** @type {HTMLInputElement} */ (element).checked ? "[x] " : "[ ] ";
    case "img": {
      const { src, alt } = /** @type {HTMLImageElement} */ (element);
      return /^https?:/.test(src) ? `<img src="${escapeHtml(src)}" alt="${escapeHtml(alt)}">` : escapeHtml(alt);
    }
    default:
      return null;
  }
}

/**
 * @param {Element} element
 * @param {SnapshotState} state
 */
function tagFor(element, { selectors }) {
  if (KEPT_TAG.test(element.localName)) return element.localName;
  if (matchesAny(element, selectors.bold)) return "strong";
  if (matchesAny(element, selectors.italic)) return "em";
  if (element.role === "heading") return `h${/^[1-6]$/.test(element.ariaLevel ?? "") ? element.ariaLevel : 2}`;
  if (element.localName !== "span" || !element.parentElement) return null;
  const [own, around] = [getComputedStyle(element), getComputedStyle(element.parentElement)];
  if (Number(own.fontWeight) >= 600 && Number(around.fontWeight) < 600) return "strong";
  return own.fontStyle === "italic" && around.fontStyle !== "italic" ? "em" : null;
}

/** @param {Element} element */
function keptAttributes(element) {
  /** @type {(name: string, value: string | null | undefined) => string} */
  const attribute = (name, value) => (value ? ` ${name}="${escapeHtml(value)}"` : "");
  switch (element.localName) {
    case "a":
      return attribute("href", linkTarget(element));
    case "ol":
      return attribute("start", element.getAttribute("start"));
    case "th":
    case "td": {
      const align = element.getAttribute("align") ?? /** @type {HTMLElement} */ (element).style.textAlign;
      const spans = ["colspan", "rowspan"].map((name) => attribute(name, element.getAttribute(name)));
      return attribute("align", align) + spans.join("");
    }
    default:
      return "";
  }
}

/** @param {Element} element */
function breaksLine(element) {
  const { display } = getComputedStyle(element);
  if (CONTAINER_TAG.test(element.localName)) return !/^(inline|contents)/.test(display);
  // The children of a flex box all report `block`, though they stand in a row.
  const parent = element.parentElement;
  return display === "block" && (!parent || !/flex/.test(getComputedStyle(parent).display));
}

/**
 * Where a link leads, unless that is a script, or the renderer made the link for a heading or a footnote.
 * @param {Element} link
 */
function linkTarget(link) {
  const href = link.getAttribute("href")?.trim();
  if (!href) return null;
  if (href.startsWith("#")) {
    // A sanitiser puts this before the names of places.
    const place = href.replace(/^#user-content-/, "#");
    const isMade = /^#(fn(ref)?[-:\d].*)?$/.test(place) || link.closest("sup") || !/\p{L}/u.test(link.textContent ?? "");
    return isMade ? null : place;
  }
  return /^(javascript|data|blob|vbscript):/.test(URL.parse(href, link.baseURI)?.protocol ?? "") ? null : href;
}

/**
 * @param {Element} citation
 * @param {SnapshotState} state
 */
function recordSources(citation, { sources }) {
  const around = citation.closest("a[href]");
  for (const link of around ? [around] : citation.querySelectorAll("a[href]")) {
    const url = URL.parse(link.getAttribute("href") ?? "");
    if (!url || !/^https?:$/.test(url.protocol) || sources.has(url.href)) continue;
    const names = [link.getAttribute("title") ?? "", ...textPieces(link)];
    const title = names.find((name) => /\p{L}/u.test(name)) ?? url.hostname;
    sources.set(url.href, { title: title.toWellFormed(), url: url.href });
  }
}
