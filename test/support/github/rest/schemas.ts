import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";

export const { operations, definitions } = JSON.parse(
  readFileSync(new URL("../openapi.schema.json", import.meta.url), "utf8"),
);

// Each schema is compiled on first use, and most are used only a few times.
const QUICK_TO_COMPILE = { strict: false, logger: false, meta: false, validateSchema: false, inlineRefs: false };

function checker(options) {
  const ajv = addFormats(new Ajv({ ...QUICK_TO_COMPILE, code: { optimize: false }, ...options }));
  ajv.addSchema({ definitions }, "github");
  const compiled = new Map();
  return (schema, value) => {
    const validate = compiled.get(schema) ?? compiled.set(schema, ajv.compile(schema)).get(schema);
    return validate(value) ? undefined : describeErrors(validate.errors);
  };
}

export function describeErrors(errors) {
  const describe = ({ instancePath, message, params }) => [instancePath, message, params.additionalProperty];
  return errors.map((error) => describe(error).filter(Boolean).join(" ")).join("; ");
}

/** Says what is wrong with a value, if anything. */
export const jsonProblem = checker({});

/** The same for the text values of a URL, which it converts to their types in place. */
export const urlProblem = checker({ coerceTypes: true });
