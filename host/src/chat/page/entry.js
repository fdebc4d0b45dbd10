// Puts a prompt into an editor and reads it back.

/**
 * What the editor holds, against the prompt.
 * @typedef {{state: "intact" | "filed" | "empty"} | {state: "cut", kept: number} | {state: "altered", line: number}} ReadBack
 */

/** How long an editor may take to show a paste that it took, and how long a page must be still for us to give up. */
const ENTRY_PATIENCE_MS = { handled: 4000, most: 20_000, empty: 1000, quiet: 400 };
const PASTED_FILE = /\.(txt|md)$|paste|粘贴/;

/** The prompt being entered, as an editor would hold it. */
let entered = "";

/**
 * Editors keep spaces as no-break spaces, pad empty lines with zero-width marks, and trim the ends.
 * @param {string} text
 */
function asEdited(text) {
  return text.replace(/\u00a0/g, " ").replace(/[\u200b\ufeff]/g, "").replace(/^\n+/, "").trimEnd();
}

/** @param {Element} editor */
function editorText(editor) {
  if (isTextField(editor)) return asEdited(/** @type {HTMLTextAreaElement} */ (editor).value);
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
  return asEdited(lines.join("\n"));
}

const PLACEHOLDERS = "[data-slate-placeholder], [class*=placeholder i], [aria-hidden=true]";

/**
 * @param {Element} editor
 * @returns {ReadBack}
 */
function readBack(editor) {
  const text = editorText(editor);
  if (text === entered) return { state: "intact" };
  if (text === "") return { state: "empty" };
  if (entered.startsWith(text.replace(/[\p{Cs}\ufffd]$/u, ""))) return { state: "cut", kept: text.length };
  const lines = text.split("\n");
  return { state: "altered", line: entered.split("\n").findIndex((line, index) => line !== lines[index]) + 1 || lines.length };
}

/**
 * Gives the editor the caret, with all of its text selected.
 * @returns {Promise<boolean>} whether the editor has the focus
 */
async function focusEditor() {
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
async function enter({ prompt, way, chunk }) {
  entered = asEdited(prompt);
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

  const result = await settle(handled, (current) => {
    if (findChips().length > chips) return true;
    return file !== null && (file.unlabelled = handled && !couldSend && canSend(current) && editorText(current) === "");
  });
  if (file && result.state !== "filed") addedFiles.pop();
  return result;
}

/**
 * Reads back until the text is intact, or the page has had its time.
 * @param {boolean} handled whether the page took a paste
 * @param {(editor: Element) => boolean} isFiled
 * @returns {Promise<ReadBack>}
 */
async function settle(handled, isFiled) {
  const patience = handled ? Math.min(ENTRY_PATIENCE_MS.most, ENTRY_PATIENCE_MS.handled + entered.length / 5) : 0;
  const end = performance.now() + Math.max(patience, ENTRY_PATIENCE_MS.handled);
  for (let changed = true; ; ) {
    await nextTask();
    const editor = findEditor();
    /** @type {ReadBack} */
    const result = editor ? readBack(editor) : { state: "empty" };
    // An editor can enable its send control before it draws the text, so an empty one gets a moment first.
    const isEmpty = result.state === "empty";
    if (editor && isEmpty && isFiled(editor) && (!changed || !addedFiles.at(-1)?.unlabelled)) return { state: "filed" };
    const isDue = performance.now() > end || !(changed || (handled && isEmpty));
    if (result.state === "intact" || isDue) return result;
    changed = await nextChange(handled && isEmpty ? ENTRY_PATIENCE_MS.empty : ENTRY_PATIENCE_MS.quiet);
  }
}

/** @param {Element} editor */
function canSend(editor) {
  const send = findSend(editor);
  return send !== undefined && !isDisabled(send);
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
 * A paste event of our own making: the system's clipboard is not involved.
 * @param {Element} editor
 * @param {string} text
 * @param {number} chunk
 * @returns {Promise<boolean>} whether the page took it
 */
async function paste(editor, text, chunk) {
  const chips = findChips().length;
  for (let start = 0; start < text.length; ) {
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
    if (start === 0 && end < text.length && !(await showsText(editor, chips))) break;
    start = end;
  }
  return true;
}

/**
 * @param {Element} editor
 * @param {number} chips how many there were before the paste
 */
async function showsText(editor, chips) {
  await nextTask();
  const end = performance.now() + ENTRY_PATIENCE_MS.handled;
  while (!editor.textContent && findChips().length === chips && performance.now() < end) await nextChange(100);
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
 * The last look before a send: is the text still whole, where is the control, and what will tell our turn?
 * @param {{filed: boolean, byEnter?: boolean, again?: boolean}} request
 */
function aimSend({ filed, byEnter, again }) {
  const editor = findEditor();
  if (!editor) return { text: { state: "empty" }, point: null, focused: false, mark: null };
  const send = byEnter ? undefined : findSend(editor);
  const point = send && !isDisabled(send) ? pointOn(send) : null;
  if (!point) /** @type {HTMLElement} */ (editor).focus({ preventScroll: true });
  const focused = editor.matches(":focus-within");
  const mark = again ? null : markTurn(filed ? "" : entered);
  return { text: filed ? { state: "filed" } : readBack(editor), point, focused, mark };
}
