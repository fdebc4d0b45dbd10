// Builds the plugins that tests drop into a host: those in tests/guests/examples, and the Rust ones in examples/plugins.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './home.js';

const run = promisify(execFile);
const EXAMPLES = ['estimator'];
export const WASM_BUILD = ['build', '--target', 'wasm32-wasip2', '--profile', 'plugin'];

/** Runs cargo in the build folder of the embedded plugins, where the SDK's dependencies are already compiled. */
export async function guestCargo(args, cwd = ROOT) {
  const { stdout } = await run('cargo', ['metadata', '--no-deps', '--format-version=1'], { cwd: ROOT });
  const CARGO_BUILD_BUILD_DIR = path.join(JSON.parse(stdout).build_directory, 'guests');
  const { RUSTFLAGS: _forTheHost, CARGO_TARGET_DIR: _elsewhere, ...env } = process.env;
  return run('cargo', args, { cwd, env: { ...env, CARGO_BUILD_BUILD_DIR } });
}

let built;

/** The path of a compiled plugin. `deepseek_fix` reads the DeepSeek stand-in under `rename: ['answer']`. */
export async function guest(name) {
  const target = path.join(ROOT, '.cache/guests');
  const packages = ['test-guests', ...EXAMPLES].flatMap((name) => ['-p', name]);
  await (built ??= guestCargo([...WASM_BUILD, '--locked', '--lib', '--examples', '--target-dir', target, ...packages]));
  return path.join(target, 'wasm32-wasip2/plugin', EXAMPLES.includes(name) ? '' : 'examples', `${name}.wasm`);
}
