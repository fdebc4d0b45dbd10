// Runs the commands of the README and the getting-started page as they are written, and follows the manual's links.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { scriptFourRoles } from '../support/four-roles.js';
import { BINARY, PROVIDERS, ROOT, useWorld } from '../support/index.js';
import { ARBITER, CHAIR, WITH_JUDGE, point, ruling, verdict } from '../support/judge.js';

const world = useWorld();
const read = (page) => fs.readFileSync(path.join(ROOT, page), 'utf8');
const shellBlocks = (page) => [...read(page).matchAll(/^```sh\n([^]*?)^```$/gm)].map(([, block]) => block);

async function inShell(home, script, cwd = home.dir) {
  const bin = path.join(home.dir, 'bin');
  if (!fs.existsSync(bin)) {
    fs.mkdirSync(bin);
    fs.symlinkSync(BINARY, path.join(bin, 'tabcouncil'));
  }
  const env = { PATH: `${bin}${path.delimiter}${process.env.PATH}`, TABCOUNCIL_BIN: BINARY };
  const result = await home.run(['-euo', 'pipefail', '-c', script], { program: 'bash', env, cwd });
  assert.equal(result.status, 0, `${script}\n${result.stdout}\n${result.stderr}`);
  return result;
}

function answerEverything() {
  const reply = (prompt) => (prompt.includes('"findings"') ? '{"summary": "It is sound.", "findings": []}' : 'Here is all of it.\n\nDONE');
  const chair = verdict('They agree.', { agreements: [point('It is all here.', 'Here is all of it.')] });
  for (const site of PROVIDERS) world.site(site).reply(reply).when(ARBITER, ruling()).when(CHAIR, chair);
}

test("the README's commands work", async () => {
  const [fromClone, installed] = shellBlocks('README.md');
  const home = world.newHome({ env: WITH_JUDGE });
  scriptFourRoles(world, 0);
  // `./x test` is what is running this.
  const { stdout, stderr } = await inShell(home, fromClone.replace(/^\.\/x test.*\n/m, ''), ROOT);
  assert.match(stderr, /stand-in/);
  assert.equal(stdout.match(/4 of 4 steps answered/g).length, 2);

  answerEverything();
  await inShell(home, 'git init -q . && echo old > notes.txt && git add notes.txt && echo new > notes.txt');
  assert.match((await inShell(home, installed)).stdout, /Here is all of it\.[^]*## Verdict[^]*\(panel\) is done/);
  assert.ok(fs.existsSync(path.join(home.dir, '.claude/skills/tabcouncil/SKILL.md')));
});

test('the getting-started page works from top to bottom', async () => {
  const home = world.newHome({ env: WITH_JUDGE });
  answerEverything();
  await inShell(home, shellBlocks('docs/getting-started.md').join(''));
  const runs = (await home.run(['list', '--json'])).json;
  assert.deepEqual(runs.map(({ kind, state }) => `${kind} ${state}`), ['task done', 'plan done', 'ask done']);
  assert.match(home.read('report.html'), /Here is all of it\./);
});

test('every link in the manual leads to a file', () => {
  const pages = ['README.md', 'tests/README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)];
  const broken = pages.filter((page) => page.endsWith('.md')).flatMap((page) => {
    const prose = read(page).replace(/^```[^]*?^```|`[^`\n]*`/gm, '');
    const targets = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
    return targets.filter((target) => !fs.existsSync(path.join(ROOT, path.dirname(page), target))).map((target) => `${page}: ${target}`);
  });
  assert.deepEqual(broken, []);
});
