import { isComment } from "./traits.ts";

const ASSERTION =
  /\b(assert|expect|refute|should|verify|check|must_|wont_|raises)\w*|\brequire\.\w+|\bt\.(Error|Fatal|Fail|is|not|true|false|ok|same|throws|snapshot|\w*[eE]qual)\w*|\(t,|\/\/ Output:|\b(throw|raise|panic)\b/gi;
const LITERAL = /\b(true|false|null|nil|none|undefined|self|not|is|to|eq|be|\d+)\b|\.\w+|"[^"]*"|'[^']*'/gi;

const COMPARES_ARGUMENTS =
  /^assert_?(ion\w*|that|(is|not|almost|array|_)*(true|false|eq|ne|equals?|same|null|none|nil|not|is|in|less\w*|greater\w*))$/i;

/** Whether test code checks anything. `assert.ok(true)` does not: it compares only literals. */
export function hasAssertion(code: string): boolean {
  return code
    .split(/[\n;]/)
    .filter((line) => !isComment(line) || line.includes("Output:"))
    .some((line) =>
      [...line.matchAll(ASSERTION)].some(({ 0: word, index }) => {
        // These fail the test when they are reached, so what they check stands in the condition before them.
        if (/^(t\.(Error|Fatal|Fail)|\/\/|throw|raise$|panic|should|must_|wont_)/.test(word)) return true;
        // A helper such as `assertNumQueries(3)` measures something that its arguments do not show.
        if (/^assert./i.test(word) && !COMPARES_ARGUMENTS.test(word)) return true;
        const rest = line.slice(index + word.length, index + 500);
        return /[a-z_]|[([{,]\s*$/i.test(rest.replace(LITERAL, ""));
      }),
    );
}
