// Parses a growing Markdown text into trees that a skin draws in its own markup.
import mathPlugin from '@vscode/markdown-it-katex';
import katex from 'katex';
import MarkdownIt from 'markdown-it';

const parser = new MarkdownIt().use(mathPlugin.default ?? mathPlugin);
export const CITATION = /\[\[(\d+)\]\]/g;

/** The text without its `[[1]]` citation marks. */
export const withoutCitations = (text) => text.replace(CITATION, '');

function math(tex, display) {
  const draw = (output) => katex.renderToString(tex, { output, throwOnError: false, strict: false });
  const inner = (html) => html.replace(/^<span class="katex">|<\/span>$/g, '');
  return { tag: 'math', tex, display, mathml: inner(draw('mathml')), glyphs: inner(draw('html')) };
}

function leaves(token, sources) {
  switch (token.type) {
    case 'inline':
      return toTrees(token.children, sources);
    case 'text':
      return token.content.split(CITATION).map((part, i) => (i % 2 ? { tag: 'cite', number: Number(part), ...sources[part - 1] } : part));
    case 'softbreak':
      return ['\n'];
    case 'code_inline':
      return [{ tag: 'code', children: [token.content] }];
    case 'fence':
    case 'code_block':
      return [{ tag: 'fence', language: token.info.trim(), text: token.content.replace(/\n$/, '') }];
    case 'math_inline':
      return [math(token.content, false)];
    case 'math_block':
    case 'math_inline_block':
      return [math(token.content.trim(), true)];
    case 'image':
      return [{ tag: 'img', attrs: { src: token.attrGet('src'), alt: token.content } }];
    default:
      return [{ tag: token.tag }];
  }
}

function toTrees(tokens, sources) {
  const open = [{ children: [] }];
  for (const token of tokens.filter(({ hidden }) => !hidden)) {
    const { children } = open.at(-1);
    if (token.nesting === 1) {
      open.push({ tag: token.tag, attrs: Object.fromEntries(token.attrs ?? []), children: [] });
      children.push(open.at(-1));
    } else if (token.nesting === -1) open.pop();
    else children.push(...leaves(token, sources).filter((leaf) => leaf !== ''));
  }
  return open[0].children;
}

/** Parses only the blocks that more text can still change, so that a long stream stays cheap. */
export class GrowingText {
  #settledBlocks = 0;
  #settledLength = 0;

  constructor(sources = []) {
    this.sources = sources;
  }

  /** Returns the blocks that replace those from index `from` on. */
  update(text) {
    const tail = text.slice(this.#settledLength);
    const tokens = parser.parse(tail, {});
    const change = { from: this.#settledBlocks, blocks: toTrees(tokens, this.sources) };
    const starts = tokens.filter((token) => token.level === 0 && token.nesting >= 0).map((token) => token.map[0]);
    // The last two stay open: a half-written line may yet join the list or table before it.
    if (starts.length > 2) {
      this.#settledBlocks += starts.length - 2;
      this.#settledLength += tail.split('\n', starts.at(-2)).join('\n').length + 1;
    }
    return change;
  }
}
