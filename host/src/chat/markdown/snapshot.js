// Copies an answer out of the live page as plain HTML: only what Markdown can say, and none of the site's controls.

/** @typedef {{title: string, url: string}} MdSource */
/**
 * @typedef {object} MdReading
 * @property {Partial<Record<string, string[]>>} selectors
 * @property {boolean} reasoning Whether a reasoning panel is being read, which may be folded away.
 * @property {Element[]} omitted
 * @property {Map<Element, Element>} codeFrames Each code block's outer element, and the view inside it.
 * @property {Map<string, MdSource>} sources
 * @property {string | null} incomplete
 */

const MD_CONTROLS =
  'button, select, textarea, input, [role="button"], [role="toolbar"], [role="menu"], [role="tooltip"], [role="tablist"]';
const MD_NEVER_TEXT =
  "script, style, template, noscript, svg, canvas, iframe, object, audio, video, dialog, [popover], " +
  ".sr-only, .visually-hidden, .cdk-visually-hidden, .material-icons, .material-symbols-outlined";
const MD_PROSE = "p, li, table, blockquote, h1, h2, h3, h4, h5, h6";
const MD_KEPT_TAG = /^(p|h[1-6]|[uo]l|li|blockquote|table|t[rhd]|caption|strong|b|em|i|del|s|strike|code|kbd|su[bp]|a)$/;
const MD_BLOCK_TAG = /^(div|section|article|aside|header|footer|main|figure|figcaption|details|summary|d[ltd])$/;
/** Deeper tags are left out and their text kept, because parsing deep HTML takes quadratic time. */
const MD_MAX_DEPTH = 100;

/**
 * Reads `blocks`, the elements of one answer in order, without changing the page.
 * `incomplete` says why the text is not whole, when the page draws only a part of it.
 * @param {Element[]} blocks
 * @param {Partial<Record<string, string[]>>} selectors
 * @param {Element | null} [turn] Searched for source lists that lie outside the blocks.
 * @param {Element[]} [omitted] Elements inside the blocks that are no part of the text.
 * @returns {{html: string, sources: MdSource[], incomplete: string | null}}
 */
function snapshot(blocks, selectors, turn, omitted = []) {
  /** @type {MdReading} */
  const reading = { selectors, omitted, reasoning: false, codeFrames: new Map(), sources: new Map(), incomplete: null };
  const html = blocks.map((block) => {
    reading.reasoning = mdIs(block, selectors.reasoning);
    return mdIsRawText(block) ? `<pre data-verbatim>\n${mdEscape(block.textContent ?? "")}</pre>` : mdCopy(block, reading);
  });
  for (const list of turn ? mdAll(turn, selectors.sources) : []) mdNoteSources(list, reading);
  return {
    html: html.join("<div></div>").toWellFormed(),
    sources: [...reading.sources.values()],
    incomplete: reading.incomplete,
  };
}

/**
 * Whether the site shows the model's text as it came, which is Markdown already.
 * @param {Element} block
 */
function mdIsRawText(block) {
  let holder = block;
  while (holder.childElementCount === 1 && holder.firstElementChild?.textContent === holder.textContent) {
    holder = holder.firstElementChild;
    if (!holder.matches("div, span")) return false;
  }
  if (holder.childElementCount > 0 || holder.shadowRoot || holder.matches("p, pre, code")) return false;
  return /^(pre|break-spaces)/.test(getComputedStyle(holder).whiteSpace);
}

/**
 * @param {Element} block
 * @param {MdReading} reading
 */
function mdCopy(block, reading) {
  mdFindFrames(block, reading.selectors, reading.codeFrames);
  let html = "";
  let depth = 0;
  mdWalk(block, {
    text: (text) => void (html += mdEscape(text)),
    enter(element) {
      if (element !== block && mdIsLeftOut(element, reading)) return false;
      if (element.shadowRoot) mdFindFrames(element.shadowRoot, reading.selectors, reading.codeFrames);
      const whole = mdLeaf(element, reading);
      if (whole !== null) {
        html += whole;
        return false;
      }
      const tag = depth < MD_MAX_DEPTH ? mdTag(element, reading) : null;
      if (tag) {
        depth += 1;
        html += `<${tag}${mdAttributes(element)}>`;
        return () => {
          depth -= 1;
          html += `</${tag}>`;
        };
      }
      if (!mdBreaksLine(element)) return true;
      html += "<div></div>";
      return () => void (html += "<div></div>");
    },
  });
  return html;
}

/**
 * Visits the tree as it is drawn, through open shadow roots and slots, without recursion.
 * `enter` returns false to pass over an element, or a function to call on leaving it.
 * @param {Element} root
 * @param {{text: (text: string) => void, enter: (element: Element) => boolean | (() => void)}} visitor
 */
function mdWalk(root, visitor) {
  /** @type {(Node | (() => void))[]} */
  const stack = [root];
  for (let next = stack.pop(); next; next = stack.pop()) {
    if (typeof next === "function") next();
    else if (next.nodeType === Node.TEXT_NODE) visitor.text(next.nodeValue ?? "");
    else if (next.nodeType === Node.ELEMENT_NODE) {
      const element = /** @type {Element} */ (next);
      const leave = visitor.enter(element);
      if (!leave) continue;
      if (leave !== true) stack.push(leave);
      const slotted = element.localName === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : [];
      const children = slotted.length > 0 ? slotted : [...(element.shadowRoot ?? element).childNodes];
      for (let index = children.length - 1; index >= 0; index -= 1) stack.push(children[index]);
    }
  }
}

/**
 * @param {Element} element
 * @param {MdReading} reading
 */
function mdIsLeftOut(element, reading) {
  const { selectors } = reading;
  if (mdIs(element, selectors.sources)) {
    mdNoteSources(element, reading);
    return true;
  }
  if (mdIs(element, selectors.exclude) || element.matches(MD_NEVER_TEXT)) return true;
  if (reading.omitted.includes(element) || mdIsTableBar(element)) return true;
  if (element.matches(MD_CONTROLS)) return !mdIsContentControl(element);
  if (reading.reasoning) return false;
  if (mdIs(element, selectors.reasoning)) return true;
  if (element.matches(MD_MATH) || reading.codeFrames.has(element)) return getComputedStyle(element).display === "none";
  return mdIsHidden(element) || (element.ariaHidden === "true" && !element.querySelector(`${MD_PROSE}, pre`));
}

/**
 * A control that is also text: a task's tick box, a sortable column, a clickable word in a sentence.
 * @param {Element} control
 */
function mdIsContentControl(control) {
  if (control.matches('input[type="checkbox"]')) return true;
  if (!control.matches('button, [role="button"]')) return false;
  if (control.matches("code, th") || control.parentElement?.closest("th")) return true;
  const beside = [control.previousSibling, control.nextSibling];
  const inSentence = beside.some((node) => node?.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
  return inSentence && !control.querySelector("svg, img") && /\p{L}/u.test(control.textContent ?? "");
}

/** @param {Element} element */
function mdIsHidden(element) {
  const style = getComputedStyle(element);
  if (style.display === "none") return true;
  // Visibility is inherited, and a panel that is hidden as a whole still has its text.
  const parent = element.parentElement;
  if (style.visibility === "hidden") return !parent || getComputedStyle(parent).visibility !== "hidden";
  const clipped = style.clip !== "auto" || style.clipPath !== "none" || style.overflow === "hidden";
  return style.position === "absolute" && clipped && style.width === "1px" && style.height === "1px";
}

/**
 * The HTML for an element that is read in one piece, or null for any other.
 * @param {Element} element
 * @param {MdReading} reading
 */
function mdLeaf(element, reading) {
  const view = reading.codeFrames.get(element);
  if (view) return mdCodeBlock(element, view, reading);
  if (element.matches(MD_MATH)) return mdFormula(element);
  switch (element.localName) {
    case "br":
    case "hr":
      return `<${element.localName}>`;
    case "input":
      return /** @type {HTMLInputElement} */ (element).checked ? "[x] " : "[ ] ";
    case "img": {
      const { src, alt } = /** @type {HTMLImageElement} */ (element);
      return /^https?:/.test(src) ? `<img src="${mdEscape(src)}" alt="${mdEscape(alt)}">` : mdEscape(alt);
    }
    default:
      return null;
  }
}

/**
 * @param {Element} element
 * @param {MdReading} reading
 */
function mdTag(element, { selectors }) {
  if (MD_KEPT_TAG.test(element.localName)) return element.localName;
  if (mdIs(element, selectors.bold)) return "strong";
  if (mdIs(element, selectors.italic)) return "em";
  if (element.role === "heading") return `h${/^[1-6]$/.test(element.ariaLevel ?? "") ? element.ariaLevel : 2}`;
  if (element.localName !== "span" || !element.parentElement) return null;
  const [own, around] = [getComputedStyle(element), getComputedStyle(element.parentElement)];
  if (Number(own.fontWeight) >= 600 && Number(around.fontWeight) < 600) return "strong";
  return own.fontStyle === "italic" && around.fontStyle !== "italic" ? "em" : null;
}

/** @param {Element} element */
function mdAttributes(element) {
  /** @type {(name: string, value: string | null | undefined) => string} */
  const attribute = (name, value) => (value ? ` ${name}="${mdEscape(value)}"` : "");
  switch (element.localName) {
    case "a":
      return attribute("href", mdAddress(element));
    case "ol":
      return attribute("start", element.getAttribute("start"));
    case "th":
    case "td": {
      const align = element.getAttribute("align") ?? /** @type {HTMLElement} */ (element).style.textAlign;
      const spans = ["colspan", "rowspan"].map((name) => attribute(name, element.getAttribute(name)));
      return attribute("align", align) + spans.join("");
    }
    default:
      return "";
  }
}

/** @param {Element} element */
function mdBreaksLine(element) {
  const { display } = getComputedStyle(element);
  if (MD_BLOCK_TAG.test(element.localName)) return !/^(inline|contents)/.test(display);
  // The children of a flex box all report `block`, though they stand in a row.
  const parent = element.parentElement;
  return display === "block" && (!parent || !/flex/.test(getComputedStyle(parent).display));
}

/**
 * Where a link leads, unless that is a script or a place on this page.
 * @param {Element} link
 */
function mdAddress(link) {
  const href = link.getAttribute("href")?.trim();
  if (!href || href.startsWith("#")) return null;
  return /^(javascript|data|blob|vbscript):/.test(URL.parse(href, link.baseURI)?.protocol ?? "") ? null : href;
}

/**
 * @param {Element} citation
 * @param {MdReading} reading
 */
function mdNoteSources(citation, { sources }) {
  const around = citation.closest("a[href]");
  for (const link of around ? [around] : citation.querySelectorAll("a[href]")) {
    const url = URL.parse(link.getAttribute("href") ?? "");
    if (!url || !/^https?:$/.test(url.protocol) || sources.has(url.href)) continue;
    const names = [link.getAttribute("title") ?? "", ...mdTextPieces(link)];
    const title = names.find((name) => /\p{L}/u.test(name)) ?? url.hostname;
    sources.set(url.href, { title: title.toWellFormed(), url: url.href });
  }
}

/**
 * The separate pieces of text in an element, without the captions of its controls.
 * @param {Element} root
 * @param {Element} [except]
 */
function mdTextPieces(root, except) {
  /** @type {string[]} */
  const pieces = [];
  mdWalk(root, {
    text: (text) => void (text.trim() && pieces.push(text.trim())),
    enter: (element) => element !== except && !element.matches(`${MD_CONTROLS}, ${MD_NEVER_TEXT}`),
  });
  return pieces;
}

/**
 * A selector that the browser cannot parse matches nothing.
 * @param {Element} element
 * @param {string[] | undefined} selectors
 */
function mdIs(element, selectors) {
  return (selectors ?? []).some((selector) => {
    try {
      return element.matches(selector);
    } catch {
      return false;
    }
  });
}

/**
 * @param {Element | ShadowRoot} root
 * @param {string[] | undefined} selectors
 */
function mdAll(root, selectors) {
  return (selectors ?? []).flatMap((selector) => {
    try {
      return [...root.querySelectorAll(selector)];
    } catch {
      return [];
    }
  });
}

/** @param {string} text */
function mdEscape(text) {
  return text.replace(/[&<"\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}
