// Takes over the downloads that our clicks start in this tab, and passes a file's bytes to the host in pieces.
// The browser's own download settings cover every tab of a profile, so they are left alone.

import { BUTTONS, isVisible } from "../dom.js";
import { offerAt } from "./current.js";
import { downloadControl } from "./offers.js";

/** @typedef {{url: string, name: string}} Download */

/** A site may have to build the file, or an image's full size, before its download starts. */
const START_TIMEOUT_MS = 20_000;
/** Shorter than the host's patience with a call, so that a stalled server is not taken for a hung page. */
const STALL_TIMEOUT_MS = 25_000;
/** Small enough that other tabs' commands do not queue behind one for long. */
const PIECE_BYTES = 512 * 1024;
/** Tells `same-tab.js` to put the page's own functions back. */
const END_EVENT = "tabcouncil-downloads-end";

const guard = {
  /** @type {AbortController | undefined} */
  active: undefined,
  /** @type {Download | undefined} the download that has started since the last click */
  caught: undefined,
  onCaught: () => {},
  /** A click of ours has not had its download yet. */
  isOwed: false,
};

const transfer = {
  abort: new AbortController(),
  /** @type {{url: string, response: Promise<Response | undefined>} | undefined} */
  early: undefined,
  /** @type {ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>> | undefined} */
  reader: undefined,
  /** @type {Blob} what has been read and not yet passed on */
  buffered: new Blob(),
};

/** Call before any click that may start a download. */
export function expectDownload() {
  guard.caught = undefined;
  if (guard.active) return;
  const { signal } = (guard.active = new AbortController());
  // Whether by a link, in the page or not, or by a new address, a download begins as a navigation.
  /** @type {any} */ (window).navigation.addEventListener("navigate", onNavigate, { signal });
  const frames = new MutationObserver(onFramesAdded);
  frames.observe(document, { subtree: true, childList: true });
  signal.addEventListener("abort", () => frames.disconnect());
}

export function caughtDownload() {
  return guard.caught;
}

/** @param {Event & {destination: {url: string, sameDocument: boolean}, downloadRequest: string | null, navigationType: string}} event */
function onNavigate(event) {
  const isDownload = event.downloadRequest !== null || !event.destination.sameDocument;
  if (!isDownload || !event.cancelable || !/push|replace/.test(event.navigationType)) return;
  event.preventDefault();
  take({ url: event.destination.url, name: event.downloadRequest ?? "" });
}

/** @param {MutationRecord[]} records */
function onFramesAdded(records) {
  for (const frame of records.flatMap((record) => [...record.addedNodes])) {
    if (!(guard.isOwed && frame instanceof HTMLIFrameElement && frame.src.startsWith("http"))) continue;
    if (isVisible(frame) && frame.clientHeight > 1) continue;
    frame.remove();
    take({ url: frame.src, name: "" });
  }
}

/** @param {Download} download */
function take(download) {
  // The page may revoke a blob's address as soon as its click returns.
  if (download.url.startsWith("blob:")) transfer.early = { url: download.url, response: fetch(download.url).catch(() => undefined) };
  Object.assign(guard, { caught: { url: download.url, name: download.name.toWellFormed() }, isOwed: false });
  guard.onCaught();
}

/**
 * Clicks the control that downloads an output.
 * @param {{index: number}} request
 * @returns {Promise<Download | null>} null if no download starts
 */
export async function pressDownload({ index }) {
  const offer = offerAt(index);
  const control = offer?.from === "file" ? offer.element : offer && downloadControl(offer.element);
  if (!control) return null;
  expectDownload();
  guard.isOwed = true;
  const caught = new Promise((resolve) => (guard.onCaught = () => resolve(undefined)));
  const target = control.matches(`a, ${BUTTONS}`) ? control : (control.querySelector(`a, ${BUTTONS}`) ?? control);
  // A click from a script reaches a control that shows only under the pointer, and lets the page open no window.
  /** @type {HTMLElement} */ (target).click();
  await within(START_TIMEOUT_MS, caught);
  return guard.caught ?? null;
}

/** Gives the tab back. A download that we asked for and that has not come is still kept from the person's folder. */
export function endDownloads() {
  transfer.abort.abort();
  Object.assign(transfer, { early: undefined, reader: undefined, buffered: new Blob() });
  const { active } = guard;
  const end = () => {
    active?.abort();
    Object.assign(guard, { active: undefined, caught: undefined, isOwed: false, onCaught() {} });
    transfer.early = undefined;
    dispatchEvent(new Event(END_EVENT));
  };
  if (!active || !guard.isOwed) return end();
  guard.onCaught = end;
  // From the person's first touch on, a download is theirs.
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, end, { capture: true, signal: active.signal });
}

/**
 * @template T
 * @param {number} ms
 * @param {Promise<T>} work
 * @returns {Promise<T | undefined>} undefined if it fails, or takes longer
 */
async function within(ms, work) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, ms)));
  const result = await Promise.race([work.catch(() => undefined), late]);
  clearTimeout(timer);
  return result;
}

/**
 * Asks for a file with the page's own session.
 * @param {{url: string}} request
 * @returns {Promise<{status: number, headers: Record<string, string>} | null>} null if a script may not have it
 */
export async function startTransfer({ url }) {
  transfer.abort.abort();
  const { signal } = (transfer.abort = new AbortController());
  const credentials = URL.parse(url)?.origin === location.origin ? "same-origin" : "include";
  const asked = transfer.early?.url === url ? transfer.early.response : fetch(url, { signal, credentials });
  const response = await within(STALL_TIMEOUT_MS, asked);
  Object.assign(transfer, { early: undefined, reader: response?.body?.getReader(), buffered: new Blob() });
  if (!response) return null;
  const wanted = ["content-type", "content-length", "content-disposition"];
  return { status: response.status, headers: Object.fromEntries(wanted.map((name) => [name, response.headers.get(name) ?? ""])) };
}

/**
 * The next bytes, in base64.
 * @returns {Promise<string | null>} empty at the end, and null if the transfer broke off
 */
export async function nextPiece() {
  if (transfer.buffered.size === 0 && transfer.reader) {
    const read = await within(STALL_TIMEOUT_MS, transfer.reader.read());
    if (!read) return null;
    if (read.done) return "";
    transfer.buffered = new Blob([read.value]);
    if (transfer.buffered.size === 0) return nextPiece();
  }
  const piece = transfer.buffered.slice(0, PIECE_BYTES);
  transfer.buffered = transfer.buffered.slice(PIECE_BYTES);
  const encoder = new FileReader();
  const encoded = new Promise((resolve) => (encoder.onloadend = resolve));
  encoder.readAsDataURL(piece);
  await encoded;
  return typeof encoder.result === "string" ? (encoder.result.split(",")[1] ?? "") : null;
}
