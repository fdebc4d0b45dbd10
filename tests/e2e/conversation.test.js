// `chat` on a real pseudo-terminal.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useWorld } from '../support/index.js';
import { CHAIR, WITH_JUDGE, verdict } from '../support/judge.js';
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
  assert.match(chat.text, /they\?\nFirst answer\.\n\n\(run 1 · mimo\)\n\n> 任务/);
  assert.doesNotMatch(chat.text, /receipt|ac-/);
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

test('another site, a council and a task are told the conversation, with its files and without its secrets', async (context) => {
  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const home = world.newHome({ env: WITH_JUDGE });
  home.write('my notes.md', `Lyon is by the Rhône.\ntoken = ${secret}\n`);
  const mimo = world.site('mimo').once('Go by train.', 'Mimo says May.').when(CHAIR, verdict('Go in May.'));
  const deepseek = world.site('deepseek').reply('Two nights.').when(CHAIR, verdict('Go in May.')).when(/^Book/, 'Booked.');
  const chat = await openChat(context, home);
  chat.type('/fi\tmy\t');
  await chat.say('', /Your next message includes my notes\.md/);
  await chat.say('/file absent.md', /error: there is no file `absent\.md`/);
  await chat.say('\x1b[200~Which way is best?\r- train\r- bus\r- car\r- plane\r- bike\x1b[201~', /Go by train\./);
  assert.match(mimo.received[0].text, /^Which way is best\?\n- train[^]*File: my notes\.md\n```\nLyon is by/);

  await chat.say('/provider deepsek', /unknown provider `deepsek`\nhint: did you mean `deepseek`/);
  chat.type('/provider deep\t');
  await chat.say('', /goes to deepseek, with 1 earlier message/);
  await chat.say('How long?', /Two nights\.\n[^]*\(run 2 · deepseek\)/);
  assert.match(deepseek.received[0].text, /^How long\?\n[^]*Which way is best[^]*Lyon is by[^]*from mimo:\n```\nGo by train\./);

  await chat.say('/council @mimo,@deepseek： When?', /Go in May\.[^]*\(run 3 · council\)/);
  assert.match(mimo.received[1].text, /^When\?\n[^]*Go by train[^]*Two nights/);
  await chat.say('Book it', /Booked\./);
  const booking = deepseek.received.at(-1);
  assert.equal(booking.chat, deepseek.received[0].chat);
  assert.match(booking.text, /Go in May/);
  assert.doesNotMatch(booking.text, /Go by train/);

  deepseek.reply('Packed.\n\nDONE');
  await chat.say('/task List what to pack', /Task 4 started, as asked, with 4 earlier messages[^]*Packed\./);
  assert.match(deepseek.received.at(-1).text, /Lyon is by[^]*Go in May[^]*Booked/);
  await chat.say('/new', /starts a new chat/);
  await chat.say('Hello', /\(run 5 · deepseek\)/);
  assert.equal(deepseek.received.at(-1).text, 'Hello');
  assert.ok(world.sites.received.every(({ text }) => !text.includes(secret)));
});

test('an upload outlives a stopped message, and lines typed during an answer are kept', async (context) => {
  const home = world.newHome();
  home.write('图表.csv', 'a,b\n1,2\n');
  const claude = world.site('claude').once('It has two columns. And more.', '它有两列。', 'Yes.', 'No.');
  const [stopped, slow] = [claude.hold(19), claude.hold(2)];
  const chat = await openChat(context, home);
  await chat.say('/provider claude', /goes to claude\./);
  await chat.say('/attach 图表.csv', /uploads 图表\.csv/);
  chat.type('Describe it\r');
  await stopped.reached;
  await chat.shows(/two columns\./);
  chat.type('\x03');
  await chat.shows(/two columns\.\n\n\[The text above is unfinished[^]*up arrow[^]*\n>$/);

  chat.type('\x1b[A\r');
  await chat.shows(/\n它有$/);
  chat.type('One?\rTwo?\rThr');
  slow.release();
  await chat.shows(/> Describe it\n它有两列。\n\n\(run 2 · claude\)\n\n> One\?\nYes\.[^]*> Two\?\nNo\.[^]*\n> Thr$/);
  assert.deepEqual(claude.received.map(({ files }) => files.length), [1, 1, 0, 0]);
});

test('/model lists the models, and the conversation goes on with the one that is chosen', async (context) => {
  const claude = world.site('claude').once('Lyon.', 'Nice.');
  const chat = await openChat(context, world.newHome());
  await chat.say('/provider claude', /goes to claude/);
  await chat.say('Name a city', /Lyon\./);
  await chat.say('/model Sonata', /goes to Sonata on claude, with 1 earlier message/);
  await chat.say('Another', /Sonata[^]*Haiku 5\.5[^]*up arrow/);
  await chat.say('/model', /model +.*Haiku 5\.5[^]*`\/model default`/);
  chat.type('/model hai\t');
  await chat.say('', /goes to Haiku 5\.5 on claude/);
  await chat.say('Another', /Nice\./);
  assert.deepEqual(claude.received.map(({ model }) => model === 'Haiku 5.5'), [false, true]);
  assert.match(claude.received[1].text, /^Another\n[^]*Name a city[^]*Lyon\./);
});
