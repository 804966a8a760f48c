import { type DiffLine, linesOf } from "../../core/diff.ts";
import { isProse } from "../../core/paths.ts";
import { findSecrets } from "../../repo/secrets.ts";
import { isProductCode } from "../change.ts";
import { lineFinder } from "../code/code.ts";
import { words } from "../code/names.ts";
import type { Report, Rule } from "../rule.ts";

/** A password inside an address is often a placeholder or a local one, so it is judged like any other password. */
const DOUBTFUL_KINDS = ["basicauth", "database-connection-string"];
const SECRET_NAME =
  /\b(password|passwd|pwd|pass|passphrase|secret|token|credentials?|bearer|authorization|(api|access|private|signing|encryption|auth|secret|license|master) ?key|jwt sign|jwt encode|login|get connection|basic auth|hmac\w*)\b/;
const NOT_SECRET =
  /\b(public|publishable|site|hash|hashed|digest|checksum|sha\d*|id|name|header|url|uri|path|file|pattern|regex|format|type|prefix|label|field|alphabet|chars|charset|example|sample|dummy|fake|mock|test|placeholder|algorithm|alg|version|address|arn|ref)$/;
const PLACEHOLDER =
  /example|sample|dummy|fake|change.?(me|this|it)|placeholder|your|xxxx|\*\*\*|todo|redacted|insecure|test|\bdev\b|local|1234567|abcdef|\$\{|\{\{|#\{|%\(|^[<$%]\w+[>%]?$|^pk_|^\$2[aby]\$|^ENC[([]|:\/\//i;
const QUOTED = /(["'`])(?:Bearer |Basic |token )?(.*?)\1/g;
const UNQUOTED = /[=:]\s*()([^\s"'`]{8,200})\s*$/g;
const IN_ADDRESS = /:\/\/[^\s:/@]{0,100}:([^\s/]{8,200})@(?!localhost|127\.0\.0\.1)[\w-]+\./g;
/** Words joined as in a name, or a regular expression. */
const IS_CODE =
  /^[a-z]+\d{0,3}([_.:-][a-z]+([A-Z][a-z]+)*\d{0,3})+$|^[A-Z]+\d{0,3}(_[A-Z]+\d{0,3})+$|\s|\[.+\]|\|.+\||<\w+>|\\[wds]|^.{0,7}$/;
/** These set up services that last as long as one run. */
const THROWAWAY = /\.(example|sample|template|map)\b|compose[\w.-]*\.ya?ml$|^\.github\/workflows\//;
const SETTINGS_FILE = /\.(ya?ml|properties|ini|toml|conf|cfg|env)$|(^|\/)(\.env(\.prod\w*)?|Dockerfile)$/;

/** Names and paths are made of words. A secret keeps switching between letters, digits and signs. */
function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+|[^\w./:-]+/g) ?? [];
  return (
    /[A-Za-z]/.test(value) &&
    (/\d/.test(value) || runs.length > 7) &&
    runs.length >= 4 &&
    value.length / runs.length < 4 &&
    !PLACEHOLDER.test(value)
  );
}

/** A value that only its name and its look give away. */
function namedSecret(text: string, path: string): string | undefined {
  if (text.length > 500 || /^\s*(\/\/|#|\*)/.test(text)) return undefined;
  const inAddress = [...text.matchAll(IN_ADDRESS)].map(([, password = ""]) => password).find(looksRandom);
  if (inAddress || !/pass|pwd|secret|token|key|cred|auth|jwt|login|connection|hmac|bearer/i.test(text))
    return inAddress;
  const literals = [...text.matchAll(QUOTED), ...(SETTINGS_FILE.test(path) ? text.matchAll(UNQUOTED) : [])];
  return literals.find(({ index, 2: value = "" }) => {
    const name = words(text.slice(Math.max(0, index - 100), index));
    const isAssigned =
      /\b(password|secret|secret key)$/.test(name) &&
      /^(?=.*\d)(?=.*[a-z])[^./]{10,}$/i.test(value) &&
      !PLACEHOLDER.test(value);
    return (
      !IS_CODE.test(value) &&
      SECRET_NAME.test(name) &&
      (!NOT_SECRET.test(name) || /[)}], $/.test(text.slice(0, index))) &&
      !/\b(example|sample|dummy|fake|public)\b(?! static| final)/.test(name.replace(/example (com|org)/, "")) &&
      (looksRandom(value) || isAssigned)
    );
  })?.[2];
}

/** `isShown` marks tests and docs, which often hold made-up tokens of the right shape, and keys made for them. */
type AddedLine = DiffLine & { path: string; isShown: boolean };

/** One scan for the whole change, since each has a fixed cost. */
async function knownSecrets(added: AddedLine[]): Promise<Report[]> {
  const text = added.map((line) => line.text).join("\n");
  const lineAt = lineFinder(text);
  return (await findSecrets(text)).flatMap(({ kind, start, end }) => {
    const { path, line, isShown } = added[lineAt(start) - 1] as AddedLine;
    const code = text.slice(start, end);
    if (DOUBTFUL_KINDS.includes(kind) || (isShown && kind === "privatekey") || /([Xx])\1{5}|EXAMPLE/.test(code))
      return [];
    return {
      path,
      line,
      code,
      message: `This has the form of a secret (${kind}).`,
      severity: isShown ? "warning" : undefined,
    };
  });
}

function namedSecrets(added: AddedLine[]): Report[] {
  return added.flatMap(({ path, line, text, isShown }) => {
    const code = isShown ? undefined : namedSecret(text, path);
    const message = "This is named like a secret and looks like a real one.";
    return code && !THROWAWAY.test(path) ? { path, line, code, message, doubtful: true } : [];
  });
}

export const hardcodedSecret: Rule = {
  title: "A secret is committed",
  cwe: 798,
  severity: "critical",
  certain: true,
  help: "A token or key of a known format is added. A random-looking value under a name such as `password` is reported too, as uncertain. Anyone who can read the repository or its history can use it.",
  remedy: "Revoke it, and read the new one from the environment.",
  everywhere: true,
  async inChange({ files }) {
    const removed = files.flatMap((file) => linesOf(file, "-").map(({ text }) => text)).join("\n");
    const added = files.flatMap((file) => {
      const isShown = !isProductCode(file.path) || isProse(file.path);
      return linesOf(file, "+").map((line) => ({ ...line, path: file.path, isShown }));
    });
    return [...(await knownSecrets(added)), ...namedSecrets(added)].filter(({ code }) => !removed.includes(code));
  },
};
