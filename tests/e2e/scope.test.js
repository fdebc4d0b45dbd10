// A run's text stays with its project, out of reports, and nowhere once the run is removed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { scriptAnyRole } from '../support/any-role.js';
import { ROOT, useWorld } from '../support/index.js';
import { connectMcp } from '../support/mcp.js';
import { Terminal } from '../support/terminal.js';

const world = useWorld();

const folder = (home, name) => path.dirname(home.write(`${name}/README.md`, 'A project.'));
const listed = async (mcp, args) => [...(await mcp.call('list', args)).text.matchAll(/^ *(\d+) +ask/gm)].map(([, number]) => Number(number));

/** The files under `root` that hold `text`, byte for byte. */
function filesWith(root, text) {
  const files = fs.readdirSync(root, { recursive: true }).filter((name) => fs.lstatSync(path.join(root, name)).isFile());
  return files.filter((name) => fs.readFileSync(path.join(root, name)).includes(text));
}

test("every MCP tool sees its own project's runs, and no others", async (t) => {
  const home = world.newHome();
  const [app, other] = [folder(home, 'app'), folder(home, 'app2')];
  home.write('app/vendor/.git', '');
  const ask = async (cwd, flags = []) => (await home.ask('mimo', `Asked in ${path.basename(cwd)}`, flags, { cwd })).json;
  const ours = await ask(folder(home, 'app/src'));
  const foreign = [await ask(other), await ask(path.join(app, 'vendor'))];
  const gate = world.site('mimo').hold();
  foreign.push(await ask(other, ['--background']));
  await gate.reached;

  const mcp = await connectMcp(t, home, { cwd: app });
  assert.deepEqual(await listed(mcp, { limit: 1 }), [ours.number]);
  assert.equal((await mcp.call('show', { run: ours.run_id })).run, ours.number);
  for (const run of foreign.flatMap(({ number, run_id: id }) => [number, id])) {
    for (const [tool, args] of [['show'], ['show', { step: 'ask' }], ['wait'], ['reply', { text: 'Hello' }], ['stop']]) {
      assert.match((await mcp.call(tool, { run, ...args })).text, /^error: there is no run \S+ in this project\n/, tool);
    }
  }
  assert.match((await mcp.call('stop')).text, /no unfinished run in this project/);
  assert.match((await mcp.call('stop', { run: ours.number })).text, /already done\nhint: no run here is unfinished$/);
  assert.match((await mcp.call('reply', { run: ours.number, text: 'Hi', step: 'x' })).text, /take a reply: 1 \(ask, done\)$/);
  assert.equal(world.sites.received.length, 4);
  assert.equal((await home.run(['list', '--json'])).json[0].state, 'running');
  gate.release();

  // The user's home folder holds every project, and tabcouncil's own files.
  const atHome = await connectMcp(t, home);
  assert.deepEqual(await listed(atHome), []);
  for (const args of [{ attach: ['state/tabcouncil.db'] }, { file: ['state/receipts.jsonl'] }]) {
    assert.match((await atHome.call('ask', { prompt: 'Read this', dry_run: true, ...args })).text, /^error: .*own files/);
  }
  assert.doesNotMatch((await atHome.call('ask', { prompt: 'Read this', dry_run: true, file: ['**/*.jsonl', 'app/*.md'] })).text, /run_id/);
});

test('a run from an earlier release is hidden from another project', async (t) => {
  const home = world.newHome();
  fs.cpSync(path.join(ROOT, 'tests/fixtures/homes/format-1/state'), home.state, { recursive: true });
  const [{ number }] = (await home.run(['list', '--json'])).json;
  const mcp = await connectMcp(t, home, { cwd: folder(home, 'app') });
  assert.doesNotMatch((await mcp.call('list')).text, /done/);
  assert.match((await mcp.call('show', { run: number })).text, /there is no run/);
});

test('the MCP server finds a home folder that only a variable names', async (t) => {
  for (const variable of ['XDG_DATA_HOME', 'TABCOUNCIL_HOME']) {
    const home = world.newHome({ env: { TABCOUNCIL_HOME: undefined } });
    const bare = { dir: home.dir, env: { ...home.env } };
    home.env[variable] = home.state;
    if (variable === 'TABCOUNCIL_HOME') {
      await home.run(['host', 'status']);
      assert.ok(!fs.existsSync(path.join(home.dir, '.local')), 'a home for one command is not recorded');
      await home.run(['login', 'mimo']);
    }
    const { number } = (await home.ask('mimo', 'Hello')).json;
    assert.deepEqual(await listed(await connectMcp(t, bare)), [number]);
    assert.deepEqual(fs.readdirSync(path.join(home.dir, '.local/share/tabcouncil')), ['home-folder']);
  }
});

test('a report is private, and has prompts and files only when asked', async () => {
  const home = world.newHome();
  home.write('notes.md', 'file-marker');
  world.site('mimo').reply('answer-marker');
  await home.ask('mimo', 'prompt-marker', ['--file', 'notes.md']);
  await home.run(['reply', '1', 'reply-marker']);
  const markers = async (...flags) => {
    const { path: file } = (await home.run(['report', '1', '--json', ...flags])).json;
    assert.equal(fs.statSync(file).mode & 0o777, 0o600);
    fs.chmodSync(file, 0o644);
    return [...new Set(home.read(file).match(/\w+(?=-marker)/g))].sort();
  };
  assert.deepEqual(await markers('--prompts'), ['answer', 'file', 'prompt', 'reply']);
  assert.deepEqual(await markers(), ['answer']);
});

test("remove leaves no byte of a run's text in the home folder, and keeps every other run's", async (t) => {
  const home = world.newHome();
  const mimo = world.site('mimo').reply((prompt) => `I read ${prompt.match(/(doomed|kept)word/)[0]}.\n\nDONE`);
  const chat = new Terminal(home, ['chat', '--provider', 'mimo']);
  t.after(() => chat.close());
  const say = async (line, shown) => {
    await chat.shows(/^>\s*$(?![^])/m);
    chat.type(`${line}\r`);
    await chat.shows(shown);
  };
  await say('A doomedword  ', /I read doomedword/);
  await say('And a doomedword \\ again', /(I read doomedword[^]*){2}/);
  await say('/task Write doomedword', /follow up/);
  await say('#2 More doomedword', /(follow up[^]*){2}/);
  await say('/new', /starts a new chat/);
  await say('A keptword', /I read keptword/);

  scriptAnyRole(world);
  home.write('doomedword.md', 'A doomedword. '.repeat(900));
  home.write('.codex/sessions/rollout-1-abc.jsonl', { type: 'event_msg', payload: { type: 'user_message', message: 'doomedword' } });
  world.site('qwen').once('```\nA draft with doomedword\n```');
  const refine = ['refine', 'doomedword', '--spec', 'doomedword.md', '--history', 'codex:abc', '--creator', 'qwen', '--reviewer', 'gemini'];
  assert.equal((await home.run(refine)).status, 0);
  assert.equal((await home.ask('gemini', 'doomedword', ['--attach', 'doomedword.md'])).status, 0);
  // A page on which the answer cannot be found is copied.
  await mimo.reply('doomedword').set({ rename: ['answer'] });
  assert.equal((await home.ask('mimo', 'doomedword', ['--no-heal'])).attempt.outcome, 'page_changed');
  assert.ok(fs.existsSync(path.join(home.state, 'pages/mimo.html')));
  fs.appendFileSync(path.join(home.state, 'host.log'), 'panicked at doomedword\n');

  for (const run of ['1', '2', '4', '5', '6']) assert.equal((await home.run(['remove', run])).status, 0);
  assert.deepEqual(filesWith(home.state, 'doomedword'), []);
  // The chat that is still open must not write its lines back.
  await say('tasks', /There are no tasks/);
  assert.equal(home.read('state/chat-history'), '#V2\n/new\nA keptword\ntasks\n');
  assert.match((await home.run(['show', '3'])).stdout, /I read keptword/);
});

test('plugin add asks for loopback and for the origins of another embedded provider', async () => {
  const home = world.newHome();
  for (const [name, origin] of [['local', 'http://127.0.0.1:1'], ['twin', 'https://claude.ai']]) {
    const file = home.write(`${name}.toml`, `url = "${origin}/"`);
    const refused = await home.run(['plugin', 'add', file]);
    assert.deepEqual([refused.status, refused.stderr.includes(`asks for ${origin}`)], [1, true]);
    assert.ok(!fs.existsSync(path.join(home.state, `plugins/${name}.toml`)));
    assert.ok((await home.run(['plugin', 'add', file, '--yes'])).stdout.includes(`It works on ${origin}.`));
  }
  assert.equal((await home.run(['plugin', 'add', home.write('claude.toml', 'url = "https://claude.ai/new"')])).status, 0);
});
