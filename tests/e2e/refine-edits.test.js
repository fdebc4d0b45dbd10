// `refine` on a project that exists, with replies as chat models write them and a reviewer that passes.
import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { BINARY, useWorld } from '../support/index.js';
import { edit, fenced, file, newProject, verdict } from '../support/refine.js';

const world = useWorld();
const reviewer = () => world.site('deepseek');
const creator = () => world.site('gemini');
const judgedBy = (run) => run.json.result.rounds.map((round) => round.judged_by);

const functions = (count) => Array.from({ length: count }, (_, n) => `def f${n}():\n    return ${n}\n`).join('\n');
const APP = functions(12);
const CHANGED_APP = APP.replace('return 7\n', 'return 70\n');
const CHANGE = edit('src/app.py', '    return 7', '    return 70');
const ON_APP = ['--file', 'src/app.py', '--out', 'src/app.py'];

function project(files, home = world.home) {
  reviewer().reply(verdict('PASS'));
  return newProject(home, files);
}

test('a file that the creator has not seen is shown to it, and not replaced', async () => {
  const files = { 'README.md': '# Mine\n', '.gitignore': '*.log\n' };
  const app = project(files);
  creator().once(file('tool.py', 'print(1)') + file('README.md', '# Tool') + file('.gitignore', '*.pyc'), edit('README.md', '# Mine', '# Mine\n\nSee tool.py.'));
  const run = await app.refine('--out', '.');
  assert.deepEqual([run.status, judgedBy(run)], [0, ['existing', 'review']]);
  assert.deepEqual(app.files(), { ...files, 'README.md': '# Mine\n\nSee tool.py.\n', 'tool.py': 'print(1)\n' });
  assert.match(creator().received[1].text, /# Mine[^]*\*\.log/);
  assert.match(reviewer().received[0].text, /# Mine[^]*\+See tool\.py/);
  assert.deepEqual(run.json.result.changes, [
    { path: 'tool.py', action: 'created', added: 1, removed: 0 },
    { path: 'README.md', action: 'changed', added: 2, removed: 0 },
  ]);
  assert.match((await app.run('show', run.json.run_id)).stdout, /Created tool\.py \(\+1 -0\)\nChanged README\.md \(\+2 -0\)/);
});

test('an ignored, excluded, secret or binary file is neither sent nor replaced, until the person supplies it', async () => {
  const files = { '.gitignore': 'local.ini\n', 'local.ini': 'private 1\n', 'plan.txt': 'private 2\n', '.env': 'private 3\n', 'a.bin': 'private\0' };
  const app = project(files);
  creator().once(['local.ini', 'plan.txt', '.env', 'a.bin'].map((name) => file(name, 'new')).join(''), edit('local.ini', 'private 1', 'new'));
  const run = await app.refine('--out', '.', '--file', '.gitignore', '--file', '!plan.txt');
  assert.equal(run.status, 3);
  assert.match(run.json.result.escalation, /local\.ini[^]*plan\.txt[^]*\.env[^]*a\.bin.*binary/);
  assert.deepEqual([app.files(), world.sites.received.length], [files, 1]);
  assert.equal((await app.run('reply', run.json.run_id, 'Change only this.', '--file', 'local.ini')).status, 0);
  assert.deepEqual(app.files(), { ...files, 'local.ini': 'new\n' });
  assert.ok(world.sites.received.every(({ text }) => !/private [23]/.test(text)));

  const binary = await app.run('refine', 'Change it', '--out', 'a.bin');
  assert.equal(binary.status, 1);
  assert.match(binary.stderr, /a\.bin.*binary/);
});

test('an existing --out file is shown, and one function never replaces it unasked', async () => {
  const app = project({ 'src/app.py': APP });
  creator().reply(fenced('def f7():\n    return 70', 'python'));
  const run = await app.refine('--out', 'src/app.py');
  assert.deepEqual([run.status, judgedBy(run), app.read('src/app.py')], [3, ['edits', 'review'], APP]);
  assert.ok(creator().received[0].text.includes(APP));
  assert.match(run.stderr, /src\/app\.py exists, so its text goes to both roles/);
  assert.match(run.json.result.escalation, /drops 23 of the 24 lines in `src\/app\.py`/);

  creator().reply(`REWRITE: src/app.py\n\n${fenced('pass')}`);
  assert.deepEqual([(await app.refine('--out', 'src/app.py')).status, app.read('src/app.py')], [0, 'pass\n']);
});

test('an elision, and an edit that matches nowhere or twice, go back to the creator', async () => {
  const app = project({ 'src/app.py': `${APP}    return 1\n` });
  const elided = fenced('# ... existing functions unchanged ...\n\ndef f7():\n    return 70');
  creator().once(elided, edit('src/app.py', '    return 99', ''), edit('src/app.py', '    return 1', ''), CHANGE);
  const run = await app.refine(...ON_APP);
  assert.deepEqual([run.status, judgedBy(run)], [0, ['edits', 'edits', 'edits', 'review']]);
  const reasons = [/app\.py` leaves text out/, /app\.py` matches nowhere/, /app\.py` matches 2 places/];
  reasons.forEach((reason, index) => assert.match(creator().received[index + 1].text, reason));
  assert.equal(app.read('src/app.py'), `${CHANGED_APP}    return 1\n`);
});

test('a unified diff is applied, and a path means what it meant in the prompt', async () => {
  const app = project({ 'src/app.py': APP });
  const diff = fenced('--- a/src/app.py\n+++ b/src/app.py\n@@ -1,2 +1,2 @@\n def f7():\n-    return 7\n+    return 70', 'diff');
  creator().once(`Here is the fix:\n\n${diff}`, file('src/app.py', APP.trim()) + file('src/new.py', 'x = 1'));
  assert.equal((await app.refine(...ON_APP)).status, 0);
  assert.deepEqual(app.files(), { 'src/app.py': CHANGED_APP });
  assert.equal((await app.refine('--file', 'src/app.py', '--out', 'src/')).status, 0);
  assert.deepEqual(app.files(), { 'src/app.py': APP, 'src/new.py': 'x = 1\n' });
});

test('a question goes to the person, and neither a claim nor chatter is a file', async () => {
  const app = project({});
  creator().once('Two things first:\n\n1. Which delimiter?\n2. Is there a header?', "I've created the file for you.", fenced('print(",")'));
  const run = await app.refine('--out', 'split.py');
  assert.deepEqual([run.status, app.files()], [3, {}]);
  assert.match(run.json.result.escalation, /Which delimiter\?/);
  assert.equal((await app.run('reply', run.json.run_id, 'Commas; no.')).status, 0);
  assert.match(reviewer().received[0].text, /Which delimiter\?[^]*Commas; no\./);

  creator().once('These are the packages that the project needs in order to start.\n\n```\nflask\n```');
  assert.equal((await app.refine('--out', 'requirements.txt')).status, 0);
  assert.deepEqual(app.files(), { 'split.py': 'print(",")\n', 'requirements.txt': 'flask\n' });
});

test('a later round starts from the round before, and an edit that is repeated applies once', async () => {
  const app = project({});
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const insertion = edit('dir/a', 'a', 'a\nmore');
  creator().once(names.map((name) => file(name, name)).join(''), insertion + edit('dir/b', 'x', 'B'), insertion + edit('dir/b', 'b', 'B'));
  reviewer().once(verdict('RETRY', '- Two files are too short.'));
  const run = await app.refine('--out', 'dir/', '--check', 'ls "$TABCOUNCIL_DRAFT" | wc -l | grep -q 6');
  assert.deepEqual([run.status, judgedBy(run)], [0, ['review', 'edits', 'review']]);
  assert.deepEqual(Object.values(app.files()), ['a\nmore\n', 'B\n', 'c\n', 'd\n', 'e\n', 'f\n']);
});

test('encoding, BOM, line ends and mode are kept, in the file and in the patch, and undo restores them', async () => {
  const gbk = (text) => Buffer.from(text.replace('CHINESE', '\xc7\xeb\xb1\xc8\xbd\xcf\xd5\xe2\xc1\xbd\xd6\xd6\xca\xfd\xbe\xdd\xbf\xe2').replace('HELLO', '\xc4\xe3\xba\xc3'), 'latin1');
  const app = project({ 'gbk.py': gbk('# coding: gbk\n# CHINESE\nx = 1\n'), 'run.cmd': '\ufeffecho 1\r\necho 2\r\n' });
  fs.chmodSync(path.join(app.dir, 'run.cmd'), 0o750);
  const before = app.files();
  creator().once(edit('gbk.py', 'x = 1', 'x = "✅"') + file('run.cmd', 'echo 1\necho 3'), edit('gbk.py', 'x = 1', 'x = "你好"') + file('new/a b.txt', 'new'));
  const run = await app.refine('--file', '*', '--out', '.');
  assert.deepEqual([run.status, judgedBy(run)], [0, ['encoding', 'review']]);
  assert.match(creator().received[1].text, /gbk\.py` is saved as GBK/);
  assert.deepEqual(app.read('gbk.py', null), gbk('# coding: gbk\n# CHINESE\nx = "HELLO"\n'));
  assert.equal(app.read('run.cmd'), '\ufeffecho 1\r\necho 3\r\n');
  assert.equal(fs.statSync(path.join(app.dir, 'run.cmd')).mode & 0o777, 0o750);

  const [after, id] = [app.files(), run.json.run_id];
  app.write('new/a b.txt', 'mine');
  const refused = await app.run('undo', id);
  assert.deepEqual([refused.status, app.files()], [1, { ...after, 'new/a b.txt': 'mine' }]);
  assert.match(refused.stderr, /a b\.txt has changed/);
  app.write('new/a b.txt', 'new\n');
  assert.equal((await app.run('undo', id)).status, 0);
  assert.deepEqual([app.files(), fs.existsSync(path.join(app.dir, 'new'))], [before, false]);
  assert.match((await app.run('show', id)).stdout, /undone/);

  await promisify(exec)(`"${BINARY}" show ${id} --diff | git apply`, { cwd: app.dir, env: world.home.env });
  assert.deepEqual(app.files(), after);
});

test('edits apply to a file with secrets, which no site sees', async () => {
  // Put together here, so that this file itself holds nothing to mask.
  const [begin, end] = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----\n`);
  const body = 'Zq7XkMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9U\n'.repeat(2);
  const values = ['Zq7Xk', 'Zq7Xk8f3Jd92mLp04QwErTy'];
  const lines = ['DB_PASSWORD', 'TOKEN'].map((name, index) => `${[name, values[index]].join('=')}\n`);
  const settings = `${lines.join('')}${begin}${body}${end}PORT=80\n`;
  const app = project({ '.env': settings });
  creator().once((prompt) => {
    const [line] = prompt.match(/TOKEN=\[masked.*/);
    return edit('.env', line, `API_${line}`) + edit('.env', 'PORT=80', 'PORT=81');
  });
  assert.equal((await app.refine('--file', '.env', '--out', '.env')).status, 0);
  assert.equal(app.read('.env'), settings.replace('TOKEN', 'API_TOKEN').replace('=80', '=81'));
  assert.match(reviewer().received[0].text, /\+API_TOKEN=\[masked/);
  assert.ok(world.sites.received.every(({ text }) => !text.includes('Zq7Xk')));
});

test('a PASS with a grave defect waits, and the creator then works on what the person has changed', async () => {
  const app = project({ 'src/app.py': APP });
  creator().reply(CHANGE);
  const doubtful = verdict('PASS', '- Critical: f7 now loses data.');
  reviewer().once(doubtful, doubtful);
  const run = await app.refine(...ON_APP);
  assert.deepEqual([run.status, app.read('src/app.py'), reviewer().received.length], [3, APP, 2]);
  assert.match(run.json.result.escalation, /f7 now loses data/);
  assert.match((await app.run('show', run.json.run_id, '--diff')).stdout, /^diff --git a\/src\/app\.py[^]*^\+ {4}return 70$/m);
  assert.equal((await app.run('undo', run.json.run_id)).status, 1);

  app.write('src/app.py', `# mine\n${APP}`);
  assert.equal((await app.run('reply', run.json.run_id, 'That is intended.')).status, 0);
  assert.equal(app.read('src/app.py'), `# mine\n${CHANGED_APP}`);
});

test('one line of 5,000 is changed, with a test suite as the check', async () => {
  const rates = `${Array.from({ length: 5000 }, (_, n) => `exports.rate${n} = ${n};`).join('\n')}\n`;
  const app = project({
    '.gitignore': 'node_modules\n',
    'node_modules/expected/index.js': 'module.exports = 19;',
    'src/rates.js': rates,
    'rates.test.js': "require('node:test')('rate', () => require('node:assert').equal(require('./src/rates').rate2500, require('expected')));",
  });
  const change = (from, to) => edit('src/rates.js', `exports.rate2500 = ${from};`, `exports.rate2500 = ${to};`);
  world.site('kimi').once(change(2500, 18), change(18, 19));
  const check = 'cd "$TABCOUNCIL_PROJECT" && node --test';
  const run = await app.run('refine', 'Make rate2500 19', '--json', '--creator', 'kimi', '--reviewer', 'deepseek', '--out', 'src/rates.js', '--check', check);
  assert.deepEqual([run.status, judgedBy(run)], [0, ['check', 'review']]);
  assert.equal(app.read('src/rates.js'), rates.replace('= 2500;', '= 19;'));
  assert.deepEqual(run.json.result.changes, [{ path: 'src/rates.js', action: 'changed', added: 1, removed: 1 }]);
  assert.doesNotMatch(world.site('kimi').received[1].text, /tabcouncil-check-/);
  assert.ok(reviewer().received[0].text.length < rates.length * 1.1);
});

test('a host that is killed while it publishes leaves one whole set', async () => {
  const home = world.newHome();
  const names = Array.from({ length: 40 }, (_, n) => `f${n}.ini`);
  const all = (text) => Object.fromEntries(names.map((name) => [name, text]));
  const app = project(all('old\n'), home);
  creator().reply(names.map((name) => file(name, 'new')).join(''));
  const gate = reviewer().hold();
  const { json } = await app.refine('--file', '*', '--out', '.', '--background');
  await gate.reached;
  const pid = await home.hostPid();
  await new Promise((resolve) => {
    const watcher = fs.watch(app.dir, () => {
      process.kill(pid, 'SIGKILL');
      watcher.close();
      resolve();
    });
    gate.release();
  });
  assert.equal((await app.run('wait', json.run_id)).status, 0);
  assert.deepEqual([app.files(), world.sites.received.length], [all('new\n'), 2]);
  assert.equal((await app.run('undo', json.run_id)).status, 0);
  assert.deepEqual(app.files(), all('old\n'));
});

test("a plan's step that only asks a question is told once to go ahead, and then falls back", async () => {
  const question = 'Before I start, could you clarify which year you mean?';
  const plan = JSON.stringify({ subtasks: [{ id: 'a', role: 'researcher', primary: 'kimi', prompt: 'Find the sales' }] });
  const kimi = world.site('kimi').once(question, 'Assuming 2024, sales were 12.', question, question);
  const step = async () => (await world.run(['run', plan, '--json'])).json.steps[0];
  assert.equal((await step()).answer, 'Assuming 2024, sales were 12.');
  assert.match(kimi.received[1].text, /Go ahead on reasonable assumptions/);
  const { provider_used: provider, trust } = await step();
  assert.deepEqual([provider === 'kimi', trust, kimi.received.length], [false, 'DEGRADED', 4]);
});
