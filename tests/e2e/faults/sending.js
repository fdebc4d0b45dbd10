// Faults in sending the prompt.
import assert from 'node:assert/strict';
import { PAUSE_MS } from './trial.js';

const MARKDOWN = '\n\n## A heading\n\n- an item\n- another';
const LONG = `\n${'A line of a long prompt.\n'.repeat(600)}The end.`;
const NO_UPLOADS = ['chatgpt/guest'];

/** What the model and effort must be for each tier, and the rows without which there is no `top` tier. */
const TIERS = {
  gemini: { fast: /3\.8 Flash/, strongest: /Argon/, top: ['Argon', 'Pro'] },
  chatgpt: { fast: /Instant/, strongest: /^Pro/ },
  claude: { fast: /Haiku|Sonnet/, strongest: /Fable/, top: ['Fable', 'Opus'] },
  qwen: { fast: /快速|Fast/, strongest: /思考研究|Thinking/ },
  kimi: { fast: /Instant/, strongest: /K3\.1 Pro/, top: ['Pro', 'K2'] },
  minimax: { fast: /Flash/, strongest: /MiniMax-M3/, top: ['MiniMax-M3'] },
  mimo: { fast: /Flash/, strongest: /Pro/, top: ['Pro'] },
  deepseek: { fast: /plain/, strongest: /DeepThink/ },
};
const WEAKEST = { gemini: '3.8 Flash', claude: 'Haiku 5.5', kimi: 'Instant', minimax: 'M3.1-Flash', mimo: 'MiMo-V2.6' };
const sitesWith = (field) => Object.keys(TIERS).filter((site) => TIERS[site][field]);

const tier = (name) => ({
  name: `the ${name} tier is chosen and reported`,
  only: sitesWith(name),
  not: ['chatgpt/guest'],
  flags: ['--tier', name],
  then({ step }, { site, arrival }) {
    assert.match(`${arrival.model} ${arrival.effort}`, TIERS[site.name][name]);
    assert.ok(step.model);
  },
});

const withoutTop = (option) => async (trial) => {
  await trial.site.set({ [option]: TIERS[trial.site.name].top, model: WEAKEST[trial.site.name] });
  return trial.ask(['--tier', 'strongest']);
};

function attach(trial, ...names) {
  return trial.ask(names.flatMap((name) => ['--attach', trial.world.home.write(`${trial.site.name}/${name}`, `The text of ${name}.`)]));
}

const gotFiles = (...names) => (_result, { arrival }) =>
  assert.deepEqual(arrival.files.map(({ name, text }) => [name, text]), names.map((name) => [name, `The text of ${name}.`]));

const loseChat = (how) => (trial) =>
  trial.followUp(async () => {
    await trial.site.set({ lostChats: how });
    await trial.closeTabs();
  });

export const SENDING = [
  { name: 'the first click on Send is ignored', page: { ignoreSends: 1 } },
  { name: 'the message shows late', reply: { showAfter: PAUSE_MS } },
  { name: 'the message shows late, and the editor keeps it meanwhile', reply: { showAfter: PAUSE_MS, keepDraft: true } },
  {
    name: 'the editor mounts late',
    page: { mountMs: 3_000 },
    fresh: true,
    then: ({ step }) => assert.equal(step.healed, false),
  },
  { name: 'the editor eats Markdown', page: { autoformat: true }, prompt: MARKDOWN, expect: ['page_changed', 'site_error', 'too_long'], sent: 'no' },
  { name: 'a long paste becomes a file', page: { pasteChipOver: 10_000, uploadMs: 500 }, not: NO_UPLOADS, prompt: LONG },
  { name: 'the editor silently cuts long text', page: { cutAt: 10_000, pasteChipOver: 1e9 }, prompt: LONG, expect: 'too_long', sent: 'no' },
  { name: "the prompt is over the site's limit", only: ['mimo', 'qwen/studio'], prompt: LONG.repeat(10), expect: 'too_long', sent: 'no' },
  {
    name: 'a prompt that starts with a code fence',
    only: ['gemini'],
    async run(trial) {
      trial.prompt = '```js\nlet question = 1;\n```\nWhat does this do?';
      return trial.world.ask('gemini', trial.prompt);
    },
  },
  {
    name: 'an upload is slow',
    not: NO_UPLOADS,
    page: { uploadMs: PAUSE_MS },
    run: (trial) => attach(trial, 'notes.txt'),
    then: gotFiles('notes.txt'),
  },
  {
    name: 'an upload is slow, and Send stays enabled',
    not: NO_UPLOADS,
    page: { uploadMs: PAUSE_MS, sendDuringUpload: true },
    run: (trial) => attach(trial, 'notes.txt'),
    then: gotFiles('notes.txt'),
  },
  {
    name: 'the site shortens the names of files',
    not: NO_UPLOADS,
    page: { renameUploads: true, uploadMs: 300 },
    run: (trial) => attach(trial, 'quarterly-report.txt', 'minutes-of-meeting.md'),
    then: gotFiles('quarterly-report.txt', 'minutes-of-meeting.md'),
  },
  {
    name: 'one file of two is rejected',
    not: NO_UPLOADS,
    page: { rejectUpload: 'second.txt' },
    run: (trial) => attach(trial, 'first.txt', 'second.txt'),
    expect: ['site_error', 'refused'],
    sent: 'no',
    then: ({ attempt }) => assert.match(attempt.detail, /second\.txt/),
  },
  tier('fast'),
  tier('strongest'),
  { name: 'the strongest models are missing', only: sitesWith('top'), run: withoutTop('missingModels'), expect: 'model_unavailable', sent: 'no' },
  { name: 'the strongest models are locked', only: ['gemini', 'claude'], run: withoutTop('lockedModels'), expect: 'model_unavailable', sent: 'no' },
  {
    name: 'the choice of model does not take',
    not: ['minimax'],
    page: { stuckModel: true },
    flags: ['--tier', 'strongest'],
    expect: 'model_unavailable',
    sent: 'no',
  },
  {
    name: "with no tier, the person's model is left alone",
    then: (_result, { site }) => assert.deepEqual([site.options.model, site.options.effort], [undefined, undefined]),
  },
  { name: 'a saved chat opens as a new one', run: loseChat(true), expect: ['site_error', 'page_changed'], sent: 'no' },
  { name: 'a saved chat opens empty at its own address', run: loseChat('same-address'), expect: ['site_error', 'page_changed'], sent: 'no' },
  {
    name: 'a saved chat is slow to load',
    page: { historyMs: 1_500, strictHistory: true },
    run: loseChat(false),
    then: (_result, { site }) => assert.equal(site.received[1].chat, site.received[0].chat),
  },
];
