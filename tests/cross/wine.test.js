// What only the Windows build does. `./x cross` runs it under Wine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { ROOT, useWorld } from '../support/index.js';

const world = useWorld({ browser: false });

test("the host leaves its caller's job, and still starts in one that it may not leave", async () => {
  const inJob = path.join(world.folder, 'in-job.exe');
  execFileSync('x86_64-w64-mingw32-gcc', ['-o', inJob, path.join(ROOT, 'tests/cross/in-job.c')]);
  const list = (job) => world.run([job, `"Z:${process.env.TEST_WINE_BINARY}" list`], { env: { TEST_WINE_BINARY: inJob } });
  assert.equal((await list('open')).status, 0);
  assert.ok(await world.home.hostPid());
  await world.home.stopHost();
  assert.equal((await list('closed')).status, 0);
});

test('a new home folder is local, and a roaming one stays in use', async () => {
  const home = world.newHome({ env: { TABCOUNCIL_HOME: undefined } });
  const located = async () => {
    await home.run(['list']);
    const { json } = await home.run(['host', 'status', '--json']);
    await home.stopHost();
    return json.home;
  };
  assert.match(await located(), /\\AppData\\Local\\tabcouncil$/);
  const data = path.join(process.env.WINEPREFIX, 'drive_c/users', os.userInfo().username, 'AppData');
  fs.renameSync(path.join(data, 'Local/tabcouncil'), path.join(data, 'Roaming/tabcouncil'));
  assert.match(await located(), /\\AppData\\Roaming\\tabcouncil$/);
});
