// Reads a code block exactly, whichever highlighter or editor library draws it.

import { matchesAny } from "../dom.js";
import { CONTROLS, NON_CONTENT, PROSE, escapeHtml, isHidden, queryAll, textPieces, walkRendered } from "./content.js";
import { MATH } from "./math.js";
import { mayHaveHadTabs, withTabs } from "./tabs.js";
/** @import { SnapshotState } from "./content.js" */

const MONACO = ".monaco-editor, [role=code]:has(textarea)";
export const CODE_VIEWS = `pre, .cm-editor, .CodeMirror, ${MONACO}`;
const CODE_LINES = ".cm-line, .CodeMirror-line, .token-line, .hljs-ln-code";
const GUTTERS = ".linenumber, .react-syntax-highlighter-line-number, .line-numbers-rows, .hljs-ln-numbers, .cm-gutters";
const LANGUAGE_NAME = /^[a-z][\w+#.-]{0,29}$/i;

/**
 * Records each code block under `root`, by the outermost element that holds nothing but it and its header.
 * @param {Element | ShadowRoot} root
 * @param {SnapshotState["selectors"]} selectors
 * @param {SnapshotState["codeBlocks"]} codeBlocks
 */
export function findCodeBlocks(root, selectors, codeBlocks) {
  const self = root.nodeType === Node.ELEMENT_NODE ? [/** @type {Element} */ (root)] : [];
  for (const view of [...self.filter((top) => top.matches(CODE_VIEWS)), ...root.querySelectorAll(CODE_VIEWS)]) {
    if (view === root || !view.parentElement?.closest(CODE_VIEWS)) codeBlocks.set(codeBlockAround(view, root), view);
  }
  // With no `pre`, a `code` of several lines that is drawn as a block is a code block all the same.
  for (const code of root.querySelectorAll("code:not(pre code, p code)")) {
    const drawn = getComputedStyle(code);
    const isBlock = drawn.display === "block" || (/^pre/.test(drawn.whiteSpace) && code.textContent?.includes("\n"));
    if (isBlock) codeBlocks.set(codeBlockAround(code, root), code);
  }
  for (const frame of queryAll(root, selectors.code_block)) codeBlocks.set(frame, frame);
}

/**
 * @param {Element} view
 * @param {Element | ShadowRoot} root
 */
function codeBlockAround(view, root) {
  let inner = view;
  while (inner !== root && inner.parentElement) {
    const outer = inner.parentElement;
    if (outer.matches(`${PROSE}, td, th`) || outer.childNodes.length > 12) break;
    const others = [...outer.children].filter((child) => child !== inner);
    const content = `${PROSE}, ${CODE_VIEWS}, ${MATH}, code, strong, em, hr, a[href]`;
    if (others.some((other) => other.matches(content) || other.querySelector(content))) break;
    const captions = textPieces(outer, inner);
    if (captions.length > 0) return isCodeHeader(captions, others, view) ? outer : view;
    inner = outer;
  }
  return view;
}

/**
 * A header is a few short captions that come with a control, or that name the code's own language.
 * @param {string[]} captions
 * @param {Element[]} holders
 * @param {Element} view
 */
function isCodeHeader(captions, holders, view) {
  if (captions.length > 4 || captions.some((text) => text.length > 30 || /[.:：。!?]$/.test(text))) return false;
  const control = `${CONTROLS}, svg`;
  if (holders.some((holder) => holder.matches(control) || holder.querySelector(control))) return true;
  return captions[0].toLowerCase() === declaredLanguage(view);
}

/**
 * @param {Element} frame
 * @param {Element} view
 * @param {SnapshotState} state
 */
export function codeBlockHtml(frame, view, state) {
  const { selectors } = state;
  /** @type {(selectors: string[] | undefined) => Element | undefined} */
  const inView = (wanted) => queryAll(view, wanted).find((found) => !isInHiddenCopy(found, view, state));
  const monaco = view.matches(MONACO) ? view : inView([MONACO]);
  const body = monaco ?? inView(selectors.code_text) ?? inView([".cm-content", ".CodeMirror-code", "code", "pre"]);
  const text = monaco ? monacoText(monaco, state) : codeText(body ?? view, state);
  if (view.querySelector(".cm-gap, .cm-foldPlaceholder")) markIncomplete(state);
  if (!body && !view.matches(`${CODE_VIEWS}, code`) && !text.trim()) markIncomplete(state);

  const label = queryAll(frame, selectors.code_language)[0]?.textContent ?? textPieces(frame, body ?? view)[0] ?? "";
  const labelled = LANGUAGE_NAME.test(label.trim()) ? label.trim().toLowerCase() : "";
  const language = declaredLanguage(body ?? view, frame) || labelled;
  const code = monaco ? withTabs(text, language) : text;
  const lost = monaco && mayHaveHadTabs(text) ? ' data-lost="tabs"' : "";
  return `<pre${lost}><code class="language-${escapeHtml(language)}">${escapeHtml(code)}</code></pre>`;
}

/**
 * Some sites draw code twice, once unseen to hold its place.
 * @param {Element} element
 * @param {Element} view
 * @param {SnapshotState} state
 */
function isInHiddenCopy(element, view, { selectors }) {
  for (let at = element; at !== view && at.parentElement; at = at.parentElement) {
    if (matchesAny(at, selectors.exclude) || isHidden(at)) return true;
  }
  return false;
}

/**
 * The language as a class or attribute gives it, on the code or around it.
 * @param {Element} body
 * @param {Element} [frame]
 */
function declaredLanguage(body, frame = body) {
  /** @type {Element | null} */
  let at = body.querySelector(":scope > code") ?? body;
  for (; at; at = at === frame ? null : at.parentElement) {
    const byClass = /(?:^|\s)lang(?:uage)?-(\S+)/.exec(at.getAttribute("class") ?? "")?.[1];
    const name = byClass ?? at.getAttribute("data-language") ?? at.getAttribute("data-lang");
    if (name && !/^(undefined|null|none)$/.test(name)) return name.toLowerCase();
  }
  return "";
}

/**
 * @param {Element} body
 * @param {SnapshotState} state
 */
function codeText(body, { selectors }) {
  let text = "";
  let lineOpen = false;
  let lineJustClosed = false;
  let lines = 0;
  /** @param {string} piece */
  const write = (piece) => {
    // A newline between two line elements is the same break as the end of the first.
    const fresh = lineJustClosed ? piece.replace(/^\n/, "") : piece;
    if (piece) lineJustClosed = false;
    if (fresh) lineOpen = !fresh.endsWith("\n");
    text += fresh;
  };
  walkRendered(body, {
    text: write,
    enter(element) {
      if (element === body) return true;
      if (element.localName === "br") write("\n");
      if (element.matches(`br, ${CONTROLS}, ${NON_CONTENT}, ${GUTTERS}`)) return false;
      const style = getComputedStyle(element);
      if (matchesAny(element, selectors.exclude) || style.display === "none" || isLineNumber(element, style)) return false;
      const inRow = element.parentElement && /flex|table-row/.test(getComputedStyle(element.parentElement).display);
      const stacked = /^(block|flex|table-row)$/.test(style.display) && !inRow;
      if (!stacked && !element.matches(CODE_LINES) && !matchesAny(element, selectors.code_line)) return true;
      if (lineOpen) write("\n");
      lineJustClosed = false;
      const [length, linesBefore] = [text.length, lines];
      return () => {
        const empty = text.length === length && lines === linesBefore;
        const added = lineOpen || empty;
        if (added) write("\n");
        lineJustClosed ||= added;
        lines += 1;
      };
    },
  });
  // Most sites leave off the last line end, so that each one that is left stands before a blank line. One alone is
  // more often that of a site which keeps it.
  const isTrimmed = lines === 0 && text.endsWith("\n\n") && !matchesAny(body, selectors.code_untrimmed);
  return lineOpen || isTrimmed ? `${text}\n` : text;
}

/**
 * A number that the reader cannot select, in code that they can.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isLineNumber(element, style) {
  if (style.userSelect !== "none" || !element.parentElement) return false;
  return getComputedStyle(element.parentElement).userSelect !== "none" && /^[\s\d]+$/.test(element.textContent ?? "");
}

/**
 * Monaco draws only the rows in view, in any order, and wraps a long line over several.
 * @param {Element} editor
 * @param {SnapshotState} state
 */
function monacoText(editor, state) {
  /** @type {(element: Element | null | undefined, side: "top" | "height") => number} */
  const pixels = (element, side) => parseFloat(/** @type {HTMLElement | undefined} */ (element)?.style[side] ?? "");
  const rows = [...editor.querySelectorAll(".view-line, [role=presentation] > [style*=top]:has(> span > span)")];
  rows.sort((a, b) => pixels(a, "top") - pixels(b, "top"));
  const numbers = [...editor.querySelectorAll(".margin-view-overlays .line-numbers")];
  const lineStarts = new Set(numbers.map((number) => pixels(number.parentElement, "top")));

  const height = pixels(rows[0], "height");
  const top = pixels(rows[0], "top");
  const bottom = pixels(rows.at(-1), "top") + height;
  const fromFirst = top < height && Math.abs(bottom - top - rows.length * height) < height;
  const hiddenBelow = pixels(editor.querySelector(".view-lines"), "height") - bottom >= height;
  const toLast = !hiddenBelow || pixels(editor, "height") - bottom >= height;
  if (!fromFirst || !toLast || editor.querySelector(".mtkoverflow, .inline-folded")) markIncomplete(state);

  const lines = rows.map((row, index) => {
    const text = (row.textContent ?? "").replaceAll("\u00a0", " ");
    if (index === 0) return text;
    return lineStarts.size === 0 || lineStarts.has(pixels(row, "top")) ? `\n${text}` : text.trimStart();
  });
  return lines.length > 1 || lines[0] ? `${lines.join("")}\n` : "";
}

/** @param {SnapshotState} state */
function markIncomplete(state) {
  state.incomplete = "the page draws only a part of a code block, so the rest cannot be read";
}
