// The skill inside the real agents, and what it has them do in a sandbox.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ClaudeSession } from './claude-session.js';
import { CodexServer } from './codex-server.js';
import { useAgents } from './desktop.js';
import { repeatResult } from './model.js';

const { world, model, newDesktop } = useAgents();
const ASK = "tabcouncil ask 'Why is the sky blue?' --provider gemini";
/** Codex hands back a command that is still running after this long, so it exceeds the time of an answer. */
const YIELD_MS = 30_000;
const inCodex = (cmd, more) => ({ tool: /^exec_command$/, input: { cmd, login: false, yield_time_ms: YIELD_MS, ...more } });

async function withSkill() {
  const desktop = newDesktop();
  const cwd = desktop.project('app');
  await desktop.run(cwd, 'tabcouncil', 'skill', 'install');
  world.site('gemini').reply('Short waves scatter most.');
  return { desktop, cwd };
}

for (const hostIsRunning of [false, true]) {
  test(`in Codex's sandbox, with ${hostIsRunning ? 'a' : 'no'} host running, the skill's remedy gets the answer`, async (t) => {
    const { desktop, cwd } = await withSkill();
    if (hostIsRunning) await desktop.run(cwd, 'tabcouncil', 'list');
    const codex = await CodexServer.start(t, desktop, cwd);
    const { thread } = await codex.call('thread/start', { cwd, sandbox: 'workspace-write', approvalPolicy: 'on-request' });
    const escalated = { sandbox_permissions: 'require_escalated', justification: 'tabcouncil must reach its background host' };
    model.script(inCodex('cat ~/.agents/skills/tabcouncil/SKILL.md'), inCodex(ASK), inCodex(ASK, escalated), 'Done.');
    await codex.say(thread.id, 'Ask Gemini');

    assert.match(JSON.stringify(model.requests[0].body), /tabcouncil\/SKILL\.md/);
    const [skill, blocked, answered] = model.requests.at(-1).results;
    assert.match(blocked, /exited with code 1[^]*error: a sandbox blocks[^]*MCP[^]*outside the sandbox/);
    assert.match(skill, /`a sandbox blocks`[^]*require_escalated/);
    assert.equal(codex.approved.length, 1);
    await desktop.assertAnswered(answered, 'Short waves scatter most.');
    assert.equal(world.sites.received.length, 1);
  });
}

test('with the rule from the manual, Codex runs `ask` outside its sandbox unasked', async () => {
  const { desktop, cwd } = await withSkill();
  desktop.home.write('.codex/rules/tabcouncil.rules', 'prefix_rule(pattern = ["tabcouncil", "ask"], decision = "allow")\n');
  model.script(inCodex(ASK), repeatResult);
  await desktop.assertAnswered(await desktop.run(cwd, 'codex', 'exec', '--sandbox', 'workspace-write', 'Ask Gemini'), 'Short waves scatter most.');
});

test("in Codex's sandbox, a command that reads the conversation names the sandbox too", async () => {
  const { desktop, cwd } = await withSkill();
  desktop.home.write(`${desktop.home.state}/snapshots/earlier.jsonl`, '');
  model.script(inCodex("tabcouncil snapshot; tabcouncil refine 'Write it up' --history codex"), repeatResult);
  const printed = await desktop.run(cwd, 'codex', 'exec', '--sandbox', 'workspace-write', 'Write it up');
  assert.equal(printed.match(/^error: a sandbox blocks/gm)?.length, 2, printed);
});

test("in Claude Code's sandbox, the skill's remedy gets the answer", async () => {
  const { desktop, cwd } = await withSkill();
  await desktop.run(cwd, 'tabcouncil', 'list');
  desktop.home.write('app/.claude/settings.json', { sandbox: { enabled: true } });
  const claude = new ClaudeSession(desktop, cwd);
  const inShell = (more) => ({ tool: /^Bash$/, input: { command: ASK, ...more } });
  model.script(inShell(), inShell({ dangerouslyDisableSandbox: true }), 'Done.');
  await claude.say('Ask Gemini');
  await claude.close();
  const [blocked, answered] = model.requests.at(-1).results;
  assert.match(blocked, /error: a sandbox blocks/);
  await desktop.assertAnswered(answered, 'Short waves scatter most.');
  assert.equal(world.sites.received.length, 1);
});

const OTHERS = {
  claude: { args: ['-p', 'Ask Gemini', '--allowedTools', 'Skill', 'Bash(tabcouncil:*)'], load: { tool: /^Skill$/, input: { skill: 'tabcouncil' } } },
  opencode: { args: ['run', 'Ask Gemini'], load: { tool: /^skill$/, input: { name: 'tabcouncil' } } },
};

for (const [name, { args, load }] of Object.entries(OTHERS)) {
  test(`${name} loads the skill, and its shell gets the answer`, async () => {
    const { desktop, cwd } = await withSkill();
    model.script(load, { tool: /^bash$/i, input: { command: ASK, description: 'Ask Gemini' } }, repeatResult);
    await desktop.assertAnswered(await desktop.run(cwd, name, ...args), 'Short waves scatter most.');
    assert.match(JSON.stringify(model.requests[1].body), /## The contract/);
  });
}
