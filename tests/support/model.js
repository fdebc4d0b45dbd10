// The local model, which `./x` installs once for all tests.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

const MODEL_FILES = ['tokenizer.json', 'model.safetensors'];
/** The screening model's folder, inside the other's. */
export const SCREEN = 'granite-embedding-107m-multilingual';

export function modelFile(name) {
  assert.ok(process.env.TEST_MODEL, 'run this through ./x, which installs the local model');
  return path.resolve(process.env.TEST_MODEL, name);
}

export const modelFolder = (home) => path.join(home.state, 'models/mdeberta-v3-base-mnli-xnli');

/** Gives a home the model, without copying it. */
export function withModel(home, { screen = true } = {}) {
  for (const folder of screen ? ['.', SCREEN] : ['.']) {
    fs.mkdirSync(path.join(modelFolder(home), folder), { recursive: true });
    for (const name of MODEL_FILES) fs.symlinkSync(modelFile(path.join(folder, name)), path.join(modelFolder(home), folder, name));
  }
  return home;
}
