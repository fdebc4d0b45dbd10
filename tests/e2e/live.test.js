// Answers as they are written, in `ask`, `reply` and `watch`, on a real pseudo-terminal.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until, useWorld } from '../support/index.js';
import { CHAIR, WITH_JUDGE, verdict } from '../support/judge.js';
import { Terminal } from '../support/terminal.js';

const world = useWorld();

const paragraphs = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n + 1} is **here**.`).join('\n\n');
const times = (terminal, text) => terminal.text.split(text).length - 1;
/** Prints whether the terminal was left with echo and line editing. */
const THEN_SETTINGS = '"$@"; status=$?; stty -a | grep -owE -e "-?(icanon|echo)" | xargs; exit $status';

function open(context, args, { home = world.home, ...options } = {}) {
  const terminal = new Terminal(home, args, options);
  context.after(() => terminal.close());
  return terminal;
}

test('an answer taller than the window grows as Markdown, and is left once, even after a resize and typing', async (context) => {
  const head = `# Title\n\n${paragraphs(20, 'Paragraph')}\n\n- an item with enough words in it to need two rows in a narrow window\n\n\`\`\`js\nlet a = 1;\n\`\`\``;
  const answer = `${head}\n\n${paragraphs(3, '段落')}`;
  const gate = world.site('claude').reply({ text: answer, ms: 600 }).hold(head.length);
  const terminal = open(context, ['ask', 'Hi', '--provider', 'claude'], { cols: 80, rows: 16, shell: THEN_SETTINGS });
  await terminal.shows(/\[ask\] claude: writing[^]*Paragraph 20 is \*\*here\*\*\.\s+- an item.*window\s+```js\s+let a = 1;\s+```$/);
  terminal.type('\r\r');
  terminal.resize(40, 12);
  await terminal.shows(/\n {2}\w.* window *\n/);
  terminal.resize(80, 16);
  await terminal.shows(/- an item.*window/);
  gate.release();
  await terminal.exits(0);
  await terminal.shows(/\nicanon echo$/);
  assert.ok(terminal.text.includes(`\n${answer}\n`), terminal.text);
  assert.deepEqual([times(terminal, 'is **here**'), times(terminal, 'let a'), times(terminal, 'writing')], [23, 1, 0], terminal.text);
});

test('text that is rewritten, or whose site fails, gives way to the answer', async (context) => {
  const home = world.newHome({ config: 'chain = ["deepseek", "mimo"]' });
  const failing = world.site('deepseek').reply({ text: 'A doomed start, and the rest.', fail: 'error', failAt: 20 }).hold(15);
  const rewritten = world.site('mimo').hold(5);
  world.site('mimo').once({ text: 'Right answer.' }, { text: 'Right reply.', stub: { text: 'A false start', ms: 400 } });
  const ask = open(context, ['ask', 'Hi'], { home });
  await ask.shows(/A doomed start/);
  failing.release();
  await ask.shows(/mimo: writing.*\nRight$/);
  rewritten.release();
  await ask.exits(0);
  assert.deepEqual([times(ask, 'doomed'), times(ask, 'Right')], [0, 1], ask.text);

  const reply = open(context, ['reply', '1', 'More'], { home });
  await reply.exits(0);
  assert.match(reply.raw, /A false start/);
  assert.deepEqual([times(reply, 'false start'), times(reply, 'Right reply.')], [0, 1], reply.text);
});

test('growing text cannot drive the terminal, and after Ctrl-C it stays, marked as unfinished', async (context) => {
  const shown = 'Before.\n\n```\n\x1b]0;owned\x07\x1b[2J\x9b2J\u202eevil\n```\n\nAfter.';
  world.site('mimo').reply({ text: `${shown} Never.`, ms: 500, chunks: 25 }).hold(shown.length);
  const terminal = open(context, ['ask', 'Hi', '--provider', 'mimo'], { shell: `trap : INT; ${THEN_SETTINGS}` });
  await terminal.shows(/␛\]0;owned␇␛\[2J[^]*After\.$/);
  terminal.type('\x03');
  await terminal.exits(130);
  await terminal.shows(/Before\.[^]*After\.\n\n\[The text above is unfinished\.\][^]*\nicanon echo$/);
  assert.equal(times(terminal, 'Before.'), 1);
  for (const obeyed of ['\x1b]', '\x07', '\x1b[2J', '\x9b', '\u202e']) assert.ok(!terminal.raw.includes(obeyed), JSON.stringify(obeyed));
});

test('a command that is ended by a signal gives the terminal back, and its run goes on', async (context) => {
  const gate = world.site('mimo').reply('Some words, and more.').hold(11);
  const shell = `sh -c 'echo pid $$; exec "$@"' sh ${THEN_SETTINGS}`;
  const terminal = open(context, ['ask', 'Hi', '--provider', 'mimo'], { shell });
  const [, pid, run] = await terminal.shows(/pid (\d+)\nrun (\d+)[^]*Some words/);
  process.kill(Number(pid), 'SIGTERM');
  await terminal.exits(143);
  await terminal.shows(/^pid \d+\nrun .*\nicanon echo$/);
  gate.release();
  assert.equal((await world.run(['wait', run])).stdout, 'Some words, and more.\n');
});

test('a pipe and --json get only the finished answer', async (context) => {
  world.site('mimo').reply({ text: 'Early words, and late ones.', ms: 500 });
  for (const [flags, shell] of [[[], '"$@" | cat'], [['--json']]]) {
    const terminal = open(context, ['ask', 'Hi', '--provider', 'mimo', ...flags], { shell });
    await terminal.exits(0);
    assert.deepEqual(terminal.raw.match(/Early[^.]*/g), ['Early words, and late ones']);
  }
});

test('watch joins a council late, shows its answers side by side, opens and scrolls one, and leaves it running', async (context) => {
  const home = world.newHome({ env: WITH_JUDGE });
  const english = paragraphs(30, 'Point');
  world.site('mimo').reply('天空是蓝色的，因为空气更容易散射波长较短的光。这就是瑞利散射。').when(CHAIR, verdict('Rayleigh it is.'));
  world.site('deepseek').reply(`${english}\n\nThe end.`).when(CHAIR, verdict('Rayleigh it is.'));
  const gates = [world.site('mimo').hold(23), world.site('deepseek').hold(english.length)];
  await home.run(['council', '天空为什么是蓝的？', '--provider', 'mimo', '--provider', 'deepseek', '--background']);
  await Promise.all(gates.map((gate) => gate.reached));

  const watch = open(context, ['watch'], { home, cols: 100, rows: 20, shell: THEN_SETTINGS });
  await watch.shows(/^Run 1 \(council\) · running · 天空为什么是蓝的？[^]*│ 天空是蓝色的.*││ [^]*Point 30 is/);
  watch.type('\t\r');
  await watch.shows(/^Point 30 is/m);
  watch.type('\x1b[H');
  await watch.shows(/^Point 1 is[^]* 1–16 of 59 /m);
  watch.type('\x1b[B\x1b[6~');
  await watch.shows(/ 18–33 of 59 /);
  watch.type('\x1b[D');
  watch.resize(1, 1);
  await watch.shows(/^.?$/);
  watch.resize(20, 8);
  await watch.shows(/\n天空是蓝色的，因为空 *\n气更容易散射波长较短 *\n的光。/);
  watch.type('s');
  await watch.shows(/Stop\? y\/n/);
  watch.type('nq');
  await watch.exits(0);
  await watch.shows(/\nicanon echo$/);
  assert.equal(watch.isFullScreen, false);

  const again = open(context, ['watch', '1'], { home });
  const piped = home.run(['watch', '1']);
  await again.shows(/Point 30/);
  gates.forEach((gate) => gate.release());
  await again.shows(/^Run 1 \(council\) · done[^]*Rayleigh it is\./);
  again.type('\t');
  await again.shows(/│ 天空是蓝色的[^]*散射。[^]*│ The end\./);
  const { status, stdout } = await piped;
  assert.deepEqual([status, stdout.includes('Rayleigh it is.'), stdout.includes('\x1b')], [0, true, false]);
  again.close('SIGTERM');
  await again.exits(0);
  assert.equal(again.isFullScreen, false);
});

test('watch stops a run once that is confirmed, shows one that has ended, and says when there is none', async (context) => {
  const home = world.newHome();
  const none = open(context, ['watch'], { home });
  await none.exits(1);
  await none.shows(/^error: .*\nhint: /);

  const mimo = world.site('mimo').reply('The first half. The second half.');
  mimo.hold(15);
  await home.run(['ask', 'Hi', '--provider', 'mimo', '--background']);
  const watch = open(context, ['watch'], { home });
  await watch.shows(/The first half\./);
  watch.type('s');
  await watch.shows(/Stop run 1\?/);
  watch.type('y');
  await watch.shows(/^Run 1 \(ask\) · stopped/);
  await until(() => mimo.received[0].stopped);

  const ended = open(context, ['watch', '1'], { home });
  await ended.shows(/· stopped[^]*Partial text[^]*The first half\./);
  mimo.hold(9);
  await home.run(['resume', '1', '--redo', 'ask', '--background']);
  await ended.shows(/· running[^]*\nThe first *\n/);
});
