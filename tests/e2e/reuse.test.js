// Finding past work and reusing it: `search`, `last`, plan variables, `ask --each` and `usage`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { ROOT, useWorld } from '../support/index.js';
import { connectMcp } from '../support/mcp.js';

const world = useWorld();
const json = async (home, ...args) => (await home.run([...args, '--json'])).json;
const fileIn = (prompt) => prompt.match(/^File: (.*)$/m)[1];

test('a run is found by a word of its prompt or answer, and by `last`, until it is removed', async () => {
  const home = world.newHome();
  const none = await home.run(['show', 'last']);
  assert.deepEqual([none.status, /no run was started from this directory/.test(none.stderr)], [1, true]);

  world.site('deepseek').once('Neap tides are the weakest.', '建议使用关系型数据库。', 'Spring tides follow.');
  await home.ask('deepseek', 'Explain the moon');
  await home.ask('deepseek', '用什么存储？');
  home.write('other/keep', '');
  await home.run(['ask', 'And then?', '--provider', 'deepseek'], { cwd: path.join(home.dir, 'other') });
  assert.deepEqual(await json(home, 'search', 'tide'), [
    { number: 3, step: 'ask', snippet: 'Spring tides follow.' },
    { number: 1, step: 'ask', snippet: 'Neap tides are the weakest.' },
  ]);
  assert.deepEqual(await json(home, 'search', '数据'), [{ number: 2, step: 'ask', snippet: '建议使用关系型数据库。' }]);
  assert.match((await home.run(['search', '"moon', 'explain*'])).stdout, /^Run 1, ask: Explain the moon$/m);
  assert.equal((await json(home, 'show', 'last')).number, 2);
  assert.equal((await json(home, 'verify', 'last')).receipt.run_id, (await json(home, 'show', '2')).run_id);
  assert.deepEqual((await json(home, 'wait', '1', 'last')).map((run) => run.number), [1, 2]);

  assert.equal((await home.run(['remove', '1', '9'])).status, 1);
  assert.deepEqual(await json(home, 'remove', '1', 'last', '2'), { removed: [1, 2] }, 'a wrong name had removed nothing');
  assert.deepEqual((await json(home, 'search', 'tide')).map((hit) => hit.number), [3]);
  assert.doesNotMatch(home.read('state/tabcouncil.db'), /neap|weakest|关系/i);
  assert.equal((await json(home, 'usage')).find(({ provider }) => provider === 'deepseek').sent_today, 3);
});

test('runs that were stored before there was an index are found and counted', async () => {
  const kept = path.join(ROOT, 'tests/fixtures/homes/format-1');
  const runs = fs.readFileSync(path.join(kept, 'runs.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
  const home = world.newHome();
  fs.cpSync(path.join(kept, 'state'), home.state, { recursive: true });
  const { number, steps: [step] } = runs.find(({ kind }) => kind === 'ask');
  assert.ok((await json(home, 'search', step.answer)).some((hit) => hit.number === number && hit.step === step.id));
  const used = new Set(runs.flatMap(({ steps }) => steps.map((each) => each.provider_used)).filter(Boolean));
  home.write('state/config.toml', 'chain = ["llama"]');
  assert.deepEqual(new Set((await json(home, 'usage')).map(({ provider }) => provider)), new Set(['llama', ...used]));
});

test('a plan is a template, and each example says which values it needs', async () => {
  const subtasks = [{ id: 'a', primary: 'deepseek', prompt: 'On {{topic}}, in {{words}} words.' }];
  const plan = world.home.write('plan.json', { vars: { topic: null, words: 50 }, subtasks });
  const lacking = await world.run(['run', plan]);
  assert.deepEqual([lacking.status, /--var topic=VALUE/.test(lacking.stderr)], [1, true]);
  assert.equal((await world.run(['run', plan, '--var', 'topic=a={{words}}'])).status, 0);
  assert.match(world.sites.received[0].text, /^On a=\{\{words\}\}, in 50 words\./);

  world.home.write('notes.md', 'Some notes.');
  for (const name of ['decide', 'fact-check', 'debug', 'translate']) {
    const example = path.join(ROOT, `examples/${name}.json`);
    const needed = [...(await world.run(['run', example])).stderr.matchAll(/--var (\w+)=/g)].flatMap(([, each]) => ['--var', `${each}=notes.md`]);
    const { warnings, steps } = await json(world.home, 'run', example, '--dry-run', ...needed);
    assert.deepEqual([warnings, needed.length > 0, steps.some(({ prompt }) => prompt.includes('{{'))], [[], true, false], name);
  }
});

test('`ask --each` spreads files over the named sites, stops at their limits, and resumes', async () => {
  const home = world.newHome();
  const files = ['a', 'b', 'c', 'd', 'e', '文 件'].map((name) => `src/${name}.txt`);
  files.forEach((file) => home.write(file, `Text of ${file}`));
  const sites = ['deepseek', 'mimo'].map((name) => world.site(name).reply((prompt) => `About ${fileIn(prompt)}`));
  const each = (pattern) => ['ask', 'Summarise', '--each', pattern, '--provider', 'deepseek', '--provider', 'mimo'];
  assert.equal((await home.run(each('lib/*.txt'))).status, 1);
  assert.match((await home.run(['ask', 'Hello', '--provider', 'deepseek', '--provider', 'mimo'])).stderr, /council/);

  sites.forEach((site) => site.once((prompt) => `About ${fileIn(prompt)}`, { fail: 'limit' }));
  const cut = await home.run([...each('src/*.txt'), '--json']);
  assert.equal(cut.status, 2);
  assert.deepEqual(cut.json.steps.map(({ id }) => id), files);
  assert.deepEqual(sites.map((site) => site.received.length), [2, 2], 'a site that has hit its limit gets no more');
  await home.stopHost();
  const usage = (await json(home, 'usage')).filter((site) => site.sent_week > 0);
  assert.deepEqual(usage.map((site) => [site.provider, site.sent_today, site.resting_until > Date.now()]), [['mimo', 2, true], ['deepseek', 2, true]]);

  const later = { env: { TABCOUNCIL_CLOCK_AHEAD: '2d' } };
  await home.stopHost();
  const bothRefused = cut.json.steps.filter(({ attempts }) => attempts.filter(({ sent }) => sent === 'yes').length === 2 && attempts.every(({ outcome }) => outcome !== 'answered'));
  const resumed = await home.run(['resume', 'last', ...bothRefused.flatMap(({ id }) => ['--redo', id])], later);
  assert.equal(resumed.status, 0, resumed.stdout);
  for (const file of files) assert.match(resumed.stdout, new RegExp(`## ${file}[^#]*About ${file}`));
  const answered = world.sites.received.filter(({ failed }) => !failed);
  assert.deepEqual(answered.map(({ text }) => fileIn(text)).sort(), files, 'each file is answered once, and no other site is asked');
});

test("a file's name stays text in the commands that are suggested, and so does an answer in a report", async () => {
  const home = world.newHome();
  const files = ['src/__init__.py', "src/it's $(odd).py"];
  files.forEach((file) => home.write(file, 'pass'));
  const unquoted = await home.run(['ask', 'Check', '--each', ...files]);
  assert.deepEqual([unquoted.status, /in quotes, as in --each '/.test(unquoted.stderr)], [1, true]);

  world.site('deepseek').once('Fine \x1bc [here](javascript:go)', { fail: 'limit' });
  const cut = await home.run(['ask', 'Check', '--each', 'src/*.py', '--provider', 'deepseek']);
  assert.match(cut.stdout, /1 of 2 files got no answer.*`--redo FILE`/);
  const [, word] = (await home.run(['resume', 'last'])).stdout.match(/resume 1 --redo (.*)` does that/);
  assert.equal(word, String.raw`'src/it'\''s $(odd).py'`);
  assert.match((await home.run(['reply', 'last', 'Why?'])).stderr, /run 1 has a chat for each step\n.*--step/);

  for (const name of ['report.md', 'report.html']) {
    await home.run(['report', 'last', '--out', name]);
    assert.ok(home.read(name).includes('Fine ␛c'), name);
  }
  assert.match(home.read('report.md'), /^## src\/\\_\\_init\\_\\_\.py .*\n\n.* \\\[here\]\(javascript:go\)$/m);
});

test('an agent sees `var`, `each`, `answer` and `output` in the tools, and may give variables as an object', async (t) => {
  const { client, call } = await connectMcp(t, world.home, {});
  const { tools } = await client.listTools();
  const having = (argument) => tools.filter(({ inputSchema }) => argument in inputSchema.properties).map(({ name }) => name);
  assert.deepEqual(['var', 'each', 'output'].map(having), [['run'], ['ask'], ['panel', 'show', 'wait']]);
  assert.deepEqual(having('answer'), ['ask', 'council', 'run', 'panel', 'refine', 'task', 'show', 'wait', 'reply']);
  const plan = { vars: { topic: null, words: null }, subtasks: [{ id: 'a', prompt: 'On {{topic}}, in {{words}} words.' }] };
  assert.match((await call('run', { plan, var: { topic: 'a=b', words: 9 }, dry_run: true })).text, /On a=b, in 9 words\./);
});

test('`wait --save` copies from a run that has ended, though an earlier one used up the time', async () => {
  const home = world.newHome();
  world.site('chatgpt').once({ text: 'Here it is.', files: [{ name: 'tides.csv', text: 'high', by: 'link' }] });
  await home.ask('chatgpt', 'Make a table');
  const gate = world.site('deepseek').reply('Later.').hold();
  await home.run(['ask', 'Take your time', '--provider', 'deepseek', '--background']);
  const { status } = await home.run(['wait', '2', '1', '--timeout', '200ms', '--save', 'out']);
  gate.release();
  assert.deepEqual([status, home.read('out/tides.csv')], [4, 'high']);
  await home.run(['wait', '2']);
});
