import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FOUR_ROLES, scriptFourRoles } from '../support/four-roles.js';
import { useWorld } from '../support/index.js';

const world = useWorld();

const FIXED = ['research', 'analyze', 'verify', 'synthesize'];
const plan = (...subtasks) => `\`\`\`json\n${JSON.stringify({ subtasks })}\n\`\`\``;
const ids = (run) => run.json.steps.map((step) => step.id);

test('a report starts with the disputes, conflicts and gaps, each quoting its steps', async () => {
  world.site('kimi').reply('- The tunnel is 1.5 km long.\n- The tunnel is open to bicycles.\n- The toll is $4.\n\nWarning: the lower deck floods in spring.');
  world.site('gemini').reply('The tunnel is 1,500 m long. The toll is $9.');
  world.site('qwen').reply('The claim that the tunnel is open to bicycles is incorrect.');
  world.site('chatgpt').reply('The tunnel is open to bicycles, so ride through.');
  const { status, stdout, stderr } = await world.run(['run', FOUR_ROLES]);
  assert.equal(status, 0);
  assert.match(stdout, /^Run .*\n\n## Arbitration\n[^]*- Dispute: verify contradicts research[^]*## research/);

  const { result } = (await world.run(['show', stderr.match(/ac-[0-9a-f]+/)[0], '--json'])).json;
  const quotes = (entries) => entries.map((entry) => entry.quotes.map(({ step, text }) => `${step}: ${text}`));
  const dispute = ['research: The tunnel is open to bicycles.', 'verify: The claim that the tunnel is open to bicycles is incorrect.'];
  assert.deepEqual(quotes(result.disputes), [dispute]);
  assert.deepEqual(quotes(result.conflicts), [['research: The toll is $4.', 'analyze: The toll is $9.']]);
  assert.deepEqual(quotes(result.gaps), [
    [...dispute, 'synthesize: The tunnel is open to bicycles, so ride through.'],
    ['research: Warning: the lower deck floods in spring.'],
  ]);
  assert.deepEqual(result.gaps[1].steps, ['research', 'synthesize']);
  assert.match(result.strategy, /Rely most on verify.*Do not read synthesize alone/);
});

test('steps with no role are compared too, and a role turns down a mere announcement', async () => {
  world.site('gemini').reply('该项目总投资约120亿元。');
  world.site('deepseek').reply('该项目的总投资为85亿元。');
  world.site('kimi').reply('好的，我将为你搜索相关资料，请稍等。');
  const steps = plan(
    { id: 'a', primary: 'gemini', prompt: '投资多少？' },
    { id: 'b', primary: 'deepseek', prompt: '花了多少？' },
    { id: 'c', role: 'researcher', prompt: '查一下。' },
  );
  const { json } = await world.run(['run', steps, '--only', '--json']);
  assert.deepEqual(json.result.conflicts.map((conflict) => conflict.detail), ['a gives 120亿元, and b gives 85亿元']);
  assert.deepEqual(json.result.trust, { a: 'FULL', b: 'FULL', c: 'MISSING' });
  assert.equal(json.steps[2].attempts[0].outcome, 'rejected');
});

test("the planner's plan is run, and after a stop it is not written again", async () => {
  world.home.write('private.txt', 'not for any site');
  const facts = { id: 'facts', primary: 'DeepSeek', prompt: 'List the facts.', files: ['private.txt'] };
  world.site('gemini').once(`Here is my plan.\n\n${plan(facts, { id: 'sum', depends_on: ['facts'], prompt: 'Sum up {{facts}}' })}`);
  const gate = world.site('deepseek').hold();
  const running = world.spawn(['run', '--decompose', 'Which database?', '--json']);
  await gate.reached;
  running.kill('SIGINT');
  const resumed = await world.run(['resume', String((await running.done).json.number), '--json']);
  assert.deepEqual([resumed.status, ids(resumed), resumed.json.warnings], [0, ['planner', 'facts', 'sum'], []]);
  assert.equal(world.sites.received.filter(({ text }) => text.includes('Which database?')).length, 1);
  assert.ok(world.sites.received.every(({ text }) => !text.includes('not for any site')));
});

test('braces in a request are not placeholders of the fixed plan', async () => {
  const { json } = await world.run(['run', '--decompose', 'What does {{research}} do in Jinja?', '--dry-run', '--json']);
  assert.deepEqual(json.steps.map((step) => step.prompt.includes('What does {{research}} do')), [true, true, true, true]);
});

test('the longest answers, full of figures, are compared within the limits of a plugin', async () => {
  const row = (n) => `Part ${n} weighs ${n} kg, costs $${n}, lasts ${n} days, is ${n} m long and was made in 2020 by Acme, but only ${n}% pass.`;
  const long = Array.from({ length: 1_000 }, (_, n) => row(n + 1)).join(' ');
  world.site('gemini').reply(`The drawbridge toll is £4. ${long}`);
  world.site('deepseek').reply('The drawbridge toll is £9.');
  const steps = plan({ id: 'a', role: 'researcher', primary: 'gemini', prompt: 'A?' }, { id: 'b', primary: 'deepseek', prompt: 'B?' });
  const { result } = (await world.run(['run', steps, '--only', '--json'])).json;
  assert.deepEqual(result.conflicts.map((conflict) => conflict.detail), ['a gives £4, and b gives £9']);
  assert.deepEqual(result.limits, ['only the start of a was compared, as it is very long']);
});

test('an invalid plan gives way to the fixed one, which a dry run shows without sending', async () => {
  const dry = await world.run(['run', '--decompose', 'Which database?', '--dry-run', '--json']);
  assert.deepEqual([ids(dry), world.sites.received], [FIXED, []]);
  assert.match(dry.json.notes[0], /fixed four-role plan/);

  scriptFourRoles(world);
  world.site('gemini').once(plan({ id: 'a', depends_on: ['b'], prompt: 'Hens?' }, { id: 'b', depends_on: ['a'], prompt: 'Eggs?' }));
  const run = await world.run(['run', '--decompose', 'Which database?', '--json']);
  assert.deepEqual([run.status, ids(run)], [0, ['planner', ...FIXED]]);
  assert.match(run.json.warnings[0], /cycle.*fixed four-role plan is used/);
  // The review says that it found no errors.
  const { disputes, conflicts, gaps } = run.json.result;
  assert.deepEqual([disputes, conflicts, gaps], [[], [], []]);
});
