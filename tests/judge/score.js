// `./x score-judge`: has a judge answer the product's own prompts for the labelled cases, and scores what the product makes of that.
// The cases' answers come from stand-ins. Only the judge's prompts go to a real site.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { BINARY } from '../support/home.js';
import { sum } from '../support/numbers.js';
import { World } from '../support/world.js';
import { ANSWERING_SITES, CASES } from './cases.js';

const USAGE = `usage: ./x score-judge [PROVIDER] [--dir DIR] [--cases PATTERN] [--verbose]

  PROVIDER   The site that judges, in your own Chrome. It gets one prompt for each of the ${CASES.length} cases
  --dir      Keeps the prompts, replies and runs. A reply that is there is not asked for again. With no
             PROVIDER, answer DIR/prompts/NAME.txt in DIR/replies/NAME.txt by any means, and run this again
  --cases    Only those whose names match, such as plan-0 or council
  --verbose  Lists what was missed, and what was reported with no label`;

const options = { dir: { type: 'string' }, cases: { type: 'string', default: '' }, verbose: { type: 'boolean' }, help: { type: 'boolean' } };
const { values: flags, positionals: [provider] } = parseArgs({ options, allowPositionals: true });
const cases = CASES.filter(({ id }) => new RegExp(flags.cases).test(id));
if (flags.help || !(provider || flags.dir) || cases.length === 0) {
  console.log(USAGE);
  process.exit(flags.help ? 0 : 1);
}
const dir = path.resolve(flags.dir ?? fs.mkdtempSync(path.join(os.tmpdir(), 'tabcouncil-judge-')));
const file = (folder, id) => path.join(dir, folder, `${id}.txt`);
const read = (folder, id) => fs.readFileSync(file(folder, id), 'utf8');
const EMPTY_RULING = 'None.\n\n```json\n{"disputes": [], "dissent": [], "groups": [], "summary": "None."}\n```';

function write(folder, id, content) {
  fs.mkdirSync(path.join(dir, folder), { recursive: true });
  fs.writeFileSync(file(folder, id), content);
}

/** Runs a case with a judge that finds nothing, to learn its prompt. */
async function prepare(world, home, { id, answers, command, judgeStep }) {
  await world.reset();
  answers.forEach((answer, at) => world.site(ANSWERING_SITES[at]).once(answer).reply(EMPTY_RULING));
  const { status, json, stderr } = await home.run([...command, '--only', '--json']);
  assert.equal(status, 0, stderr);
  const [{ prompt }] = (await home.run(['show', json.run_id, judgeStep, '--json'])).json.steps;
  write('runs', id, json.run_id);
  write('prompts', id, prompt);
}

/** In the person's own home and Chrome. */
async function askRealSite(id) {
  const child = spawn(BINARY, ['ask', '-', '--provider', provider, '--only'], { stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(read('prompts', id));
  const [reply, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (status === 0) write('replies', id, reply);
  return status === 0;
}

/** The same run again, so that its answers are shuffled as they were in the prompt. */
async function score(world, home, { id, judgeStep, score: against }) {
  await world.reset();
  for (const site of ANSWERING_SITES) world.site(site).reply(read('replies', id));
  const { status, json, stderr } = await home.run(['resume', read('runs', id), '--redo', judgeStep, '--json']);
  assert.equal(status, 0, stderr);
  const { result } = json;
  const remarks = [result.compared_by !== 'judge' && 'the reply could not be read', result.judge?.dropped && `${result.judge.dropped} dropped`, ...(result.notes ?? [])];
  for (const remark of remarks.filter(Boolean)) console.log(`${id}: ${remark}`);
  return Object.entries(against(result)).map(([kind, tally]) => ({ id, kind, ...tally }));
}

function print(tallies) {
  for (const { id, kind, extra, missed } of flags.verbose ? tallies : []) {
    for (const entry of extra) console.log(`${id}, ${kind}, no label: ${JSON.stringify(entry)}`);
    for (const label of missed) console.log(`${id}, ${kind}, missed: ${JSON.stringify(label)}`);
  }
  const share = (wrong, all) => `${all - wrong} of ${all}`;
  console.log('\n| Kind | Precision | Recall |\n|---|---|---|');
  for (const kind of new Set(tallies.map((tally) => tally.kind))) {
    const total = (value) => sum(tallies.filter((tally) => tally.kind === kind).map(value));
    console.log(`| ${kind} | ${share(total((it) => it.extra.length), total((it) => it.reported))} | ${share(total((it) => it.missed.length), total((it) => it.labelled))} |`);
  }
}

const world = new World();
try {
  await world.start();
  const home = world.newHome({ env: { TABCOUNCIL_HOME: path.join(dir, 'state'), TABCOUNCIL_JUDGE: '1' } });
  const lacks = (folder) => ({ id }) => !fs.existsSync(file(folder, id));
  try {
    for (const one of cases.filter(lacks('prompts'))) await prepare(world, home, one);
    // A site that fails once, as at its limit, would fail the rest too.
    for (const { id } of provider ? cases.filter(lacks('replies')) : []) if (!(await askRealSite(id))) break;
    const tallies = [];
    for (const one of cases.filter((one) => !lacks('replies')(one))) tallies.push(...(await score(world, home, one)));
    if (tallies.length > 0) print(tallies);
  } finally {
    await home.stopHost();
  }
  const unanswered = cases.filter(lacks('replies')).length;
  console.log(`\n${cases.length - unanswered} of ${cases.length} cases have a reply.${unanswered ? ` To go on, run this again with --dir ${dir}` : ''}`);
  process.exitCode = provider && unanswered ? 2 : 0;
} finally {
  await world.close();
}
