// `plugin test` on a few stand-ins. `./x conformance` tries every one, every breakage, and a real model.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testBySite } from '../support/by-site.js';
import { BREAKAGES, namesTheBreakage, obey, runTest } from '../support/conformance.js';
import { useWorld } from '../support/index.js';

const world = useWorld({ reset: false });

async function passesAndReports(site) {
  const home = world.newHome();
  home.write('state/plugins/kimi.toml', 'selectors.editor = ".chat-input-editor:not([title=Wilhelmina])"');
  await obey(site).when(/Portugal/, 'Lisbon, Wilhelmina.').set({ extraModels: ["Wilhelmina's model"], model: 'K2.8', effort: 'Standard' });
  const { json, checks, summary, stderr } = await runTest(home, site.name, '--report', 'out/report.md');
  assert.deepEqual(json.checks.filter(({ result }) => result !== 'pass'), [], summary);
  assert.match(stderr, new RegExp(`will send up to ${site.received.length} short prompts`));
  assert.deepEqual(checks.stop.matched, { stop: '.send-button-container.stop' });
  assert.deepEqual(site.received.filter(({ stopped }) => stopped).length, 1);
  assert.ok(site.received.some(({ model }) => model === 'Instant'));
  assert.deepEqual([site.options.model, site.options.effort, site.touched], ['K2.8', 'Standard', []]);

  const report = home.read('out/report.md');
  assert.match(report, /^\| upload \| pass \| [^]*^stop +stop +\.send-button-container\.stop$/m);
  assert.match(JSON.stringify(json), /Wilhelmina/);
  for (const secret of ['Wilhelmina', home.dir, ...site.received.map(({ chat }) => chat)]) assert.ok(!report.includes(secret), secret);
}

async function skipsWhatTheModelIgnores(site) {
  const { checks, failed, summary } = await runTest(world.home, site.name);
  assert.deepEqual(failed, [], summary);
  assert.deepEqual(['code', 'table', 'formula'].map((name) => checks[name].result), ['skip', 'skip', 'skip']);
  assert.equal(checks.code.detail, 'the model wrote no code block');
}

testBySite('plugin test', world, [
  { site: 'kimi', layout: 'default', name: 'all passes, and the report holds nothing private', run: passesAndReports },
  { site: 'deepseek', layout: 'default', name: 'a model that ignores its instructions fails nothing', run: skipsWhatTheModelIgnores },
  ...BREAKAGES.filter(({ quick }) => quick).map((each) => ({ ...each, layout: 'new', run: (site) => namesTheBreakage(world, site, each) })),
]);

test('bad input sends nothing', async () => {
  const home = world.newHome({ config: 'exclude = ["qwen"]' });
  for (const [args, reason] of [[['qwen'], /excluded/], [['gemnii'], /no provider/], [['gemini', '--report', '.'], /cannot write/]]) {
    const { status, json } = await home.run(['plugin', 'test', ...args, '--json']);
    assert.equal(status, 1);
    assert.match(json.error.message, reason);
  }
  assert.deepEqual([world.site('qwen').loads, world.site('gemini').loads], [[], []]);
});
