// Tells our own turn from all others, by its text and its place. Counting turns fails in a virtual list.

/**
 * What identifies our turn, also to a later host. It is taken just before the send.
 * @typedef {object} Mark
 * @property {[number, string][]} probes pieces of the prompt's gist, each with its offset; none if it went as a file
 * @property {boolean} repeat whether an earlier question looks the same
 * @property {number} [lookalikes] how many texts on the page looked the same, for healing
 * @property {string} inputs the document and how many keys and clicks it had had
 * @property {number} questions how many showed
 * @property {number} blocks how many blocks of answers showed
 * @property {string} lastAnswer the end of the last answer
 * @property {string} answerBefore the end of the answer before the last question
 */

/**
 * @typedef {object} Turn
 * @property {Element | undefined} question
 * @property {Element[]} replies
 * @property {Element[]} blocks
 * @property {Element[]} reasoning
 * @property {(element: Element) => boolean} isOurs
 * @property {boolean} finished
 * @property {Element | undefined} resume the control that continues a halted answer
 */

const PROBE_LENGTH = 16;

/** Elements that we have met in this document. A page that redraws makes them useless, never wrong. */
const met = {
  /** @type {Element | undefined} the last question before the send */
  question: undefined,
  /** @type {Element | undefined} the last block of an answer before the send */
  block: undefined,
  /** @type {Element | undefined} the start of our answer */
  reply: undefined,
};

/**
 * What is left of a text whether a site shows it plain or renders it as Markdown.
 * @param {string} text
 */
function gist(text) {
  return text.replace(/[\s\p{P}\p{Cf}`|=+~<>$^]/gu, "").toLowerCase();
}

/** @param {Element | undefined} element */
function endOf(element) {
  return gist(element?.textContent?.slice(-400) ?? "").slice(-64).toWellFormed();
}

/**
 * @param {string} prompt
 * @returns {[number, string][]}
 */
function probesOf(prompt) {
  const text = gist(prompt);
  const last = Math.max(0, text.length - PROBE_LENGTH);
  const offsets = [0, PROBE_LENGTH, ...[0.2, 0.4, 0.6, 0.8, 1].map((share) => Math.floor(last * share))];
  /** @param {number} offset */
  const probe = (offset) => text.slice(offset, offset + PROBE_LENGTH).replace(/\p{Cs}/gu, "");
  return text ? [...new Set(offsets)].filter((offset) => offset <= last).map((offset) => [offset, probe(offset)]) : [];
}

/**
 * Whether `text` shows the prompt, or as much of its start as a folded message does.
 * @param {string} text
 * @param {Mark["probes"]} probes
 */
function showsPrompt(text, probes) {
  const shown = gist(text);
  const expected = probes.filter(([offset, probe]) => offset === 0 || offset + probe.length <= shown.length);
  return expected.filter(([, probe]) => shown.includes(probe)).length * 2 >= expected.length;
}

/** Tells whether anyone has pressed a key or clicked between two moments, even if the host has changed between them. */
function inputsSoFar() {
  const { eventCounts, timeOrigin } = (findEditor()?.ownerDocument.defaultView ?? window).performance;
  return `${timeOrigin} ${(eventCounts.get("keydown") ?? 0) + (eventCounts.get("mousedown") ?? 0)}`;
}

function findQuestions() {
  return outermost(bestMatches(selectorsOf("user_turn").length > 0 ? "user_turn" : "user_text"));
}

function knowsQuestions() {
  return selectorsOf("user_turn").length + selectorsOf("user_text").length > 0;
}

/** @param {Element[]} questions */
function findEveryBlock(questions) {
  const asked = new Set(questions);
  const isAsked = liesWithin((outer) => asked.has(outer));
  return outermost(bestMatches("answer", (element) => !isAsked(element)));
}

/**
 * @param {string} prompt empty if it goes as a file
 * @returns {Mark}
 */
function markTurn(prompt) {
  const probes = probesOf(prompt);
  const questions = findQuestions();
  const blocks = findEveryBlock(questions);
  const question = questions.at(-1);
  Object.assign(met, { question, block: blocks.at(-1), reply: undefined });
  return {
    probes,
    repeat: questions.some((earlier) => showsPrompt(earlier.textContent ?? "", probes)),
    lookalikes: prepareHealing(probes),
    inputs: inputsSoFar(),
    questions: questions.length,
    blocks: blocks.length,
    lastAnswer: endOf(met.block),
    answerBefore: endOf(question && blocks.findLast((block) => precedes(block, question))),
  };
}

/**
 * For a prompt that the chat already holds: whether `question` came after everything that we saw before the send.
 * @param {Element} question
 * @param {Element[]} questions
 * @param {Mark} mark
 */
function isNewQuestion(question, questions, mark) {
  if (met.question?.isConnected && met.question !== question) return precedes(met.question, question);
  const before = endOf(findEveryBlock(questions).findLast((block) => precedes(block, question)));
  if (before !== mark.lastAnswer || question !== questions.at(-1)) return false;
  return before !== mark.answerBefore || (met.question !== question && questions.length > mark.questions);
}

/**
 * @param {Element[]} questions
 * @param {Mark} mark
 */
function findOurQuestion(questions, mark) {
  const like = questions.findLast((question) => showsPrompt(question.textContent ?? "", mark.probes));
  const found = like && (!mark.repeat || isNewQuestion(like, questions, mark)) ? [like] : [];
  return locate("user_turn", found, { questions }).at(-1);
}

/**
 * Where our answer would be: after our question and before the next.
 * @param {Element | undefined} question
 * @param {Element[]} questions
 * @param {Mark} mark
 * @returns {((element: Element) => boolean) | undefined}
 */
function placeOfAnswer(question, questions, mark) {
  if (question) {
    const next = questions.slice(questions.indexOf(question) + 1).find((other) => precedes(question, other));
    return (element) => precedes(question, element) && (!next || precedes(element, next));
  }
  if (!knowsQuestions()) return placeAfterEarlierAnswers(mark);
  // A virtual list drops our question once a long answer has pushed it out of sight.
  if (!scene.turnSeen || questions.length > 0) return undefined;
  if (mark.questions === 0) return () => true;
  const { reply } = met;
  return reply?.isConnected ? (element) => !precedes(element, reply) : undefined;
}

/**
 * For a provider that cannot tell us which elements are questions.
 * @param {Mark} mark
 * @returns {((element: Element) => boolean) | undefined}
 */
function placeAfterEarlierAnswers(mark) {
  const blocks = findEveryBlock([]);
  const same = blocks.slice(0, mark.blocks).findLast((block) => endOf(block) === mark.lastAnswer);
  let floor = met.block?.isConnected ? met.block : same;
  if (mark.blocks > 0 && !floor) return undefined;
  // Its selector for answers may match our own message too.
  const first = blocks[floor ? blocks.indexOf(floor) + 1 : 0];
  const [offset, probe] = mark.probes.at(-1) ?? [0, ""];
  const text = first?.textContent ?? "";
  if (probe && gist(text).length <= offset + probe.length + 1 && showsPrompt(text, mark.probes)) floor = first;
  return (element) => !floor || precedes(floor, element);
}

/**
 * @param {Mark} mark
 * @param {Element | undefined} editor
 * @param {Element[]} questions
 * @returns {Turn | undefined}
 */
function findOurTurn(mark, editor, questions) {
  const question = findOurQuestion(questions, mark);
  const place = placeOfAnswer(question, questions, mark);
  if (!place) return undefined;
  /** @param {Element} element */
  const isOurs = (element) => place(element) && !(editor && holds(editor, element));
  const turn = readTurn({ editor, questions, question, isOurs });
  met.reply = turn.replies[0] ?? turn.blocks[0] ?? met.reply;
  return question || turn.replies.length + turn.blocks.length > 0 ? turn : undefined;
}

/** The last answer on a page to which we have sent nothing. */
function findLastTurn() {
  const questions = findQuestions();
  const last = findEveryBlock(questions).at(-1);
  if (!last) return undefined;
  const question = questions.findLast((earlier) => precedes(earlier, last));
  const reply = bestMatches("assistant_turn").find((outer) => holds(outer, last)) ?? last;
  /** @param {Element} element */
  const isOurs = (element) => (question ? precedes(question, element) : !precedes(element, reply));
  return readTurn({ questions, question, isOurs });
}

/**
 * @param {Context & {isOurs: Turn["isOurs"]}} context
 * @returns {Turn}
 */
function readTurn(context) {
  const { question, isOurs } = context;
  const replies = (context.replies = locate("assistant_turn", outermost(bestMatches("assistant_turn", isOurs)), context));
  const reasoning = outermost(inOrder([...allMatches("reasoning", isOurs), ...findUndeclaredReasoning(context)]));
  const notAnswer = [...reasoning, ...allMatches("exclude", isOurs)];
  /** @param {Element} element */
  const isAnswer = (element) =>
    isOurs(element) &&
    (replies.length === 0 || replies.some((reply) => holds(reply, element) || holds(element, reply))) &&
    !isWithin(element, notAnswer);
  const blocks = (context.blocks = locate("answer", unlessPartial(outermost(bestMatches("answer", isAnswer)), context), context));
  const end = blocks.at(-1) ?? reasoning.at(-1) ?? replies.at(-1);
  /** @param {Element} element */
  const closes = (element) => end !== undefined && closesTurn(element, end, context);
  const finished = locate("finished", allMatches("finished", closes), context).length > 0;
  const resume = allMatches("continue", (element) => closes(element) && !isWithin(element, blocks)).at(-1);
  return { question, replies, blocks, reasoning, isOurs, finished, resume };
}

/**
 * Whether a sign speaks for the end of our answer. One above the last block belongs to the question or to an earlier
 * stage of the work, and a control inside the answer belongs to a code block or a table.
 * @param {Element} sign
 * @param {Element} end
 * @param {Context & {isOurs: Turn["isOurs"]}} context
 */
function closesTurn(sign, end, { isOurs, blocks = [] }) {
  if (holds(sign, end)) return true;
  if (!isOurs(sign) || precedes(sign, end)) return false;
  const isInCode = lineage(sign).some((outer) => matchesAny(outer, ["pre", "table", ...selectorsOf("code_block")]));
  if (isInCode) return false;
  const exchange = lineage(end).find((outer) => matchesAny(outer, selectorsOf("exchange")));
  const isFollowedByText = isWithin(sign, blocks) && endOf(end) !== "" && !isLastIn(sign, end);
  return !isFollowedByText && (!exchange || holds(exchange, sign));
}

/**
 * Whether no text follows `inner` within `outer`, but for the captions of other controls.
 * @param {Element} inner
 * @param {Element} outer
 */
function isLastIn(inner, outer) {
  for (let at = inner; at !== outer && at.parentElement; at = at.parentElement) {
    for (let next = at.nextSibling; next; next = next.nextSibling) {
      if (plainText(next, (element) => element.matches(CONTROLS)).trim()) return false;
    }
  }
  return true;
}

/**
 * Whether the open chat holds the turn that `mark` was taken for.
 * @param {Mark} mark
 */
function holdsTurn(mark) {
  const questions = findQuestions();
  if (questions.length > 0) return questions.findLast((question) => showsPrompt(question.textContent ?? "", mark.probes)) !== undefined;
  const hasAnswers = scene.heal || findEveryBlock([]).length > 0;
  const page = () => plainText(document.body, (element) => element.matches("nav, aside, a, [contenteditable]"));
  return hasAnswers && mark.probes.length > 0 && gist(page()).includes(mark.probes[0][1]);
}
