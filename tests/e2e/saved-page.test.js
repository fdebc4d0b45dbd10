// `plugin check --page` on pages of our own: it runs and fetches nothing, and reads markup that no plugin describes.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { describe, test } from 'node:test';
import katex from 'katex';
import { useWorld } from '../support/index.js';

const world = useWorld({ browser: false });
let pages = 0;

async function check(body, head = '') {
  world.home.write('state/plugins/bare.toml', 'url = "https://bare.test/"\n[selectors]\nanswer = [".reply"]');
  const file = world.home.write(`page${(pages += 1)}.html`, `<!doctype html><head>${head}</head><div class="reply">${body}</div>`);
  const { status, json, stderr } = await world.run(['plugin', 'check', 'bare', '--page', file, '--json']);
  assert.equal(status, 0, stderr);
  return json;
}

const tex = (source, output) => `<p>${katex.renderToString(source, { output })}</p>`;
const row = (top, text) => `<div class="view-line" style="top:${top}px;height:20px"><span><span>${text}</span></span></div>`;
const monaco = (rows, height) =>
  `<div class="monaco-editor" style="height:40px"><div class="view-lines" aria-hidden="true" style="height:${height}px">${rows}</div></div>`;

/** Each comes back as it was written, from its drawing alone. */
const REBUILT = [
  'e^{i\\pi} + 1 = 0',
  '\\sum_{i=1}^n \\alpha_i \\leq \\infty',
  'x \\in \\mathbb{R}, \\quad \\sin x \\neq \\left(\\frac{1}{2}\\right)^{10}',
];
const labelled = (language, ...lines) =>
  monaco(lines.map((line, i) => row(i * 20, line.replaceAll(' ', '&nbsp;'))).join(''), lines.length * 20).replace('<div', `<div data-lang="${language}"`);

const READINGS = [
  ['<pre><code>two blank lines\n\n</code></pre>', '```\ntwo blank lines\n\n\n```'],
  [labelled('makefile', 'A = b \\', '    c', 'all:', '    cc    a.c', ''), '```makefile\nA = b \\\n    c\nall:\n\tcc    a.c\n\n```'],
  [labelled('go', 'if a {', '    b := `', '    c`', '}'), '```go\nif a {\n\tb := `\n    c`\n}\n```'],
  ['<p><a href="#top">top</a><sup><a href="#fn1">1</a></sup><a href="#here">¶</a></p>', '[top](#top)<sup>1</sup>¶'],
  [`<div><div><span>Rust</span><button>Copy</button></div><pre>a\tb  \n\n  c</pre></div>`, '```rust\na\tb  \n\n  c\n```'],
  [`<div class="cm-editor"><div class="cm-gutters">1 2 3</div><div class="cm-content"><div class="cm-line">a</div><div class="cm-line"><br></div><div class="cm-line">b</div></div></div>`, '```\na\n\nb\n```'],
  [monaco(row(20, '&nbsp;&nbsp;second') + row(0, 'first'), 40), '```\nfirst\n  second\n```'],
  [tex('x_1^2 + \\frac{a}{\\sqrt{b}}', 'htmlAndMathml'), '$x_1^2 + \\frac{a}{\\sqrt{b}}$'],
  [tex('x_1^2 - y^3 + z_4 + \\frac{a}{\\sqrt{b}}', 'html'), '$x_1^2 - y^3 + z_4 + \\frac{a}{\\sqrt{b}}$'],
  ...REBUILT.map((source) => [tex(source, 'html'), `$${source}$`]),
  ['<p><math><mfrac><mi>a</mi><msup><mi>b</mi><mn>2</mn></msup></mfrac></math></p>', '$\\frac{a}{b^2}$'],
  ['<p>Ask <button>Ada</button> about <span style="font-weight:700">it</span>.<span hidden>Unseen</span><button>Share</button></p>', 'Ask Ada about **it**.'],
  ['<p><a href="javascript:alert(1)">no link</a></p>', 'no link'],
  ['<div><template shadowrootmode="open"><p>In the shadow</p></template></div>', 'In the shadow'],
  [`${'<div><span>'.repeat(200)}deep${'</span></div>'.repeat(200)}`, 'deep'],
];

describe('a saved page', { concurrency: 2 }, () => {
  test('is read by general rules', async () => {
    const { answer, incomplete } = await check(READINGS.map(([html]) => html).join(''));
    assert.deepEqual([answer, incomplete], [READINGS.map(([, markdown]) => markdown).join('\n\n'), null]);
  });

  test('with code that is only partly drawn does not pass as whole', async () => {
    assert.match((await check(monaco(row(0, 'one') + row(20, 'two'), 2000))).incomplete, /only a part/);
  });

  test('runs no script and fetches nothing', async (t) => {
    let connections = 0;
    const server = http.createServer((_request, response) => response.end()).on('connection', () => (connections += 1));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    const url = `http://127.0.0.1:${server.address().port}/`;
    const rewrite = "document.querySelector('p').textContent = 'rewritten'";
    const head = `<meta http-equiv="refresh" content="0;url=${url}"><link rel="stylesheet" href="${url}"><style>@import "${url}"; p { background: url(${url}) }</style>`;
    const body = `<p>As saved</p><script>${rewrite}</script><iframe src="${url}"></iframe><img hidden src="${url}" onerror="${rewrite}">`;
    assert.deepEqual([(await check(body, head)).answer, connections], ['As saved', 0]);
  });

  test('that is missing, or no HTML, is refused', async () => {
    for (const file of ['missing.html', world.home.write('notes.txt', 'Only words')]) {
      const { status, json } = await world.run(['plugin', 'check', 'kimi', '--page', file, '--json']);
      assert.deepEqual([status, json.error.kind], [1, 'input']);
    }
  });
});
