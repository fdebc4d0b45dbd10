import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptFourRoles } from '../support/four-roles.js';
import { useWorld } from '../support/index.js';

const world = useWorld();

const FIXED = ['research', 'analyze', 'verify', 'synthesize'];
const plan = (...subtasks) => `\`\`\`json\n${JSON.stringify({ subtasks })}\n\`\`\``;
const ids = (run) => run.json.steps.map((step) => step.id);

test('a role turns down a mere announcement', async () => {
  world.site('kimi').reply('好的，我将为你搜索相关资料，请稍等。');
  const steps = plan({ id: 'a', primary: 'gemini', prompt: '投资多少？' }, { id: 'b', role: 'researcher', prompt: '查一下。' });
  const { json } = await world.run(['run', steps, '--only', '--json']);
  assert.deepEqual([json.result.trust, json.steps[1].attempts[0].outcome], [{ a: 'FULL', b: 'MISSING' }, 'rejected']);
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

test('an invalid plan gives way to the fixed one, which a dry run shows without sending', async () => {
  const dry = await world.run(['run', '--decompose', 'Which database?', '--dry-run', '--json']);
  assert.deepEqual([ids(dry), world.sites.received], [FIXED, []]);
  assert.match(dry.json.notes[0], /fixed four-role plan/);

  scriptFourRoles(world);
  world.site('gemini').once(plan({ id: 'a', depends_on: ['b'], prompt: 'Hens?' }, { id: 'b', depends_on: ['a'], prompt: 'Eggs?' }));
  const run = await world.run(['run', '--decompose', 'Which database?', '--json']);
  assert.deepEqual([run.status, ids(run)], [0, ['planner', ...FIXED]]);
  assert.match(run.json.warnings[0], /cycle.*fixed four-role plan is used/);
});
