// Which sites may get a step: with no `chain` in the config, and with one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FOUR_ROLES } from '../support/four-roles.js';
import { useWorld } from '../support/index.js';

const world = useWorld();
const THREE = 'chain = ["deepseek", "gemini", "mimo"]';
const plan = (primary) => JSON.stringify({ subtasks: [{ id: 'a', primary, prompt: 'Hi' }] });
const reached = () => world.sites.received.map(({ site }) => site);

test('a site that is named has no fallback until a chain is set, and the failure says so', async () => {
  world.site('deepseek').reply({ fail: 'error' });
  const home = world.newHome();
  const alone = await home.run(['ask', 'Hi', '--provider', 'deepseek', '--exclude', 'claude']);
  assert.deepEqual([alone.status, reached()], [2, ['deepseek']]);
  assert.match(alone.stderr, /ruled out: gemini, chatgpt, qwen, kimi, minimax, mimo \(.*no fallback until `chain` is set\); claude \(excluded\)/);

  home.write('state/config.toml', 'chain = ["mimo"]');
  const { step } = await home.step(['resume', '1']);
  assert.deepEqual([step.provider_used, step.trust, reached()], ['mimo', 'DEGRADED', ['deepseek', 'mimo']]);
  assert.doesNotMatch(step.notes.join(), /ruled out/);
});

test('a plan cannot reach past the chain', async () => {
  const home = world.newHome({ config: THREE });
  const refused = await home.run(['run', plan('qwen'), '--only']);
  assert.equal(refused.status, 1);
  assert.match(refused.stderr, /qwen, which is not in `chain`/);
  const { step } = await home.step(['run', plan('qwen')]);
  assert.deepEqual([step.primary_intended, step.trust, step.notes], ['qwen', 'DEGRADED', ['qwen is not in `chain`']]);
  assert.deepEqual([reached(), world.site('qwen').loads], [['deepseek'], []]);
});

test('the example plan is whole on three accounts, and each role brings its own instruction', async () => {
  const { status, json } = await world.newHome({ config: THREE }).run(['run', FOUR_ROLES, '--strict', '--json']);
  assert.deepEqual([status, json.needs, json.steps.map((step) => step.trust)], [0, [], ['FULL', 'FULL', 'FULL', 'FULL']]);
  assert.deepEqual(reached().filter((site) => !THREE.includes(site)), []);
  const check = world.sites.received.find(({ text }) => text.startsWith('Check each'));
  assert.notEqual(check.site, json.steps[0].provider_used);
  assert.match(check.text, /\n\nCite a source for each conclusion\./);
});

test('a dry run says where a step may go, and which sites are ruled out', async () => {
  const open = await world.run(['ask', 'Hi', '--dry-run', '--exclude', 'kimi']);
  assert.match(open.stdout, /- to: gemini \(if signed in\)\n- fallback: chatgpt, .*, deepseek \(if signed in\)\n- ruled out: kimi \(excluded\)\n/);
  const home = world.newHome({ config: THREE });
  const [step] = (await home.run(['ask', 'Hi', '--dry-run', '--json', '--provider', 'claude'])).json.steps;
  assert.deepEqual([step.provider, step.fallback, step.if_signed_in], ['claude', ['deepseek', 'gemini', 'mimo'], []]);
  assert.deepEqual(step.ruled_out, ['chatgpt', 'qwen', 'kimi', 'minimax'].map((provider) => ({ provider, reason: 'not_in_chain' })));
  assert.match((await home.run(['run', plan('mimo'), '--dry-run', '--only'])).stdout, /ruled out: gemini, deepseek \(--only\); chatgpt/);
});

test('with no chain, a page that is signed out is passed over, unless the person named it', async () => {
  const home = world.newHome();
  await world.site('gemini').set({ guest: true });
  const { step } = await home.step(['ask', 'Hi']);
  assert.deepEqual([step.attempts[0].outcome, step.attempts[0].sent, reached()], ['signed_out', 'no', ['chatgpt']]);
  assert.equal((await home.step(['ask', 'Hi', '--provider', 'gemini'])).step.provider_used, 'gemini');
});
