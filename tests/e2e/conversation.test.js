// `chat`, and live progress, on a real pseudo-terminal.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useWorld } from '../support/index.js';
import { Terminal } from '../support/terminal.js';

const world = useWorld();

async function openChat(context, home) {
  const terminal = new Terminal(home, ['chat', '--provider', 'mimo']);
  context.after(() => terminal.close());
  await terminal.shows(/\n>$/);
  terminal.say = async (line, expected) => {
    terminal.type(`${line}\r`);
    await terminal.shows(new RegExp(`${expected.source}[^]*\\n>$`));
  };
  return terminal;
}

test('short messages share one chat, command words in a sentence are sent, and history is kept', async (context) => {
  const home = world.newHome();
  const mimo = world.site('mimo').once('First answer.', 'Second answer.');
  const chat = await openChat(context, home);
  await chat.say('stop words: what are they?', /First answer\./);
  await chat.say('任务列表是什么意思', /Second answer\./);
  await chat.say('tasks', /There are no tasks/);
  assert.deepEqual(mimo.received.map(({ text }) => text), ['stop words: what are they?', '任务列表是什么意思']);
  assert.equal(mimo.received[1].chat, mimo.received[0].chat);
  chat.type('\x04');
  assert.equal(await chat.done, 0);

  const again = await openChat(context, home);
  again.type('\x1b[A');
  await again.shows(/> tasks$/);
});

test("a task's question appears above what is being typed, and is answered by number", async (context) => {
  const mimo = world.site('mimo').once('NEEDS_CONTEXT: which city?', 'A plan for Lyon.\n\nDONE');
  const gate = mimo.hold();
  const chat = await openChat(context, world.newHome());
  await chat.say('Plan a trip: 1. trains 2. hotel 3. food 4. budget', /Task 1 started/);
  await gate.reached;
  chat.type('1号任');
  await chat.shows(/> 1号任$/);
  gate.release();
  await chat.shows(/which city\?[^]*#1 TEXT to answer it[^]*\n> 1号任$/);
  await chat.say('务 Lyon', /A plan for Lyon\./);
  assert.match(mimo.received[1].text, /Lyon/);

  const held = mimo.hold();
  await chat.say('/task Another', /Task 2 started/);
  await held.reached;
  await chat.say('有哪些在跑', /2 +task +running/);
  await chat.say('停', /Run 2 \(task\) was stopped/);
});

test('a terminal shows a live line for a step, and an answer cannot drive it', async (context) => {
  const gate = world.site('mimo').reply('Before.\n\n```\n\x1b]0;owned\x07\x1b[2J\n```\n\nAfter.').hold();
  const terminal = new Terminal(world.home, ['ask', 'Hi', '--provider', 'mimo']);
  context.after(() => terminal.close());
  await terminal.shows(/\S \[ask\] mimo: /);
  gate.release();
  assert.equal(await terminal.done, 0);
  await terminal.shows(/Before\.[^]*owned[^]*After\.\n[^]*\[receipt\]/);
  assert.equal(terminal.title, undefined);
});
