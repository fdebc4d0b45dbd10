// A home folder of each released format must open, whole. The fixtures are never made again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { scriptAnyRole } from '../support/any-role.js';
import { ROOT, useWorld } from '../support/index.js';

const world = useWorld();
const HOMES = path.join(ROOT, 'tests/fixtures/homes');

/** `actual` without the fields that have been added since `expected` was written. */
function withoutNewFields(expected, actual) {
  if (Array.isArray(expected) && Array.isArray(actual)) return actual.map((item, index) => withoutNewFields(expected[index], item));
  if (!(expected instanceof Object && actual instanceof Object)) return actual;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, withoutNewFields(expected[key], actual[key])]));
}

for (const format of fs.readdirSync(HOMES)) {
  test(`a home of ${format} shows its runs as it did, and they can be continued`, async () => {
    const home = world.newHome();
    fs.cpSync(path.join(HOMES, format, 'state'), home.state, { recursive: true });
    // An output moves with its home folder.
    const moved = (key, value) => (key === 'path' ? value.replace(/^.*\/state(?=\/runs\/)/, home.state) : value);
    const runs = fs.readFileSync(path.join(HOMES, format, 'runs.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line, moved));
    const json = async (...args) => (await home.run([...args, '--json'])).json;
    assert.equal((await json('list')).length, runs.length);
    for (const run of runs) assert.deepEqual(withoutNewFields(run, await json('show', run.run_id)), run);
    for (const line of home.read('state/receipts.jsonl').trim().split('\n')) assert.ok((await json('verify', line)).genuine, line);
    assert.match((await home.run(['plugin', 'list'])).stdout, /notes\.example[^]*tone/);
    assert.doesNotMatch((await home.run(['doctor'])).stdout, /^(warn|fail) +(config|store|plugin)/m);

    // A resume replays the stored job over its journal, so each kind's formats are read.
    scriptAnyRole(world);
    const refined = await json('resume', runs.find(({ kind }) => kind === 'refine').run_id, '--redo', 'review-1');
    assert.deepEqual([refined.state, world.sites.received.length], ['done', 1], 'only the reviewer is asked again');
    for (const { run_id: id, kind, steps } of runs) {
      const resumed = await json('resume', id, '--redo', steps[0].id);
      assert.deepEqual([resumed.kind, resumed.state], [kind, 'done']);
    }
  });
}
