// One fault on one site: ways to ask, and what must hold whatever the fault is.
import assert from 'node:assert/strict';
import { Terminal } from '../../support/terminal.js';
import { until } from '../../support/wait.js';

export const WHOLE_TABLE = process.env.FAULTS === 'all';
/** How long a site stalls: long enough to be mistaken for the end of an answer, and shorter in CI to save time. */
export const PAUSE_MS = WHOLE_TABLE ? 20_000 : 2_500;
const ANSWER = 'The first sentence stands alone.\n\nThe second paragraph holds the substance of the answer.\n\nThe last one ends it.';
/** A position just after the first sentence. */
export const FIRST_SENTENCE = ANSWER.indexOf('\n');

/** Ends a step that hangs, well after the longest stall. */
const STEP_TIMEOUT = ['--step-timeout', WHOLE_TABLE ? '90s' : '60s'];

let prompts = 0;
const describe = (result) => JSON.stringify(result.step ?? result.json, null, 1);

/** With the page gone, a partial answer is plain text, so its blank lines may differ. */
export function keepsPartial({ step }, { arrival }) {
  const words = (text) => text.replace(/\s+/g, ' ');
  assert.ok(step.partial && words(ANSWER).startsWith(words(step.partial)), `partial: ${step.partial}`);
  assert.ok(step.url?.includes(arrival.chat), `url: ${step.url}`);
}

/** Clicks the site's own stop control, as the person would. */
export const pressStop = (world, tab) => world.chrome.evaluate(tab, 'stopControl.click()');

export class Trial {
  constructor(world, site) {
    this.world = world;
    this.site = site.reply(ANSWER);
  }

  /** Sets the `page` and `reply`, asks (or calls `run`), and checks the outcome to `expect`. `then` checks the rest. */
  async check({ page = {}, fresh, reply, flags, prompt, expect = 'answered', sent = 'yes', run, then }) {
    await this.site.set(page);
    if (fresh) await this.closeTabs();
    if (reply) this.site.reply({ text: ANSWER, ...reply });
    const result = await (run ? run(this) : this.ask(flags, prompt));
    if (expect === 'answered') this.answered(result);
    else this.failed(result, expect, sent);
    await then?.(result, this);
    const texts = this.site.received.map(({ text }) => text);
    assert.equal(new Set(texts).size, texts.length, 'a prompt was received twice');
    assert.deepEqual(this.site.touched, []);
  }

  newPrompt(body = '') {
    return (this.prompt = `Question ${++prompts}: what is the whole answer?${body}`);
  }

  ask(flags = [], body = '') {
    return this.world.ask(this.site.name, this.newPrompt(body), flags.includes('--step-timeout') ? flags : [...flags, ...STEP_TIMEOUT]);
  }

  /** Asks, and then follows up in the same chat. `between` runs after the first answer. */
  async followUp(between, flags = []) {
    this.site.once('This is the earlier answer, which is stale.');
    const first = await this.ask();
    this.answered(first);
    await between?.();
    return this.world.home.step(['reply', first.json.run_id, this.newPrompt(), ...flags]);
  }

  /** Holds the reply halfway, and calls `interrupt` with its tab once a terminal shows that some of it has been read. */
  async askAndInterrupt(interrupt) {
    const { chrome, home } = this.world;
    this.site.hold();
    const terminal = new Terminal(home, ['ask', this.newPrompt(), '--provider', this.site.name, '--only', ...STEP_TIMEOUT]);
    const [run] = await terminal.shows(/ac-[0-9a-f]+/);
    await terminal.shows(/writing/);
    const tab = await until(async () => (await chrome.tabsAt(this.arrival.chat))[0]);
    await interrupt(tab);
    await terminal.done;
    return home.step(['wait', run]);
  }

  /** On a busy machine a short deadline can pass too soon, so it grows until the run got `farEnough`. */
  async withDeadline(ask, farEnough = ({ attempt }) => attempt.sent === 'yes') {
    for (let seconds = 3; ; seconds *= 3) {
      const result = await ask(['--step-timeout', `${seconds}s`]);
      if (result.attempt.outcome !== 'timeout' || farEnough(result) || seconds > 60) return result;
    }
  }

  /** Closes this site's tabs, so that the next prompt has to load a page. */
  async closeTabs() {
    const { chrome } = this.world;
    const tabs = await Promise.all(this.site.entry.hosts.map((host) => chrome.tabsAt(`//${host}/`)));
    await Promise.all(tabs.flat().map((tab) => chrome.closeTab(tab)));
  }

  get arrival() {
    return this.site.received.find(({ text }) => text.includes(this.prompt.slice(0, 20)));
  }

  answered(result) {
    assert.equal(result.status, 0, describe(result));
    assert.equal(this.arrival.text.trim(), this.prompt);
    assert.equal(result.step.answer, this.arrival.answer);
    assert.equal(result.attempt.sent, 'yes');
  }

  /** `outcomes` is one outcome, or a list where the evidence on a site allows several. */
  failed(result, outcomes, sent) {
    assert.equal(result.status, 2, describe(result));
    assert.ok([outcomes].flat().includes(result.attempt.outcome), describe(result));
    assert.equal(result.step.answer, null);
    assert.equal(result.step.trust, 'MISSING');
    assert.equal(Boolean(this.arrival), sent === 'yes', describe(result));
    // `unknown` is always allowed; a wrong `yes` or `no` never is.
    assert.ok([sent, 'unknown'].includes(result.attempt.sent), describe(result));
  }
}
