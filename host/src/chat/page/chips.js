// The files in the composer. Few sites' chips are on record, so each is also found as what appears when we add its file.

/**
 * @typedef {object} AddedFile
 * @property {(caption: string) => boolean} isNamedBy
 * @property {Set<Node>} before what was around the editor before the file was added
 * @property {Node} [label] the text or picture that stands for it
 * @property {boolean} [unlabelled] nothing does, but the site offers to send an empty editor
 */

const addedFiles = /** @type {AddedFile[]} */ ([]);

/**
 * The nodes around the editor, as far out as holds no message and no navigation.
 * @param {Element} editor
 */
function nodesAround(editor) {
  const others = [...findQuestions(), ...findEveryBlock([]), ...deepQuery("nav, body")];
  const area = lineage(editor).findLast((outer) => !others.some((other) => holds(outer, other))) ?? editor;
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
function expectFile({ name }) {
  const [start, extension] = [name.slice(0, 4).toLowerCase(), /\.\w+$/.exec(name.toLowerCase())?.[0]];
  expectChip((caption) => caption.startsWith(start) || (extension !== undefined && caption.endsWith(extension)));
}

/** @param {AddedFile["isNamedBy"]} isNamedBy */
function expectChip(isNamedBy) {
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
    if (!holder || holder.closest(BANNERS) || !isShown(holder)) return false;
    return node.nodeName === "IMG" || file.isNamedBy(node.nodeValue?.trim().toLowerCase() ?? "");
  };
  if (!file.label?.isConnected) file.label = nodesAround(editor).find(isLabel);
  const holder = file.label?.parentElement;
  return holder && (lineage(holder).findLast((outer) => !file.before.has(outer) && !holds(outer, editor)) ?? holder);
}

/** The chips in the composer, not those of earlier messages. */
function findChips() {
  /** @param {Element} element */
  const fits = (element) => !isInTranscript(element);
  const declared = outermost(bestMatches("attachment", fits));
  const editor = declared.length < addedFiles.length ? findEditor() : undefined;
  if (!editor) return declared.map(viewChip);
  const found = addedFiles.flatMap((file) => {
    const chip = chipOf(file, editor);
    return chip ? [viewChip(chip)] : file.unlabelled && canSend(editor) ? [{ name: "", state: "ready" }] : [];
  });
  return found.length > declared.length ? found : declared.map(viewChip);
}

/** @param {Element} chip */
function viewChip(chip) {
  /** @type {(part: string, standard: string) => boolean} */
  const shows = (part, standard) =>
    allMatches(part).some((sign) => holds(chip, sign) || holds(sign, chip)) ||
    [chip, ...chip.querySelectorAll(standard)].some((sign) => sign.matches(standard) && isShown(sign));
  const failed = shows("attachment_failed", "[role=alert]:not(:empty), [aria-invalid=true], .error, .failed");
  const pending = shows("attachment_pending", "[aria-busy=true], [role=progressbar], progress");
  const name = chip.textContent?.trim() || (chip.querySelector("img")?.alt ?? "");
  return { name: oneLine(name, 200), state: failed ? "failed" : pending ? "pending" : "ready" };
}
