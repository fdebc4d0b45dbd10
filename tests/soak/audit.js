// Checks the end of a soak against what the sites and the callers saw. Each check gives a list of problems.
import { median, repeat } from '../support/numbers.js';
import { answerFor, tokenOf } from './jobs.js';

/** How far a count may rise between the first and the last third of the samples and still be flat. */
const ALLOWED_GROWTH = { tabs: 4, descriptors: 12, residentMiB: 12 };
/** Under this, the soak would pass by failing. */
const MIN_ANSWERED_SHARE = 0.8;

const jobOf = (run) => Number(run.title.match(/job-(\d+)/)?.[1]);
const tally = (names) => names.reduce((counts, name) => ({ ...counts, [name]: (counts[name] ?? 0) + 1 }), {});
const show = (title, counts) => console.log(`${title}: ${Object.entries(counts).map(([name, count]) => `${name} ${count}`).join(', ')}`);

function wrongAnswers(run) {
  const tokenFor = ({ id, follows }) => `job-${jobOf(run)}-${run.kind === 'plan' ? id : follows ? 'reply' : 'ask'}`;
  return run.steps
    .filter((step) => step.answer !== (step.state === 'done' ? answerFor(step.provider_used, tokenFor(step)) : null))
    .map((step) => `wrong answer in run ${run.number}, step ${step.id}: ${JSON.stringify(step.answer)}`);
}

function doubleSends(received) {
  const seen = new Set();
  return received
    .map(({ site, text }) => `${site} received ${tokenOf(text)} twice`)
    .filter((problem) => seen.size === seen.add(problem).size);
}

function unaccounted(runs, jobs, received, receipts) {
  const ids = new Set(runs.map((run) => run.run_id));
  const numbers = runs.map(jobOf);
  return [
    ...jobs.filter(({ id }) => id && !ids.has(id)).map(({ id }) => `run ${id} is not stored`),
    ...numbers.filter((number, index) => numbers.indexOf(number) !== index).map((number) => `job ${number} has two runs`),
    ...received.filter(({ text }) => !numbers.includes(jobOf({ title: text }))).map(({ text }) => `${tokenOf(text)} was sent by no stored run`),
    ...runs.filter((run) => !receipts.includes(run.run_id)).map((run) => `run ${run.number} (${run.state}) has no receipt`),
  ];
}

function leaks(samples) {
  if (new Set(samples.map(({ pid }) => pid)).size > 1) return ['the host ended when nobody had killed it'];
  const third = Math.ceil(samples.length / 3);
  return Object.entries(ALLOWED_GROWTH).flatMap(([name, allowed]) => {
    const [early, late] = [samples.slice(0, third), samples.slice(-third)].map((some) => median(some.map((sample) => sample[name])));
    console.log(`${name}: ${early.toFixed(0)} early, ${late.toFixed(0)} late, ${Math.max(...samples.map((sample) => sample[name])).toFixed(0)} at most`);
    return late > early + allowed ? [`${name} grew from ${early} to ${late}`] : [];
  });
}

export async function audit({ home, sites }, jobs, chaos) {
  const listed = (await home.run(['list', '--json'])).json;
  const runs = await repeat(listed.length, async (index) => (await home.run(['wait', listed[index].run_id, '--json'])).json, 4);
  const steps = runs.flatMap((run) => run.steps).filter((step) => step.state !== 'cancelled');
  const answered = steps.filter((step) => step.state === 'done').length;
  show('jobs', tally(jobs.map(({ kind }) => kind)));
  show('mishaps', chaos.counts);
  show('runs', tally(runs.map(({ state }) => state)));
  show('attempts', tally(steps.flatMap(({ attempts }) => attempts.map(({ outcome }) => outcome))));
  console.log(`${answered} of ${steps.length} steps answered; the sites received ${sites.received.length} prompts`);
  return [
    ...runs.flatMap(wrongAnswers),
    ...doubleSends(sites.received),
    ...unaccounted(runs, jobs, sites.received, home.read('state/receipts.jsonl')),
    ...leaks(chaos.samples),
    ...(answered < MIN_ANSWERED_SHARE * steps.length ? ['too few steps were answered'] : []),
  ];
}
