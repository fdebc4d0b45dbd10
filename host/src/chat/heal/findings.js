// Turns the parts that were found during one exchange into selectors, for `plugin repair` and `plugin learn`.

/** Selectors for parts that will be gone, or changed, by the end of the exchange. */
const studied = {
  /** @type {Name[]} */
  editor: [],
  /** @type {Name[]} */
  send: [],
  /** @type {Name[]} */
  stop: [],
  /** @type {Element | undefined} a copy of the send control, which no selector for stop may match */
  readySend: undefined,
  sendIsKnown: false,
};

/** @param {Element} editor */
function studyComposer(editor) {
  const send = findSend(editor);
  Object.assign(studied, {
    editor: selectorsForOnly(editor),
    send: send ? selectorsForOnly(send) : [],
    stop: [],
    sendIsKnown: send !== undefined && bestMatches("send").includes(send),
    readySend: send?.cloneNode(true),
  });
}

/** @param {Element} editor */
function studyStop(editor) {
  const stop = scene.mark && studied.stop.length === 0 ? findStop(editor) : undefined;
  if (!stop) return;
  /** @param {Name} name */
  const fitsSendToo = ({ css }) => studied.readySend?.matches(css.replace(/^.* (?=(?:[^"]*"[^"]*")*[^"]*$)/, ""));
  studied.stop = selectorsForOnly(stop).filter((name) => !fitsSendToo(name));
}

/**
 * `element`, and the boxes around it that add no text and no control.
 * @param {Element} element
 */
function withWrappers(element) {
  const line = lineage(element).slice(0, 8);
  const size = (/** @type {Element} */ box) => `${box.textContent?.trim().length} ${box.querySelectorAll(PRESSABLE).length}`;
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
    ...(blocks.length > 1 && question && !holds(whole, question) ? withWrappers(whole) : []),
  ];
  /** @param {Element[]} matches */
  const isAnswer = (matches) =>
    blocks.every((block) => isWithin(block, matches)) &&
    matches.every((match) => isWithin(match, blocks) || !hasTextBeside(match, blocks));
  return bestSelector(
    boxes.filter((box) => !box.matches(`p, ${RICH}`)),
    (box) => selectorsFor(box, isAnswer),
  );
}

/**
 * @param {Element} box
 * @param {Element[]} blocks
 */
function hasTextBeside(box, blocks) {
  const reasoning = watcher.turn?.reasoning ?? [];
  if (!blocks.some((block) => holds(box, block))) return !isWithin(box, reasoning);
  return plainText(box, (inner) => blocks.includes(inner) || reasoning.includes(inner) || isFurniture(inner)).trim() !== "";
}

/**
 * A selector for the first control that came with the end, which need not tell it from its twin under our question.
 * @param {Turn} turn
 */
function finishedSelector({ blocks, question }) {
  const end = blocks[blocks.length - 1];
  if (ending.controlsWhileWriting > 0) return undefined;
  /** @param {Element[]} matches */
  const fits = (matches) =>
    matches.every((match) =>
      precedes(end, match)
        ? ending.actionBar.some((control) => holds(match, control))
        : question && precedes(match, end) && isControl(match),
    );
  return bestSelector(ending.actionBar.slice(0, 3), (control) => selectorsFor(control, fits));
}

/**
 * A selector for each part of the exchange that has just ended, where the plugin's own did not find it.
 * @returns {Record<string, string | null>}
 */
function findings() {
  look();
  const { turn } = watcher;
  const editor = findEditor();
  if (!turn || turn.blocks.length === 0) return {};
  /** @param {string} css */
  const shown = (css) => deepQuery(css).filter(isShown);
  // A site that answers with a new document has taken our notes with the old one.
  if (studied.editor.length === 0 && editor) {
    const send = identifySend(editor)?.element;
    Object.assign(studied, { editor: selectorsForOnly(editor), send: send ? selectorsForOnly(send) : [] });
  }
  const { question, reasoning } = turn;
  /** @type {Record<string, () => string | undefined>} */
  const writers = {
    editor: () => (studied.editor.find(({ css }) => onlyOne(shown(css)) === editor) ?? studied.editor[0])?.css,
    send: () => (studied.send.find(({ css }) => shown(css).length <= 1) ?? studied.send[0])?.css,
    stop: () => studied.stop.find(({ css }) => shown(css).length === 0)?.css,
    user_turn: () => question && bestSelector(userTurnBoxes(question, turn.blocks[0]), selectorsForOnly),
    answer: () => answerSelector(turn),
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
    stop: composer.stopIsKnown,
    finished: turn.finished,
    send: studied.sendIsKnown,
    user_turn: findQuestions().length > 0,
    reasoning: allMatches("reasoning").length > 0,
  };
  const missed = Object.keys(writers).filter((part) =>
    part in isKnown ? !isKnown[/** @type {keyof isKnown} */ (part)] : healedParts.has(part),
  );
  return Object.fromEntries(missed.map((part) => [part, writers[part]() ?? null]));
}

/**
 * Our message and the boxes around it, short of the one that holds the answer too. A paragraph is none: a prompt may have several.
 * @param {Element} question
 * @param {Element} answer
 */
function userTurnBoxes(question, answer) {
  const boxes = lineage(question).filter((box) => !holds(box, answer));
  const whole = boxes.filter((box) => !box.matches("p, span"));
  return whole.length > 0 ? whole : boxes;
}
