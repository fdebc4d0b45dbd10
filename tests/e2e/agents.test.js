// The skill, conversation snapshots and shell completions.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { scriptAnyRole } from '../support/any-role.js';
import { BINARY, useWorld } from '../support/index.js';

const world = useWorld();
const COPIES = ['.claude/skills/tabcouncil/SKILL.md', '.agents/skills/tabcouncil/SKILL.md'];

test('the skill is installed for the user or the project, and an edited copy is kept', async () => {
  const home = world.newHome();
  const install = async (flags = [], cwd) => (await home.run(['skill', 'install', '--json', ...flags], { cwd })).json.map((copy) => copy.status);
  assert.deepEqual(await install(), ['installed', 'installed']);
  const skill = home.read(COPIES[0]);
  assert.equal(home.read(COPIES[1]), skill);
  assert.match(skill, /^---\nname: tabcouncil\ndescription: (?:(?!: ).){1,1024}\n/);
  home.write(COPIES[0], 'mine');
  assert.deepEqual(await install(), ['kept', 'unchanged']);
  assert.equal(home.read(COPIES[0]), 'mine');
  assert.deepEqual(await install(['--project'], path.dirname(home.write('app/a', ''))), ['installed', 'installed']);
  assert.equal(home.read(`app/${COPIES[0]}`), skill);
});

test('every command in the skill works', async () => {
  scriptAnyRole(world);
  const home = world.newHome({ env: { PATH: `${path.dirname(BINARY)}${path.delimiter}${process.env.PATH}` } });
  await home.run(['skill', 'install']);
  const cwd = path.dirname(home.write('app/README.md', 'An app.'));
  home.write('app/notes/spec.md', 'Mention the new export.');
  home.write('app/src/main.rs', 'fn main() {}\n');
  for (const words of [['init', '-q'], ['add', '.']]) execFileSync('git', words, { cwd, env: home.env });
  home.write('app/src/main.rs', 'fn main() { save(); }\n');

  const skill = home.read(COPIES[0]);
  let printed = '';
  for (const [, script] of skill.matchAll(/^```sh\n([^]*?)^```$/gm)) {
    const { status, stdout, stderr } = await home.run(['-eo', 'pipefail', '-c', script], { program: 'bash', cwd });
    assert.equal(status, 0, `${script}\n${stdout}\n${stderr}`);
    printed += stdout + stderr;
  }
  assert.equal(printed.match(/^\[receipt\] AGENTCHAT_RUN .*"exit":0/gm).length, 7);
  assert.match(home.read('app/notes/release.md'), /The finished text/);
  for (const [, name] of skill.matchAll(/`(?:tabcouncil )?([a-z]+) (?:RUN|PROVIDER)/g)) {
    assert.equal((await home.run([name, '--help'])).status, 0, name);
  }
});

test('a snapshot of the calling Codex is its rollout, byte for byte', async () => {
  const rollout = '{"type":"event_msg","payload":{"type":"user_message","message":"héllo"}}\r\n{"half';
  world.home.write('.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-abc.jsonl', rollout);
  const { stdout } = await world.run(['snapshot'], { env: { CODEX_THREAD_ID: 'abc' } });
  assert.equal(world.home.read(stdout.trimEnd()), rollout);
  for (const words of [[], ['claude'], ['codex:other']]) assert.equal((await world.run(['snapshot', ...words])).status, 1);
});

test('a snapshot of OpenCode takes the newest session in either version, and never half of one', async () => {
  const whole = '{"messages":[{"type":"user","text":"hello"}]}';
  const snapshot = (command, output) => {
    const home = world.newHome();
    const program = home.write('bin/opencode', `#!/bin/sh
      case "$*" in
        "session list --format json") echo '[{"id":"ses_old","updated":1},{"id":"ses_new","updated":2}]' ;;
        "${command} ses_new") printf %s '${output}' ;;
        *) echo 'Usage: opencode' ;;
      esac`);
    fs.chmodSync(program, 0o755);
    return home.run(['snapshot', 'opencode', '--json'], { env: { PATH: path.dirname(program) } });
  };
  for (const command of ['export', 'session export']) assert.equal(fs.readFileSync((await snapshot(command, whole)).json.path, 'utf8'), whole);
  assert.match((await snapshot('export', whole.slice(0, -2))).json.error.message, /no whole export/);
});

test('bash completes a command', async () => {
  const script = 'source <("$0" completions bash); COMP_WORDS=(tabcouncil pan); COMP_CWORD=1; _tabcouncil tabcouncil pan tabcouncil; echo $COMPREPLY';
  assert.equal((await world.run(['-c', script, BINARY], { program: 'bash' })).stdout, 'panel\n');
});
