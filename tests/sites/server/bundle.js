// Bundles each skin with its editor library, once for each version of the sources.
import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { CATALOG } from './catalog.js';

const SITES = fileURLToPath(new URL('..', import.meta.url));
const ROOT = path.join(SITES, '../..');
const SKINS = [...new Set(Object.values(CATALOG).flatMap((entry) => Object.values(entry.layouts)))];

async function sourceHash() {
  const hash = createHash('sha256').update(await fs.readFile(path.join(ROOT, 'tests/package-lock.json')));
  for (const file of (await fs.readdir(SITES, { recursive: true })).sort()) {
    if (/\.jsx?$/.test(file)) hash.update(file).update(await fs.readFile(path.join(SITES, file)));
  }
  return hash.digest('hex').slice(0, 16);
}

async function build(cacheFile) {
  const esbuild = await import('esbuild');
  const { outputFiles } = await esbuild.build({
    entryPoints: SKINS.map((skin) => path.join(SITES, 'skins', `${skin}.jsx`)),
    outdir: 'skins',
    write: false,
    bundle: true,
    minify: true,
    jsxFactory: 'h',
    jsxFragment: 'Fragment',
    inject: [path.join(SITES, 'client/jsx.js')],
    tsconfigRaw: {},
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  await esbuild.stop();
  const bundles = Object.fromEntries(outputFiles.map((file) => [path.basename(file.path, '.js'), file.text]));
  // Written under another name first, because test files may start side by side.
  await fs.mkdir(path.dirname(cacheFile), { recursive: true });
  await fs.writeFile(`${cacheFile}.${process.pid}`, JSON.stringify(bundles));
  await fs.rename(`${cacheFile}.${process.pid}`, cacheFile);
  return bundles;
}

/** Returns the script of each skin, by name. */
export async function loadBundles() {
  const cacheFile = path.join(ROOT, '.cache/sites', `${await sourceHash()}.json`);
  return fs.readFile(cacheFile, 'utf8').then(JSON.parse, () => build(cacheFile));
}
