// Faults in the state of the site.
import assert from 'node:assert/strict';
import { FIRST_SENTENCE } from './trial.js';

const GUEST_SITES = ['gemini', 'chatgpt', 'qwen/qianwen'];
/** Both name `login` as the remedy. A guest's page always shows the sign-in marker, so there a dialog may be either. */
const NEEDS_PERSON = ['challenge', 'signed_out'];

const needsPerson = (reason) => ({ json }, { site }) =>
  assert.deepEqual(json.needs, [{ provider: site.name, reason, command: `tabcouncil login ${site.name}` }]);

const redesigned = (part) => [
  {
    name: `the ${part} is renamed`,
    page: { rename: [part] },
  },
  {
    name: `the ${part} is renamed, and healing is off`,
    // Elsewhere Enter still sends; and MiMo's editor has no name to lose.
    only: part === 'send' ? ['kimi'] : undefined,
    // A guest's page with no editor is just what a sign-in wall looks like.
    not: part === 'editor' ? ['mimo', 'chatgpt/guest'] : [],
    page: { rename: [part] },
    flags: ['--no-heal'],
    expect: 'page_changed',
    sent: part === 'answer' ? 'yes' : 'no',
    then: ({ attempt }) => assert.match(attempt.element, part === 'answer' ? /^(answer|assistant_turn)$/ : new RegExp(`^${part}$`)),
  },
];

export const STATE = [
  { name: 'a limit dialog covers the page', page: { limit: true }, expect: 'rate_limited', sent: 'no' },
  { name: 'a limit dialog follows the send', reply: { fail: 'limit-dialog' }, expect: 'rate_limited' },
  { name: 'a quota notice stands where the answer should be', reply: { fail: 'limit' }, expect: 'rate_limited' },
  { name: 'a shown answer is withdrawn', only: ['kimi'], reply: { fail: 'withdrawn', failAt: 0.9 }, expect: 'rate_limited' },
  { name: 'an error ends the answer halfway', reply: { fail: 'error', failAt: FIRST_SENTENCE, ms: 300 }, expect: 'site_error' },
  { name: 'the chat is full', only: ['chatgpt', 'claude', 'deepseek'], reply: { fail: 'full' }, expect: 'too_long' },
  { name: 'a refusal replaces the text so far', only: ['gemini', 'deepseek'], reply: { fail: 'refusal', failAt: 0.5, ms: 300 }, expect: 'refused' },
  { name: 'the person is signed out', page: { signedOut: true }, expect: 'signed_out', sent: 'no', then: needsPerson('signed_out') },
  { name: 'the session ends halfway', reply: { fail: 'signed-out', failAt: FIRST_SENTENCE, ms: 300 }, expect: 'signed_out' },
  { name: 'a guest is answered', only: GUEST_SITES, page: { guest: true } },
  { name: 'a guest has the first click on Send ignored', only: GUEST_SITES, page: { guest: true, ignoreSends: 1 } },
  { name: "a guest's editor mounts late", only: GUEST_SITES, page: { guest: true, mountMs: 3_000 }, fresh: true },
  { name: 'a human check replaces the chat', page: { challenge: true }, expect: 'challenge', sent: 'no', then: needsPerson('challenge') },
  { name: 'a human check comes halfway', reply: { fail: 'challenge', failAt: FIRST_SENTENCE, ms: 300 }, expect: 'challenge' },
  { name: 'an announcement closes on Escape', page: { announcement: true } },
  { name: 'an announcement will not close', page: { announcement: 'stuck' }, expect: NEEDS_PERSON, sent: 'no' },
  { name: 'new terms wait for consent', page: { announcement: 'terms' }, expect: NEEDS_PERSON, sent: 'no' },
  ...[true, 'connection'].map((down) => ({
    name: down === true ? 'the site gives 503' : 'the site drops the connection',
    page: { down },
    fresh: true,
    expect: 'site_error',
    sent: 'no',
  })),
  ...['zh-CN', 'zh-TW', 'ja', 'de', 'fi'].map((locale) => ({
    name: `the page is in ${locale}`,
    page: { locale },
    reply: { pauses: [{ at: FIRST_SENTENCE, ms: 700 }] },
  })),
  ...['editor', 'send', 'answer'].flatMap(redesigned),
];
