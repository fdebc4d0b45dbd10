// `--history` and `snapshot` on files that the real agents wrote.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { ClaudeSession } from './claude-session.js';
import { CodexServer } from './codex-server.js';
import { useAgents } from './desktop.js';
import { loadInClaude, repeatResult } from './model.js';

const { model, newDesktop } = useAgents({ browser: false });
const dryRun = (source) => ['refine', 'Write it up', '--history', source, '--dry-run', '--json'];
const bash = (command, more) => ({ tool: /^bash$/i, input: { command, description: 'A command', ...more } });

/** The messages that a site would get, each on one line. */
async function history(desktop, cwd, source) {
  const { prompt } = JSON.parse(await desktop.run(cwd, 'tabcouncil', ...dryRun(source))).steps[0];
  return [...prompt.matchAll(/^(User|Assistant):\n(.*)/gm)].map(([, speaker, text]) => `${speaker[0]}: ${text}`);
}

const snapshot = async (desktop, cwd, source) => fs.readFileSync((await desktop.run(cwd, 'tabcouncil', 'snapshot', source)).trim(), 'utf8');

test('a Codex thread is whole after two edits, a plan, a fork, and the archiving of its start', async (t) => {
  const desktop = newDesktop();
  const cwd = desktop.project('app');
  const codex = await CodexServer.start(t, desktop, cwd);
  const { id: threadId } = (await codex.call('thread/start', { cwd })).thread;
  const say = (text, options) => (model.script(`re ${text}`), codex.say(threadId, text, options));
  await say('one');
  for (const text of ['two', 'three']) {
    await codex.call('thread/revert', { threadId, beforeTurnId: await say('a mistake') });
    await say(text);
  }
  model.script('<proposed_plan>\nthe plan\n</proposed_plan>');
  await codex.say(threadId, 'plan it', { collaborationMode: { mode: 'plan', settings: { model: 'mock' } } });
  const start = ['U: one', 'A: re one', 'U: two', 'A: re two', 'U: three', 'A: re three', 'U: plan it', 'A: the plan'];
  assert.deepEqual(await history(desktop, cwd, 'codex'), start);

  const fork = (await codex.call('thread/fork', { threadId })).thread;
  await say('after the fork');
  model.script('re four');
  await codex.say(fork.id, 'four');
  await codex.call('thread/archive', { threadId });
  assert.deepEqual(await history(desktop, cwd, 'codex'), [...start, 'U: four', 'A: re four']);
  assert.deepEqual(await history(desktop, cwd, `codex:${threadId}`), [...start, 'U: after the fork', 'A: re after the fork']);
  const copy = await snapshot(desktop, cwd, 'codex');
  assert.match(copy, /re one[^]*re two[^]*re three[^]*the plan[^]*re four/);
  assert.doesNotMatch(copy, /a mistake|after the fork/);
});

test("a fork in Codex's older format is whole, and a sub-agent's thread is not taken for it", async (t) => {
  const desktop = newDesktop();
  const cwd = desktop.project('app');
  const codex = await CodexServer.start(t, desktop, cwd);
  const { id: threadId } = (await codex.call('thread/start', { cwd, historyMode: 'legacy' })).thread;
  model.script('re one', { tool: /spawn_agent$/, input: { message: 'a subtask' } }, 'done', 'done', 'done');
  await codex.say(threadId, 'one');
  await codex.say((await codex.call('thread/fork', { threadId })).thread.id, 'two');
  assert.deepEqual(await history(desktop, cwd, 'codex'), ['U: one', 'A: re one', 'U: two', 'A: done']);
});

test('a Claude Code session keeps what was typed while it worked, and no output, through a compaction and a fork', async () => {
  const desktop = newDesktop();
  const cwd = desktop.project('app');
  const claude = new ClaudeSession(desktop, cwd);
  model.script(() => (claude.type('typed meanwhile'), bash('sleep 1; echo output')), 're one');
  await claude.say('one');
  model.script(bash('sleep 1; echo output', { run_in_background: true }), 're two', 'it has ended');
  await claude.say('two', 2);
  await claude.shell('echo output');
  model.script('a summary');
  await claude.say('/compact');
  model.script('re three');
  await claude.say('three');
  await claude.close();
  const all = ['U: one', 'U: typed meanwhile', 'A: re one', 'U: two', 'A: re two', 'A: it has ended', 'U: /compact', 'U: three', 'A: re three'];
  assert.deepEqual(await history(desktop, cwd, 'claude'), all);
  assert.match(await snapshot(desktop, cwd, 'claude'), /typed meanwhile[^]*re three/);

  model.script('re four');
  await desktop.run(cwd, 'claude', '-p', 'four', '--continue', '--fork-session');
  // Claude Code starts a fork's file at the compaction, so there its summary stands for what came before.
  const [summary, ...rest] = await history(desktop, cwd, 'claude');
  assert.match(summary, /^U: This session is being continued/);
  assert.deepEqual(rest.slice(-4), ['U: three', 'A: re three', 'U: four', 'A: re four']);
});

test("Claude Code's plan is kept, and so is the person's answer to its question", async () => {
  const desktop = newDesktop();
  const cwd = desktop.project('app');
  const claude = new ClaudeSession(desktop, cwd, { flags: ['--permission-mode', 'plan'], answers: { 'Which one?': 'Left' } });
  const options = ['Left', 'Right'].map((label) => ({ label, description: label }));
  model.script(
    { tool: /^AskUserQuestion$/, input: { questions: [{ question: 'Which one?', header: 'Side', multiSelect: false, options }] } },
    ({ body }) => ({ tool: /^Write$/, input: { file_path: JSON.stringify(body).match(/\/[\w./-]+\/plans\/[\w-]+\.md/)[0], content: 'the plan' } }),
    loadInClaude('ExitPlanMode'),
    { tool: /^ExitPlanMode$/, input: {} },
    'starting',
  );
  await claude.say('plan it');
  await claude.close();
  assert.deepEqual(await history(desktop, cwd, 'claude'), ['U: plan it', 'U: Which one? Left', 'A: the plan', 'A: starting']);
});

test('inside Claude Code, `snapshot` copies the calling session, but not from outside its project', async () => {
  const desktop = newDesktop();
  model.script(bash('mkdir sub && cd sub && tabcouncil snapshot && cd ~ && { tabcouncil snapshot 2>&1 || true; }'), repeatResult);
  const printed = await desktop.run(desktop.project('app'), 'claude', '-p', 'copy this', '--allowedTools', 'Bash');
  assert.match(fs.readFileSync(printed.split('\n')[0], 'utf8'), /"content":"copy this"/);
  assert.match(printed, /belongs to another project[^]*`claude:ID`/);
});

const ONE_TURN = { codex: ['exec', '--skip-git-repo-check'], claude: ['-p'], opencode: ['run'] };

for (const [agent, args] of Object.entries(ONE_TURN)) {
  test(`${agent}: a project gets its own conversation, and a folder with none gets an error`, async () => {
    const desktop = newDesktop();
    const [app, notes] = [desktop.project('my-app'), desktop.project('notes', { git: false })];
    for (const [cwd, text] of [[app, 'ours'], [notes, 'notes'], [desktop.home.dir, 'home']]) {
      model.script(`re ${text}`);
      await desktop.run(cwd, agent, ...args, text);
    }
    assert.deepEqual(await history(desktop, desktop.project('my-app/src', { git: false }), agent), ['U: ours', 'A: re ours']);
    assert.match(await snapshot(desktop, notes, agent), /re notes/);
    for (const cwd of [desktop.project('my/app'), desktop.project('notes/other', { git: false })]) {
      for (const words of [dryRun(agent), ['snapshot', agent, '--json']]) {
        assert.match((await desktop.home.run(words, { cwd })).json.error.message, new RegExp(`^there is no ${agent} conversation for `));
      }
    }
  });
}
