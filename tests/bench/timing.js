// Times one command, and divides its wall time between the sites and us.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ARBITER } from '../support/judge.js';
import { sum } from '../support/numbers.js';

/** A short answer, so that our own time is not lost in the site's. */
export const ANSWER_MS = 2_000;
/** Between two samples, as between a person's prompts: the host gets its tabs ready again in that time. */
export const pauseBetweenSamples = (tabs = 1) => sleep(1_000 + 500 * tabs);

/** Adds `started`, `ended`, `wall` and the prompts that the sites `received` meanwhile to what `command` gives. */
export async function timed(world, command, status = 0) {
  const started = Date.now();
  const result = await command();
  const ended = Date.now();
  assert.equal(result.status, status, result.stdout.slice(0, 4000) + result.stderr.slice(-4000));
  return Object.assign(result, { started, ended, wall: ended - started, received: world.sites.received.filter(({ startedAt }) => startedAt >= started) });
}

export const siteMs = ({ startedAt, endedAt }) => endedAt - startedAt;

const isJudging = ({ text }) => text.includes(ARBITER);
const judgeMs = (received) => sum(received.filter(isJudging).map(siteMs));

/** The sites' own time on the longest chain of a plan whose steps are in order and each on a site of their own, and then its judge's. */
export function criticalMs(steps, received) {
  const ends = new Map();
  for (const { id, primary, depends_on: inputs = [] } of steps) {
    const prompts = received.filter((prompt) => prompt.site === primary && !isJudging(prompt));
    assert.equal(prompts.length, 1, `${primary} received ${prompts.length} prompts`);
    ends.set(id, Math.max(0, ...inputs.map((input) => ends.get(input))) + siteMs(prompts[0]));
  }
  return Math.max(...ends.values()) + judgeMs(received);
}

/** Our time along the chain of steps that really ended last, by phase. */
export function ourShare({ json: { steps }, received, started, ended }) {
  const endOf = ({ attempts }) => attempts.at(-1).started_at + attempts.at(-1).ms;
  const latest = (some) => some.toSorted((a, b) => endOf(a) - endOf(b)).at(-1);
  const chain = [];
  for (let step = latest(steps); step; step = latest(steps.filter(({ id }) => step.depends_on.includes(id)))) chain.unshift(step);

  const attempts = chain.map((step) => ({ ...step.attempts.at(-1), end: endOf(step), prompt: received.find(({ site }) => site === step.provider_used) }));
  const total = (value) => sum(attempts.map(value));
  const phase = (name) => total(({ timings }) => timings[name] ?? 0);
  const share = {
    start: attempts[0].started_at - started,
    connect: phase('connect'),
    'page load': phase('load'),
    entry: total(({ prompt, started_at: start }) => prompt.startedAt - start) - phase('connect') - phase('load'),
    'end detection': total(({ prompt, end }) => end - prompt.endedAt) - phase('extraction'),
    extraction: phase('extraction'),
    'judge and exit': ended - attempts.at(-1).end - judgeMs(received),
  };
  return { ...share, 'between steps': ended - started - total(({ prompt }) => siteMs(prompt)) - judgeMs(received) - sum(Object.values(share)) };
}
