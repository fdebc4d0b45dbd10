// Our time at the usual size and at ten times it. The sites answer at once, and their time is taken off.
import assert from 'node:assert/strict';
import { median, repeat, sum } from '../support/numbers.js';
import { NO_BROWSER } from '../support/world.js';
import { bareChatMs } from './bare.js';
import { pauseBetweenSamples, siteMs, timed } from './timing.js';

const SITE = 'deepseek';
const ourMs = ({ wall, received }) => wall - sum(received.map(siteMs));

function rows(what, sizes, [small, large], { target, forComparison = [] }) {
  const mostGrowth = forComparison.includes(what) ? undefined : 12;
  return [
    { name: `${sizes[0].toLocaleString('en')} ${what}`, unit: 'ms', samples: small },
    { name: `${sizes[1].toLocaleString('en')} ${what}`, unit: 'ms', samples: large, target },
    { name: 'growth for ten times the work', unit: '×', samples: [median(large) / median(small)], target: mostGrowth },
  ];
}

/** `measure(world, size, runs)` gives the samples for one size, under the name of what they count. */
const atTwoSizes = ({ about, usual, tiny, ...targets }, measure) => ({
  about,
  async run(world, { runs, quick }) {
    const sizes = [1, 10].map((times) => times * (quick ? tiny : usual));
    // So that the site's plugin is compiled, and its tab open.
    await steps(world, 2);
    const [small, large] = await repeat(2, (index) => measure(world, sizes[index], runs));
    return Object.keys(small).flatMap((what) => rows(what, sizes, [small[what], large[what]], targets));
  },
});

async function steps(world, size) {
  const step = (n) => ({ id: `s${n}`, primary: SITE, prompt: `Step ${n}.`, depends_on: n > 0 ? [`s${n - 1}`] : [] });
  const plan = world.home.write('plan.json', { subtasks: Array.from({ length: size }, (_, n) => step(n)) });
  const result = await timed(world, () => world.run(['run', plan, '--strict', '--timeout', '2h', '--json'], { timeout: 0 }));
  // The end of the run would otherwise be lost among the page loads.
  return { steps: [ourMs(result)], 'steps, from the last answer to the exit': [result.ended - result.received.at(-1).endedAt] };
}

async function answer(world, kilobytes, runs) {
  const section = (n) => `Paragraph ${n} has **bold** text. ${'Plain words follow it. '.repeat(38)}\n\n\`\`\`js\nconst value = ${n};\n\`\`\`\n\n${'- an item\n'.repeat(6)}`;
  const text = `${Array.from({ length: kilobytes }, (_, n) => section(n)).join('\n')}\nThe end.`;
  world.site(SITE).reply(text);
  const samples = await repeat(runs, async () => {
    await pauseBetweenSamples();
    const result = await timed(world, () => world.ask(SITE, 'Write at length.'));
    assert.ok(result.step.answer.includes(`const value = ${kilobytes - 1};`) && result.step.answer.endsWith('The end.'));
    return ourMs(result);
  });
  return { KB: samples };
}

/** On Kimi, whose page keeps every turn, and itself takes longer to draw each one than the last. */
async function turns(world, size, runs) {
  const chats = await repeat(runs, async () => {
    const { run_id: run } = (await timed(world, () => world.ask('kimi', 'Turn 0.'))).json;
    const times = await repeat(size, async (n) => ourMs(await timed(world, () => world.run(['reply', run, `Turn ${n + 1}.`]))));
    return { all: sum(times), page: await bareChatMs(world, size) };
  });
  return {
    'turns, in all': chats.map(({ all }) => all),
    'turns of a bare client': chats.map(({ page }) => page),
    'turns, over the bare client': chats.map(({ all, page }) => all - page),
  };
}

/** The runs are real ones that failed at once, for want of a browser. */
async function storedRuns(world, size, runs) {
  const home = world.newHome({ env: { TABCOUNCIL_CDP: NO_BROWSER } });
  await repeat(size, (n) => timed(world, () => home.ask(SITE, `Prompt ${n}.`), 2), 4);
  const list = (flag) => timed(world, () => home.run(['list', flag]));
  assert.equal((await list('--json')).json.length, size);
  assert.equal((await list('--all')).stdout.match(/Prompt \d+/g).length, size);
  const sample = (flag) => repeat(runs, async () => (await list(flag)).wall);
  return { 'runs as JSON': await sample('--json'), 'runs as text': await sample('--all') };
}

export const BENCHMARKS = {
  steps: atTwoSizes({ about: 'a plan of 100 and of 1,000 steps in a chain', usual: 100, tiny: 2 }, steps),
  answer: atTwoSizes({ about: 'an answer of 100 KB and of 1 MB', usual: 100, tiny: 5 }, answer),
  turns: atTwoSizes({ about: 'a chat of 10 and of 100 turns', usual: 10, tiny: 1, forComparison: ['turns, in all', 'turns of a bare client'] }, turns),
  list: atTwoSizes({ about: '`list` over 1,000 and 10,000 stored runs', usual: 1_000, tiny: 5, target: 200 }, storedRuns),
};
