import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { useWorld } from '../support/index.js';
import { ROLES, verdict } from '../support/refine.js';

const world = useWorld();

const creator = () => world.site('gemini');
const reviewer = () => world.site('deepseek');

const draft = (text) => `\`\`\`\n${text}\n\`\`\``;
const refine = (...flags) => world.run(['refine', 'Write the notice', '--json', ...ROLES, ...flags]);
const again = (command, run, ...args) => world.run([command, String(run.json.number), ...args, '--json']);
const exists = (name) => fs.existsSync(path.join(world.home.dir, name));

test('both roles get one spec, notes go back to the creator, and only a PASS is published', async () => {
  world.home.write('spec.md', '通知必须写明价格。');
  const secret = `sk-${'a1B2'.repeat(8)}`;
  const message = (type, text) => JSON.stringify({ type: 'event_msg', payload: { type, message: text } });
  const rollout = [message('user_message', `Call it the Harbour plan. My key is ${secret}`), message('agent_message', 'Noted.')];
  world.home.write('.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-abc.jsonl', `${rollout.join('\n')}\n`);
  creator().once(draft('No price yet'), `Here it is:\n\n${draft('It costs 5 euros\n  indented_line')}`);
  reviewer().once(verdict('RETRY', '- Line 1: the price is missing. With it, this would PASS.'), () => {
    assert.ok(!exists('notice.txt'));
    return verdict('PASS', 'Residual risk: the price may change');
  });

  const run = await refine('--spec', 'spec.md', '--history', 'codex:abc', '--out', 'notice.txt');
  assert.equal(run.status, 0, run.stderr);
  assert.equal(world.home.read('notice.txt'), 'It costs 5 euros\n  indented_line\n');
  const { conclusion, retries, artifacts, residual_risks, rounds } = run.json.result;
  assert.deepEqual([conclusion, retries, residual_risks], ['PASS', 1, ['the price may change']]);
  assert.deepEqual(artifacts, [fs.realpathSync(path.join(world.home.dir, 'notice.txt'))]);
  assert.equal(world.home.read(rounds[0].drafts[0]), 'No price yet\n');
  assert.doesNotMatch(run.stdout + (await world.run(['show', String(run.json.number)])).stdout, /5 euros|No price yet/);

  const spec = ({ text }) => text.match(/## Task[^]*?(?=## The draft|## Your answer)/)[0].trim();
  assert.match(spec(creator().received[0]), /Write the notice[^]*通知必须写明价格[^]*Harbour plan/);
  for (const review of reviewer().received) assert.equal(spec(review), spec(creator().received[0]));
  assert.match(reviewer().received[0].text, /1 \| No price yet/);
  assert.match(creator().received[1].text, /the price is missing/);
  assert.equal(creator().received[1].chat, creator().received[0].chat);
  assert.match(run.stderr, /history: 2 messages.*about \d+ tokens/);
  assert.ok(world.sites.received.every(({ text }) => !text.includes(secret)));
  assert.deepEqual(fs.readdirSync(path.join(world.home.state, 'snapshots')), []);
});

test('FAILED waits for a person, whose decision goes to both roles', async () => {
  creator().reply(draft('text'));
  reviewer().once(verdict('FAILED', 'None', 'Euros or dollars?'), verdict('PASS'));
  const run = await refine('--out', 'decided.txt');
  assert.deepEqual([run.status, run.json.state, run.json.result.escalation], [3, 'waiting', 'Euros or dollars?']);
  assert.ok(!exists('decided.txt'));
  assert.equal((await again('reply', run, 'Use euros.')).status, 0);
  for (const site of [creator(), reviewer()]) assert.match(site.received[1].text, /Use euros\./);
  assert.equal(world.home.read('decided.txt'), 'text\n');
});

test('the loop stops at the limit, on a repeated issue, on an unreadable verdict and on a missing file', async () => {
  const stopsWith = async (flags, conclusion, retries, escalation) => {
    const { status, json } = await refine('--out', 'never.txt', ...flags);
    assert.deepEqual([status, json.result.conclusion, json.result.retries], [3, conclusion, retries]);
    assert.match(json.result.escalation, escalation);
  };
  creator().reply(draft('text'));
  reviewer().once(verdict('RETRY', 'Line 1: the date is missing.'), verdict('RETRY', 'Line 1: the price is missing.'));
  await stopsWith(['--max-retries', '1'], 'RETRY', 1, /--max-retries 1/);
  reviewer().once(verdict('RETRY', 'Line 1: the date is missing.'), verdict('RETRY', 'The date is still missing (line 4).'));
  await stopsWith([], 'RETRY', 1, /same issue came back/);
  reviewer().once('Lovely. PASS!', 'As I said, it should PASS.');
  await stopsWith([], 'FAILED', 0, /no readable conclusion/);
  creator().once('MISSING_FILE: prices.csv');
  await stopsWith([], 'FAILED', 0, /prices\.csv/);
  assert.ok(!exists('never.txt'));
});

test('a folder gets several files, but none whose name points outside it', async () => {
  const files = (...names) => names.map((name) => `FILE: ${name}\n\n${draft(`in ${name}`)}`).join('\n\n');
  creator().once(files('a.txt', '../escaped.txt'), files('a.txt', 'src/my_lib.rs'));
  reviewer().reply(verdict('PASS'));
  const { status, json } = await refine('--out', 'site/');
  assert.deepEqual([status, json.result.rounds.map((round) => round.judged_by)], [0, ['names', 'review']]);
  assert.match(creator().received[1].text, /escaped\.txt.*refused/);
  assert.equal(world.home.read('site/src/my_lib.rs'), 'in src/my_lib.rs\n');
  assert.ok(!fs.readdirSync(world.home.dir, { recursive: true }).some((name) => name.endsWith('escaped.txt')));
});

test('a target that changed during the run is kept until the person says otherwise', async () => {
  world.home.write('busy.txt', 'before');
  creator().reply(draft('the draft'));
  reviewer().reply(() => {
    world.home.write('busy.txt', 'edited meanwhile');
    return verdict('PASS');
  });
  const run = await refine('--out', 'busy.txt');
  assert.deepEqual([run.status, run.json.result.published, world.home.read('busy.txt')], [3, false, 'edited meanwhile']);
  assert.equal((await again('reply', run, 'overwrite')).status, 0);
  assert.deepEqual([world.home.read('busy.txt'), world.sites.received.length], ['the draft\n', 2]);
});

test('a failing check is a RETRY, and a run whose caller has gone waits for resume --check', async () => {
  const check = 'grep -q good "$TABCOUNCIL_DRAFT" || { echo "no good line"; exit 1; }';
  creator().once(draft('bad'), draft('good'));
  reviewer().reply(verdict('PASS'));
  const gate = creator().hold();
  const caller = world.spawn(['refine', 'Write it', ...ROLES, '--out', 'checked.txt', '--check', check]);
  const [[id]] = await Promise.all([caller.printed(/ac-[0-9a-f]+/), gate.reached]);
  caller.kill('SIGKILL');
  await caller.done;
  gate.release();
  const waiting = await world.run(['wait', id]);
  assert.equal(waiting.status, 3);
  assert.match(waiting.stdout, /resume \d+ --check/);

  const { status, json } = await world.run(['resume', id, '--check', check, '--json']);
  assert.deepEqual([status, json.result.retries, reviewer().received.length], [0, 1, 1]);
  assert.match(creator().received[1].text, /no good line/);
  assert.equal(world.home.read('checked.txt'), 'good\n');
});

test('--review-only creates nothing, and reads the file again after a reply', async () => {
  world.home.write('guide.md', 'first wording');
  reviewer().once(verdict('RETRY', 'Line 1 is vague.'), verdict('PASS'));
  const run = await world.run(['refine', 'A guide', '--review-only', 'guide.md', '--reviewer', 'deepseek', '--json']);
  assert.deepEqual([run.status, run.json.result.conclusion], [3, 'RETRY']);
  world.home.write('guide.md', 'second wording');
  assert.equal((await again('reply', run, 'I mended it.')).status, 0);
  assert.deepEqual(world.sites.received.map(({ text }) => text.match(/\w+ wording/)[0]), ['first wording', 'second wording']);
});

test('a refine stops, resumes and falls back, and no author reviews its own draft', async (t) => {
  world.home.write('state/config.toml', 'chain = ["gemini", "chatgpt", "claude"]');
  t.after(() => world.home.write('state/config.toml', ''));
  creator().once(draft('first draft'), { fail: 'error' }, { fail: 'error' });
  const gate = reviewer().reply(verdict('PASS')).hold();
  world.site('chatgpt').once(verdict('RETRY', 'Too short.'), draft('second draft'));
  const running = world.spawn(['refine', 'Write it', '--json', ...ROLES]);
  await gate.reached;
  running.kill('SIGINT');
  const stopped = await running.done;
  assert.equal(stopped.status, 130);

  const { status, json } = await again('resume', stopped);
  assert.equal(status, 0);
  const used = { 'create-1': 'gemini', 'review-1': 'chatgpt', 'create-2-anew': 'chatgpt', 'review-2': 'deepseek' };
  assert.deepEqual(json.receipt.providers_used, used);
  assert.match(world.site('chatgpt').received[1].text, /Write it[^]*first draft[^]*Too short/);
  assert.equal(world.home.read(json.result.artifacts[0]), 'second draft\n');
});

test('a dry run shows two providers, and bad input is refused before anything is sent', async () => {
  const { steps } = (await world.run(['refine', 'Write it', '--dry-run', '--json'])).json;
  assert.deepEqual(steps.map((step) => step.provider), ['gemini', 'chatgpt']);
  world.home.write('plain', 'a file');
  const refusals = [
    [[' '], /empty/],
    [['x', '--spec', 'absent.md'], /absent\.md/],
    [['x', '--out', 'absent/out.md'], /cannot be written/],
    [['x', '--out', 'plain/out.md'], /cannot be written/],
    [['x', '--review-only', 'absent.md'], /absent\.md/],
    [['x', '--check', 'true', '--background'], /--background/],
  ];
  for (const [args, message] of refusals) {
    const { status, stderr } = await world.run(['refine', ...args]);
    assert.equal(status, 1, stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual(world.sites.received, []);
});
