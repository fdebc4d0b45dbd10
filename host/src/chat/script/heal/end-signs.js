// Tracks the signs of the end of a turn that need no selector. The host decides whether they agree.

import { allMatches, findEditor, healedParts, settings } from "../parts.js";
import { findActionBar, recordOldControls } from "./action-bar.js";
import { composer, recordIdleComposer, recordReadyComposer } from "./composer.js";
import { labelOf } from "./controls.js";
import { recordConversation } from "./question.js";
import { recordComposerSelectors, recordStopSelectors } from "./recording.js";
import { WORDS } from "./words.js";
/** @import { Mark, Turn } from "../types.js" */

/** A quick answer is over within so many changes to the page. */
const EAGER_SCANS = 16;

export const endSigns = {
  /** The answer at the last scan, and how many controls stood under it. */
  text: "",
  controls: 0,
  /** So many controls stood under the answer while it grew, so only more than that says that it has ended. */
  controlsWhileWriting: 0,
  /** @type {Element[]} */
  actionBar: [],
  fewestControls: Infinity,
  editorWasLocked: false,
  scans: 0,
};

/**
 * Records the state of the page just before a send.
 * @param {Mark["probes"]} probes
 * @returns {number} how many messages look like the one about to go
 */
export function prepareHealing(probes) {
  const editor = findEditor();
  if (!editor) return 0;
  Object.assign(endSigns, {
    text: "",
    controls: 0,
    controlsWhileWriting: 0,
    fewestControls: Infinity,
    editorWasLocked: false,
    scans: 0,
  });
  recordOldControls();
  recordReadyComposer(editor);
  if (settings.study) recordComposerSelectors(editor);
  return recordConversation(probes, editor);
}

/** Whether to scan at every mutation, so as not to miss a stop control that shows only briefly. */
export function needsEagerScan() {
  const isHealing = settings.mark !== null && (composer.editor !== undefined || healedParts.size > 0);
  return settings.study === true || (isHealing && (endSigns.scans += 1) <= EAGER_SCANS);
}

/**
 * Called at each scan. Returns the signs, as a part of the view.
 * @param {Element | undefined} editor
 * @param {Turn | undefined} turn
 * @param {string} text the answer so far
 */
export function updateEndSigns(editor, turn, text) {
  if (!settings.heal) return {};
  if (editor) recordIdleComposer(editor);
  composer.stopIsKnown ||= settings.mark !== null && allMatches("stop").length > 0;
  if (settings.study && editor) recordStopSelectors(editor);
  // Scanning at every change slows the page, so it ends once a stop control has been seen.
  if (settings.mark && (composer.stopIsKnown || healedParts.has("stop"))) endSigns.scans = EAGER_SCANS;
  const isLocked = Boolean(editor?.matches(":disabled, [readonly], [contenteditable=false]"));
  endSigns.editorWasLocked ||= isLocked && settings.mark !== null;

  const isNeeded = turn && text !== "" && (!turn.finished || healedParts.size > 0);
  const bar = (endSigns.actionBar = isNeeded ? findActionBar({ ...turn, editor }) : []);
  if (text !== endSigns.text && endSigns.text !== "")
    endSigns.controlsWhileWriting = Math.min(bar.length, endSigns.controls);
  if (text !== "") endSigns.fewestControls = Math.min(endSigns.fewestControls, bar.length);
  Object.assign(endSigns, { text, controls: bar.length });
  if (turn && !turn.resume)
    turn.resume = bar.find((control) => WORDS.resume.test(control.textContent?.trim() || labelOf(control)));

  const arrival = bar.length > endSigns.fewestControls ? "after_text" : "with_text";
  return {
    healing: true,
    studying: settings.study === true,
    unlocked: endSigns.editorWasLocked && !isLocked,
    actionBar: bar.length > endSigns.controlsWhileWriting && !isLocked ? arrival : "absent",
    onlyRetry: bar.length === 1 && WORDS.retry.test(bar[0].textContent?.trim() || labelOf(bar[0])),
  };
}
