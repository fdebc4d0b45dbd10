// Real saved pages, read by `plugin check --page`. They belong to others, so they are not part of the repository.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import MarkdownIt from 'markdown-it';
import { ROOT, useWorld } from '../support/index.js';

const FOLDER = path.resolve(ROOT, process.env.TABCOUNCIL_CAPTURES ?? '../shared/captures');
const INDEX = path.join(FOLDER, 'index.json');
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

async function checkCapture({ file, site, has_composer: hasComposer, last_answer: expected }) {
  const { status, json, stderr } = await world.run(['plugin', 'check', site, '--page', path.join(FOLDER, file), '--json']);
  assert.equal(status, 0, stderr);
  assert.equal(json.found.editor !== null, hasComposer);
  if (!expected) return assert.equal(json.answer, null);
  const { text, code, tables } = read(json.answer);
  assert.deepEqual(expected.must_contain.filter((words) => !text.includes(collapse(words))), []);
  assert.deepEqual(expected.must_not_contain.filter((words) => text.includes(words)), []);
  assert.deepEqual(code, expected.code_blocks);
  assert.equal(tables, expected.tables);
  const formulas = [...json.answer.matchAll(/\$\$?\n?([^$\n]+)\n?\$/g)].map(([, tex]) => tex);
  for (const tex of expected.tex) assert.equal(formulas.filter((found) => found === tex).length, 1, tex);
}

if (fs.existsSync(INDEX)) {
  describe('saved pages', { concurrency: 2 }, () => {
    for (const capture of JSON.parse(fs.readFileSync(INDEX, 'utf8'))) test(capture.file, () => checkCapture(capture));
  });
} else {
  test('saved pages', { skip: `skipped: there are no saved pages in ${FOLDER}` }, () => {});
}
