// Reports of real runs, opened in Chromium. With SCREENSHOTS set to a folder, it saves each in light, dark and narrow.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { PASS, findings } from '../support/any-role.js';
import { FOUR_ANSWERS, FOUR_ROLES } from '../support/four-roles.js';
import { until, useWorld } from '../support/index.js';
import { ARBITER, CHAIR, WITH_JUDGE, point, ruling, verdict } from '../support/judge.js';

const world = useWorld();
const VIEWS = { light: [1180, 'light'], dark: [1180, 'dark'], narrow: [360, 'light'] };

/** Runs a command, opens its report, checks it in each view, and gives a way to read the texts that a selector finds. */
async function report(name, args) {
  const { number } = (await world.run([...args, '--json'], { env: WITH_JUDGE })).json;
  const file = (await world.run(['report', String(number), '--prompts', '--out', `reports/${name}.html`, '--json'])).json.path;
  const tab = await world.chrome.openTab(pathToFileURL(file).href);
  const value = (expression) => world.chrome.evaluate(tab, expression);
  await until(() => value('document.querySelector("#receipt") !== null').catch(() => false));
  assert.equal(await value('document.querySelectorAll("script, img, iframe, link, [src], [onerror]").length'), 0);
  assert.equal(await value('performance.getEntriesByType("resource").length'), 0);

  const backgrounds = {};
  for (const [view, [width, scheme]] of Object.entries(VIEWS)) {
    await world.chrome.inTab(tab, async (send) => {
      await send('Emulation.setDeviceMetricsOverride', { width, height: 800, deviceScaleFactor: 1, mobile: false });
      await send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: scheme }] });
      const expression = '[document.documentElement.scrollWidth, getComputedStyle(document.body).backgroundColor]';
      const [needed, background] = (await send('Runtime.evaluate', { expression, returnByValue: true })).result.value;
      assert.ok(needed <= width, `the ${view} view is ${needed} pixels wide`);
      backgrounds[view] = background;
      if (!process.env.SCREENSHOTS) return;
      const { data } = await send('Page.captureScreenshot', { captureBeyondViewport: true });
      fs.writeFileSync(path.join(process.env.SCREENSHOTS, `${name}-${view}.png`), data, 'base64');
    });
  }
  assert.notEqual(backgrounds.light, backgrounds.dark);
  return (selector) => value(`[...document.querySelectorAll(${JSON.stringify(selector)})].map((found) => found.textContent.trim())`);
}

test('a plan shows its graph, fallback, arbitration and rendered answers', async () => {
  const ms = process.env.SCREENSHOTS ? 2000 : 0;
  const answers = {
    kimi: `${FOUR_ANSWERS.kimi}\n- The maximum size of an SQLite database is 140 TB.`,
    claude: `One writer is busy for a share of the time:\n\n$$\n\\rho = \\frac{\\lambda}{\\mu} = \\frac{50}{2000}\n$$\n\n${FOUR_ANSWERS.gemini}`,
    qwen: `The claim that the maximum size of an SQLite database is 140 TB is wrong: it is 281 TB.

| Claim | Verdict |\n|---|---|\n| One writer at a time | Confirmed |\n| Streaming replication | Confirmed |`,
    chatgpt: `${FOUR_ANSWERS.chatgpt} The maximum size of an SQLite database is 281 TB, not 140 TB.\n\n\`\`\`sql\nPRAGMA journal_mode = WAL;\n\`\`\``,
  };
  const size = point('The size limit is 281 TB, and not 140 TB.', 'The maximum size of an SQLite database is 140 TB.', 'is wrong: it is 281 TB.');
  for (const [site, text] of Object.entries(answers)) world.site(site).reply({ text, ms }).when(ARBITER, ruling({ disputes: [size] }));
  world.site('gemini').reply({ text: 'At this load', fail: 'error', ms: ms / 3 });
  world.home.write('state/config.toml', 'chain = ["claude", "kimi", "gemini", "qwen", "chatgpt"]');
  const texts = await report('plan', ['run', FOUR_ROLES]);
  world.home.write('state/config.toml', '');

  assert.deepEqual((await texts('h2, #final h3')).slice(0, 4), ['Result', 'synthesize', 'Arbitration', 'Steps']);
  assert.deepEqual(await texts('#graph .caption'), ['kimi', 'gemini → claude', 'qwen', 'chatgpt']);
  assert.equal((await texts('#graph .edge')).length, 4);
  assert.match((await texts('#timeline .bad'))[0], /analyze on gemini\s+site error/);
  assert.match((await texts('#result blockquote')).join(), /281 TB/);
  assert.deepEqual(await texts('.cards:nth-of-type(2) h3'), ['analyze', 'verify']);
  assert.deepEqual(await texts('mfrac'), ['λμ', '502000']);
  assert.deepEqual(await texts('pre[data-language=sql]'), ['PRAGMA journal_mode = WAL;']);
  assert.deepEqual(await texts('th'), ['Claim', 'Verdict']);
});

test('a council shows its verdict, its dissent and then its answers side by side', async () => {
  const answers = { gemini: FOUR_ANSWERS.gemini, chatgpt: FOUR_ANSWERS.chatgpt, claude: 'Take PostgreSQL now. A second host always comes sooner than planned.' };
  const chair = verdict('**Start with SQLite**, and plan the move before you need a second host.', {
    agreements: [point('One writer is enough.', 'a single writer is idle most of the time', 'one writer at a time is enough for this load')],
    dissent: [point('The move may come soon.', 'A second host always comes sooner than planned.')],
  });
  for (const [site, text] of Object.entries(answers)) world.site(site).reply(text).when(CHAIR, chair);
  const texts = await report('council', ['council', 'SQLite or PostgreSQL?']);
  assert.deepEqual(await texts('h2, #result h3, .members > .card > header > h3'), ['Verdict', 'Dissent', 'Answers', 'gemini', 'chatgpt', 'claude', 'Timeline']);
  assert.deepEqual(await texts('#result > .entries cite'), ['claude']);
});

test('markup in a prompt or an answer stays text', async () => {
  const markup = '<img src=x onerror=alert(1)><script>alert(1)</script>';
  world.site('qwen').reply(`Here it is: \\${markup.replaceAll('><', '>\\<')} ![chart](https://example.com/c.png) ${'long'.repeat(99)}`);
  const texts = await report('markup', ['ask', `</title></pre>${markup}`, '--provider', 'qwen']);
  assert.deepEqual(await texts('.prompt'), [`</title></pre>${markup}`]);
  assert.ok((await texts('.answer'))[0].includes(markup));
});

test('a panel shows its findings by perspective', async () => {
  const injection = { severity: 'critical', detail: 'The `name` parameter is put into the SQL query unescaped, which allows injection.', location: 'db.js:12' };
  world.site('qwen').reply(findings('One serious hole.', [injection]));
  world.site('kimi').reply(findings('The query breaks on quotes.', [injection, { severity: 'smell', detail: 'The error is dropped.', location: 'db.js:30' }]));
  const flags = ['--perspective', 'security=qwen', '--perspective', 'correctness=kimi', '--no-chair'];
  const texts = await report('panel', ['panel', 'db.query(`SELECT * FROM users WHERE name = ${name}`)', ...flags]);
  assert.deepEqual(await texts('#findings h3'), ['security', 'correctness']);
  assert.deepEqual(await texts('#findings li .badge'), ['critical', 'critical', 'smell']);
  assert.match((await texts('#result .callout'))[0], /injection/);
});

test('a refine shows its rounds and what changed', async () => {
  const draft = (price) => `\`\`\`\`\n# Tea club\n\nA new tea arrives each month.\n${price}\nCancel at any time.\n\`\`\`\``;
  world.site('qwen').once(draft('It costs little.'), draft('It costs 9 euros a month.'));
  world.site('kimi').once(PASS.replace('PASS', 'RETRY').replace('None', '- Line 4 has no price. Give it.'), PASS);
  const texts = await report('refine', ['refine', 'Write a flyer for the tea club, with its price', '--out', 'flyer.md', '--creator', 'qwen', '--reviewer', 'kimi']);
  assert.deepEqual(await texts('.round h2'), ['Round 1 RETRY', 'Round 2 PASS']);
  assert.deepEqual(await texts('.hunk :is(del, ins)'), ['It costs little.', 'It costs 9 euros a month.']);
});
