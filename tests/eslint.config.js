// `npm run lint` passes this with `--config` from the repository's root, so its patterns start there.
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
    files: ['host/src/**/*.js'],
    languageOptions: { globals: { tabcouncilPush: 'readonly' } },
    rules: {
      // host/src/chat/script/link.rs reads lines, and makes each module a plain function.
      'no-restricted-syntax': [
        'error',
        { selector: 'TemplateElement[value.raw=/\\n/]', message: 'The linker does not support template text that spans lines.' },
        { selector: ':matches(AwaitExpression, ForOfStatement[await=true]):not(:function *)', message: 'The linker does not support await outside a function.' },
      ],
    },
  },
]);
