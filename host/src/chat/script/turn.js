// Tells our own turn from all others, by its text and its place. Counting turns fails in a virtual list.

import {
  BUTTONS,
  contains,
  inDocumentOrder,
  isWithin,
  matchesAny,
  outermost,
  plainText,
  precedes,
  selfAndAncestors,
} from "./dom.js";
import { findUndeclaredReasoning, unlessPartial } from "./heal/answer.js";
import { prepareHealing } from "./heal/end-signs.js";
import { nextMessage } from "./heal/pieces.js";
import { findOurQuestion, isLaterVersion, markQuestion, recordKeys, showsOnlyOurReply } from "./our-question.js";
import { findOutputs } from "./outputs/find.js";
import { areImagesChanging } from "./outputs/pictures.js";
import {
  allMatches,
  bestMatches,
  findAnswerBlocks,
  findEditor,
  findQuestions,
  hasQuestionSelectors,
  locate,
  selectorsOf,
  settings,
} from "./parts.js";
import { normalize, normalizedEnd, probesOf, showsPrompt, wholeText } from "./prompt-match.js";
/** @import { FoundParts, Mark, Turn } from "./types.js" */

export const lastScan = {
  /** @type {Turn | undefined} our turn, if the latest scan found it */
  turn: undefined,
};

/** Elements found earlier in this document. If the page redraws they become disconnected, and are ignored. */
export const remembered = {
  /** @type {Element | undefined} the last block of an answer before the send */
  block: undefined,
  /** @type {Element | undefined} the start of our answer */
  reply: undefined,
};

/** Tells whether anyone has pressed a key or clicked between two moments, even if the host has changed between them. */
export function inputEventCount() {
  const { eventCounts, timeOrigin } = (findEditor()?.ownerDocument.defaultView ?? window).performance;
  return `${timeOrigin} ${(eventCounts.get("keydown") ?? 0) + (eventCounts.get("mousedown") ?? 0)}`;
}

/**
 * @param {string} prompt empty if it goes as a file
 * @returns {Mark}
 */
export function markTurn(prompt) {
  const probes = probesOf(prompt);
  const questions = findQuestions();
  const blocks = findAnswerBlocks(questions);
  const inputs = inputEventCount();
  Object.assign(remembered, { block: blocks.at(-1), reply: undefined });
  return {
    ...markQuestion(prompt, questions, inputs),
    probes,
    repeat: questions.some((earlier) => showsPrompt(wholeText(earlier), probes)),
    lookalikes: prepareHealing(probes),
    inputs,
    sentAt: performance.timeOrigin + performance.now(),
    questions: questions.length,
    blocks: blocks.length,
    lastAnswer: normalizedEnd(remembered.block),
  };
}

/**
 * The addresses of the requests that this document began after the send, and that had a good status and have ended.
 * @param {Mark | null} mark
 */
export function requestsEndedSince(mark) {
  const since = (mark?.sentAt ?? 0) - performance.timeOrigin;
  // The mark has no time, or is from an earlier document.
  if (since < 0) return [];
  return /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource"))
    .filter(({ startTime, responseStatus }) => startTime >= since && responseStatus >= 200 && responseStatus < 300)
    .map(({ name }) => name);
}

/**
 * Where our answer would be: after our question and before the next.
 * @param {Element | undefined} question
 * @param {Element[]} questions
 * @param {Mark} mark
 * @returns {((element: Element) => boolean) | undefined}
 */
function answerRange(question, questions, mark) {
  if (question) {
    const declared = questions.slice(questions.indexOf(question) + 1).find((other) => precedes(question, other));
    const next = mark.late && questions.length === 0 ? nextMessage(question, findEditor()) : declared;
    return (element) => precedes(question, element) && (!next || precedes(element, next));
  }
  if (!hasQuestionSelectors()) return mark.late && mark.seen ? undefined : rangeAfterEarlierAnswers(mark);
  // A virtual list drops our question once a long answer has pushed it out of sight.
  if (!settings.turnSeen || questions.length > 0) return undefined;
  if (mark.late) return showsOnlyOurReply(mark) ? () => true : undefined;
  if (mark.questions === 0) return () => true;
  const { reply } = remembered;
  return reply?.isConnected ? (element) => !precedes(element, reply) : undefined;
}

/**
 * For a provider that cannot tell us which elements are questions.
 * @param {Mark} mark
 * @returns {((element: Element) => boolean) | undefined}
 */
function rangeAfterEarlierAnswers(mark) {
  const blocks = findAnswerBlocks([]);
  const same = blocks.slice(0, mark.blocks).findLast((block) => normalizedEnd(block) === mark.lastAnswer);
  let boundary = remembered.block?.isConnected ? remembered.block : same;
  if (mark.blocks > 0 && !boundary) return undefined;
  // Its selector for answers may match our own message too.
  const first = blocks[boundary ? blocks.indexOf(boundary) + 1 : 0];
  const [offset, probe] = mark.probes.at(-1) ?? [0, ""];
  const text = wholeText(first);
  if (probe && normalize(text).length <= offset + probe.length + 1 && showsPrompt(text, mark.probes)) boundary = first;
  return (element) => !boundary || precedes(boundary, element);
}

/**
 * @param {Mark} mark
 * @param {Element | undefined} editor
 * @param {Element[]} questions
 * @returns {Turn | undefined}
 */
export function findOurTurn(mark, editor, questions) {
  const question = findOurQuestion(questions, mark);
  const place = answerRange(question, questions, mark);
  if (!place) return undefined;
  /** @param {Element} element */
  const isOurs = (element) => place(element) && !(editor && contains(editor, element));
  const turn = readTurn({ editor, questions, question, isOurs });
  if (mark.late && isLaterVersion(turn, questions, mark)) return undefined;
  recordKeys(turn, questions, mark);
  remembered.reply = turn.replies[0] ?? turn.blocks[0] ?? remembered.reply;
  return question || turn.replies.length + turn.blocks.length > 0 ? turn : undefined;
}

/** The last answer on a page to which we have sent nothing. */
export function findLastTurn() {
  const questions = findQuestions();
  const replies = bestMatches("assistant_turn");
  const outputs = ["image", "document", "document_card"].flatMap((part) => allMatches(part, (found) => isWithin(found, replies)));
  // A panel beside the chat can hold text that looks like an answer.
  const blocks = findAnswerBlocks(questions).filter((block) => isWithin(block, replies) || !isWithin(block, allMatches("document")));
  const last = inDocumentOrder([...blocks, ...outputs]).at(-1);
  if (!last) return undefined;
  const question = questions.findLast((earlier) => precedes(earlier, last));
  const reply = replies.find((outer) => contains(outer, last)) ?? last;
  /** @param {Element} element */
  const isOurs = (element) => (question ? precedes(question, element) : !precedes(element, reply));
  return readTurn({ questions, question, isOurs });
}

/**
 * @param {FoundParts & {isOurs: Turn["isOurs"]}} context
 * @returns {Turn}
 */
function readTurn(context) {
  const { question, editor, isOurs } = context;
  const replies = (context.replies = locate("assistant_turn", outermost(bestMatches("assistant_turn", isOurs)), context));
  const outputs = (context.outputs = findOutputs(context));
  const reasoning = outermost(inDocumentOrder([...allMatches("reasoning", isOurs), ...findUndeclaredReasoning(context)]));
  const notAnswer = [...reasoning, ...outputs.all, ...allMatches("exclude", isOurs)];
  /** @param {Element} element */
  const isAnswer = (element) =>
    isOurs(element) &&
    (replies.length === 0 || replies.some((reply) => contains(reply, element) || contains(element, reply))) &&
    !isWithin(element, notAnswer);
  const blocks = (context.blocks = locate(
    "answer",
    unlessPartial(outermost(bestMatches("answer", isAnswer)), context),
    context,
  ));
  const end = blocks.at(-1) ?? outputs.all.at(-1) ?? reasoning.at(-1) ?? replies.at(-1);
  /** @param {Element} element */
  const closes = (element) => end !== undefined && marksEndOfTurn(element, end, context);
  const isMarked = locate("finished", allMatches("finished", closes), context).length > 0;
  const isDrawing = areImagesChanging(outputs.images, isMarked);
  // A reply that is only an image or a frame may get no mark. Each is waited for by its own signs.
  const endsItself = outputs.images.length > 0 || outputs.bodies.some((body) => body.localName === "iframe");
  const finished = isMarked || (blocks.length === 0 && endsItself && !isDrawing);
  const resume = allMatches("continue", (element) => closes(element) && !isWithin(element, blocks)).at(-1);
  return { question, editor, replies, blocks, reasoning, outputs, isOurs, finished, isDrawing, resume };
}

/**
 * Whether an element marks the end of our answer. One above the last block belongs to the question or to an earlier
 * stage of the work, and a control inside the answer belongs to a code block or a table.
 * @param {Element} sign
 * @param {Element} end
 * @param {FoundParts & {isOurs: Turn["isOurs"]}} context
 */
function marksEndOfTurn(sign, end, { isOurs, blocks = [] }) {
  if (contains(sign, end)) return true;
  if (!isOurs(sign) || precedes(sign, end)) return false;
  const isInCode = selfAndAncestors(sign).some((outer) => matchesAny(outer, ["pre", "table", ...selectorsOf("code_block")]));
  if (isInCode) return false;
  const exchange = selfAndAncestors(end).find((outer) => matchesAny(outer, selectorsOf("exchange")));
  const isFollowedByText = isWithin(sign, blocks) && normalizedEnd(end) !== "" && !isLastIn(sign, end);
  return !isFollowedByText && (!exchange || contains(exchange, sign));
}

/**
 * Whether no text follows `inner` within `outer`, but for the captions of other controls.
 * @param {Element} inner
 * @param {Element} outer
 */
function isLastIn(inner, outer) {
  for (let at = inner; at !== outer && at.parentElement; at = at.parentElement) {
    for (let next = at.nextSibling; next; next = next.nextSibling) {
      if (plainText(next, (element) => element.matches(BUTTONS)).trim()) return false;
    }
  }
  return true;
}

/**
 * Whether the open chat holds the turn that `mark` was taken for.
 * @param {Mark} mark
 */
export function holdsTurn(mark) {
  const questions = findQuestions();
  if (questions.length > 0)
    return questions.findLast((question) => showsPrompt(wholeText(question), mark.probes)) !== undefined;
  const hasAnswers = settings.heal || findAnswerBlocks([]).length > 0;
  const page = () => plainText(document.body, (element) => element.matches("nav, aside, a, [contenteditable]"));
  return hasAnswers && mark.probes.length > 0 && normalize(page()).includes(mark.probes[0][1]);
}
