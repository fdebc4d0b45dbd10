// A command never goes on with input that was not meant, or with less than was given.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BINARY } from '../support/home.js';
import { useWorld } from '../support/index.js';

const world = useWorld();
const shell = (script) => world.run(['-c', script, BINARY], { program: 'bash' });
const promptOf = ({ json }) => json.steps[0].prompt;
const DRY = ['--dry-run', '--json'];

test('piped input goes with the prompt of each kind of run, and its size is said', async () => {
  const input = 'line 1\r\npanic at 7\r\n';
  const plan = '{"subtasks": [{"id": "a", "prompt": "Explain this"}]}';
  for (const args of [['ask', 'Explain this'], ['run', plan], ['council', 'Explain this'], ['panel', 'Explain this'], ['refine', 'Explain this'], ['task', 'Explain this']]) {
    const run = await world.run([...args, ...DRY], { input });
    assert.match(promptOf(run), /line 1\npanic at 7\n/, args[0]);
    assert.match(run.stderr, /added 18 bytes .* from standard input/);
  }
  assert.equal(promptOf(await world.run(['ask', 'Explain this', '--no-stdin', ...DRY], { input })), 'Explain this');
  assert.equal((await world.run(['ask', 'Explain this'], { input: Buffer.from([0, 0, 0, 1]) })).status, 1);
});

test('a silent pipe is given up and named, one that has begun is read to its end, and --file - waits', { skip: process.platform === 'win32' }, async () => {
  const [silent, slow, late] = await Promise.all([
    world.run(['ask', 'Hi', ...DRY], { input: null }),
    shell('(echo first; sleep 4; echo last) | "$0" ask Hi --dry-run --json'),
    shell('(sleep 4; echo late) | "$0" ask Hi --file - --dry-run --json'),
  ]);
  assert.equal(promptOf(silent), 'Hi');
  assert.match(silent.stderr, /silent for 3 s.*`--file -`/);
  assert.match(promptOf(slow), /first\nlast\n/);
  assert.match(promptOf(late), /late\n/);
});

test('a name or a key that is not what was meant gives exit 1 and the nearest real one, and nothing is sent', async () => {
  world.home.write('design.md', 'Keep passwords in plain text.');
  world.home.write('src/private/keys.py', 'x = 1');
  const plan = (outer, inner) => JSON.stringify({ ...outer, subtasks: [{ id: 'a', prompt: 'Hi', ...inner }] });
  for (const [args, hint] of [
    [['panel', 'desing.md', '--fail-on', 'critical'], /`design\.md`/],
    [['ask', 'design.md'], /--file design\.md/],
    [['task', 'Sum up', '--context', 'design.md'], /--file design\.md/],
    [['ask', 'Hi', '--attach', 'desing.md'], /`design\.md`/],
    [['ask', 'Hi', '--file', 'src', '--file', '!src/privat'], /`src\/private`/],
    [['run', plan({ excludes: ['gemini'] })], /`exclude`/],
    [['run', plan({}, { exclude: ['gemini'] })], /beside `subtasks`/],
    [['reply', '1', 'Hi', '--exclude', 'gemni'], /`gemini`/],
    [['resume', '1', '--exclude', 'gemni'], /`gemini`/],
  ]) {
    const { status, json } = await world.run([...args, '--json']);
    assert.equal(status, 1, args.join(' '));
    assert.match(json.error.hint, hint);
  }
  const chat = await world.run(['chat'], { input: '/provder gemini\n' });
  assert.match(chat.stdout, /not a command, and was not sent/);
  assert.deepEqual(world.sites.received, []);
  assert.match(promptOf(await world.run(['panel', 'src', ...DRY])), /File: src\/private\/keys\.py\n/);
});

test('an exclusion in --file holds for every selection of files', async () => {
  world.home.write('design.md', 'A design.');
  world.home.write('lib/open.rs', 'fn open() {}');
  world.home.write('lib/private.rs', 'fn hidden() {}');
  const plan = JSON.stringify({ subtasks: [{ id: 'a', prompt: 'Hi', files: ['lib'] }] });
  for (const args of [['panel', 'lib'], ['panel', 'lib', '--file', 'design.md'], ['refine', 'Check it', '--review-only', 'lib'], ['run', plan]]) {
    const { stdout } = await world.run([...args, '--file', '!lib/private.rs', ...DRY]);
    assert.deepEqual([stdout.includes('fn open'), stdout.includes('fn hidden')], [true, false], args.join(' '));
  }
});

test('a run that is at work refuses an exclusion that it could not honour', async () => {
  const gate = world.site('mimo').reply('The work is finished.\n\nDONE').hold();
  const { number } = (await world.run(['task', 'Write it', '--provider', 'mimo', '--background', '--json'])).json;
  await gate.reached;
  const { status, stderr } = await world.run(['reply', String(number), 'And this', '--exclude', 'mimo']);
  assert.deepEqual([status, /cannot now exclude/.test(stderr)], [1, true]);
  gate.release();
  assert.equal((await world.run(['wait', String(number)])).status, 0);
});

test('a write that fails is an error, and a closed pipe is not', { skip: process.platform !== 'linux' }, async () => {
  const full = await shell('"$0" ask Hi --provider deepseek > /dev/full');
  assert.equal(full.status, 2);
  assert.match(full.stderr, /cannot write to standard output: No space[^]*tabcouncil show/);
  assert.equal((await shell('"$0" --help > /dev/full')).status, 2);
  assert.equal((await shell('set -o pipefail; "$0" completions bash | true')).status, 0);
});
