// What watching costs a page, as counts of calls in our script.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Gate } from '../sites/index.js';
import { until, useWorld } from '../support/index.js';
import { repeat, sum } from '../support/numbers.js';

const world = useWorld();

/** Runs `work`, and gives a function that tells how often a function of our script was called meanwhile. */
async function countCalls(chat, work) {
  const tab = await until(async () => (await world.chrome.tabsAt(chat))[0]);
  return world.chrome.inTab(tab, async (send) => {
    await send('Profiler.enable');
    await send('Profiler.startPreciseCoverage', { callCount: true });
    await work(tab);
    const { result } = await send('Profiler.takePreciseCoverage');
    const ours = result.filter(({ url }) => !url.includes('/assets/')).flatMap(({ functions }) => functions);
    return (name) => sum(ours.filter(({ functionName }) => functionName === name).map(({ ranges }) => ranges[0].count));
  });
}

test('what a page changes with every word does not bring a look each time, and a long answer gets fewer', async () => {
  const [from, to] = [new Gate(), new Gate()];
  const text = Array.from({ length: 100 }, (_, n) => `Paragraph ${n}. ${'Plain words follow. '.repeat(50)}End.`).join('\n\n');
  const words = Array.from({ length: 200 }, (_, n) => ({ at: 0.9 + n / 4_000, ms: 10 }));
  // Like every stand-in, it sets the title whenever it draws.
  const site = world.site('deepseek').reply({ text, pauses: [{ at: 0.9, gate: from }, ...words, { at: 0.96, gate: to }] });
  const asking = world.ask(site.name, 'Write at length.');
  const { chat } = await from.reached;
  const started = Date.now();
  const calls = await countCalls(chat, () => (from.release(), to.reached));
  const seconds = (Date.now() - started) / 1_000;
  to.release();
  assert.equal((await asking).step.answer, text);
  assert.ok(calls('onMutations') > 0);
  // A slow machine is allowed more, so this does not test speed.
  assert.ok(calls('look') <= 10 + seconds, `${calls('look')} looks in ${seconds} s`);
});

test('the work of a look grows no faster than the chat, and searches are reused', async () => {
  const site = world.site('kimi');
  const { json } = await world.ask(site.name, 'Turn 0.');
  const reply = async () => assert.equal((await world.run(['reply', json.run_id, `Turn ${site.received.length}.`])).status, 0);
  const callsAt = async (turns) => {
    await repeat(turns - 1 - site.received.length, reply);
    const calls = await countCalls(site.received[0].chat, reply);
    assert.ok(calls('searchRoots') < 0.75 * calls('deepQuery'));
    return calls('holds') / calls('look');
  };
  const [early, late] = [await callsAt(10), await callsAt(40)];
  assert.ok(late < 4 * early, `${early} comparisons in a look, and then ${late}`);
});
