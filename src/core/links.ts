const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:https?:\/\/[^/\s]+\/)?([\w.-]+\/[\w.-]+)?(?:#|\/issues\/)(\d{1,9})\b/gi;

/** The first issue of `repository` that a pull request's text would close. Templates hold examples in comments. */
export function linkedIssue(body: string, repository: string): number | undefined {
  const text = body.replace(/<!--.*?(-->|$)|```.*?(```|$)|`[^`\n]*`/gs, " ");
  const link = [...text.matchAll(CLOSES)].find(
    ([, named = repository]) => named.toLowerCase() === repository.toLowerCase(),
  );
  return link && Number(link[2]);
}
