// Real saved pages, read by `plugin check --page`. They belong to others, so they are not part of the repository.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import MarkdownIt from 'markdown-it';
import { ROOT, useWorld } from '../support/index.js';

const FOLDER = path.resolve(ROOT, process.env.TABCOUNCIL_CAPTURES ?? '../shared/captures');
const world = useWorld({ browser: false });

const collapse = (text) => text.replace(/\s+/g, ' ');

/** The answer as a reader of its Markdown would see it. */
function read(markdown) {
  const tokens = new MarkdownIt({ html: true }).parse(markdown, {});
  const textOf = (token) => token.children?.map(textOf).join('') ?? (token.type.endsWith('break') ? ' ' : token.content);
  const fences = tokens.filter(({ type }) => type === 'fence');
  return {
    text: collapse(tokens.map(textOf).join(' ')),
    code: fences.map(({ info, content }) => ({ lang: info, first_line: content.trim().split('\n')[0].trim() })),
    tables: tokens.filter(({ type }) => type === 'table_open').length,
  };
}

/** What these pages hold beside their text, and what cannot be read without the live page. All others have neither. */
const NOT_PLAIN = {
  'claude/artifact-card.html': { outputs: ['document'], unread: /DeepSeek Model Variants/ },
  'chatgpt/canvas-textdoc.html': { outputs: ['document'], document: /# AI Chat Exporter Extension\n[^]*\n├── manifest\.json\n[^]*Enjoy smart scraping! 🚀$/ },
  'chatgpt/generated-image-download.html': { outputs: ['image'] },
  'chatgpt/generated-image-korean.html': { outputs: ['image'] },
  'claude/artifact-panel.html': { outputs: ['document', 'document'], document: /# Reading a tide table\n[^]*Second invented bullet\.$/, unread: /Tide table helper/ },
  'gemini/canvas-chip.html': { outputs: ['document'], unread: /The Aerodynamics of Paper Flight/ },
  'perplexity/deep-research.html': { outputs: ['document'], document: /# Perplexity AI 提供機能まとめ\n[^]*月10回のプレミアムデータ検索が可能。\W*$/ },
};

const check = (site, page) => world.run(['plugin', 'check', site, '--page', page, '--json']);

async function checkCapture(folder, { file, site, has_composer: hasComposer, last_answer: expected }) {
  const { status, json, stderr } = await check(site, path.join(folder, file));
  assert.equal(status, 0, stderr);
  assert.equal(json.found.editor !== null, hasComposer);
  const { outputs = [], document = /(?:)/, unread = /^$/ } = NOT_PLAIN[file] ?? {};
  assert.deepEqual(json.outputs.map(({ kind }) => kind), outputs);
  assert.match(json.incomplete ?? '', unread);
  if (!expected?.must_contain.length) return assert.equal(json.answer, null);
  assert.match(json.answer, document);
  const answer = json.answer.replace(document, '');
  const { text, code, tables } = read(answer);
  assert.deepEqual(expected.must_contain.filter((words) => !text.includes(collapse(words))), []);
  assert.deepEqual(expected.must_not_contain.filter((words) => text.includes(words)), []);
  assert.deepEqual(code, expected.code_blocks);
  assert.equal(tables, expected.tables);
  const formulas = [...answer.matchAll(/\$\$?(?:\n *)?([^$\n]+)(?:\n *)?\$/g)].map(([, tex]) => tex);
  for (const tex of expected.tex) assert.equal(formulas.filter((found) => found === tex).length, 1, tex);
}

for (const folder of [FOLDER, path.join(FOLDER, 'more')]) {
  const [title, index] = [`saved pages in ${path.basename(folder)}`, path.join(folder, 'index.json')];
  if (fs.existsSync(index)) {
    describe(title, { concurrency: 2 }, () => {
      for (const capture of JSON.parse(fs.readFileSync(index, 'utf8'))) test(capture.file, () => checkCapture(folder, capture));
    });
  } else {
    test(title, { skip: `skipped: there are no saved pages in ${folder}` }, () => {});
  }
}

const RESEARCH = path.join(FOLDER, 'more/chatgpt/deep-research-iframe.html');
test('an answer that is only a frame is named', { skip: !fs.existsSync(RESEARCH) && `skipped: there is no ${RESEARCH}` }, async () => {
  world.home.write('frame.html', fs.readFileSync(RESEARCH, 'utf8').split('<section data-testid="conversation-turn-3"')[0]);
  const { json } = await check('chatgpt', 'frame.html');
  assert.deepEqual([json.answer, json.outputs.map(({ kind }) => kind)], [null, ['document']]);
  assert.match(json.incomplete, /only the live page can open it/);
});
