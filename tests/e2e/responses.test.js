// The response that carries an answer: its text is used where the page agrees, and it says how the answer ended.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testBySite } from '../support/by-site.js';
import { guest } from '../support/guests.js';
import { LAYOUTS, useWorld } from '../support/index.js';
import { newProject, verdict } from '../support/refine.js';
import { untidyMarkdown } from '../support/untidy-markdown.js';

const world = useWorld({ reset: false, config: 'max_parallel = 8' });
/** How many texts each layout gets. */
const SEEDS = Number(process.env.SEEDS ?? 1);
/** The format of the responses to ChatGPT's guests is not on record. */
const DECODED = LAYOUTS.filter(({ layout }) => layout !== 'guest');
/** A page gives this back with asterisks. */
const WRITTEN = 'It is __safe__ to _swim_ at low tide, 潮汐.';
const DRAWN = 'It is **safe** to *swim* at low tide, 潮汐.';

const textOf = ({ step }) => [step.answer, step.source, step.notes];
const followUp = async (first, prompt) => world.home.step(['reply', first.json.run_id, prompt]);

const givesExactText = (index) => async (site) => {
  for (let seed = index * SEEDS; seed < (index + 1) * SEEDS; seed++) {
    const text = untidyMarkdown(seed);
    // A reply with no delay is over before Chrome can be asked to stream it.
    site.reply({ text, ms: seed % 2 ? 0 : 200, chunks: 7 });
    assert.deepEqual(textOf(await world.ask(site.name, `Write text ${seed}`)), [text, 'stream', []]);
  }
  await site.set({ transport: 'unknown' });
  site.reply(WRITTEN);
  assert.deepEqual(textOf(await world.ask(site.name, 'Is it safe?')), [DRAWN, 'page', []]);
};

async function followsUpOnOneStream(site) {
  site.once('The __first__.', { text: WRITTEN, ms: 300, pauses: [{ at: 0.5, reopen: true }] }, 'The __third__.');
  const first = await world.ask(site.name, 'Go on');
  assert.deepEqual(textOf(await followUp(first, 'Go on')), [WRITTEN, 'stream', []]);
  assert.deepEqual(textOf(await followUp(first, 'Go on')), ['The __third__.', 'stream', []]);
}

const joinsResponses = (reply) => async (site) => {
  site.reply({ text: WRITTEN, ms: 200, ...reply });
  assert.deepEqual(textOf(await world.ask(site.name, 'Is it safe?')).slice(0, 2), [WRITTEN, 'stream']);
};

async function reportsDetails(site) {
  const sources = [{ title: 'Tides', url: 'https://example.org/tides' }];
  site.reply({ text: 'It is safe.[[1]]', reasoning: 'Let me _see_.', sources, model: 'gpt-5-6-mini', quota: { remaining: 3 } });
  const { step, attempt } = await world.ask(site.name, 'Is it safe?');
  assert.deepEqual([step.answer, step.reasoning, step.sources, step.model], ['It is safe.', 'Let me _see_.', sources, 'gpt-5-6-mini']);
  assert.deepEqual(step.notes, ['the model gpt-5-6-mini answered, though Medium was chosen']);
  assert.equal(attempt.quotas[0].remaining, 3);
  site.reply({ text: WRITTEN, ending: 'stopped', quota: { remaining: 2 } });
  const stopped = await world.ask(site.name, 'And now?');
  assert.deepEqual([stopped.step.partial, stopped.attempt.quotas[0].remaining], [WRITTEN, 2]);
}

async function signInHasExpired(site) {
  await site.set({ expired: true });
  const { status, attempt, json } = await world.ask(site.name, 'Is it safe?');
  assert.deepEqual([status, attempt.outcome, json.needs[0].command], [2, 'signed_out', `tabcouncil login ${site.name}`]);
}

async function healedErrorIsNoAnswer(site) {
  await site.set({ mutate: 2, transport: 'unknown' });
  site.reply({ text: 'Hups, jotain meni pieleen.', noActions: true });
  const { status, step, attempt, json } = await world.ask(site.name, 'Is it safe?');
  assert.deepEqual([status, attempt.outcome, step.partial], [2, 'incomplete', 'Hups, jotain meni pieleen.']);
  assert.ok(attempt.detail.includes(`<${step.url}>`) && attempt.detail.includes('--accept'), attempt.detail);
  const accepted = await world.home.step(['resume', json.run_id, '--accept', step.id]);
  assert.deepEqual([accepted.step.answer, accepted.step.trust, site.received.length], [step.partial, 'DEGRADED', 1]);
  assert.deepEqual([accepted.step.source, accepted.step.healed], ['page', true]);
  await site.set({ transport: undefined });
  assert.equal((await world.ask(site.name, 'And now?')).step.answer, step.partial);
}

async function refusesLongResponse(site) {
  // A link's definition is not drawn, so only the response is past the limit.
  site.reply(`It is safe.\n\n[tides]: https://example.org/${'a'.repeat(9 << 20)}`);
  const { attempt, step } = await world.ask(site.name, 'Is it safe?');
  assert.deepEqual([attempt.outcome, step.partial], ['too_long', 'It is safe.']);
}

testBySite('responses', world, [
  ...DECODED.map((each, index) => ({ ...each, name: 'untidy Markdown comes back byte for byte', run: givesExactText(index) })),
  { site: 'claude', layout: 'new', name: 'a stream that is open, replays and is reopened serves each follow-up', run: followsUpOnOneStream },
  { site: 'chatgpt', layout: 'old', name: 'the answer is handed to another response', run: joinsResponses({ handoff: true }) },
  { site: 'deepseek', layout: 'default', name: 'the answer is continued in another response', run: joinsResponses({ pauses: [{ at: 0.5, halt: true }] }) },
  { site: 'chatgpt', layout: 'new', name: 'the model, reasoning, sources and quotas are reported', run: reportsDetails },
  { site: 'kimi', layout: 'default', name: 'the send gets HTTP 401, and the page reloads', run: signInHasExpired },
  { site: 'gemini', layout: 'default', name: 'the send gets HTTP 401, and the page reloads', run: signInHasExpired },
  { site: 'deepseek', layout: 'default', name: 'a healed text with no action bar needs the response to be an answer', run: healedErrorIsNoAnswer },
  { site: 'mimo', layout: 'new', name: 'a response past the limit is refused', run: refusesLongResponse },
]);

test("refine's files and a role's JSON are exact, though the page would alter them", async () => {
  const [creator, reviewer] = ['qwen', 'minimax'].map((name) => world.site(name));
  await Promise.all([creator.reset({ layout: 'studio' }), reviewer.reset()]);
  const files = { 'wc/__init__.py': 'def f():\n\tpass  \n\n\n', 'guide.md': '# Guide\n\n```sh\nmake\n```\n\n* __One__\n' };
  creator.reply(Object.entries(files).map(([name, text]) => `**FILE: ${name}**\n\n\`\`\`${name.endsWith('.md') ? 'markdown' : 'python'}\n${text}\`\`\``).join('\n\n'));
  reviewer.reply(verdict('PASS'));
  const project = newProject(world.home, {});
  const refined = await project.run('refine', 'Write it', '--creator', 'qwen', '--reviewer', 'minimax', '--out', '.');
  assert.deepEqual([project.files(), creator.received.length], [files, 1], refined.stderr);

  const prompt = 'Compare *a* with Vec<String> in C:\\_x_\\__init__.py';
  const planner = world.site('gemini');
  await planner.reset();
  planner.once(JSON.stringify({ subtasks: [{ id: 'one', primary: 'minimax', prompt }] }));
  await project.run('run', '--decompose', 'Compare them');
  assert.ok(reviewer.received.at(-1).text.includes(prompt), reviewer.received.at(-1).text);
});

test('a decoder reads each kind of channel, and one that misbehaves loses only its own evidence', async () => {
  const home = world.newHome({ config: 'tabs_per_provider = 4' });
  const ask = async (prompt) => textOf(await home.ask('misdecodes', prompt));
  const add = async (file) => {
    const { status, stderr } = await home.run(['plugin', 'add', file, '--yes']);
    assert.equal(status, 0, stderr);
  };
  await add(await guest('misdecodes'));
  world.site('plain-fetch').reply({ text: WRITTEN, ms: 200, pauses: [{ at: 0.5, ms: 300, quiet: true }] });
  const [disagrees, isLost] = [/disagree/, /could not be read/];
  const notes = { trap: isLost, spin: isLost, 'spin at the end': isLost, cut: disagrees, pad: disagrees, alter: disagrees, flood: disagrees };
  await Promise.all(Object.entries(notes).map(async ([prompt, note]) => {
    const [answer, source, said] = await ask(prompt);
    assert.deepEqual([answer, source], [DRAWN, 'page'], prompt);
    assert.match(said.join(), note, prompt);
  }));
  assert.deepEqual(await ask('hurry'), [WRITTEN, 'stream', []]);

  for (const kind of ['sse', 'socket']) {
    const site = world.site(`plain-${kind}`).reply({ text: WRITTEN, ms: 200 });
    await add(home.write('misdecodes.toml', `url = "${site.url}"`));
    assert.deepEqual([await ask(kind), site.received.length], [[WRITTEN, 'stream', []], 1]);
  }
});
