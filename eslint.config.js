import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';

const IN_PAGE = ['host/src/**/*.js', 'tests/sites/client/**', 'tests/sites/skins/**'];

export default defineConfig([
  globalIgnores(['**/target', '.cache', 'dist']),
  {
    files: ['**/*.{js,jsx,mjs}'],
    extends: [js.configs.recommended],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-var': 'error',
      'prefer-const': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  { ignores: IN_PAGE, languageOptions: { globals: globals.nodeBuiltin } },
  { files: IN_PAGE.map((pattern) => [pattern, '**/*.{js,jsx}']), languageOptions: { globals: globals.browser } },
  {
    // These are joined into one script; tsc checks the names that they share.
    files: ['host/src/**/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local', argsIgnorePattern: '^_' }] },
  },
]);
