// The Chrome that tabcouncil starts: its private pipe, its life beside the host's, and a browser packaged as a snap.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, test } from 'node:test';
import { browsersUnder, killBrowsersUnder } from '../support/desktop.js';
import { QUIET_ARGS, chromiumPath, until, useWorld } from '../support/index.js';

const world = useWorld({ browser: false });
const answered = (result) => assert.equal(result.attempt.outcome, 'answered', result.stdout);
const chromeCheck = async (home) => (await home.run(['doctor', '--json'])).json.checks.find(({ name }) => name === 'chrome');

function launchingHome({ env, args = [] } = {}) {
  const all = [...QUIET_ARGS.filter((arg) => arg !== '--no-sandbox'), ...world.sites.chromeArgs, ...args];
  const config = `[chrome]\nheadless = true\nargs = ${JSON.stringify(all)}`;
  return world.newHome({ config, env: { TABCOUNCIL_CDP: undefined, CHROMIUM_PATH: chromiumPath(), ...env } });
}

describe('starting Chrome', { skip: process.platform !== 'linux' && 'reads /proc' }, () => {
  afterEach(() => killBrowsersUnder(world.folder));

  test('it has no port, outlives a killed host with no second send, and can be shared by two homes', async () => {
    const home = launchingHome();
    assert.match((await chromeCheck(home)).detail, /none is running.*will be started/);
    (await Promise.all([home.ask('deepseek', 'One'), home.ask('mimo', 'Two')])).forEach(answered);
    const browsers = browsersUnder(world.folder);
    assert.deepEqual(browsers.map(({ args }) => args.match(/--remote-debugging-\w+/g)), [['--remote-debugging-pipe']]);
    assert.match((await chromeCheck(home)).detail, /Chrome\/\d+.*private pipe/);

    const site = world.site('claude').reply('The first half, and then the second half.');
    const gate = site.hold();
    const asking = home.ask('claude', 'Three');
    await gate.reached;
    answered(await launchingHome({ env: { CHROME_PROFILE: path.join(home.state, 'chrome-profile') } }).ask('mimo', 'Four'));
    await home.killHost();
    gate.release();
    assert.equal((await asking).step.answer, 'The first half, and then the second half.');
    assert.equal(site.received.length, 1);
    assert.deepEqual(browsersUnder(world.folder), browsers);

    await killBrowsersUnder(world.folder);
    await until(async () => /none is running/.test((await chromeCheck(home)).detail));
    answered(await home.ask('deepseek', 'Five'));
  });

  test('a port among its arguments is opened, and found again by the next host', async () => {
    const home = launchingHome({ args: ['--remote-debugging-port=0'] });
    answered(await home.ask('deepseek', 'One'));
    await home.stopHost();
    assert.match((await chromeCheck(home)).detail, /DevToolsActivePort/);
  });

  test('a snap gets a profile where it can write, and any other such browser gets the true cause', async () => {
    const confined = `#!/bin/sh
case "$*" in *"--user-data-dir=$HOME/snap/chromium/common/"*) exec '${chromiumPath()}' "$@" ;; esac
echo '[7:7:ERROR:process_singleton_posix.cc:340] Failed to create SingletonLock: Permission denied (13)' >&2
exit 21
`;
    const home = launchingHome({ env: { CHROME_PROFILE: '~/.local/share/profile' } });
    const [snap, other] = ['snap/bin/chromium', 'bin/chromium'].map((name) => home.write(name, confined));
    const wrapper = home.write('bin/chromium-browser', `#!/bin/sh\nexec ${snap} "$@"\n`);
    for (const program of [snap, other, wrapper]) fs.chmodSync(program, 0o755);

    const { status, attempt } = await home.ask('deepseek', 'Hello', [], { env: { CHROMIUM_PATH: other } });
    assert.equal(status, 2);
    assert.match(attempt.detail, /profile .* cannot be used: Failed to create SingletonLock: Permission denied/);
    answered(await home.ask('deepseek', 'Hello', [], { env: { CHROMIUM_PATH: wrapper } }));
  });
});
