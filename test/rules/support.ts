// Runs the rules over real git objects, and scores them against labelled cases. The benchmarks use it too.
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { linesOf } from "../../src/core/diff.ts";
import { parseConfig } from "../../src/core/parse-config.ts";
import { isGenerated, isLockfile } from "../../src/core/paths.ts";
import { readChange } from "../../src/repo/change.ts";
import { commitFiles } from "../../src/repo/tree.ts";
import { runRules } from "../../src/rules/rules.ts";

export const CASES = path.resolve(import.meta.dirname, "../../fixtures/rules");

function madeUp(seed, length, alphabet = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789") {
  const bytes = createHash("shake256", { outputLength: length }).update(seed).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

const SECRETS = {
  github: () => `ghp_${madeUp("github", 36)}`,
  stripe: () => `sk_live_${madeUp("stripe", 24)}`,
  google: () => `AIza${madeUp("google", 35)}`,
  slack: () => `xoxb-${madeUp("team", 12, "123456789")}-${madeUp("bot", 12, "123456789")}-${madeUp("slack", 24)}`,
  aws: () => madeUp("aws", 40),
  password: () => madeUp("password", 18),
};

/** Fixtures hold `{{secret:KIND}}`, so that no scanner takes the repository for a leak. */
function withSecrets(text) {
  return text.replace(/\{\{secret:([\w-]+)\}\}/g, (_, kind) => (SECRETS[kind] ?? SECRETS.password)());
}

function commitCommand(branch, files) {
  const entries = Object.entries(files).map(([name, content]) => {
    if (content === null) return `D ${name}\n`;
    const text = withSecrets(content);
    return `M 100644 inline ${name}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  });
  return `commit refs/heads/${branch}\ncommitter maintainer <maintainer@example.com> 0 +0000\ndata 0\n${entries.join("")}\n`;
}

/** Commits each change in one throwaway repository, on a branch that is named by its position. */
export async function withRepository(changes, use) {
  const dir = mkdtempSync(path.join(tmpdir(), "pullproof-rules-"));
  try {
    const input = changes.map(({ base = {}, head }, at) => commitCommand(at, base) + commitCommand(at, head)).join("");
    await execa("git", ["init", "--template=", dir]);
    await execa("git", ["fast-import"], { cwd: dir, input });
    return await use({ dir });
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Calls `use` with what `runRules` takes for each change. */
export const withChanges = (changes, use) =>
  withRepository(changes, async (repo) => {
    const results = [];
    for (const [at, { config = "", imported }] of changes.entries())
      results.push(await use({ ...(await readInput(repo, `${at}~`, `${at}`, config)), imported }));
    return results;
  });

/** A commit as a review sees it, with lockfiles and generated files skipped. */
export async function readCommit(repo, head) {
  const input = await readInput(repo, `${head}~`, head);
  const skipped = new Set(input.files.map(({ path }) => path).filter((name) => isLockfile(name) || isGenerated(name)));
  const lines = input.files
    .filter(({ path }) => !skipped.has(path))
    .flatMap((file) => [...linesOf(file, "+"), ...linesOf(file, "-")]).length;
  return { ...input, skipped, lines };
}

async function readInput(repo, base, head, config = "") {
  return {
    files: await readChange(repo, base, head),
    skipped: new Set(),
    head: commitFiles(repo, head),
    config: parseConfig(config, "pullproof.yml"),
  };
}

export async function check(change) {
  const [result] = await withChanges([change], runRules);
  return result;
}

export const placeOf = ({ category, path, line }) => `${category} ${path}:${line}`;

/** The findings of a change, each as `rule path:line`. */
export const found = async (change) => (await check(change)).findings.map(placeOf);

export function readCases(folder) {
  return readdirSync(folder)
    .filter((name) => /\.ya?ml$/.test(name))
    .flatMap((name) => parse(readFileSync(path.join(folder, name), "utf8")));
}

/** These two report a fact about any change to a manifest, which no case is labelled for. */
const UNLABELLED = ["new-dependency", "stale-lockfile"];

/** A hit has the right rule and path, within three lines. A clean case must have no finding at all. */
export async function score(cases) {
  const results = await withChanges(cases, runRules);
  return cases.map(({ id, expect }, at) => {
    const findings = results[at].findings.filter(({ category }) => !UNLABELLED.includes(category));
    const matches = (wanted, finding) =>
      wanted.category === finding.category && wanted.path === finding.path && Math.abs(wanted.line - finding.line) <= 3;
    return {
      id,
      expected: expect.length,
      missed: expect.filter((wanted) => !findings.some((finding) => matches(wanted, finding))).map(placeOf),
      extra: findings.filter((finding) => !expect.some((wanted) => matches(wanted, finding))).map(placeOf),
    };
  });
}
