/** For the parsers of the config and of workflow files, which would read the same text in each process. */
export function remembering(parse) {
  const parsed = new Map();
  return (text, ...rest) => parsed.get(text) ?? parsed.set(text, parse(text, ...rest)).get(text);
}
