// The entry module. Its exports are the functions that the host calls.

import { answerFallback } from "./heal/answer.js";
import { editorFallback, sendFallback, stopFallback } from "./heal/composer.js";
import { questionFallback } from "./heal/question.js";
import { setFallbacks } from "./parts.js";

export { expectFile } from "./chips.js";
export { aimAt, leave, readAnswer, survey } from "./commands.js";
export { nextChange } from "./dom.js";
export { aimSend, enter, focusEditor } from "./entry.js";
export { findings } from "./heal/findings.js";
export { redactedPage } from "./heal/redact.js";
export { modelLabel } from "./model-label.js";
export { readLiveText } from "./live-text.js";
export { markNextTurn } from "./our-question.js";
export { inspect } from "./inspection.js";
export { offerElement } from "./outputs/current.js";
export { readDocument, readThisFrame } from "./outputs/documents.js";
export { nextPiece, pressDownload, startTransfer } from "./outputs/downloads.js";
export { operate } from "./plugin-operations.js";
export { showSavedPage } from "./saved-page.js";
export { holdsTurn, requestsEndedSince } from "./turn.js";
export { addToUpload, beginUpload, giveUpload } from "./upload.js";
export { renew, watch } from "./watch.js";

setFallbacks({
  editor: editorFallback,
  send: sendFallback,
  stop: stopFallback,
  user_turn: questionFallback,
  answer: answerFallback,
});
