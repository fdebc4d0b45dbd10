// One person's throw-away home folder, with tabcouncil on the path and the three agents pointed at the mock model.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, before } from 'node:test';
import { BINARY, ROOT, useWorld } from '../support/index.js';
import { MockModel } from './model.js';

const AGENTS = path.join(ROOT, '.cache/agents/node_modules/.bin');
/** Long enough for a first start on a busy machine. */
const AGENT_TIMEOUT_MS = 120_000;

/** The stand-in sites and the mock model, for a whole test file. */
export function useAgents(options) {
  assert.deepEqual(Object.keys(os.networkInterfaces()), ['lo'], 'the agents may run only where there is no network: use ./x agents');
  const world = useWorld(options);
  const model = new MockModel();
  before(() => model.start());
  after(() => model.close());
  return { world, model, newDesktop: (env) => new Desktop(world, model, env) };
}

class Desktop {
  /** `env` is what the person's shell sets, beside HOME and PATH. */
  constructor(world, model, env = () => ({})) {
    const home = (this.home = world.newHome());
    const { TABCOUNCIL_CACHE, TABCOUNCIL_CDP } = home.env;
    const bin = path.join(home.dir, 'bin');
    fs.mkdirSync(bin);
    fs.symlinkSync(BINARY, path.join(bin, 'tabcouncil'));
    fs.symlinkSync(process.execPath, path.join(bin, 'node'));
    home.env = { HOME: home.dir, PATH: [bin, AGENTS, '/usr/bin', '/bin'].join(':'), ...env(home.dir) };

    // The settings go in the home folder, where a person's are, since Codex passes no variable on.
    home.state = home.env.TABCOUNCIL_HOME ?? path.join(home.env.XDG_DATA_HOME ?? path.join(home.dir, '.local/share'), 'tabcouncil');
    home.write(path.join(home.state, 'config.toml'), `[chrome]\ncdp = "${TABCOUNCIL_CDP}"\n`);
    fs.mkdirSync(TABCOUNCIL_CACHE, { recursive: true });
    fs.symlinkSync(TABCOUNCIL_CACHE, path.join(home.state, 'cache'));

    home.write('.codex/config.toml', `model = "mock"
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
request_max_retries = 0
stream_max_retries = 0
`);
    home.write('.claude/settings.json', { env: { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'mock', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' } });
    home.write('.config/opencode/opencode.json', {
      model: 'mock/mock',
      autoupdate: false,
      provider: { mock: { npm: '@ai-sdk/anthropic', options: { baseURL: `${model.url}/v1`, apiKey: 'mock' }, models: { mock: {} } } },
    });
  }

  /** Makes a folder in the home folder, and gives its path. */
  project(name, { git = true } = {}) {
    const folder = path.join(this.home.dir, name);
    fs.mkdirSync(folder, { recursive: true });
    if (git) execFileSync('git', ['init', '-q'], { cwd: folder, env: this.home.env });
    return folder;
  }

  /** Starts an agent, with its standard input open. */
  spawn(cwd, program, ...args) {
    return this.home.spawn(args, { program, cwd, timeout: AGENT_TIMEOUT_MS });
  }

  /** Runs an agent or tabcouncil, which must succeed, and gives its standard output. */
  async run(cwd, program, ...args) {
    const { status, stdout, stderr } = await this.home.run(args, { program, cwd, timeout: AGENT_TIMEOUT_MS });
    assert.equal(status, 0, `${program} ${args.join(' ')}\n${stdout}\n${stderr}`);
    return stdout;
  }

  /** Checks that an agent's text has the answer, and a receipt that the person's own terminal finds genuine. */
  async assertAnswered(text, answer) {
    assert.ok(text.includes(answer), text);
    const [receipt] = text.match(/\[receipt\] AGENTCHAT_RUN .*"exit":0.*/) ?? assert.fail(`no receipt in: ${text}`);
    assert.equal((await this.home.run(['verify', receipt, '--json'])).json.genuine, true);
  }
}
