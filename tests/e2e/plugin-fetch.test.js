// Passing a fix on: `plugin add URL`, `plugin update`, and what `plugin list` says of each file.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { test } from 'node:test';
import selfsigned from 'selfsigned';
import { ROOT, useWorld } from '../support/index.js';
import { Terminal } from '../support/terminal.js';

const world = useWorld();
const FIX = '[selectors]\nanswer = [".first"]\n';
const fixture = (name) => fs.readFileSync(path.join(ROOT, 'tests/fixtures/plugins', name));
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const redirect = (location) => (response) => response.writeHead(302, { location }).end();

/** Serves `files` on loopback. Each is its content, or a function that writes the response. */
async function serve(t, files, tls) {
  const requests = [];
  const answer = ({ url }, response) => {
    requests.push(url);
    if (typeof files[url] === 'function') files[url](response);
    else response.writeHead(url in files ? 200 : 404).end(files[url]);
  };
  const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { files, requests, at: (file = '') => `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}${file}` };
}

async function plugin(home, args, expected = 0, options = {}) {
  const result = await home.run(['plugin', ...args], options);
  assert.equal(result.status, expected, result.stdout + result.stderr);
  return result;
}

const listed = async (home, name) => (await plugin(home, ['list', '--json'])).json.plugins.find((entry) => entry.name === name);

test("one person's repair reaches another, and its update rescues a waiting step", async (t) => {
  const [author, reader] = [world.home, world.newHome()];
  const site = world.site('deepseek').reply('First **point**.\n\nSecond point.');
  const server = await serve(t, {});
  const repairAndPublish = async () => {
    const { file } = (await plugin(author, ['repair', 'deepseek', '--json'])).json;
    return (server.files['/fixes/deepseek.toml'] = fs.readFileSync(file));
  };

  await site.set({ rename: ['answer'] });
  const first = await repairAndPublish();
  const added = await plugin(reader, ['add', server.at('/fixes/deepseek.toml')]);
  assert.ok(added.stdout.includes(`sha256:${sha256(first)}\nIt works on https://chat.deepseek.com.`), added.stdout);
  assert.equal((await reader.ask('deepseek', 'Two points?', ['--no-heal'])).step.trust, 'FULL');

  await site.set({ rename: ['answer', 'editor'] });
  const run = reader.spawn(['ask', 'Two more?', '--provider', 'deepseek', '--only', '--no-heal', '--wait-for-fix', '3m', '--json']);
  await run.printed(/waiting for a fix.*editor/);
  const [host, second] = [await reader.hostPid(), await repairAndPublish()];
  assert.equal(server.requests.length, 1);
  assert.match((await plugin(reader, ['update'])).stdout, /^\+editor = [^]*^Updated the provider deepseek\.$/m);

  const [step] = (await run.done).json.steps;
  assert.deepEqual([step.answer, step.trust, step.attempts.length], ['First **point**.\n\nSecond point.', 'FULL', 1]);
  assert.ok(step.attempts[0].plugin.endsWith(sha256(second).slice(0, 12)), step.attempts[0].plugin);
  assert.equal(site.received.filter(({ text }) => text === 'Two more?').length, 1);
  assert.deepEqual([await reader.hostPid(), server.requests.length], [host, 2]);
});

test('what is installed is what was shown, and an update asks only about a new origin', async (t) => {
  const home = world.newHome();
  const shown = 'url = "https://fetch.chat.test/"\n';
  const server = await serve(t, { '/acme.toml': shown });
  const terminal = new Terminal(home, ['plugin', 'add', server.at('/acme.toml')]);
  t.after(() => terminal.close());
  await terminal.shows(new RegExp(`sha256:${sha256(shown)}[^]*acme asks to work on:\\s+https://fetch\\.chat\\.test\n[^]*Allow it\\?`));
  server.files['/acme.toml'] = `${shown}origins = ["https://sse.chat.test"]\n`;
  terminal.type('y\r');
  await terminal.exits(0);
  assert.equal(home.read('state/plugins/acme.toml'), shown);

  assert.match((await plugin(home, ['update', 'acme'], 1)).stderr, /asks for https:\/\/sse\.chat\.test, and that was not approved/);
  assert.equal(home.read('state/plugins/acme.toml'), shown);
  await plugin(home, ['update', 'acme', '--yes']);
  assert.deepEqual((await listed(home, 'acme')).unapproved, []);
});

test('an update keeps a local edit, refuses another plugin, and goes on past a failure', async (t) => {
  const home = world.newHome();
  const original = fixture('provider-1.0.0.wasm');
  const server = await serve(t, { '/latest': original, '/kimi.toml': FIX });
  for (const file of ['/latest', '/kimi.toml']) await plugin(home, ['add', server.at(file), '--yes']);
  const results = async (status, ...flags) => (await plugin(home, ['update', '--json', ...flags], status)).json.updates.map(({ result, error }) => error?.message ?? result);
  assert.deepEqual(await results(0), ['unchanged', 'unchanged']);

  const edited = `${FIX}# mine\n`;
  home.write('state/plugins/kimi.toml', edited);
  assert.deepEqual((await listed(home, 'kimi')).fetched.map(({ url, edited }) => [url, edited]), [[server.at('/kimi.toml'), true]]);
  assert.deepEqual(await results(0), ['unchanged', 'unchanged']);
  Object.assign(server.files, { '/latest': fixture('role-1.0.0.wasm'), '/kimi.toml': FIX.replace('first', 'second') });
  assert.match((await results(1, '--yes')).join('\n'), /another plugin: the role frozen_role.*\nkimi\.toml has local changes/);
  assert.equal(home.read('state/plugins/kimi.toml'), edited);
  assert.equal((await results(1, '--force'))[1], 'updated');
  assert.deepEqual([home.read('state/plugins/kimi.toml'), home.read('state/plugins/kimi.toml.previous')], [server.files['/kimi.toml'], edited]);

  // The same component, with one more custom section.
  const rebuilt = (server.files['/latest'] = Buffer.concat([original, Buffer.from([0, 2, 1, 120])]));
  const { stdout } = await plugin(home, ['update', 'frozen']);
  assert.match(stdout, new RegExp(`installed +version \\S+, sha256:${sha256(original)}\n +fetched +version \\S+, sha256:${sha256(rebuilt)}`));

  await plugin(home, ['add', home.write('kimi.toml', FIX)]);
  assert.match((await plugin(home, ['update', 'kimi'], 1)).stderr, /no plugin `kimi` came from an address/);
  await plugin(home, ['remove', 'frozen']);
  assert.deepEqual(await results(0), []);
});

test('HTTPS is checked, loopback takes no proxy, and no redirect weakens it', async (t) => {
  const home = world.newHome();
  const extensions = [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }];
  const { private: key, cert } = await selfsigned.generate([{ name: 'commonName', value: 'fixes' }], { keyType: 'ec', algorithm: 'sha256', extensions });
  const [plain, proxy] = await Promise.all([serve(t, { '/kimi.toml': FIX }), serve(t, {})]);
  const secure = await serve(t, { '/latest': redirect('/v2/kimi.toml'), '/v2/kimi.toml': FIX, '/weaker': redirect(plain.at('/kimi.toml')) }, { key, cert });
  assert.match((await plugin(home, ['add', secure.at('/latest')], 1)).stderr, /certificate/);

  const env = { SSL_CERT_FILE: home.write('trusted.pem', cert), ALL_PROXY: proxy.at(), HTTP_PROXY: proxy.at(), HTTPS_PROXY: proxy.at(), NO_PROXY: '', no_proxy: '' };
  // Only on Linux does a variable say which certificates to trust.
  if (process.platform === 'linux') {
    assert.match((await plugin(home, ['add', secure.at('/weaker')], 1, { env })).stderr, /redirects to .* which is not HTTPS/);
    assert.equal((await plugin(home, ['add', secure.at('/latest'), '--json'], 0, { env })).json.sha256, sha256(FIX));
  }
  await plugin(home, ['add', plain.at('/kimi.toml')], 0, { env });
  assert.deepEqual([plain.requests, proxy.requests], [['/kimi.toml'], []]);
});

test('an address that gives no plugin is refused with its reason, and installs nothing', async (t) => {
  const home = world.newHome();
  const page = '\n<!DOCTYPE html><title>cost.md</title>';
  const server = await serve(t, {
    '/me/fixes/blob/main/cost.md': page,
    '/kimi.zip': 'PK',
    '/kimi.toml': '[selectors]\nanwser = "p"',
    '/loop': redirect('/loop'),
    '/huge.wasm': (response) => response.writeHead(200, { 'content-length': 2 ** 27 }).write('x'),
    '/unsized.wasm': (response) => response.write(Buffer.alloc(2 ** 26 + 1)),
    '/cut/kimi.toml': (response) => response.writeHead(200, { 'content-length': 999 }).write(FIX, () => response.destroy()),
    '/slow/kimi.toml': (response) => response.write(FIX),
  });
  for (const [file, reason, ...flags] of [
    ['/absent.toml', /answered 404/],
    ['/me/fixes/blob/main/cost.md', /a web page, not a plugin[^]*\/me\/fixes\/raw\/main\/cost\.md/],
    ['/kimi.zip', /no PROVIDER\.toml/],
    ['/kimi.toml', /http:.*kimi\.toml cannot be used.*anwser/],
    ['/loop', /redirects over 10 times/],
    ['/huge.wasm', /limit of 64 MiB/],
    ['/unsized.wasm', /limit of 64 MiB/],
    ['/cut/kimi.toml', /cut short/],
    ['/slow/kimi.toml', /it took over/, '--timeout', '300ms'],
  ]) assert.match((await plugin(home, ['add', server.at(file), '--yes', ...flags], 1)).stderr, reason);
  assert.deepEqual(fs.readdirSync(path.join(home.state, 'plugins')), []);
});

test('the list says when a fix hides a newer built-in provider', async () => {
  const home = world.newHome();
  const warnings = async () => (await plugin(home, ['list', '--json'])).json.plugins.flatMap((entry) => entry.warnings.map((text) => text.split('. To do')[0]));
  await plugin(home, ['add', home.write('kimi.toml', FIX)]);
  const droppedIn = home.write('state/plugins/claude.toml', FIX);
  assert.deepEqual(await warnings(), []);

  home.write('state/installed.toml', home.read('state/installed.toml').replace(/embedded_sha256 = ".{4}/, 'embedded_sha256 = "from'));
  fs.utimesSync(droppedIn, new Date('2020-01-01'), new Date('2020-01-01'));
  await plugin(home, ['add', home.write('qwen.toml', `# From \`tabcouncil plugin repair\`. It was made for version 0.0.9\n${FIX}`)]);
  assert.match((await warnings()).join('\n'), new RegExp([
    '^claude.toml hides a newer built-in claude: it is older than this tabcouncil',
    'kimi.toml hides a newer built-in kimi: the built-in one has changed since you installed it',
    'qwen.toml hides a newer built-in qwen: it is for version 0.0.9, and the built-in one is \\S+$',
  ].join('\n')));
});
