// Tells the answer from the reasoning and the interface that follow our message. In doubt, it finds no answer.

import {
  contains,
  inDocumentOrder,
  isWithin,
  matchesAny,
  oneLine,
  outermost,
  parentOf,
  precedes,
  selfAndAncestors,
} from "../dom.js";
import { CONTROLS } from "../markdown/content.js";
import { allMatches, bestMatches, healedParts, selectorsOf } from "../parts.js";
import { findActionBar } from "./action-bar.js";
import {
  OPEN_TOGGLE,
  RICH,
  SHORT_TEXT,
  colourOf,
  commonAncestor,
  elementsAfter,
  groupPieces,
  isAlike,
  isCaption,
  isInterface,
  kindOf,
  signatureOf,
  splitIntoPieces,
} from "./pieces.js";
import { WORDS } from "./words.js";
/** @import { Fallback, FoundParts, Notice, Turn } from "../types.js" */
/** @import { Piece, Region } from "./pieces.js" */

/**
 * @typedef {object} TurnStructure
 * @property {Element[]} blocks
 * @property {Element[]} reasoning
 * @property {Element[]} announced the reasoning that is under a toggle or a caption which says so
 * @property {Element[]} errors
 * @property {Element[]} otherTexts other texts, which may be the site's own words
 */

/** A name before a message, a time, or a count. */
const MEASURE = /[:：]$|\d:\d\d|^[\d.,]+ ?(tokens?|m?s|t\/s)\b/;

/** @type {WeakMap<Turn["isOurs"], TurnStructure>} Each scan of the page makes its own `isOurs`. */
const structures = new WeakMap();

/**
 * @param {FoundParts} context
 * @returns {TurnStructure | undefined}
 */
function structureOf(context) {
  const { question, editor, replies = [], isOurs = () => true } = context;
  if (structures.has(isOurs) || !question) return structures.get(isOurs);
  const tops = replies.length > 0 ? replies : elementsAfter(question, editor).filter(isOurs);
  const declared = allMatches("reasoning", isOurs);
  const skipped = [...declared, ...(context.outputs?.all ?? [])];
  const known = unlessPartial(
    outermost(bestMatches("answer", (block) => isOurs(block) && !isWithin(block, skipped))),
    context,
  );
  const region = splitIntoPieces(tops, known, skipped);
  // If the selectors find both, they are not stale.
  if (declared.length > 0 && known.length > 0) {
    structures.set(isOurs, { blocks: known, reasoning: [], announced: [], errors: region.errors, otherTexts: [] });
    return structures.get(isOurs);
  }
  if (replies.length > 0 && known.length === 0)
    region.controls.push(...findActionBar({ question, editor, isOurs, blocks: replies }));
  const reasoning = outermost(inDocumentOrder([...findPanels(region, question), ...findCaptionedTexts(region)]));
  const announced = [...reasoning];
  const pieces = region.pieces.filter(
    (piece) => !isWithin(piece.element, reasoning) && !(isCaption(piece) && isLabel([piece], question)),
  );
  const groups = chooseAnswer(groupPieces(pieces), region, question, reasoning);
  const chosen = new Set(groups.flat());
  const rejected = region.pieces.filter((piece) => !chosen.has(piece) && !isWithin(piece.element, reasoning));
  const unwanted = [...rejected.map(({ element }) => element), ...reasoning];
  const apart = [...unwanted, ...declared, ...region.errors, ...region.controls.filter(hasCaption), question];
  const blocks = outermost(inDocumentOrder(groups.flatMap((group) => blocksOf(group, apart))));
  // An error can stand where the answer should, but no site draws it as it draws an answer of several blocks.
  const lone = known.length === 0 && chosen.size === 1 ? groups[0].filter(({ kind }) => kind === "bare") : [];
  const structure = {
    blocks,
    reasoning,
    announced,
    errors: region.errors,
    otherTexts: [...rejected, ...lone].map(({ element }) => element),
  };
  structures.set(isOurs, structure);
  return structure;
}

/**
 * No blocks if the selector missed a similar sibling. It then matches a transient state, such as "being written".
 * @param {Element[]} blocks
 * @param {FoundParts} context
 */
export function unlessPartial(blocks, { isOurs = () => true }) {
  const ends = [blocks[0]?.previousElementSibling, blocks.at(-1)?.nextElementSibling];
  const isSimilarSibling = (/** @type {Element | null | undefined} */ other, /** @type {number} */ side) =>
    other &&
    other.classList.length > 0 &&
    isAlike(other, blocks[side * (blocks.length - 1)]) &&
    isOurs(other) &&
    other.textContent?.trim();
  const missed = ends
    .filter(isSimilarSibling)
    .filter(
      (sibling) =>
        sibling && !isInterface(sibling) && !matchesAny(sibling, [...selectorsOf("reasoning"), ...selectorsOf("answer")]),
    );
  return missed.length > 0 ? [] : blocks;
}

/** @param {Element} control */
function hasCaption(control) {
  return !control.matches(CONTROLS) && Boolean(control.textContent?.trim());
}

/**
 * Panels under a caption that says "thinking", or under an open toggle.
 * @param {Region} region
 * @param {Element} question
 */
function findPanels({ pieces, controls }, question) {
  const captions = pieces.filter((piece, index) => {
    if (!isCaption(piece) || !WORDS.thinking.test(piece.text)) return false;
    // Where paragraphs are `div`s, the model's own first word may be "Thinking".
    const next = pieces[index + 1];
    const isParagraph = (/** @type {Piece} */ other) =>
      piece.element.classList.length > 0 && isAlike(other.element, piece.element) && !WORDS.thinking.test(other.text);
    return (
      !pieces.some(isParagraph) &&
      !(
        next?.kind === "rich" &&
        next.element.previousElementSibling === piece.element &&
        !next.element.matches("blockquote")
      )
    );
  });
  const toggles = controls.filter(
    (control) =>
      control.matches(OPEN_TOGGLE) || (!control.ariaExpanded && WORDS.thinking.test(control.textContent?.trim() ?? "")),
  );
  const texts = pieces.filter((piece) => !captions.includes(piece));
  const panels = [...captions.map(({ element }) => element), ...toggles].flatMap((heading) => {
    const first = texts.find(({ element }) => precedes(heading, element));
    const panel = first && commonAncestor(heading, first.element);
    const isHeading =
      panel &&
      !contains(panel, question) &&
      !texts.some((piece) => !isCaption(piece) && contains(panel, piece.element) && precedes(piece.element, heading));
    if (!isHeading) return toggles.includes(heading) ? [] : [heading];
    // With its panel empty or folded, a caption stands straight above the answer, and the box around both is the turn.
    const isUnderBar = (/** @type {Piece} */ piece) =>
      isCaption(piece) && controls.some((control) => precedes(panel, control) && precedes(control, piece.element));
    const isFollowed = texts
      .filter((piece) => precedes(panel, piece.element) && !isUnderBar(piece))
      .some((piece) =>
        isLikeText(
          piece,
          texts.filter(({ element }) => contains(panel, element)),
        ),
      );
    const body = isFollowed ? undefined : bodyBeside(heading, first, { pieces: texts, controls });
    if (body) return toggles.includes(heading) ? [body] : [heading, body];
    const bar = controls.filter((control) => precedes(texts[texts.length - 1].element, control));
    const isOver = bar.some((control) => !heading.matches(OPEN_TOGGLE) || contains(panel, control));
    const holdsAnswer = !isFollowed && (isOver || first.kind === "known");
    const isModelsOwn =
      panel.matches("details") &&
      texts.some(({ element }) => element.parentElement === panel.parentElement && precedes(element, panel));
    return holdsAnswer || isModelsOwn ? (toggles.includes(heading) ? [] : [heading]) : [panel];
  });
  return outermost(inDocumentOrder(panels));
}

/**
 * For a caption with no box around it and its panel: the box after it, if the answer begins straight after that.
 * @param {Element} heading
 * @param {Piece} first the first text after it
 * @param {Pick<Region, "pieces" | "controls">} region
 */
function bodyBeside(heading, first, { pieces, controls }) {
  const body = branchOf(first.element, heading);
  const next = pieces.find(({ element }) => precedes(body, element));
  if (!next || first.kind === "known" || body.matches(`p, ${RICH}`) || isFainter([next], [first])) return undefined;
  // A row for a tool stands between two parts of one answer.
  if (controls.some((control) => precedes(body, control) && precedes(control, next.element))) return undefined;
  const boxes = selfAndAncestors(next.element).filter((outer) => !contains(outer, body));
  const isOtherKind = boxes.length > 1 && !boxes.some((box) => isAlike(box, body));
  const isPlain = body === first.element && next.kind !== "rich" && !MEASURE.test(next.text);
  const isDrawnAlike = body !== first.element && sharesRenderer([first], [next]);
  return isOtherKind && (isPlain || isDrawnAlike) ? body : undefined;
}

/**
 * The outermost box around `element` that does not hold `other`.
 * @param {Element} element
 * @param {Element} other
 */
function branchOf(element, other) {
  return selfAndAncestors(element).findLast((outer) => !contains(outer, other)) ?? element;
}

/**
 * Reasoning that is one piece with its caption, since one of the two has no element of its own.
 * @param {Region} region
 */
function findCaptionedTexts({ pieces }) {
  /** @param {Piece} piece */
  const opensWithCaption = ({ element, kind }) => {
    const [caption, text] = [...element.childNodes].filter((node) => node.textContent?.trim());
    const isApart = [caption, text].some((node) => node?.nodeName === "DIV");
    const words = oneLine(caption?.textContent ?? "", 200);
    return kind === "bare" && text && isApart && words.length <= SHORT_TEXT && WORDS.thinking.test(words);
  };
  /** @type {(piece: Piece, next: Piece | undefined) => boolean} */
  const isBeforeAnswer = (piece, next) => next !== undefined && !MEASURE.test(next.text) && !isFainter([next], [piece]);
  const texts = pieces.filter((piece, index) => opensWithCaption(piece) && isBeforeAnswer(piece, pieces[index + 1]));
  return texts.map(({ element }) => element);
}

/**
 * Whether `piece` reads as more of the same kind of text as `others`, and not as a label after them.
 * @param {Piece} piece
 * @param {Piece[]} others
 */
function isLikeText(piece, others) {
  return (
    !isCaption(piece) ||
    others.some((other) => !isCaption(other) && isAlike(other.element, piece.element)) ||
    others.every(isCaption)
  );
}

/**
 * Whether one renderer drew both groups.
 * @param {Piece[]} first
 * @param {Piece[]} second
 */
function sharesRenderer(first, second) {
  const [some, others] = [first, second].map((group) => group.filter(({ kind }) => kind !== "rich").slice(0, 8));
  if (some.length === 0 || others.length === 0) return !first.every(isCaption) && !second.every(isCaption);
  return some.some((piece) => others.some((other) => isAlike(piece.element, other.element)));
}

/**
 * Whether two groups are parts of one answer, as around a tool call: drawn alike, in boxes of one kind.
 * @param {Piece[]} group
 * @param {Piece[]} first
 */
function isContinuation(group, first) {
  const pair = [first[0].element, group[0].element];
  const [own, other] = pair.map((element, side) => branchOf(element, pair[1 - side]));
  return sharesRenderer(group, first) && isAlike(own, other);
}

/**
 * Small print and grey text are how pages mark what is not the message.
 * @param {Piece[]} group
 * @param {Piece[]} other
 */
function isFainter(group, other) {
  const [own, theirs] = [group, other].map((pieces) => {
    const sample = pieces.find(({ kind }) => kind !== "rich")?.element ?? parentOf(pieces[0].element) ?? pieces[0].element;
    const strength = Math.abs(colourOf(sample).reduce((sum, channel) => sum + channel) / 3 - 128);
    return { size: parseFloat(getComputedStyle(sample).fontSize), strength };
  });
  return (
    own.size <= theirs.size &&
    own.strength <= theirs.strength + 10 &&
    (own.size < theirs.size - 0.9 || own.strength < theirs.strength - 45)
  );
}

/**
 * A name, a time or a count that every message has, ours included.
 * @param {Piece[]} group
 * @param {Element} question
 */
function isLabel(group, question) {
  const ownTurn = branchOf(question, group[0].element);
  const ownParts = [...ownTurn.querySelectorAll("*")]
    .slice(0, 200)
    .filter((part) => !contains(question, part) && !contains(part, question) && part.textContent?.trim());
  return group.every(
    ({ element, text }) =>
      text.length <= SHORT_TEXT &&
      signatureOf(element).includes(" ") &&
      ownParts.some((part) => signatureOf(part) === signatureOf(element)),
  );
}

/**
 * The groups that make up the answer, or none if that is not clear. Adds to `reasoning` what turns out to be that.
 * @param {Piece[][]} all
 * @param {Region} region
 * @param {Element} question
 * @param {Element[]} reasoning
 */
function chooseAnswer(all, { controls }, question, reasoning) {
  let groups = all.filter((group) => !isLabel(group, question));
  const panel = captionedPanel(groups, question);
  if (panel) reasoning.push(panel);
  groups = groups.filter(([{ element }]) => !panel || !contains(panel, element));

  const texts = groups.filter((group) => !group.every(isCaption));
  // One line of small print after a word or two: either may be the answer.
  const [line] = texts.length === 1 && texts[0].length === 1 && texts[0][0].kind !== "rich" ? texts : [];
  if (line && groups.slice(0, groups.indexOf(line)).some((group) => isFainter(line, group))) return [];
  if (texts.length > 0)
    groups = groups.filter((group) => texts.includes(group) || texts.some((text) => sharesRenderer(group, text)));
  else
    groups = groups.filter(
      ([{ text }]) => groups.length === 1 || !MEASURE.test(text),
    );

  const strong = groups.filter(
    (group) => !groups.some((other) => other !== group && isFainter(group, other) && !other.every(isCaption)),
  );
  for (const group of groups.slice(0, Math.max(0, groups.indexOf(strong[0])))) {
    if (!group.every(isCaption)) reasoning.push(...blocksOf(group, [strong[0][0].element, question]));
  }
  const [first] = strong;
  const container = first && containerOf(first);
  // Suggestions and disclaimers come under the action bar.
  const belongs = strong.filter(
    (group) =>
      contains(container, group[0].element) ||
      sharesRenderer(group, first) ||
      !controls.some((control) => precedes(container, control) && precedes(control, group[0].element)),
  );
  const isOneDocument = belongs.every(
    (group) =>
      group === first ||
      (contains(container, group[0].element) && !contains(container, question)) ||
      isContinuation(group, first),
  );
  return isOneDocument ? belongs : [];
}

/**
 * In any language: a box with a caption and some text, after which the same renderer starts again in a box of another kind.
 * @param {Piece[][]} groups
 * @param {Element} question
 */
function captionedPanel(groups, question) {
  const index = groups.findIndex((group) => !group.every(isCaption));
  const [caption, text] = [groups[index - 1], groups[index]];
  if (!caption) return undefined;
  const panel = commonAncestor(caption[0].element, text[0].element);
  const later = groups
    .slice(index + 1)
    .find((group) => precedes(panel, group[0].element) && sharesRenderer(group, text) && !isFainter(group, text));
  if (!later || contains(panel, question)) return undefined;
  const boxes = selfAndAncestors(later[0].element).filter((outer) => !contains(outer, panel));
  return panel.classList.length > 0 && boxes.some((box) => signatureOf(box) === signatureOf(panel)) ? undefined : panel;
}

/** @param {Piece[]} group */
function containerOf(group) {
  const [first, last] = [group[0].element, group[group.length - 1].element];
  return first === last ? (parentOf(first) ?? first) : commonAncestor(first, last);
}

/**
 * The fewest elements that hold a group and nothing unwanted.
 * @param {Piece[]} group
 * @param {Element[]} unwanted
 */
function blocksOf(group, unwanted) {
  const container = containerOf(group);
  /** @param {Element} element */
  const isClean = (element) => !unwanted.some((other) => contains(element, other));
  if (isClean(container)) return [container];
  return group.map(
    ({ element }) => selfAndAncestors(element).findLast((outer) => contains(container, outer) && isClean(outer)) ?? element,
  );
}

/** @type {Fallback} */
export const answerFallback = (context) => structureOf(context)?.blocks ?? [];

/**
 * The reasoning that the plugin's selectors missed. A selector for answers can outlive the one for reasoning, and then
 * matches both; so this is looked for even with healing off, and counts as healing only where it changes the
 * answer and the page does not itself announce it.
 * @param {FoundParts} context
 */
export function findUndeclaredReasoning(context) {
  const panels =
    structureOf(context)?.reasoning.filter((panel) => (panel.textContent?.length ?? 0) > 0 && !isOnlyCaption(panel)) ?? [];
  const inferred = panels.filter((panel) => !structureOf(context)?.announced.includes(panel));
  const matched = inferred.length > 0 ? bestMatches("answer", context.isOurs) : [];
  if (inferred.some((panel) => matched.some((block) => contains(panel, block) || contains(block, panel))))
    healedParts.add("reasoning");
  return panels;
}

/** @param {Element} panel */
function isOnlyCaption(panel) {
  return kindOf(panel) === "bare" && WORDS.thinking.test(oneLine(panel.textContent ?? "", 200));
}

/**
 * What the site may be saying in a turn that the plugin's selectors do not outline.
 * @param {Turn} turn
 * @returns {[Notice["place"], Element][]}
 */
export function noticesInHealedTurn({ replies, isOurs }) {
  const structure = replies.length === 0 || healedParts.has("answer") ? structures.get(isOurs) : undefined;
  const { errors = [], otherTexts = [] } = structure ?? {};
  return [...errors, ...otherTexts.slice(-8)].map((element) => [errors.includes(element) ? "alert" : "turn", element]);
}
