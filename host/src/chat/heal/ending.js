// Follows a turn for the signs of its end that need no selector. The host decides whether they agree.

const ending = {
  /** @type {WeakSet<Element>} the controls on the page before the send */
  oldControls: new WeakSet(),
  /** The answer at the last look, and how many controls stood under it. */
  text: "",
  controls: 0,
  /** So many controls stood under the answer while it grew, so only more than that says that it has ended. */
  controlsWhileWriting: 0,
  /** @type {Element[]} */
  actionBar: [],
  fewestControls: Infinity,
  editorWasLocked: false,
  looks: 0,
};
/** A quick answer is over within so many changes to the page. */
const FIRST_LOOKS = 16;

/**
 * Takes note of the page just before a send.
 * @param {Mark["probes"]} probes
 * @returns {number} how many messages look like the one about to go
 */
function prepareHealing(probes) {
  const editor = findEditor();
  if (!editor) return 0;
  Object.assign(ending, {
    oldControls: new WeakSet(deepQuery(PRESSABLE)),
    text: "",
    controls: 0,
    controlsWhileWriting: 0,
    fewestControls: Infinity,
    editorWasLocked: false,
    looks: 0,
  });
  noteReadyComposer(editor);
  if (scene.study) studyComposer(editor);
  return noteConversation(probes, editor);
}

/** Whether no state of the page may be missed, as that in which a stop control shows for a moment. */
function needsEveryLook() {
  const isHealing = scene.mark !== null && (composer.editor !== undefined || healedParts.size > 0);
  return scene.study === true || (isHealing && (ending.looks += 1) <= FIRST_LOOKS);
}

/**
 * Called at each look. Returns the signs, as a part of the view.
 * @param {Element | undefined} editor
 * @param {Turn | undefined} turn
 * @param {string} text the answer so far
 */
function followForHealing(editor, turn, text) {
  if (!scene.heal) return {};
  if (editor) noteIdleComposer(editor);
  composer.stopIsKnown ||= scene.mark !== null && allMatches("stop").length > 0;
  if (scene.study && editor) studyStop(editor);
  // Looking at every change holds the page up, so it ends once a stop control has been caught.
  if (scene.mark && (composer.stopIsKnown || healedParts.has("stop"))) ending.looks = FIRST_LOOKS;
  const isLocked = Boolean(editor?.matches(":disabled, [readonly], [contenteditable=false]"));
  ending.editorWasLocked ||= isLocked && scene.mark !== null;

  const isNeeded = turn && text !== "" && (!turn.finished || healedParts.size > 0);
  const bar = (ending.actionBar = isNeeded ? findActionBar({ ...turn, editor }) : []);
  if (text !== ending.text && ending.text !== "") ending.controlsWhileWriting = Math.min(bar.length, ending.controls);
  if (text !== "") ending.fewestControls = Math.min(ending.fewestControls, bar.length);
  Object.assign(ending, { text, controls: bar.length });
  if (turn && !turn.resume)
    turn.resume = bar.find((control) => WORDS.resume.test(control.textContent?.trim() || labelOf(control)));

  const arrival = bar.length > ending.fewestControls ? "after_text" : "with_text";
  return {
    healing: true,
    studying: scene.study === true,
    unlocked: ending.editorWasLocked && !isLocked,
    actionBar: bar.length > ending.controlsWhileWriting && !isLocked ? arrival : "absent",
  };
}

/**
 * The controls under the answer: copy, retry and the like.
 * @param {Pick<Turn, "question" | "blocks" | "isOurs"> & {editor?: Element}} turn
 */
function findActionBar({ question, editor, blocks, isOurs }) {
  const end = blocks.at(-1);
  if (!question || !end) return [];
  /** @param {Element} element */
  const skips = (element) => element === end || precedes(element, end) || element.matches("summary, [aria-expanded=true]");
  const controls = elementsAfter(question, editor)
    .filter(isOurs)
    .flatMap((top) => controlsIn(top, skips));
  // One that was there before, such as "scroll down", says nothing, and nor does one that stops the answer.
  return controls.filter(
    (control) => precedes(end, control) && !ending.oldControls.has(control) && !isNamedAs(control, "stop"),
  );
}
