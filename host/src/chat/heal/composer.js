// Finds the editor and its send and stop controls by what they are and how they behave.

const EDITABLE = "textarea, input:is([type=text], :not([type])), [contenteditable]:not([contenteditable=false])";
const NO_COMPOSER_HERE = `nav, aside, search, [role=search], [role=navigation], [role=complementary], ${MD_CODE_VIEWS}`;
const PERSONAL_FIELDS = "input:is([type=password], [type=email], [type=tel], [name*=mail i], [autocomplete*=name i])";
const PRESSABLE = "button, [role=button], input:is([type=submit], [type=button], [type=image])";
/** A page may show a stand-in for its editor while it loads, so a candidate has to last this long. */
const EDITOR_GRACE_MS = 700;

const composer = {
  /** @type {{element: Element, since: number} | undefined} */
  candidate: undefined,
  /** @type {Element | undefined} */
  editor: undefined,
  /** @type {Control[]} the controls while the editor was empty, before the send */
  idle: [],
  /** @type {Control | undefined} the send control, ready to be used */
  send: undefined,
  /** Whether the plugin's own selectors have found the stop control in this turn. */
  stopIsKnown: false,
};

/**
 * A control as it was at one moment.
 * @typedef {object} Control
 * @property {Element} element
 * @property {string} face its label, caption and icon
 * @property {string} classes
 * @property {boolean} enabled
 * @property {number} opacity
 * @property {number} left
 * @property {boolean} last whether it ends the composer
 */

/** @param {Element} element */
function labelOf(element) {
  const field = /** @type {HTMLInputElement} */ (element);
  const given = ["aria-label", "placeholder", "data-placeholder", "aria-placeholder", "title"];
  const hint = element.querySelector("[data-placeholder]")?.getAttribute("data-placeholder");
  const labels = [...given.map((name) => element.getAttribute(name)), field.labels?.[0]?.textContent, hint];
  return oneLine(labels.filter(Boolean).join(" "), 200);
}

/**
 * How much `field` looks like the place where a chat is typed. Nothing, if anything says that it is another kind of field.
 * @param {Element} field
 */
function composerScore(field) {
  const box = field.getBoundingClientRect();
  const label = labelOf(field);
  // "Search chats" is a search, though a box of several lines may say "Ask or search".
  const invitesChat = WORDS.chat.test(label) && !(field.matches("input") && WORDS.search.test(label));
  const around = lineage(field);
  const isElsewhere = around.some(
    (outer) => outer.matches(NO_COMPOSER_HERE) || scene.layouts.some(({ exclude = [] }) => matchesAny(outer, exclude)),
  );
  const isOtherField =
    WORDS.otherField.test(label) ||
    (!invitesChat && (WORDS.search.test(label) || field.matches("[role=searchbox], [role=combobox]")));
  if (box.right < 0 || box.height < 10 || !isShown(field) || isElsewhere || isOtherField || isInTranscript(field)) return 0;
  if (field.matches("[readonly], [aria-hidden=true]") || field.parentElement?.isContentEditable) return 0;
  if (
    field.closest("form")?.querySelector(PERSONAL_FIELDS) ||
    around.some((outer) => outer.matches("dialog:modal, [aria-modal=true]"))
  )
    return 0;

  const controls = controlsBeside(field);
  const sends = controls.some(({ element }) => isNamedAs(element, "send"));
  if (
    !sends &&
    !invitesChat &&
    controls.some(({ element }) => WORDS.publish.test(`${labelOf(element)} ${element.textContent}`))
  )
    return 0;
  const view = field.ownerDocument.defaultView ?? window;
  const signs = [
    [2, !field.matches("input")],
    [3, invitesChat],
    [2, sends],
    [1, controls.length > 0],
    [1, controls.some(({ element, enabled }) => !enabled || (!element.textContent?.trim() && element.querySelector("svg")))],
    [1, box.width > view.innerWidth / 4],
    [1, box.bottom > view.innerHeight * 0.75 && box.top < view.innerHeight],
    [1, field.matches(":focus-within")],
  ];
  return signs.reduce((score, [weight, shows]) => score + (shows ? Number(weight) : 0), 0);
}

fallbacks.editor = () => {
  if (composer.editor?.isConnected && isShown(composer.editor)) return [composer.editor];
  const scored = deepQuery(EDITABLE).map((element) => ({ element, score: composerScore(element) }));
  const [best, next] = scored.sort((a, b) => b.score - a.score);
  if (!best || best.score < 4 || best.score - (next?.score ?? 0) < 2) return [];
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const now = performance.now();
  if (composer.candidate?.element !== best.element) composer.candidate = { element: best.element, since: now };
  // A page that redraws its composer has already shown what the real one is like.
  const isTrusted =
    composer.editor !== undefined || scene.mark !== null || now - (load?.loadEventEnd || now) > 4 * EDITOR_GRACE_MS;
  if (!isTrusted && now - composer.candidate.since < EDITOR_GRACE_MS) return [];
  return [(composer.editor = best.element)];
};

/**
 * A button, or a `div` that is dressed as one.
 * @param {Element} element
 */
function isControl(element) {
  if (element.matches(PRESSABLE)) return true;
  if (element.matches("a[href], svg, svg *") || element.childElementCount > 4) return false;
  const isDressed = /^(pointer|not-allowed)$/.test(getComputedStyle(element).cursor);
  return isDressed && startOfText(element, 60).length < 60 && !element.querySelector(PRESSABLE);
}

/**
 * The outermost controls under `root`.
 * @param {Element} root
 * @param {(element: Element) => boolean} skips
 */
function controlsIn(root, skips) {
  /** @type {Element[]} */
  const found = [];
  mdWalk(root, {
    text() {},
    enter(element) {
      if (skips(element) || getComputedStyle(element).display === "none") return false;
      if (!isControl(element)) return true;
      if (isShown(element)) found.push(element);
      return false;
    },
  });
  return found;
}

/**
 * The controls of the box that holds the editor.
 * @param {Element} editor
 * @returns {Control[]}
 */
function controlsBeside(editor) {
  const box = editor.getBoundingClientRect();
  /** @type {Element} */
  let scope = editor;
  for (const outer of lineage(editor).slice(1, 12)) {
    const fits = outer.scrollHeight - scope.scrollHeight < 160 && outer.getBoundingClientRect().height < box.height + 200;
    if (!fits || outer.matches("body, main") || (conversation.question && holds(outer, conversation.question))) break;
    scope = outer;
    if (outer.matches("form")) break;
  }
  const elements = controlsIn(scope, (element) => element === editor || element.matches(`${NO_COMPOSER_HERE}, [role=menu]`));
  return elements.map((element) => viewControl(element, element === elements.at(-1)));
}

/**
 * @param {Element} element
 * @param {boolean} last
 * @returns {Control}
 */
function viewControl(element, last) {
  const style = getComputedStyle(element);
  const icon = element.querySelector("svg, img")?.outerHTML.replace(/ (class|style|id)="[^"]*"/g, "") ?? "";
  return {
    element,
    face: [labelOf(element), element.textContent?.trim(), icon].join("|"),
    classes: element.getAttribute("class") ?? "",
    enabled: !isDisabled(element) && style.cursor !== "not-allowed" && style.pointerEvents !== "none",
    opacity: Number(style.opacity),
    left: element.getBoundingClientRect().left,
    last,
  };
}

/**
 * Whether a control's whole label, or else the name that the site's code gives it, says what it is.
 * @param {Element} control
 * @param {"send" | "stop"} purpose
 */
function isNamedAs(control, purpose) {
  const labels = [control.ariaLabel, control.getAttribute("title"), control.getAttribute("value"), control.textContent];
  const said = labels.map((label) => label?.trim()).filter((label) => label && /\p{L}/u.test(label));
  if (said.length > 0) return said.some((label) => WORDS[purpose].test(label ?? ""));
  const names = ["data-testid", "data-test-id", "id", "class"].map((name) => control.getAttribute(name)).join(" ");
  const [sends, stops] = [/(\b|_)(send|submit)(\b|_)/i.test(names), /(\b|_)stop(\b|_)/i.test(names)];
  return purpose === "stop" ? stops : sends && !stops;
}

/**
 * @template T
 * @param {T[]} candidates
 */
function onlyOne(candidates) {
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** @param {Element} editor */
function noteIdleComposer(editor) {
  if (!scene.mark && editorText(editor) === "" && findChips().length === 0) composer.idle = controlsBeside(editor);
}

/**
 * The control that our text has enabled or brought up, or else one that says that it sends.
 * @param {Element} editor
 */
function identifySend(editor) {
  const controls = controlsBeside(editor).filter(({ element, enabled }) => enabled && !isNamedAs(element, "stop"));
  /** @param {Control} control */
  const before = ({ element, face }) =>
    composer.idle.find((idle) => idle.element === element && idle.face === face) ??
    composer.idle.find((idle) => idle.face === face);
  const woken = controls.filter((control) => {
    const idle = before(control);
    return idle && (!idle.enabled || idle.opacity < control.opacity - 0.2);
  });
  const named = controls.filter(({ element }) => isNamedAs(element, "send"));
  const submits = controls.filter(({ element }) => element.matches("form [type=submit]"));
  // Many sites show a microphone until there is text. A new control that replaces none may as well be "Clear".
  const replaced = composer.idle.at(-1);
  const successors = controls.filter(
    (control) => control.last && !before(control) && replaced && !controls.some(({ face }) => face === replaced.face),
  );
  /** @param {Control[]} found */
  const harmless = (found) =>
    found.filter(({ element }) => !WORDS.otherControl.test(`${labelOf(element)} ${element.textContent}`));
  const agreed = woken.filter((control) => named.includes(control) || submits.includes(control));
  return [agreed, named, harmless(woken), harmless(submits), harmless(successors)].map(onlyOne).find(Boolean);
}

fallbacks.send = ({ editor }) => {
  if (!editor) return [];
  noteIdleComposer(editor);
  const send = editorText(editor) === "" && findChips().length === 0 ? undefined : identifySend(editor);
  // After a send that left the text in the editor, a new control there is more likely Stop.
  return send && (!scene.mark || send.face === composer.send?.face) ? [send.element] : [];
};

// A control that says that it stops, or a new one in the place of Send that is enabled though there is nothing to send.
fallbacks.stop = ({ editor }) => {
  if (!editor || !scene.mark || composer.stopIsKnown) return [];
  const controls = controlsBeside(editor).filter(({ enabled }) => enabled);
  const named = controls.filter(({ element }) => isNamedAs(element, "stop"));
  const { send, idle } = composer;
  /** @param {Control} control */
  const tookOver = ({ face, classes, left, last }) =>
    (send ? (last && send.last) || Math.abs(left - send.left) < 12 : last) &&
    !(send?.face === face && send.classes === classes) &&
    !idle.some((before) => before.enabled && before.face === face);
  const canCompare = idle.length > 0 && editorText(editor) === "";
  const stop = onlyOne(named) ?? onlyOne(canCompare ? controls.filter(tookOver) : []);
  return stop && !isNamedAs(stop.element, "send") ? [stop.element] : [];
};

/**
 * Remembers the composer as it is just before a send.
 * @param {Element} editor
 */
function noteReadyComposer(editor) {
  const send = findSend(editor);
  composer.send = controlsBeside(editor).find(({ element }) => send && (holds(element, send) || holds(send, element)));
  composer.stopIsKnown = false;
}
