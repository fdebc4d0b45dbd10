// Reads the text of an editor, whether it is a text field or a rich editor.

import { BLOCK_TAGS } from "./dom.js";
import { isTextField } from "./parts.js";

const PLACEHOLDERS = "[data-slate-placeholder], [class*=placeholder i], [aria-hidden=true]";

/**
 * Editors keep spaces as no-break spaces, pad empty lines with zero-width marks, and trim the ends.
 * @param {string} text
 */
export function normalizeEditorText(text) {
  return text
    .replace(/\u00a0/g, " ")
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/^\n+/, "")
    .trimEnd();
}

/** @param {Element} editor */
export function editorText(editor) {
  if (isTextField(editor)) return normalizeEditorText(/** @type {HTMLTextAreaElement} */ (editor).value);
  /** @type {string[]} */
  const lines = [];
  /** @type {string | null} */
  let line = null;
  const endLine = () => {
    if (line !== null) lines.push(line);
    line = null;
  };
  /** @param {Node} node */
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE && node.nodeValue) line = (line ?? "") + node.nodeValue;
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const element = /** @type {Element} */ (node);
    if (element.getAttribute("contenteditable") === "false" && element.matches(PLACEHOLDERS)) return;
    if (element.localName === "br") line ??= "";
    const breaks = element.localName === "br" || BLOCK_TAGS.test(element.localName);
    if (breaks) endLine();
    for (let child = element.firstChild; child; child = child.nextSibling) visit(child);
    if (breaks) endLine();
  };
  editor.childNodes.forEach(visit);
  endLine();
  return normalizeEditorText(lines.join("\n"));
}
