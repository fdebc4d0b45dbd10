// A host that a sandbox hides, one that is frozen, and one whose database is damaged.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { BINARY, ROOT, isAlive, until, useWorld } from '../support/index.js';
import { connectMcp } from '../support/mcp.js';

const world = useWorld();

test('a sandbox is named as the cause, with its remedy', { skip: process.platform !== 'linux' && 'needs seccomp' }, async () => {
  const program = path.join(world.folder, 'deny-syscall');
  execFileSync('cc', ['-o', program, path.join(ROOT, 'tests/support/deny-syscall.c')]);
  const home = world.newHome();
  const isBlocked = async (call, ...args) => {
    const { status, json } = await home.run([call, BINARY, ...args, '--json'], { program });
    assert.equal(status, 1);
    assert.match(json.error.message, /^a sandbox blocks /);
    assert.match(json.error.hint, /MCP server.*outside the sandbox/);
  };
  await isBlocked('mkdir', 'ask', 'Hi');
  await isBlocked('connect', 'ask', 'Hi');
  assert.equal(await home.hostPid(), null);

  await home.run(['list']);
  const pid = await home.hostPid();
  for (const args of [['ask', 'Hi'], ['host', 'status'], ['host', 'stop']]) await isBlocked('connect', ...args);
  assert.equal(await home.hostPid(), pid);
  assert.equal((await home.run(['mkdir', BINARY, 'list'], { program })).status, 0, 'a running host needs no writable home');
});

test('a frozen host is named by every command, and its run survives it', { skip: process.platform === 'win32' && 'needs SIGSTOP' }, async (t) => {
  const home = world.newHome();
  const claude = world.site('claude').reply('The whole answer.');
  const gate = claude.hold();
  const attached = home.spawn(['ask', 'Hi', '--provider', 'claude', '--only', '--json'], { input: '' });
  await gate.reached;
  await until(async () => (await home.run(['show', '1', '--json'])).json.steps[0].url);
  const { call } = await connectMcp(t, home);
  const pid = await home.hostPid();
  process.kill(pid, 'SIGSTOP');

  const message = `the background host (pid ${pid}) is running but not responding`;
  const fails = async (expected, running, hint) => {
    const { status, json } = await running;
    assert.deepEqual([status, json.error.message], [expected, message]);
    assert.match(json.error.hint, hint);
  };
  const toolFails = async (...args) => {
    const { isError, text } = await call(...args);
    assert.ok(isError && text.includes(message), text);
  };
  const run = (...args) => home.run([...args, '--json']);
  const [status, doctor] = await Promise.all([
    run('host', 'status'),
    run('doctor'),
    fails(4, attached.done, /do not ask again.*wait 1/),
    fails(4, run('wait', '1', '--timeout', '1s'), /wait 1/),
    fails(1, run('ask', 'Again', '--timeout', '1s'), /host stop/),
    fails(1, run('list'), /host stop/),
    toolFails('wait', { run: '1', timeout: '1s' }),
    toolFails('ask', { prompt: 'Again' }),
    toolFails('list'),
  ]);
  assert.deepEqual(status.json, { running: true, responding: false, pid });
  assert.equal(doctor.json.checks.find(({ name }) => name === 'host').detail, message);

  assert.deepEqual((await run('host', 'stop')).json, { running: false, stopped: true });
  await until(() => !isAlive(pid));
  gate.release();
  assert.equal((await home.run(['wait', '1'])).stdout, 'The whole answer.\n');
  assert.equal((await run('list')).json.length, 1);
  assert.equal(world.sites.received.length, 1);
});

test('an emptied database is named, and kept with the log that holds its runs', async () => {
  const home = world.newHome();
  await home.ask('claude', 'A question to keep');
  await home.killHost();
  const database = path.join(home.state, 'tabcouncil.db');
  const [before, log] = [database, `${database}-wal`].map((file) => fs.readFileSync(file));
  fs.truncateSync(database);

  const { status, json: { error } } = await home.run(['ask', 'Hi', '--json']);
  assert.deepEqual([status, error.kind, world.sites.received.length], [1, 'store', 1]);
  const [, kept] = error.message.match(/tabcouncil\.db is empty; what was there is kept as (.*)$/);
  assert.deepEqual(fs.readFileSync(`${kept}-wal`), log);
  assert.ok(home.read('state/host.log').includes(kept));
  assert.deepEqual((await home.run(['list', '--json'])).json, []);
  const store = (await home.run(['doctor', '--json'])).json.checks.findLast(({ name }) => name === 'store');
  assert.ok(store.status === 'warn' && store.detail.includes(kept), store.detail);

  await home.stopHost();
  fs.writeFileSync(database, before);
  fs.renameSync(`${kept}-wal`, `${database}-wal`);
  assert.equal((await home.run(['list', '--json'])).json.length, 1, 'a backup can be put back');
});
