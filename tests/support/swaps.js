// Swaps DeepSeek's plugin again and again while plans run on it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { guest } from './guests.js';

const STEPS = 5;
/** In the component, and of no effect on the page. Writing a number over it makes a file that must be compiled anew. */
const MARK = 'redesigned-answer';

/**
 * Each step is held part-way through its answer while the files change `perStep` times, and the host must have taken up
 * each change before the next. Asserts that every step is answered whole, from one send, and calls `afterPlan(swaps)`.
 */
export async function swapDuringPlans(world, home, { swaps, perStep, afterPlan = () => {} }) {
  const component = fs.readFileSync(await guest('deepseek_fix'));
  const answer = (prompt) => `The whole answer to ${prompt.match(/question \d+/)[0]}, from its first word to its last.`;
  const site = world.site('deepseek').reply(answer);
  const stamps = new Set();
  let done = 0;

  async function swap() {
    done += 1;
    const fresh = Buffer.from(component);
    fresh.write(`swap${done}`.padEnd(MARK.length, '-'), fresh.indexOf(MARK));
    if (done % 3 === 0) home.write('state/plugins/deepseek.toml', `[selectors]\nexclude = [".swap-${done}"]\n`);
    else home.write('state/plugins/deepseek.wasm', fresh);
    // A request makes the host look at its files, and it warns of any that it cannot use.
    const preview = await home.run(['ask', 'Hello', '--provider', 'deepseek', '--dry-run', '--json']);
    assert.deepEqual(preview.json.warnings, []);
  }

  while (done < swaps) {
    const before = site.received.length;
    const count = Math.min(STEPS, Math.ceil((swaps - done) / perStep));
    const subtasks = Array.from({ length: count }, (_, n) => ({ id: `s${n}`, primary: 'deepseek', prompt: `This is question ${before + n}.` }));
    const gates = subtasks.map(() => site.hold());
    const run = home.spawn(['run', JSON.stringify({ subtasks }), '--only', '--no-heal', '--json']);
    for (const gate of gates) {
      await Promise.race([gate.reached, run.done]);
      for (let n = 0; n < perStep; n++) await swap();
      gate.release();
    }
    const { steps } = (await run.done).json;
    assert.deepEqual(steps.map((step) => [step.trust, step.answer]), subtasks.map(({ prompt }) => ['FULL', answer(prompt)]), JSON.stringify(steps));
    assert.equal(site.received.length, before + count);
    for (const step of steps) stamps.add(step.attempts.at(-1).plugin);
    await afterPlan(done);
  }
  return { swaps: done, steps: site.received.length, versionsUsed: stamps.size };
}
