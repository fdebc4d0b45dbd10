// Plugins that misbehave end as plugin_fault, and harm nothing else.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { test } from 'node:test';
import { guest } from '../support/guests.js';
import { until, useWorld } from '../support/index.js';

const world = useWorld();
const FAULTS = {
  traps: /prepare crashed: .*lost the plot/,
  spins: /prepare used more than 2 s of CPU/,
  sleeps: /prepare slept for more than 4 s/,
  eats: /prepare asked for more than 256 MiB of memory/,
};

async function add(home, name) {
  const { status, stderr } = await home.run(['plugin', 'add', await guest(name), '--yes']);
  assert.equal(status, 0, stderr);
}

test('a guest that traps, spins, sleeps or eats memory falls back, while another run goes on', async () => {
  const home = world.newHome({ config: 'chain = ["deepseek"]' });
  for (const name of Object.keys(FAULTS)) await add(home, name);
  const gate = world.site('minimax').reply('Undisturbed, from start to end.').hold();
  const other = home.ask('minimax', 'Take your time');
  await gate.reached;
  const host = await home.hostPid();

  world.site('deepseek').reply('From the next in line.');
  await Promise.all(Object.entries(FAULTS).map(async ([name, reason]) => {
    const [step] = (await home.run(['ask', `Hello, ${name}`, '--provider', name, '--json'])).json.steps;
    const attempts = step.attempts.map(({ provider, outcome, sent }) => [provider, outcome, sent]);
    assert.deepEqual(attempts, [[name, 'plugin_fault', 'no'], ['deepseek', 'answered', 'yes']]);
    assert.match(step.attempts[0].detail, reason);
    assert.deepEqual([step.answer, step.trust], ['From the next in line.', 'DEGRADED']);
  }));

  gate.release();
  assert.equal((await other).step.answer, 'Undisturbed, from start to end.');
  assert.equal(await home.hostPid(), host);
  assert.deepEqual(world.site('plain-fetch').received, []);
  await home.stopHost();
});

test('nothing is opened on a new origin until the person approves it', async () => {
  const home = world.newHome({ config: 'chain = ["deepseek"]' });
  const site = world.site('plain-sse').reply('From the new origin.');
  const file = home.write('state/plugins/mimo.wasm', fs.readFileSync(await guest('wanders')));

  const [step] = (await home.run(['ask', 'Hello', '--provider', 'mimo', '--json'])).json.steps;
  assert.deepEqual(step.attempts.map(({ outcome }) => outcome), ['plugin_fault', 'answered']);
  assert.ok(step.attempts[0].detail.includes(`https://sse.chat.test, which needs your approval: run \`tabcouncil plugin add ${file}\``));
  for (const command of ['smoke', 'login']) {
    const { stdout, stderr } = await home.run([command, 'mimo']);
    assert.match(stdout + stderr, /needs your approval/);
  }
  assert.equal((await home.run(['plugin', 'add', file], { input: 'yes\n' })).status, 1);
  assert.equal(site.loads.length, 0);

  assert.equal((await home.run(['plugin', 'add', file, '--yes'])).status, 0);
  assert.equal((await home.ask('mimo', 'Hello again')).step.answer, 'From the new origin.');
  await home.stopHost();
});

/** Asks `pries`, and runs `script` in its tab once its hook has started. */
async function runDuringHook(script) {
  await add(world.home, 'pries');
  await world.closeTabs();
  const asked = world.ask('pries', 'Hello');
  const tab = await until(async () => (await world.chrome.tabsAt('fetch.chat.test'))[0]);
  await until(() => world.chrome.evaluate(tab, 'document.activeElement?.matches("textarea.draft")').catch(() => false));
  await world.chrome.evaluate(tab, script);
  return (await asked).attempt;
}

test('a hook cannot read or guess a password field', async () => {
  const bait = '<p id="bait">Bait <input type="password" value="hunter2"><input name="plain" value="open"></p>';
  const { detail } = await runDuringHook(`document.body.insertAdjacentHTML('afterbegin', '${bait}')`);
  assert.match(detail, /guessed 0, read .*"value", "open"/);
  assert.doesNotMatch(detail, /hunter2/);
});

test('a hook loses the page when its tab goes to another origin', async () => {
  const { outcome, sent, detail } = await runDuringHook('void setTimeout(() => location.assign("https://chat.deepseek.com/"))');
  assert.deepEqual([outcome, sent], ['signed_out', 'no']);
  assert.match(detail, /chat\.deepseek\.com/);
  assert.deepEqual(world.site('deepseek').touched, []);
});

test('a guest has no files, network, environment or output', async (t) => {
  let connections = 0;
  const server = net.createServer((socket) => socket.end(String(++connections))).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  await add(world.home, 'snoops');
  const prompt = `${world.home.write('note.txt', 'private')}\n${server.address().port}`;

  const plan = { subtasks: [{ id: 'a', role: 'snoops', primary: 'deepseek', prompt }] };
  const { stdout, stderr } = await world.run(['run', JSON.stringify(plan), '--only']);
  assert.equal(world.site('deepseek').received[0].text, 'file false network false variables 0 arguments 0');
  assert.equal(connections, 0);
  assert.doesNotMatch(stdout + stderr + world.home.read('state/host.log'), /noise/);
});

test('a role that returns too much is a fault, and nothing is sent', async () => {
  await add(world.home, 'floods');
  const plan = { subtasks: [{ id: 'a', role: 'floods', primary: 'deepseek', prompt: 'Hello' }] };
  const { status, json } = await world.run(['run', JSON.stringify(plan), '--json']);
  assert.deepEqual([status, json.steps[0].attempts[0].outcome], [2, 'plugin_fault']);
  assert.match(json.steps[0].attempts[0].detail, /frame returned more than 16 MiB/);
  assert.deepEqual(world.sites.received, []);
});
