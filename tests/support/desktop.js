// A person's Linux desktop: an X display, a user who is not root, an empty home folder, and a Chromium with a window.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { QUIET_ARGS, chromiumPath } from './chromium.js';
import { BINARY, Home, isAlive } from './home.js';
import { until } from './wait.js';

const IS_ROOT = process.getuid?.() === 0;
/** Ids that belong to nobody, so no account has to be made. */
const [PERSON, STRANGER] = [61001, 61002];
const asUser = (id, command) => (IS_ROOT ? ['/usr/bin/setpriv', `--reuid=${id}`, `--regid=${id}`, '--clear-groups', ...command] : command);

const isOnPath = (name) => process.env.PATH.split(path.delimiter).some((folder) => fs.existsSync(path.join(folder, name)));
const missing = ['Xvfb', 'xdotool', 'openbox'].filter((name) => !isOnPath(name));

/** Why a desktop cannot be set up here, or false. */
export const NO_DESKTOP = (process.platform !== 'linux' || missing.length > 0) && `needs Linux with ${missing.join(', ') || 'Xvfb'}`;
export const NO_SECOND_USER = !IS_ROOT && 'only root can run a program as a second user';

const shellQuoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

/** The processes of browsers on a data folder under `folder`, as `{ pid, args }`. Renderers and helpers are left out. */
export function browsersUnder(folder) {
  return fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name)).flatMap((pid) => {
    try {
      const args = fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
      return args.includes(`--user-data-dir=${folder}`) && !args.includes('--type=') ? [{ pid: Number(pid), args }] : [];
    } catch {
      return [];
    }
  });
}

export async function killBrowsersUnder(folder) {
  const browsers = browsersUnder(folder).filter(({ pid }) => isAlive(pid));
  for (const { pid } of browsers) process.kill(pid, 'SIGKILL');
  await until(() => !browsers.some(({ pid }) => isAlive(pid)));
}

/** An empty home folder of the person's, with no variable of tabcouncil's set. */
class PersonsHome extends Home {
  constructor(desktop) {
    super(fs.mkdtempSync(path.join(desktop.folder, 'home-')));
    fs.rmdirSync(this.state);
    if (IS_ROOT) fs.chownSync(this.dir, PERSON, PERSON);
    this.binary = desktop.binary;
    this.state = path.join(this.dir, '.local/share/tabcouncil');
    this.env = { HOME: this.dir, PATH: desktop.path, DISPLAY: desktop.display };
  }

  commandLine(args, { program = this.binary, user = PERSON } = {}) {
    return asUser(user, [program, ...args]);
  }

  spawn(args, options) {
    const [program, ...rest] = this.commandLine(args, options);
    return super.spawn(rest, { ...options, program });
  }

  /** Runs a program as another user of the same computer. */
  runAsStranger(program, args) {
    return this.run(args, { program, user: STRANGER, cwd: '/' });
  }
}

export class Desktop {
  #children = [];
  #homes = [];

  /** `sites` are the stand-ins, to which every host name leads. */
  async start(sites) {
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tc-desktop-')));
    fs.chmodSync(this.folder, 0o755);
    const bin = path.join(this.folder, 'bin');
    fs.mkdirSync(bin);
    // The build may be in a folder that only root can open.
    this.binary = path.join(bin, 'tabcouncil');
    fs.copyFileSync(BINARY, this.binary, fs.constants.COPYFILE_FICLONE);
    const args = [chromiumPath(), ...QUIET_ARGS.filter((arg) => arg !== '--no-sandbox'), ...sites.chromeArgs];
    this.chromium = path.join(bin, 'google-chrome-stable');
    fs.writeFileSync(this.chromium, `#!/bin/sh\nexec ${args.map(shellQuoted).join(' ')} "$@"\n`, { mode: 0o755 });
    this.path = `${bin}:/usr/bin:/bin`;

    const server = this.#spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'], { stdio: ['ignore', 'pipe', 'ignore'] });
    this.display = `:${String(await once(server.stdout, 'data')).trim()}`;
    this.#spawn('openbox', [], { env: { PATH: process.env.PATH, HOME: this.folder, DISPLAY: this.display } });
    return this;
  }

  newHome() {
    this.#homes.push(new PersonsHome(this));
    return this.#homes.at(-1);
  }

  /** The person's everyday Chromium, with the switch at chrome://inspect/#remote-debugging on. */
  async startOwnChromium(home) {
    const data = path.join(home.dir, '.config/chromium');
    const state = JSON.stringify({ devtools: { remote_debugging: { 'user-enabled': true } } });
    await home.run(['-c', 'mkdir -p "$0" && { [ -e "$0/Local State" ] || printf %s "$1" >"$0/Local State"; }', data, state], { program: 'sh' });
    const [program, ...rest] = home.commandLine([`--user-data-dir=${data}`, 'about:blank'], { program: this.chromium });
    this.#spawn(program, rest, { env: home.env, cwd: home.dir });
    await until(() => fs.existsSync(path.join(data, 'DevToolsActivePort')));
    await this.window('about:blank');
  }

  async xdotool(...args) {
    return (await promisify(execFile)('xdotool', args.map(String), { env: { ...process.env, DISPLAY: this.display }, timeout: 60_000 })).stdout.trim();
  }

  /** The ids of the shown windows whose title matches. */
  async windows(title) {
    return (await this.xdotool('search', '--onlyvisible', '--name', title).catch(() => '')).split('\n').filter(Boolean);
  }

  window(title) {
    return until(async () => (await this.windows(title))[0], { what: `a window named ${title}` });
  }

  /** Ends every host and browser, and leaves the display. */
  async clear() {
    for (const home of this.#homes.splice(0)) await home.stopHost();
    await killBrowsersUnder(this.folder);
  }

  async close() {
    await this.clear();
    for (const child of this.#children.reverse()) child.kill();
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }

  #spawn(program, args, options) {
    this.#children.push(spawn(program, args, { stdio: 'ignore', ...options }));
    return this.#children.at(-1);
  }
}
