// Every provider, on every layout: the prompt arrives intact, and the page alone gives back the Markdown that was written.
import assert from 'node:assert/strict';
import MarkdownIt from 'markdown-it';
import { testBySite } from '../support/by-site.js';
import { LAYOUTS, OPT_IN_LAYOUTS, useWorld } from '../support/index.js';

const world = useWorld({ reset: false });

const PROMPT = `## Not a heading

- not a list, *not italic*, **not bold**, \`not code\`
1. snake_case_name <b>&amp;</b> $HOME \\n "quotes"


\`\`\`python
def f():
    return {"a": 1}
\tafter a tab
\`\`\`
中文，日本語、한국어 😀 👩‍👩‍👧 é
The end.`;

const CODE = `def greet(name):\n\n    # <b> & "quotes"\n    return f"Hello, {name}!"  # *not* \`styled\``;

const ANSWER = `## Findings

Some **bold**, some *italic*, \`inline_code\` and [a link](https://example.org/a?b=1). 中文 😀

\`\`\`python
${CODE}
\`\`\`

| Name | Value |
|---|---|
| alpha | 1 |
| beta | **2** |

1. First
   - nested
   - also nested
2. Second

> A quotation.

That is all.`;

const MATH = 'Euler wrote $e^{i\\pi} + 1 = 0$ once.\n\n$$\n\\frac{a}{b}\n$$\n\nThat is all.';
const SOURCES = [{ url: 'https://example.org/source', title: 'Example source' }];
const SHOWS_SOURCES = ['gemini/default', 'chatgpt/old', 'claude/old', 'qwen/studio', 'kimi/default', 'deepseek/default', 'perplexity/old'];
const EVERY_LAYOUT = [...LAYOUTS, ...OPT_IN_LAYOUTS];
const FROM_THE_PAGE = { transport: 'unknown' };

const html = (markdown) => new MarkdownIt().render(markdown);
const count = (text, part) => text.split(part).length - 1;

async function answerTo(site, prompt) {
  const { status, step, stderr } = await world.ask(site.name, prompt);
  assert.equal(status, 0, stderr);
  assert.deepEqual(site.received.map(({ text }) => text), [prompt]);
  assert.deepEqual([step.provider_used, step.trust, step.healed], [site.name, 'FULL', false]);
  assert.deepEqual(site.touched, []);
  return step;
}

async function keepsFormatting(site) {
  await site.set(FROM_THE_PAGE);
  site.reply({ text: ANSWER, ms: 300 });
  const step = await answerTo(site, PROMPT);
  assert.equal(html(step.answer), html(ANSWER));
  assert.ok(step.answer.includes(CODE));
  assert.ok(step.url.includes(site.received[0].chat), `${step.url} is not the chat's lasting address`);
}

async function keepsFormulas(site) {
  await site.set(FROM_THE_PAGE);
  site.reply(MATH);
  const { answer } = await answerTo(site, 'What did Euler write?');
  assert.match(answer, /^Euler wrote \$.+\$ once\.\n[^]*\nThat is all\.$/);
  assert.deepEqual([count(answer, 'e^{i\\pi} + 1 = 0'), count(answer, '\\frac{a}{b}')], [1, 1], answer);
}

async function listsSources(site) {
  await site.set(FROM_THE_PAGE);
  site.reply({ text: 'Water boils at 100 °C.[[1]]', sources: SOURCES });
  const step = await answerTo(site, 'When does water boil?');
  assert.equal(step.answer, 'Water boils at 100 °C.');
  assert.deepEqual(step.sources.map(({ url }) => url), [SOURCES[0].url]);
}

/** Longer than any paste that a site keeps in its editor. */
async function takesLongPrompt(site) {
  const line = (n) => `${'  '.repeat(n % 3)}line ${n} of a long prompt, with *stars* and 中文`;
  const prompt = Array.from({ length: 600 }, (_, n) => line(n)).join('\n');
  assert.equal((await answerTo(site, prompt)).answer, site.received[0].answer);
}

const firstOfSite = ({ site, layout }) => EVERY_LAYOUT.find((each) => each.site === site).layout === layout;

testBySite('providers', world, EVERY_LAYOUT.flatMap((each) => [
  { ...each, name: 'a formatted prompt and answer stay intact', run: keepsFormatting },
  // Kimi's page holds no TeX.
  each.site !== 'kimi' && { ...each, name: 'each formula is its TeX, once', run: keepsFormulas },
  SHOWS_SOURCES.includes(`${each.site}/${each.layout}`) && { ...each, name: 'sources are apart from the answer', run: listsSources },
  firstOfSite(each) && { ...each, name: 'a long prompt arrives whole', run: takesLongPrompt },
].filter(Boolean)));
