// The files in the composer. Few sites' chips are on record, so each is also found as what appears when we add its file.

import { BANNERS, contains, deepQuery, isVisible, oneLine, outermost, selfAndAncestors } from "./dom.js";
import { allMatches, bestMatches, canSend, findAnswerBlocks, findEditor, findQuestions, isInTranscript } from "./parts.js";

/**
 * @typedef {object} AddedFile
 * @property {(caption: string) => boolean} isNamedBy
 * @property {Set<Node>} before what was around the editor before the file was added
 * @property {Node} [label] the text or picture that represents it
 * @property {boolean} [unlabelled] there is no label, but the site offers to send an empty editor
 */

export const addedFiles = /** @type {AddedFile[]} */ ([]);

/**
 * The nodes in the editor's largest ancestor that contains no message and no navigation.
 * @param {Element} editor
 */
function nodesAround(editor) {
  const others = [...findQuestions(), ...findAnswerBlocks([]), ...deepQuery("nav, body")];
  const area = selfAndAncestors(editor).findLast((outer) => !others.some((other) => contains(outer, other))) ?? editor;
  /** @param {Node} node */
  const filter = (node) => (node === editor ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
  const walker = document.createTreeWalker(area, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, filter);
  const nodes = [];
  while (area !== editor && walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

/**
 * Sites shorten a name in the middle or at the end, or keep only its extension.
 * @param {{name: string}} file
 */
export function expectFile({ name }) {
  const [start, extension] = [name.slice(0, 4).toLowerCase(), /\.\w+$/.exec(name.toLowerCase())?.[0]];
  expectChip((caption) => caption.startsWith(start) || (extension !== undefined && caption.endsWith(extension)));
}

/** @param {AddedFile["isNamedBy"]} isNamedBy */
export function expectChip(isNamedBy) {
  const editor = findEditor();
  /** @type {AddedFile} */
  const file = { isNamedBy, before: new Set(editor ? nodesAround(editor) : []) };
  addedFiles.push(file);
  return file;
}

/**
 * @param {AddedFile} file
 * @param {Element} editor
 */
function chipOf(file, editor) {
  /** @param {Node} node */
  const isLabel = (node) => {
    if (file.before.has(node) || addedFiles.some((other) => other.label === node)) return false;
    const holder = node.parentElement;
    if (!holder || holder.closest(BANNERS) || !isVisible(holder)) return false;
    return node.nodeName === "IMG" || file.isNamedBy(node.nodeValue?.trim().toLowerCase() ?? "");
  };
  if (!file.label?.isConnected) file.label = nodesAround(editor).find(isLabel);
  const holder = file.label?.parentElement;
  return (
    holder && (selfAndAncestors(holder).findLast((outer) => !file.before.has(outer) && !contains(outer, editor)) ?? holder)
  );
}

/** The chips in the composer, not those of earlier messages. */
export function findChips() {
  /** @param {Element} element */
  const fits = (element) => !isInTranscript(element);
  const declared = outermost(bestMatches("attachment", fits));
  const editor = declared.length < addedFiles.length ? findEditor() : undefined;
  if (!editor) return declared.map(chipView);
  const found = addedFiles.flatMap((file) => {
    const chip = chipOf(file, editor);
    return chip ? [chipView(chip)] : file.unlabelled && canSend(editor) ? [{ name: "", state: "ready" }] : [];
  });
  return found.length > declared.length ? found : declared.map(chipView);
}

/** @param {Element} chip */
function chipView(chip) {
  /** @type {(part: string, standard: string) => boolean} */
  const shows = (part, standard) =>
    allMatches(part).some((sign) => contains(chip, sign) || contains(sign, chip)) ||
    [chip, ...chip.querySelectorAll(standard)].some((sign) => sign.matches(standard) && isVisible(sign));
  const failed = shows("attachment_failed", "[role=alert]:not(:empty), [aria-invalid=true], .error, .failed");
  const pending = shows("attachment_pending", "[aria-busy=true], [role=progressbar], progress");
  const name = chip.textContent?.trim() || (chip.querySelector("img")?.alt ?? "");
  return { name: oneLine(name, 200), state: failed ? "failed" : pending ? "pending" : "ready" };
}
