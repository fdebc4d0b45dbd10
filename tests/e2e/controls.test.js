// The sites' own controls: the right model and modes on each send, and the person's settings as they were afterwards.
import assert from 'node:assert/strict';
import { testBySite } from '../support/by-site.js';
import { until, useWorld } from '../support/index.js';

const world = useWorld({ reset: false });

/** What the account remembers. */
const settings = ({ options: { model, effort, toggles, product } }) => ({ model, effort, toggles, product });
const inForce = ({ model, effort, modes }) => [model, effort, ...modes].filter(Boolean).join(', ');

async function answered(site, flags, home = world) {
  const result = await home.ask(site.name, 'Name a prime.', flags);
  assert.equal(result.status, 0, result.stdout + result.stderr);
  return result;
}

async function unsent(site, flags, outcome, detail) {
  const count = site.received.length;
  const { status, attempt } = await world.ask(site.name, 'Name a prime.', flags);
  assert.deepEqual([status, attempt.outcome, attempt.sent, site.received.length], [2, outcome, 'no', count], attempt.detail);
  assert.match(attempt.detail, detail);
}

const runJson = (args, home = world) => home.run([...args, '--json']);

/** Lists the account's choices, uses some of them, and finds `own` as it was. `*` marks a current choice, and `!` a locked one. */
const usesControls = ({ own, page = {}, models, modes, flags, sent }) => async (site) => {
  await site.set({ ...own, ...page });
  const before = settings(site);
  const [listed] = (await runJson(['models', site.name])).json;
  assert.equal(listed.models.map(({ name, current, available }) => name + (current ? '*' : '') + (available ? '' : '!')).join(', '), models);
  assert.deepEqual([listed.modes.join(' '), site.choices], [modes, []]);
  await answered(site, flags);
  assert.equal(inForce(site.received[0]), sent);
  assert.deepEqual([settings(site), site.touched], [before, []]);
};

const USES = [
  ['gemini/default', {
    own: { model: '3.1 Pro', effort: 'Low' },
    page: { lockedModels: ['Argon'] },
    models: '3.5 Flash-Lite, 3.8 Flash, 3.1 Pro*, 4 Argon!, Low*, Medium, High',
    modes: 'image research think',
    flags: ['--model', '3.8 flash', '--with', 'image,think'],
    sent: '3.8 Flash, High, image',
  }],
  ['chatgpt/new', {
    own: { model: 'Medium', effort: 'GPT-5.6', product: 'Work' },
    page: { lockedModels: ['Pro'] },
    models: 'Instant, Medium*, High, Extra High, Pro!, GPT-5.6*, GPT-5.5',
    modes: 'image research search think',
    flags: ['--model', 'High', '--with', 'Search'],
    sent: 'High, GPT-5.6, search',
  }],
  ['chatgpt/old', { own: { toggles: [] }, page: { thinkPill: true }, models: '', modes: 'image research search think', flags: ['--tier', 'strongest'], sent: 'Medium, GPT-5.6, think' }],
  ['claude/new', {
    own: { model: 'Sonnet 4.6', effort: 'Low' },
    page: { extraModels: ['Opus 5.5 Pro'], lockedModels: ['Fable'] },
    models: 'Opus 5.5 Pro, Fable 5.1!, Opus 5.5, Sonnet 5.5, Haiku 5.5, Sonnet 4.6*, Low*, Medium, High, Extra, Max',
    modes: '',
    flags: ['--model', ' OPUS  5.5'],
    sent: 'Opus 5.5, Low',
  }],
  ['qwen/qianwen', {
    own: { model: '快速', effort: 'Qwen3.7-千问', product: '工作' },
    models: '快速*, 思考研究, Qwen3.7-千问*, Qwen3.7-Max',
    modes: 'image research think',
    flags: ['--model', 'Qwen3.7-Max', '--with', 'think', '--with', 'image'],
    sent: '思考研究, Qwen3.7-Max, image',
  }],
  ['qwen/studio', {
    own: { model: 'Qwen3.6-Plus', effort: 'Auto' },
    models: 'Auto*, Thinking, Fast, Qwen3.8-Max, Qwen3.6-Plus*',
    modes: 'image research search think',
    flags: ['--model', 'Qwen3.8-Max', '--with', 'search'],
    sent: 'Qwen3.8-Max, Auto, search',
  }],
  ['kimi/default', {
    own: { model: 'K2.8', effort: 'Standard' },
    models: 'K3.1 Pro, K2.8*, Instant, Standard*, High, Max',
    modes: 'research',
    flags: ['--tier', 'strongest', '--with', 'research'],
    sent: 'K3.1 Pro, Max, research',
  }],
  ['minimax/default', { own: { model: 'MiniMax-M3', effort: 'plain' }, models: 'M3.1-Flash, MiniMax-M3*', modes: 'think', flags: ['--tier', 'fast', '--with', 'think'], sent: 'M3.1-Flash, thinking' }],
  ['mimo/new', { own: { model: 'MiMo-V2.6-Pro' }, models: 'MiMo-V2.6-Pro*, MiMo-V2.6, MiMo-V2.6-Flash', modes: '', flags: ['--model', 'mimo-v2.6'], sent: 'MiMo-V2.6' }],
  ['deepseek/default', { own: { effort: 'plain', toggles: [] }, models: '', modes: 'search think', flags: ['--with', 'think,search'], sent: 'DeepThink, search' }],
];

async function staysTemporary(site) {
  const { step, stderr, json } = await answered(site, ['--temporary']);
  assert.match(stderr, /temporary chat: .*cannot be recovered/);
  assert.deepEqual([step.temporary, step.url], [true, null]);
  assert.equal((await runJson(['reply', `${json.number}`, 'Another.'])).status, 0);
  assert.deepEqual(site.received.map(({ temporary, chat }) => [temporary, chat]), Array(2).fill([true, site.received[0].chat]));
}

const refusesLastingChat = (ignoresTemporary) => async (site) => {
  await site.set({ ignoresTemporary });
  await unsent(site, ['--temporary'], 'model_unavailable', /temporary/);
};

async function refusesModels(site) {
  await site.set({ lockedModels: ['Fable'] });
  await unsent(site, ['--model', 'Opus'], 'model_unavailable', /no model `Opus`; the choices are: Fable 5\.1 \(locked\), Opus 5\.5, /);
  const home = world.newHome({ config: 'chain = ["claude", "gemini"]' });
  const { json } = await runJson(['ask', 'Name a prime.', '--provider', 'claude', '--model', 'Fable 5.1'], home);
  assert.deepEqual(json.steps[0].attempts.map(({ provider, outcome }) => [provider, outcome]), [['claude', 'model_unavailable']]);
  assert.deepEqual([site.choices, site.touched], [[], []]);
}

async function limitedEfforts(site) {
  await site.set({ effortLimit: true, model: 'Instant' });
  await unsent(site, ['--tier', 'strongest'], 'model_unavailable', /Instant, Medium \(locked\), High \(locked\)/);
  assert.deepEqual(site.touched, []);
}

async function mendsReset(site) {
  await site.set({ model: 'Medium', effort: 'GPT-5.6', resets: 1 });
  const { step } = await answered(site, ['--model', 'Instant', '--with', 'search']);
  assert.deepEqual([inForce(site.received[0]), step.modes, site.options.model], ['Instant, GPT-5.6, search', ['search'], 'Medium']);
}

async function refusesReset(site) {
  await site.set({ model: 'MiniMax-M3', resets: 1, stuckModel: 'with-text' });
  await unsent(site, ['--model', 'M3.1-Flash'], 'model_unavailable', /M3\.1-Flash/);
  assert.equal(site.options.model, 'MiniMax-M3');
}

/** The send stays open until the returned function is called, with our model chosen. */
async function holdBeforeSend(site, home, flags) {
  await site.set({ uploadMs: 60_000 });
  home.write('note.txt', 'A note.');
  const run = home.spawn(['ask', 'Read it.', '--provider', site.name, '--attach', 'note.txt', '--json', ...flags]);
  await site.until(() => site.uploads.length > 0);
  site.options.uploadMs = 0;
  return run;
}

async function keepsPersonsChoice(site) {
  const home = world.newHome();
  await site.set({ model: 'MiMo-V2.6' });
  for (const [meanwhile, left] of [[undefined, 'MiMo-V2.6'], ['MiMo-V2.6-Flash', 'MiMo-V2.6-Flash']]) {
    site.uploads.length = 0;
    const run = await holdBeforeSend(site, home, ['--model', 'MiMo-V2.6-Pro']);
    assert.equal(site.options.model, 'MiMo-V2.6-Pro');
    site.options.model = meanwhile ?? site.options.model;
    run.kill('SIGINT');
    assert.deepEqual([(await run.done).status, site.options.model], [130, left]);
  }
}

async function restoresAfterCrash(site) {
  const home = world.newHome();
  await site.set({ effort: 'plain' });
  const run = await holdBeforeSend(site, home, ['--with', 'think', '--background']);
  const { number } = (await run.done).json;
  await home.killHost();
  assert.equal(site.options.effort, 'DeepThink');
  assert.equal((await runJson(['wait', `${number}`], home)).status, 0);
  assert.deepEqual([site.received.map(inForce), site.options.effort], [['DeepThink, search'], 'plain']);
}

async function sharesSite(site) {
  const home = world.newHome({ config: 'tabs_per_provider = 3' });
  await site.set({ model: 'MiniMax-M3', effort: 'plain' });
  const subtasks = [{ id: 'a', model: 'M3.1-Flash' }, { id: 'b', with: 'think' }, { id: 'c' }].map((step) => ({ ...step, prompt: step.id, primary: site.name }));
  const gate = site.hold();
  const run = home.spawn(['run', JSON.stringify({ subtasks }), '--only']);
  // The settings are back while an answer is still being written.
  await site.until(() => site.received.length === 3 && site.options.model === 'MiniMax-M3' && site.options.effort === 'plain');
  gate.release();
  assert.equal((await run.done).status, 0);
  const sent = Object.fromEntries(site.received.map((message) => [message.text, inForce(message)]));
  assert.deepEqual(sent, { a: 'M3.1-Flash, plain', b: 'MiniMax-M3, thinking', c: 'MiniMax-M3, plain' });
}

async function followUpKeepsModel(site) {
  await site.set({ model: 'K2.8', effort: 'Standard' });
  const { json } = await answered(site, ['--model', 'Instant']);
  await until(async () => !(await world.chrome.tabsAt(site.received[0].chat)).length);
  assert.equal((await runJson(['reply', `${json.number}`, 'Another.'])).status, 0);
  assert.deepEqual(site.received.map(({ model, chat }) => [model, chat]), Array(2).fill(['Instant', site.received[0].chat]));
  assert.equal(site.options.model, 'K2.8');
}

async function researchAsksFirst(site) {
  site.once('Before I start: which years?', 'The tides rose.', 'In short: they rose.');
  const subtasks = [{ id: 'a', prompt: 'Study the tides.', with: ['research'] }, { id: 'b', prompt: 'Shorten: {{a}}', depends_on: 'a' }];
  const asked = await runJson(['run', JSON.stringify({ subtasks: subtasks.map((step) => ({ ...step, primary: site.name })) }), '--only']);
  assert.deepEqual([asked.status, asked.json.state, site.received.length], [3, 'waiting', 1]);
  assert.match((await world.run(['show', `${asked.json.number}`])).stdout, /which years\?[^]*tabcouncil reply/);
  const { status, json } = await runJson(['reply', `${asked.json.number}`, 'Since 1990.']);
  assert.deepEqual([status, json.steps.map(({ answer }) => answer)], [0, ['The tides rose.', 'In short: they rose.']]);
  const [first, second, third] = site.received;
  assert.deepEqual([second.text, second.chat, second.modes, third.modes], ['Since 1990.', first.chat, ['research'], []]);
  assert.match(third.text, /^Shorten: The tides rose\./);
}

async function researchIsAnsweredOnTheSite(site) {
  site.once('Which coast?', { text: 'Shall I go on? I have begun.', research: { title: 'Floods', text: '# Floods\n\nThe north coast floods.\n\nThe south does not.', ms: 500 } });
  const { status, json, step } = await world.ask(site.name, 'Study the floods.', ['--with', 'research']);
  assert.deepEqual([status, json.state, step.partial], [3, 'waiting', 'Which coast?']);
  site.accept({ id: 'theirs', chat: site.received[0].chat, typed: 'The north one.', uploads: [] });
  const resumed = await runJson(['resume', `${json.number}`]);
  assert.deepEqual([resumed.status, site.received.length], [0, 2]);
  assert.match(resumed.json.steps[0].answer, /The north coast floods\./);
}

async function asksInOwnChat(site) {
  const { step } = await answered(site, []);
  const inChat = (address) => runJson(['ask', 'And another?', '--chat', address]);
  const { status, json } = await inChat(` ${step.url.replace('https://', '')} `);
  assert.deepEqual([status, json.steps[0].answer, site.received[1].chat], [0, site.received[1].answer, site.received[0].chat]);
  assert.equal((await inChat('https://claude.ai/project/0b0e7c1e')).status, 0);
  assert.equal(site.received[2].from, '/project/0b0e7c1e');
  await site.set({ lostChats: true });
  for (const address of [step.url, 'https://claude.ai/project/0b0e7c1e']) {
    const [attempt, ...others] = (await inChat(address)).json.steps[0].attempts;
    assert.deepEqual([attempt.sent, others, site.received.length], ['no', [], 3]);
    assert.match(attempt.detail, /did not open/);
  }
}

async function declaresSwitch(site) {
  const home = world.newHome();
  await site.set({ toggles: [] });
  const file = home.write('team.toml', `url = "${site.url}"\n[modes.web]\nswitch = "button.web"`);
  assert.equal((await home.run(['plugin', 'add', file, '--yes'])).status, 0);
  await answered({ name: 'team' }, ['--with', 'web'], home);
  assert.deepEqual([site.received[0].modes, site.options.toggles], [['web'], []]);
}

async function routesByModes() {
  const route = async (args, home) => {
    const [step] = (await runJson([...args, '--dry-run'], home)).json.steps;
    return [step.provider, ...step.fallback].join(' ');
  };
  assert.equal(await route(['ask', 'Hi', '--with', 'research']), 'gemini chatgpt qwen kimi');
  const home = world.newHome({ config: 'temporary = true' });
  assert.equal(await route(['ask', 'Hi'], home), 'gemini chatgpt claude qwen');
  assert.equal(await route(['ask', 'Hi', '--provider', 'kimi', '--no-temporary'], home), 'kimi');
  const refusals = [
    [['--with', 'serch'], /unknown mode `serch`[^]*`search`/],
    [['--with', 'image', '--provider', 'claude'], /claude does not have the mode image[^]*chatgpt/],
    [['--provider', 'deepseek'], /deepseek does not have a temporary chat[^]*--no-temporary/],
    [['--model', 'Claude'], /is a provider/],
    [['--chat', 'https://elsewhere.test/c/1'], /on no provider's site/],
    [['--chat', 'https://claude.ai/chat/1', '--provider', 'kimi'], /an address of claude/],
    [['--chat', 'https://chatgpt.com/share/1'], /neither a chat nor a project/],
  ];
  for (const [flags, message] of refusals) {
    const { status, stderr } = await home.run(['ask', 'Hi', ...flags]);
    assert.equal(status, 1, stderr);
    assert.match(stderr, message);
  }
}

async function rolePrefersSearch(site) {
  await site.set({ toggles: [] });
  site.reply('The claim holds. The tide tables of the harbour office give the same height, and so does the national survey of that year.');
  await runJson(['run', JSON.stringify({ subtasks: [{ id: 'a', prompt: 'Check it.', role: 'reviewer_retriever', primary: site.name }] }), '--only']);
  assert.deepEqual([site.received[0].modes, site.options.toggles], [['search'], []]);
}

const cases = [
  ...USES.map(([where, given]) => [where, 'its controls are listed, used and put back', usesControls(given)]),
  ...['gemini/default', 'chatgpt/new', 'claude/new', 'qwen/studio'].map((where) => [where, 'a temporary chat takes a reply', staysTemporary]),
  ['chatgpt/new', 'a page that stays in a lasting chat gets nothing', refusesLastingChat(true)],
  ['qwen/qianwen', 'a page with no temporary chat gets nothing', refusesLastingChat(false)],
  ['claude/new', 'a missing or locked model lists the choices, and does not fall back', refusesModels],
  ['chatgpt/new', 'after a limit, no effort is the strongest', limitedEfforts],
  ['chatgpt/new', 'choices that the page resets are made again', mendsReset],
  ['minimax/default', 'a reset that cannot be mended sends nothing', refusesReset],
  ['mimo/new', 'a stop puts the model back, unless the person has chosen meanwhile', keepsPersonsChoice],
  ['deepseek/default', 'the host after a crash puts the switch back', restoresAfterCrash],
  ['deepseek/default', 'reviewer_retriever prefers search', rolePrefersSearch],
  ['minimax/default', 'steps that share a site each get their own settings', sharesSite],
  ['kimi/default', 'a follow-up keeps its model', followUpKeepsModel],
  ['gemini/default', "a research step's question waits for the reply, and so do later steps", researchAsksFirst],
  ['chatgpt/old', 'resume reads on once the person has answered the question on the site', researchIsAnsweredOnTheSite],
  ['claude/old', "--chat asks in the person's chat or project, or nowhere", asksInOwnChat],
  ['plain-fetch/default', 'a .toml declares a switch', declaresSwitch],
  ['plain-sse/default', 'modes and --temporary narrow the route, and bad input is refused', routesByModes],
];

testBySite('controls', world, cases.map(([where, name, run]) => ({ site: where.split('/')[0], layout: where.split('/')[1], name, run })));
