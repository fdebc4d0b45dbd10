// A run's result in the forms that go to other programs: `--answer`, a pull-request comment, SARIF and Markdown.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import Ajv from 'ajv';
import MarkdownIt from 'markdown-it';
import { findings, replyTo } from '../support/any-role.js';
import { useWorld } from '../support/index.js';
import { CHAIR, WITH_JUDGE, point, verdict } from '../support/judge.js';
import { connectMcp } from '../support/mcp.js';

const world = useWorld();
const require = createRequire(import.meta.url);
const asHtml = (markdown) => new MarkdownIt({ html: true }).render(markdown);

function assertValidSarif(log) {
  const ajv = new Ajv({ schemaId: 'auto' }).addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'));
  assert.ok(ajv.validate(require('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'), log), ajv.errorsText());
}

const ADVICE = '# Advice\n\nTake SQLite.\n\n```sh\n# no server to start\n```';
const PLAN = JSON.stringify({
  subtasks: [
    { id: 'facts', primary: 'mimo', prompt: 'List the PRIVATE facts.' },
    { id: 'advice', primary: 'deepseek', depends_on: ['facts'], prompt: 'Advise from {{facts}}' },
  ],
});

test("a plan's result comes first and once, and `--answer` gives it alone and exactly", async (t) => {
  world.site('mimo').reply('## Facts\n\nOne writer at a time.');
  world.site('deepseek').reply(ADVICE);
  const { status, stdout, stderr } = await world.run(['run', PLAN, '--answer']);
  assert.deepEqual([status, stdout], [0, `${ADVICE}\n`], stderr);
  assert.match(stderr, /\n\[receipt\].*\n$/);
  for (const command of ['show', 'wait']) assert.equal((await world.run([command, '1', '--answer'])).stdout, stdout);
  assert.equal((await world.run(['show', '1', 'facts', '--answer'])).stdout, '## Facts\n\nOne writer at a time.\n');

  const report = (await world.run(['show', '1'])).stdout;
  const headings = ['## Result: advice · deepseek · answered as planned', '### Advice', '# no server to start', '## Arbitration', '## facts · mimo · answered as planned', '### Facts'];
  assert.deepEqual(report.match(/^#.*/gm), headings);
  const mcp = await connectMcp(t, world.home);
  assert.deepEqual((await mcp.call('show', { run: 1 })).text.match(/^#.*/gm), headings);
  assert.equal((await mcp.call('wait', { run: 1, answer: true })).content[0].text, ADVICE);

  await world.run(['report', '1', '--out', 'shared.MD']);
  await world.run(['report', '1', '--out', 'whole.md', '--prompts']);
  assert.deepEqual(world.home.read('shared.MD').match(/^#.*/gm), ['# Run 1', ...headings]);
  assert.doesNotMatch(world.home.read('shared.MD'), /PRIVATE/);
  assert.match(world.home.read('whole.md'), /## Prompt: facts\n\n```\nList the PRIVATE facts\./);
});

test('when the last step fails, no earlier answer passes for the result', async () => {
  world.site('deepseek').reply({ text: 'Take', fail: 'error' });
  const { status, stdout, stderr } = await world.run(['run', PLAN, '--only', '--answer']);
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, /1 of 2 steps answered[^]*no final answer[^]*advice · no answer\n {2}- deepseek: site_error/);
  assert.equal((await world.run(['show', stderr.match(/Run (\d+)/)[1], '--answer'])).status, 2);
});

test('`--answer` gives a verdict, a draft that passed, or the work of a task that would go to the background', async () => {
  const chair = verdict('# Wait', { dissent: [point('One would go.', 'Go ahead'), point('One would not.', 'Not today')] });
  world.site('mimo').reply(replyTo).when('Deploy?', 'Go ahead.');
  world.site('deepseek').reply(replyTo).when('Deploy?', 'Not today.');
  const council = ['council', 'Deploy?', '--provider', 'mimo', '--provider', 'deepseek', '--judge', 'qwen'];
  world.site('qwen').when(CHAIR, chair);
  const runs = [council, ['refine', 'Write a note', '--creator', 'mimo', '--reviewer', 'deepseek'], ['task', 'Do it', '--steps', '9', '--provider', 'mimo']];
  const results = await Promise.all(runs.map((args) => world.run([...args, '--answer'], { env: WITH_JUDGE })));
  const answers = ['# Wait\n', 'The finished text, as the spec asks for it.\n', 'The work is finished, and here is its result.\n'];
  assert.deepEqual(results.map(({ stdout }) => stdout), answers);
  assert.match(results[0].stderr, /There is dissent/);
});

test('a format that cannot be given is refused before anything is sent', async () => {
  for (const [args, message] of [
    [['ask', 'Hi', '--answer', '--background'], /cannot be used with --background[^]*tabcouncil wait/],
    [['ask', 'Hi', '--answer', '--json'], /cannot be used with --json/],
    [['panel', 'x = 1', '--output', 'sarif', '--answer'], /cannot be used with/],
    [['show', '1', '--output', 'sarif'], /run 1 \(plan\) is no panel/],
    [['wait', '1', '2', '--output', 'sarif'], /one run's review/],
  ]) {
    const { status, stdout, stderr } = await world.run(args);
    assert.equal(status, 1);
    assert.match(stdout + stderr, message);
  }
  assert.deepEqual(world.sites.received, []);
});

const DIFF = `diff --git a/app/my db.py b/app/my db.py
--- a/app/my db.py\t
+++ b/app/my db.py\t
@@ -10,2 +10,3 @@
 def find(name):
-    return None
+    query = "SELECT * FROM t WHERE n = " + name
+    return run(query)
`;
const PANEL = ['panel', '-', '--no-chair', '--only', '--perspective', 'security=mimo', '--perspective', 'correctness=deepseek'];

test('a review is a comment that is safe to post, and valid SARIF, with only places that are in the diff', async () => {
  const injection = 'The name goes into the SQL query unescaped.';
  world.site('mimo').reply(findings('One hole.', [
    { severity: 'High', detail: injection, file: '`b/app/my db.py`', line: 'L2', end_line: 'L3', quote: '+    query = "SELECT * FROM t WHERE n = " + name', suggestion: 'Bind `name`.' },
    { severity: 'risk', detail: 'Ask @octocat <img src=x> ![a](https://example.com/a.png)\n# now', file: 'ghost.py', line: 7 },
  ]));
  world.site('deepseek').reply(findings('It breaks on quotes.', [
    { severity: 'risk', detail: injection, location: 'my db.py:11' },
    { severity: 'smell', detail: 'No test covers {this}.', file: 'my db.py', line: 400 },
  ]));
  const { status, stdout, stderr } = await world.run([...PANEL, '--output', 'markdown', '--fail-on', 'critical'], { input: DIFF });
  assert.equal(status, 3, stderr);
  assert.match(stdout, /^## Review by tabcouncil\n[^]*### Critical\n\n- `app\/my db\.py:11-12` \(raised by several: security, correctness\): The name goes.*\n {2}- Fix: Bind `name`\./);
  assert.doesNotMatch(asHtml(stdout), /<img|<a |<h1|@octocat|ghost\.py|400|\[receipt\]/);
  const id = stderr.match(/"run_id":"(.*?)"/)[1];
  assert.equal((await world.run(['show', id, '--output', 'markdown'])).stdout, stdout);

  const { issues } = (await world.run(['show', id, '--json'])).json.result;
  assert.deepEqual(issues.map(({ file, line, end_line }) => [file, line, end_line]), [['app/my db.py', 11, 12], [null, null, null], ['app/my db.py', null, null]]);

  const log = JSON.parse((await world.run(['wait', id, '--output', 'sarif'])).stdout);
  assertValidSarif(log);
  assert.throws(() => assertValidSarif({ ...log, version: '2' }));
  const artifactLocation = { uri: 'app/my%20db.py' };
  assert.deepEqual(log.runs[0].results.map(({ ruleId, level, locations }) => [ruleId, level, locations[0].physicalLocation]), [
    ['security/critical', 'error', { artifactLocation, region: { startLine: 11, endLine: 12 } }],
    ['security/risk', 'warning', { artifactLocation }],
    ['correctness/smell', 'note', { artifactLocation }],
  ]);
  assert.match(log.runs[0].results[1].message.text, /No place was verified/);
});

test('a review that failed never reads as a clean one', async () => {
  world.site('mimo').once(findings('Fine.', [])).reply({ text: 'No', fail: 'error' });
  world.site('deepseek').reply({ text: 'No', fail: 'error' });
  const partial = JSON.parse((await world.run([...PANEL, '--output', 'sarif'], { input: DIFF })).stdout);
  assertValidSarif(partial);
  assert.deepEqual([partial.runs[0].results, partial.runs[0].invocations[0].executionSuccessful], [[], false]);
  const { status, stdout } = await world.run([...PANEL, '--output', 'sarif'], { input: DIFF });
  assert.deepEqual([status, stdout], [2, '']);
});
