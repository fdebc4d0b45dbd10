// One headless Chromium on a throw-away profile, and the things that a person can do in it.
import { spawn, spawnSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { connectCdp } from './cdp.js';
import { until } from './wait.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_APPS = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
const WINDOWS_CHROME = `${process.env.ProgramFiles}\\Google\\Chrome\\Application\\chrome.exe`;

export function chromiumPath() {
  const onPath = NAMES.flatMap((name) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)));
  const found = process.env.CHROMIUM_PATH ?? [...onPath, ...MAC_APPS, WINDOWS_CHROME].find((file) => fs.existsSync(file));
  if (!found) throw new Error('no Chromium found: run `./x setup`, or set CHROMIUM_PATH');
  return found;
}

/** Keeps a Chromium away from the network, the keyring and first-run pages. */
export const QUIET_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-extensions',
  '--disable-dev-shm-usage',
  '--password-store=basic',
  '--use-mock-keychain',
  '--window-size=1280,900',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

export class Chromium {
  port = 0;
  #events = new EventEmitter();

  constructor(profile, args) {
    this.profile = profile;
    this.args = args;
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  get running() {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  /** Starts it, on the same port and profile as before if it has run before. */
  async start() {
    const args = ['--headless', `--remote-debugging-port=${this.port}`, `--user-data-dir=${this.profile}`, ...QUIET_ARGS, ...this.args];
    // Its own process group, so that `kill` takes the renderers too.
    this.process = spawn(chromiumPath(), [...args, 'about:blank'], { stdio: ['ignore', 'ignore', 'pipe'], detached: true });
    this.killOnExit = () => this.#signal();
    process.once('exit', this.killOnExit);
    this.socketUrl = await new Promise((resolve, reject) => {
      let log = '';
      this.process.stderr.on('data', (data) => {
        log = (log + data).slice(-4000);
        const address = log.match(/DevTools listening on (\S+)\s/)?.[1];
        if (address) resolve(address);
      });
      this.process.once('error', reject).once('exit', () => reject(new Error(`Chromium did not start:\n${log}`)));
    });
    this.port = Number(new URL(this.socketUrl).port);
    this.send = await connectCdp(this.socketUrl, ({ method, params }) => this.#events.emit(method, params));
    return this;
  }

  /** Ends it at once, as a crash would. */
  async kill() {
    process.off('exit', this.killOnExit);
    if (!this.running) return;
    this.#signal();
    await once(this.process, 'exit');
    this.process.stderr.destroy();
  }

  async restart() {
    await this.kill();
    await this.start();
  }

  /** Every open tab, as `{ id, url, title }`. */
  async tabs() {
    const { targetInfos } = await this.send('Target.getTargets');
    return targetInfos.filter(({ type }) => type === 'page').map(({ targetId, url, title }) => ({ id: targetId, url, title }));
  }

  /** The tabs whose address contains `text`. */
  async tabsAt(text) {
    return (await this.tabs()).filter(({ url }) => url.includes(text));
  }

  async openTab(url, { background = false } = {}) {
    return { id: (await this.send('Target.createTarget', { url, background })).targetId, url };
  }

  /** Asks until the tab has gone, because Chromium ignores a close that crosses a navigation. */
  async closeTab({ id }) {
    await until(async () => {
      await this.send('Target.closeTarget', { targetId: id }).catch(() => {});
      return !(await this.tabs()).some((tab) => tab.id === id);
    });
  }

  /** Runs `work` with a function that sends DevTools commands to one tab. */
  async inTab({ id }, work) {
    const { sessionId } = await this.send('Target.attachToTarget', { targetId: id, flatten: true });
    try {
      return await work((method, params) => this.send(method, params, sessionId));
    } finally {
      await this.send('Target.detachFromTarget', { sessionId }).catch(() => {});
    }
  }

  /** The value of a JavaScript expression in a tab: in the page's own world, or in the newest isolated world of that name. */
  async evaluate(tab, expression, { isolatedWorld } = {}) {
    const { result, exceptionDetails } = await this.inTab(tab, async (send) => {
      const contextId = isolatedWorld && (await this.#contextId(tab, send, isolatedWorld));
      return send('Runtime.evaluate', { expression, contextId, returnByValue: true, awaitPromise: true });
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  async #contextId(tab, send, name) {
    const ids = [];
    const record = ({ context }) => context.name === name && context.auxData.frameId === tab.id && ids.push(context.id);
    this.#events.on('Runtime.executionContextCreated', record);
    // Chromium reports the existing contexts before it replies.
    await send('Runtime.enable').finally(() => this.#events.off('Runtime.executionContextCreated', record));
    if (ids.length === 0) throw new Error(`the tab has no isolated world named ${name}`);
    return Math.max(...ids);
  }

  #signal() {
    try {
      if (process.platform === 'win32') spawnSync('taskkill', ['/F', '/T', '/PID', String(this.process.pid)]);
      else process.kill(-this.process.pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}
