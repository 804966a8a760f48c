import { byLanguage, type Language } from "../code/code.ts";
import type { Piece } from "./pieces.ts";

/** One language's keyword is another's name, as `type` and `from` often are. */
const RESERVED: Record<Language, string> = {
  javascript: `import export default const let var require function class async await return for in try public private protected static
    readonly new this null true false void do`,
  python: "import from as def class async await return for in not and or is try except self None True False",
  go: "import default const var type func return for nil true false",
  java: "import default var class return for try public private protected static final new this null true false void do",
  ruby: "require def class return for in not and or private protected self nil true false end do",
};
const KEYWORDS = byLanguage((language) => new Set(`if else ${RESERVED[language]}`.split(/\s+/)));
/** In JavaScript these are keywords only before another word, a string or a list of names. */
const SOFT_KEYWORD = /\b(from|as|type)\s*(?=["'{*]| \w)/g;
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

const ANNOTATION = /^(@[\w.]+(\([^()]*\))? )+/;
const UNUSUAL_LETTER = /[\x80-\uffff]|\$(?<![\w$]\$)\$*(?![\w${])/g;
const PUNCTUATION = /"(?:\\.|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?|[()[\]{},;=]/g;
const NEXT_DECLARED = /\s*(?:(?:const|let|var) )?([\w$]+|\{[^{}]*\}|\[[^[\]]*\])\s*(?:(=)(?![=>~])|[,;:\n]|$)/y;

function wordsIn(code: string | undefined, language: Language): string[] {
  const words = (language === "javascript" ? code?.replace(SOFT_KEYWORD, "") : code)?.match(WORD);
  return words?.filter((word) => !KEYWORDS[language].has(word)) ?? [];
}

/** Respells the names that `\w` does not match, which are `$` and those with letters beyond ASCII. */
export const inPlainLetters = (code: string) => code.replace(UNUSUAL_LETTER, (letter) => `_${letter.charCodeAt(0)}`);

/** The targets after the first in `var a = 1, b = 2`, `a = b = 1` and `a = 1; b = 2`. */
export function laterTargets(code: string): string[] {
  const targets: string[] = [];
  let depth = 0;
  for (const { 0: mark, index } of code.matchAll(PUNCTUATION)) {
    if ("([{".includes(mark)) depth++;
    else if (")]}".includes(mark)) depth = Math.max(0, depth - 1);
    else if (depth === 0 && ",;=".includes(mark)) {
      NEXT_DECLARED.lastIndex = index + 1;
      const [, target, isAssigned] = NEXT_DECLARED.exec(code) ?? [];
      if (target && (isAssigned || mark !== "=")) targets.push(target);
    }
  }
  return targets;
}

/** What a function or class is called, or a statement declares, and perhaps more. */
export function declaredBy({ kind, heading, code }: Pick<Piece, "kind" | "heading" | "code">, language: Language) {
  if (kind !== "statement") {
    const named = heading.replace(ANNOTATION, "").replace(/^func \([^)]*\)|\w+\.(?=\w)/g, "");
    const words = wordsIn(named.split("(", 1)[0], language);
    // A method's type stands before its name.
    return kind === "function" && language === "java" && !/^[^(]*[@=]/.test(named) ? words.slice(-1) : words;
  }
  if (language === "python") return wordsIn(code.match(PYTHON_TARGETS)?.join(), language);
  const target = COMPOUND.test(heading) ? undefined : /^[^=(]*(?==)/.exec(heading)?.[0];
  if (target === undefined) return wordsIn(code, language);
  return wordsIn([target.replace(/^([^{[,]*):.*/, "$1"), ...laterTargets(code)].join(), language);
}

export const fieldsSetBy = (code: string, language: Language) =>
  Array.from(code.matchAll(language === "go" ? GO_FIELD : FIELD), (match) => match[1] ?? match[2] ?? "");

/** Some are the function's own. */
export const variablesSetBy = (code: string, language: Language) =>
  code.match(language === "python" ? GROWN : CHANGED) ?? [];

/** The statements of a function that the values it gives these names can come from. */
export function originsIn(
  { heading, code }: Pick<Piece, "heading" | "code">,
  names: string[],
  language: Language,
): string {
  const wanted = new Set(names);
  const origins = code
    .split(BETWEEN_STATEMENTS)
    .reverse()
    .filter((statement) => {
      const targets = TARGETS.exec(statement)?.[0] ?? /^\w+(?=\.| <<)/.exec(statement)?.[0];
      const isOrigin = wordsIn(targets, language).some((word) => wanted.has(word));
      if (isOrigin) for (const word of wordsIn(statement, language)) wanted.add(word);
      return isOrigin;
    });
  return [heading, ...origins].join("\n");
}
