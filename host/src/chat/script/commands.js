// Short commands from the host: read the answer, survey the selectors, find where to click, and leave the page.

import { addedFiles } from "./chips.js";
import { clickPoint, deepQuery, discoverRoots, isVisible } from "./dom.js";
import { snapshot } from "./markdown/snapshot.js";
import { modelLabel } from "./model-label.js";
import { endDownloads } from "./outputs/downloads.js";
import { takeInventory } from "./outputs/inventory.js";
import { chooseLayout, findEditor, findStop, layoutIndex, matchesInAnyLayout, settings } from "./parts.js";
import { findLastTurn, lastScan } from "./turn.js";
import { discardUpload } from "./upload.js";
import { renew, stopWatching, watcher } from "./watch.js";
/** @import { Selectors, Turn } from "./types.js" */

/**
 * @param {Turn} turn
 * @param {boolean} isSaved whether the page is only looked at
 */
function extractTurn(turn, isSaved) {
  const { blocks, reasoning, replies } = turn;
  const { inventory, notText } = takeInventory(turn, isSaved);
  const selectors = /** @type {Record<string, string[]>} */ (settings.layouts[layoutIndex()] ?? {});
  const answer = snapshot(blocks, selectors, replies.at(-1), [...reasoning, ...notText]);
  const thoughts = reasoning.length > 0 ? snapshot(reasoning, { ...selectors, reasoning: [] }).html : "";
  return {
    html: answer.html.toWellFormed(),
    sources: answer.sources.map(({ title, url }) => ({ title: title.toWellFormed(), url: url.toWellFormed() })),
    incomplete: answer.incomplete,
    inventory,
    reasoning: thoughts.toWellFormed(),
    model: modelLabel(),
  };
}

/**
 * Our turn, unless it has changed since the `revision` that the host judged.
 * @param {{revision: number | null}} request
 */
export function readAnswer({ revision }) {
  renew();
  return lastScan.turn && (revision ?? watcher.revision) === watcher.revision ? extractTurn(lastScan.turn, false) : null;
}

/**
 * Which selector matches each part, and the last answer. It changes nothing and needs no timers.
 * @param {{layouts: Selectors[]}} request
 */
export function survey({ layouts }) {
  Object.assign(settings, { layouts, heal: false, mark: null });
  discoverRoots(document);
  chooseLayout();
  const found = Object.entries(layouts[layoutIndex()] ?? {}).map(([part, selectors = []]) => {
    const shown = selectors.find((selector) => deepQuery(selector).some(isVisible));
    return [part, shown ?? selectors.find((selector) => deepQuery(selector).length > 0) ?? null];
  });
  const turn = findLastTurn();
  return { layout: layoutIndex(), found: Object.fromEntries(found), turn: turn ? extractTurn(turn, true) : null };
}

/** @param {"stop" | "continue" | "dismiss"} part */
export function aimAt(part) {
  const finders = {
    stop: () => [findStop(findEditor())],
    continue: () => [lastScan.turn?.resume],
    dismiss: () => matchesInAnyLayout("dismiss"),
  };
  return (
    finders[part]()
      .map((control) => control && clickPoint(control))
      .find(Boolean) ?? null
  );
}

/** The host has finished with this page for now. */
export function leave() {
  stopWatching();
  addedFiles.length = 0;
  discardUpload();
  endDownloads();
}
