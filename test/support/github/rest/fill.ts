import { definitions } from "./schemas.ts";

const BLANK_BY_FORMAT = {
  uri: "https://github.invalid/",
  "date-time": "2020-01-01T00:00:00Z",
  email: "nobody@github.invalid",
};

const resolve = (schema) => (schema.$ref ? definitions[schema.$ref.split("/").pop()] : schema);

/** A copy of `value` with a blank in every required field that it leaves out. */
export function fillRequired(reference, value) {
  const schema = resolve(reference);
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (schema.allOf) return schema.allOf.reduce((filled, part) => fillRequired(part, filled), value);
  if (schema.anyOf) return fillRequired(closest(schema.anyOf, value), value);
  if (schema.items) return (value ?? []).map((item) => fillRequired(schema.items, item));
  if (!schema.properties) return value ?? blank(schema);
  const filled = { ...value };
  for (const [name, property] of Object.entries(schema.properties)) {
    if (filled[name] !== undefined || schema.required?.includes(name)) {
      filled[name] = fillRequired(property, filled[name]);
    }
  }
  return filled;
}

function blank({ type, format, enum: choices }) {
  const byType = { string: BLANK_BY_FORMAT[format] ?? "", integer: 0, number: 0, boolean: false, object: {} };
  return choices?.[0] ?? byType[type] ?? null;
}

/** The alternative that needs the fewest blanks, among those that the value does not contradict. */
function closest(alternatives, value) {
  if (value === undefined) return alternatives[0];
  const distance = (reference) => {
    const { allOf, type, properties = {}, required = [] } = resolve(reference);
    if (allOf) return allOf.reduce((sum, part) => sum + distance(part), 0);
    const contradicts = ([name, { enum: choices }]) => choices && name in value && !choices.includes(value[name]);
    if (type === "null" || (type === "array") !== Array.isArray(value)) return Infinity;
    if (Object.entries(properties).some(contradicts)) return Infinity;
    return required.filter((name) => value[name] === undefined).length;
  };
  return alternatives.reduce((best, other) => (distance(other) < distance(best) ? other : best));
}
