// The local model, which `./x` installs once for all tests.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

export const MODEL_FILES = ['tokenizer.json', 'model.safetensors'];

export function modelFile(name) {
  assert.ok(process.env.TEST_MODEL, 'run this through ./x, which installs the local model');
  return path.resolve(process.env.TEST_MODEL, name);
}

export const modelFolder = (home) => path.join(home.state, 'models/mdeberta-v3-base-mnli-xnli');

/** Gives a home the model, without copying it. */
export function withModel(home) {
  fs.mkdirSync(modelFolder(home), { recursive: true });
  for (const name of MODEL_FILES) fs.symlinkSync(modelFile(name), path.join(modelFolder(home), name));
  return home;
}
