// Runs by number: the background, the queue, stopping, resuming, timers and the host itself.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { BINARY, until, useWorld } from '../support/index.js';

const world = useWorld();
const LONG = 'One two three four five six seven eight nine ten.';
const json = async (home, ...args) => (await home.run([...args, '--json'])).json;
const background = (home, provider, prompt = 'Count') => json(home, 'ask', prompt, '--provider', provider, '--only', '--background');
const states = async (home) => (await json(home, 'list')).map((run) => run.state).reverse();

async function pageShows(address, text) {
  const texts = (await world.chrome.tabsAt(address)).map((tab) => world.chrome.evaluate(tab, 'document.body.innerText'));
  return (await Promise.all(texts)).join().includes(text);
}

test('twenty callers at once get one host, twenty numbers and their own answers', async () => {
  const home = world.newHome({ config: 'chain = ["mimo", "deepseek"]' });
  for (const site of ['mimo', 'deepseek']) world.site(site).reply((prompt) => `Echo of ${prompt}.`);
  const prompts = Array.from({ length: 20 }, (_, index) => `caller ${index}`);
  const callers = await Promise.all(prompts.map(async (prompt) => [await json(home, 'ask', prompt), await home.hostPid()]));
  assert.deepEqual(callers.map(([run]) => run.steps[0].answer), prompts.map((prompt) => `Echo of ${prompt}.`));
  assert.equal(new Set(callers.map(([run]) => run.number)).size, 20);
  assert.equal(new Set(callers.map(([, pid]) => pid)).size, 1);
  assert.equal(world.sites.received.length, 20);
});

test('runs past max_parallel queue in order, and wait --timeout leaves a run going', async () => {
  const home = world.newHome({ config: 'max_parallel = 1' });
  const gate = world.site('mimo').hold();
  for (const [provider, prompt] of [['mimo', 'first'], ['kimi', 'second'], ['gemini', 'third'], ['deepseek', 'fourth']]) {
    await background(home, provider, prompt);
  }
  await gate.reached;
  assert.deepEqual(await states(home), ['running', 'queued', 'queued', 'queued']);
  assert.equal((await home.run(['wait', '1', '--timeout', '50ms'])).status, 4);
  assert.equal((await json(home, 'stop', '3')).state, 'cancelled');
  gate.release();
  assert.deepEqual([(await home.run(['wait', '4'])).status, (await home.run(['wait', '3'])).status], [0, 130]);
  assert.deepEqual(world.sites.received.map(({ text }) => text), ['first', 'second', 'fourth']);
});

test('stop presses Stop and keeps the partial text, which a resume never takes for the answer', async () => {
  const kimi = world.site('kimi').reply(LONG);
  const gate = kimi.hold();
  const running = world.spawn(['ask', 'Count', '--provider', 'kimi', '--only', '--json']);
  await gate.reached;
  await until(() => pageShows('kimi.com/chat', 'One two'));
  const stopped = await json(world, 'stop');
  const [step] = stopped.steps;
  assert.deepEqual([stopped.state, step.answer, (await running.done).status], ['cancelled', null, 130]);
  assert.ok(step.partial && LONG.startsWith(step.partial), step.partial);
  await kimi.until(() => kimi.received[0].stopped);

  const resumed = await json(world, 'resume', stopped.run_id);
  assert.deepEqual([resumed.state, resumed.steps[0].answer, kimi.received.length], ['failed', null, 1]);
  const redone = await json(world, 'resume', stopped.run_id, '--redo', 'ask');
  assert.deepEqual([redone.steps[0].answer, redone.receipt.seq, kimi.received.length], [LONG, 3, 2]);
});

test('Ctrl-C stops the run, and a killed caller only detaches', async () => {
  const gemini = world.site('gemini').reply(LONG);
  for (const [signal, state] of [['SIGINT', 'cancelled'], ['SIGKILL', 'done']]) {
    const gate = gemini.hold();
    const caller = world.spawn(['ask', 'Count', '--provider', 'gemini'], { detached: true });
    const [[, number]] = await Promise.all([caller.printed(/run (\d+)/), gate.reached]);
    process.kill(-caller.child.pid, signal);
    await caller.done;
    gate.release();
    assert.equal((await json(world, 'wait', number)).state, state);
  }
});

test('resume asks only what is missing, and then the steps that missed it', async () => {
  await world.site('deepseek').set({ signedOut: true });
  const run = await json(world, 'run', '--only', JSON.stringify({ subtasks: [
    { id: 'kept', primary: 'mimo', prompt: 'kept' },
    { id: 'late', primary: 'deepseek', prompt: 'late' },
    { id: 'both', primary: 'mimo', prompt: 'both', depends_on: ['kept', 'late'] },
  ] }));
  assert.deepEqual(run.steps.map((step) => step.trust), ['FULL', 'MISSING', 'DEGRADED']);
  await world.site('deepseek').set({ signedOut: undefined });
  const resumed = await json(world, 'resume', String(run.number));
  assert.deepEqual([resumed.steps.map((step) => step.trust), resumed.needs], [['FULL', 'FULL', 'FULL'], []]);
  assert.deepEqual(world.sites.received.map(({ text }) => text.slice(0, 4)), ['kept', 'both', 'late', 'both']);

  world.site('mimo').reply('Because.');
  const reply = await world.run(['reply', run.run_id, 'Why?', '--step', 'kept']);
  assert.deepEqual([reply.status, reply.stdout], [0, 'Because.\n']);
  assert.match(reply.stderr, /"seq":3/);
  const [first, , , last] = world.site('mimo').received;
  assert.deepEqual([last.chat, last.text], [first.chat, 'Why?']);
});

test('a mistake about a run names the runs that would fit, and a removed run leaves its receipt', async () => {
  const home = world.newHome();
  const asked = await json(home, 'ask', 'Hi', '--provider', 'mimo');
  await home.run(['run', '{"subtasks":[{"id":"a","primary":"mimo","prompt":"Hi"}]}']);
  for (const [args, hint] of [
    [['show', '9'], /2 \(plan, done\), 1 \(ask, done\)/],
    [['show', '2', 'b'], /\ba\b/],
    [['reply', '2', 'More'], /--step.*1 \(ask, done\)/],
    [['resume', '1'], /--redo/],
    [['stop'], /no run is unfinished/],
  ]) {
    const refused = await home.run([...args, '--json']);
    assert.equal(refused.status, 1);
    assert.match(refused.json.error.hint, hint);
  }
  for (const number of ['2', '1']) assert.equal((await home.run(['remove', number])).status, 0);
  assert.equal((await home.run(['verify', asked.run_id])).status, 0);
  assert.equal((await json(home, 'ask', 'Hi', '--provider', 'mimo')).number, 3);
});

test('a run gets stuck and then expires, by the clock and across hosts', async () => {
  const home = world.newHome();
  world.site('mimo').reply('Half done.\n\nNEEDS_CONTEXT: which year?');
  assert.equal((await home.run(['task', 'Write it', '--provider', 'mimo'])).status, 3);
  const gate = world.site('gemini').hold();
  await background(home, 'gemini');
  await gate.reached;
  const later = async (ahead, ...args) => {
    await home.stopHost();
    return home.run(args, { env: { TABCOUNCIL_CLOCK_AHEAD: ahead } });
  };
  assert.deepEqual((await later('20m', 'list', '--json')).json.map((run) => run.stuck), [false, false]);
  assert.equal((await later('60m', 'list')).stdout.match(/Run \d is stuck/g).length, 2);
  const waited = await home.run(['wait', '2', '--timeout', '2s']);
  assert.equal(waited.stderr.match(/is stuck/g).length, 1);

  const expired = await later('25h', 'wait', '1', '--json');
  assert.deepEqual([expired.status, expired.json.state, expired.json.receipt.seq], [2, 'expired', 2]);
  assert.match(expired.json.steps[0].answer, /Half done/);
  assert.deepEqual(await states(home), ['expired', 'expired']);
  assert.equal((await home.run(['reply', '1', '2026'])).status, 1);
  gate.release();
});

test('host stop leaves a run to the next host, and another version replaces only an idle host', async () => {
  const home = world.newHome();
  assert.equal(await home.hostPid(), null);
  const gate = world.site('mimo').reply(LONG).hold();
  const caller = home.spawn(['ask', 'Count', '--provider', 'mimo', '--only']);
  await gate.reached;
  await home.stopHost();
  assert.deepEqual([(await caller.done).status, await home.hostPid()], [4, null]);

  const other = path.join(home.dir, 'other-version');
  fs.copyFileSync(BINARY, other);
  fs.appendFileSync(other, '\0');
  assert.deepEqual(await states(home), ['running']);
  const busy = await home.hostPid();
  assert.match((await home.run(['list'], { program: other })).stderr, /another version.*busy/);
  assert.equal(await home.hostPid(), busy);
  gate.release();
  assert.equal((await home.run(['wait', '1'])).stdout, `${LONG}\n`);
  assert.equal(world.sites.received.length, 1);
  await home.run(['list'], { program: other });
  assert.notEqual(await home.hostPid(), busy);
});
