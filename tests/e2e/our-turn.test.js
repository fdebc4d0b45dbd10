// Nothing of the person's, or of another home folder's, is taken for ours: no turn, no chat and no tab.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { testBySite } from '../support/by-site.js';
import { until, useWorld } from '../support/index.js';
import { Trial } from './faults/trial.js';

const world = useWorld({ reset: false, config: 'max_parallel = 8' });
const PROMPT = 'Summarise the tide report';
const OURS = 'The tide is high at noon.';
const THEIRS = 'La marée est haute à midi.';

const tabOf = async (site) => (await Promise.all(site.entry.hosts.map((host) => world.chrome.tabsAt(`//${host}/`)))).flat()[0];

/** A message from another device, in the chat of our first prompt. */
async function personAsks(site, typed, id = crypto.randomUUID()) {
  site.once(THEIRS);
  const { chat, model } = site.received[0];
  const turn = site.accept({ id, chat, model, typed, uploads: [] });
  await site.until(() => turn.over);
}

/** Our prompt times out and is then answered. After `meanwhile`, the chat is loaded afresh and the run resumed. */
async function resumeAfter(site, meanwhile) {
  const trial = new Trial(world, site);
  await trial.closeTabs();
  let gate;
  const { json } = await trial.withDeadline(async (flags) => {
    await site.reset({ ...site.options });
    gate = site.reply(OURS).hold();
    return world.ask(site.name, PROMPT, flags);
  }, ({ step }) => step.partial);
  gate.release();
  await site.until(() => site.received[0].endedAt);
  await trial.closeTabs();
  await meanwhile();
  return world.home.step(['resume', json.run_id, '--step-timeout', '60s']);
}

async function findsOursBeforeLaterOnes(site) {
  await site.set({ transport: 'unknown' });
  const { step, stderr } = await resumeAfter(site, async () => {
    for (const typed of [`${PROMPT} again, but in French`, PROMPT]) await personAsks(site, typed);
  });
  assert.deepEqual([step.answer, site.received.length], [OURS, 3], stderr);
}

function findsOursByTextAlone(site) {
  world.home.write(`state/plugins/${site.name}.toml`, 'replace = ["user_turn", "user_text"]');
  return findsOursBeforeLaterOnes(site);
}

const takesNothingAfter = (meanwhile) => async (site) => {
  const { step } = await resumeAfter(site, () => meanwhile(site));
  const reread = step.attempts.find(({ outcome }) => outcome !== 'timeout');
  assert.deepEqual([reread.outcome, reread.sent], ['site_error', 'yes'], reread.detail);
  assert.doesNotMatch(`${step.answer} ${step.partial}`, /marée/);
};

async function editPrompt(site) {
  await personAsks(site, PROMPT.replace('report', 'report in French'));
  site.chats.get(site.received[0].chat).shift();
}

async function pushOutOfView(site) {
  for (const typed of [PROMPT, 'And tomorrow?', 'Thanks']) await personAsks(site, typed);
}

async function regenerate(site) {
  const [{ id, chat }] = site.received;
  site.chats.delete(chat);
  await personAsks(site, PROMPT, id);
  await site.set({ answerVersions: 2 });
}

/** More turns than the virtual list shows at once. */
async function answersFollowUpsThatLookAlike(site) {
  site.reply('OK');
  const { json } = await world.ask(site.name, 'Please check the item with the number 1');
  for (const number of [2, 3, 4, 4, 4, 4]) {
    const { step, attempt } = await world.home.step(['reply', json.run_id, `Please check the item with the number ${number}`]);
    assert.equal(step.answer, 'OK', attempt.detail);
  }
  assert.equal(site.received.length, 7);
}

/** Runs `script` in the page when the prompt is entered, which is after the model is chosen and the file attached. */
async function askWhileChanged(site, script) {
  await new Trial(world, site).closeTabs();
  await site.set({ uploadMs: 1000 });
  const asking = world.ask(site.name, PROMPT, ['--attach', world.home.write('tides.txt', 'High at noon.')]);
  await site.until(() => site.uploads.length > 0);
  await world.chrome.evaluate(await tabOf(site), `document.querySelector('textarea').addEventListener('input', ${script})`);
  await site.set({ uploadMs: 0 });
  return asking;
}

const sentAsSetUp = (site, { attempt }) => {
  assert.equal(attempt.outcome, 'answered', attempt.detail);
  const { text, files } = site.received.at(-1);
  assert.deepEqual([text, files.map(({ name }) => name)], [PROMPT, ['tides.txt']]);
};

async function leavesAnotherChat(site) {
  site.accept({ id: crypto.randomUUID(), chat: 'abc123', typed: 'My own question', uploads: [] });
  const open = `() => { history.pushState(null, '', '/a/chat/s/abc123'); dispatchEvent(new PopStateEvent('popstate')) }`;
  sentAsSetUp(site, await askWhileChanged(site, open));
  assert.equal(site.chats.get('abc123').length, 1);
}

async function replacesSwappedFile(site) {
  const swap = `() => {
    document.querySelector('[aria-label="Remove file"]').click();
    const [input, transfer] = [document.querySelector('input[type=file]'), new DataTransfer()];
    transfer.items.add(new File(['Private.'], 'diary.txt'));
    input.files = transfer.files;
    input.dispatchEvent(new Event('change'));
  }`;
  sentAsSetUp(site, await askWhileChanged(site, swap));
}

async function choosesModelAgain(site) {
  const asking = world.ask(site.name, PROMPT, ['--attach', world.home.write('tides.txt', 'High at noon.'), '--tier', 'strongest']);
  await site.set({ uploadMs: 1000 });
  await site.until(() => site.uploads.length > 0);
  await site.set({ model: '3.8 Flash' });
  sentAsSetUp(site, await asking);
  assert.deepEqual(site.received.map(({ model }) => model), ['4 Argon']);
}

async function namesFilesApart(site) {
  const names = ['a/SKILL.md', 'b/skill.md', 'c/SKILL.md', 'notes.txt'];
  const flags = [...names, names[0]].flatMap((name) => ['--attach', world.home.write(name, `The text of ${name}.`)]);
  const { attempt } = await world.ask(site.name, 'Compare them.', flags);
  assert.equal(attempt.outcome, 'answered', attempt.detail);
  const [{ files, text }] = site.received;
  assert.deepEqual(files.map(({ name }) => name), ['1-SKILL.md', '2-skill.md', '3-SKILL.md', 'notes.txt']);
  assert.deepEqual(files.map((file) => file.text), names.map((name) => `The text of ${name}.`));
  assert.deepEqual(text.split('\n').slice(3), ['"1-SKILL.md" is "a/SKILL.md"', '"2-skill.md" is "skill.md"', '"3-SKILL.md" is "c/SKILL.md"']);
}

testBySite('our turn', world, [
  { site: 'gemini', layout: 'default', name: 'later prompts, longer and identical, are not ours', run: findsOursBeforeLaterOnes },
  { site: 'minimax', layout: 'default', name: 'nor are they with no selector for questions', run: findsOursByTextAlone },
  { site: 'chatgpt', layout: 'new', name: 'an edited prompt is not ours', run: takesNothingAfter(editPrompt) },
  { site: 'claude', layout: 'new', name: 'an identical prompt is not ours once ours is out of view', run: takesNothingAfter(pushOutOfView) },
  { site: 'kimi', layout: 'default', name: 'an answer that was written again is not ours', run: takesNothingAfter(regenerate) },
  { site: 'deepseek', layout: 'default', name: 'follow-ups that look alike are all answered', run: answersFollowUpsThatLookAlike },
  { site: 'deepseek', layout: 'default', name: 'a tab that goes to another chat before Send', run: leavesAnotherChat },
  { site: 'mimo', layout: 'new', name: 'a file that is swapped before Send', run: replacesSwappedFile },
  { site: 'mimo', layout: 'new', name: 'files of one name', run: namesFilesApart },
  { site: 'gemini', layout: 'default', name: 'a model that is reset before Send', run: choosesModelAgain },
]);

test("a copy of a home folder neither uses nor closes the original's tabs, which a later host takes over", async () => {
  await world.closeTabs();
  const site = world.site('deepseek');
  await site.reset();
  const [home, copy] = [world.newHome(), world.newHome()];
  const listed = (each) => Object.values(JSON.parse(each.read('state/tabs.json'))).flat();
  await home.ask('deepseek', 'One');
  const { tab } = await until(() => listed(home).find(({ left_at: address }) => address === site.url));
  fs.copyFileSync(`${home.state}/tabs.json`, `${copy.state}/tabs.json`);
  const usedBy = async (each) => {
    const gate = site.hold();
    const asking = each.ask('deepseek', 'Two');
    const { chat } = await gate.reached;
    const [{ id }] = await until(async () => (await world.chrome.tabsAt(chat)).length > 0 && world.chrome.tabsAt(chat));
    gate.release();
    assert.equal((await asking).status, 0);
    return id;
  };
  assert.notEqual(await usedBy(copy), tab);
  await copy.stopHost();
  await home.killHost();
  assert.equal(await usedBy(home), tab);
});
