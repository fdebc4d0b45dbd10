// How quickly single features respond.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { PROVIDERS } from '../sites/index.js';
import { findings } from '../support/any-role.js';
import { guest } from '../support/guests.js';
import { CHAIR, WITH_JUDGE, point, verdict } from '../support/judge.js';
import { median, repeat } from '../support/numbers.js';
import { ANSWER_MS, pauseBetweenSamples, siteMs, timed } from './timing.js';

/** Each editor library, and the one site whose textarea takes 100 KB. */
const EDITORS = { Quill: 'gemini', ProseMirror: 'chatgpt', TipTap: 'claude', Slate: 'qwen', Lexical: 'kimi', textarea: 'deepseek' };

const row = (name, samples, target) => ({ name, unit: 'ms', samples, target });

/** Samples `measure` after one round that is not counted. */
async function warmSamples(runs, measure, tabs) {
  const samples = await repeat(runs + 1, async (index) => {
    await pauseBetweenSamples(tabs);
    return measure(index);
  });
  return samples.slice(1);
}

async function entry(world, { runs, quick }) {
  const prompt = `${'A line of a long prompt, fifty bytes with its end\n'.repeat(quick ? 100 : 2_000)}The end.`;
  return repeat(Object.keys(EDITORS).length, async (index) => {
    const [editor, site] = Object.entries(EDITORS)[index];
    const samples = await warmSamples(runs, async () => {
      const { attempt, received } = await timed(world, () => world.ask(site, prompt));
      assert.ok(received[0].text === prompt, `${site} received another text`);
      return attempt.timings.entry;
    });
    return row(`${editor} (${site})`, samples, 2_000);
  });
}

async function failure(world, { runs, quick }) {
  const kinds = ['signed-out', 'challenge', 'limit'];
  const sites = quick ? PROVIDERS.slice(0, 1) : PROVIDERS;
  return repeat(kinds.length, async (kind) => {
    const samples = await repeat(Math.max(runs, sites.length), async (index) => {
      const site = world.site(sites[index % sites.length]);
      await site.reset();
      site.reply({ fail: kinds[kind], failAt: 0.5, ms: ANSWER_MS });
      const { ended, received } = await timed(world, () => world.ask(site.name, 'Fail halfway.'), 2);
      return ended - received[0].endedAt;
    });
    return row(kinds[kind], samples, 3_000);
  });
}

async function heal(world, { runs, quick }) {
  const sites = quick ? PROVIDERS.slice(0, 1) : PROVIDERS;
  const samples = await repeat(sites.length, async (index) => {
    const site = world.site(sites[index]).reply({ ms: ANSWER_MS });
    const cost = async (rename) => {
      await site.set({ rename });
      return median(await warmSamples(Math.ceil(runs / 2), async () => {
        const { wall, received, step } = await timed(world, () => world.ask(site.name, 'Name one fact about the sea.'));
        assert.equal(step.healed, rename.length > 0);
        return wall - siteMs(received[0]);
      }));
    };
    const normal = await cost([]);
    return (await cost(['editor', 'send', 'answer'])) - normal;
  });
  return [row('extra time, for each site', samples, 3_000)];
}

/** From a fix landing in the plugin folder to the waiting step's prompt reaching the site. */
async function swapTime(world, file, content) {
  const home = world.newHome({ env: world.emptyCache() });
  const site = world.site('deepseek');
  await site.set({ rename: ['editor'] });
  const run = home.spawn(['ask', 'Are you back?', '--provider', 'deepseek', '--only', '--no-heal', '--wait-for-fix', '2m']);
  await run.printed(/waiting for a fix/);
  const staged = home.write(file, content);
  fs.mkdirSync(`${home.state}/plugins`, { recursive: true });
  const { started, received } = await timed(world, () => {
    fs.renameSync(staged, `${home.state}/plugins/${file}`);
    return run.done;
  });
  await home.close().then(() => world.closeTabs());
  return received[0].startedAt - started;
}

async function swap(world, { runs }) {
  const toml = '[selectors]\neditor = [".redesigned-editor"]\n';
  const wasm = fs.readFileSync(await guest('deepseek_fix'));
  return [
    row('a .toml', await repeat(runs, () => swapTime(world, 'deepseek.toml', toml)), 500),
    row('a small .wasm, never compiled before', await repeat(runs, () => swapTime(world, 'deepseek.wasm', wasm)), 2_000),
  ];
}

async function background(world, { runs }) {
  const samples = await warmSamples(runs * 2, async () => {
    const { wall, json } = await timed(world, () => world.run(['ask', 'Take your time.', '--provider', 'deepseek', '--background', '--json']));
    await timed(world, () => world.run(['wait', json.run_id]));
    return wall;
  });
  return [row('until the command returns', samples, 100)];
}

async function panel(world, { runs }) {
  for (const name of PROVIDERS) world.site(name).reply({ text: findings('Nothing needs to change.', []), ms: ANSWER_MS });
  const input = world.home.write('add.js', 'export const add = (a, b) => a + b;\n');
  const samples = await warmSamples(runs, async () => {
    const { wall, received } = await timed(world, () => world.run(['panel', input, '--no-chair', '--json']));
    assert.equal(received.length, 4);
    return wall / Math.max(...received.map(siteMs));
  }, 4);
  return [{ name: 'wall time over its slowest member', unit: '×', samples, target: 1.5 }];
}

async function council(world, { runs }) {
  const answers = PROVIDERS.slice(0, 3).map((_, index) => `The sea has ${index + 2} colours.`);
  const chair = { text: verdict('It has several colours.', { dissent: [point('They count differently.', ...answers)] }), ms: ANSWER_MS };
  answers.forEach((text, index) => world.site(PROVIDERS[index]).reply({ text, ms: ANSWER_MS }).when(CHAIR, chair));
  const samples = await warmSamples(runs, async () => {
    const { wall, received, json } = await timed(world, () => world.run(['council', 'Name one fact about the sea.', '--json'], { env: WITH_JUDGE }));
    assert.deepEqual([received.length, json.result.unweighed], [4, []]);
    return wall / (Math.max(...received.slice(0, 3).map(siteMs)) + siteMs(received[3]));
  }, 3);
  return [{ name: 'wall time over its slowest member plus the chair', unit: '×', samples, target: 1.2 }];
}

export const BENCHMARKS = {
  entry: { about: 'entering a 100 KB prompt and reading it back, in each editor', run: entry },
  failure: { about: 'from a failure showing on the page to the command naming it', run: failure },
  heal: { about: 'a prompt with the editor, send control and answer all renamed, against a normal one', run: heal },
  swap: { about: 'from a plugin fix landing to the waiting step going on', run: swap },
  background: { about: '`ask --background` with the host running', run: background },
  council: { about: 'a council of three sites and its chair, host warm', run: council },
  panel: { about: 'a panel of four perspectives with no chair, host warm', run: panel },
};
