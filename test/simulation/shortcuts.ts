/** For slow, pure functions that each simulated process would call with the same text. */
export function remembering(compute) {
  const known = new Map();
  return (...args) => {
    const key = args.join();
    return known.get(key) ?? known.set(key, compute(...args)).get(key);
  };
}
