// What goes wrong around the runs, and the samples that show whether anything leaks.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROVIDERS } from '../sites/index.js';
import { usage } from '../support/process.js';
import { pick } from './jobs.js';

/** Kills come early, by the share of runs done, so that one host then lives long enough to show a leak. */
const KILLS = [[0.05, 'killHost'], [0.12, 'killChrome'], [0.2, 'killHost'], [0.27, 'killChrome'], [0.35, 'killHost']];
const SAMPLED_FROM = 0.4;
const DISRUPTIONS = ['closeTab', 'swapPlugin', 'breakPlugin', 'removePlugin', 'signOut', 'announce'];
const RUNS_PER_DISRUPTION = 8;

export class Chaos {
  /** How often each thing was done. */
  counts = {};
  /** `{ pid, tabs, descriptors, residentMiB }` after each run, once the kills are over. */
  samples = [];
  #queue = Promise.resolve();

  constructor(world, runs, random) {
    Object.assign(this, { world, runs, random });
  }

  /** Does whatever is due after `finished` runs, one thing at a time. */
  after(finished) {
    const due = KILLS.filter(([share]) => Math.ceil(share * this.runs) === finished).map(([, name]) => name);
    if (finished % RUNS_PER_DISRUPTION === 0) due.push(pick(this.random, DISRUPTIONS));
    return (this.#queue = this.#queue.then(async () => {
      for (const name of due) {
        this.counts[name] = (this.counts[name] ?? 0) + 1;
        await this[name](pick(this.random, PROVIDERS));
      }
      if (finished >= SAMPLED_FROM * this.runs) await this.#sample();
    }));
  }

  end() {
    return this.#queue;
  }

  killHost() {
    return this.world.home.killHost();
  }

  killChrome() {
    return this.world.chrome.restart();
  }

  async closeTab() {
    const tab = pick(this.random, await this.world.chrome.tabsAt('https://'));
    if (tab) await this.world.chrome.closeTab(tab);
  }

  swapPlugin(site) {
    this.world.home.write(`state/plugins/${site}.toml`, `[selectors]\nexclude = [".unused-${this.counts.swapPlugin}"]\n`);
  }

  breakPlugin(site) {
    this.world.home.write(`state/plugins/${site}.toml`, '[selectors\n');
  }

  removePlugin(site) {
    fs.rmSync(`${this.world.home.state}/plugins/${site}.toml`, { force: true });
  }

  signOut(site) {
    return this.#briefly(site, 'signedOut');
  }

  announce(site) {
    return this.#briefly(site, 'announcement');
  }

  async #briefly(site, option) {
    await this.world.site(site).set({ [option]: true });
    await sleep(500);
    await this.world.site(site).set({ [option]: false });
  }

  async #sample() {
    const pid = await this.world.home.hostPid();
    if (pid) this.samples.push({ pid, tabs: (await this.world.chrome.tabs()).length, ...usage(pid) });
  }
}
