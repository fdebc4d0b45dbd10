// Everything that one test file, benchmark or demo runs against.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { startSites } from '../sites/index.js';
import { Chromium } from './chromium.js';
import { Home } from './home.js';

/** Where a world with no browser points the product, so that it never finds or starts a real one. */
export const NO_BROWSER = 'http://127.0.0.1:1';

export class World {
  #homes = [];
  #browsers = [];
  #exitOnSignal = () => this.close().finally(() => process.exit(130));

  async start({ browser = true, chromeArgs = [], config } = {}) {
    // A short path, because the host's socket lives under it.
    this.folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tc-')));
    process.once('SIGINT', this.#exitOnSignal).once('SIGTERM', this.#exitOnSignal);
    this.sites = await startSites();
    this.chrome = browser ? await this.newChrome(chromeArgs) : null;
    this.home = this.newHome({ config });
    return this;
  }

  site(name) {
    return this.sites.site(name);
  }

  /** Runs a command in the default home. */
  run(args, options) {
    return this.home.run(args, options);
  }

  spawn(args, options) {
    return this.home.spawn(args, options);
  }

  ask(provider, prompt, flags, options) {
    return this.home.ask(provider, prompt, flags, options);
  }

  /** Another home, and so another host, on the same browser. `config` is the text of its config.toml. */
  newHome({ env, config } = {}) {
    const home = new Home(path.join(this.folder, `home${this.#homes.length}`), { TABCOUNCIL_CDP: this.chrome?.url ?? NO_BROWSER, ...env });
    if (config) home.write('state/config.toml', config);
    this.#homes.push(home);
    return home;
  }

  /** The environment for a home that has no compiled plugins. */
  emptyCache() {
    return { TABCOUNCIL_CACHE: fs.mkdtempSync(path.join(this.folder, 'cache-')) };
  }

  async newChrome(args = []) {
    const browser = new Chromium(path.join(this.folder, `profile${this.#browsers.length}`), [...this.sites.chromeArgs, ...args]);
    this.#browsers.push(browser);
    return browser.start();
  }

  reset() {
    return this.sites.reset();
  }

  /** Closes every tab but the blank one that keeps the browser open. */
  async closeTabs() {
    const [blank] = await this.chrome.tabsAt('about:blank');
    const others = (await this.chrome.tabs()).filter((tab) => tab.id !== blank?.id);
    if (!blank) await this.chrome.openTab('about:blank');
    await Promise.all(others.map((tab) => this.chrome.closeTab(tab)));
  }

  async close() {
    process.off('SIGINT', this.#exitOnSignal).off('SIGTERM', this.#exitOnSignal);
    const stopped = await Promise.allSettled(this.#homes.map((home) => home.close()));
    await Promise.all(this.#browsers.map((browser) => browser.kill()));
    await this.sites?.close();
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
    const failed = stopped.find(({ status }) => status === 'rejected');
    if (failed) throw failed.reason;
  }
}
