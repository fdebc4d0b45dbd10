// Each real agent, set up as docs/agents.md says, calls `ask` through MCP.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { useAgents } from './desktop.js';
import { loadInClaude, repeatResult } from './model.js';

const { world, model, newDesktop } = useAgents();
const ASK = { tool: /tabcouncil.*ask$/, input: { prompt: 'Why is the sky blue?', provider: 'gemini' } };

const AGENTS = {
  async codex(desktop, cwd) {
    await desktop.run(cwd, 'codex', 'mcp', 'add', 'tabcouncil', '--', 'tabcouncil', 'mcp');
    // `codex exec` has no one to ask before a tool's call. The server's table is the file's last.
    fs.appendFileSync(path.join(desktop.home.dir, '.codex/config.toml'), 'default_tools_approval_mode = "approve"\n');
    model.script(ASK, repeatResult);
    return desktop.run(cwd, 'codex', 'exec', '--sandbox', 'workspace-write', 'Ask Gemini');
  },
  async claude(desktop, cwd) {
    await desktop.run(cwd, 'claude', 'mcp', 'add', 'tabcouncil', '--', 'tabcouncil', 'mcp');
    model.script(loadInClaude('mcp__tabcouncil__ask'), ASK, repeatResult);
    return desktop.run(cwd, 'claude', '-p', 'Ask Gemini', '--allowedTools', 'mcp__tabcouncil');
  },
  opencode(desktop, cwd) {
    desktop.home.write(path.join(cwd, 'opencode.json'), { mcp: { tabcouncil: { type: 'local', command: ['tabcouncil', 'mcp'] } } });
    model.script(ASK, repeatResult);
    return desktop.run(cwd, 'opencode', 'run', 'Ask Gemini');
  },
};

for (const [name, converse] of Object.entries(AGENTS)) {
  test(`${name} gets the answer and a genuine receipt`, async () => {
    const desktop = newDesktop();
    const cwd = desktop.project('app');
    world.site('gemini').reply('Short waves scatter most.');
    await desktop.assertAnswered(await converse(desktop, cwd), 'Short waves scatter most.');
    assert.deepEqual(world.sites.received.map(({ text }) => text), [ASK.input.prompt]);
  });
}

for (const variable of ['XDG_DATA_HOME', 'TABCOUNCIL_HOME']) {
  test(`Codex's server shares the terminal's home folder and host, though Codex drops ${variable}`, async () => {
    const desktop = newDesktop((home) => ({ [variable]: path.join(home, 'data'), XDG_RUNTIME_DIR: home }));
    const cwd = desktop.project('app');
    await desktop.run(cwd, 'tabcouncil', 'login', 'gemini');
    const host = await desktop.home.hostPid();
    world.site('gemini').reply('One host.');
    await desktop.assertAnswered(await AGENTS.codex(desktop, cwd), 'One host.');
    assert.equal(await desktop.home.hostPid(), host);
    assert.deepEqual(fs.readdirSync(path.join(desktop.home.dir, '.local/share/tabcouncil')), ['home-folder']);
  });
}
