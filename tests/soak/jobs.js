// The work of the soak. Each prompt starts with a token, from which its answer and its fault follow.
import { PROVIDERS } from '../sites/index.js';
import { seededRandom } from '../support/numbers.js';

export const pick = (random, choices) => choices[Math.floor(random() * choices.length)];
export const tokenOf = (prompt) => prompt.match(/job-\d+-\w+/)?.[0];
export const answerFor = (site, token) => `${site} begins its answer to ${token}.\n\n\`\`\`js\nconst id = "${token}";\n\`\`\`\n\nAnd ${site} ends it.`;

const FAULT_SHARE = 0.12;
const FAULTS = [
  { fail: 'error', failAt: 0.5 },
  { fail: 'limit' },
  { fail: 'limit-dialog' },
  { showAfter: 1_500, keepDraft: true },
  { startAfter: 2_000 },
  { stub: { text: 'I', ms: 2_000 } },
  { pauses: [{ at: 0.3, ms: 1_500, quiet: true, flash: true }] },
  { reasoning: 'A thought that is no answer.', reasoningMs: 500 },
];

export function replyTo(site, prompt, seed) {
  const token = tokenOf(prompt);
  const random = seededRandom([...(site + token)].reduce((hash, char) => Math.imul(hash, 31) + char.charCodeAt(0), seed));
  return { text: answerFor(site, token), ms: 100 + random() * 500, ...(random() < FAULT_SHARE && pick(random, FAULTS)) };
}

/** Waits for a run, and asks again whenever the host is killed under the waiting command. */
async function finish(home, id) {
  for (;;) {
    const { stdout } = await home.run(['wait', id, '--json'], { timeout: 0 });
    const run = JSON.parse(stdout || '{}');
    if (run.state && !['queued', 'running'].includes(run.state)) return run;
  }
}

/** Runs a command, and gives the id of its run if it printed one. */
async function start(home, args) {
  const { stdout, stderr } = await home.run([...args, '--json'], { timeout: 0 });
  return (stderr + stdout).match(/ac-[0-9a-f]{12,}/)?.[0];
}

const ask = ({ home, token, site }, ...flags) => start(home, ['ask', `${token('ask')} Answer this.`, '--provider', site(), ...flags]);

const KINDS = {
  ask,
  background: (job) => ask(job, '--background'),
  plan({ home, token, site }) {
    const step = (id, inputs) => ({ id, primary: site(), depends_on: inputs, prompt: `${token(id)} Answer this.` });
    return start(home, ['run', JSON.stringify({ subtasks: [step('a', []), step('b', []), step('c', ['a', 'b'])] })]);
  },
  async reply(job) {
    const id = await ask(job);
    if (id && (await finish(job.home, id)).state === 'done') await start(job.home, ['reply', id, `${job.token('reply')} And then?`]);
    return id;
  },
  async stop(job) {
    const id = await ask(job, '--background');
    if (id) await job.home.run(['stop', id]);
    return id;
  },
};
const MIX = ['ask', 'ask', 'ask', 'ask', 'background', 'background', 'plan', 'reply', 'reply', 'stop'];

/** Does one job to its end. Gives its number and kind, and its run's id unless the host died before it gave one. */
export async function startJob(home, number, seed) {
  const random = seededRandom(seed * 1_000_003 + number);
  const kind = pick(random, MIX);
  const id = await KINDS[kind]({ home, token: (step) => `job-${number}-${step}`, site: () => pick(random, PROVIDERS) });
  if (id) await finish(home, id);
  return { number, kind, id };
}
