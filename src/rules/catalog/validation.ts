import { is, names } from "../code/names.ts";
import { routeAround } from "../code/routes.ts";
import { flowsInto, type Sink } from "../flow/sinks.ts";
import { inputCues } from "../flow/sources.ts";
import type { Taint } from "../flow/trace.ts";
import type { Rule } from "../rule.ts";

const isWholeBody = ({ path }: Taint) =>
  path.length === 1 && /(body|Body|payload|json|get_json|data|form|formData|POST|params|JSON)$/i.test(path[0] ?? "");
const isBoundToType = ({ trail: [origin] }: Taint) =>
  origin?.kind === "parameter" &&
  (origin.file.language === "java"
    ? /@Valid/.test(origin.text)
    : /^(?!Dict|Record|Any|Partial)[A-Z]/.test(origin.declaredType));
const VALIDATED = /valid|schema|celebrate|zod|joi|yup|pipe/i;

/** A write is fine if middleware has checked the body, or a framework has bound it to a declared type. */
const write = (calls: string, option?: RegExp): Sink => ({
  calls: names(calls),
  at: "all",
  option,
  when: (call) =>
    !routeAround(call)?.guards.some(({ text }) => VALIDATED.test(text)) &&
    !is(call, /^(Object|crypto|axios|hash|hmac)\b|create(Hash|Hmac)|[sS]ervice\./),
  harmedBy: (taint) => isWholeBody(taint) && !isBoundToType(taint),
});

const wholeBodyStored = flowsInto({
  destination: "a database write whole, so its sender can set any column",
  sanitisers: names(
    "(parse|safeParse|parseAsync|safeParseAsync|cast|load|model_validate|slice|pick|only|valid) *(validate|Validate|sanitize)*",
  ),
  sinks: {
    javascript: [
      write(
        "create createMany insert insertOne insertMany update updateOne updateMany upsert save values bulkCreate (findOne|findById)AndUpdate (update|updateTable).set",
        /^(data|\$set)$/,
      ),
      { calls: names("Object.assign"), at: [1], harmedBy: isWholeBody, when: (call) => call.isStatement },
      {
        ...write("^[A-Z]*"),
        when: (call) =>
          call.type === "new_expression" &&
          !/Error|Response|URL|Date|Map|Set/.test(call.name) &&
          /\.save\(/.test(call.enclosing("function")?.text ?? "") &&
          !routeAround(call)?.guards.some(({ text }) => VALIDATED.test(text)),
      },
    ],
    python: [
      write("insert_one insert_many update_one"),
      {
        ...write("create update update_or_create values [A-Z]*"),
        when: (call, value) =>
          value.kind === "spread" &&
          !/Schema|Form|Serializer|In$|Create$|Update$|Request$|Input$|Payload$/.test(call.name) &&
          !/BaseModel/.test(call.file.text),
      },
      { calls: names("^setattr"), at: [1], harmedBy: isWholeBody },
    ],
    go: [
      {
        ...write("(db|DB|tx)(.*)?(.*)?.(Save|Create|Updates)"),
        when: ({ file }) => !/(binding|validate):"/.test(file.text),
      },
    ],
    java: [
      { ...write("save saveAndFlush persist merge insert"), when: (_, value) => value.kind === "name" },
      { ...write("BeanUtils.copyProperties"), at: [0] },
    ],
    ruby: [
      {
        calls: names("create update update_attributes assign_attributes update_all build [A-Z]*"),
        harmedBy: ({ trail }) => trail.some(({ name }) => /^(permit!|to_unsafe_h(ash)?)$/.test(name)),
      },
    ],
  },
});

export const missingInputValidation: Rule = {
  title: "A request's body is stored with no validation",
  cwe: 20,
  severity: "warning",
  certain: false,
  help: "The whole body goes into a database write with no schema and no list of fields, so its sender can set any column, such as a role or an owner.",
  remedy: "Parse the body with a schema, and store only the fields that it names.",
  cues: inputCues,
  inCode: wholeBodyStored,
};
