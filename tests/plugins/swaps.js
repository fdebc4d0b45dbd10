// `./x swaps [COUNT]`: swaps a plugin while plans run on it, and reports the host's memory.
import { execFileSync } from 'node:child_process';
import { World } from '../support/index.js';
import { swapDuringPlans } from '../support/swaps.js';

const world = await new World().start();
try {
  // A cache of its own, so that each new component is really compiled.
  const home = world.newHome({ env: { TABCOUNCIL_CACHE: undefined } });
  const hosts = new Set();
  const afterPlan = async (swaps) => {
    const pid = await home.hostPid();
    const kib = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)]));
    hosts.add(pid);
    console.log(`after ${String(swaps).padStart(4)} swaps: ${(kib / 1024).toFixed(1)} MiB resident`);
  };
  const { swaps, steps } = await swapDuringPlans(world, home, { swaps: Number(process.argv[2] ?? 200), perStep: 5, afterPlan });
  console.log(`${swaps} swaps, ${steps} steps, none lost; host processes: ${hosts.size}`);
  process.exitCode = hosts.size === 1 ? 0 : 1;
} finally {
  await world.close();
}
