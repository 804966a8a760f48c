import type { Config } from "./config.ts";
import { type ChangedFile, linesOf } from "./diff.ts";
import * as paths from "./paths.ts";
import type { ReviewRecord } from "./record.ts";

type Danger = ReviewRecord["danger"];

const dangerousPaths: [reason: string, matches: (path: string) => boolean][] = [
  ["workflows or CI settings", paths.isCiSetting],
  ["review policy", paths.isPolicy],
  ["package-manager settings", paths.isPackageManagerSetting],
  ["dependencies or scripts", (path) => paths.isManifest(path) || paths.isLockfile(path)],
  ["check settings", paths.isCheckSetting],
  ["migrations", paths.isMigration],
  ["credentials", paths.isCredential],
  ["infrastructure", paths.isInfrastructure],
  ["publishing", paths.isPublishing],
];

const SKIPS_A_TEST =
  /\.(skip|only|todo)\b|\bx(it|describe|test)\(|\bskip\s*:|\bxfail\b|\bt\.Skip|@(Disabled|Ignore)\b|#\[ignore/;

/** What a person must approve, whatever `merge.mode` says. The config can add to it and cannot take from it. */
export function findDanger(files: ChangedFile[], config: Config): Danger {
  const touched = [...new Set(files.flatMap(({ path, oldPath }) => [path, oldPath]))];
  const rules = [...dangerousPaths, ["listed in risk.danger", paths.matcher(config.risk.danger)] as const];
  const addsTests = files.some((file) => paths.isTest(file.path) && linesOf(file, "+").length > 0);
  const code = touched.filter((path) => !paths.isTest(path) && !paths.isProse(path));
  return [
    ...rules.map(([reason, matches]) => ({ reason, paths: touched.filter((path) => matches(path)) })),
    { reason: "tests edited, removed or skipped", paths: files.filter(weakensTests).map(({ oldPath }) => oldPath) },
    { reason: "code changed with no test", paths: addsTests ? [] : code },
    { reason: "content that no reviewer can read", paths: files.filter(isUnreadableCode).map(({ path }) => path) },
  ].filter((danger) => danger.paths.length > 0);
}

function weakensTests(file: ChangedFile): boolean {
  if (!paths.isTest(file.oldPath)) return false;
  return (
    file.status === "renamed" ||
    linesOf(file, "-").some(({ text }) => text.trim() && !/^\s*(import|from)\s|\brequire\(/.test(text)) ||
    linesOf(file, "+").some(({ text }) => SKIPS_A_TEST.test(text))
  );
}

function isUnreadableCode({ path, opaque }: ChangedFile): boolean {
  return (opaque !== undefined || paths.isGenerated(path)) && !paths.isProse(path);
}
