// Faults in reading the answer.
import assert from 'node:assert/strict';
import { FIRST_SENTENCE, PAUSE_MS, keepsPartial, pressStop } from './trial.js';

const REASONING = 'First I weigh one thing.\n\nThen I weigh another.';
/** The format of its responses is not on record. */
const NO_DECODER = ['chatgpt/guest'];
const LIKE_ERRORS = { chatgpt: 'Unknown error', deepseek: 'The server is busy.' };

export const READING = [
  { name: 'one sentence, a silence with no stop control, then the rest', reply: { pauses: [{ at: FIRST_SENTENCE, ms: PAUSE_MS, quiet: true }] } },
  { name: 'a one-letter stub, a silence, then the real answer', reply: { stub: { text: 'I', ms: PAUSE_MS } } },
  { name: 'the action bar flashes up during a silence', reply: { pauses: [{ at: FIRST_SENTENCE, ms: PAUSE_MS, quiet: true, flash: true }] } },
  { name: 'a true one-word answer', reply: { text: 'Yes' } },
  { name: 'a long wait before the first word', reply: { startAfter: PAUSE_MS } },
  { name: 'the stop control goes before the text ends', reply: { pauses: [{ at: 0.9, ms: 1_500, quiet: true }], settleMs: 1_000 } },
  { name: 'the stop control stays after the end', only: ['minimax'], reply: { lingerMs: 600_000 } },
  {
    name: 'the request ends early and another carries the answer',
    only: ['chatgpt/new', 'chatgpt/old'],
    reply: { handoff: true, pauses: [{ at: FIRST_SENTENCE, ms: PAUSE_MS }] },
  },
  { name: 'the stream is closed halfway, and opened again', only: ['claude/new'], reply: { pauses: [{ at: FIRST_SENTENCE, reopen: true, ms: 300 }] } },
  { name: 'two drafts are offered', only: ['gemini'], reply: { drafts: true } },
  {
    name: 'the answer halts and offers Continue',
    only: ['deepseek'],
    reply: { pauses: [{ at: FIRST_SENTENCE, halt: true }] },
  },
  {
    name: 'an answer that quotes the wording of limits and errors',
    reply: { text: "Sites say \"You've reached your daily limit\", \"Something went wrong\" or \"Messages too frequent\".\n\nVerify you are human, they add." },
  },
  {
    name: 'reasoning is apart from the answer',
    not: ['chatgpt/guest'],
    page: { transport: 'unknown' },
    reply: { reasoning: REASONING, reasoningMs: 500, ms: 300 },
    then({ step }, { site }) {
      // ChatGPT's page folds its reasoning away, or has markup that no source gives, so there it need only stay out of the answer.
      if (site.name !== 'chatgpt') assert.ok(step.reasoning?.includes(REASONING), `reasoning: ${step.reasoning}`);
    },
  },
  {
    name: 'the reply to a follow-up is slow to begin',
    reply: { startAfter: PAUSE_MS / 2 },
    run: (trial) => trial.followUp(),
    then: (_result, { site }) => assert.equal(site.received[1].chat, site.received[0].chat),
  },
  {
    name: 'the reply to a follow-up never comes',
    reply: { startAfter: Infinity },
    run: (trial) => trial.withDeadline((flags) => trial.followUp(null, flags)),
    expect: 'timeout',
    then: ({ step }) => assert.equal(step.partial, null),
  },
  {
    name: 'the deadline passes halfway',
    reply: { pauses: [{ at: FIRST_SENTENCE, ms: Infinity }] },
    run: (trial) => trial.withDeadline((flags) => trial.ask(flags), ({ step }) => step.partial && step.url),
    expect: 'timeout',
    then: keepsPartial,
  },
  {
    name: 'the tab is closed halfway',
    run: (trial) => trial.askAndInterrupt((tab) => trial.world.chrome.closeTab(tab)),
    expect: 'browser_lost',
    then: keepsPartial,
  },
  {
    name: 'the connection drops halfway, and the page says nothing',
    // Its answers come on a stream that is not the turn's own.
    not: ['claude/new'],
    reply: { fail: 'cut', failAt: FIRST_SENTENCE },
    run: (trial) => trial.withDeadline((flags) => trial.ask(flags)),
    expect: ['site_error', 'timeout'],
  },
  {
    name: 'the model gives up after its progress notes',
    only: ['chatgpt/new'],
    reply: { reasoning: REASONING, reasoningMs: 300, fail: 'gave-up' },
    expect: 'site_error',
  },
  { name: 'an error shows while the stop control stays, and then goes', reply: { pauses: [{ at: FIRST_SENTENCE, ms: PAUSE_MS, glitch: true }] } },
  ...Object.entries(LIKE_ERRORS).flatMap(([site, text]) => [
    { name: `the answer is "${text}"`, only: [site], not: NO_DECODER, reply: { text } },
    {
      name: `the text is "${text}", and no response shows that it is an answer`,
      only: [site],
      page: { transport: 'unknown' },
      reply: { text },
      expect: 'site_error',
      then: ({ step }) => assert.equal(step.partial, text),
    },
  ]),
  ...['stopped', 'length'].map((ending) => ({
    name: ending === 'stopped' ? 'the answer is stopped from another device' : 'the answer ends at the length limit',
    // How the other sites' responses say so is not on record.
    only: ['chatgpt', 'claude/old', 'deepseek'],
    not: NO_DECODER,
    reply: { ending },
    expect: 'site_error',
    then: keepsPartial,
  })),
  { name: 'the page paints only while it is visible', page: { paintOnlyVisible: true }, reply: { ms: 500 } },
  {
    name: "the person presses the site's stop control halfway",
    run: (trial) => trial.askAndInterrupt((tab) => pressStop(trial.world, tab)),
    expect: 'site_error',
    then: keepsPartial,
  },
];
