// One prompt on one site, where the fault table does not reach: restarts, look-alike turns, uploads and tiers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until, useWorld } from '../support/index.js';

const world = useWorld();

async function reply(run, text) {
  const { json } = await world.run(['reply', String(run.json.number), text, '--json']);
  return json.steps.at(-1);
}

test('a follow-up finds its chat after the host and Chrome have restarted, and gets only the new reply', async () => {
  const site = world.site('kimi').once('First.', 'Second.', 'Third.');
  await site.set({ strictHistory: true });
  const run = await world.ask('kimi', 'Begin');
  await world.home.killHost();
  assert.equal((await reply(run, 'Go on')).answer, 'Second.');
  await world.chrome.restart();
  assert.equal((await reply(run, 'Go further')).answer, 'Third.');
  assert.deepEqual(site.received.map(({ chat }) => chat), Array(3).fill(site.received[0].chat));
});

test('the same words, asked again and again in a virtual list, each get their own reply', async () => {
  const answers = ['Same.', 'Same.', 'Other.', 'Same.', 'Last.'];
  const site = world.site('claude').once(...answers.map((text) => ({ text, showAfter: 200, startAfter: 100 })));
  const run = await world.ask('claude', 'continue');
  const got = [run.step.answer];
  while (got.length < answers.length) got.push((await reply(run, 'continue')).answer);
  assert.deepEqual(got, answers);
  assert.equal(site.received.length, answers.length);
});

test('a follow-up is not held up by a stop control that outstays its answer', async () => {
  world.site('minimax').once({ text: 'First.', lingerMs: 600_000 }, 'Second.', 'Third.');
  const run = await world.ask('minimax', 'Begin');
  assert.equal((await reply(run, 'Go on')).answer, 'Second.');
});

test("a paste in pieces that the site makes into a file goes whole and once, and the step says how", async () => {
  const site = world.site('kimi');
  await site.set({ pasteChipOver: 200 });
  const prompt = Array.from({ length: 300 }, (_, line) => `Line ${line} 😀`).join('\n');
  const { step, stdout } = await world.ask('kimi', prompt);
  assert.deepEqual(site.received.map(({ text }) => text.trim()), [prompt], stdout);
  assert.match(step.notes.join(), /attached file/);
});

test('an upload that outlasts --upload-timeout is named, and neither it nor its prompt goes with the next one', async () => {
  const site = world.site('claude');
  await site.set({ uploadMs: 600_000 });
  const file = world.home.write('größe und gewicht.txt', 'Weights.');
  const { attempt } = await world.ask('claude', 'Read this', ['--attach', file, '--upload-timeout', '1s']);
  assert.deepEqual([attempt.outcome, attempt.sent], ['timeout', 'no']);
  assert.match(attempt.detail, /größe und gewicht\.txt/);
  await world.ask('claude', 'No file');
  assert.deepEqual(site.received.map(({ text, files }) => [text, files]), [['No file', []]]);
});

test('a tier that the caller asked for must be had, while one that was only preferred need not be', async () => {
  const site = world.site('kimi').reply('Done.\n\nDONE');
  await site.set({ missingModels: ['Instant'] });
  const { attempt } = await world.ask('kimi', 'Quickly', ['--tier', 'fast']);
  assert.deepEqual([attempt.outcome, attempt.sent, site.received], ['model_unavailable', 'no', []]);

  const { json } = await world.run(['task', 'Rename foo to bar', '--provider', 'kimi', '--only', '--foreground', '--json']);
  assert.equal(json.state, 'done');
  assert.match(json.steps[0].notes.join(), /current model, not the fast one/);
});

test('a page that is reloaded in mid-answer is read on, and one that is left is no answer', async () => {
  const site = world.site('deepseek').reply('The first half, and then the second half.');
  const interrupt = async (prompt, script) => {
    const gate = site.hold();
    const run = world.spawn(['ask', prompt, '--provider', 'deepseek', '--only', '--json']);
    const { chat } = await gate.reached;
    await until(async () => (await world.run(['list', '--json'])).stdout.includes(chat));
    const loads = site.loads.length;
    await world.chrome.evaluate((await world.chrome.tabsAt(chat))[0], `alert('Really?'); ${script}`);
    await site.until(() => site.loads.length > loads);
    gate.release();
    return (await run.done).json.steps[0];
  };
  const reloaded = await interrupt('One', 'location.reload()');
  assert.equal(reloaded.answer, 'The first half, and then the second half.');
  const left = await interrupt('Two', `location.assign('/a/chat/s/${site.received[0].chat}')`);
  assert.deepEqual([left.answer, left.attempts[0].outcome, left.attempts[0].sent], [null, 'site_error', 'yes']);
  assert.ok(left.url.includes(site.received[1].chat), left.url);
});

test('a tab that has loaded fifty pages gives way to a new one', async () => {
  await world.closeTabs();
  const site = world.site('deepseek');
  await world.ask(site.name, 'Begin');
  const [worn] = await world.chrome.tabsAt('deepseek');
  const subtasks = Array.from({ length: 52 }, (_, n) => ({ id: `s${n}`, primary: site.name, prompt: `Step ${n}` }));
  assert.equal((await world.run(['run', JSON.stringify({ subtasks }), '--strict'])).status, 0);
  assert.equal(site.received.length, 53);
  await until(async () => (await world.chrome.tabsAt('deepseek')).every(({ id }) => id !== worn.id));
});
