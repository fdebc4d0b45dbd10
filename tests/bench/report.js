// Prints one figure of a benchmark: `{ name, unit, samples, target?, split? }`.
import { median } from '../support/numbers.js';

const format = (value, unit) => (unit === '×' ? value.toFixed(2) : value.toFixed(Math.abs(value) < 10 ? 1 : 0));

export function printRow({ name, unit, samples, target, split }) {
  const middle = median(samples);
  const range = samples.length > 1 ? ` (${format(Math.min(...samples), unit)} to ${format(Math.max(...samples), unit)}, n=${samples.length})` : '';
  const verdict = target === undefined ? '' : `  target ${target}: ${middle <= target ? 'met' : 'MISSED'}`;
  console.log(`  ${name.padEnd(44)} ${format(middle, unit)}${unit === '×' ? '' : ' '}${unit}${range}${verdict}`);
  if (!split) return;
  const phases = [...new Set(split.flatMap(Object.keys))];
  console.log(`    our share in ms: ${phases.map((phase) => `${phase} ${Math.round(median(split.map((each) => each[phase] ?? 0)))}`).join(', ')}`);
}
