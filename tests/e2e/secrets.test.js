// Secrets are masked in all that leaves, and `refine` puts them back.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PROVIDERS } from '../sites/index.js';
import { PASS, findings, replyTo } from '../support/any-role.js';
import { useWorld } from '../support/index.js';
import { ARBITER, CHAIR, WITH_JUDGE, ruling, verdict } from '../support/judge.js';
import { connectMcp } from '../support/mcp.js';
import { seededRandom } from '../support/numbers.js';

const world = useWorld();
const SEED = Number(process.env.SEED ?? 15);
const CHOSEN = ['deepseek', 'gemini', 'claude'];
const MASK = /\[masked:[\w-]+:[\w-]+\]/g;
/** It is in every secret that is planted, so one search finds any of them. */
const MARK = 'Zq7Xk';

const random = seededRandom(SEED);
const pick = (items) => items[Math.floor(random() * items.length)];
const randomSecret = (length) => MARK + Array.from({ length }, () => pick('abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ0123456789')).join('');
const FORMS = [
  () => `ghp_${randomSecret(31)}`,
  () => `sk-proj-${randomSecret(40)}`,
  () => `DB_PASSWORD=${randomSecret(6)}`,
  () => `{"apiKey": "${randomSecret(20)}"}`,
  () => `postgres://app:${randomSecret(8)}@db/main`,
  () => `Authorization: Bearer ${randomSecret(24)}`,
  () => `-----BEGIN PRIVATE KEY-----\n${randomSecret(59)}\n${randomSecret(59)}\n-----END PRIVATE KEY-----`,
];
const sentToSites = () => PROVIDERS.flatMap((name) => [...world.site(name).received, ...world.site(name).uploads]).map(({ text }) => text);

test(`no secret reaches a site, and nothing reaches a site that was not chosen (seed ${SEED})`, async (t) => {
  const home = world.newHome({ config: `chain = ${JSON.stringify(CHOSEN)}`, env: WITH_JUDGE });
  // Each input has a label, which must arrive, so that an input that was dropped does not pass as masked.
  const labels = [];
  const planted = (forms = FORMS) => `${labels[labels.push(`input-${labels.length}-here`) - 1]} has\n${pick(forms)()}\nin it`;
  const file = (name) => (home.write(name, planted()), name);
  const matched = () => (home.write(`src/${labels.length}.py`, planted(FORMS.slice(0, -1))), `src/${labels.length - 1}.*`);
  const utf16 = (name) => (home.write(name, Buffer.from(`\ufeff${planted()}`, 'utf16le')), name);
  const plan = () => ({
    subtasks: [
      { id: 'a', primary: 'qwen', prompt: planted(), files: [file('step.txt')] },
      { id: 'b', role: 'researcher', prompt: `Quote a key. ${planted()}` },
      { id: 'c', depends_on: ['a', 'b'], prompt: planted() },
    ],
  });
  const history = () => {
    const records = [{ type: 'session_meta', payload: { id: 'abc', cwd: home.dir } }, { type: 'event_msg', payload: { type: 'user_message', message: planted() } }];
    home.write('.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-abc.jsonl', records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    return 'codex';
  };
  const failsOnce = () => `test -e checked || { cat ${file('check.log')}; touch checked; exit 1; }`;

  let fault = null;
  const reply = (prompt) => {
    const failure = fault && { fail: fault };
    fault = null;
    if (failure) return failure;
    if (prompt.includes(ARBITER)) return ruling();
    if (prompt.includes(CHAIR)) return verdict('They agree on all that matters.');
    if (prompt.startsWith('Quote a key.')) return `Here is one, as it stands in the file:\n\n\`\`\`\n${planted()}\n\`\`\``;
    if (prompt.includes('"findings"')) return findings('A key is in the code.', [{ severity: 'risk', detail: 'A key is written in the code.', location: 'line 2' }]);
    return replyTo(prompt);
  };
  for (const name of PROVIDERS) world.site(name).reply(reply);

  const { call } = await connectMcp(t, home, { flags: ['--wait', '4m'] });
  const cli = async (...args) => {
    const { status, stdout, stderr } = await home.run(args, { input: planted() });
    assert.equal(status, 0, stdout + stderr);
    return stdout + stderr;
  };
  const mcp = async (tool, args) => {
    const { isError, text } = await call(tool, args);
    assert.ok(!isError, text);
    return text;
  };
  const two = ['correctness', 'security'];
  const runs = [
    () => cli('ask', planted(), '--provider', 'deepseek', '--file', file('.env'), '--file', matched(), '--attach', file('a.txt'), '--attach', utf16('b.txt')),
    () => mcp('ask', { prompt: planted(), file: [file('.env'), matched()], attach: [file('a.log')] }),
    () => cli('run', JSON.stringify(plan())),
    () => mcp('run', { plan: plan() }),
    () => cli('council', planted(), '--provider', 'deepseek', '--provider', 'gemini', '--review'),
    () => mcp('council', { prompt: `Quote a key. ${planted()}`, file: [file('.env')] }),
    () => cli('panel', file('a.diff'), ...two.flatMap((name) => ['--perspective', name])),
    () => mcp('panel', { input: planted(), perspective: two, no_chair: true }),
    () => cli('refine', planted(), '--spec', file('spec.md'), '--history', history(), '--check', failsOnce()),
    () => mcp('refine', { task: planted(), spec: [file('spec.md')], review_only: file('work.md') }),
    () => cli('task', planted(), '--foreground', ...['context', 'goal', 'constraint', 'format', 'done-when'].flatMap((flag) => [`--${flag}`, planted()])),
    () => mcp('task', { text: planted(), context: planted(), foreground: true }),
  ];
  for (const run of runs) {
    const before = world.sites.received.length;
    fault = pick(['error', 'cut']);
    assert.match(await run(), /masked \d+ likely secret/);
    const [failed, ...later] = world.sites.received.slice(before);
    assert.ok(failed.failed && later.some(({ site }) => site !== failed.site), `no fallback in ${run}`);
  }
  await cli('reply', '1', planted(), '--file', file('more.txt'));
  await mcp('reply', { run: 3, step: 'a', text: planted() });

  const sent = sentToSites().join('\n');
  assert.deepEqual(sent.split('\n').filter((line) => line.includes(MARK)), []);
  assert.ok(sent.includes(ARBITER) && sent.includes(CHAIR));
  assert.deepEqual(labels.filter((label) => !sent.includes(label)), []);
  const others = PROVIDERS.filter((name) => !CHOSEN.includes(name)).map((name) => world.site(name));
  assert.deepEqual(others.flatMap((site) => [...site.loads, ...site.uploads, ...site.received]), []);
});

test('the person is told what was masked and where, and --allow-secrets sends it for one command', async () => {
  const home = world.newHome();
  const env = `MODE=live\nDB_PASSWORD=${randomSecret(6)}\n`;
  home.write('.env', env);
  const args = ['ask', 'Check this', '--provider', 'deepseek', '--file', '.env', '--json'];
  const dry = (await home.run([...args, '--dry-run'])).json;
  assert.deepEqual(dry.warnings, ['masked 1 likely secret in `.env`: password (line 2)']);
  assert.match(dry.steps[0].prompt, /MODE=live\nDB_PASSWORD=\[masked:password:[\w-]+\]\n```$/);
  assert.deepEqual((await home.run([...args, '--allow-secrets'])).json.warnings, []);
  assert.deepEqual((await home.run(['reply', '1', env, '--json'])).json.warnings, ['masked 1 likely secret in the prompt: password']);
  assert.deepEqual(sentToSites().map((text) => text.includes(MARK)), [true, false]);
});

test('refine checks and writes the real values, which no site sees, also after a restart', async () => {
  const home = world.newHome();
  const [password, token] = [randomSecret(6), `ghp_${randomSecret(31)}`];
  home.write('app.py', `password = "${password}"\nlogin("${token}")\n`);
  const draft = ([first, second]) => `\`\`\`\nconnect("${first}", "${second}")\n\`\`\``;
  const masksOf = (prompt) => [...new Set(prompt.match(MASK))];
  const creator = world.site('gemini').once(draft(['[masked:password:1]', '']));
  creator.reply(() => draft(masksOf(creator.received[0].text)));
  world.site('deepseek').once(PASS.replace('PASS', 'FAILED')).reply(PASS);
  const check = ['--check', 'tee seen.py; test -e checked || { touch checked; exit 1; }', '--json'];
  const waiting = await home.run(['refine', 'Tidy it', '--creator', 'gemini', '--reviewer', 'deepseek', '--file', 'app.py', '--out', 'app.py', ...check]);
  assert.deepEqual(waiting.json.result.rounds.map((round) => round.judged_by), ['masks', 'check', 'review']);
  await home.killHost();
  assert.equal((await home.run(['reply', '1', 'Go on', ...check])).status, 0);
  const expected = `connect("${password}", "${token}")\n`;
  assert.deepEqual([home.read('seen.py'), home.read('app.py')], [expected, expected]);
  assert.deepEqual(sentToSites().filter((text) => text.includes(MARK)), []);
  assert.equal(creator.received.length, 4);
});
