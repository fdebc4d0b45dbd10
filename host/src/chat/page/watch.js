// Watches the page and pushes a view of it to the host whenever that changes. The host does the judging.

/** A host that has not spoken for this long has died. */
const LEASE_MS = 60_000;

const watcher = {
  observer: new MutationObserver(onMutations),
  /** @type {WeakSet<Root>} */
  observed: new WeakSet(),
  /** @type {WeakMap<Node, string>} */
  texts: new WeakMap(),
  /** @type {Turn | undefined} */
  turn: undefined,
  epoch: 0,
  leaseEnds: 0,
  timer: 0,
  due: Infinity,
  lookedAt: 0,
  cost: 0,
  pushed: { view: "", turn: "", text: "" },
  /** Counts the changes to our turn. */
  revision: 0,
};

/** @param {Scene & {epoch: number}} request */
function watch({ epoch, ...given }) {
  rest();
  Object.assign(scene, given);
  Object.assign(watcher, { epoch, pushed: { view: "", turn: "", text: "" } });
  findRoots(document);
  renew();
}

/** Looks now, so that the host has the present view by the time this returns. */
function renew() {
  watcher.leaseEnds = performance.now() + LEASE_MS;
  look();
}

function rest() {
  watcher.observer.disconnect();
  clearTimeout(watcher.timer);
  Object.assign(watcher, { observed: new WeakSet(), texts: new WeakMap(), turn: undefined, due: Infinity });
  arrivals = [];
  forgetNoise();
}

/** @param {MutationRecord[]} records */
function onMutations(records) {
  const isUrgent = absorb(records) || watcher.turn?.finished;
  if (needsEveryLook()) look();
  else schedule(isUrgent ? PACE.urgent : PACE.streaming);
}

/**
 * @param {MutationRecord[]} records
 * @returns {boolean} whether anything changed but the text that is being written, and what always changes with it
 */
function absorb(records) {
  const growing = [...(watcher.turn?.blocks ?? []), ...(watcher.turn?.reasoning ?? [])];
  let isNews = false;
  for (const { target, type, attributeName, addedNodes } of records) {
    for (let at = /** @type {Node | null} */ (target); at; at = parentOf(at)) watcher.texts.delete(at);
    const block = growing.find((outer) => holds(outer, target));
    if (block && type !== "attributes") continue;
    // Words that fade in are new elements each time, so they count together.
    const [source, change] = block && block !== target ? [block, `inner ${attributeName}`] : [target, attributeName ?? ""];
    if (noteChange(source, change)) isNews = true;
    for (const node of addedNodes) {
      if (node.nodeType !== Node.ELEMENT_NODE) continue;
      findRoots(node);
      noteArrival(/** @type {Element} */ (node));
    }
  }
  return isNews;
}

/** @param {Pace} pace */
function schedule(pace) {
  const due = watcher.lookedAt + pauseAt(pace, watcher.cost, watcher.pushed.text.length);
  if (due >= watcher.due) return;
  clearTimeout(watcher.timer);
  watcher.due = due;
  watcher.timer = setTimeout(look, due - performance.now());
}

function look() {
  const started = performance.now();
  if (started > watcher.leaseEnds) return rest();
  absorb(watcher.observer.takeRecords());
  observeRoots();
  const before = watcher.pushed;
  push(takeView());
  learnNoise(watcher.pushed.view === before.view && watcher.pushed.text !== before.text);
  const lookedAt = performance.now();
  // One look that was slowed by the page's own layout must not delay the next.
  Object.assign(watcher, { lookedAt, cost: Math.min(lookedAt - started, watcher.cost * 2 + 2), due: Infinity });
  schedule(PACE.idle);
}

function observeRoots() {
  for (const root of roots) {
    const host = hostOf(root);
    if (root !== document && !host?.isConnected) {
      roots.delete(root);
      forgetSearches();
    } else if (!watcher.observed.has(root)) watcher.observer.observe(root, EVERY_CHANGE);
    watcher.observed.add(root);
  }
}

function takeView() {
  healedParts.clear();
  chooseLayout();
  const editor = findEditor();
  if (!editor) findRoots(document);
  const questions = findQuestions();
  const turn = (watcher.turn = scene.mark ? findOurTurn(scene.mark, editor, questions) : undefined);
  const text = turn ? answerText(turn) : "";
  const cover = turn?.blocks.length && !editor?.closest("[inert]") ? undefined : findCover(editor);
  const asksPassword = deepQuery("input[type=password]").some(isSignInField);
  const stop = findStop(editor);
  if (stop) listenForStopping(stop);
  const view = {
    ...followForHealing(editor, turn, text),
    layout: layoutInUse,
    loaded: document.readyState === "complete",
    status: navigationTiming()?.responseStatus ?? 0,
    composer: editor ? viewComposer(editor, turn) : null,
    stop: stop !== undefined,
    stopped: scene.mark !== null && wasStopped(scene.mark),
    busy: allMatches("busy", (sign) => !turn?.question || !precedes(sign, turn.question)).length > 0,
    covered: cover !== undefined,
    signedOut: asksPassword || matchesInAnyLayout("signed_out").length > 0,
    offersSignIn: !scene.mark && offersSignIn(),
    asksPassword,
    challenge: matchesInAnyLayout("challenge").some(hasRoom) || ((!editor || cover !== undefined) && showsHumanCheck()),
    notices: findNotices(editor, cover, turn, text),
    questions: questions.length,
    answers: turn ? 0 : findEveryBlock(questions).length + bestMatches("assistant_turn").length,
    turn: turn ? viewTurn(turn) : null,
    healed: [...healedParts],
  };
  return { view, text };
}

function offersSignIn() {
  const labels = scene.signInLabels?.map((label) => label.toLowerCase()) ?? [];
  /** @param {Element} button */
  const saysSo = (button) => labels.includes(button.textContent?.trim().toLowerCase() ?? "");
  return labels.length > 0 && deepQuery("button").some((button) => saysSo(button) && isShown(button) && !isInTranscript(button));
}

function navigationTiming() {
  return /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
}

/** @param {Element} field */
function isSignInField(field) {
  return isShown(field) && !isInTranscript(field);
}

/**
 * @param {Element} editor
 * @param {Turn | undefined} turn
 */
function viewComposer(editor, turn) {
  const send = findSend(editor);
  const draft = editorText(editor);
  const isOurs = draft !== "" && scene.mark !== null && !turn && showsPrompt(draft, scene.mark.probes);
  const field = isTextField(editor) ? /** @type {HTMLTextAreaElement} */ (editor) : null;
  return {
    plain: field !== null,
    enabled: field ? !field.disabled && !field.readOnly : /** @type {HTMLElement} */ (editor).isContentEditable,
    maxLength: field && field.maxLength >= 0 ? field.maxLength : null,
    draft: draft === "" ? "empty" : isOurs ? "ours" : "other",
    untouched: scene.mark ? inputsSoFar() === scene.mark.inputs : inputsSoFar().endsWith(" 0"),
    send: !send ? "missing" : isDisabled(send) ? "disabled" : "ready",
    chips: findChips(),
  };
}

/** @param {Turn} turn */
function viewTurn({ replies, blocks, finished, resume }) {
  return { replied: replies.length > 0, blocks: blocks.length, finished, halted: resume !== undefined };
}

/** @param {Turn} turn */
function answerText({ blocks, reasoning }) {
  const unwanted = [CONTROLS, ...selectorsOf("exclude")];
  /** @param {Element} element */
  const skips = (element) => reasoning.includes(element) || (!blocks.includes(element) && matchesAny(element, unwanted));
  return blocks.map((block) => plainText(block, skips, watcher.texts)).join("\n").trim().toWellFormed();
}

/**
 * The answer's text goes as a change to what the host has, which keeps it for when the tab is lost.
 * @param {ReturnType<typeof takeView>} taken
 */
function push({ view, text }) {
  const { pushed, epoch } = watcher;
  const now = { view: JSON.stringify(view), turn: JSON.stringify([view.turn, view.stop, view.busy]), text };
  if (now.view === pushed.view && text === pushed.text) return;
  if (now.turn !== pushed.turn || text !== pushed.text) watcher.revision += 1;
  watcher.pushed = now;
  const kept = sharedStart(pushed.text, text);
  const ageMs = Math.round(performance.now() - (navigationTiming()?.loadEventEnd || performance.now()));
  const { revision } = watcher;
  const utcOffset = -new Date().getTimezoneOffset();
  tabcouncilPush(JSON.stringify({ epoch, revision, ageMs, utcOffset, view, kept, added: text.slice(kept) }));
}

/**
 * How many UTF-16 units two texts start with alike, without splitting a character.
 * @param {string} before
 * @param {string} after
 */
function sharedStart(before, after) {
  let length = Math.min(before.length, after.length);
  for (let step = 16; !after.startsWith(before.slice(0, length)); step *= 4) length = Math.max(0, length - step);
  return /[\udc00-\udfff]/.test(after[length] ?? "") ? length - 1 : length;
}
