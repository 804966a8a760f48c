import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { chainOf, keyOf, names } from "../code/names.ts";

export const INERT = names(`
  ^(Number|parseInt|parseFloat|BigInt|Boolean|int|float|bool|len|Integer|Float|Date|Decimal|ObjectId) Math.* (UUID|uuid).*
  (Integer|Long|Double|Boolean|Number|LocalDate|Instant|time|datetime|date).* strconv.(Atoi|Parse*) to_(i|f|d|date|time)
  length size count hexdigest digest isoformat toFixed toISOString ordinal indexOf QueryInt ParamsInt`);
const INERT_TYPE =
  /^\*?(Optional[[<]|Annotated\[)?(u?int\d*|[Ll]ong|Integer|short|[Dd]ouble|float\d*|[Bb]ool(ean)?|(uuid\.)?UUID|Literal|Decimal|date(time)?|LocalDate|time\.Time)\b/;
export const CONSTRAINED =
  /\.(enum|nativeEnum|number|int|boolean|uuid|literal|regex|valid|oneOf|matches|isIn|isInt|isUUID|isNumeric|isAlphanumeric)\(|\b(enum|pattern|regex)\s*[:=]|oneof=|@(Pattern|IsIn|IsEnum|IsInt|IsUUID|Matches)\b|Parse(Int|UUID|Enum)Pipe/;

/** Spring turns a query or path parameter into any other type than text by a converter, which rejects what does not fit. */
export function isParsedByFramework({ file, text, declaredType }: Code): boolean {
  return (
    file.language === "java" &&
    /@(RequestParam|PathVariable|\w+Param)\b/.test(text) &&
    !/String|Multipart|Map|URI|URL|byte/.test(declaredType)
  );
}

const enumsIn = memoized(
  ({ text }: CodeFile) =>
    new Set([...text.matchAll(/\benum (\w+)|\bclass (\w+)\([\w, .]*Enum\)/g)].map((match) => match[1] ?? match[2])),
);

export const isInertType = (file: CodeFile, type: string) => INERT_TYPE.test(type) || enumsIn(file).has(type);

/** The fields that a schema or a type in the file limits to numbers, a list of values or a pattern. */
const constrainedFields = memoized((file: CodeFile) => {
  const fields = new Set<string | undefined>();
  const isShort = ({ start, end }: Code) => end - start < 300;
  for (const node of file.root.all("pair", "assign", "parameter").filter(isShort)) {
    const isField = node.scope?.kind !== "function" && file.language !== "javascript";
    const type = node.declaredType || node.parent?.child("type")?.text || "";
    const isTyped = isField && isInertType(file, type);
    if (isTyped || ((isField || node.kind === "pair") && CONSTRAINED.test(node.text)))
      fields.add(node.name || node.subject?.text);
  }
  // express-validator's `query("sort").isIn(…)`.
  for (const call of file.all("call")) {
    if (/^(query|body|param|check)$/.test(call.name) && !call.subject && CONSTRAINED.test(chainOf(call).text))
      fields.add(keyOf(call.args[0]));
  }
  return fields;
});

export const isConstrained = (file: CodeFile, field: string | undefined) =>
  field !== undefined && constrainedFields(file).has(field);
