import { resolved } from "../code/bindings.ts";
import { type CodeFile, memoized, type Source } from "../code/code.ts";
import { ANYWHERE } from "../code/cues.ts";
import { is } from "../code/names.ts";
import { isOptional, type Setting, settingsIn, sketch } from "../code/values.ts";
import { isChecked } from "../flow/checks.ts";
import { trace } from "../flow/trace.ts";
import { excerpt, type Rule } from "../rule.ts";

const ORIGIN_SETTING =
  /^(access-control-allow-origin|(cors_?)?(set|add)?(allow(ed)?_?)?origins?(_?(patterns?|regex|func))?|CrossOrigin|cors_allowed_origins)$/i;
const ALLOWS_ALL = /^(cors_)?(allow_?all_?origins|origin_allow_all)$/i;
const SENDS_CREDENTIALS = /credentials["'\]]*\s*[:=,(]\s*(value:\s*)?["']?true/i;
const sendsCredentials = memoized(({ text }: CodeFile) => SENDS_CREDENTIALS.test(text));
const mentionsCors = ({ text, path }: Source) => /cors|cross.?origin|access-control/i.test(path + text);

function allowsAnyOrigin({ name, value, at }: Setting): boolean {
  const given = resolved(value);
  if (ALLOWS_ALL.test(name)) return /^true$/i.test(given.text);
  // Next.js lists headers as `{ key, value }`.
  const isHeader =
    name === "value" &&
    at.parent?.args.some((entry) => /^access-control-allow-origin$/i.test(sketch(entry.value ?? "")));
  if (!isHeader && !ORIGIN_SETTING.test(name)) return false;
  if (given.kind === "function")
    return /^\{?\s*(return true|\w+\(null, true\));?\s*\}?$|^true$/.test(given.body?.text ?? "");
  const items = given.kind === "collection" || /^(of|asList|singletonList)$/.test(given.name) ? given.args : [given];
  if (items.some((item) => /^(\.?\*|true)$/.test(sketch(item)))) return !isOptional(at);
  return name.includes("-") && trace(value, { isChecked }).some(({ fromRequest }) => fromRequest);
}

export const corsWildcard: Rule = {
  title: "Any origin may read responses",
  cwe: 942,
  severity: "warning",
  certain: true,
  help: "CORS allows every origin, or echoes the caller's, so any site can read what its visitors get from this one. Without credentials that may be meant, so it is reported only beside sign-in or writes, and as uncertain.",
  remedy: "List the origins that may call it.",
  cues: (file) =>
    file.pieces.some(({ code }) => /origin(?!al)|CORS/i.test(code)) && mentionsCors(file) ? ANYWHERE : [],
  inCode(file) {
    if (!mentionsCors(file)) return [];
    const doubtful = !sendsCredentials(file);
    if (doubtful && !takesPrivateCalls(file)) return [];
    const unrestricted = file
      .all("call")
      .filter((call) => !doubtful && is(call, /(^|\.)CORS$/) && !/origins/.test(call.text));
    return [
      ...settingsIn(file)
        .filter(allowsAnyOrigin)
        .map(({ at }) => at),
      ...unrestricted,
    ].map((at) => ({
      at,
      doubtful,
      message: `${excerpt(at)} allows every origin${doubtful ? "" : ", with credentials"}.`,
    }));
  },
};

const takesPrivateCalls = ({ text }: CodeFile) =>
  /auth|cookie|session|\b(POST|PUT|PATCH|DELETE)\b/i.test(text) &&
  !/credentials["']?\s*[:=(]\s*false|(\/\/|#) .{0,80}\bpublic\b/i.test(text);
