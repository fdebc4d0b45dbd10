// `./x demo`: the four-role plan, through the real binary and a real Chromium, on stand-in sites.
import { FOUR_ROLES, scriptFourRoles } from './support/four-roles.js';
import { WITH_JUDGE } from './support/judge.js';
import { World } from './support/world.js';

/** Long enough to watch each step stream. */
const ANSWER_MS = 2_000;

console.error('This demo uses stand-in sites on this machine, with scripted answers. No real site or account is involved.\n');
const world = new World();
try {
  await world.start();
  scriptFourRoles(world, ANSWER_MS);
  process.exitCode = await world.newHome({ env: WITH_JUDGE }).show(['run', FOUR_ROLES, ...process.argv.slice(2)]);
} finally {
  await world.close();
}
