// Sharing the person's browser: their tabs, their focus, and the number of our own tabs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until, useWorld } from '../support/index.js';
import { startRelay } from '../support/relay.js';

const world = useWorld();
const DEEPSEEK = 'https://chat.deepseek.com/';
const answered = (result) => assert.equal(result.attempt.outcome, 'answered', result.stdout);
const tabsOf = (text) => world.chrome.tabsAt(text);
/** The host's tab, once it has a new chat ready in it. */
const readyTab = (home) =>
  until(() => {
    const entry = Object.values(JSON.parse(home.read('state/tabs.json'))).flat().find(({ left_at }) => left_at === DEEPSEEK);
    return entry && { id: entry.tab };
  });
const hasEditor = (tab) => until(() => world.chrome.evaluate(tab, 'Boolean(document.querySelector("textarea"))').catch(() => false));

async function freshHome(options) {
  await world.closeTabs();
  return world.newHome(options);
}

test("the person's tabs, a hung one included, are never attached to, closed or sent behind ours", async (context) => {
  const relay = await startRelay(context, world.chrome);
  const home = await freshHome({ env: { TABCOUNCIL_CDP: relay.url } });
  const hung = await world.chrome.openTab('data:text/html,<title>hung</title><script>alert("hung")</script>');
  const theirs = await world.chrome.openTab(DEEPSEEK);
  await hasEditor(theirs);
  await world.chrome.evaluate(theirs, `document.querySelector('textarea').value = 'my draft';
    window.hidden = 0; document.addEventListener('visibilitychange', () => window.hidden++)`);

  (await Promise.all([home.ask('deepseek', 'One'), home.ask('mimo', 'Two')])).forEach(answered);
  assert.deepEqual(await world.chrome.evaluate(theirs, '[document.querySelector("textarea").value, window.hidden]'), ['my draft', 0]);
  assert.ok((await world.chrome.tabs()).some(({ id }) => id === hung.id));
  assert.ok(relay.commands.every(({ params }) => ![hung.id, theirs.id].includes(params.targetId)));
  assert.ok(relay.sent('Target.createTarget').every(({ params }) => params.background));
  const forbidden = /cookie|^Storage\.|^Browser\.(close|grant|set)|activateTarget|bringToFront|AutoAttach|Discover|^Security\./i;
  assert.deepEqual(relay.commands.filter(({ method }) => forbidden.test(method)), []);

  // Once both tabs have a new chat ready, they are idle.
  const [started, stopped] = ['Page.startScreencast', 'Page.stopScreencast'];
  await until(() => relay.sent(started).length === 4 && relay.sent(stopped).length === 4);
});

test('a ready tab is not loaded again, even if it shows a harmless notice', async () => {
  const home = await freshHome();
  const claude = world.site('claude');
  answered(await home.ask('claude', 'One'));
  await until(() => home.read('state/tabs.json').includes('"left_at":"https://claude.ai/new"'));
  const [loads, gate] = [claude.loads.length, claude.hold()];
  const asking = home.ask('claude', 'Two');
  await gate.reached;
  assert.equal(claude.loads.length, loads);
  gate.release();
  answered(await asking);
});

test('a tab of ours that the person has begun to use is theirs', async () => {
  const home = await freshHome();
  answered(await home.ask('deepseek', 'One'));
  const tab = await readyTab(home);
  await world.chrome.inTab(tab, async (send) => {
    await send('Emulation.setFocusEmulationEnabled', { enabled: true });
    await send('Runtime.evaluate', { expression: 'document.querySelector("textarea").focus()' });
    for (const text of 'my draft') await send('Input.dispatchKeyEvent', { type: 'keyDown', text });
  });
  answered(await home.ask('deepseek', 'Two'));
  assert.equal(await world.chrome.evaluate(tab, 'document.querySelector("textarea").value'), 'my draft');

  const next = await readyTab(home);
  await world.chrome.inTab(next, (send) => send('Page.navigate', { url: world.site('plain-article').url }));
  await until(async () => (await tabsOf('article')).length === 1);
  answered(await home.ask('deepseek', 'Three'));
  assert.equal((await world.chrome.tabs()).find(({ id }) => id === next.id).url, world.site('plain-article').url);
});

test('tabs do not pile up over runs that fail, are stopped or lose their host', async () => {
  const home = await freshHome();
  const site = world.site('deepseek');
  for (let round = 0; round < 6; round += 1) {
    site.once({ fail: 'error' });
    assert.equal((await home.ask('deepseek', `Fail ${round}`)).attempt.outcome, 'site_error');
  }
  for (const ending of [() => home.killHost(), () => home.run(['stop']), () => home.killHost()]) {
    const gate = site.hold();
    const { json } = await home.run(['ask', `Held ${site.received.length}`, '--provider', 'deepseek', '--only', '--background', '--json']);
    await gate.reached;
    await ending();
    gate.release();
    assert.ok([0, 130].includes((await home.run(['wait', String(json.number)])).status));
  }
  answered(await home.ask('deepseek', 'Last'));
  assert.equal(site.received.length, 10);
  // One spare, four kept for recovery, and the blank one that the browser began with.
  await until(async () => (await world.chrome.tabs()).length <= 6);
});

test('two hosts and two tabs on one site never see the text of another', async () => {
  const site = world.site('kimi').reply((prompt) => ({ text: `Read ${prompt.slice(0, 6)}`, ms: 300 }));
  const [first, second] = [await freshHome({ config: 'tabs_per_provider = 2' }), world.newHome()];
  const prompts = ['apples', 'plums!', 'quince'].map((word) => `${word}\n`.repeat(400).trim());
  const results = await Promise.all([first, first, second].map((home, index) => home.ask('kimi', prompts[index])));
  assert.deepEqual(results.map(({ step }) => step.answer), ['Read apples', 'Read plums!', 'Read quince']);
  assert.deepEqual(site.received.map(({ text }) => text).sort(), prompts);
  await until(async () => (await tabsOf('kimi')).length === 2);
});
