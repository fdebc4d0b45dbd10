// Models and breakages for `plugin test` on the stand-ins.
import assert from 'node:assert/strict';

const STORY = { text: 'The keeper climbed the stairs once more. '.repeat(60), ms: 20_000 };

/** Makes the site's model do as each of the test's prompts asks. */
export function obey(site) {
  return site.reply('It is marigold.')
    .when(/^Repeat this/, (prompt) => prompt.slice(prompt.indexOf('```')))
    .when(/attached file/, (_prompt, { files }) => files[0].text)
    .when(/a story/, STORY);
}

/** Runs the test. Gives its result, with each check as `checks[name]` and the names of those that `failed`. */
export async function runTest(home, name, ...flags) {
  const result = await home.run(['plugin', 'test', name, '--json', ...flags]);
  assert.ok(result.json.checks, result.stdout);
  const failed = result.json.checks.filter((check) => check.result === 'fail').map((check) => check.name);
  assert.deepEqual([result.status, result.json.ok], failed.length > 0 ? [2, false] : [0, true]);
  const summary = result.json.checks.map((check) => `${check.result} ${check.name}: ${check.detail}`).join('\n');
  return Object.assign(result, { failed, summary, checks: Object.fromEntries(result.json.checks.map((check) => [check.name, check])) });
}

/** Each has page `options` or a provider's `toml`, and the checks that it `fails`. Those marked `quick` run in CI. */
export const BREAKAGES = [
  { site: 'claude', name: 'signed out', options: { signedOut: true }, fails: ['sign_in'], quick: true },
  { site: 'gemini', name: 'signed out', options: { signedOut: true }, fails: ['sign_in'] },
  { site: 'kimi', name: 'a human check', options: { challenge: true }, fails: ['sign_in'] },
  { site: 'deepseek', name: 'the editor renamed', options: { rename: ['editor'] }, fails: ['multi_line_prompt'] },
  { site: 'minimax', name: 'Send renamed', options: { rename: ['send'] }, fails: ['multi_line_prompt'] },
  { site: 'claude', name: 'an editor that eats Markdown', options: { autoformat: true }, fails: ['multi_line_prompt'] },
  { site: 'grok', name: 'the answer and Stop renamed', options: { rename: ['answer', 'stop'] }, fails: ['answer', 'stop'], quick: true },
  { site: 'perplexity', name: 'tables dropped, uploads refused', toml: 'selectors.sources = "table"', options: { rejectUpload: 'plant.txt' }, fails: ['table', 'upload'] },
  { site: 'perplexity', name: 'code misread', toml: 'selectors.code_text = "code .string"', fails: ['code'], quick: true },
  { site: 'grok', name: 'formulas dropped', toml: 'selectors.sources = ".katex-display"', fails: ['formula'] },
  { site: 'deepseek', name: 'chats that do not reopen', options: { lostChats: true }, fails: ['follow_up'] },
  { site: 'kimi', name: 'a choice of model that does not take', options: { stuckModel: true }, fails: ['models'] },
  { site: 'deepseek', name: 'a switch that does not turn on', toml: '[modes.search]\nswitch = "textarea"\nlabels = []', fails: ['mode_search'] },
  { site: 'qwen', name: 'a new transport', options: { transport: 'unknown' }, fails: ['decoder'] },
];

export async function namesTheBreakage(world, site, { options = {}, toml, fails }) {
  const home = toml ? world.newHome() : world.home;
  if (toml) home.write(`state/plugins/${site.name}.toml`, toml);
  await obey(site).set(options);
  const { failed, summary } = await runTest(home, site.name);
  assert.deepEqual(failed, fails, summary);
  assert.deepEqual(site.touched, []);
}
