import type { Language } from "../code/code.ts";
import type { Piece } from "./pieces.ts";

const RESERVED = `import from as export default const let var require type def func function class async await return if else for in not and or is try
  except public private protected static final readonly new self this None null nil true false True False void end do`;
const KEYWORDS = new Set(RESERVED.split(/\s+/));
export const WORD = /[A-Za-z_]\w*/g;
const ASSIGNS = String.raw`\s*[-+|?]{0,2}=(?![=>~])`;
const GROWS = String.raw`\s*<<|\.(?:[aA]ppend|push|unshift|add|extend|concat|insert|[wW]rite)`;
const FIELD =
  /(?:(?:self|this)\.#?|@)(\w+)\b(?=[^=\n(]{0,200}(?<![!<>])=(?![=>~]))|(?:private|public|protected|readonly) (\w+)\s*[:?]/g;
/** Go's receivers go by any name. */
const GO_FIELD = new RegExp(String.raw`\.(\w+)(?=${ASSIGNS})`, "g");
const CHANGED = new RegExp(String.raw`\b(?<!\.)\w+\b(?=${ASSIGNS}|${GROWS})`, "g");
/** In Python, an assignment makes a new variable. */
const GROWN = new RegExp(String.raw`\b(?<!\.)\w+\b(?=${GROWS})`, "g");
const PYTHON_TARGETS =
  /\bimport\b\s*(\([^)]*|(.*\\\n)*.*)|\b(as|def|class) \w+|\bfor .* in\b|^[\w.]+(?=:)|^[\w, *()[\]]+=(?!=)|\b\w+(?= ?:?=(?!=))/gm;
const COMPOUND =
  /^(if|unless|try|begin|with|for|while|switch|case|match|\{|(\w+ )*(class|module|type|interface|enum|record|namespace) )/;
const BETWEEN_STATEMENTS = /(?<![-+*/%&|^=,.?\\([])\n(?=[\w@#$])/;
const TARGETS = /^(?:(?:for|with|import|from)\b.*|[^=]*=)/;

const wordsIn = (code = "") => code.match(WORD)?.filter((word) => !KEYWORDS.has(word)) ?? [];

/** What a function or class is called, or a statement declares, and perhaps more. */
export function declaredBy({ kind, heading, code }: Pick<Piece, "kind" | "heading" | "code">, language: Language) {
  if (kind !== "statement") {
    const words = wordsIn(heading.replace(/^func \([^)]*\)|\w+\.(?=\w)/g, "").split("(", 1)[0]);
    // A method's type stands before its name.
    return kind === "function" && language === "java" && !/^[^(]*[@=]/.test(heading) ? words.slice(-1) : words;
  }
  if (language === "python") return code.match(PYTHON_TARGETS)?.flatMap(wordsIn) ?? [];
  const target = COMPOUND.test(heading) ? undefined : /^[^=(]*(?==)/.exec(heading)?.[0];
  return wordsIn(target?.replace(/^([^{[,]*):.*/, "$1") ?? code);
}

export const fieldsSetBy = (code: string, language: Language) =>
  Array.from(code.matchAll(language === "go" ? GO_FIELD : FIELD), (match) => match[1] ?? match[2] ?? "");

/** Some are the function's own. */
export const variablesSetBy = (code: string, language: Language) =>
  code.match(language === "python" ? GROWN : CHANGED) ?? [];

/** The statements of a function that the values it gives these names can come from. */
export function originsIn({ heading, code }: Piece, names: string[]): string {
  const wanted = new Set(names);
  const origins = code
    .split(BETWEEN_STATEMENTS)
    .reverse()
    .filter((statement) => {
      const isOrigin = wordsIn(TARGETS.exec(statement)?.[0] ?? /^\w+(?=\.| <<)/.exec(statement)?.[0]).some((word) =>
        wanted.has(word),
      );
      if (isOrigin) for (const word of wordsIn(statement)) wanted.add(word);
      return isOrigin;
    });
  return [heading, ...origins].join("\n");
}
