// Replies that hold more than their text: documents, images, files, things that no plugin knows, and approval cards.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Gate, STRANGE_HOST, png } from '../sites/index.js';
import { testBySite } from '../support/by-site.js';
import { connectCdp } from '../support/cdp.js';
import { until, useWorld } from '../support/index.js';
import { connectMcp } from '../support/mcp.js';
import { verdict } from '../support/refine.js';

const world = useWorld({ reset: false });

const REMARK = "I've written it in the document.";
const GUIDE = { title: 'Tide guide', text: '# Tides\n\nThe usage limit of a mill is set by the tide.\n\n- High\n- Low\n' };
const CODE = { title: 'Tide helper', language: 'python', text: 'def high(day):\n\treturn day * 2\n' };
const TABLE = { name: 'tide-table.csv', text: 'high' };
const REPORT = { title: 'Mills', text: '# Tidal mills\n\nThey ground grain on the ebb.\n\nSteam ended them.\n', ms: 2000 };

const run = (...args) => world.run([...args.map(String), '--json']);
const saved = (step, encoding) => step.outputs.map(({ kind, path: file }) => [kind, path.basename(file), fs.readFileSync(file, encoding)]);
const inHome = (...names) => path.join(world.home.dir, ...names);
const downloads = () => fs.readdirSync(path.join(world.folder, 'Downloads'));

async function answered(site, reply, flags) {
  site.reply(reply);
  const { status, stderr, step, json } = await world.ask(site.name, 'Write about tides', flags);
  assert.equal(status, 0, stderr + JSON.stringify(step.attempts));
  return { ...step, number: json.number };
}

async function incomplete(site, reply, pattern, flags = []) {
  site.reply(reply);
  const { status, json } = await run('ask', 'Write about tides', '--provider', site.name, ...flags);
  const [step] = json.steps;
  assert.deepEqual([status, step.attempts.map(({ outcome }) => outcome), step.answer], [2, ['incomplete'], null], JSON.stringify(step));
  assert.match(step.attempts[0].detail, pattern);
  assert.ok(step.attempts[0].detail.includes(step.url));
  return { ...step, number: json.number };
}

/** The person's own setting, which lasts for as long as this connection does. */
async function setDownloadFolder() {
  const downloadPath = path.join(world.folder, 'Downloads');
  fs.mkdirSync(downloadPath);
  const send = await connectCdp(world.chrome.socketUrl);
  await send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath });
}

const documents = (site, layout) => ({
  site,
  layout,
  name: 'each document is read, as prose or as code, and is part of the answer',
  async run(stand) {
    const step = await answered(stand, { text: REMARK, documents: [GUIDE, { ...CODE, loadMs: 900 }], widget: 'furniture' });
    assert.equal(step.answer, `${REMARK}\n\n${GUIDE.text}\n# Tide helper\n\n\`\`\`python\n${CODE.text}\`\`\``);
    assert.deepEqual(saved(step, 'utf8'), [['document', 'Tide guide.md', GUIDE.text], ['document', 'Tide helper.py', CODE.text]]);
    assert.deepEqual([step.trust, stand.touched], ['FULL', []]);
  },
});

const report = (site, layout) => ({
  site,
  layout,
  name: 'a research report is waited for',
  async run(stand) {
    const step = await answered(stand, { text: 'I will start researching.', research: REPORT });
    assert.equal(step.answer, `I will start researching.\n\n${REPORT.text.trim()}`);
  },
});

testBySite('outputs', world, [
  documents('claude', 'new'),
  documents('gemini', 'default'),
  documents('chatgpt', 'old'),
  report('chatgpt', 'old'),
  report('gemini', 'default'),
  {
    site: 'chatgpt',
    layout: 'old',
    name: 'an image with no text and no action bar is saved once, in its final form',
    async run(site) {
      const step = await answered(site, { text: '', noActions: true, images: [{ title: 'A mill', shade: 7, previewMs: 1500 }] });
      assert.deepEqual([step.answer, step.trust, saved(step)], ['![A mill](<A mill.png>)', 'FULL', [['image', 'A mill.png', png(7)]]]);
    },
  },
  {
    site: 'gemini',
    layout: 'default',
    name: 'an image comes at full size by its control, or else from a host that scripts cannot read',
    async run(site) {
      const step = await answered(site, { text: 'Here they are.', images: [{ shade: 1 }, { shade: 2, noDownload: true }] });
      assert.deepEqual(saved(step), [['image', 'Generated image.png', png(1)], ['image', 'Generated image-2.png', png(2, 256)]]);
      assert.equal(step.answer, 'Here they are.');
    },
  },
  {
    site: 'chatgpt',
    layout: 'new',
    name: 'a drawn diagram is saved, and a frame of an undeclared origin is named',
    async run(site) {
      const text = '## Before\n\n```mermaid\nflowchart LR\n  A[Pond] --> B[Wheel]\n```\n\n## After';
      const step = await incomplete(site, { text, research: { ...REPORT, host: STRANGE_HOST } }, /widgets\.elsewhere\.test is not among/);
      assert.match(step.partial, /^## Before\n[^]*## After$/);
      assert.match(saved(step, 'utf8').join('|'), /^image,diagram\.svg,<svg[^|]*Pond[^|]*Wheel[^|]*$/);
    },
  },
  {
    site: 'claude',
    layout: 'new',
    name: 'texts around tool rows are all read, and an artifact that shows only a preview is downloaded',
    async run(site) {
      await site.set({ transport: 'unknown' });
      const step = await answered(site, { text: 'Text A.', afterTools: ['Text B.', 'Text C.'], documents: [{ ...CODE, language: 'jsx', preview: true }] });
      assert.equal(step.answer, `Text A.\n\nText B.\n\nText C.\n\n# Tide helper\n\n\`\`\`jsx\n${CODE.text}\`\`\``);
    },
  },
  {
    site: 'claude',
    layout: 'new',
    name: 'an artifact that is not text is downloaded, though its panel shows a preview',
    async run(site) {
      const step = await answered(site, { text: REMARK, documents: [{ title: 'Heights', language: 'xlsx', text: 'PK\0\0' }] });
      assert.deepEqual([step.answer, saved(step, 'utf8')], [REMARK, [['file', 'Heights.xlsx', 'PK\0\0']]]);
    },
  },
  {
    site: 'gemini',
    layout: 'default',
    name: 'a picture that only the page has in its text is not lost to the response',
    async run(site) {
      const gate = new Gate();
      const asked = answered(site, { text: 'Here is the mill.\n\nIt stands on the shore.', holdAt: 0.9, hold: gate });
      const picture = `<p><img alt="Mill" src="https://${STRANGE_HOST}/mill.png" style="display:block;width:200px;height:200px"></p>`;
      const first = `[...document.querySelectorAll('message-content p')].find((p) => p.textContent === 'Here is the mill.')`;
      const draw = `((p) => (p?.insertAdjacentHTML('afterend', '${picture}'), Boolean(p)))(${first})`;
      const { chat } = await gate.reached;
      await until(async () => {
        const [tab] = await world.chrome.tabsAt(`/${chat}`);
        return tab && world.chrome.evaluate(tab, draw);
      });
      gate.release();
      const { answer, source } = await asked;
      assert.deepEqual([source, answer.includes(`![Mill](https://${STRANGE_HOST}/mill.png)`)], ['page', true], answer);
    },
  },
  {
    site: 'chatgpt',
    layout: 'old',
    name: 'the image of a first answer stays when the role asks once more',
    async run(site) {
      site.once({ text: 'Here is the mill.', images: [{ title: 'First mill', shade: 9 }] }, 'DONE');
      const { json } = await run('task', 'Draw a mill', '--provider', site.name);
      assert.deepEqual([json.result.answer, saved(json.steps[0])], ['Here is the mill.', [['image', 'First mill.png', png(9)]]]);
    },
  },
  {
    site: 'claude',
    layout: 'old',
    name: 'a follow-up gets its own version of a document, not the one that is open',
    async run(site) {
      const { number } = await answered(site, { text: REMARK, documents: [GUIDE] });
      site.reply({ text: 'Shortened.', documents: [{ ...GUIDE, text: '# Tides\n\nShort.\n', loadMs: 900 }] });
      const { json } = await run('reply', number, 'Shorten it');
      assert.deepEqual(saved(json.steps[1], 'utf8'), [['document', 'Tide guide-2.md', '# Tides\n\nShort.\n']]);
    },
  },
  {
    site: 'claude',
    layout: 'new',
    name: 'after a redesign, a card that no selector names is still noticed',
    async run(site) {
      await site.set({ mutate: 1 });
      await incomplete(site, { text: REMARK, documents: [GUIDE] }, /a card for "Tide guide"/);
    },
  },
  {
    site: 'chatgpt',
    layout: 'old',
    name: 'after a redesign, a Canvas is not taken for reasoning',
    async run(site) {
      await site.set({ mutate: 1 });
      await incomplete(site, { text: REMARK, documents: [GUIDE] }, /a document that starts "Tide guide/);
    },
  },
  {
    site: 'plain-fetch',
    layout: 'default',
    name: 'on a learnt site, furniture passes and every other part is noticed',
    async run(site) {
      assert.equal((await run('plugin', 'learn', site.name, '--url', site.url, '--yes')).status, 0);
      assert.equal((await answered(site, { text: REMARK, widget: 'furniture' })).answer, REMARK);
      await incomplete(site, { text: REMARK, widget: 'canvas' }, /a drawing on a canvas/);
      await incomplete(site, { text: REMARK, widget: 'card' }, /a card for "Plans for the harbour"/);
    },
  },
  ...Object.entries({ text: /text that starts "Sales rose/, table: /text that starts "Mon/, video: /a video/, picture: /a picture "A chart"/ }).map(([widget, pattern], i) => ({
    site: i % 2 ? 'gemini' : 'claude',
    layout: i % 2 ? 'default' : 'new',
    name: `an unknown ${widget} makes the step incomplete`,
    run: async (site) => assert.equal((await incomplete(site, { text: REMARK, widget }, pattern)).partial, REMARK),
  })),
]);

test('an incomplete step is accepted as it is, or mended for good by an exclude', async (t) => {
  await world.reset();
  const gemini = world.site('gemini');
  const first = await incomplete(gemini, { text: REMARK, widget: 'text' }, /`div\.insight`[^]*--accept ask[^]*`exclude`/);
  const second = await incomplete(gemini, { text: REMARK, widget: 'text' }, /insight/);
  const [accepted] = (await run('resume', first.number, '--accept', 'ask')).json.steps;
  assert.deepEqual([accepted.answer, accepted.trust, accepted.partial], [REMARK, 'DEGRADED', null]);
  assert.match((await world.run(['resume', String(first.number), '--accept', 'ask'])).stderr, /nothing to resume/);

  world.home.write('state/plugins/gemini.toml', '[selectors]\nexclude = "div.insight"');
  t.after(() => fs.rmSync(inHome('state/plugins/gemini.toml')));
  const [mended] = (await run('resume', second.number)).json.steps;
  assert.deepEqual([mended.answer, mended.trust, world.sites.received.length], [REMARK, 'FULL', 2]);
});

test('files come through the page, under safe names, and none lands among the downloads', async () => {
  await world.reset();
  await setDownloadFolder();
  const site = world.site('chatgpt');
  const ways = ['link', 'sandbox', 'blob', 'button', 'location', 'popup', 'tab', 'frame'];
  const files = [...ways.map((by) => ({ name: 'tides.csv', text: by, by })), { name: '../../CON.exe', text: 'MZ' }];
  const text = `See [this](https://${STRANGE_HOST}/backend-api/files/1/download) and [that](/backend-api/files/../../api/ping?op=touch&what=session).`;
  const step = await answered(site, { text, files }, ['--save', 'out']);
  const names = [...ways.map((_, i) => (i ? `tides-${i + 1}.csv` : 'tides.csv')), '_CON.exe.download'];
  assert.deepEqual(saved(step, 'utf8'), files.map((file, i) => ['file', names[i], file.text]));
  assert.ok(step.outputs.every(({ path: file }) => file.startsWith(world.home.state) && (fs.statSync(file).mode & 0o111) === 0));
  assert.deepEqual([fs.readdirSync(inHome('out')).sort(), downloads(), site.touched], [[...names].sort(), [], []]);

  const tab = await world.chrome.openTab(site.url);
  await until(() => world.chrome.evaluate(tab, `location.host === 'chatgpt.com'`));
  await world.chrome.evaluate(tab, `Object.assign(document.createElement('a'), { href: 'data:,mine', download: 'mine.txt' }).click()`);
  await until(() => downloads().includes('mine.txt'));
  await world.chrome.closeTab(tab);

  world.home.write('out/tides.csv', 'my own');
  await run('show', step.number, '--save', 'out');
  assert.deepEqual([world.home.read('out/tides.csv'), world.home.read('out/tides-9.csv')], ['my own', 'link']);
  await run('remove', step.number);
  assert.ok(!fs.existsSync(step.outputs[0].path));

  const tooLarge = { name: 'all.bin', size: 101 << 20, declaresSize: true };
  const failed = await incomplete(site, { text: 'Both.', files: [tooLarge, { name: 'gone.csv', status: 404 }] }, /limit of 100 MiB[^]*HTTP 404/);
  assert.deepEqual(failed.outputs, []);
});

test('a later step gets documents as text and images as uploads, or is told that they are missing', async (t) => {
  await world.reset();
  world.site('chatgpt').reply({ text: 'Done.', documents: [GUIDE], images: [{ title: 'Mill', shade: 3 }], files: [TABLE, { ...TABLE, text: 'low' }] });
  await world.site('deepseek').set({ rejectUpload: 'Mill.png' });
  const later = (primary) => ({ id: primary, primary, prompt: 'Check {{draw}}', depends_on: ['draw'] });
  const plan = { subtasks: [{ id: 'draw', primary: 'chatgpt', prompt: 'Draw a mill' }, later('claude'), later('deepseek')] };
  const { call } = await connectMcp(t, world.home);
  const result = await call('run', { plan, only: true, save: 'pictures', wait: '2m' });
  assert.match(result.text, /outputs.Mill\.png/);
  assert.deepEqual(fs.readFileSync(inHome('pictures/Mill.png')), png(3));

  const [[claude], [deepseek]] = ['claude', 'deepseek'].map((name) => world.site(name).received);
  const uploaded = Object.fromEntries(claude.files.map(({ name, bytes }) => [name, bytes]));
  const renamed = (name) => String(uploaded[claude.text.match(`"(.*)" is "${name}"`)?.[1]]);
  assert.deepEqual([claude.files.length, uploaded['Mill.png']], [3, png(3)]);
  assert.deepEqual(['tide-table.csv', 'tide-table-2.csv'].map(renamed), ['high', 'low']);
  assert.match(claude.text, /set by the tide[^]*attached: .*"Mill\.png" \(from draw\)/);
  assert.match(deepseek.text, /set by the tide[^]*missing here[^]*"Mill\.png"/);
  assert.deepEqual((await run('show', result.run)).json.steps.map(({ trust }) => trust), ['FULL', 'FULL', 'DEGRADED']);
});

test('refine saves the document, and not the remark beside it', async () => {
  await world.reset();
  world.site('claude').reply({ text: REMARK, documents: [GUIDE] });
  world.site('deepseek').reply(verdict('PASS', 'Fine.'));
  const { status, stderr } = await run('refine', 'Write a guide', '--creator', 'claude', '--reviewer', 'deepseek', '--out', 'guide.md');
  assert.deepEqual([status, world.home.read('guide.md')], [0, GUIDE.text], stderr);

  world.site('chatgpt').reply({ text: REMARK, files: [{ name: 'Tides.md', text: GUIDE.text }] });
  await run('refine', 'Write a guide', '--creator', 'chatgpt', '--reviewer', 'deepseek', '--out', 'offered.md');
  assert.equal(world.home.read('offered.md'), GUIDE.text);
});

for (const [ends, layout] of [[true, 'old'], [false, 'new']]) {
  test(`an approval card needs the person, and resume reads on; the request ${ends ? 'has ended' : 'stays open'}`, async () => {
    await world.reset();
    const site = world.site('chatgpt');
    await site.set({ layout });
    const text = 'Let me check your calendar. You are free on Friday.';
    site.reply({ text, approval: { at: 27, ends } });
    const { status, json } = await run('ask', 'When am I free?', '--provider', 'chatgpt');
    const [{ attempts, url }] = json.steps;
    assert.deepEqual([status, attempts.map(({ outcome }) => outcome), site.touched], [3, ['needs_person'], []]);
    assert.match(attempts[0].detail, /read your calendar/);

    const [tab] = await world.chrome.tabsAt(url);
    await world.chrome.evaluate(tab, `document.querySelector('[data-testid=tool-approval-card] button:last-child').click()`);
    await site.until(() => site.received[0].endedAt);
    const resumed = await run('resume', json.number);
    assert.deepEqual([resumed.status, resumed.json.steps[0].answer, site.received.length], [0, text, 1]);
  });
}
