import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useWorld } from '../support/index.js';
import { Terminal } from '../support/terminal.js';

const world = useWorld();

const DIFF = '--- a/db.py\n+++ b/db.py\n@@ -1,2 +1,2 @@\n def find(name):\n-    old()\n+    run("SELECT * FROM t WHERE n = \'" + name + "\'")';
const SEATS = { correctness: 'gemini', security: 'chatgpt', performance: 'claude', maintainability: 'qwen' };
const TWO = ['--perspective', 'correctness=gemini', '--perspective', 'security=deepseek'];

const fenced = (value) => `\`\`\`json\n${JSON.stringify(value, null, 1)}\n\`\`\``;
const finding = (severity, location, detail) => ({ severity, location, detail });
const review = (...findings) => fenced({ summary: 'I read it.', findings });
const panel = (flags, home = world) => home.run(['panel', '-', '--json', ...flags], { input: DIFF });
const received = (site) => world.site(site).received;

const REFUND = finding('critical', 'pay.py:9', 'Refunds can be claimed twice.');
const REPEAT = finding('risk', 'refund()', 'The handler is not idempotent.');

test('four perspectives get the raw input at once, and their findings are merged', async () => {
  const concatenation = finding('risk', 'db.py:2', '查询是拼接的，存在 SQL 注入。');
  world.site('gemini').reply(`My review:\n\n${review(concatenation)}\n\nHope it helps.`);
  world.site('chatgpt').reply(review(finding('critical', 'b/db.py 第2行', '存在 SQL 注入。')));
  // Outside a fence, the JSON comes back through Markdown.
  const scan = finding('critical', 'db.py:2', 'No index on user_name, so each call is a table scan.');
  world.site('claude').reply(JSON.stringify({ summary: 'Slow.', findings: [scan] }));
  world.site('qwen').reply(review());
  const gates = Object.values(SEATS).map((site) => world.site(site).hold());
  const running = panel(['--no-chair']);
  await Promise.all(gates.map((gate) => gate.reached));
  gates.forEach((gate) => gate.release());

  const { status, json } = await running;
  assert.equal(status, 0);
  assert.deepEqual(json.receipt.providers_used, SEATS);
  for (const site of Object.values(SEATS)) assert.ok(received(site)[0].text.includes(DIFF), site);
  assert.ok(json.steps.every((step) => step.answer === null));
  const { summary, blocking_issues, critical_findings, perspectives } = json.result;
  assert.deepEqual(blocking_issues, ['[critical] db.py:2: 存在 SQL 注入。 (correctness, security)']);
  assert.deepEqual(critical_findings, [`[critical] db.py:2: ${scan.detail} (performance)`]);
  assert.match(summary, /^4 perspectives found 2 issues: 2 critical, 1 raised by several\./);
  assert.deepEqual([perspectives.maintainability.status, perspectives.maintainability.findings], ['done', []]);

  const run = String(json.number);
  const report = (await world.run(['show', run])).stdout;
  assert.match(report, /4 perspectives found[^]*## Raised by several[^]*## Critical[^]*## Perspectives/);
  assert.ok(report.includes(`- ${blocking_issues[0]}\n  - db.py:2: ${concatenation.detail} (correctness)\n`), report);
  assert.match((await world.run(['show', run, 'correctness'])).stdout, /Hope it helps/);
  world.site('gemini').once("Try the name O'Brien.");
  assert.equal((await world.run(['reply', run, 'Which name?', '--step', 'correctness'])).stdout.trim(), "Try the name O'Brien.");
  assert.equal(received('gemini')[1].chat, received('gemini')[0].chat);
});

test('a .md file adds a perspective, which alone is asked directly', async () => {
  world.home.write('extra/privacy.md', '---\ndescription: Personal data\n---\nLook for personal data that is kept too long.');
  world.site('gemini').reply(fenced({ summary: 'One. Two. Three. Four.', findings: [finding('risk', '', 'Kept for ever.')] }));
  const flags = ['--plugins', 'extra', '--perspective', 'privacy'];
  const passing = await panel([...flags, '--fail-on', 'critical']);
  assert.deepEqual([passing.status, passing.json.result.summary, world.sites.received.length], [0, 'One. Two. Three.', 1]);
  assert.match(received('gemini')[0].text, /kept too long/);
  const tripped = await panel([...flags, '--fail-on', 'risk']);
  assert.deepEqual([tripped.status, tripped.json.state], [3, 'done']);
});

test('cut-off JSON is asked for once more, and a perspective that fails is never clean', async () => {
  world.site('gemini').once('```json\n{"summary": "Bad.", "findings": [{"severity": "risk", "det', review());
  world.site('deepseek').reply('It all looks fine to me.');
  const { status, json } = await panel([...TWO, '--only', '--fail-on', 'critical']);
  assert.match(received('gemini')[1].text, /cut off/);
  assert.equal(received('gemini')[1].chat, received('gemini')[0].chat);
  assert.equal(received('deepseek').length, 2);
  const { correctness, security } = json.result.perspectives;
  assert.deepEqual([status, correctness.status, security.status], [3, 'done', 'failed']);
  assert.match(json.result.summary, /incomplete: security failed/);
});

test('the chair sees unnamed reviews, and only its matches of real findings from different reviews are used', async () => {
  const elsewhere = finding('smell', 'mail.py:70', 'The name is vague.');
  const chair = (summary) => (prompt) => {
    const id = ({ detail }) => prompt.slice(0, prompt.indexOf(detail)).match(/F\d+/g).at(-1);
    return fenced({ summary, groups: [[id(REFUND), id(REPEAT)], [id(REFUND), id(elsewhere)], ['F8', 'F9']] });
  };
  world.site('deepseek').reply(review(REPEAT, elsewhere));
  world.site('gemini').once(review(REFUND), chair('Refunds can be claimed twice in pay.py.'), review(REFUND), chair('All is well.'));

  const { result } = (await panel(TWO)).json;
  assert.equal(result.compared_by, 'judge');
  assert.doesNotMatch(received('gemini')[1].text, /correctness|security|gemini|deepseek/);
  assert.equal(result.summary, 'Refunds can be claimed twice in pay.py.');
  assert.deepEqual(result.blocking_issues, ['[critical] pay.py:9 (unverified): Refunds can be claimed twice. (correctness, security)']);
  assert.deepEqual([result.chair, result.issues.length], ['partly_used', 2]);
  assert.match((await panel(TWO)).json.result.summary, /^2 perspectives found 2 issues/);
});

test('when the chair fails the merge stands, and it can be asked again without the reviews', async () => {
  world.site('gemini').once(review(REFUND), "I'm sorry, but I can't help with that.");
  world.site('deepseek').reply(review(REPEAT));
  const { status, json } = await panel([...TWO, '--only']);
  assert.deepEqual([status, json.result.chair, json.result.compared_by, json.result.issues.length], [0, 'failed', 'words', 2]);
  world.site('gemini').once(fenced({ summary: 'Refunds can be claimed twice.', groups: [['F1', 'F2']] }));
  const { result } = (await world.run(['resume', String(json.number), '--redo', 'chair', '--json'])).json;
  assert.deepEqual([result.chair, result.notes, result.issues.length, received('deepseek').length], ['used', [], 1, 1]);
});

test('a stopped panel resumes without asking twice, and falls back to a provider that no other seat has', async () => {
  for (const site of ['gemini', 'deepseek', 'chatgpt']) world.site(site).reply(review());
  const gate = world.site('deepseek').hold();
  const home = world.newHome({ config: 'chain = ["gemini", "chatgpt"]' });
  const running = home.spawn(['panel', '-', '--json', ...TWO], { input: DIFF });
  await Promise.all([gate.reached, running.printed(/answered by gemini/)]);
  running.kill('SIGINT');
  const stopped = await running.done;
  assert.deepEqual([stopped.status, stopped.json.state], [130, 'cancelled']);
  const { status, json } = await home.run(['resume', String(stopped.json.number), '--json']);
  assert.deepEqual([status, json.receipt.providers_used], [0, { correctness: 'gemini', security: 'chatgpt' }]);
  assert.deepEqual(['gemini', 'deepseek'].map((site) => received(site).length), [1, 1]);
});

test('at a terminal the person chooses among the default perspectives', async () => {
  const terminal = new Terminal(world.home, ['panel', 'x = 1', '--dry-run', '--no-chair']);
  await terminal.shows(/maintainability/);
  terminal.type(' \r');
  await terminal.shows(/## maintainability/);
  assert.equal(await terminal.done, 0);
  assert.doesNotMatch(terminal.text, /## correctness/);
});

test('an input that names a file is that file', async () => {
  world.home.write('design.md', 'We keep sessions in memory.');
  const { steps } = (await world.run(['panel', 'design.md', '--dry-run', '--no-chair', '--json'])).json;
  assert.deepEqual(steps.map(({ prompt }) => prompt.includes('We keep sessions in memory.')), [true, true, true, true]);
});

test('bad input is refused before anything is sent', async () => {
  const refusals = [
    [['-'], /empty/],
    [['x', '--perspective', 'securty'], /unknown perspective[^]*security/],
    [['x', '--perspective', 'security=nobody'], /unknown provider/],
    [['x', '--perspective', 'security', '--perspective', 'Security'], /named twice/],
  ];
  for (const [args, message] of refusals) {
    const { status, stderr } = await world.run(['panel', ...args]);
    assert.equal(status, 1, stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual(world.sites.received, []);
});
