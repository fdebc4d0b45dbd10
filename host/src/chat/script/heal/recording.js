// Records selectors during an exchange, for the parts that will be gone or changed by its end.

import { bestMatches, findSend, findStop, settings } from "../parts.js";
import { selectorsForOnly } from "./selectors.js";
/** @import { Candidate } from "./selectors.js" */

export const recorded = {
  /** @type {Candidate[]} */
  editor: [],
  /** @type {Candidate[]} */
  send: [],
  /** @type {Candidate[]} */
  stop: [],
  /** @type {Element | undefined} a copy of the send control, which no selector for stop may match */
  readySend: undefined,
  sendIsKnown: false,
  sawStop: false,
};

/** @param {Element} editor */
export function recordComposerSelectors(editor) {
  const send = findSend(editor);
  Object.assign(recorded, {
    editor: selectorsForOnly(editor),
    send: send ? selectorsForOnly(send) : [],
    stop: [],
    sawStop: false,
    sendIsKnown: send !== undefined && bestMatches("send").includes(send),
    readySend: send?.cloneNode(true),
  });
}

/** @param {Element} editor */
export function recordStopSelectors(editor) {
  const stop = settings.mark && recorded.stop.length === 0 ? findStop(editor) : undefined;
  if (!stop) return;
  recorded.sawStop = true;
  /** @param {Candidate} name */
  const fitsSendToo = ({ css }) => recorded.readySend?.matches(css.replace(/^.* (?=(?:[^"]*"[^"]*")*[^"]*$)/, ""));
  recorded.stop = selectorsForOnly(stop).filter((name) => !fitsSendToo(name));
}
