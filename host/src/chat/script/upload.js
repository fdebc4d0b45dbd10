// Builds a file in the page from bytes that the host sends, since Chrome may not be able to read the host's files.

import { deepQuery } from "./dom.js";
import { selectorsOf } from "./parts.js";

/** @type {{name: string, type: string, parts: Uint8Array<ArrayBuffer>[]}} */
let upload = { name: "", type: "", parts: [] };

/** @param {{name: string, type: string}} file */
export function beginUpload({ name, type }) {
  upload = { name, type, parts: [] };
}

export function discardUpload() {
  upload.parts.length = 0;
}

/** @param {string} base64 */
export function addToUpload(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at += 1) bytes[at] = text.charCodeAt(at);
  upload.parts.push(bytes);
}

/**
 * Puts the file into an input, and returns the size that the input then holds; null if there is no input for it.
 * @param {HTMLInputElement | null} chosen an input that opened a file chooser
 */
export function giveUpload(chosen) {
  const { name, type, parts } = upload;
  const input = chosen ?? findFileInput(name);
  if (!input) return null;
  const transfer = new DataTransfer();
  transfer.items.add(new File(parts.splice(0), name, { type }));
  input.files = transfer.files;
  // Read first, since a page empties its input as soon as it has the file.
  const size = input.files[0]?.size ?? 0;
  for (const kind of ["input", "change"])
    input.dispatchEvent(new Event(kind, { bubbles: true, composed: kind === "input" }));
  return size;
}

/**
 * The file input that takes this file. Such inputs are seldom shown.
 * @param {string} name
 */
function findFileInput(name) {
  const extension = name.slice(name.lastIndexOf(".")).toLowerCase();
  const isImage = /^\.(png|jpe?g|gif|webp|heic|bmp|svg)$/.test(extension);
  /** @param {string} wanted */
  const takes = (wanted) =>
    wanted.startsWith(".")
      ? wanted === extension
      : !/^(video|audio)\//.test(wanted) && (wanted === "*/*" || wanted.startsWith("image/") === isImage);
  const inputs = /** @type {HTMLInputElement[]} */ (selectorsOf("file_input").flatMap(deepQuery));
  const open = inputs.filter((input) => input.matches("input[type=file]"));
  return (
    open.find(
      (input) =>
        !input.accept ||
        input.accept
          .toLowerCase()
          .split(/\s*,\s*/)
          .some(takes),
    ) ?? null
  );
}
