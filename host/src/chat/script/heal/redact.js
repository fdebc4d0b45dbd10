// A copy of the page that keeps its structure and nothing that a person wrote or that names them.

import { discoverRoots } from "../dom.js";
import { escapeHtml, walkRendered } from "../markdown/content.js";
import { settings } from "../parts.js";
import { WORDS } from "./words.js";

const NOT_COPIED = "script, style, link, meta, title, base, noscript, template, object, embed, canvas, audio, video, source";
const VOID_TAGS = /^(area|br|col|hr|img|input|track|wbr)$/;
/** Attributes whose values the site's code chooses. */
const STRUCTURAL =
  /^(class|role|type|contenteditable|tabindex|disabled|readonly|open|hidden|inert|dir|maxlength|accept|viewBox|fonticon|data-test-?id|aria-(busy|checked|disabled|expanded|haspopup|hidden|live|modal|multiline|pressed|selected))$/;
const KEPT_WORDS = ["true", "false", "user", "human", "assistant", "bot", "model", "open", "closed", "message"];

/** The page as HTML, for a bug report and for `plugin check --page`. */
export function redactedPage() {
  discoverRoots(document);
  const selectors = settings.layouts.flatMap((layout) => Object.values(layout).flat()).join(" ");
  const known = new Set([...KEPT_WORDS, ...(selectors.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])]);
  /** @param {Element} root */
  const copy = (root) => {
    let html = "";
    walkRendered(root, {
      text: (text) => void (html += text.trim() ? "text" : text.slice(0, 1)),
      enter(element) {
        if (element.matches(NOT_COPIED) || element.matches("input[type=hidden]")) return false;
        const inner = /** @type {HTMLIFrameElement} */ (element).contentDocument?.body;
        const tag =
          element.matches("iframe, frame, slot") || (element === root && root !== document.body) ? "div" : element.localName;
        html += `<${tag}${redactedAttributes(element, known)}>${inner ? copy(inner) : ""}`;
        return VOID_TAGS.test(tag) ? false : () => void (html += `</${tag}>`);
      },
    });
    return html;
  };
  const body = document.body ? copy(document.body) : "";
  return `<!doctype html>\n<html><head><meta charset="utf-8"></head>${body}</html>\n`.toWellFormed();
}

/**
 * @param {Element} element
 * @param {Set<string>} known words that may stay in any value
 */
function redactedAttributes(element, known) {
  const kept = [...element.attributes].flatMap(({ name, value }) => {
    if (!/^[a-z][\w-]*$/i.test(name)) return [];
    if (STRUCTURAL.test(name)) return [[name, value.replace(/[0-9a-f]{8}[0-9a-f-]{4,}|\d{5,}|\S+@\S+/gi, "x")]];
    if (name === "d") return [[name, value.slice(0, 20)]];
    const isLabel = /^(aria-label|placeholder)$/.test(name);
    if (isLabel && (WORDS.send.test(value) || WORDS.stop.test(value))) return [[name, value]];
    if (!isLabel && !/^(id|name|data-.*)$/.test(name)) return [];
    const words = value
      .slice(0, 200)
      .replace(/[\p{L}\p{N}]+/gu, (word) => (known.has(word.toLowerCase()) && !/^\d+$/.test(word) ? word : "x"));
    return [[name, words.replace(/[^\p{L}\p{N} :_,-]|x([ _,-]*x\b)+/gu, "x")]];
  });
  // The copy has no style sheet to say so.
  if (getComputedStyle(element).display === "none") kept.push(["style", "display:none"]);
  return kept.map(([name, value]) => ` ${name}="${escapeHtml(value)}"`).join("");
}
