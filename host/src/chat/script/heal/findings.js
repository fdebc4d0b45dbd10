// Turns the parts that were found during one exchange into selectors, for `plugin repair` and `plugin learn`.

import { contains, deepQuery, isVisible, isWithin, plainText, precedes, selfAndAncestors } from "../dom.js";
import { allMatches, findEditor, findQuestions, healedParts, selectorsOf } from "../parts.js";
import { wholeText } from "../prompt-match.js";
import { lastScan } from "../turn.js";
import { scan } from "../watch.js";
import { composer, identifySend, onlyOne } from "./composer.js";
import { PRESSABLE, isControl } from "./controls.js";
import { endSigns } from "./end-signs.js";
import { RICH, commonAncestor, isInterface } from "./pieces.js";
import { recorded } from "./recording.js";
import { bestSelector, selectorsFor, selectorsForOnly } from "./selectors.js";
/** @import { Turn } from "../types.js" */

/**
 * `element`, and the boxes around it that add no text and no control.
 * @param {Element} element
 */
function withWrappers(element) {
  const line = selfAndAncestors(element).slice(0, 8);
  const size = (/** @type {Element} */ box) => `${wholeText(box).trim().length} ${box.querySelectorAll(PRESSABLE).length}`;
  return line.filter((box) => size(box) === size(element) && box.getRootNode() === element.getRootNode());
}

/**
 * One selector that matches all of the answer and nothing else. It names a box and never a paragraph, since the next
 * answer will have other blocks.
 * @param {Turn} turn
 */
function answerSelector({ blocks, question }) {
  const whole = blocks.length > 1 ? commonAncestor(blocks[0], blocks[blocks.length - 1]) : blocks[0];
  const boxes = [
    ...withWrappers(blocks[0]),
    ...(blocks.length > 1 && question && !contains(whole, question) ? withWrappers(whole) : []),
  ];
  /** @param {Element[]} matches */
  const isAnswer = (matches) =>
    blocks.every((block) => isWithin(block, matches)) &&
    matches.every((match) => isWithin(match, blocks) || !hasTextBeside(match, blocks));
  const named = boxes.filter((box) => !box.matches(`p, ${RICH}`));
  const own = bestSelector(named, (box) => selectorsFor(box, isAnswer));
  // Where both speakers are drawn alike, our message is told from the answer by its text.
  /** @param {Element[]} matches */
  const isEither = (matches) => isAnswer(matches.filter((match) => !question || !overlap(match, question) || contains(match, blocks[0])));
  return own ?? bestSelector(named, (box) => selectorsFor(box, isEither));
}

/**
 * @param {Element} first
 * @param {Element} second
 */
function overlap(first, second) {
  return contains(first, second) || contains(second, first);
}

/**
 * A site draws reasoning as it draws an answer, in a box of its own. Where the provider knows of reasoning and this
 * turn has none, `css` is tied to the answer's depth in its turn, so that it will not match there.
 * @param {string | undefined} css
 * @param {Turn} turn
 */
function apartFromReasoning(css, { blocks, question, reasoning }) {
  const matches = css ? deepQuery(css).filter(isVisible) : [];
  if (matches.length !== 1 || !question || reasoning.length > 0 || selectorsOf("reasoning").length === 0) return css;
  const boxes = selfAndAncestors(matches[0]).filter((box) => !contains(box, question));
  // A test id or a role is the answer's own, and a class is the renderer's.
  if (!css?.startsWith(".") || !isOneStep({ css }) || boxes.some((box) => box.getRootNode() !== blocks[0].getRootNode())) return css;
  const anchors = boxes.map((box, depth) => ({ depth, name: depth > 1 && selectorsForOnly(box).find(isOneStep)?.css }));
  const anchor = anchors.findLast(({ name }) => name);
  return anchor ? `${anchor.name} > ${"* > ".repeat(anchor.depth - 1)}${css}` : css;
}

/** @param {{css: string}} selector */
function isOneStep({ css }) {
  return !css.replace(/"[^"]*"/g, "").includes(" ");
}

/**
 * @param {Element} box
 * @param {Element[]} blocks
 */
function hasTextBeside(box, blocks) {
  const reasoning = lastScan.turn?.reasoning ?? [];
  if (!blocks.some((block) => contains(box, block))) return !isWithin(box, reasoning);
  return plainText(box, (inner) => blocks.includes(inner) || reasoning.includes(inner) || isInterface(inner)).trim() !== "";
}

/**
 * A selector for the first control that came with the end, which need not tell it from the same control under our question.
 * @param {Turn} turn
 */
function finishedSelector({ blocks, question }) {
  const end = blocks[blocks.length - 1];
  if (endSigns.controlsWhileWriting > 0) return undefined;
  /** @param {Element[]} matches */
  const fits = (matches) =>
    matches.every((match) =>
      precedes(end, match)
        ? endSigns.actionBar.some((control) => contains(match, control))
        : question && precedes(match, end) && isControl(match),
    );
  return bestSelector(endSigns.actionBar.slice(0, 3), (control) => selectorsFor(control, fits));
}

/**
 * A selector for each part of the exchange that has just ended, where the plugin's own did not find it.
 * @returns {Record<string, string | null>}
 */
export function findings() {
  scan();
  const { turn } = lastScan;
  const editor = findEditor();
  if (!turn || turn.blocks.length === 0) return {};
  /** @param {string} css */
  const shown = (css) => deepQuery(css).filter(isVisible);
  // A site that answers with a new document has discarded the selectors recorded before the send.
  if (recorded.editor.length === 0 && editor) {
    const send = identifySend(editor)?.element;
    Object.assign(recorded, { editor: selectorsForOnly(editor), send: send ? selectorsForOnly(send) : [] });
  }
  const { question, reasoning } = turn;
  /** @type {Record<string, () => string | undefined>} */
  const writers = {
    editor: () => (recorded.editor.find(({ css }) => onlyOne(shown(css)) === editor) ?? recorded.editor[0])?.css,
    send: () => (recorded.send.find(({ css }) => shown(css).length <= 1) ?? recorded.send[0])?.css,
    stop: () => recorded.stop.find(({ css }) => shown(css).length === 0)?.css,
    user_turn: () => question && bestSelector(userTurnBoxes(question, turn.blocks[0]), selectorsForOnly),
    answer: () => apartFromReasoning(answerSelector(turn), turn),
    reasoning: () =>
      reasoning[0] &&
      bestSelector(withWrappers(reasoning[0]), (box) =>
        selectorsFor(box, (matches) =>
          matches.every((match) => reasoning.some((panel) => withWrappers(panel).includes(match))),
        ),
      ),
    finished: () => finishedSelector(turn),
  };
  const isKnown = {
    stop: composer.stopIsKnown || !recorded.sawStop,
    finished: turn.finished,
    send: recorded.sendIsKnown,
    user_turn: findQuestions().length > 0,
    reasoning: allMatches("reasoning").length > 0,
  };
  const missed = Object.keys(writers).filter((part) =>
    part in isKnown ? !isKnown[/** @type {keyof isKnown} */ (part)] : healedParts.has(part),
  );
  return Object.fromEntries(missed.map((part) => [part, writers[part]() ?? null]));
}

/**
 * Our message and the boxes around it, short of the one that holds the answer too.
 * Paragraphs are left out, since a prompt may have several.
 * @param {Element} question
 * @param {Element} answer
 */
function userTurnBoxes(question, answer) {
  const boxes = selfAndAncestors(question).filter((box) => !contains(box, answer));
  const whole = boxes.filter((box) => !box.matches("p, span"));
  return whole.length > 0 ? whole : boxes;
}
