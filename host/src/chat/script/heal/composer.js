// Finds the editor and its send and stop controls by what they are and how they behave.

import { findChips } from "../chips.js";
import { contains, deepQuery, isDisabled, isVisible, matchesAny, navigationTiming, selfAndAncestors } from "../dom.js";
import { editorText } from "../editor-text.js";
import { CODE_VIEWS } from "../markdown/code.js";
import { findSend, isInTranscript, settings } from "../parts.js";
import { EDITABLE, controlsIn, isNamedAs, labelOf } from "./controls.js";
import { conversation } from "./question.js";
import { WORDS } from "./words.js";
/** @import { Fallback } from "../types.js" */

/**
 * A control as it was at one moment.
 * @typedef {object} ControlState
 * @property {Element} element
 * @property {string} appearance its label, caption and icon
 * @property {string} classes
 * @property {boolean} enabled
 * @property {number} opacity
 * @property {number} left
 * @property {boolean} last whether it ends the composer
 */

const NON_COMPOSER_AREAS = `nav, aside, search, [role=search], [role=navigation], [role=complementary], ${CODE_VIEWS}`;
const PERSONAL_FIELDS = "input:is([type=password], [type=email], [type=tel], [name*=mail i], [autocomplete*=name i])";
/** A page may show a placeholder editor until its scripts start, so a candidate has to last this long. */
const EDITOR_GRACE_MS = 700;
/** This long after the load event the scripts have started, so a candidate is trusted at once. */
const PAGE_STARTED_MS = 4 * EDITOR_GRACE_MS;

export const composer = {
  /** @type {{element: Element, since: number} | undefined} */
  candidate: undefined,
  /** @type {Element | undefined} */
  editor: undefined,
  /** @type {ControlState[]} the controls while the editor was empty, before the send */
  idle: [],
  /** @type {ControlState | undefined} the send control, ready to be used */
  send: undefined,
  /** Whether the plugin's own selectors have found the stop control in this turn. */
  stopIsKnown: false,
};

/**
 * How much `field` looks like a chat's editor. Zero if anything says that it is another kind of field.
 * @param {Element} field
 */
function composerScore(field) {
  const box = field.getBoundingClientRect();
  const label = labelOf(field);
  // "Search chats" is a search, though a box of several lines may say "Ask or search".
  const invitesChat = WORDS.chat.test(label) && !(field.matches("input") && WORDS.search.test(label));
  const around = selfAndAncestors(field);
  const isElsewhere = around.some(
    (outer) => outer.matches(NON_COMPOSER_AREAS) || settings.layouts.some(({ exclude = [] }) => matchesAny(outer, exclude)),
  );
  const isOtherField =
    WORDS.otherField.test(label) ||
    (!invitesChat && (WORDS.search.test(label) || field.matches("[role=searchbox], [role=combobox]")));
  if (box.right < 0 || box.height < 10 || !isVisible(field) || isElsewhere || isOtherField || isInTranscript(field))
    return 0;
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

/** @type {Fallback} */
export const editorFallback = () => {
  if (composer.editor?.isConnected && isVisible(composer.editor)) return [composer.editor];
  const scored = deepQuery(EDITABLE).map((element) => ({ element, score: composerScore(element) }));
  const [best, next] = scored.sort((a, b) => b.score - a.score);
  if (!best || best.score < 4 || best.score - (next?.score ?? 0) < 2) return [];
  const load = navigationTiming();
  const now = performance.now();
  if (composer.candidate?.element !== best.element) composer.candidate = { element: best.element, since: now };
  // A page that redraws its composer has already shown what the real one is like.
  const isTrusted =
    composer.editor !== undefined || settings.mark !== null || now - (load?.loadEventEnd || now) > PAGE_STARTED_MS;
  if (!isTrusted && now - composer.candidate.since < EDITOR_GRACE_MS) return [];
  return [(composer.editor = best.element)];
};

/**
 * The controls of the box that holds the editor.
 * @param {Element} editor
 * @returns {ControlState[]}
 */
function controlsBeside(editor) {
  const box = editor.getBoundingClientRect();
  /** @type {Element} */
  let scope = editor;
  for (const outer of selfAndAncestors(editor).slice(1, 12)) {
    const fits = outer.scrollHeight - scope.scrollHeight < 160 && outer.getBoundingClientRect().height < box.height + 200;
    if (!fits || outer.matches("body, main") || (conversation.question && contains(outer, conversation.question))) break;
    scope = outer;
    if (outer.matches("form")) break;
  }
  const elements = controlsIn(
    scope,
    (element) => element === editor || element.matches(`${NON_COMPOSER_AREAS}, [role=menu]`),
  );
  return elements.map((element) => controlState(element, element === elements.at(-1)));
}

/**
 * @param {Element} element
 * @param {boolean} last
 * @returns {ControlState}
 */
function controlState(element, last) {
  const style = getComputedStyle(element);
  const icon = element.querySelector("svg, img")?.outerHTML.replace(/ (class|style|id)="[^"]*"/g, "") ?? "";
  return {
    element,
    appearance: [labelOf(element), element.textContent?.trim(), icon].join("|"),
    classes: element.getAttribute("class") ?? "",
    enabled: !isDisabled(element) && style.cursor !== "not-allowed" && style.pointerEvents !== "none",
    opacity: Number(style.opacity),
    left: element.getBoundingClientRect().left,
    last,
  };
}

/**
 * @template T
 * @param {T[]} candidates
 */
export function onlyOne(candidates) {
  return candidates.length === 1 ? candidates[0] : undefined;
}

/** @param {Element} editor */
export function recordIdleComposer(editor) {
  if (!settings.mark && editorText(editor) === "" && findChips().length === 0) composer.idle = controlsBeside(editor);
}

/**
 * The control that our text has enabled or brought up, or else one that says that it sends.
 * @param {Element} editor
 */
export function identifySend(editor) {
  const controls = controlsBeside(editor).filter(({ element, enabled }) => enabled && !isNamedAs(element, "stop"));
  /** @param {ControlState} control */
  const before = ({ element, appearance }) =>
    composer.idle.find((idle) => idle.element === element && idle.appearance === appearance) ??
    composer.idle.find((idle) => idle.appearance === appearance);
  const newlyEnabled = controls.filter((control) => {
    const idle = before(control);
    return idle && (!idle.enabled || idle.opacity < control.opacity - 0.2);
  });
  const named = controls.filter(({ element }) => isNamedAs(element, "send"));
  const submits = controls.filter(({ element }) => element.matches("form [type=submit]"));
  // Many sites show a microphone until there is text. A new control that replaces none may as well be "Clear".
  const replaced = composer.idle.at(-1);
  const successors = controls.filter(
    (control) =>
      control.last && !before(control) && replaced && !controls.some(({ appearance }) => appearance === replaced.appearance),
  );
  /** @param {ControlState[]} found */
  const harmless = (found) =>
    found.filter(({ element }) => !WORDS.otherControl.test(`${labelOf(element)} ${element.textContent}`));
  const agreed = newlyEnabled.filter((control) => named.includes(control) || submits.includes(control));
  return [agreed, named, harmless(newlyEnabled), harmless(submits), harmless(successors)].map(onlyOne).find(Boolean);
}

/** @type {Fallback} */
export const sendFallback = ({ editor }) => {
  if (!editor) return [];
  recordIdleComposer(editor);
  const send = editorText(editor) === "" && findChips().length === 0 ? undefined : identifySend(editor);
  // After a send that left the text in the editor, a new control there is more likely Stop.
  return send && (!settings.mark || send.appearance === composer.send?.appearance) ? [send.element] : [];
};

/**
 * A control that says that it stops, or a new one in the place of Send that is enabled though there is nothing to send.
 * @type {Fallback}
 */
export const stopFallback = ({ editor }) => {
  if (!editor || !settings.mark || composer.stopIsKnown) return [];
  const controls = controlsBeside(editor).filter(({ enabled }) => enabled);
  const named = controls.filter(({ element }) => isNamedAs(element, "stop"));
  const { send, idle } = composer;
  /** @param {ControlState} control */
  const replacesSend = ({ appearance, classes, left, last }) =>
    (send ? (last && send.last) || Math.abs(left - send.left) < 12 : last) &&
    !(send?.appearance === appearance && send.classes === classes) &&
    !idle.some((before) => before.enabled && before.appearance === appearance);
  const canCompare = idle.length > 0 && editorText(editor) === "";
  const stop = onlyOne(named) ?? onlyOne(canCompare ? controls.filter(replacesSend) : []);
  return stop && !isNamedAs(stop.element, "send") ? [stop.element] : [];
};

/**
 * Remembers the composer as it is just before a send.
 * @param {Element} editor
 */
export function recordReadyComposer(editor) {
  const send = findSend(editor);
  composer.send = controlsBeside(editor).find(({ element }) => send && (contains(element, send) || contains(send, element)));
  composer.stopIsKnown = false;
}
