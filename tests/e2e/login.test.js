// `smoke`, and `login` where there is no terminal to ask at.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PROVIDERS, until, useWorld } from '../support/index.js';

const world = useWorld();
const states = async (home, ...names) => {
  const { sites } = (await home.run(['smoke', ...names, '--json'])).json;
  return Object.fromEntries(sites.map(({ provider, state }) => [provider, state]));
};
const config = (home) => home.read('state/config.toml');

test('smoke tells signed in, guest, signed out and "cannot tell" apart, on every site', async () => {
  const home = world.newHome();
  const signedIn = Object.fromEntries(PROVIDERS.map((name) => [name, name === 'minimax' ? 'unknown' : 'signed_in']));
  assert.deepEqual(await states(home), signedIn);

  for (const name of PROVIDERS) await world.site(name).set({ signedOut: true });
  const { minimax, ...rest } = await states(home);
  const out = 'signed_out';
  assert.deepEqual(rest, { gemini: 'guest', chatgpt: 'guest', claude: out, qwen: 'guest', kimi: out, mimo: out, deepseek: out });
  assert.notEqual(minimax, 'signed_in');

  await world.reset();
  await world.site('chatgpt').set({ layout: 'guest' });
  await world.site('qwen').set({ layout: 'studio' });
  await world.site('gemini').set({ rename: ['editor'] });
  assert.deepEqual(await states(home, 'chatgpt', 'qwen', 'gemini'), { chatgpt: 'guest', qwen: 'unknown', gemini: 'unknown' });
  assert.deepEqual(world.sites.received, []);
  await home.stopHost();
  await world.closeTabs();
});

test('smoke says that a site is resting, as runs find it', async () => {
  const home = world.newHome();
  world.site('deepseek').once({ fail: 'limit' });
  assert.equal((await home.ask('deepseek', 'Hello')).attempt.outcome, 'rate_limited');
  const { status, stdout } = await home.run(['smoke', 'deepseek']);
  assert.equal(status, 2);
  assert.match(stdout, /deepseek +resting: .*pass it over for \d/);
  await home.ask('deepseek', 'Again');
  assert.deepEqual(await states(home, 'deepseek'), { deepseek: 'signed_in' });
});

test('smoke gives a remedy for each site, and login brings up the tab that waits', async () => {
  await world.closeTabs();
  await world.site('claude').set({ signedOut: true });
  await world.site('deepseek').set({ challenge: true });
  const { status, json } = await world.run(['smoke', 'MiMo', 'claude', 'deepseek', '--json']);
  assert.equal(status, 2);
  assert.deepEqual(json.sites.map(({ provider, outcome, remedy }) => [provider, outcome, remedy]), [
    ['mimo', null, null],
    ['claude', 'signed_out', 'tabcouncil login claude'],
    ['deepseek', 'challenge', 'tabcouncil login deepseek'],
  ]);

  const waiting = await world.chrome.tabsAt('claude.ai');
  assert.equal((await world.run(['login', 'claude', 'kimi', '--no-save'])).status, 0);
  await until(async () => (await world.chrome.tabsAt('claude.ai')).length === 1);
  assert.deepEqual(await world.chrome.tabsAt('claude.ai'), waiting);
  await until(async () => (await world.chrome.tabsAt('kimi.com')).length === 1);
  assert.deepEqual([world.sites.received, world.site('claude').touched, world.site('deepseek').touched], [[], [], []]);
  assert.throws(() => world.home.read('state/receipts.jsonl'), /ENOENT/);
  assert.throws(() => config(world.home), /ENOENT/);
  assert.match((await world.run(['login', 'kimmi'])).stderr, /unknown provider.*kimi/s);
  await world.closeTabs();
});

test('login adds the sites that are signed in to the chain, and nothing else', async () => {
  await world.site('qwen').set({ guest: true });
  await world.site('claude').set({ signedOut: true });
  const fresh = world.newHome();
  assert.equal((await fresh.run(['login', 'qwen', 'claude', 'minimax'])).status, 0);
  assert.equal((await fresh.run(['login', 'mimo'])).status, 0);
  assert.throws(() => config(fresh), /ENOENT/);

  const mine = '# My sites\r\nchain = ["claude", "mimo"] # best first\r\n';
  const home = world.newHome({ config: `\ufeff${mine}` });
  assert.match((await home.run(['login', 'deepseek'])).stderr, /deepseek is not in `chain`/);
  assert.equal(config(home), `\ufeff${mine}`);
  const { status, stderr } = await home.run(['login', 'deepseek', 'qwen', 'mimo']);
  assert.equal(status, 0);
  assert.match(stderr, /Runs will use claude, mimo, deepseek[^]*tabcouncil ask/);
  assert.equal(config(home), mine.replace('"mimo"', '"mimo", "deepseek"'));
});
