// The local model: installing it from a stand-in hub, and what it changes in a plan and a panel.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { findings } from '../support/any-role.js';
import { FOUR_ROLES } from '../support/four-roles.js';
import { useWorld } from '../support/index.js';
import { modelFile, modelFolder, SCREEN, withModel } from '../support/model.js';

const world = useWorld();

/** Serves the model's files, after using up `faults`, one for each request. */
async function startHub(context, faults) {
  const requests = [];
  const server = http.createServer((request, response) => {
    const name = path.join(request.url.includes(SCREEN) ? SCREEN : '', path.basename(request.url));
    const fault = faults.shift();
    const size = fs.statSync(modelFile(name)).size;
    const start = fault === 'no ranges' ? 0 : Number(request.headers.range?.match(/\d+/)[0] ?? 0);
    requests.push(`${name} from ${start}`);
    if (fault === 'missing') return response.writeHead(404).end();
    response.writeHead(start > 0 ? 206 : 200, { 'content-length': size - start });
    if (fault === 'garbled') return response.end(Buffer.alloc(size - start));
    if (fault === 'cut') return response.write(fs.readFileSync(modelFile(name)).subarray(start, start + 1000), () => response.socket.end());
    return fs.createReadStream(modelFile(name), { start }).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  return { requests, env: { HF_ENDPOINT: `http://127.0.0.1:${server.address().port}/`, NO_PROXY: '127.0.0.1' } };
}

const status = async (home) => (await home.run(['model', 'status', '--json'])).json.status;

test('a download that fails is named, is never used, and goes on from where it stopped', async (context) => {
  const hub = await startHub(context, ['missing', 'garbled', 'cut', 'cut', 'no ranges', 'none', 'missing']);
  const home = world.newHome({ env: hub.env });
  for (const cause of [/404/, /wrong checksum/, /cannot download/, /cannot download/]) {
    const failed = await home.run(['model', 'install']);
    assert.deepEqual([failed.status, await status(home)], [1, 'absent']);
    assert.match(failed.stderr, cause);
    assert.match(failed.stderr, /hint: .*again/);
  }
  const install = () => home.run(['model', 'install', '--json']);
  const [withoutScreen, whole, again] = [await install(), await install(), await install()];
  assert.match(withoutScreen.stderr, /warning: cannot download .*granite.*404/);
  assert.deepEqual([withoutScreen, whole, again].map(({ status, json }) => [status, json.status, json.screen, json.changed]), [
    [0, 'installed', 'absent', true],
    [0, 'installed', 'installed', true],
    [0, 'installed', 'installed', false],
  ]);
  assert.deepEqual(hub.requests.slice(2, 6), ['tokenizer.json from 0', 'tokenizer.json from 1000', 'tokenizer.json from 0', 'model.safetensors from 0']);
  assert.deepEqual(hub.requests.slice(7), [`${SCREEN}/tokenizer.json from 0`, `${SCREEN}/model.safetensors from 0`]);

  assert.match((await home.run(['model', 'remove'])).stdout, /^removed /);
  assert.equal(await status(home), 'absent');
});

const RESEARCH = '- The ferry runs all year.\n- Dogs may come aboard.\n- One crossing costs $4.';
const ANALYSIS = 'Expect to pay $9 to get to the other side by ferry.';
const REVIEW = 'Pets are welcome, as stated. The boat is laid up from November to March.';

async function arbitrate(home, review = REVIEW) {
  world.site('kimi').reply(RESEARCH);
  world.site('gemini').reply(ANALYSIS);
  world.site('qwen').reply(review);
  world.site('chatgpt').reply('Take the ferry in any season, and bring your dog.');
  return (await home.run(['run', FOUR_ROLES, '--json'])).json;
}

test('with the model, a plan finds what shares no words, and without it the report says so', async () => {
  const { result, warnings } = await arbitrate(withModel(world.newHome()));
  assert.deepEqual([result.compared_by, warnings], ['meaning', []]);
  const quotes = (entries) => entries.map((entry) => entry.quotes.slice(0, 2).map(({ text }) => text));
  const dispute = ['The ferry runs all year.', 'The boat is laid up from November to March.'];
  assert.deepEqual([quotes(result.disputes), quotes(result.gaps)], [[dispute], [dispute]]);
  assert.deepEqual(quotes(result.conflicts), [['One crossing costs $4.', ANALYSIS]]);

  const switchedOff = withModel(world.newHome({ config: 'local_model = false' }));
  const plain = await arbitrate(switchedOff);
  assert.deepEqual([plain.result.compared_by, plain.result.disputes], ['words', []]);
  assert.match((await switchedOff.run(['show', String(plain.number)])).stdout, /Compared by words alone/);
});

test('what is too much for the model is left to words, with a warning', async () => {
  const approvals = Array.from({ length: 150 }, (_, at) => `- The timetable of pier ${at} was checked against the one that the harbour office prints each spring, and it is correct.`);
  const { result, warnings } = await arbitrate(withModel(world.newHome()), [...approvals, '- The claim that dogs may come aboard is incorrect.'].join('\n'));
  assert.match(warnings.join(), /too much for the local model to read, so words alone decided the \d+ least likely points/);
  assert.deepEqual(result.disputes.map(({ quotes }) => quotes[0].text), ['Dogs may come aboard.']);
});

test('with the model, a panel matches findings by meaning, and keeps two faults of one line apart', async () => {
  const review = (...details) => findings('Read.', details.map((detail) => ({ severity: 'risk', location: 'basket.py:9', detail })));
  world.site('gemini').reply(review('Shipping is charged even when the basket is empty.'));
  world.site('deepseek').reply(review('The name `x2` does not say what it holds.', '购物车为空时仍然收取运费。'));
  const seats = ['--perspective', 'correctness=gemini', '--perspective', 'security=deepseek'];
  const merged = async (home) => {
    const { result, warnings } = (await home.run(['panel', 'total -= x2', '--no-chair', '--json', ...seats])).json;
    return [result.compared_by, result.issues.length, result.blocking_issues, warnings.join()];
  };
  const blocking = '[risk] basket.py:9: Shipping is charged even when the basket is empty. (correctness, security)';
  assert.deepEqual(await merged(withModel(world.newHome())), ['meaning', 2, [blocking], '']);
  assert.deepEqual(await merged(world), ['words', 3, [], '']);

  const unscreened = withModel(world.newHome(), { screen: false });
  assert.deepEqual(await merged(unscreened), ['meaning', 2, [blocking], '']);
  assert.match((await unscreened.run(['model', 'status'])).stdout, /^installed .* screening model is missing/);

  fs.mkdirSync(path.join(modelFolder(unscreened), SCREEN));
  const damaged = await merged(unscreened);
  assert.match(damaged.pop(), /screening model failed.*tabcouncil model install/);
  assert.deepEqual(damaged, ['meaning', 2, [blocking]]);
  assert.match((await unscreened.run(['doctor'])).stdout, /warn +model: the screening model/);
  assert.equal((await unscreened.run(['model', 'install', '--json', '--from', modelFile('.')])).json.screen, 'installed');
  await unscreened.run(['model', 'remove']);
});

test('with the model, findings that have nothing to do with each other block nothing', async () => {
  const review = (...pairs) => findings('Read.', pairs.map(([location, detail]) => ({ severity: 'risk', location, detail })));
  world.site('gemini').reply(review(['read_config()', 'The file handle is never closed when parsing throws.'], ['', 'Passwords are hashed with MD5, which is too weak.']));
  world.site('deepseek').reply(review(['search.jsx:31', '关键词没有经过 URL 编码，输入 & 会被截断。'], ['', 'A typo in the port setting crashes the process.']));
  const seats = ['--perspective', 'correctness=gemini', '--perspective', 'security=deepseek'];
  const { result } = (await withModel(world.newHome()).run(['panel', 'main()', '--no-chair', '--json', ...seats])).json;
  assert.deepEqual([result.compared_by, result.issues.length, result.blocking_issues], ['meaning', 4, []]);
});

test('with the model, faults a few lines apart in one short file stay apart', async () => {
  const seats = Object.entries({
    'correctness=gemini': [[14, 'The file name from the form is joined to the storage folder, so ../ escapes it.'], [22, 'The handle is never closed when the write raises.']],
    'security=chatgpt': [[14, '未校验用户提供的文件名，可通过路径穿越写入任意目录。'], [5, 'The admin token is written into the source.']],
    'maintainability=qwen': [[22, 'Use a with block: an exception leaves the file open.']],
  }).flatMap(([seat, list]) => {
    world.site(seat.split('=')[1]).reply(findings('Read.', list.map(([line, detail]) => ({ severity: 'risk', location: `upload.py:${line}`, detail }))));
    return ['--perspective', seat];
  });
  const { result } = (await withModel(world.newHome()).run(['panel', 'upload()', '--no-chair', '--json', ...seats])).json;
  assert.deepEqual(result.issues.map(({ location, perspectives }) => [location, ...perspectives].join(' ')), [
    'upload.py:14 correctness security',
    'upload.py:22 correctness maintainability',
    'upload.py:5 security',
  ]);
});

test('a damaged model costs a run nothing but a warning, and is mended from a folder', async () => {
  const home = withModel(world.newHome());
  const weights = path.join(modelFolder(home), 'model.safetensors');
  fs.rmSync(weights);
  fs.copyFileSync(modelFile('model.safetensors'), weights);
  fs.truncateSync(weights, 400_000_000);
  const run = await arbitrate(home);
  assert.deepEqual([run.state, run.result.compared_by], ['done', 'words']);
  assert.match(run.warnings[0], /local model failed.*cut short.*tabcouncil model install/);
  assert.match((await home.run(['doctor'])).stdout, /warn +model: .* is damaged/);

  const wrong = await home.run(['model', 'install', '--from', home.dir]);
  assert.deepEqual([wrong.status, await status(home)], [1, 'damaged']);
  assert.match(wrong.stderr, /tokenizer\.json is missing/);
  // The screening model, which is whole, is kept.
  const mended = await home.run(['model', 'install', '--from', modelFile('.')]);
  assert.deepEqual([mended.status, mended.stderr.includes(SCREEN), await status(home)], [0, false, 'installed']);
  await home.run(['model', 'remove']);
});
