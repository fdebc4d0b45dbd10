// Replies of a creator and a reviewer, and small projects for them to change.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const ROLES = ['--creator', 'gemini', '--reviewer', 'deepseek'];

export const fenced = (text, language = '') => `\`\`\`\`${language}\n${text}\n\`\`\`\``;
export const file = (name, text) => `FILE: \`${name}\`\n\n${fenced(text)}\n\n`;
export const edit = (name, search, replace) => file(name, `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`);

export const verdict = (conclusion, notes = 'None', escalation = 'None') =>
  Object.entries({ Conclusion: conclusion, 'Audit Notes': notes, 'Human Escalation': escalation, 'Next Step': 'Go on.', Evidence: 'Line 1' })
    .map(([heading, text]) => `**${heading}**\n\n${text}`)
    .join('\n\n');

/** A git repository in the home folder, with commands that run in it. */
export function newProject(home, files) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(home.dir, 'project-')));
  const write = (name, content) => {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  execFileSync('git', ['init'], { cwd: dir, env: home.env, stdio: 'pipe' });
  const run = (...args) => home.run(args, { cwd: dir });
  const read = (name, encoding = 'utf8') => fs.readFileSync(path.join(dir, name), encoding);
  const isOwnFile = (name) => name.split(path.sep)[0] !== '.git' && fs.statSync(path.join(dir, name)).isFile();
  return {
    dir,
    read,
    run,
    write,
    refine: (...flags) => run('refine', 'Make the change', '--json', ...ROLES, ...flags),
    /** Every file, with a character for each byte. */
    files: () => Object.fromEntries(fs.readdirSync(dir, { recursive: true }).filter(isOwnFile).map((name) => [name, read(name, 'latin1')])),
  };
}
