// Reads a code block exactly, whichever highlighter or editor library draws it.

const MD_MONACO = ".monaco-editor, [role=code]:has(textarea)";
const MD_CODE_VIEWS = `pre, .cm-editor, .CodeMirror, ${MD_MONACO}`;
const MD_CODE_LINES = ".cm-line, .CodeMirror-line, .token-line, .hljs-ln-code";
const MD_GUTTERS = ".linenumber, .react-syntax-highlighter-line-number, .line-numbers-rows, .hljs-ln-numbers, .cm-gutters";
const MD_LANGUAGE = /^[a-z][\w+#.-]{0,29}$/i;

/**
 * Notes each code block under `root`, by the outermost element that holds nothing but it and its header.
 * @param {Element | ShadowRoot} root
 * @param {MdReading["selectors"]} selectors
 * @param {MdReading["codeFrames"]} codeFrames
 */
function mdFindFrames(root, selectors, codeFrames) {
  const self = root.nodeType === Node.ELEMENT_NODE ? [/** @type {Element} */ (root)] : [];
  for (const view of [...self.filter((top) => top.matches(MD_CODE_VIEWS)), ...root.querySelectorAll(MD_CODE_VIEWS)]) {
    if (view === root || !view.parentElement?.closest(MD_CODE_VIEWS)) codeFrames.set(mdFrameOf(view, root), view);
  }
  // With no `pre`, a `code` of several lines that is drawn as a block is a code block all the same.
  for (const code of root.querySelectorAll("code:not(pre code, p code)")) {
    const drawn = getComputedStyle(code);
    const isBlock = drawn.display === "block" || (/^pre/.test(drawn.whiteSpace) && code.textContent?.includes("\n"));
    if (isBlock) codeFrames.set(mdFrameOf(code, root), code);
  }
  for (const frame of mdAll(root, selectors.code_block)) codeFrames.set(frame, frame);
}

/**
 * @param {Element} view
 * @param {Element | ShadowRoot} root
 */
function mdFrameOf(view, root) {
  let inner = view;
  while (inner !== root && inner.parentElement) {
    const outer = inner.parentElement;
    if (outer.matches(`${MD_PROSE}, td, th`) || outer.childNodes.length > 12) break;
    const others = [...outer.children].filter((child) => child !== inner);
    const content = `${MD_PROSE}, ${MD_CODE_VIEWS}, ${MD_MATH}, code, strong, em, hr, a[href]`;
    if (others.some((other) => other.matches(content) || other.querySelector(content))) break;
    const captions = mdTextPieces(outer, inner);
    if (captions.length > 0) return mdIsCodeHeader(captions, others, view) ? outer : view;
    inner = outer;
  }
  return view;
}

/**
 * A header is a few short captions that come with a control, or that name the code's own language.
 * @param {string[]} captions
 * @param {Element[]} holders
 * @param {Element} view
 */
function mdIsCodeHeader(captions, holders, view) {
  if (captions.length > 4 || captions.some((text) => text.length > 30 || /[.:：。!?]$/.test(text))) return false;
  const control = `${MD_CONTROLS}, svg`;
  if (holders.some((holder) => holder.matches(control) || holder.querySelector(control))) return true;
  return captions[0].toLowerCase() === mdDeclaredLanguage(view);
}

/**
 * A bar above or below a table, with a word or two beside its controls.
 * @param {Element} element
 */
function mdIsTableBar(element) {
  if (!element.matches("div, header, footer") || element.parentElement?.childElementCount !== 2) return false;
  const beside = [element.previousElementSibling, element.nextElementSibling];
  if (!beside.some((other) => other?.matches("table, :has(> table)")) || element.querySelector(MD_PROSE)) return false;
  return element.querySelector(`${MD_CONTROLS}, svg`) !== null && mdTextPieces(element).join("").length < 16;
}

/**
 * @param {Element} frame
 * @param {Element} view
 * @param {MdReading} reading
 */
function mdCodeBlock(frame, view, reading) {
  const { selectors } = reading;
  /** @type {(selectors: string[] | undefined) => Element | undefined} */
  const inView = (wanted) => mdAll(view, wanted).find((found) => !mdIsInDroppedCopy(found, view, reading));
  const monaco = view.matches(MD_MONACO) ? view : inView([MD_MONACO]);
  const body = monaco ?? inView(selectors.code_text) ?? inView([".cm-content", ".CodeMirror-code", "code", "pre"]);
  const text = monaco ? mdMonacoText(monaco, reading) : mdCodeText(body ?? view, reading);
  if (view.querySelector(".cm-gap, .cm-foldPlaceholder")) mdNoteCutCode(reading);
  if (!body && !view.matches(`${MD_CODE_VIEWS}, code`) && !text.trim()) mdNoteCutCode(reading);

  const label = mdAll(frame, selectors.code_language)[0]?.textContent ?? mdTextPieces(frame, body ?? view)[0] ?? "";
  const labelled = MD_LANGUAGE.test(label.trim()) ? label.trim().toLowerCase() : "";
  const language = mdDeclaredLanguage(body ?? view, frame) || labelled;
  const ended = text === "" || text.endsWith("\n") ? text : `${text}\n`;
  return `<pre><code class="language-${mdEscape(language)}">${mdEscape(ended)}</code></pre>`;
}

/**
 * Some sites draw code twice, once unseen to hold its place.
 * @param {Element} element
 * @param {Element} view
 * @param {MdReading} reading
 */
function mdIsInDroppedCopy(element, view, { selectors }) {
  for (let at = element; at !== view && at.parentElement; at = at.parentElement) {
    if (mdIs(at, selectors.exclude) || mdIsHidden(at)) return true;
  }
  return false;
}

/**
 * The language as a class or attribute gives it, on the code or around it.
 * @param {Element} body
 * @param {Element} [frame]
 */
function mdDeclaredLanguage(body, frame = body) {
  /** @type {Element | null} */
  let at = body.querySelector(":scope > code") ?? body;
  for (; at; at = at === frame ? null : at.parentElement) {
    const byClass = /(?:^|\s)lang(?:uage)?-(\S+)/.exec(at.getAttribute("class") ?? "")?.[1];
    const name = byClass ?? at.getAttribute("data-language") ?? at.getAttribute("data-lang");
    if (name && !/^(undefined|null|none)$/.test(name)) return name.toLowerCase();
  }
  return "";
}

/**
 * @param {Element} body
 * @param {MdReading} reading
 */
function mdCodeText(body, { selectors }) {
  let text = "";
  let lineOpen = false;
  let lineJustClosed = false;
  let lines = 0;
  /** @param {string} piece */
  const write = (piece) => {
    // A newline between two line elements is the same break as the end of the first.
    const fresh = lineJustClosed ? piece.replace(/^\n/, "") : piece;
    if (piece) lineJustClosed = false;
    if (fresh) lineOpen = !fresh.endsWith("\n");
    text += fresh;
  };
  mdWalk(body, {
    text: write,
    enter(element) {
      if (element === body) return true;
      if (element.localName === "br") write("\n");
      if (element.matches(`br, ${MD_CONTROLS}, ${MD_NEVER_TEXT}, ${MD_GUTTERS}`)) return false;
      const style = getComputedStyle(element);
      if (mdIs(element, selectors.exclude) || style.display === "none" || mdIsLineNumber(element, style)) return false;
      const inRow = element.parentElement && /flex|table-row/.test(getComputedStyle(element.parentElement).display);
      const stacked = /^(block|flex|table-row)$/.test(style.display) && !inRow;
      if (!stacked && !element.matches(MD_CODE_LINES) && !mdIs(element, selectors.code_line)) return true;
      if (lineOpen) write("\n");
      lineJustClosed = false;
      const [length, linesBefore] = [text.length, lines];
      return () => {
        const empty = text.length === length && lines === linesBefore;
        const added = lineOpen || empty;
        if (added) write("\n");
        lineJustClosed ||= added;
        lines += 1;
      };
    },
  });
  return text;
}

/**
 * A number that the reader cannot select, in code that they can.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function mdIsLineNumber(element, style) {
  if (style.userSelect !== "none" || !element.parentElement) return false;
  return getComputedStyle(element.parentElement).userSelect !== "none" && /^[\s\d]+$/.test(element.textContent ?? "");
}

/**
 * Monaco draws only the rows in view, in any order, and wraps a long line over several.
 * @param {Element} editor
 * @param {MdReading} reading
 */
function mdMonacoText(editor, reading) {
  /** @type {(element: Element | null | undefined, side: "top" | "height") => number} */
  const pixels = (element, side) => parseFloat(/** @type {HTMLElement | undefined} */ (element)?.style[side] ?? "");
  const rows = [...editor.querySelectorAll(".view-line, [role=presentation] > [style*=top]:has(> span > span)")];
  rows.sort((a, b) => pixels(a, "top") - pixels(b, "top"));
  const numbers = [...editor.querySelectorAll(".margin-view-overlays .line-numbers")];
  const lineStarts = new Set(numbers.map((number) => pixels(number.parentElement, "top")));

  const height = pixels(rows[0], "height");
  const top = pixels(rows[0], "top");
  const bottom = pixels(rows.at(-1), "top") + height;
  const fromFirst = top < height && Math.abs(bottom - top - rows.length * height) < height;
  const hiddenBelow = pixels(editor.querySelector(".view-lines"), "height") - bottom >= height;
  const toLast = !hiddenBelow || pixels(editor, "height") - bottom >= height;
  if (!fromFirst || !toLast || editor.querySelector(".mtkoverflow, .inline-folded")) mdNoteCutCode(reading);

  const lines = rows.map((row, index) => {
    const text = (row.textContent ?? "").replaceAll("\u00a0", " ");
    if (index === 0) return text;
    return lineStarts.size === 0 || lineStarts.has(pixels(row, "top")) ? `\n${text}` : text.trimStart();
  });
  return lines.join("");
}

/** @param {MdReading} reading */
function mdNoteCutCode(reading) {
  reading.incomplete = "the page draws only a part of a code block, so the rest cannot be read";
}
