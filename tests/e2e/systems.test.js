// What each system does in its own way: processes, locks, paths and the shell. `./x cross` runs it under Wine too.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { scriptAnyRole } from '../support/any-role.js';
import { FOUR_ANSWERS, FOUR_ROLES, scriptFourRoles } from '../support/four-roles.js';
import { WINDOWS } from '../support/home.js';
import { until, useWorld } from '../support/index.js';
import { connectMcp } from '../support/mcp.js';

const world = useWorld();

test('the four-role plan runs, and its receipt is on file', async () => {
  scriptFourRoles(world, 0);
  world.home.write('a plän.json', fs.readFileSync(FOUR_ROLES));
  const { status, json, stderr } = await world.run(['run', 'a plän.json', '--strict', '--json']);
  assert.equal(status, 0, stderr);
  assert.deepEqual(Object.fromEntries(json.steps.map((step) => [step.provider_used, step.answer])), FOUR_ANSWERS);
  assert.ok((await world.run(['verify', world.home.read('state/receipts.jsonl'), '--json'])).json.genuine);
});

test('a reply goes to the same chat, through a new host', async () => {
  const claude = world.site('claude').once('The first answer.', 'The second answer.');
  const { run_id: run } = (await world.ask('claude', 'Hi')).json;
  assert.deepEqual((await world.run(['host', 'stop', '--json'])).json, { running: false, stopped: true });
  world.home.write('state/host.log', 'x'.repeat(2 << 20));
  const { stdout, stderr } = await world.run(['reply', run, 'And then?']);
  assert.equal(stdout, 'The second answer.\n', stderr);
  assert.equal(claude.received[1].chat, claude.received[0].chat);
  assert.equal(world.home.read('state/host.log'), '', 'a long log is emptied');
});

test('a run survives the death of its host, and is not sent twice', async () => {
  const claude = world.site('claude').reply('The whole answer, from its first word to its last.');
  const gate = claude.hold();
  const { run_id: run } = (await world.ask('claude', 'Hi', ['--background'])).json;
  await until(async () => (await world.run(['show', run, '--json'])).json.steps[0]?.url);
  await world.home.killHost();
  assert.equal(await world.home.hostPid(), null);
  gate.release();
  const { stdout, stderr } = await world.run(['wait', run]);
  assert.equal(stdout, 'The whole answer, from its first word to its last.\n', stderr);
  assert.equal(claude.received.length, 1);
});

test('callers that start at once share one host', async () => {
  const home = world.newHome();
  const results = await Promise.all([1, 2, 3, 4].map(() => home.run(['list', '--json'])));
  assert.deepEqual(results.map(({ stdout }) => stdout), Array(4).fill('[]\n'));
  await home.stopHost();
  assert.equal(await home.hostPid(), null);
});

test('a check keeps its quotes, and a refine replaces its file', async () => {
  scriptAnyRole(world);
  world.home.write('my notes/out.md', 'old');
  const check = WINDOWS ? 'if exist "%TABCOUNCIL_DRAFT%" echo "a  b"> "my notes\\ran"' : `test -f "$TABCOUNCIL_DRAFT" && echo '"a  b"' > "my notes/ran"`;
  const { status, stdout, stderr } = await world.run(['refine', 'Write a note', '--out', 'my notes/out.md', '--check', check]);
  assert.equal(status, 0, stderr);
  assert.equal(world.home.read('my notes/ran').trim(), '"a  b"');
  assert.notEqual(world.home.read('my notes/out.md'), 'old');
  assert.ok(!(stdout + stderr).includes('\\\\?\\'), stdout);
});

test('MCP reads files by a pattern, and only inside the project', async (t) => {
  world.home.write('project/src/a.txt', 'The text of a.');
  world.home.write('outside.txt', 'Not for sending.');
  const { call } = await connectMcp(t, world.home, { flags: ['--project', 'project'] });
  const preview = (file) => call('ask', { prompt: 'Read it', file: [file], dry_run: true });
  assert.match((await preview('src/*.txt')).text, /src\/a\.txt/);
  const { text } = await preview('../outside.txt');
  assert.ok(text.includes('outside the project folder') && !text.includes('\\\\?\\'), text);
});

test('a plugin file is added, replaced and removed', async () => {
  const home = world.newHome();
  for (const host of ['one.example', 'two.example']) {
    home.write('notes.toml', `url = "https://${host}/"\n[selectors]\neditor = ["textarea"]\nanswer = [".reply"]\n`);
    const { status, stderr } = await home.run(['plugin', 'add', 'notes.toml', '--yes']);
    assert.equal(status, 0, stderr);
    assert.ok(home.read('state/grants.toml').includes(host));
  }
  assert.equal((await home.run(['plugin', 'remove', 'notes'])).status, 0);
});
