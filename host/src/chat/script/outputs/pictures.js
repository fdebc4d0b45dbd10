// Picks the final form of a generated image from the copies that a page draws, and says when that has come.

import { selfAndAncestors } from "../dom.js";
import { isSizeable, showsProgress, stillnessTimer } from "./media.js";

/** The last unfinished frame can outstay the site's finished mark by a moment. */
const SETTLE_MS = 1000;
/** With no such mark, or with copies that differ, only time tells. Unfinished frames follow each other faster than this. */
const SETTLE_UNMARKED_MS = 4000;
/** An image that has shown no progress for this long is not going to be finished. */
const GIVE_UP_MS = 90_000;

const stillFor = stillnessTimer();

/**
 * @param {Element} image
 * @param {string} tag
 */
function partsOf(image, tag) {
  return image.matches(tag) ? [image] : [...image.querySelectorAll(tag)];
}

/**
 * The copies that are neither blurred nor faded, largest first.
 * @param {Element} image
 */
function sharpCopies(image) {
  /** @param {Element} layer */
  const veils = (layer) => {
    const { filter, opacity, display } = getComputedStyle(layer);
    return Number(/blur\(([\d.]+)/.exec(filter)?.[1] ?? 0) >= 1 || Number(opacity) < 0.5 || display === "none";
  };
  const copies = /** @type {HTMLImageElement[]} */ (partsOf(image, "img[src]"));
  const box = image.localName === "img" ? (image.parentElement ?? image) : image;
  const sharp = copies.filter((copy) => !selfAndAncestors(copy).some((layer) => box.contains(layer) && veils(layer)));
  return sharp.sort((a, b) => b.naturalWidth - a.naturalWidth || Number(b.alt !== "") - Number(a.alt !== ""));
}

/**
 * The `img` or `svg` that is the finished picture, if there is one yet.
 * @param {Element} image
 * @returns {Element | undefined}
 */
export function finalPicture(image) {
  if (showsProgress(image)) return undefined;
  if (partsOf(image, "img").length > 0) return sharpCopies(image)[0];
  const drawings = partsOf(image, "svg").filter((drawing) => isSizeable(drawing) || drawing.querySelector("text, foreignObject"));
  return drawings.sort((a, b) => b.innerHTML.length - a.innerHTML.length)[0];
}

/**
 * Whether the site may yet replace one of these images.
 * @param {Element[]} images
 * @param {boolean} isMarkedFinished
 */
export function areImagesChanging(images, isMarkedFinished) {
  if (images.length === 0) return false;
  const pictures = images.map(finalPicture);
  const addresses = images.map((image) => [...new Set(sharpCopies(image).map((copy) => copy.src))]);
  const stillMs = stillFor(JSON.stringify([pictures.map(Boolean), addresses]));
  if (pictures.includes(undefined)) return stillMs < GIVE_UP_MS;
  if (addresses.flat().length === 0) return false;
  return stillMs < (isMarkedFinished && addresses.every(({ length }) => length < 2) ? SETTLE_MS : SETTLE_UNMARKED_MS);
}

/**
 * The address of the largest size that the page offers.
 * @param {HTMLImageElement} picture
 */
export function largestSource({ src, srcset, baseURI }) {
  const sizes = [...srcset.matchAll(/([^\s,]\S*)\s+([\d.]+)[wx]/g)].sort((a, b) => Number(b[2]) - Number(a[2]));
  return (sizes[0] && URL.parse(sizes[0][1], baseURI)?.href) ?? src;
}

/**
 * A drawing as an SVG file, with nothing in it that could run.
 * @param {Element} drawing
 */
export function svgFile(drawing) {
  const copy = /** @type {Element} */ (drawing.cloneNode(true));
  for (const active of copy.querySelectorAll("script, iframe, object, embed, set, animate")) active.remove();
  for (const element of [copy, ...copy.querySelectorAll("*")]) {
    for (const attribute of [...element.attributes]) {
      const isScript = /^on/i.test(attribute.name) || URL.parse(attribute.value)?.protocol === "javascript:";
      if (isScript) element.removeAttributeNode(attribute);
    }
  }
  return new XMLSerializer().serializeToString(copy).toWellFormed();
}
