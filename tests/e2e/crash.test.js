// Kills the host at seeded moments of a plan. KILLS says how often; `./x crash` does it 100 times.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { PROVIDERS, until, useWorld } from '../support/index.js';
import { pressStop } from './faults/trial.js';

const KILLS = Number(process.env.KILLS ?? 4);
const FIRST_SEED = Number(process.env.SEED ?? 1);
const world = useWorld();

const choose = (seed, topic, below) => createHash('sha256').update(`${seed} ${topic}`).digest().readUInt32BE() % below;
const stepOf = (prompt) => prompt.match(/^step \w+ of \d+/)[0];
const answerTo = (step) => `This is the whole answer to ${step}, from its first word to its last.`;

function diamond(seed) {
  const dependencies = { a: [], b: ['a'], c: ['a'], d: ['b', 'c'] };
  const subtasks = Object.entries(dependencies).map(([id, depends_on], index) => (
    { id, depends_on, primary: PROVIDERS[(seed * 3 + index) % PROVIDERS.length], prompt: `step ${id} of ${seed}` }));
  return { subtasks };
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + KILLS; seed += 1) {
  test(`a plan survives kill -9 of the host, seed ${seed}`, async () => {
    for (const site of PROVIDERS) world.site(site).reply((prompt) => ({ text: answerTo(stepOf(prompt)), ms: 250 }));
    const plan = diamond(seed);
    const { json: started } = await world.run(['run', JSON.stringify(plan), '--background', '--json']);
    const pid = await world.home.hostPid();
    // Counted from a send, so that the moments cover the plan however fast the machine is.
    const after = plan.subtasks[choose(seed, 'step', 5)];
    if (after) await world.site(after.primary).prompted(1);
    await pause(choose(seed, 'delay', 500));
    process.kill(pid, 'SIGKILL');

    const { status, json } = await world.run(['wait', started.run_id, '--json']);
    const story = JSON.stringify(json.steps.map((step) => step.attempts), null, 1);
    assert.equal(status, 0, story);
    assert.deepEqual(json.steps.map((step) => step.answer), plan.subtasks.map((step) => answerTo(step.prompt)), story);
    assert.deepEqual(world.sites.received.map(({ text }) => stepOf(text)).sort(), plan.subtasks.map((step) => step.prompt), story);
  });
}

test('a chat whose first address is replaced while there is no host is still read', async () => {
  const kimi = world.site('kimi').reply(answerTo('it'));
  await kimi.set({ provisionalMs: 1_500 });
  const gate = kimi.hold();
  const { run_id: run } = (await world.ask('kimi', 'Hi', ['--background'])).json;
  await until(async () => (await world.run(['show', run, '--json'])).json.steps[0]?.url);
  await world.home.killHost();
  await until(async () => (await world.chrome.tabsAt(kimi.received[0].chat)).length > 0);
  gate.release();
  const [step] = (await world.run(['wait', run, '--json'])).json.steps;
  assert.equal(step.answer, answerTo('it'), JSON.stringify(step.attempts));
  assert.ok(step.url.includes(kimi.received[0].chat), step.url);
});

test('an answer that the person stops while there is no host is not taken as whole', async () => {
  const claude = world.site('claude').reply(answerTo('it'));
  claude.hold();
  const { run_id: run } = (await world.ask('claude', 'Hi', ['--background'])).json;
  await until(async () => (await world.run(['show', run, '--json'])).json.steps[0]?.url);
  const tab = await until(async () => (await world.chrome.tabsAt(claude.received[0].chat))[0]);
  await world.home.killHost();
  await pressStop(world, tab);
  const [step] = (await world.run(['wait', run, '--json'])).json.steps;
  assert.deepEqual([step.answer, step.attempts.at(-1).detail], [null, 'the answer was stopped on the site']);
  assert.equal(claude.received.length, 1);
});

/** Asks MiMo, which has no finished mark, and lets the reply end while there is no host. Gives the recovered step. */
async function endsWithNoHost(reply, inPage = '') {
  const mimo = world.site('mimo').reply({ text: answerTo('it'), ...reply });
  const gate = mimo.hold();
  const { run_id: run } = (await world.ask('mimo', 'Hi', ['--background'])).json;
  await until(async () => (await world.run(['show', run, '--json'])).json.steps[0]?.url);
  const tab = await until(async () => (await world.chrome.tabsAt(mimo.received[0].chat))[0]);
  await world.home.killHost();
  gate.release();
  const hasEnded = `performance.getEntriesByType('resource').some(({ name }) => name.endsWith('/chat'))
    && !document.querySelector('[aria-label=Stop], [data-is-typing=true]')`;
  await until(() => world.chrome.evaluate(tab, hasEnded));
  await world.chrome.evaluate(tab, inPage);
  const [step] = (await world.run(['wait', run, '--json'])).json.steps;
  assert.equal(mimo.received.length, 1);
  return step;
}

test('an answer that ends while there is no host is whole, on a site with no finished mark', async () => {
  // With an action bar, healing could find the end instead.
  const step = await endsWithNoHost({ noActions: true });
  assert.equal(step.answer, answerTo('it'), JSON.stringify(step.attempts));
});

for (const [name, inPage] of [['', ''], [', though the page has cleared its log', 'console.clear()']]) {
  test(`an answer that is cut while there is no host is incomplete${name}`, async () => {
    const step = await endsWithNoHost({ fail: 'cut', failAt: 0.8 }, inPage);
    assert.deepEqual([step.answer, step.attempts.at(-1).outcome], [null, 'incomplete']);
    assert.ok(step.partial && answerTo('it').startsWith(step.partial), step.partial);
  });
}

test('an attached caller rides out the death of the host, and a resume that of Chrome', async () => {
  const mimo = world.site('mimo').reply(answerTo('it'));
  const gate = mimo.hold();
  const caller = world.spawn(['ask', 'Hi', '--provider', 'mimo', '--only']);
  await gate.reached;
  await world.home.killHost();
  gate.release();
  const first = await caller.done;
  assert.equal(first.stdout, `${answerTo('it')}\n`, first.stderr);

  // In a chat that is loaded again, only a finished mark proves the end, and MiMo has none.
  const deepseek = world.site('deepseek').reply(answerTo('it'));
  const second = deepseek.hold();
  const watcher = world.spawn(['ask', 'Again', '--provider', 'deepseek', '--only', '--json']);
  const [[, number]] = await Promise.all([watcher.printed(/run (\d+)/), second.reached]);
  await until(async () => (await world.run(['show', number, '--json'])).json.steps[0].url);
  await world.chrome.restart();
  const { status, json } = await watcher.done;
  assert.deepEqual([status, json.steps[0].attempts[0].outcome], [2, 'browser_lost']);
  second.release();
  const resumed = await world.run(['resume', number]);
  assert.equal(resumed.stdout, `${answerTo('it')}\n`, resumed.stderr);
  assert.deepEqual([mimo.received.length, deepseek.received.length], [1, 1]);
});
