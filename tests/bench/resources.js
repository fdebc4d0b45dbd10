// What the host and its tabs use: memory at work, and CPU at rest and during a long stream. Linux only.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Gate, PROVIDERS } from '../sites/index.js';
import { scriptAnyRole } from '../support/any-role.js';
import { FOUR_ROLES, scriptFourRoles } from '../support/four-roles.js';
import { repeat, sum } from '../support/numbers.js';
import { usage } from '../support/process.js';
import { until } from '../support/wait.js';
import { stepOn } from './overhead.js';
import { ANSWER_MS, timed } from './timing.js';

const COUNT_FRAMES = `new Promise((resolve) => {
  let frames = 0;
  const count = () => requestAnimationFrame(() => { frames++; count(); });
  count();
  setTimeout(() => resolve(frames), 1000);
})`;

const askAll = (world, home) => timed(world, () => home.run(['run', JSON.stringify({ subtasks: PROVIDERS.map(stepOn) }), '--strict']));

/** The workflows that, between them, load every role. Their verdicts do not matter here. */
async function useRoles(world, home) {
  scriptFourRoles(world, 0);
  await timed(world, () => home.run(['run', FOUR_ROLES]));
  scriptAnyRole(world);
  await timed(world, () => home.run(['panel', home.write('note.md', 'The meeting is on Monday.')]));
  await home.run(['refine', 'Write a note about the meeting.', '--out', 'out.md', '--max-retries', '0']);
  await home.run(['task', 'Write a note about the meeting.', '--review', '--foreground']);
  await home.run(['run', '--decompose', 'Plan the meeting.', '--only']);
}

async function memory(world) {
  const env = world.emptyCache();
  return repeat(2, async (round) => {
    const home = world.newHome({ config: 'max_parallel = 8', env });
    for (const name of PROVIDERS) world.site(name).reply({ ms: ANSWER_MS });
    await askAll(world, home);
    await useRoles(world, home);
    const { peakMiB } = usage(await home.hostPid());
    await home.close().then(() => world.closeTabs());
    return { name: round === 0 ? 'compiling every plugin' : 'with compiled plugins cached', unit: 'MiB', samples: [peakMiB], target: 80 };
  });
}

async function idle(world, { quick }) {
  const seconds = quick ? 2 : 20;
  await askAll(world, world.home);
  const pid = await world.home.hostPid();
  await sleep(5_000);
  const before = usage(pid).cpuMs;
  await sleep(seconds * 1_000);
  const used = usage(pid).cpuMs - before;
  const tabs = await world.chrome.tabsAt('https://');
  const frames = await Promise.all(tabs.map((tab) => world.chrome.evaluate(tab, COUNT_FRAMES)));
  return [
    { name: `CPU of the host over ${seconds} s`, unit: 'ms', samples: [used], target: 10 },
    { name: 'frames a second in each idle tab', unit: 'frames', samples: frames, target: 2 },
  ];
}

/** The CPU time of scripts that are not the site's own, while `work` runs. */
async function foreignScriptMs(send, work) {
  await send('Profiler.enable');
  await send('Profiler.start');
  await work();
  const { nodes, startTime, endTime } = (await send('Profiler.stop')).profile;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const hits = ({ hitCount = 0, children = [] }) => hitCount + sum(children.map((id) => hits(byId.get(id))));
  const isForeign = ({ callFrame }) => callFrame.scriptId !== '0' && !callFrame.url.includes('/assets/');
  const foreign = nodes[0].children.map((id) => byId.get(id)).filter(isForeign);
  return (sum(foreign.map(hits)) / hits(nodes[0])) * ((endTime - startTime) / 1_000);
}

async function stream(world, { quick }) {
  const ms = quick ? 10_000 : 600_000;
  const text = Array.from({ length: ms / 500 }, (_, n) => `Paragraph ${n} of a long answer, with a **bold** word in it.`).join('\n\n');
  const windows = [[0.02, 0.12], [0.89, 0.99]].map((span) => span.map((at) => ({ at, gate: new Gate() })));
  const site = world.site('deepseek').reply({ text, ms, pauses: windows.flat() });
  const asking = world.ask(site.name, 'Write at length.', ['--timeout', '30m', '--step-timeout', '30m'], { timeout: 0 });
  const reach = ({ gate }) => Promise.race([gate.reached, asking.then(({ stdout }) => assert.fail(stdout))]).finally(gate.release);
  const [first, last] = await repeat(2, async (index) => {
    const [from, to] = windows[index];
    const { chat } = await reach(from);
    const tab = await until(async () => (await world.chrome.tabsAt(chat))[0]);
    return world.chrome.inTab(tab, (send) => foreignScriptMs(send, () => reach(to)));
  });
  assert.equal((await asking).step.answer, text);
  return [
    { name: 'our scripts in the first tenth', unit: 'ms', samples: [first] },
    { name: 'our scripts in the last tenth', unit: 'ms', samples: [last] },
  ];
}

export const BENCHMARKS = {
  memory: { about: 'peak resident memory of the host, with eight sites at once and then each workflow', run: memory },
  idle: { about: 'a host with eight ready tabs and nothing to do', run: idle },
  stream: { about: 'what watching costs the page, early and late in a ten-minute answer', run: stream },
};
