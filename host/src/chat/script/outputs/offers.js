// Lists the outputs of a turn that has ended, and says how the host can get each.

import { BUTTONS, contains, inDocumentOrder, isWithin, matchesAny, oneLine, outermost, selfAndAncestors } from "../dom.js";
import { CONTROLS, queryAll } from "../markdown/content.js";
import { selectorsOf, settings } from "../parts.js";
import { linesOf } from "./cards.js";
import { regionOf } from "./find.js";
import { MEDIA, isLinkedPicture, isSizeable } from "./media.js";
import { finalPicture, largestSource, svgFile } from "./pictures.js";
import { CARD_WORDS } from "./words.js";
/** @import { Turn } from "../types.js" */

/**
 * The fields but `element` go to the host.
 * @typedef {object} Offer
 * @property {Element} element
 * @property {"document" | "frame" | "picture" | "drawing" | "unfinished" | "file"} from
 * @property {string} title
 * @property {string} [url] where a frame, a picture or a file is, unless only a click tells
 * @property {string} [svg] a drawing's file
 * @property {boolean} [hasDownload] whether a control in it downloads it
 * @property {boolean} [isBinary] whether its card names a type of file that is not text
 */

const TITLE_LENGTH = 120;
/** Such an address looks like one of the site's files to a selector, and leads somewhere else. */
const CHANGES_FOLDER = /[\t\n\r\\]|(^|\/)(\.|%2e){1,2}([/?#]|$)/i;

/**
 * @param {Turn} turn
 * @returns {Offer[]}
 */
export function listOffers(turn) {
  const { cards, bodies, images, all } = turn.outputs;
  const dismissed = ["exclude", "sources", "reasoning"].flatMap(selectorsOf);
  /** @param {Element} element */
  const isFree = (element) =>
    !isWithin(element, [...all, ...turn.reasoning]) && !selfAndAncestors(element).some((outer) => matchesAny(outer, dismissed));
  const region = regionOf(turn);
  /** @type {(tops: Element[], selectors: string[]) => Element[]} */
  const search = (tops, selectors) =>
    outermost(inDocumentOrder(tops.flatMap((top) => queryAll(top, selectors)).filter(isFree)));
  const documents = [...cards, ...bodies.filter((body) => !isWithin(body, cards))];
  const frames = search(region, ["iframe"]).filter((frame) => isSizeable(frame) && isOnOutputOrigin(frame));
  const offers = [
    ...[...documents, ...frames].map(documentOffer),
    ...[...images, ...search(turn.blocks, ["img, svg"]).filter(isOwnPicture)].map(imageOffer),
    ...search(region, ["a[download]", ...selectorsOf("download")]).flatMap(fileOffers),
  ];
  const order = inDocumentOrder(offers.map(({ element }) => element));
  return offers.sort((a, b) => order.indexOf(a.element) - order.indexOf(b.element));
}

/** @param {Element} frame */
function isOnOutputOrigin(frame) {
  return settings.outputOrigins?.includes(URL.parse(/** @type {HTMLIFrameElement} */ (frame).src)?.origin ?? "");
}

/**
 * A picture in the text that its Markdown would lose.
 * @param {Element} picture
 */
function isOwnPicture(picture) {
  const isBroken = picture.localName === "img" && !(/** @type {HTMLImageElement} */ (picture).naturalWidth);
  const isIcon = picture.localName === "svg" && picture.closest(CONTROLS) !== null;
  return !isBroken && !isIcon && !picture.closest("a[href^=http]") && !isLinkedPicture(picture) && isSizeable(picture);
}

/**
 * The title that a `document_title` element shows.
 * @param {Element} element
 */
export function titleIn(element) {
  return oneLine(element.getAttribute("title") ?? element.textContent ?? "", TITLE_LENGTH);
}

/**
 * @param {Element} element a card, a body or a frame
 * @returns {Offer}
 */
function documentOffer(element) {
  if (element.localName === "iframe") {
    const frame = /** @type {HTMLIFrameElement} */ (element);
    return { element, from: frame.contentDocument && !frame.src.startsWith("http") ? "document" : "frame", title: "", url: frame.src };
  }
  const [named] = queryAll(element, selectorsOf("document_title"));
  const firstLine = () => linesOf(element, (inner) => inner.matches(BUTTONS))[0] ?? linesOf(element)[0] ?? "";
  const title = named ? titleIn(named) : oneLine(firstLine(), TITLE_LENGTH);
  const hasDownload = downloadControl(element) !== undefined;
  // The title and the kind come first. What follows may be the start of the text.
  const caption = hasDownload ? linesOf(element, (inner) => inner.matches(BUTTONS)).slice(0, 2) : [];
  return { element, from: "document", title, hasDownload, isBinary: caption.some((line) => CARD_WORDS.binaryType.test(line)) };
}

/**
 * @param {Element} element
 * @returns {Offer}
 */
function imageOffer(element) {
  const picture = finalPicture(element);
  const labels = [picture, ...element.querySelectorAll("img")].map((copy) => copy?.getAttribute("alt") ?? copy?.ariaLabel);
  const title = oneLine(labels.find(Boolean) ?? "", TITLE_LENGTH);
  if (!picture) return { element, from: "unfinished", title };
  if (picture.localName === "svg") return { element, from: "drawing", title, svg: svgFile(picture) };
  const url = largestSource(/** @type {HTMLImageElement} */ (picture));
  return { element, from: "picture", title, url, hasDownload: downloadControl(element) !== undefined };
}

/**
 * A link to anywhere but the site's own origins is only something that the model wrote, and is no offer.
 * @param {Element} element
 * @returns {Offer[]}
 */
function fileOffers(element) {
  const written = element.getAttribute("href")?.trim() ?? "";
  const url = written && !written.startsWith("#") ? URL.parse(written, element.baseURI) : null;
  const isOnWeb = url !== null && /^https?:$/.test(url.protocol);
  const isSites = [location.origin, ...(settings.outputOrigins ?? [])].includes(url?.origin ?? "");
  if (!element.checkVisibility() || (isOnWeb && (!isSites || CHANGES_FOLDER.test(written)))) return [];
  const title = oneLine(element.getAttribute("download") || element.textContent?.trim() || element.ariaLabel || "", TITLE_LENGTH);
  return [{ element, from: "file", title, url: url?.protocol === "javascript:" ? undefined : url?.href }];
}

/**
 * The control in a card or an image that downloads it.
 * @param {Element} element
 * @returns {Element | undefined}
 */
export function downloadControl(element) {
  const [control] = queryAll(element, selectorsOf("download"));
  // A document's own text may have links to other files.
  return control && !queryAll(element, selectorsOf("document")).some((body) => contains(body, control)) ? control : undefined;
}

/**
 * Whether a reply with no text holds something else, so that its end can be waited for.
 * @param {Turn} turn
 */
export function holdsOutputs(turn) {
  const { cards, bodies, images } = turn.outputs;
  if (cards.length + bodies.length + images.length > 0) return true;
  const dismissed = ["exclude", "sources", "busy"].flatMap(selectorsOf);
  return (turn.replies.length > 0 ? turn.replies : regionOf(turn))
    .flatMap((top) => [...(top.matches(MEDIA) ? [top] : []), ...top.querySelectorAll(MEDIA)])
    .filter((media) => isSizeable(media) && !isWithin(media, turn.reasoning))
    .some((media) => !selfAndAncestors(media).some((outer) => matchesAny(outer, dismissed)));
}
