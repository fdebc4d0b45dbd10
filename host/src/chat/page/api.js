// What the host calls, besides watching and entry: reading a turn, aiming at a control, and a plugin's page operations.

/** @param {Turn} turn */
function extractTurn({ blocks, reasoning, replies }) {
  const selectors = /** @type {Record<string, string[]>} */ (scene.layouts[layoutInUse] ?? {});
  const answer = snapshot(blocks, selectors, replies.at(-1), reasoning);
  const thoughts = reasoning.length > 0 ? snapshot(reasoning, { ...selectors, reasoning: [] }).html : "";
  const [model] = bestMatches("model");
  return {
    html: answer.html.toWellFormed(),
    sources: answer.sources.map(({ title, url }) => ({ title: title.toWellFormed(), url: url.toWellFormed() })),
    incomplete: answer.incomplete,
    reasoning: thoughts.toWellFormed(),
    model: model ? oneLine(/** @type {HTMLElement} */ (model).innerText || (model.ariaLabel ?? ""), 80) : "",
  };
}

/**
 * Our turn, unless it has changed since the `revision` that the host judged.
 * @param {{revision: number | null}} request
 */
function readAnswer({ revision }) {
  renew();
  return watcher.turn && (revision ?? watcher.revision) === watcher.revision ? extractTurn(watcher.turn) : null;
}

/**
 * Which selector matches each part, and the last answer. It changes nothing and needs no timers.
 * @param {{layouts: Selectors[]}} request
 */
function survey({ layouts }) {
  Object.assign(scene, { layouts, heal: false, mark: null });
  findRoots(document);
  chooseLayout();
  const found = Object.entries(layouts[layoutInUse] ?? {}).map(([part, selectors = []]) => {
    const shown = selectors.find((selector) => deepQuery(selector).some(isShown));
    return [part, shown ?? selectors.find((selector) => deepQuery(selector).length > 0) ?? null];
  });
  const turn = findLastTurn();
  return { layout: layoutInUse, found: Object.fromEntries(found), turn: turn ? extractTurn(turn) : null };
}

/** @param {"stop" | "continue" | "dismiss"} part */
function aimAt(part) {
  const finders = {
    stop: () => [findStop(findEditor())],
    continue: () => [watcher.turn?.resume],
    dismiss: () => matchesInAnyLayout("dismiss"),
  };
  return finders[part]().map((control) => control && pointOn(control)).find(Boolean) ?? null;
}

/** @param {Element} element */
function describe(element) {
  const isSecret = element.matches("input:is([type=password i], [type=hidden i], [autocomplete*=password i])");
  const shown = isShown(element);
  const attributes = [...element.attributes].filter(({ name }) => !(isSecret && name !== "type"));
  const text = element.matches(NEVER_TEXT) ? "" : shown ? /** @type {HTMLElement} */ (element).innerText : null;
  return {
    text: (text ?? plainText(element, () => false)).slice(0, 4096).toWellFormed(),
    attributes: attributes.slice(0, 64).map(({ name, value }) => [name.toWellFormed(), value.slice(0, 1024).toWellFormed()]),
    visible: shown,
  };
}

/**
 * One operation of a plugin's hook. The origin is checked here, in the same task as the reading.
 * @param {{origins: string[], action: "query" | "aim" | "focus" | "key" | "wait", selector: string, index: number,
 *   present: boolean, ms: number}} request
 */
async function operate({ origins, action, selector, index, present, ms }) {
  if (!origins.includes(location.origin)) return { denied: location.origin };
  // A selector can spell out a secret a character at a time, through the attribute that mirrors a field's text.
  const probesValues = /\[|\\/.test(selector) && /value|\\/i.test(selector) && deepQuery("input[type=password i][value]").length > 0;
  const query = () => (probesValues ? [] : deepQuery(selector));
  findRoots(document);
  if (action === "wait") {
    const end = performance.now() + ms;
    while (query().some(isShown) !== present) {
      if (performance.now() >= end) return { waiting: true };
      await nextChange(Math.min(100, end - performance.now()));
    }
  }
  if (action === "key") return deepQuery("input[type=password i]:focus").length > 0 ? { refused: "a password field has the focus" } : {};
  if (action === "query" || action === "wait") return { elements: query().slice(0, 200).map(describe) };
  const element = query()[index];
  if (!element) return { missing: true };
  if (action === "focus") /** @type {HTMLElement} */ (element).focus();
  const point = action === "aim" ? pointOn(element) : null;
  return action === "aim" && !point ? { refused: "the element is hidden or covered" } : { point };
}

/** The host has finished with this page for now. */
function leave() {
  rest();
  addedFiles.length = 0;
  upload.parts.length = 0;
}

const api = {
  ...{ watch, renew, leave, readAnswer, survey, holdsTurn },
  ...{ focusEditor, enter, aimSend, aimAt, operate },
  ...{ expectFile, beginUpload, addToUpload, giveUpload },
  ...{ nextChange, findings, redactedPage, showSavedPage },
};
