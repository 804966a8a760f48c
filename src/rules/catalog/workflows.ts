import { lineFinder } from "../code/code.ts";
import type { Report, Rule } from "../rule.ts";

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$|(^|\/)action\.ya?ml$/;
/** The fields that anyone who can open an issue or a pull request writes. */
const UNTRUSTED =
  /github\.head_ref|github\.event\.[\w.*[\]]*\b(title|body|message|page_name|head_branch|display_title|head\.(ref|label)|(author|committer)\.(name|email)|head(\.repo|_repository)\.(description|default_branch|homepage))\b/;
const YIELDS_BOOLEAN = /(contains|startsWith|endsWith)\([^()]*\)|[\w.]+\s*[=!]=\s*('[^']*'|[\w.]+)/g;

async function injectionsIn(path: string, text = ""): Promise<Report[]> {
  if (!UNTRUSTED.test(text)) return [];
  const { isScalar, parseDocument, visit } = await import("yaml");
  const scripts: [start: number, end: number][] = [];
  const tainted = new Set<string>();
  visit(parseDocument(text), {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value) || !value.range) return;
      if (/^(run|script|inlineScript)$/.test(String(key.value))) scripts.push([value.range[0], value.range[1]]);
      else if (UNTRUSTED.test(String(value.value).replace(YIELDS_BOOLEAN, ""))) tainted.add(`env.${key.value}`);
    },
  });
  const lineAt = lineFinder(text);
  return scripts.flatMap(([start, end]) =>
    [...text.slice(start, end).matchAll(/\$\{\{(.{1,300}?)\}\}/g)].flatMap(({ index, 0: code, 1: expression = "" }) =>
      UNTRUSTED.test(expression.replace(YIELDS_BOOLEAN, "")) || tainted.has(expression.trim())
        ? [
            {
              path,
              line: lineAt(start + index),
              code,
              message: `\`${code}\` is pasted into the script before it runs, and an outsider writes it.`,
            },
          ]
        : [],
    ),
  );
}

export const workflowInjection: Rule = {
  title: "A workflow runs an outsider's text as script",
  cwe: 94,
  severity: "critical",
  certain: true,
  help: "A title, a body, a branch name or a commit message is expanded inside `run` or `script`, so whoever writes it can run commands with the job's token and secrets.",
  remedy: 'Put the expression in `env`, and read the variable in quotes, as `"$TITLE"`.',
  async inChange(change) {
    const workflows = change.files.filter(({ path }) => WORKFLOW.test(path));
    const reports = workflows.map(async (file) => {
      const found = await injectionsIn(file.path, await change.head.text(file.path));
      const old = found.length > 0 ? await injectionsIn(file.path, await change.base.text(file.path)) : [];
      const added = new Set(change.newLines(file).map(({ line }) => line));
      return found.filter(({ line, code }) =>
        added.has(line)
          ? found.length > old.length || !old.some((each) => each.code === code)
          : !old.some((each) => each.code === code),
      );
    });
    return (await Promise.all(reports)).flat();
  },
};
