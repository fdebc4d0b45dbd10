// Builds the view: the state of the page as plain data, from which the host makes its decisions.

import { findChips } from "./chips.js";
import {
  BUTTONS,
  deepQuery,
  discoverRoots,
  isDisabled,
  isVisible,
  matchesAny,
  navigationTiming,
  plainText,
  precedes,
} from "./dom.js";
import { editorText } from "./editor-text.js";
import { updateEndSigns } from "./heal/end-signs.js";
import { findNotices, findOverlay, hasSize, showsHumanCheck } from "./notices.js";
import { pendingApproval } from "./outputs/approval.js";
import { holdsOutputs } from "./outputs/offers.js";
import {
  allMatches,
  bestMatches,
  chooseLayout,
  findAnswerBlocks,
  findEditor,
  findQuestions,
  findSend,
  findStop,
  healedParts,
  isInTranscript,
  isTextField,
  layoutIndex,
  matchesInAnyLayout,
  selectorsOf,
  settings,
} from "./parts.js";
import { showsPrompt } from "./prompt-match.js";
import { findOurTurn, inputEventCount, lastScan } from "./turn.js";
import { listenForStopping, wasStopped } from "./user-stop.js";
/** @import { Turn } from "./types.js" */

/** Stands for the text of a reply that has only outputs, so that its end is found as any other's. */
const ONLY_OUTPUTS = "[no text]";

/** @param {WeakMap<Node, string>} texts the text of elements that have not changed since the last scan */
export function buildView(texts) {
  healedParts.clear();
  chooseLayout();
  const editor = findEditor();
  if (!editor) discoverRoots(document);
  const questions = findQuestions();
  const turn = (lastScan.turn = settings.mark ? findOurTurn(settings.mark, editor, questions) : undefined);
  const text = turn ? answerText(turn, texts) || (holdsOutputs(turn) ? ONLY_OUTPUTS : "") : "";
  const overlay = turn?.blocks.length && !editor?.closest("[inert]") ? undefined : findOverlay(editor);
  const asksPassword = deepQuery("input[type=password]").some(isSignInField);
  const stop = findStop(editor);
  if (stop) listenForStopping(stop);
  const view = {
    ...updateEndSigns(editor, turn, text),
    layout: layoutIndex(),
    loaded: document.readyState === "complete",
    status: navigationTiming()?.responseStatus ?? 0,
    composer: editor ? composerView(editor, turn) : null,
    stop: stop !== undefined,
    stopped: settings.mark !== null && wasStopped(settings.mark),
    approval: turn ? pendingApproval(turn) : null,
    busy: turn?.isDrawing || allMatches("busy", (sign) => !turn?.question || !precedes(sign, turn.question)).length > 0,
    covered: overlay !== undefined,
    signedOut: asksPassword || matchesInAnyLayout("signed_out").length > 0,
    offersSignIn: !settings.mark && offersSignIn(),
    asksPassword,
    challenge: matchesInAnyLayout("challenge").some(hasSize) || ((!editor || overlay !== undefined) && showsHumanCheck()),
    notices: findNotices(editor, overlay, turn, text),
    questions: questions.length,
    answers: turn ? 0 : findAnswerBlocks(questions).length + bestMatches("assistant_turn").length,
    turn: turn ? turnView(turn, text) : null,
    seen: turn && settings.mark?.seen,
    healed: [...healedParts],
  };
  return { view, text };
}

function offersSignIn() {
  const labels = settings.signInLabels?.map((label) => label.toLowerCase()) ?? [];
  /** @param {Element} button */
  const hasLabel = (button) => labels.includes(button.textContent?.trim().toLowerCase() ?? "");
  return (
    labels.length > 0 &&
    deepQuery("button").some((button) => hasLabel(button) && isVisible(button) && !isInTranscript(button))
  );
}

/** @param {Element} field */
function isSignInField(field) {
  return isVisible(field) && !isInTranscript(field);
}

/**
 * @param {Element} editor
 * @param {Turn | undefined} turn
 */
function composerView(editor, turn) {
  const send = findSend(editor);
  const draft = editorText(editor);
  const isOurs = draft !== "" && settings.mark !== null && !turn && showsPrompt(draft, settings.mark.probes);
  const field = isTextField(editor) ? /** @type {HTMLTextAreaElement} */ (editor) : null;
  return {
    plain: field !== null,
    enabled: field ? !field.disabled && !field.readOnly : /** @type {HTMLElement} */ (editor).isContentEditable,
    maxLength: field && field.maxLength >= 0 ? field.maxLength : null,
    draft: draft === "" ? "empty" : isOurs ? "ours" : "other",
    untouched: settings.mark ? inputEventCount() === settings.mark.inputs : inputEventCount().endsWith(" 0"),
    send: !send ? "missing" : isDisabled(send) ? "disabled" : "ready",
    chips: findChips(),
  };
}

/**
 * @param {Turn} turn
 * @param {string} text
 */
function turnView({ replies, blocks, reasoning, finished, resume }, text) {
  const count = blocks.length || Number(text === ONLY_OUTPUTS);
  return { replied: replies.length > 0, blocks: count, reasoned: reasoning.length > 0, finished, halted: resume !== undefined };
}

/**
 * @param {Turn} turn
 * @param {WeakMap<Node, string>} texts
 */
function answerText({ blocks, reasoning, outputs }, texts) {
  const unwanted = [BUTTONS, ...selectorsOf("exclude")];
  const apart = [...reasoning, ...outputs.all];
  /** @param {Element} element */
  const skips = (element) => apart.includes(element) || (!blocks.includes(element) && matchesAny(element, unwanted));
  return blocks
    .map((block) => plainText(block, skips, texts))
    .join("\n")
    .trim()
    .toWellFormed();
}
