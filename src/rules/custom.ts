import type { Node } from "web-tree-sitter";
import { remembered } from "../core/collections.ts";
import { linesOf } from "../core/diff.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { matcher } from "../core/paths.ts";
import type { RulesConfig } from "../core/rules-config.ts";
import { EXTENSIONS, type Grammar, grammarOf } from "../repo/grammars.ts";
import type { Report, Rule } from "./rule.ts";

type Custom = RulesConfig["custom"][number];

const MAX_QUERY_MS = 2000;

const reads = ({ language }: Custom, grammar: Grammar | undefined) =>
  grammar === language || (grammar === "tsx" && language === "typescript");

/** A user's tree-sitter query, as a rule. */
export function customRule(custom: Custom): Rule {
  const { id, message, severity, paths, language } = custom;
  return {
    title: message,
    severity,
    certain: true,
    everywhere: true,
    help: "",
    remedy: "",
    async inChange(change) {
      const [{ Query }, { withSyntax }] = await Promise.all([import("web-tree-sitter"), import("../repo/syntax.ts")]);
      const queries = new Map<Grammar, InstanceType<typeof Query>>();
      const compile = ({ tree }: Node, grammar: Grammar) => {
        try {
          const query = remembered(queries, grammar, () => new Query(tree.language, custom.query));
          if (query.captureNames.length === 0)
            throw new Error("It captures nothing. Put @match after the node to report");
          return query;
        } catch (error) {
          throw new UserError(
            `The query of the rule "${id}" in rules.custom is not valid for ${grammar}: ${messageOf(error)}.`,
          );
        }
      };
      const matchesIn = (root: Node, grammar: Grammar) => {
        const deadline = performance.now() + MAX_QUERY_MS;
        const matches = compile(root, grammar).matches(root, { progressCallback: () => performance.now() > deadline });
        if (performance.now() > deadline)
          throw new UserError(`The query of the rule "${id}" in rules.custom is too slow. Make it narrower.`);
        return matches.flatMap(({ captures }) => {
          const node = (captures.find(({ name }) => name === "match") ?? captures[0])?.node;
          return node ? [{ line: node.startPosition.row + 1, code: node.text }] : [];
        });
      };

      // A mistake shows at once, and not on the first change in that language.
      await withSyntax(`empty${EXTENSIONS[language][0]}`, "", compile);
      const isCovered = paths.length > 0 ? matcher(paths) : () => true;
      const reports: Report[] = [];
      const files = change.files.filter(({ path }) => reads(custom, grammarOf(path)) && isCovered(path));
      const texts = await Promise.all(
        files.map((file) => linesOf(file, "+").length > 0 && change.head.text(file.path)),
      );
      for (const [at, file] of files.entries()) {
        const added = new Set(change.newLines(file).map(({ line }) => line));
        const text = texts[at];
        const found = text ? await withSyntax(file.path, text, matchesIn) : [];
        reports.push(
          ...(found ?? [])
            .filter(({ line }) => added.has(line))
            .map((match) => ({ ...match, path: file.path, message: `This matches the repository's rule \`${id}\`.` })),
        );
      }
      for (const query of queries.values()) query.delete();
      return reports;
    },
  };
}
