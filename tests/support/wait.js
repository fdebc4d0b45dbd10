// Waiting for a condition that no event announces.
import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves with the first truthy value of `check`. The bound is generous: it ends a hang, and measures nothing. */
export async function until(check, { ms = 120_000, every = 50, what = check } = {}) {
  const deadline = Date.now() + ms;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await sleep(every);
  }
}
