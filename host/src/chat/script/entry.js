// Puts a prompt into an editor and reads it back.

import { addedFiles, expectChip, findChips } from "./chips.js";
import { RECHECK_MS, clickPoint, isDisabled, nextChange, nextTask } from "./dom.js";
import { editorText, normalizeEditorText } from "./editor-text.js";
import { canSend, findEditor, findSend, isTextField } from "./parts.js";
import { markTurn } from "./turn.js";

/**
 * How the editor's text compares with the prompt. `filed` means that the site made a file of it.
 * @typedef {{state: "intact" | "filed" | "empty"} | {state: "cut", kept: number} | {state: "altered", line: number}} ReadBack
 */

/** A rich editor can take seconds to draw a paste on a busy machine. */
const PASTE_TIMEOUT_MS = 4000;
/** Drawing takes longer for a long prompt, so the timeout grows by 1 ms for this many characters. */
const PASTED_CHARACTERS_PER_MS = 5;
/** The limit of that growth, so that an editor which dropped a long paste still leaves time to try another way. */
const MAX_PASTE_TIMEOUT_MS = 20_000;
/** An editor that is empty after a paste gets this long to draw the text, before we conclude that it made a file of it. */
const EMPTY_EDITOR_WAIT_MS = 1000;
/** Editors reformat within a few frames, so after this long with no mutation the text is final. */
const QUIET_PAGE_MS = 400;
const PASTED_FILE = /\.(txt|md)$|paste|粘贴/;

/** The prompt being entered, as an editor would hold it. */
let enteredPrompt = "";

/**
 * @param {Element} editor
 * @returns {ReadBack}
 */
function readBack(editor) {
  const text = editorText(editor);
  if (text === enteredPrompt) return { state: "intact" };
  if (text === "") return { state: "empty" };
  if (enteredPrompt.startsWith(text.replace(/[\p{Cs}\ufffd]$/u, ""))) return { state: "cut", kept: text.length };
  const lines = text.split("\n");
  return {
    state: "altered",
    line: enteredPrompt.split("\n").findIndex((line, index) => line !== lines[index]) + 1 || lines.length,
  };
}

/**
 * Focuses the editor, and selects all of its text.
 * @returns {Promise<boolean>} whether the editor has the focus
 */
export async function focusEditor() {
  const editor = /** @type {HTMLElement | undefined} */ (findEditor());
  if (!editor) return false;
  editor.focus({ preventScroll: true });
  if (isTextField(editor)) /** @type {HTMLTextAreaElement} */ (editor).select();
  else if (editorText(editor)) editor.ownerDocument.getSelection()?.selectAllChildren(editor);
  // Rich editors learn of the caret from this event, which the browser would send only later. Some then set a timer.
  editor.ownerDocument.dispatchEvent(new Event("selectionchange"));
  if (!isTextField(editor)) await new Promise((resolve) => setTimeout(resolve));
  return editor.matches(":focus-within");
}

/**
 * `typed` only reads back, since the host has sent the keys.
 * @param {{prompt: string, way: "set" | "paste" | "write" | "typed", chunk: number | null}} request
 * @returns {Promise<ReadBack>}
 */
export async function enter({ prompt, way, chunk }) {
  enteredPrompt = normalizeEditorText(prompt);
  const editor = findEditor();
  if (!editor) return { state: "empty" };
  const chips = findChips().length;
  const couldSend = canSend(editor);
  if (way !== "typed") await focusEditor();
  if (way === "set") setValue(editor, prompt);
  if (way === "write") writeLines(editor, prompt);
  const start = prompt.trim().slice(0, 12).toLowerCase();
  const file = way === "paste" ? expectChip((caption) => PASTED_FILE.test(caption) || caption.startsWith(start)) : null;
  const handled = way === "paste" && (await paste(editor, prompt, chunk ?? Infinity));

  const result = await waitForReadBack(handled, (current) => {
    if (findChips().length > chips) return true;
    return file !== null && (file.unlabelled = handled && !couldSend && canSend(current) && editorText(current) === "");
  });
  if (file && result.state !== "filed") addedFiles.pop();
  return result;
}

/**
 * Reads back until the text is intact, or the page is quiet, or the timeout passes.
 * @param {boolean} handled whether the page took a paste
 * @param {(editor: Element) => boolean} isFiled
 * @returns {Promise<ReadBack>}
 */
async function waitForReadBack(handled, isFiled) {
  const extraMs = handled ? enteredPrompt.length / PASTED_CHARACTERS_PER_MS : 0;
  const end = performance.now() + Math.min(MAX_PASTE_TIMEOUT_MS, PASTE_TIMEOUT_MS + extraMs);
  for (let changed = true; ;) {
    await nextTask();
    const editor = findEditor();
    /** @type {ReadBack} */
    const result = editor ? readBack(editor) : { state: "empty" };
    // An editor can enable its send control before it draws the text, so an empty one gets a moment first.
    const isEmpty = result.state === "empty";
    if (editor && isEmpty && isFiled(editor) && (!changed || !addedFiles.at(-1)?.unlabelled)) return { state: "filed" };
    const isDue = performance.now() > end || !(changed || (handled && isEmpty));
    if (result.state === "intact" || isDue) return result;
    changed = await nextChange(handled && isEmpty ? EMPTY_EDITOR_WAIT_MS : QUIET_PAGE_MS);
  }
}

/**
 * Our world has its own view of the element, so this is the native setter, and React sees a change.
 * @param {Element} field
 * @param {string} text
 */
function setValue(field, text) {
  /** @type {HTMLTextAreaElement} */ (field).value = text;
  field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText" }));
}

/**
 * Dispatches a synthetic paste event. The system's clipboard is not involved.
 * @param {Element} editor
 * @param {string} text
 * @param {number} chunk
 * @returns {Promise<boolean>} whether the page took it
 */
async function paste(editor, text, chunk) {
  const chips = findChips().length;
  for (let start = 0; start < text.length;) {
    let end = Math.min(text.length, start + Math.max(chunk, 2));
    if (end < text.length && /[\udc00-\udfff]/.test(text[end])) end -= 1;
    const clipboardData = new DataTransfer();
    const piece = text.slice(start, end);
    clipboardData.setData("text/plain", piece);
    // From plain text, ProseMirror drops blank lines and TipTap makes Markdown into formatting.
    if (editor.classList.contains("ProseMirror")) clipboardData.setData("text/html", proseMirrorSlice(piece));
    const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
    if (editor.dispatchEvent(event)) return false;
    // If the first piece did not go in, as when the site makes a file of it, the rest must not follow. Once it has,
    // the others go without a pause, so that the page is laid out once and not for each.
    if (start === 0 && end < text.length && !(await waitForPastedText(editor, chips))) break;
    start = end;
  }
  return true;
}

/**
 * @param {Element} editor
 * @param {number} chips how many there were before the paste
 */
async function waitForPastedText(editor, chips) {
  await nextTask();
  const end = performance.now() + PASTE_TIMEOUT_MS;
  while (!editor.textContent && findChips().length === chips && performance.now() < end) await nextChange(RECHECK_MS);
  return findChips().length === chips;
}

/** @param {string} text */
function proseMirrorSlice(text) {
  const lines = text.replace(/&/g, "&amp;").replace(/</g, "&lt;").split("\n");
  return `<p data-pm-slice="1 1 []">${lines.join("</p><p>")}</p>`;
}

/**
 * For an editor that takes its text from the DOM. One with a model of its own would show the text and send nothing.
 * @param {Element} editor
 * @param {string} text
 */
function writeLines(editor, text) {
  if (editor.matches("[data-slate-editor], [data-lexical-editor], .cm-content, :has([data-contents])")) return;
  const lines = editor.ownerDocument.createDocumentFragment();
  for (const line of text.split("\n")) {
    const block = editor.ownerDocument.createElement(editor.firstElementChild?.localName === "p" ? "p" : "div");
    block.append(line || editor.ownerDocument.createElement("br"));
    lines.append(block);
  }
  editor.replaceChildren(lines);
  editor.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: "insertText" }));
}

/**
 * The last check before a send. Gives the state of the text, where to click, and the mark that will identify our turn.
 * @param {{filed: boolean, byEnter?: boolean, again?: boolean}} request
 */
export function aimSend({ filed, byEnter, again }) {
  const editor = findEditor();
  if (!editor) return { text: { state: "empty" }, point: null, focused: false, mark: null };
  const send = byEnter ? undefined : findSend(editor);
  const point = send && !isDisabled(send) ? clickPoint(send) : null;
  if (!point) /** @type {HTMLElement} */ (editor).focus({ preventScroll: true });
  const focused = editor.matches(":focus-within");
  const mark = again ? null : markTurn(filed ? "" : enteredPrompt);
  const beside = editorText(editor) === "" ? { state: "filed" } : { state: "altered", line: 1 };
  return { text: filed ? beside : readBack(editor), point, focused, mark };
}
