import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { scriptAnyRole } from '../support/any-role.js';
import { useWorld } from '../support/index.js';
import { CHAIR, point, verdict } from '../support/judge.js';
import { connectMcp } from '../support/mcp.js';

const world = useWorld();
const RECEIPT = /^\[receipt\] AGENTCHAT_RUN \{.*\}$/m;
const TOOLS = ['ask', 'council', 'run', 'panel', 'refine', 'task', 'list', 'show', 'wait', 'reply', 'stop', 'undo'];
const connect = (t, options) => connectMcp(t, world.home, { ...options, flags: options?.flags ?? ['--wait', '4m'] });

for (const [revision, mode] of [['2025-11-25', 'legacy'], ['2026-07-28', { pin: '2026-07-28' }]]) {
  test(`on ${revision}, a run outlasts its call, is rejoined, and is waited for`, async (t) => {
    const { client, call } = await connect(t, { mode, flags: ['--wait', '100ms'] });
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name), TOOLS);
    // Schemas run to more than three characters a token.
    assert.ok(JSON.stringify(tools).length < 3000 * 3, `${JSON.stringify(tools).length} characters`);

    const gemini = world.site('gemini').reply('Blue light is scattered most. That is why.');
    const gate = gemini.hold();
    const question = { prompt: 'Why is the sky blue?', provider: 'gemini' };
    const started = await call('ask', question);
    assert.match(started.text, new RegExp(`Call \`wait\` with run ${started.run}`));
    await gate.reached;
    assert.equal((await call('ask', question)).run, started.run);
    assert.doesNotMatch((await call('wait', { run: started.run })).text, RECEIPT);

    const progress = [];
    const onprogress = (note) => {
      progress.push(note.progress);
      gate.release();
    };
    const ended = await call('wait', { run: started.run, timeout: '4m' }, { onprogress });
    assert.equal(ended.content[0].text, 'Blue light is scattered most. That is why.');
    assert.equal((await world.run(['verify', ended.text.match(RECEIPT)[0]])).status, 0);
    assert.deepEqual(progress, progress.map((_, index) => index + 1));
    assert.equal(gemini.received.length, 1);
  });
}

test('neither a cancelled call nor a closed client ends a run, and a repeated reply is sent once', async (t) => {
  const gemini = world.site('gemini').once('The first answer is this one.', 'The second answer is this one.');
  let gate = gemini.hold();
  const first = await connect(t);
  const cancel = new AbortController();
  const question = { prompt: 'First?', provider: 'gemini' };
  const cancelled = first.call('ask', question, { signal: cancel.signal });
  await gate.reached;
  cancel.abort();
  await assert.rejects(cancelled);
  await first.client.close();

  const { call } = await connect(t);
  const { run, text } = await call('ask', question, { onprogress: () => gate.release() });
  assert.match(text, /first answer/);
  gate = gemini.hold();
  await call('reply', { run, text: 'Second?', wait: '1ms' });
  await gate.reached;
  const again = await call('reply', { run, text: 'Second?' }, { onprogress: () => gate.release() });
  assert.equal(again.content[0].text, 'The second answer is this one.');
  assert.deepEqual(gemini.received.map((prompt) => prompt.text), ['First?', 'Second?']);
});

test('a long answer comes in pages, each with the receipt', async (t) => {
  const answer = Array.from({ length: 300 }, (_, n) => `Paragraph ${n} ${'长 and wide '.repeat(14)}ends.`).join('\n\n');
  world.site('gemini').reply(answer);
  const { call } = await connect(t);
  const pages = [await call('ask', { prompt: 'Write at length', provider: 'gemini' })];
  while (pages.at(-1).text.includes('For the next')) pages.push(await call('show', { run: pages[0].run, page: pages.length + 1 }));
  assert.equal(pages.length, 3);
  assert.equal(pages.map((page) => page.content[0].text).join(''), answer);
  for (const page of pages) assert.match(page.text, RECEIPT);
  assert.match((await call('show', { run: pages[0].run, page: 4 })).text, /from 1 to 3/);
});

test('each workflow runs, and runs can be listed and stopped', async (t) => {
  scriptAnyRole(world);
  world.home.write('app/spec.md', 'Keep it short.');
  const { call } = await connect(t, { cwd: path.join(world.home.dir, 'app') });
  const plan = { subtasks: [{ id: 'a', prompt: 'Which database?', files: ['*.md'] }] };
  assert.match((await call('run', { plan, dry_run: true })).text, /spec\.md/);
  assert.equal(world.sites.received.length, 0);
  const calls = {
    run: { plan },
    panel: { input: '-let a = 1;\n+let a = 2;', perspective: ['security'] },
    refine: { task: 'Write a note', spec: ['spec.md'], out: 'note.md' },
    task: { text: 'Name a prime' },
  };
  for (const [tool, args] of Object.entries(calls)) assert.match((await call(tool, args)).text, /^Run \d+: done\.\n\[receipt\]/m, tool);
  assert.match(world.home.read('app/note.md'), /The finished text/);
  const [, refined] = (await call('list')).text.match(/(\d+) +refine/);
  assert.match((await call('show', { run: refined, diff: true })).text, /^\+The finished text/m);
  assert.match((await call('undo', { run: refined })).text, /^Removed .*note\.md/);

  const gate = world.site('gemini').hold();
  const { run } = await call('ask', { prompt: 'Count for ever', background: true });
  await gate.reached;
  assert.match((await call('list')).text, new RegExp(`${run} +ask +running`));
  assert.match((await call('stop')).text, new RegExp(`Run ${run}: cancelled`));
});

test('a failed run is an error with its reason and its receipt', async (t) => {
  await world.site('deepseek').set({ signedOut: true });
  const failed = await (await connect(t)).call('ask', { prompt: 'Hello', provider: 'deepseek', only: true });
  assert.equal(failed.isError, true);
  assert.match(failed.text, /signed_out[^]*tabcouncil login deepseek[^]*\[receipt\]/);
});

test('nothing outside the project is read or written, and no command is run', async (t) => {
  const outside = world.home.write('outside.txt', 'private');
  const project = path.dirname(world.home.write('project/a.txt', 'a'));
  fs.symlinkSync(outside, path.join(project, 'link.txt'));
  const { call } = await connect(t, { flags: ['--project', project] });
  const refusals = [
    ['ask', { prompt: 'a', file: ['../outside.txt'] }, /outside the project/],
    ['ask', { prompt: 'a', attach: ['link.txt'] }, /outside the project/],
    ['ask', { prompt: '-' }, /standard input/],
    ['ask', { prompt: 'a', provider: 'gemni' }, /gemini/],
    ['run', { plan: outside }, /outside the project/],
    ['run', { plan: { subtasks: [{ id: 'a', prompt: 'a', files: ['../*.txt'] }] } }, /outside the project/],
    ['refine', { task: 'a', out: '../new.txt' }, /outside the project/],
    ['refine', { task: 'a', out: 'b.txt', spec: [outside] }, /outside the project/],
    ['refine', { task: 'a', review_only: outside }, /outside the project/],
    ['refine', { task: 'a', out: '.git/config' }, /own files/],
    ['refine', { task: 'a', out: 'b.txt', check: 'true' }, /not available through MCP/],
  ];
  for (const [tool, args, reason] of refusals) {
    const { isError, text } = await call(tool, args);
    assert.ok(isError && reason.test(text) && /^hint: ./m.test(text), `${JSON.stringify(args)}: ${text}`);
  }
  const inHome = await connect(t);
  assert.match((await inHome.call('refine', { task: 'a', out: 'state/grants.toml' })).text, /own files/);
  assert.equal(world.sites.received.length, 0);
});

test('a council gives its verdict and its dissent', async (t) => {
  const chair = verdict('Wait.', { dissent: [point('One would go.', 'Go ahead'), point('One would not.', 'Not today')] });
  world.site('mimo').reply('Go ahead.');
  world.site('deepseek').reply('Not today.').when(CHAIR, chair);
  const { call } = await connect(t);
  const { text } = await call('council', { prompt: 'Deploy?', provider: ['mimo', 'deepseek'], judge: 'deepseek', wait: '4m' });
  assert.match(text, /## Verdict\n\nWait\.\n\n## Dissent[^]*mimo: “Go ahead”/);
  assert.match(text, RECEIPT);
});
