// A new user's first day: not root, a desktop, a Chromium with a window, and accounts on three sites.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { startSites } from '../sites/index.js';
import { Desktop, NO_DESKTOP, NO_SECOND_USER, browsersUnder, killBrowsersUnder } from '../support/desktop.js';
import { FOUR_ROLES } from '../support/four-roles.js';
import { PROVIDERS, until } from '../support/index.js';
import { Terminal } from '../support/terminal.js';

const ACCOUNTS = ['gemini', 'chatgpt', 'claude'];
const ANSWER = 'SQLite allows one writer at a time, which is enough for 50 writes a second. Source: https://www.sqlite.org/wal.html';

let sites;
let desktop;
const setAll = (names, options) => Promise.all(names.map((name) => sites.site(name).set(options)));
const config = (home) => home.read(path.join(home.state, 'config.toml'));
const onlyBrowser = (home) => {
  const browsers = browsersUnder(home.dir);
  assert.equal(browsers.length, 1);
  return browsers[0];
};

/** Not a `beforeEach`, which subtests would inherit. */
async function newPerson(context) {
  await sites.reset();
  for (const name of PROVIDERS) sites.site(name).reply(ANSWER);
  context.after(() => desktop.clear());
  return desktop.newHome();
}

/** Claude then leaves its sign-in page. That is waited for, since Chromium never finishes a close that crosses a navigation. */
async function signIn(names) {
  const claude = sites.site('claude');
  await desktop.window('Chromium|Chrome');
  const [signInPage] = await claude.until(() => claude.pages.size === 1 && claude.pages);
  await setAll(names, { signedOut: false });
  await claude.until(() => [...claude.pages].some((page) => page !== signInPage && page.version !== undefined));
}

function login(context, home, ...args) {
  const terminal = new Terminal(home, ['login', ...args]);
  context.after(() => terminal.close());
  return terminal;
}

/** The TCP ports on which a process listens. */
function listeningPorts(pid) {
  const link = (fd) => fs.promises.readlink(`/proc/${pid}/fd/${fd}`).catch(() => '');
  const rows = ['tcp', 'tcp6'].flatMap((table) => fs.readFileSync(`/proc/net/${table}`, 'utf8').split('\n')).map((row) => row.trim().split(/\s+/));
  return Promise.all(fs.readdirSync(`/proc/${pid}/fd`).map(link)).then((links) =>
    rows.filter((row) => row[3] === '0A' && links.includes(`socket:[${row[9]}]`)).map((row) => row[1]),
  );
}

describe('on a desktop', { skip: NO_DESKTOP }, () => {
  before(async () => {
    sites = await startSites();
    desktop = await new Desktop().start(sites);
  });
  after(async () => {
    await desktop.close();
    await sites.close();
  });

  test("login, and then the README's plan, on a separate Chrome", async (context) => {
    const home = await newPerson(context);
    await setAll(PROVIDERS, { signedOut: true });
    await sites.site('qwen').set({ signedOut: false, guest: true });
    const terminal = login(context, home);
    await terminal.answer(/Which sites.*\n\s+1\. gemini[^]*Enter for the first 8/, 'Gemini, chatgtp');
    await terminal.answer(/did you mean `chatgpt`/, 'Gemini, 2 and claude');
    await terminal.answer(/1\. Your own Chrome.*\n.*2\. A separate Chrome[^]*Enter for 1/, '2');
    await terminal.answer(/Which browser[^]*1\. \S+google-chrome-stable/);
    await terminal.shows(/Sign in to gemini, chatgpt, claude there/);
    assert.doesNotMatch(onlyBrowser(home).args, /remote-debugging|no-sandbox|headless/);
    await signIn(ACCOUNTS);
    await terminal.answer(/press Enter here/);
    await terminal.exits(0);
    await terminal.shows(/claude +signed in[^]*Runs will use gemini, chatgpt, claude[^]*tabcouncil ask/);
    assert.match(config(home), /^chain = \["gemini", "chatgpt", "claude"\]$[^]*^dedicated = true$/m);

    const { status, json, stderr } = await home.run(['run', '-', '--strict', '--json'], { input: fs.readFileSync(FOUR_ROLES) });
    assert.equal(status, 0, stderr);
    assert.deepEqual(json.steps.map(({ trust }) => trust), ['FULL', 'FULL', 'FULL', 'FULL']);
    for (const site of PROVIDERS.filter((name) => !ACCOUNTS.includes(name)).map((name) => sites.site(name))) {
      assert.deepEqual([site.loads, site.received], [[], []], site.name);
    }

    await context.test('another user cannot drive that Chrome', { skip: NO_SECOND_USER }, async () => {
      const { pid, args } = onlyBrowser(home);
      assert.doesNotMatch(args, /remote-debugging-port|no-sandbox/);
      assert.deepEqual(await listeningPorts(pid), []);
      // Even where the person's folders are open to all, as they are on many systems.
      for (const open of ['.', '.local', '.local/share', home.state, `${home.state}/chrome-profile`]) fs.chmodSync(path.resolve(home.dir, open), 0o755);
      const connect = ['-MIO::Socket::UNIX', '-e', 'IO::Socket::UNIX->new($ARGV[0]) or die $!', `${home.state}/chrome-profile/tabcouncil/socket`];
      assert.equal((await home.run(connect, { program: 'perl' })).status, 0);
      assert.match((await home.runAsStranger('perl', connect)).stderr, /Permission denied/);
    });

    await context.test('a sign-in that has lapsed is mended after asking, and no run is lost', async () => {
      const gate = sites.site('gemini').hold();
      const underWay = home.ask('gemini', 'Before');
      await gate.reached;
      await sites.site('claude').set({ signedOut: true });
      const { pid } = onlyBrowser(home);
      const mending = login(context, home, 'claude');
      await mending.answer(/Restart it now, for claude/);
      await mending.shows(/waiting for the prompts that are under way/);
      assert.equal(onlyBrowser(home).pid, pid);
      gate.release();
      assert.equal((await underWay).step.answer, ANSWER);

      await mending.shows(/Sign in to claude there/);
      assert.doesNotMatch(onlyBrowser(home).args, /remote-debugging/);
      const meanwhile = home.spawn(['ask', 'Meanwhile', '--provider', 'claude']);
      await meanwhile.printed(/waiting for you to sign in/);
      await signIn(['claude']);
      await desktop.xdotool('windowactivate', '--sync', await desktop.window('Chromium|Chrome'), 'key', 'ctrl+shift+w');
      await mending.exits(0);
      assert.equal((await meanwhile.done).stdout.trim(), ANSWER);
      assert.deepEqual(sites.received.map(({ text }) => text).filter((text) => /^(Before|Meanwhile)$/.test(text)), ['Before', 'Meanwhile']);
    });

    await context.test('a human check that will not pass in its tab is offered the restart', async () => {
      const checking = login(context, home, 'gemini');
      await checking.answer(/pass the check, in Chrome/);
      await checking.answer(/Did that work/, 'n');
      await checking.answer(/Restart it now, for gemini/, 'n');
      await checking.exits(0);
    });

    await context.test('an agent that has only HOME and PATH gets a Chrome on that desktop', async () => {
      await home.stopHost();
      await killBrowsersUnder(home.dir);
      assert.equal((await home.ask('gemini', 'Hello', [], { env: { DISPLAY: undefined } })).step.answer, ANSWER);
      await desktop.window('Chromium|Chrome');
    });
  });

  test("login through Chrome's own approval dialog, refused and then allowed", async (context) => {
    const home = await newPerson(context);
    await desktop.startOwnChromium(home);
    await sites.site('qwen').set({ guest: true });
    // The dialog is no window of its own, so nothing shows when it is up. Each of these does nothing until it is.
    const refuse = () => desktop.xdotool('key', 'Escape');
    const allow = () => desktop.xdotool(...[270, 290, 310, 330, 350].flatMap((y) => ['mousemove', 810, y, 'click', 1]));
    const answerDialog = async (terminal, press, result) => {
      await terminal.answer(/Which Chrome[^]*Enter for 1/);
      await terminal.shows(/waiting for you to allow remote debugging/);
      await until(async () => result.test(terminal.text) || (await press(), false), { every: 700, what: result });
    };

    const refused = login(context, home, 'claude', 'qwen', 'minimax');
    await answerDialog(refused, refuse, /refused in its approval dialog\. Run the command again/);
    await refused.exits(2);
    assert.throws(() => config(home), /ENOENT/);

    const allowed = login(context, home, 'claude', 'qwen', 'minimax');
    await answerDialog(allowed, allow, /Checking the sites/);
    await allowed.answer(/qwen +guest[^]*minimax +cannot tell[^]*Are you signed in to minimax/, 'yes');
    await allowed.answer(/Open qwen in Chrome now/, 'n');
    await allowed.exits(0);
    assert.match(config(home), /^chain = \["claude", "minimax"\]$[^]*^chosen_profile = ".*\.config\/chromium\/Default"$/m);
    assert.equal((await home.step(['ask', 'Hello'])).step.provider_used, 'claude');
    assert.match(onlyBrowser(home).args, /\.config\/chromium/);
  });

  test('in a Chrome with two profiles, work keeps to the one of login or fails by name', async (context) => {
    const home = await newPerson(context);
    const data = path.join(home.dir, '.config/chromium');
    const open = (profile, title) => {
      home.spawn([`--user-data-dir=${data}`, `--profile-directory=${profile}`, '--remote-debugging-port=0', `data:text/html,<title>${title}</title>`], { program: desktop.chromium });
      return desktop.window(title);
    };
    const personal = await open('Default', 'Personal');
    const work = await open('Profile 1', 'Work');
    await desktop.xdotool('windowactivate', '--sync', work);
    assert.equal((await home.run(['login', 'claude', 'deepseek'])).status, 0);
    assert.match(config(home), /^chosen_profile = ".*Profile 1"$/m);

    await desktop.xdotool('windowactivate', '--sync', personal);
    const { status, attempt } = await home.ask('mimo', 'Hello');
    assert.deepEqual([status, attempt.sent, sites.site('mimo').loads], [2, 'no', []]);
    assert.match(attempt.detail, /new tabs in its profile .*Default.*you chose .*Profile 1/);
    await desktop.xdotool('windowactivate', '--sync', work);
    assert.equal((await home.ask('mimo', 'Hello')).step.answer, ANSWER);
  });

  test('with no display, or a profile that cannot be used, the cause and the next command are given', async (context) => {
    const home = await newPerson(context);
    const env = { TABCOUNCIL_DEDICATED: '1', DISPLAY: undefined, PATH: path.dirname(desktop.binary) };
    for (const command of [['login'], ['ask', 'Hello'], ['doctor']]) {
      const { status, stdout, stderr } = await home.run(command, { env });
      assert.equal(status, 2, command[0]);
      assert.match(stdout + stderr, /no display[^]*`tabcouncil login` in a terminal on your desktop/);
      assert.doesNotMatch(stdout + stderr, /headless/);
    }
    const { status, stdout } = await home.run(['login'], { env: { TABCOUNCIL_DEDICATED: '1', CHROME_PROFILE: '/usr/share/profile' } });
    assert.equal(status, 2);
    assert.match(stdout, /profile \/usr\/share\/profile cannot be used: Permission denied.*`tabcouncil login`/);
  });
});
