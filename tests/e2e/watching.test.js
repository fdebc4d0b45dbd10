// What watching costs: the messages that the page script sends to the host, and the DOM operations that it asks of the browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Gate } from '../sites/index.js';
import { until, useWorld } from '../support/index.js';
import { repeat } from '../support/numbers.js';

const world = useWorld();

/** Runs in the page script's world, and counts its calls to the host and the browser in `counts`. */
function installCounters() {
  if (globalThis.counts) return;
  const counts = (globalThis.counts = { messages: 0, searches: 0, comparisons: 0 });
  const count = (kind, owner, name) => {
    const original = owner[name];
    owner[name] = function (...args) {
      counts[kind] += 1;
      return original.apply(this, args);
    };
  };
  count('messages', globalThis, 'tabcouncilPush');
  count('searches', globalThis.Document.prototype, 'querySelectorAll');
  count('comparisons', globalThis.Node.prototype, 'contains');
  count('comparisons', globalThis.Node.prototype, 'compareDocumentPosition');
}

/** Runs in the page script's world. Gives the cost of one `renew`, the call by which the host asks for the present view. */
function costOfRenew() {
  const { counts, tabcouncil } = globalThis;
  Object.assign(counts, { searches: 0, comparisons: 0 });
  tabcouncil.renew();
  return { ...counts };
}

/** Starts counting in a chat's tab, and gives a function that evaluates an expression beside the page script. */
async function startCounting(chat) {
  const tab = await until(async () => (await world.chrome.tabsAt(chat))[0]);
  const evaluate = (expression) => world.chrome.evaluate(tab, expression, { isolatedWorld: 'tabcouncil' });
  await evaluate(`(${installCounters})()`);
  return evaluate;
}

test('a long answer is sent to the host in few messages, though the page changes with every word', async () => {
  const [from, to] = [new Gate(), new Gate()];
  const text = Array.from({ length: 100 }, (_, n) => `Paragraph ${n}. ${'Plain words follow. '.repeat(50)}End.`).join('\n\n');
  const words = Array.from({ length: 200 }, (_, n) => ({ at: 0.9 + n / 4_000, ms: 10 }));
  // Like every stand-in, it sets the title whenever it draws.
  const site = world.site('deepseek').reply({ text, pauses: [{ at: 0.9, gate: from }, ...words, { at: 0.96, gate: to }] });
  const asking = world.ask(site.name, 'Write at length.');
  const { chat } = await from.reached;
  const started = Date.now();
  const evaluate = await startCounting(chat);
  from.release();
  await to.reached;
  const messages = await until(() => evaluate('counts.messages'));
  const seconds = (Date.now() - started) / 1_000;
  to.release();
  assert.equal((await asking).step.answer, text);
  // A slow machine is allowed more, so this does not test speed.
  assert.ok(messages <= 10 + seconds, `${messages} messages in ${seconds} s`);
});

test('the cost of a view grows no faster than the chat, and an unchanged page is hardly searched again', async () => {
  const site = world.site('kimi');
  const { json } = await world.ask(site.name, 'Turn 0.');
  const reply = async () => assert.equal((await world.run(['reply', json.run_id, `Turn ${site.received.length}.`])).status, 0);
  const comparisonsAt = async (turns) => {
    await repeat(turns - site.received.length, reply);
    const evaluate = await startCounting(site.received[0].chat);
    const [changed, unchanged] = await evaluate(`document.body.toggleAttribute('data-changed'), [0, 1].map(${costOfRenew})`);
    await evaluate('tabcouncil.leave()');
    assert.ok(unchanged.searches < changed.searches / 4, `${changed.searches} searches, and then ${unchanged.searches}`);
    return changed.comparisons;
  };
  const [early, late] = [await comparisonsAt(10), await comparisonsAt(40)];
  assert.ok(late < 4 * early, `${early} comparisons for a view, and then ${late}`);
});
