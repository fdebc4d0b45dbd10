// Arithmetic for the benchmarks and the soak.

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** Calls `work` with 0 to `count` - 1, `width` calls at a time, and gives the results in order. */
export async function repeat(count, work, width = 1) {
  const results = [];
  let next = 0;
  await Promise.all(Array.from({ length: width }, async (_, worker) => {
    while (next < count) {
      const index = next++;
      results[index] = await work(index, worker);
    }
  }));
  return results;
}

/** A source of numbers in [0, 1) that depends only on its seed. */
export function seededRandom(seed) {
  let state = seed >>> 0;
  return () => {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}
