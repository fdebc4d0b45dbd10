// Sites that have changed: healing goes on and says so, never guesses, and `plugin repair` makes the fix last.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { ANSWER, PROMPT, REASONING, askRedesigned, rendered } from '../heal/redesign.js';
import { answerTo, startSmallApp } from '../heal/small-apps.js';
import { testBySite } from '../support/by-site.js';
import { LAYOUTS, PROVIDERS, useWorld } from '../support/index.js';
import { Terminal } from '../support/terminal.js';

const world = useWorld({ reset: false });
const EVERYTHING = ['editor', 'send', 'stop', 'answer'];
/** Longer than healing waits on signs that the network does not confirm. */
const PAUSE_MS = 2000;

async function survivesRedesign(site) {
  const { result, why } = await askRedesigned(world, site.name, 1 + PROVIDERS.indexOf(site.name), PAUSE_MS);
  assert.equal(result, 'exact', why);
}

async function healsAndIsRepaired(site) {
  const { home } = world;
  await site.set({ mutate: 7, transport: 'unknown' });
  site.reply({ text: ANSWER, reasoning: REASONING, ms: 300 });
  const healed = await home.ask(site.name, PROMPT);
  assert.deepEqual([healed.step.healed, healed.step.trust], [true, 'DEGRADED'], healed.stderr);
  assert.equal(rendered(healed.step.reasoning).includes(rendered(REASONING)), true, healed.step.reasoning);
  assert.deepEqual(healed.json.needs.map(({ command }) => command), [`tabcouncil plugin repair ${site.name}`]);

  const repair = await home.run(['plugin', 'repair', site.name, '--json']);
  assert.equal(repair.status, 0, repair.stdout + repair.stderr);
  assert.equal(repair.json.file, path.join(home.state, 'plugins', `${site.name}.toml`));
  const { step, stderr } = await home.ask(site.name, PROMPT);
  assert.deepEqual([step.healed, step.trust, rendered(step.answer)], [false, 'FULL', rendered(ANSWER)], stderr);
  assert.deepEqual([site.received.length, site.touched], [4, []]);
}

async function needsNoRepair(site) {
  const { status, json } = await world.run(['plugin', 'repair', site.name, '--json']);
  assert.deepEqual([status, json.file, site.received.length], [0, null, 1]);
}

async function repeatsPromptInFollowUp(site) {
  await site.set({ rename: EVERYTHING, mutate: 3 });
  site.once('Hi!', { text: 'The second answer.', startAfter: 500 });
  const first = await world.ask(site.name, 'hi');
  assert.equal(first.step.answer, 'Hi!', first.stderr);
  const second = await world.run(['reply', String(first.json.number), 'hi', '--json']);
  assert.equal(second.json.steps.at(-1).answer, 'The second answer.', second.stderr);
  assert.equal(site.received[1].chat, site.received[0].chat);
}

/** Its selector for answers also fits the reasoning, once the one for reasoning is stale. */
async function keepsReasoningOut(site) {
  await site.set({ rename: ['answer'] });
  site.reply({ text: 'Paris', reasoning: REASONING });
  assert.equal((await world.ask(site.name, 'Capital of France?')).step.answer, 'Paris');
  const { step, attempt } = await world.ask(site.name, 'Capital of France?', ['--no-heal']);
  assert.deepEqual([step.answer, attempt.outcome], [null, 'page_changed']);
}

const readsPastCaption = (plainCaption) => async (site) => {
  await site.set({ renameClasses: true, plainCaption, transport: 'unknown' });
  const text = 'The harbour is deep enough at noon, and the boats can leave before the wind turns.';
  site.reply({ text, ms: 300, reasoning: REASONING, pauses: [{ at: 0.5, ms: PAUSE_MS }] });
  const { step, stderr } = await world.ask(site.name, 'When can the boats leave?');
  assert.deepEqual([step.answer, step.reasoning?.includes(REASONING)], [text, true], stderr);
};

/** In this redesign the caption is in Finnish, and the prompts of `repair` get no reasoning. */
async function staysRepairedWithReasoning(site) {
  const home = world.newHome();
  await site.set({ mutate: 4, transport: 'unknown' });
  assert.equal((await home.run(['plugin', 'repair', site.name])).status, 0);
  site.reply({ text: ANSWER, reasoning: REASONING, ms: 300 });
  const { step, stderr } = await home.ask(site.name, PROMPT);
  assert.deepEqual([step.trust, rendered(step.answer)], ['FULL', rendered(ANSWER)], stderr);
}

const failsMidway = (fail) => async (site) => {
  await site.set({ mutate: 2 });
  site.reply({ text: ANSWER, ms: 300, fail, failAt: 0.5 });
  const { status, step } = await world.ask(site.name, PROMPT);
  assert.deepEqual([status, step.answer, site.received.length], [2, null, 1]);
};

async function goesOnWhenCutShort(site) {
  await site.set({ mutate: 2, locale: 'zh-CN' });
  site.reply({ text: ANSWER, ms: 300, pauses: [{ at: 0.5, halt: true }] });
  assert.equal(rendered((await world.ask(site.name, PROMPT)).step.answer), rendered(ANSWER));
}

async function leavesRedactedCopy(site) {
  await site.set({ rename: ['answer'] });
  site.reply('The code word is aubergine.');
  const { attempt } = await world.ask(site.name, 'Tell Wilhelmina the code word', ['--no-heal']);
  assert.deepEqual([attempt.outcome, attempt.element], ['page_changed', 'answer']);
  const file = attempt.detail.match(/\S+\.html$/)[0];
  assert.doesNotMatch(fs.readFileSync(file, 'utf8'), new RegExp(`aubergine|Wilhelmina|${site.received[0].chat}|[0-9a-f]{8}-|<script`));
  const { json } = await world.run(['plugin', 'check', site.name, '--page', file, '--json']);
  assert.deepEqual([json.found.editor !== null, json.found.user_turn !== null, json.found.answer], [true, true, null]);
}

async function checksLivePage(site) {
  const check = async () => (await world.run(['plugin', 'check', site.name, '--json'])).json.found.editor;
  assert.match(await check(), /^textarea/);
  await site.set({ rename: ['editor'] });
  assert.equal(await check(), null);
  assert.deepEqual(site.received, []);
}

const CASES = [
  ...PROVIDERS.map((site) => ({ site, name: 'a seeded redesign', run: survivesRedesign })),
  { site: 'gemini', name: 'a sound provider needs no repair', run: needsNoRepair },
  { site: 'gemini', name: 'a follow-up with the same words gets its own answer', run: repeatsPromptInFollowUp },
  { site: 'claude', layout: 'old', name: 'reasoning is not taken for the answer', run: keepsReasoningOut },
  { site: 'qwen', name: 'a stream that is cut gives no answer', run: failsMidway('cut') },
  { site: 'minimax', name: 'an error in unknown words gives no answer', run: failsMidway('error') },
  { site: 'deepseek', name: 'an answer that is cut short is continued', run: goesOnWhenCutShort },
  { site: 'kimi', name: 'a failure leaves a copy of the page without its text', run: leavesRedactedCopy },
  { site: 'deepseek', name: 'plugin check shows what matches on the live page', run: checksLivePage },
  { site: 'qwen', name: 'one paragraph after reasoning that has a caption and no box', run: readsPastCaption('unboxed') },
  { site: 'minimax', name: 'one paragraph after reasoning under a plain caption', run: readsPastCaption(true) },
  { site: 'kimi', name: 'a repair holds for a later answer with reasoning', run: staysRepairedWithReasoning },
  // Last, since it installs a file.
  { site: 'kimi', name: 'healed, repaired, and then FULL', run: healsAndIsRepaired },
];
testBySite('healing', world, CASES.map((each) => ({ layout: LAYOUTS.find(({ site }) => site === each.site).layout, ...each })));

describe('plugin learn', { concurrency: 4 }, () => {
  const learn = (name, url, flags = ['--yes']) => world.run(['plugin', 'learn', name, '--url', url, '--json', ...flags]);
  const isInstalled = (name) => fs.existsSync(path.join(world.home.state, 'plugins', `${name}.toml`));

  for (const kind of ['fetch', 'sse', 'socket', 'redraw', 'nostop', 'echo', 'open', 'silent', 'shadow', 'frame']) {
    test(kind, async () => {
      const site = world.site(`plain-${kind}`);
      const learnt = await learn(kind, site.url);
      assert.equal(learnt.status, 0, learnt.stdout + learnt.stderr);
      assert.equal(learnt.json.settle_ms !== null, kind === 'silent');
      site.reply({ text: ANSWER, ms: 300, reasoning: REASONING, pauses: [{ at: 0.5, ms: PAUSE_MS }] });
      const { step, stderr } = await world.ask(kind, 'Compare two ways to greet.');
      assert.equal(rendered(step.answer), rendered(site.received.at(-1).answer), stderr);
      assert.deepEqual([step.healed, step.trust], [false, kind === 'silent' ? 'DEGRADED' : 'FULL']);
      assert.deepEqual([site.received.length, site.touched], [3, []]);
      if (kind === 'silent') await needsAcceptance(site, learnt.json.file);
    });
  }

  async function needsAcceptance(site, file) {
    site.reply('It is five.');
    const unaccepted = fs.readFileSync(file, 'utf8').replace(/^settle_ms.*\n/m, '').replace('[selectors]', '[selectors]\nstop = [".halt"]');
    world.home.write('unaccepted.toml', unaccepted);
    assert.equal((await world.run(['plugin', 'add', 'unaccepted.toml', '--yes'])).status, 0);
    const asked = world.ask('unaccepted', 'What is two plus three?');
    const terminal = new Terminal(world.home, ['plugin', 'learn', 'declined', '--url', site.url]);
    await terminal.answer(/Allow it/, 'y');
    await terminal.answer(/Accept that for this site/, 'n');
    await terminal.exits(2);
    assert.equal(isInstalled('declined'), false);
    const { status, step, attempt } = await asked;
    assert.deepEqual([status, attempt.outcome, step.partial], [2, 'incomplete', 'It is five.']);
  }

  test('nested shadow roots, with the same classes for both speakers', async () => {
    const site = world.site('plain-nested');
    const learnt = await learn('nested', site.url);
    assert.equal(learnt.status, 0, learnt.stdout + learnt.stderr);
    site.once({ text: ANSWER, ms: 300 }, 'The second answer.');
    const { step, json, stderr } = await world.ask('nested', PROMPT);
    assert.deepEqual([rendered(step.answer), step.trust], [rendered(ANSWER), 'FULL'], stderr);
    const second = await world.home.step(['reply', json.run_id, PROMPT]);
    assert.equal(second.step.answer, 'The second answer.', second.stderr);
  });

  for (const name of ['form-post', 'raw-bubbles']) {
    test(`small app: ${name}`, async (t) => {
      const app = await startSmallApp(name);
      t.after(app.stop);
      const learnt = await learn(name, app.url);
      assert.equal(learnt.status, 0, learnt.stdout + learnt.stderr);
      const { step, stderr } = await world.ask(name, 'Good morning');
      assert.deepEqual([step.answer, step.healed, app.posts], [answerTo('Good morning'), false, 3], learnt.stdout + stderr);
    });
  }

  test('small app: a comment box is no chat', async (t) => {
    const app = await startSmallApp('comment-box');
    t.after(app.stop);
    const { status, json } = await learn('blog', app.url);
    assert.deepEqual([status, json.error.element, app.posts], [2, 'editor', 0]);
  });

  for (const [kind, outcome] of [['article', 'page_changed'], ['wall', 'signed_out']]) {
    test(`${kind} is refused`, async () => {
      const site = world.site(`plain-${kind}`);
      const { status, json } = await learn(kind, site.url);
      assert.deepEqual([status, json.error.kind, isInstalled(kind), site.touched], [2, outcome, false, []]);
      assert.doesNotMatch(world.home.read('state/grants.toml'), new RegExp(kind));
    });
  }

  test('a site that never answers runs out of time', async () => {
    const site = world.site('mimo');
    await site.reset();
    site.reply({ text: 'Never.', startAfter: Infinity });
    const { status, json } = await learn('mute', site.url, ['--yes', '--timeout', '3s']);
    assert.deepEqual([status, json.error.kind, isInstalled('mute')], [2, 'timeout', false]);
  });

  test('nothing is opened without approval, or under the name of another plugin', async () => {
    for (const [name, flags] of [['unapproved', []], ['gemini', ['--yes']]]) {
      assert.equal((await learn(name, 'https://unapproved.chat.test/', flags)).status, 1);
      assert.deepEqual([isInstalled(name), await world.chrome.tabsAt('unapproved')], [false, []]);
    }
  });
});
