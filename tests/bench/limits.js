// How soon each limit is refused, with every command and the host capped at 1 GiB. Linux only.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Gate } from '../sites/index.js';
import { guest } from '../support/guests.js';
import { MIB, capped, writeOversized } from '../support/limits.js';
import { repeat } from '../support/numbers.js';
import { usage } from '../support/process.js';
import { until } from '../support/wait.js';
import { pauseBetweenSamples, timed } from './timing.js';

const ANSWER_LIMIT = 8 * MIB;
/** The host's limit on a plugin's call, which is taken off the measured time. */
const PLUGIN_CPU_MS = 2_000;

const row = (name, samples) => ({ name, unit: 'ms', samples, target: 1_000 });

/** The whole command, for input that is past its limit from the start. */
async function inputs(world, runs) {
  const cases = writeOversized(world.home);
  return repeat(cases.length, async (index) => {
    const [command, limit] = cases[index];
    return row(command, await repeat(runs, async () => {
      const { json, wall } = await timed(world, () => capped(world.home, command), 1);
      assert.match(json.error.message, limit);
      return wall;
    }));
  });
}

/** The whole command, less the time for which the plugin is allowed to run. */
async function plugin(world, runs, name, limit, allowedMs) {
  await timed(world, async () => world.run(['plugin', 'add', await guest(name), '--yes']));
  return repeat(runs, async () => {
    await pauseBetweenSamples();
    const { attempt, wall } = await timed(world, () => world.ask(name, 'Hello.'), 2);
    assert.match(attempt.detail, limit);
    return wall - allowedMs;
  });
}

/** From the site sending the text that passes the limit. It then goes on writing, so the host has to notice before the turn ends. */
async function answer(world, runs) {
  const paragraph = `${'Plain words follow. '.repeat(400)}End.\n\n`;
  const lengthOf = (bytes) => Math.round(bytes / (paragraph.length - 1)) * paragraph.length;
  const [under, over] = [-1, 1].map((side) => lengthOf(ANSWER_LIMIT + side * 2 * paragraph.length));
  const text = paragraph.repeat(over / paragraph.length + 1);
  return repeat(runs, async () => {
    const gate = new Gate();
    world.site('deepseek').reply({ text, pauses: [{ at: under, gate }, { at: over, ms: Infinity }] });
    const asking = world.ask('deepseek', 'Write without end.');
    const { chat } = await gate.reached;
    const tab = await until(async () => (await world.chrome.tabsAt(chat))[0]);
    await until(() => world.chrome.evaluate(tab, `document.querySelectorAll('main p').length >= ${under / paragraph.length}`));
    await pauseBetweenSamples(4);
    const { attempt, wall } = await timed(world, () => (gate.release(), asking), 2);
    assert.match(attempt.detail, /past the limit of 8 MiB/);
    return wall;
  });
}

async function limits(world, { runs }) {
  // The host keeps the cap of the command that starts it.
  await timed(world, () => capped(world.home, 'tabcouncil list'));
  const host = await world.home.hostPid();
  assert.match(fs.readFileSync(`/proc/${host}/limits`, 'utf8'), new RegExp(`Max data size +${1024 * MIB} `));
  const rows = [
    ...(await inputs(world, runs)),
    row("a plugin's memory", await plugin(world, runs, 'eats', /256 MiB of memory/, 0)),
    row("a plugin's CPU, after its 2 s", await plugin(world, runs, 'spins', /2 s of CPU/, PLUGIN_CPU_MS)),
    row('an answer', await answer(world, runs)),
  ];
  assert.equal(await world.home.hostPid(), host);
  return [...rows, { name: "the host's peak", unit: 'MiB', samples: [usage(host).peakMiB], target: 1024 }];
}

export const BENCHMARKS = {
  limits: { about: 'from each limit being passed to its refusal, within 1 GiB', run: limits },
};
