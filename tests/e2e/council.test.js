import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { PROVIDERS, useWorld } from '../support/index.js';
import { CHAIR, WITH_JUDGE, labelOf, point, received, verdict } from '../support/judge.js';

const world = useWorld();

const QUESTION = 'Is it safe to deploy on Friday?';
const ANSWERS = { gemini: 'Yes, **it is safe**: the tests pass.', chatgpt: 'Go ahead, the change is small.', claude: 'No. The migration locks the table.', qwen: 'Wait until Monday.', mimo: '可以上线，风险很小。', deepseek: '不行，迁移会锁表。' };
const AGREED = point('Two would deploy.', 'it is safe: the tests pass', 'Go ahead');
const LOCKS = point('The migration may cause an outage.', 'The migration locks the table.');
const CHINESE = verdict('先不要上线。', { agreements: [point('风险小。', '可以上线')], dissent: [point('会锁表。', '迁移会锁表')] });
const PAIR = ['--provider', 'mimo', '--provider', 'deepseek'];

const run = (args, home = world.home) => home.run([...args, '--json'], { env: WITH_JUDGE });
const asked = () => world.sites.received.filter(({ text }) => text === QUESTION).map(({ site }) => site).sort();
const chairs = () => received(world, CHAIR).map(({ site }) => site);
const stepsOf = (entries) => entries.map(({ steps }) => steps);

function script(chair) {
  for (const site of PROVIDERS) world.site(site).reply(ANSWERS[site] ?? 'Perhaps.').when(CHAIR, chair);
}

test('three sites answer at once, and the report gives the verdict, the dissent and the answers', async () => {
  script((prompt) => verdict(`**Not yet.** ${labelOf(prompt, 'The migration')} is right.`, { agreements: [AGREED], dissent: [LOCKS, point('Invented.', 'It will burn.')] }));
  const gates = ['gemini', 'chatgpt', 'claude'].map((site) => world.site(site).hold());
  const running = run(['council', QUESTION]);
  await Promise.all(gates.map((gate) => gate.reached));
  gates.forEach((gate) => gate.release());
  const { status, json } = await running;
  const { result, receipt } = json;
  assert.deepEqual([status, json.kind, json.steps.map(({ id }) => id), receipt.nodes], [0, 'council', ['gemini', 'chatgpt', 'claude'], 3]);
  assert.deepEqual([result.verdict, stepsOf(result.agreements), stepsOf(result.dissent), result.unweighed], ['**Not yet.** claude is right.', [['gemini', 'chatgpt']], [['claude']], []]);
  assert.deepEqual([result.compared_by, result.judge], ['judge', { step: 'chair', provider: 'gemini', state: 'done', dropped: 1 }]);
  assert.doesNotMatch(received(world, CHAIR)[0].text, /gemini|chatgpt|claude/i);
  // The invented dissent is asked for once more.
  assert.deepEqual([world.sites.received.length, received(world, 'no usable quote').length], [5, 1]);
  assert.match(result.limits[0], /the dissent lacks 1 of the chair's points/);

  assert.match((await world.run(['show', json.run_id])).stdout, /## Verdict\n\n\*\*Not yet[^]*## Dissent\n\n- The migration may.*\n {2}- claude: “[^]*## gemini[^]*## claude/);
  const page = (await world.run(['report', json.run_id, '--out', '-'])).stdout;
  assert.match(page, /<h2>Verdict[^]*<strong>Not yet[^]*Dissent[^]*locks the table[^]*class="cards members"/);
  assert.doesNotMatch(page, /It will burn/);
});

test('a chair that leaves a member out is asked once more, and then the member is unweighed', async () => {
  script(verdict('Deploy.', { agreements: [AGREED] }));
  world.site('gemini').when('no usable quote', verdict('Deploy, but not the migration.', { dissent: [LOCKS] }));
  const mended = (await run(['council', QUESTION])).json.result;
  assert.deepEqual([mended.verdict, stepsOf(mended.agreements), stepsOf(mended.dissent), mended.unweighed], ['Deploy, but not the migration.', [['gemini', 'chatgpt']], [['claude']], []]);
  const [, first, second] = world.site('gemini').received;
  assert.deepEqual([second.chat, second.text.match(/ANSWER-\d/)[0]], [first.chat, labelOf(first.text, 'The migration')]);

  world.site('gemini').when('no usable quote', verdict('Deploy.', { agreements: [AGREED, point('It agrees too.', 'Yes, the table is fine.')] }));
  const { json } = await run(['council', QUESTION]);
  assert.deepEqual([json.result.unweighed, json.result.judge.dropped, json.steps.length, received(world, 'no usable quote').length], [['claude'], 1, 3, 2]);
  assert.match((await world.run(['show', json.run_id])).stdout, /## Unweighed\n\n- claude/);
});

test('misquoted dissent is asked for again, and the second reply deletes none', async () => {
  const agreements = [point('All have a view.', 'the tests pass', 'Go ahead', 'No.')];
  script(verdict('Deploy.', { agreements, dissent: [point('It is against.', 'No. The migration'), point('An outage.', 'It locks every table.')] }));
  world.site('gemini').when('no usable quote', verdict('Sorry, here is the corrected JSON:', { agreements, dissent: [LOCKS] }));
  const { result } = (await run(['council', QUESTION])).json;
  assert.deepEqual([result.verdict, result.dissent.map(({ detail }) => detail), result.limits], ['Deploy.', [LOCKS.detail, 'It is against.'], []]);
  assert.match(received(world, 'no usable quote')[0].text, /- An outage\./);
});

test('a member that fails is replaced only by a site that is no member', async () => {
  script(verdict('Wait.', { dissent: [LOCKS, point('Later.', 'Wait until Monday.'), point('Now.', 'Go ahead')] }));
  await world.site('gemini').set({ signedOut: true });
  const { status, json } = await run(['council', QUESTION]);
  assert.deepEqual([status, json.receipt.providers_used, json.result.unweighed], [0, { chatgpt: 'chatgpt', claude: 'claude', qwen: 'qwen' }, []]);
  assert.deepEqual([asked(), json.warnings], [['chatgpt', 'claude', 'qwen'], ['gemini gave no answer, so qwen was asked in its place']]);

  // Once the person has signed in, it joins those that have answered.
  await world.site('gemini').set({ signedOut: undefined });
  const resumed = (await run(['resume', json.run_id])).json;
  assert.deepEqual([asked(), resumed.result.members.toSorted()], Array(2).fill(['chatgpt', 'claude', 'gemini', 'qwen']));
});

test('named members are replaced only from a chain, and one answer is said to be only one', async () => {
  script(CHINESE);
  world.site('mimo').reply('抱歉，我无法回答这个问题。');
  const { status, json } = await run(['council', QUESTION, ...PAIR]);
  assert.deepEqual([status, asked(), chairs(), json.result.verdict, json.result.judge], [0, ['deepseek', 'mimo'], [], null, null]);
  assert.match((await world.run(['show', json.run_id])).stdout, /only one member answered, deepseek[^]*迁移会锁表/);

  const home = world.newHome({ config: 'chain = ["deepseek", "qwen", "gemini"]' });
  const dry = (await run(['council', QUESTION, ...PAIR, '--review', '--dry-run'], home)).json;
  assert.deepEqual([dry.steps.length, dry.steps[0].fallback, dry.judge.provider], [4, ['qwen', 'gemini'], 'mimo']);
  const replaced = (await run(['council', QUESTION, ...PAIR], home)).json;
  assert.deepEqual([Object.keys(replaced.receipt.providers_used), chairs()], [['deepseek', 'qwen'], ['gemini']]);
  world.site('deepseek').reply({ fail: 'error' });
  assert.equal((await run(['council', QUESTION, ...PAIR, '--only'], home)).status, 2);
});

test('with --review each member assesses the others unnamed, and a reply goes to every member', async () => {
  script(CHINESE);
  for (const site of ['mimo', 'deepseek']) world.site(site).when('Assess them', `审阅${site.length}：另一份回答没有依据。`);
  const { json } = await run(['council', '周五能上线吗？', ...PAIR, '--review']);
  const [question, review, chair] = world.site('mimo').received;
  assert.deepEqual([review.chat, review.text.includes(ANSWERS.deepseek), review.text.includes(ANSWERS.mimo)], [question.chat, true, false]);
  assert.doesNotMatch(review.text + chair.text, /mimo|deepseek/);
  for (const part of ['周五能上线吗？', '审阅4', '审阅8', '请用中文作答']) assert.ok(chair.text.includes(part), part);
  assert.deepEqual([json.result.verdict, stepsOf(json.result.dissent), json.steps.length], ['先不要上线。', [['deepseek']], 4]);

  world.site('mimo').when(/^那周一呢/, '周一可以。').when(CHAIR, verdict('周一上线。', { agreements: [point('都同意。', '周一可以', '周一没问题')] }));
  world.site('deepseek').when(/^那周一呢/, '周一没问题。');
  const { status, stdout } = await world.run(['reply', json.run_id, '那周一呢？'], { env: WITH_JUDGE });
  assert.equal(status, 0);
  assert.match(stdout, /## Verdict\n\n周一上线。[^]*## deepseek:round-2.*\n\n周一没问题/);
  assert.equal(world.site('mimo').received[3].chat, question.chat);
  assert.match(received(world, CHAIR)[1].text, /周五能上线吗？[^]*那周一呢？/);
  world.site('deepseek').once('因为周一有人值班。');
  const single = await world.run(['reply', json.run_id, '为什么？', '--step', 'deepseek']);
  assert.equal(single.stdout.trim(), '因为周一有人值班。', single.stderr);
});

test('a secret stays masked where a long question is cut for the chair', async () => {
  script(CHINESE);
  const body = Array.from({ length: 90 }, (_, n) => createHash('sha384').update(String(n)).digest('base64'));
  const key = ['-----BEGIN PRIVATE KEY-----', ...body, '-----END PRIVATE KEY-----'].join('\n');
  const { json } = await run(['council', `Is this safe?\n\n${'Some filler text. '.repeat(500)}\n${key}`, ...PAIR]);
  assert.match(json.result.limits[0], /only the start and the end of the question/);
  assert.deepEqual([chairs(), received(world, body.at(-2))], [['mimo'], []]);
});

test('if the chair fails or is off, the answers are shown', async () => {
  script("I'm sorry, but I can't help with that.");
  for (const [flags, why] of [[[], /not compared: the judge failed/], [['--no-judge'], /not compared: the judge is off/]]) {
    const { status, stdout } = await world.run(['council', QUESTION, ...PAIR, ...flags], { env: WITH_JUDGE });
    assert.equal(status, 0);
    assert.match(stdout, why);
    assert.match(stdout, /## mimo[^]*可以上线[^]*## deepseek[^]*迁移会锁表/);
  }
  assert.deepEqual(chairs(), ['mimo', 'deepseek']);
});

test('a stopped council resumes without asking any site twice', async () => {
  const home = world.newHome({ config: 'chain = ["mimo", "qwen", "deepseek"]', env: WITH_JUDGE });
  script(CHINESE);
  const gate = world.site('qwen').hold();
  const running = home.spawn(['council', QUESTION, '--provider', 'mimo', '--provider', 'qwen', '--json'], { input: '' });
  await Promise.all([gate.reached, running.printed(/answered by mimo/)]);
  running.kill('SIGINT');
  const stopped = await running.done;
  assert.equal(stopped.status, 130);
  assert.match((await home.run(['reply', stopped.json.run_id, 'Why?'])).stderr, /resume/);
  const { status, json } = await run(['resume', stopped.json.run_id], home);
  assert.deepEqual([status, asked(), json.result.verdict], [0, ['deepseek', 'mimo', 'qwen'], '先不要上线。']);
});

test('--all asks every usable site, and fewer than two are refused before anything is sent', async () => {
  const home = world.newHome({ config: 'chain = ["mimo", "qwen", "kimi", "gemini", "claude"]\nexclude = ["kimi"]' });
  const { steps } = (await run(['council', QUESTION, '--all', '--dry-run'], home)).json;
  assert.deepEqual(steps.map(({ provider }) => provider), ['mimo', 'qwen', 'gemini', 'claude']);
  const refusals = [
    [['--provider', 'mimo', '--provider', 'MiMo'], /at least two sites.*only mimo/],
    [['--provider', 'mimo', '--provider', 'kimi'], /at least two sites/],
    [['--exclude', 'mimo', '--exclude', 'qwen', '--exclude', 'gemini'], /only claude/],
    [['--provider', 'mimo', '--provider', 'nobody'], /unknown provider/],
    [['--judge', 'mimo', '--no-judge'], /cannot be used with/],
  ];
  for (const [flags, message] of refusals) {
    const { status, stderr } = await home.run(['council', QUESTION, ...flags]);
    assert.equal(status, 1, stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual(world.sites.received, []);
});
