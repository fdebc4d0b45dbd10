// Input as people save it, bad input, and the limits, through the binary.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useWorld } from '../support/index.js';
import { capped, writeOversized } from '../support/limits.js';

const world = useWorld();
const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
const steps = (...subtasks) => JSON.stringify({ subtasks });

test('UTF-16, GBK and CRLF reach the site as clean text, and a secret does not', async () => {
  const home = world.newHome({ config: utf16('chain = ["DeepSeek"]\n') });
  home.write('my notés/a.txt', Buffer.from('d6d0cec4b1cabcc70d0a', 'hex'));
  home.write('my notés/.env', 'TOKEN=private');
  const { status, stderr } = await home.run(['ask', '-', '--file', 'my notés/*'], { input: utf16('请总结\n  this\n') });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /my notés\/\.env.*secret/);
  assert.equal(world.site('deepseek').received[0].text, '请总结\n  this\n\nFile: my notés/a.txt\n```\n中文笔记\n```');
});

test('a bad plan or config gives exit 1 with the place and a remedy, and nothing is sent', async () => {
  const step = { id: 'a', prompt: 'p' };
  const cases = [
    ['{"subtasks": [\n  {"id": "a" "prompt": "p"}]}', /line 2.*comma/],
    [steps(), /no steps/],
    [steps(step, step), /duplicate id `a`/],
    [steps({ ...step, depends_on: ['a'] }), /cycle: a -> a/],
    [steps(step, { id: 'b', prompt: 'p', primary: 'gemni' }), /step `b`: unknown provider/],
  ];
  for (const [plan, message] of cases) {
    const { status, json } = await world.run(['run', plan, '--json']);
    assert.equal(status, 1);
    assert.match(json.error.message, message);
    assert.ok(json.error.hint);
  }
  const { status, stderr } = await world.newHome({ config: 'exclud = ["gemini"]' }).run(['ask', 'Hello']);
  assert.equal(status, 1);
  assert.match(stderr, /line 1.*`exclud`[^]*did you mean `exclude`/);
  assert.equal(world.sites.received.length, 0);
});

test('each limit is named, within 1 GiB and without reading to the end', async () => {
  for (const [command, limit] of writeOversized(world.home)) {
    const { status, json } = await capped(world.home, command);
    assert.deepEqual([status, json.error.kind], [1, command.includes('plugin') ? 'plugin' : 'limit'], command);
    assert.match(json.error.message, limit);
  }
  assert.equal(world.sites.received.length, 0);
});
