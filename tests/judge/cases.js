// The labelled cases: how each is run on the stand-ins, and how the product's result is scored against its labels.
import fs from 'node:fs';
import path from 'node:path';
import { findings } from '../support/any-role.js';
import { ROOT } from '../support/home.js';

/** The stand-ins that give a case's answers. */
const SITES = ['gemini', 'chatgpt', 'qwen', 'mimo'];
const STEPS = [
  ['research', 'researcher', [], { en: 'Gather the facts.', zh: '请收集事实。' }],
  ['analyze', 'depth_reasoner', ['research'], { en: 'Analyse the options.', zh: '请分析各个方案。' }],
  ['verify', 'reviewer_retriever', ['research'], { en: 'Check the research.', zh: '请核查调研结果。' }],
  ['synthesize', 'creative_builder', ['research', 'analyze', 'verify'], { en: 'Write the final answer.', zh: '请写出最终答复。' }],
];

const read = (name) => fs.readFileSync(path.join(ROOT, `tests/labelled/${name}.jsonl`), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a quote has the labelled words, or is at least half of them. */
function quotes(entry, label) {
  const wanted = letters(label);
  return entry.quotes.map(({ text }) => letters(text)).some((text) => text.includes(wanted) || (wanted.includes(text) && text.length * 2 >= wanted.length));
}

function tally(entries, labels, fits) {
  const extra = entries.filter((entry) => !labels.some((label) => fits(entry, label)));
  const missed = labels.filter((label) => !entries.some((entry) => fits(entry, label)));
  return { reported: entries.length, labelled: labels.length, extra, missed };
}

const plan = (labels) => ({
  id: labels.id,
  judgeStep: 'judge',
  answers: STEPS.map(([id]) => labels[id]),
  command: ['run', JSON.stringify({ subtasks: STEPS.map(([id, role, inputs, prompt], at) => ({ id, role, depends_on: inputs, primary: SITES[at], prompt: prompt[labels.language] })) })],
  score: (result) => ({
    disputes: tally(result.disputes, labels.disputes, (entry, label) => Object.values(label).some((words) => quotes(entry, words))),
    conflicts: tally(result.conflicts, labels.conflicts, (entry, label) => Object.values(label).every((words) => quotes(entry, words))),
    // A gap that is a dropped dispute is labelled with the claim, and may as well quote the objection.
    gaps: tally(result.gaps, labels.gaps, (entry, label) => {
      const dropped = labels.disputes.filter(({ claim }) => claim.includes(label) || label.includes(claim));
      return [label, ...dropped.map(({ objection }) => objection)].some((words) => quotes(entry, words));
    }),
  }),
});

/** Every two findings of a group, as one text. */
const pairs = (groups) => groups.flatMap((group) => group.toSorted().flatMap((one, at, all) => all.slice(at + 1).map((other) => `${one} = ${other}`)));

function panel({ id, reviews }) {
  const all = Object.values(reviews).flat();
  const labelled = [...new Set(all.map(({ issue }) => issue))].map((issue) => all.filter((finding) => finding.issue === issue).map(({ detail }) => detail));
  return {
    id,
    judgeStep: 'chair',
    answers: Object.values(reviews).map((review) => findings('I read it.', review.map(({ location, detail }) => ({ severity: 'risk', location, detail })))),
    command: ['panel', 'The code under review.', ...Object.keys(reviews).flatMap((name, at) => ['--perspective', `${name}=${SITES[at]}`])],
    score({ issues }) {
      const merged = issues.map((issue) => [issue, ...issue.also].map(({ detail }) => detail));
      return { 'panel matches': tally(pairs(merged), pairs(labelled), (one, other) => one === other) };
    },
  };
}

const council = ({ id, question, answers, minority }) => ({
  id,
  judgeStep: 'chair',
  answers,
  command: ['council', question, ...answers.flatMap((_, at) => ['--provider', SITES[at]])],
  score({ dissent, unweighed }) {
    const weighed = SITES.slice(0, answers.length).filter((site) => !unweighed.includes(site));
    const dissenters = dissent.flatMap(({ steps }) => steps);
    const same = (one, other) => one === other;
    return {
      'minority under dissent': tally(dissenters.includes(SITES[minority]) ? [SITES[minority]] : [], [SITES[minority]], same),
      'members weighed': tally(weighed, SITES.slice(0, answers.length), same),
    };
  },
});

export const ANSWERING_SITES = SITES;
export const CASES = [...read('plans').map(plan), ...read('panels').map(panel), ...read('councils').map(council)];
