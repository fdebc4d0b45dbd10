// Reaching a Chrome that is running: discovery, approval and loss.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import os from 'node:os';
import { test } from 'node:test';
import { until, useWorld } from '../support/index.js';
import { startRelay } from '../support/relay.js';

const world = useWorld();
const PORT_FILE = 'state/chrome-profile/DevToolsActivePort';
/** A home that must find Chrome by itself, and has none to start. */
const searchingHome = () => world.newHome({ env: { TABCOUNCIL_CDP: undefined, CHROMIUM_PATH: '/no/such/chrome' } });
const homeAt = (endpoint, env) => world.newHome({ env: { TABCOUNCIL_CDP: endpoint, ...env } });
const answered = (result) => assert.equal(result.attempt.outcome, 'answered', result.stdout);
const chromeCheck = async (home) => (await home.run(['doctor', '--json'])).json.checks.find(({ name }) => name === 'chrome');

/** The port of a server that has gone. */
async function deadPort(context) {
  const relay = await startRelay(context, world.chrome);
  relay.close();
  return relay.port;
}

test('in approval mode, runs share one dialog and say what they wait for', async (context) => {
  let allow;
  const allowed = new Promise((resolve) => (allow = resolve));
  const relay = await startRelay(context, world.chrome, { approve: () => allowed });
  const home = searchingHome();
  home.write(PORT_FILE, relay.portFile);
  assert.match((await chromeCheck(home)).detail, /asks you to allow/);
  assert.equal(relay.requests, 0);

  const runs = ['deepseek', 'mimo'].map((provider) => home.spawn(['ask', 'Hello', '--provider', provider, '--only']));
  await Promise.all(runs.map((run) => run.printed(/waiting for you to allow remote debugging/)));
  allow(true);
  for (const run of runs) assert.equal((await run.done).status, 0, run.output.stderr);
  answered(await home.ask('deepseek', 'Again'));
  assert.equal(relay.requests, 1);
});

test('a refusal is its own error, and the person is not asked again for each provider', async (context) => {
  const relay = await startRelay(context, world.chrome, { approve: async () => false });
  const home = searchingHome();
  home.write(PORT_FILE, relay.portFile);
  const { status, json } = await home.run(['ask', 'Hello', '--json']);
  assert.equal(status, 2);
  assert.match(json.steps[0].attempts[0].detail, /refused in its approval dialog/);
  assert.equal(relay.requests, 1);
});

test('a file left by a dead Chrome is not believed, and the error lists what was tried', async (context) => {
  const home = searchingHome();
  const port = await deadPort(context);
  home.write(PORT_FILE, `${port}\n/devtools/browser/dead`);
  const dead = await home.ask('deepseek', 'Hello');
  assert.deepEqual([dead.status, dead.attempt.outcome, dead.attempt.sent], [2, 'browser_lost', 'no']);
  assert.match(dead.attempt.detail, new RegExp(`DevToolsActivePort \\(port ${port}\\): nothing is listening.*/no/such/chrome`));

  const stranger = await startRelay(context, world.chrome);
  home.write(PORT_FILE, `${stranger.port}\n/devtools/browser/dead`);
  assert.match((await home.ask('deepseek', 'Hello')).attempt.detail, /left by a Chrome that has quit/);
  assert.equal(stranger.requests, 0);
});

test('a port that Chrome ignored is explained, with the set-up for WSL there', async (context) => {
  const home = homeAt(`127.0.0.1:${await deadPort(context)}`, { WSL_DISTRO_NAME: 'Debian' });
  const check = await chromeCheck(home);
  assert.equal(check.status, 'fail');
  assert.match(check.remedy, /default profile.*dedicated profile.*chrome:\/\/inspect\/#remote-debugging.*mirrored/);
  const smoke = await home.run(['smoke']);
  assert.equal(smoke.status, 2);
  assert.equal(smoke.stdout.match(/cannot reach Chrome/g).length, 1);
});

test('a proxy, an IPv6-only port and a newer protocol are all taken in stride', async (context) => {
  let proxied = 0;
  const proxy = http.createServer((_request, response) => response.writeHead(502).end()).on('connection', () => (proxied += 1));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  context.after(() => proxy.close());
  const proxies = ['HTTP_PROXY', 'http_proxy', 'ALL_PROXY', 'all_proxy'].map((name) => [name, `http://127.0.0.1:${proxy.address().port}`]);

  const hasIpv6 = Object.values(os.networkInterfaces()).flat().some(({ address }) => address === '::1');
  const rewrite = (message) => [
    JSON.stringify({ method: 'Future.happened', sessionId: message.sessionId }),
    '{"method":"Runtime.consoleAPICalled","params":{"text":"half an emoji: \\ud83d"}}',
    JSON.stringify({ ...message, novel: [1] }).replace('"securityState":"', '"securityState":"novel-'),
  ];
  const relay = await startRelay(context, world.chrome, { host: hasIpv6 ? '::1' : '127.0.0.1', rewrite });
  const home = homeAt(relay.url, { ...Object.fromEntries(proxies), NO_PROXY: undefined, no_proxy: undefined });
  answered(await home.ask('deepseek', 'Hello'));
  assert.deepEqual([proxied, relay.requests], [0, 1]);
  assert.doesNotMatch(home.read('state/host.log'), /Future|novel|emoji/);
});

test('a connection that drops in mid-answer is made again, and the answer read from the same tab', async (context) => {
  const relay = await startRelay(context, world.chrome);
  const site = world.site('deepseek').reply('The first half, and then the second half.');
  const gate = site.hold();
  const asking = homeAt(relay.url).ask('deepseek', 'Hello');
  await gate.reached;
  relay.drop();
  await until(() => relay.requests === 2);
  gate.release();
  assert.equal((await asking).step.answer, 'The first half, and then the second half.');
  assert.equal(site.received.length, 1);
});

test('an upload reaches a Chrome that cannot read our files, byte for byte', async (context) => {
  const relay = await startRelay(context, world.chrome);
  const home = homeAt(relay.url);
  const bytes = Buffer.from(Uint8Array.from({ length: 1_200_000 }, (_, at) => (at * 7) % 251));
  answered(await home.ask('deepseek', 'Look', ['--attach', home.write('图 1.png', bytes)]));
  const [file] = world.site('deepseek').received[0].files;
  assert.deepEqual([file.name, file.bytes.equals(bytes)], ['图 1.png', true]);
  assert.ok(!JSON.stringify(relay.commands).includes(home.dir));
});
