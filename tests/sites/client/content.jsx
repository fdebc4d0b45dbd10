// Turns parsed Markdown into markup. A skin's `marks` replace these defaults, tag by tag.

const raw = (html) => ({ dangerouslySetInnerHTML: { __html: html } });
const escapeHtml = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Where a site's KaTeX keeps the TeX: in an annotation, as bare text after the MathML, or nowhere. */
const MATHML = {
  annotation: ({ mathml }) => mathml,
  text: ({ mathml, tex }) => mathml.replace(/<annotation.*<\/annotation>/s, () => escapeHtml(tex)).replace(/<\/?semantics>/g, ''),
  none: () => null,
};

export function Katex({ node, source = 'annotation' }) {
  const mathml = MATHML[source](node);
  const html = `<span class="katex">${mathml ? `<span class="katex-mathml">${mathml}</span>` : ''}${node.glyphs}</span>`;
  return <span {...raw(node.display ? `<span class="katex-display" style="display:block">${html}</span>` : html)} />;
}

/** Code split into spans, as a highlighter leaves it. */
export const highlight = (text, className = 'token') =>
  text.split(/("[^"\n]*")/).map((piece, i) => (i % 2 ? <span class={`${className} string`}>{piece}</span> : piece));

export const languageClass = ({ language }) => (language ? `language-${language}` : null);

const DEFAULTS = {
  fence: (node) => <pre><code class={languageClass(node)}>{highlight(node.text)}</code></pre>,
  math: (node) => <Katex node={node} />,
  cite: (node) => <sup><a href={node.url} title={node.title}>{node.number}</a></sup>,
};

function drawNode(node, marks) {
  if (typeof node === 'string') return node;
  const children = node.children?.map((child) => drawNode(child, marks)) ?? [];
  const mark = marks[node.tag] ?? DEFAULTS[node.tag];
  return mark ? mark(node, children) : { tag: node.tag, props: node.attrs ?? {}, children };
}

export function drawBlock(block, marks = {}) {
  const tree = drawNode(block, marks);
  return { ...tree, props: { ...tree.props, content: true } };
}
