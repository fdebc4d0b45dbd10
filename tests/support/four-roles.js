// The example plan, and what the stand-ins answer to it.
import path from 'node:path';
import { ROOT } from './home.js';
import { ARBITER, ruling } from './judge.js';

export const FOUR_ROLES = path.join(ROOT, 'examples/four-roles.json');

export const FOUR_ANSWERS = {
  kimi: `- SQLite allows one writer at a time; in WAL mode, readers do not block it.
- PostgreSQL serves many writers at once, and has streaming replication built in.
- SQLite is backed up as one file, and needs no server to run.`,
  gemini: `At 50 writes a second, a single writer is idle most of the time, so **load does not decide this**.

What decides it is the number of machines. SQLite ties the service to one host, while PostgreSQL costs a small team upkeep that it may not need yet.`,
  qwen: `I checked the three claims and found no errors.

- One writer at a time is confirmed. Source: [Write-Ahead Logging](https://www.sqlite.org/wal.html).
- Streaming replication is confirmed. Source: [the PostgreSQL manual](https://www.postgresql.org/docs/current/warm-standby.html).`,
  chatgpt: `## Recommendation

Start with SQLite in WAL mode: one writer at a time is enough for this load, and there is no server to run.

Move to PostgreSQL, which has streaming replication, when the service needs a second host.`,
};

export function scriptFourRoles(world, ms) {
  for (const [site, text] of Object.entries(FOUR_ANSWERS)) world.site(site).reply({ text, ms }).when(ARBITER, { text: ruling(), ms });
}
