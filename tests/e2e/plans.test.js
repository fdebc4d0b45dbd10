// Plans: order, inputs, fallback, reports, receipts and bad input.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { FOUR_ANSWERS, FOUR_ROLES, scriptFourRoles } from '../support/four-roles.js';
import { useWorld } from '../support/index.js';

const world = useWorld();
const plan = (subtasks, rest) => JSON.stringify({ ...rest, subtasks });
const receipts = (home) => home.read('state/receipts.jsonl').trim().split('\n').map((line) => JSON.parse(line));
const outcomes = (step) => step.attempts.map(({ provider, outcome, sent }) => `${provider} ${outcome} ${sent}`);

test('the four-role plan passes answers on, and ends with a receipt that verifies', async () => {
  scriptFourRoles(world, 0);
  const [gemini, qwen] = [world.site('gemini').hold(), world.site('qwen').hold()];
  const running = world.spawn(['run', FOUR_ROLES]);
  await Promise.all([gemini.reached, qwen.reached]);
  assert.equal(world.site('chatgpt').received.length, 0);
  gemini.release();
  qwen.release();
  const { status, stdout, stderr } = await running.done;
  assert.equal(status, 0, stdout + stderr);
  assert.match(stderr, /^run \d+ ac-[0-9a-f]{12,}\n/);
  assert.match(stdout, /^Run \d+ \(plan\) is done: 4 of 4 steps answered/);
  for (const answer of Object.values(FOUR_ANSWERS)) assert.ok(stdout.includes(answer), answer);
  assert.ok(world.site('gemini').received[0].text.includes(`facts:\n\n${FOUR_ANSWERS.kimi}`));
  assert.ok(world.site('chatgpt').received[0].text.includes(`## verify\n\n${FOUR_ANSWERS.qwen}`));

  const line = stdout.trimEnd().split('\n').at(-1);
  const receipt = JSON.parse(line.replace('[receipt] AGENTCHAT_RUN ', ''));
  assert.deepEqual(receipt.providers_used, { research: 'kimi', analyze: 'gemini', verify: 'qwen', synthesize: 'chatgpt' });
  assert.deepEqual([receipt.seq, receipt.exit, receipt.nodes, receipt.failed], [1, 0, 4, 0]);
  assert.deepEqual(receipts(world.home).at(-1), receipt);
  const verify = async (text) => (await world.run(['verify', text])).status;
  assert.deepEqual([await verify(line), await verify(receipt.run_id)], [0, 0]);
  assert.deepEqual([await verify(line.replace('"kimi"', '"claude"')), await verify('ac-000000000000')], [1, 1]);
});

test('a step starts when its own dependency ends, and does not wait for a wave', async () => {
  const slow = world.site('gemini').hold();
  const running = world.spawn(['run', '--json', plan([
    { id: 'slow', primary: 'gemini', prompt: 'slow' },
    { id: 'quick', primary: 'kimi', prompt: 'quick' },
    { id: 'next', primary: 'kimi', prompt: 'next', depends_on: ['quick'] },
  ])]);
  await Promise.all([slow.reached, world.site('kimi').prompted(2)]);
  slow.release();
  assert.deepEqual((await running.done).json.steps.map((step) => step.trust), ['FULL', 'FULL', 'FULL']);
});

test('a provider serves one step at a time', async () => {
  const kimi = world.site('kimi').reply((prompt) => ({ text: `Echo of ${prompt.split('\n')[0]}.`, ms: 150 }));
  const ids = ['a', 'b', 'c'];
  const { json } = await world.run(['run', '--json', plan(ids.map((id) => ({ id, primary: 'kimi', prompt: id })))]);
  assert.deepEqual(json.steps.map((step) => step.answer), ids.map((id) => `Echo of ${id}.`));
  kimi.received.slice(1).forEach((next, index) => assert.ok(next.startedAt >= kimi.received[index].endedAt));
});

test('a fallback gets its own suffix, honours exclusions, shows in the report and trips --strict', async () => {
  await world.site('deepseek').set({ signedOut: true });
  const steps = [{ id: 'a', primary: 'DeepSeek', prompt: '天空为什么是蓝色的？' }];
  const { status, json } = await world.run(['run', '--json', '--strict', plan(steps, { exclude: ['gemini'] })]);
  assert.equal(status, 3);
  const [step] = json.steps;
  assert.deepEqual([json.state, step.primary_intended, step.provider_used, step.trust], ['done', 'deepseek', 'chatgpt', 'DEGRADED']);
  assert.deepEqual(outcomes(step), ['deepseek signed_out no', 'chatgpt answered yes']);
  assert.deepEqual(json.needs, [{ provider: 'deepseek', reason: 'signed_out', command: 'tabcouncil login deepseek' }]);
  assert.deepEqual(world.sites.received.map(({ text }) => text), ['天空为什么是蓝色的？\n\n直接输出完整报告，不要解释方法论。']);
  assert.match((await world.run(['show', json.run_id])).stdout, /chatgpt, in place of deepseek · fell back/);
});

test('a rejected answer is never passed on, and the step that misses it says so', async () => {
  world.site('kimi').reply("I'm sorry, but I can't help with that.");
  const { status, json } = await world.run(['run', '--json', '--only', plan([
    { id: 'facts', role: 'researcher', prompt: 'Facts?' },
    { id: 'use', role: 'poet', primary: 'gemini', prompt: 'Use {{facts}}', depends_on: ['facts'] },
  ])]);
  const [facts, use] = json.steps;
  assert.deepEqual([status, json.receipt.failed], [0, 1]);
  assert.deepEqual([facts.trust, facts.answer, outcomes(facts)], ['MISSING', null, ['kimi rejected yes']]);
  assert.deepEqual([use.trust, use.missing_inputs], ['DEGRADED', ['facts']]);
  assert.match(json.warnings.join(), /"poet" has no plugin/);
  assert.doesNotMatch(world.site('gemini').received[0].text, /sorry/);
});

test('a provider that hit a limit rests, unless it is named', async () => {
  const home = world.newHome({ config: 'chain = ["deepseek", "mimo"]' });
  const deepseek = world.site('deepseek').once({ fail: 'limit' });
  const used = async (...flags) => (await home.run(['ask', 'Hi', '--json', ...flags])).json.steps[0].provider_used;
  assert.deepEqual([await used(), await used(), deepseek.received.length], ['mimo', 'mimo', 1]);
  assert.equal(await used('--provider', 'deepseek'), 'deepseek');
});

test('when every provider fails, or Chrome is unreachable, there is a receipt and a reason for each attempt', async () => {
  const home = world.newHome({ config: 'chain = ["deepseek", "claude"]' });
  for (const site of ['deepseek', 'claude']) await world.site(site).set({ signedOut: true });
  const failed = await home.run(['run', plan([{ id: 'a', prompt: 'Hi' }])]);
  assert.equal(failed.status, 2);
  assert.match(failed.stdout, /deepseek: signed_out \(nothing was sent\)[^]*claude: signed_out \(nothing was sent\)[^]*"exit":2/);

  const lost = await home.run(['ask', 'Hi', '--json', '--cdp', `http://127.0.0.1:${world.sites.port}`]);
  assert.deepEqual([lost.status, outcomes(lost.json.steps[0])], [2, ['deepseek browser_lost no']]);
  assert.deepEqual(receipts(home).map((receipt) => receipt.exit), [2, 2]);
});

test('a run that is out of time sends nothing more', async () => {
  const { status, json } = await world.run(['ask', 'Count', '--json', '--timeout', '1ms']);
  assert.deepEqual([status, outcomes(json.steps[0]), world.sites.received], [2, ['gemini timeout no'], []]);
});

test('bad input is refused with its place and a remedy, and nothing is sent or recorded', async () => {
  const home = world.newHome();
  const step = (id, rest) => ({ id, prompt: 'p', ...rest });
  for (const [args, expected] of [
    [['run', plan([step('a', { depends_on: ['b'] }), step('b', { depends_on: ['a'] })])], /cycle/],
    [['run', plan([step('a'), step('a')])], /["`]a["`]/],
    [['run', plan([step('a', { depends_on: ['z'] })])], /["`]z["`]/],
    [['run', plan([step('a', { primary: 'gemni' })])], /gemni[^]*gemini/],
    [['run', plan([])], /step/],
    [['run', '{"subtasks": ['], /1:|line 1/],
    [['ask', 'Hi', '--exclude', 'nobody'], /nobody/],
    [['ask', 'Hi', '--provider', 'kimi', '--exclude', 'kimi', '--only'], /excluded/],
    [['ask', 'Hi', '--timeout', '900'], /900s/],
    [['ask', 'Hi', '--attach', 'absent.png'], /absent\.png/],
    [['ask', ' '], /empty/],
    [['ask'], /PROMPT/],
  ]) {
    const { status, json } = await home.run([...args, '--json']);
    assert.equal(status, 1, args.join(' '));
    assert.deepEqual(Object.keys(json.error), ['kind', 'message', 'hint']);
    assert.match(`${json.error.message}\n${json.error.hint}`, expected);
  }
  const dry = await home.run(['run', FOUR_ROLES, '--dry-run', '--json', '--exclude', 'kimi']);
  assert.deepEqual(dry.json.steps.map((step) => step.provider), ['gemini', 'gemini', 'qwen', 'chatgpt']);
  assert.deepEqual([world.sites.received, (await home.run(['list', '--json'])).json], [[], []]);
  assert.ok(!fs.existsSync(path.join(home.state, 'receipts.jsonl')));
});

test("AgentChat's command line works", async () => {
  const text = plan([{ id: 'a', primary: 'mimo', prompt: 'Hi' }]);
  const env = { TABCOUNCIL_CDP: undefined, CDP_HOST: '127.0.0.1', CDP_PORT: String(world.chrome.port) };
  for (const args of [['--timeout=900000', '--keep-tabs', text], [`--plan=${world.home.write('p.txt', text)}`]]) {
    assert.match((await world.run(args, { env })).stdout, /"providers_used":\{"a":"mimo"\}/);
  }
  assert.match((await world.run(['--doctor'], { env })).stdout, /^ok +config/);
});
