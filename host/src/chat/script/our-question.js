// Finds our own message among the questions of a chat, by its text, by what came before it, and by the site's keys.
// The person may have asked the same again, or edited ours, and a virtual list shows only some of the messages.

import { BUTTONS, deepQuery, inDocumentOrder, isVisible, isWithin, matchesAny, outermost, plainText, precedes } from "./dom.js";
import { isControl } from "./heal/controls.js";
import { isAlike } from "./heal/pieces.js";
import { isHidden, queryAll } from "./markdown/content.js";
import { keysOf, placesAfter, haveSameIds } from "./message-keys.js";
import { findAnswerBlocks, findQuestions, locate, selectorsOf } from "./parts.js";
import { digestOf, digestsOfPrompt, normalize, normalizedEnd, probesOf, showsPrompt } from "./prompt-match.js";
/** @import { Mark, Sighting, Turn } from "./types.js" */

/** A site may fold a prompt that is longer than this, or draw it in a way that no digest foresees. */
const LONG_PROMPT = 400;
/** How many elements of a message are tried as the holder of its text. Names and times come before the deep ones. */
const HOLDERS_TRIED = 40;

/** @typedef {{element: Element, text: string}} Held An element and its text, since a virtual list reuses elements. */

const held = {
  /** @type {Held | undefined} the last question before the send */
  before: undefined,
  /** @type {Held | undefined} */
  ours: undefined,
  /** The `inputs` of the mark that both belong to. */
  mark: "",
};

/** @param {Element | undefined} element */
function hold(element) {
  return element && { element, text: quickText(element) };
}

/** @param {Held | undefined} earlier */
function unlessChanged(earlier) {
  return earlier?.element.isConnected && quickText(earlier.element) === earlier.text ? earlier.element : undefined;
}

/**
 * It needs no style, and so suits every scan.
 * @param {Element} question
 */
function quickText(question) {
  return plainText(question, (inner) => inner !== question && inner.matches(BUTTONS));
}

/** @param {Element} element */
function textOf(element) {
  return plainText(element, (inner) => inner !== element && (inner.matches(BUTTONS) || isHidden(inner)));
}

/**
 * Where the provider says that the prompt's own text is.
 * @param {Element} question
 */
function declaredHolders(question) {
  const selectors = selectorsOf("user_text");
  return matchesAny(question, selectors) ? [question] : outermost(inDocumentOrder(queryAll(question, selectors)));
}

/** @param {Element} question */
function messageText(question) {
  const holders = declaredHolders(question);
  return (holders.length > 0 ? holders : [question]).map(textOf).join("\n");
}

/**
 * Whether the whole of the message's text has one of these digests.
 * @param {Element} question
 * @param {string[]} [digests]
 */
function readsAs(question, digests = []) {
  if (digests.includes(digestOf(messageText(question)))) return true;
  if (declaredHolders(question).length > 0) return false;
  // A name or a time may stand beside the text, but one of several paragraphs is only a part of it.
  /** @param {Element} box */
  const isParagraph = (box) => [box.previousElementSibling, box.nextElementSibling].some((other) => other && isAlike(other, box));
  const boxes = [...question.querySelectorAll("div, p, span:only-child")].slice(0, HOLDERS_TRIED);
  return boxes.some((box) => !isParagraph(box) && digests.includes(digestOf(textOf(box))));
}

/**
 * @param {Element} question
 * @param {Mark} mark
 */
function hasOurText(question, mark) {
  const { probes, digests, seen, late } = mark;
  if (!showsPrompt(quickText(question), probes)) return false;
  // A prompt that went as a file has no text to compare, and a mark of an earlier release has no digests.
  if (probes.length === 0 || !digests || readsAs(question, seen ? [...digests, seen.digest] : digests)) return true;
  // What shows straight after our send is ours, however the site draws it.
  if (!late && (!seen || (!seen.exact && held.ours?.element === question))) return true;
  const text = messageText(question);
  const length = Math.max(...probes.map(([offset, probe]) => offset + probe.length));
  const isFolded = /(…|\.\.\.)\s*$/.test(text) && normalize(text).length < length;
  return length > LONG_PROMPT && (isFolded || (!seen && normalize(text).length <= length));
}

/**
 * The chat as a list with a short digest for each question, and for the end of each answer.
 * @param {Element[]} questions
 */
function outline(questions) {
  const blocks = findAnswerBlocks(questions);
  /** @type {{digest: string, question?: Element}[]} */
  const messages = [];
  let next = 0;
  for (const question of [...questions, undefined]) {
    const first = next;
    while (next < blocks.length && (!question || precedes(blocks[next], question))) next += 1;
    if (next > first) messages.push({ digest: `a${digestOf(normalizedEnd(blocks[next - 1]))}` });
    if (question) messages.push({ digest: `q${digestOf(quickText(question))}`, question });
  }
  return messages;
}

/**
 * The part of a mark that tells our message from the others.
 * @param {string} prompt
 * @param {Element[]} questions
 * @param {string} inputs
 */
export function markQuestion(prompt, questions, inputs) {
  const last = questions.at(-1);
  Object.assign(held, { before: hold(last), ours: undefined, mark: inputs });
  return {
    digests: digestsOfPrompt(prompt),
    earlier: outline(questions).map(({ digest }) => digest),
    lastKeys: last ? keysOf(last, questions) : {},
  };
}

/**
 * How many of the messages now shown were there before the send: the place at which the most of them line up.
 * 0 if none does, and undefined if two places fit equally well.
 * @param {string[]} shown
 * @param {string[]} earlier
 */
function countEarlier(shown, earlier) {
  const overlaps = shown.map((_, last) => {
    let length = 0;
    while (length <= last && shown[last - length] === earlier.at(-1 - length)) length += 1;
    return length;
  });
  const most = Math.max(0, ...overlaps);
  if (most === 0 || overlaps[earlier.length - 1] === earlier.length) return most;
  return overlaps.indexOf(most) === overlaps.lastIndexOf(most) ? overlaps.indexOf(most) + 1 : undefined;
}

/**
 * The questions that came after the send, going by the texts of the messages. Undefined if nothing lines up.
 * @param {ReturnType<typeof outline>} messages
 * @param {string[]} earlier
 */
function newByText(messages, earlier) {
  // An answer may be drawn differently once the chat has been loaded again.
  for (const kinds of ["qa", "q"]) {
    const shown = messages.filter(({ digest }) => kinds.includes(digest[0]));
    const count = countEarlier(
      shown.map(({ digest }) => digest),
      earlier.filter((digest) => kinds.includes(digest[0])),
    );
    if (count !== 0) return shown.slice(count ?? Infinity).flatMap(({ question }) => question ?? []);
  }
  return undefined;
}

/**
 * For a prompt that the chat already held: the questions that came after the send, if a key or an element tells.
 * @param {Element[]} questions
 * @param {Mark} mark
 */
function newByIdentity(questions, { lastKeys = {} }) {
  const keys = questions.map((question) => keysOf(question, questions));
  const last = keys.findLastIndex((own) => haveSameIds(own, lastKeys));
  if (last >= 0) return questions.slice(last + 1);
  const numberedLater = questions.filter((_, index) => (placesAfter(keys[index], lastKeys) ?? 0) > 0);
  if (numberedLater.length > 0) return numberedLater;
  const before = unlessChanged(held.before);
  const after = before ? questions.filter((question) => precedes(before, question)) : [];
  return after.length > 0 ? after : undefined;
}

/**
 * The first question after the send that reads as ours.
 * @param {Element[]} alike
 * @param {Element[]} questions
 * @param {Mark} mark
 */
function findByPlace(alike, questions, mark) {
  if (!mark.repeat && !mark.late) return alike[0];
  const messages = outline(questions);
  const { earlier = mark.questions > 0 ? [`a${digestOf(mark.lastAnswer)}`] : [] } = mark;
  const known = (mark.repeat ? newByIdentity(questions, mark) : undefined) ?? newByText(messages, earlier);
  const later = known ?? (mark.repeat ? [] : questions);
  const found = later.find((question) => alike.includes(question));
  if (!found || !mark.late || (!known && mark.questions > 0 && !mark.seen)) return found;
  // Ours was the next message. One that comes after another answer is the person's.
  const [from, to] = [later[0], found].map((element) => messages.findIndex(({ question }) => question === element));
  const isNext = messages.slice(known || mark.blocks > 0 ? from : 0, to).every(({ question }) => question);
  // A site that draws its questions anew on a load lines nothing up, so there the count has to do.
  return isNext || (!known && questions.indexOf(found) === mark.questions) ? found : undefined;
}

/**
 * Whether the site's keys show that this is not the message that we saw.
 * @param {Element} question
 * @param {Element[]} questions
 * @param {Sighting} seen
 */
function hasOtherKeys(question, questions, seen) {
  const keys = keysOf(question, questions);
  // An id that we saw may have been provisional, so another id counts only where the chat has gone on.
  return (placesAfter(keys, seen.keys) ?? 0) > 0 || (haveSameIds(keys, seen.keys) === false && question !== questions.at(-1));
}

/**
 * @param {Element[]} questions
 * @param {Mark} mark
 */
function findBySelectors(questions, mark) {
  const { seen } = mark;
  const alike = questions.filter((question) => hasOurText(question, mark));
  if (alike.length === 0) return undefined;
  const keyed = seen ? alike.filter((question) => haveSameIds(keysOf(question, questions), seen.keys)) : [];
  if (keyed.length === 1) return keyed[0];
  const numbered = alike.find((question) => seen && placesAfter(keysOf(question, questions), seen.keys) === 0);
  const redrawn = alike.find((question) => question === held.ours?.element);
  const found = redrawn ?? findByPlace(alike, questions, mark) ?? (mark.repeat ? numbered : undefined);
  return found && seen && mark.late && hasOtherKeys(found, questions, seen) ? undefined : found;
}

/**
 * @param {Element[]} questions
 * @param {Mark} mark
 */
export function findOurQuestion(questions, mark) {
  if (held.mark !== mark.inputs) Object.assign(held, { before: undefined, ours: undefined, mark: mark.inputs });
  const unchanged = mark.seen && unlessChanged(held.ours);
  const found = unchanged && questions.includes(unchanged) ? unchanged : findBySelectors(questions, mark);
  const question = locate("user_turn", found ? [found] : [], { questions }).at(-1);
  if (!question || question === unchanged) return question;
  if (!found && mark.late && !hasOurText(question, mark)) return undefined;
  held.ours = hold(question);
  const digest = digestOf(messageText(question));
  mark.seen = { keys: {}, replyKeys: {}, ...mark.seen, digest, exact: readsAs(question, mark.digests) };
  return question;
}

/**
 * A mark for the message after ours, if there is one: the person's reply to a question from the site.
 * @param {Mark} mark
 * @returns {Mark | null}
 */
export function markNextTurn(mark) {
  const questions = findQuestions();
  const ours = findBySelectors(questions, { ...mark, late: true });
  const next = ours && questions[questions.indexOf(ours) + 1];
  if (!ours || !next) return null;
  const [text, messages, count] = [messageText(next), outline(questions), questions.indexOf(next)];
  const [probes, blocks] = [probesOf(text), findAnswerBlocks(questions).filter((block) => precedes(block, next))];
  const earlier = messages.slice(0, messages.findIndex(({ question }) => question === next));
  return {
    ...mark,
    probes,
    repeat: questions.slice(0, count).some((question) => showsPrompt(quickText(question), probes)),
    inputs: `${mark.inputs} next`,
    sentAt: undefined,
    questions: count,
    blocks: blocks.length,
    lastAnswer: normalizedEnd(blocks.at(-1)),
    digests: [digestOf(text)],
    earlier: earlier.map(({ digest }) => digest),
    lastKeys: keysOf(ours, questions),
    seen: { digest: digestOf(text), exact: true, keys: keysOf(next, questions), replyKeys: {} },
  };
}

/**
 * Keeps the keys of our turn in the mark. A site may replace them while it answers.
 * @param {Turn} turn
 * @param {Element[]} questions
 * @param {Mark} mark
 */
export function recordKeys({ question, blocks }, questions, { seen }) {
  if (!seen || !question) return;
  seen.keys = keysOf(question, questions);
  if (blocks.length > 0) seen.replyKeys = keysOf(blocks[0], [question]);
}

/**
 * Whether the answer in a chat with no question in view is ours. If no key says, its question is scrolled into view.
 * @param {Mark} mark
 */
export function showsOnlyOurReply({ seen }) {
  const [block] = findAnswerBlocks([]);
  if (!block) return false;
  const keys = keysOf(block, []);
  if (seen && (haveSameIds(keys, { ...seen.keys, ...seen.replyKeys }) || placesAfter(keys, seen.keys) === 1)) return true;
  block.scrollIntoView({ block: "start", behavior: "instant" });
  return false;
}

/**
 * Whether the person has had the answer written again, or has edited the prompt and left its words.
 * @param {Turn} turn
 * @param {Element[]} questions
 * @param {Mark} mark
 */
export function isLaterVersion({ question, blocks, reasoning, isOurs }, questions, { seen }) {
  const hasPager = deepQuery(":is(button, [role=button], :has(> svg)) + *").some(
    (label) => isOurs(label) && isLaterPage(label) && !isWithin(label, [...blocks, ...reasoning]),
  );
  if (hasPager || !seen || !question || blocks.length === 0) return hasPager;
  // The reply's id counts only where the question's has shown that such ids last.
  const keys = keysOf(question, questions);
  const lasting = Object.entries(keysOf(blocks[0], [question])).filter(([name]) => name in keys && keys[name] === seen.keys[name]);
  return haveSameIds(Object.fromEntries(lasting), seen.replyKeys) === false;
}

/**
 * Such as "2 / 3" between two arrows.
 * @param {Element} label
 */
function isLaterPage(label) {
  const page = label.childElementCount < 4 && /^(\d+)\s*\/\s*\d+$/.exec(label.textContent?.trim() ?? "");
  const arrows = [label.previousElementSibling, label.nextElementSibling];
  return Boolean(page && Number(page[1]) > 1 && isVisible(label) && arrows.every((arrow) => arrow && isControl(arrow)));
}
