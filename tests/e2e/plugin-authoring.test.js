// Writing, installing and listing plugins, as a third party would.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { WASM_BUILD, guest, guestCargo } from '../support/guests.js';
import { ROOT, useWorld } from '../support/index.js';
import { Terminal } from '../support/terminal.js';

const world = useWorld();
/** With the profile and the lock file of the embedded plugins, the SDK's dependencies need not be compiled again. */
const AS_EMBEDDED = ['inherits="release"', 'lto=false'].flatMap((line) => ['--config', `profile.plugin.${line}`]);

async function succeed(args, home = world.home) {
  const result = await home.run(args);
  assert.equal(result.status, 0, result.stdout + result.stderr);
  return result;
}

/** Takes a plugin from `plugin new` to `plugin add`. */
async function author(name, flags, edit = (source) => source) {
  const { folder, component } = (await succeed(['plugin', 'new', name, '--json', ...flags])).json;
  fs.copyFileSync(path.join(ROOT, 'Cargo.lock'), path.join(folder, 'Cargo.lock'));
  assert.match((await guestCargo(['test'], folder)).stdout, /1 passed/);
  world.home.write(`${name}/src/lib.rs`, edit(world.home.read(`${name}/src/lib.rs`)));
  await guestCargo([...WASM_BUILD, ...AS_EMBEDDED], folder);
  await succeed(['plugin', 'add', component.replace(/release(?=.[^/\\]*$)/, 'plugin'), '--yes']);
}

const runStep = async (step) => (await succeed(['run', JSON.stringify({ subtasks: [{ id: 'a', ...step }] }), '--only', '--json'])).json.steps[0];

test("the guide's provider and a new role build outside the repository, and get an answer", async () => {
  const guide = fs.readFileSync(path.join(ROOT, 'docs/plugins.md'), 'utf8');
  const [[provider], [requests], [decoder]] = [/^impl Provider for Plugin \{.*?^\}/ms, /\.decoded_requests\(.*?\)/, /^use tabcouncil_sdk::decode::.*?decoder!.*?$/ms].map((part) => guide.match(part));
  const fromGuide = `${provider.replace('.layout(layout)', () => `${requests}.layout(layout)`)}\n${decoder}`;
  await author('mykimi', [], (source) => source.replace(/^impl Provider for Plugin \{.*?^\}/ms, () => fromGuide));
  await author('bullets', ['--role']);

  const site = world.site('kimi').once('In prose.', '- In\n- points');
  const step = await runStep({ role: 'bullets', primary: 'mykimi', prompt: 'Why?' });
  assert.deepEqual([step.answer, step.trust, step.source], ['- In\n- points', 'FULL', 'stream']);
  assert.deepEqual(site.received.map(({ text }) => text), ['Why?\n\nAnswer in bullet points.', 'Give that again as bullet points.']);
});

test('plugins that were compiled for contract 1.0.0 still get an answer', async () => {
  for (const kind of ['provider', 'role']) await succeed(['plugin', 'add', path.join(ROOT, `tests/fixtures/plugins/${kind}-1.0.0.wasm`), '--yes']);
  const site = world.site('plain-fetch').reply('Still here.');
  const step = await runStep({ role: 'frozen_role', primary: 'frozen', prompt: 'Anyone?' });
  assert.deepEqual([step.answer, step.trust], ['Still here.', 'FULL']);
  assert.equal(site.received[0].text, 'Anyone? Be plain.\n\nBe brief.');
});

test('the examples install, and the list says where each comes from', async () => {
  const home = world.newHome();
  const components = await Promise.all(['estimator', 'deepseek_fix'].map(guest));
  const files = ['deepseek.toml', 'accessibility.md'].map((name) => path.join(ROOT, 'examples/plugins/files', name));
  for (const file of [...components, ...files]) await succeed(['plugin', 'add', file, '--yes'], home);
  const broken = home.write('state/plugins/kimi.wasm', 'junk');

  const { plugins, problems } = (await succeed(['plugin', 'list', '--json'], home)).json;
  const installed = plugins.filter(({ source }) => source !== 'embedded');
  assert.deepEqual(installed.map(({ name, source, origins, overrides, fixes }) => [name, path.basename(source), origins, overrides, fixes.length]), [
    ['deepseek', 'deepseek.wasm', ['https://chat.deepseek.com'], ['embedded'], 1],
    ['accessibility', 'accessibility.md', [], [], 0],
    ['estimator', 'estimator.wasm', [], [], 0],
  ]);
  assert.deepEqual(installed.flatMap(({ warnings, unapproved }) => [...warnings, ...unapproved]), []);
  assert.deepEqual(problems.map(({ file, reason }) => [file, reason]), [[broken, 'it is not a Wasm file']]);

  const { stdout } = await succeed(['plugin', 'list'], home);
  assert.match(stdout, /^deepseek +0\.1\.0 +file +https:\/\/chat\.deepseek\.com\n +from .*deepseek\.wasm\n +overrides embedded$/m);
  assert.ok(stdout.includes(`problem: ${broken}: it is not a Wasm file`));
});

test('in a terminal, the person is shown a new origin and decides', async (t) => {
  const home = world.newHome();
  const file = home.write('acme.toml', 'url = "https://fetch.chat.test/"');
  for (const [keys, status] of [['\r', 1], ['y\r', 0]]) {
    const terminal = new Terminal(home, ['plugin', 'add', file]);
    t.after(() => terminal.close());
    await terminal.shows(/acme asks to work on:\s+https:\/\/fetch\.chat\.test\n[^]*Allow it\?/);
    terminal.type(keys);
    assert.equal(await terminal.done, status);
    assert.equal(fs.existsSync(path.join(home.state, 'grants.toml')), status === 0);
  }
});

test('bad input is refused with its reason, and changes nothing', async () => {
  const home = world.newHome();
  home.write('taken/notes.txt', 'mine');
  const cases = [
    [['new', '../up'], /no plugin name/],
    [['new', 'taken'], /already exists/],
    [['new', 'acme', '--url', 'chat.example'], /whole URL/],
    [['add', 'absent.wasm'], /absent\.wasm cannot be used/],
    [['add', home.write('notes.txt', 'text')], /no \.wasm, \.toml or \.md/],
    [['add', home.write('kimi.toml', '[selectors]\nanwser = "p"')], /line 2.*anwser/],
    [['add', home.write('nowhere.toml', '[selectors]\nanswer = "p"')], /needs a url/],
    [['add', home.write('acme.toml', 'url = "https://fetch.chat.test/"')], /not approved/],
    [['remove', 'kimi'], /embedded/],
    [['remove', '../grants.toml'], /is installed/],
    [['list', '--plugins', 'absent'], /absent/],
  ];
  for (const [args, reason] of cases) {
    const { status, json } = await home.run(['plugin', ...args, '--json']);
    assert.equal(status, 1, args.join(' '));
    assert.match(json.error.message, reason);
  }
  assert.deepEqual(fs.readdirSync(path.join(home.state, 'plugins')), []);
  assert.deepEqual(fs.readdirSync(path.join(home.dir, 'taken')), ['notes.txt']);
});
