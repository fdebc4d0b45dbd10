// Live text at a terminal: how soon it follows the page, and what showing it costs.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROVIDERS } from '../sites/index.js';
import { Gate } from '../sites/server/gate.js';
import { repeat } from '../support/numbers.js';
import { Terminal } from '../support/terminal.js';
import { until } from '../support/wait.js';
import { ANSWER_MS, pauseBetweenSamples, siteMs } from './timing.js';

const PROMPT = 'Name one fact about the sea.';
const MARK = 'Markword';
/** A site takes a while to begin, and the page is quiet meanwhile. */
const THINKING_MS = 500;
const LONG_ANSWER_SITE = 'deepseek';
const PARAGRAPH = `${'Plain words follow one another. '.repeat(15)}\n\n`;
/** Leaves the time at which the page first has the mark in `markedAt`. */
const TIME_THE_MARK = `new MutationObserver((records, observer) => {
  const nodes = records.flatMap((record) => (record.type === 'characterData' ? [record.target] : [...record.addedNodes]));
  if (!nodes.some((node) => node.textContent.includes('${MARK}'))) return;
  globalThis.markedAt = Date.now();
  observer.disconnect();
}).observe(document, { subtree: true, childList: true, characterData: true })`;

const ask = (world, site) => new Terminal(world.home, ['ask', PROMPT, '--provider', site, '--only']);

/** From the page to the terminal, for the words that come after `before`. */
async function delay(world, name, before) {
  const [start, end] = [0, MARK.length].map((more) => ({ at: before.length + more, gate: new Gate() }));
  const site = world.site(name).once({ text: `${before}${MARK} and the rest.`, pauses: [start, end] });
  const terminal = ask(world, name);
  await start.gate.reached;
  const tab = await until(async () => (await world.chrome.tabsAt(site.received.at(-1).chat))[0]);
  await world.chrome.evaluate(tab, TIME_THE_MARK);
  if (before) await terminal.shows(/another\.\s*$/);
  await sleep(THINKING_MS);
  const written = terminal.writes(MARK);
  start.gate.release();
  const ms = (await written) - (await world.chrome.evaluate(tab, 'markedAt'));
  end.gate.release();
  await terminal.exits(0);
  return ms;
}

/** The wall time of `command` over the site's own. */
async function ratio(world, name, command) {
  const site = world.site(name).reply({ ms: ANSWER_MS });
  await pauseBetweenSamples();
  const started = Date.now();
  await command();
  return (Date.now() - started) / siteMs(site.received.at(-1));
}

async function run(world, { runs, quick }) {
  const sites = quick ? PROVIDERS.slice(0, 2) : PROVIDERS;
  const onEachSite = (rounds, measure) => repeat(rounds * sites.length, (index) => measure(sites[index % sites.length]));
  await onEachSite(1, (site) => world.ask(site, 'Warm up.'));
  const ratios = await onEachSite(runs, async (site) => ({
    live: await ratio(world, site, async () => assert.equal(await ask(world, site).done, 0)),
    piped: await ratio(world, site, () => world.ask(site, PROMPT)),
  }));
  const first = await onEachSite(runs, (site) => delay(world, site, ''));
  const after = async (kilobytes) => ({
    name: `from the page to the terminal, after ${kilobytes} KB`,
    unit: 'ms',
    samples: await repeat(runs, () => delay(world, LONG_ANSWER_SITE, PARAGRAPH.repeat(2 * kilobytes))),
  });
  return [
    { name: "wall time over the site's time", unit: '×', samples: ratios.map(({ live }) => live), target: 1.1 },
    { name: '  the same into a pipe', unit: '×', samples: ratios.map(({ piped }) => piped) },
    { name: 'from the page to the terminal, first words', unit: 'ms', samples: first, target: 200 },
    await after(10),
    await after(quick ? 20 : 100),
  ];
}

export const BENCHMARKS = { live: { about: 'one prompt at a terminal, host warm, on each site in turn', run } };
