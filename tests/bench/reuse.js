// `search` over many runs, and `ask --each` over many files.
import assert from 'node:assert/strict';
import { median, repeat } from '../support/numbers.js';
import { NO_BROWSER } from '../support/world.js';
import { timed } from './timing.js';

const SITES = ['deepseek', 'mimo'];

/** About 2 KB of English and Chinese, with a word that only run `n` has. */
function prose(n) {
  const sentence = (line) => `The tide at station${(n * 31 + line * 7) % 5000} rose by ${line} cm. 第${line}号测站的潮位上升了。`;
  return `${Array.from({ length: 28 }, (_, line) => sentence(line)).join(' ')} Marker${n}x.`;
}

/** The runs are real ones that failed at once, for want of a browser, so their text is in the prompts. */
async function search(world, { runs, quick }) {
  const count = quick ? 60 : 10_000;
  const home = world.newHome({ env: { TABCOUNCIL_CDP: NO_BROWSER } });
  await repeat(count, (n) => timed(world, () => home.ask(SITES[0], prose(n)), 2), 4);
  const cases = [['a word of one run', 'marker7x', 1], ['a word of every run', 'tide', 50], ['Chinese words of every run', '测站的潮位', 50]];
  return repeat(cases.length, async (index) => {
    const [what, words, hits] = cases[index];
    const samples = await repeat(runs, async () => {
      const { json, wall } = await timed(world, () => home.run(['search', words, '--json']));
      assert.equal(json.length, hits);
      return wall;
    });
    return { name: what, unit: 'ms', samples, target: 100 };
  });
}

async function each(world, { quick }) {
  const ask = async (count) => {
    for (let n = 0; n < count; n++) world.home.write(`files-${count}/${n}.txt`, prose(n));
    const args = ['ask', 'Summarise this.', '--each', `files-${count}/*`, ...SITES.flatMap((site) => ['--provider', site]), '--json'];
    const { json, wall } = await timed(world, () => world.run(args, { timeout: 0 }));
    assert.equal(json.steps.filter(({ answer }) => answer).length, count);
    return wall;
  };
  // So that the sites' plugins are compiled, and their tabs open.
  await ask(SITES.length);
  const sizes = quick ? [3, 6] : [20, 200];
  const small = await repeat(3, () => ask(sizes[0]));
  const large = [await ask(sizes[1])];
  return [
    { name: `${sizes[0]} files`, unit: 'ms', samples: small },
    { name: `${sizes[1]} files`, unit: 'ms', samples: large },
    { name: 'growth for ten times the work', unit: '×', samples: [median(large) / median(small)], target: 12 },
  ];
}

export const BENCHMARKS = {
  search: { about: '`search` over 10,000 stored runs of 2 KB', run: search },
  each: { about: '`ask --each` over 20 and 200 files, on two sites that answer at once', run: each },
};
