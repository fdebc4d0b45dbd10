// Our time at the usual size and at ten times it. The sites answer at once, and their time is taken off.
import assert from 'node:assert/strict';
import { median, repeat, sum } from '../support/numbers.js';
import { NO_BROWSER } from '../support/world.js';
import { rest, siteMs, timed } from './timing.js';

const SITE = 'deepseek';
const ourMs = ({ wall, received }) => wall - sum(received.map(siteMs));

function rows(what, sizes, [small, large], target) {
  return [
    { name: `${sizes[0].toLocaleString('en')} ${what}`, unit: 'ms', samples: small },
    { name: `${sizes[1].toLocaleString('en')} ${what}`, unit: 'ms', samples: large, target },
    { name: 'growth for ten times the work', unit: '×', samples: [median(large) / median(small)], target: 12 },
  ];
}

/** `measure(world, size, runs)` gives the samples for one size. */
const atTwoSizes = ({ about, what, usual, tiny, target }, measure) => ({
  about,
  async run(world, { runs, quick }) {
    const sizes = [1, 10].map((times) => times * (quick ? tiny : usual));
    await timed(world, () => world.ask(SITE, 'Warm up.'));
    return rows(what, sizes, await repeat(2, (index) => measure(world, sizes[index], runs)), target);
  },
});

async function steps(world, size) {
  const step = (n) => ({ id: `s${n}`, primary: SITE, prompt: `Step ${n}.`, depends_on: n > 0 ? [`s${n - 1}`] : [] });
  const plan = world.home.write('plan.json', { subtasks: Array.from({ length: size }, (_, n) => step(n)) });
  return [ourMs(await timed(world, () => world.run(['run', plan, '--strict', '--timeout', '2h', '--json'], { timeout: 0 })))];
}

function answer(world, kilobytes, runs) {
  const section = (n) => `Paragraph ${n} has **bold** text. ${'Plain words follow it. '.repeat(38)}\n\n\`\`\`js\nconst value = ${n};\n\`\`\`\n\n${'- an item\n'.repeat(6)}`;
  const text = `${Array.from({ length: kilobytes }, (_, n) => section(n)).join('\n')}\nThe end.`;
  world.site(SITE).reply(text);
  return repeat(runs, async () => {
    await rest();
    const result = await timed(world, () => world.ask(SITE, 'Write at length.'));
    assert.ok(result.step.answer.includes(`const value = ${kilobytes - 1};`) && result.step.answer.endsWith('The end.'));
    return ourMs(result);
  });
}

/** On Kimi, whose page keeps every turn. */
async function turns(world, size) {
  const { run_id: run } = (await timed(world, () => world.ask('kimi', 'Turn 0.'))).json;
  const times = await repeat(size, async (n) => ourMs(await timed(world, () => world.run(['reply', run, `Turn ${n + 1}.`]))));
  return [sum(times)];
}

/** The runs are real ones that failed at once, for want of a browser. */
async function storedRuns(world, size, runs) {
  const home = world.newHome({ env: { TABCOUNCIL_CDP: NO_BROWSER } });
  await repeat(size, (n) => timed(world, () => home.ask(SITE, `Prompt ${n}.`), 2), 4);
  const list = () => timed(world, () => home.run(['list', '--json']));
  assert.equal((await list()).json.length, size);
  return repeat(runs, async () => (await list()).wall);
}

export const BENCHMARKS = {
  steps: atTwoSizes({ about: 'a plan of 100 and of 1,000 steps in a chain', what: 'steps', usual: 100, tiny: 2 }, steps),
  answer: atTwoSizes({ about: 'an answer of 100 KB and of 1 MB', what: 'KB', usual: 100, tiny: 5 }, answer),
  turns: atTwoSizes({ about: 'a chat of 10 and of 100 turns', what: 'turns', usual: 10, tiny: 1 }, turns),
  list: atTwoSizes({ about: '`list` over 1,000 and 10,000 stored runs', what: 'runs', usual: 1_000, tiny: 5, target: 200 }, storedRuns),
};
