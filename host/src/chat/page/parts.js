// Finds the parts of a chat page. Every part is found here or in turn.js, through `locate`, where a fallback can step in.

/** @typedef {Record<string, string[] | undefined>} Selectors */

/**
 * What the host has told us.
 * @typedef {object} Scene
 * @property {Selectors[]} layouts
 * @property {string[]} [signInLabels] what a button says that shows only while nobody is signed in
 * @property {boolean} heal whether fallbacks may be used
 * @property {boolean} [study] whether to work out selectors for what the fallbacks find
 * @property {Mark | null} mark what identifies our turn, from just before the send
 * @property {boolean} turnSeen whether our turn has shown, in this document or an earlier one
 */

/**
 * What has been found so far in this look at the page.
 * @typedef {object} Context
 * @property {Element} [editor]
 * @property {Element[]} [questions] every user turn
 * @property {Element} [question] our own
 * @property {(element: Element) => boolean} [isOurs] whether an element lies where our answer would
 * @property {Element[]} [replies] the assistant turns that answer us
 * @property {Element[]} [blocks] the answer
 */

/** @type {Scene} */
const scene = { layouts: [], heal: false, mark: null, turnSeen: false };

/** The layout that fits the page best, by its index. */
let layoutInUse = 0;

/**
 * By part, a way to find it without selectors. One is asked whenever the selectors give nothing, which may only mean
 * that the part is not there yet, so it returns nothing unless it is sure.
 * @type {Record<string, ((context: Context) => Element[]) | undefined>}
 */
const fallbacks = {};

/** The parts that a fallback found in the latest look. */
const healedParts = new Set(/** @type {string[]} */ ([]));

const TELLING_PARTS = ["editor", "send", "stop", "user_turn", "assistant_turn", "answer", "finished"];

/**
 * @param {string} part
 * @param {Element[]} bySelectors
 * @param {Context} context
 */
function locate(part, bySelectors, context) {
  if (bySelectors.length > 0 || !scene.heal) return bySelectors;
  const found = fallbacks[part]?.(context) ?? [];
  // A provider may leave out a part that it can do without, and has then missed nothing.
  if (found.length > 0 && (selectorsOf(part).length > 0 || part === "editor" || part === "answer")) healedParts.add(part);
  return found;
}

/** Layouts can share an editor and differ in their turns, so the choice is made anew as the page fills. */
function chooseLayout() {
  if (scene.layouts.length < 2) return void (layoutInUse = 0);
  const scores = scene.layouts.map((layout) => {
    const found = TELLING_PARTS.filter((part) => layout[part]?.some((selector) => deepQuery(selector).some(isShown)));
    return found.length + (found.includes("editor") ? 1 : 0);
  });
  layoutInUse = scores.indexOf(Math.max(...scores));
}

/** @param {string} part */
function selectorsOf(part) {
  return scene.layouts[layoutInUse]?.[part] ?? [];
}

/**
 * The shown matches of the first selector that has any.
 * @param {string} part
 * @param {(element: Element) => boolean} [fits]
 */
function bestMatches(part, fits = () => true) {
  for (const selector of selectorsOf(part)) {
    const found = deepQuery(selector).filter((element) => fits(element) && isShown(element));
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * The shown matches of all the selectors.
 * @param {string} part
 * @param {(element: Element) => boolean} [fits]
 */
function allMatches(part, fits = () => true) {
  return inOrder(selectorsOf(part).flatMap(deepQuery).filter((element) => fits(element) && isShown(element)));
}

/**
 * For a wall or a dialog, which can hide the parts that tell the layouts apart.
 * @param {string} part
 */
function matchesInAnyLayout(part) {
  const selectors = new Set(scene.layouts.flatMap((layout) => layout[part] ?? []));
  return [...selectors].flatMap(deepQuery).filter((element) => isShown(element) && !isInTranscript(element));
}

/**
 * Whether an element is part of what somebody wrote, which can imitate any control or notice.
 * @param {Element} element
 */
function isInTranscript(element) {
  const written = [...selectorsOf("user_turn"), ...selectorsOf("answer"), ...selectorsOf("reasoning")];
  return lineage(element).some((outer) => matchesAny(outer, written));
}

/** @param {Element} element */
function isTextField(element) {
  return element.matches("textarea, input:is([type=text], :not([type]))");
}

/** @returns {Element | undefined} */
function findEditor() {
  const editable = "textarea, [contenteditable]";
  const found = bestMatches("editor", (element) => !isInTranscript(element)).flatMap((element) =>
    isTextField(element) || element.matches(editable) ? [element] : [...element.querySelectorAll(editable)].filter(isShown).slice(0, 1),
  );
  return locate("editor", found, {}).at(-1);
}

/** @param {Element | undefined} editor */
function findStop(editor) {
  return locate("stop", allMatches("stop", (element) => !isInTranscript(element)), { editor }).at(-1);
}

/**
 * The send control nearest the editor. On some sites the stop control is the same element, and is then no way to send.
 * @param {Element} editor
 * @returns {Element | undefined}
 */
function findSend(editor) {
  const stops = allMatches("stop");
  /** @param {Element} element */
  const fits = (element) => !isInTranscript(element) && !stops.some((stop) => holds(stop, element) || holds(element, stop));
  const found = locate("send", bestMatches("send", fits), { editor });
  for (const around of found.length > 1 ? lineage(editor) : []) {
    const near = found.findLast((element) => holds(around, element));
    if (near) return near;
  }
  return found[0];
}
