// Rewrites openapi.schema.json for the routes that the fake serves. Run it after adding one:
//   npm pack @octokit/openapi@24.0.0 && tar xzf octokit-openapi-24.0.0.tgz   (outside this repository)
//   npx tsx test/support/github/extract-openapi.ts <folder>/package/generated/api.github.com.json
import { readFileSync, writeFileSync } from "node:fs";
import { routes } from "./rest/routes.ts";

if (!process.argv[2]) throw new Error("Give the path of @octokit/openapi's generated/api.github.com.json");
const description = JSON.parse(readFileSync(process.argv[2], "utf8"));
const definitions = {};

const PROSE = /^(description|title|examples?|default|deprecated|discriminator|readOnly|x-.*)$/;

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v, k)]));

function follow(node) {
  if (!node?.$ref) return node;
  const [, ...path] = node.$ref.split("/");
  return follow(path.reduce((parent, key) => parent[key], description));
}

/** OpenAPI 3.0 to JSON Schema. A `closed` schema, for requests, allows only the documented fields. */
function convert(source, closed) {
  if (source.$ref && closed) return convert(follow(source), closed);
  if (source.$ref) {
    const name = source.$ref.split("/").pop();
    if (!(name in definitions)) {
      definitions[name] = {};
      definitions[name] = convert(follow(source), false);
    }
    return { $ref: `github#/definitions/${name}` };
  }
  const { nullable, oneOf, ...schema } = Object.fromEntries(Object.entries(source).filter(([key]) => !PROSE.test(key)));
  // The description's alternatives overlap, so "exactly one" would reject what GitHub sends and accepts.
  if (oneOf) schema.anyOf = oneOf;
  for (const key of ["anyOf", "allOf"]) schema[key] &&= schema[key].map((part) => convert(part, closed));
  for (const key of ["items", "additionalProperties"]) {
    if (typeof schema[key] === "object") schema[key] = convert(schema[key], closed);
  }
  schema.properties &&= mapValues(schema.properties, (property) => convert(property, closed));
  if (closed && schema.properties) schema.additionalProperties ??= false;
  if (!nullable) return schema;
  if (!schema.type) return { anyOf: [{ type: "null" }, schema] };
  return { ...schema, nullable, enum: schema.enum && [...new Set([...schema.enum, null])] };
}

function parameters(operation, place) {
  const found = (operation.parameters ?? []).map(follow).filter((parameter) => parameter.in === place);
  const properties = Object.fromEntries(found.map(({ name, schema }) => [name, convert(schema, true)]));
  // Described as a date-time, but it takes the search syntax, such as `>=2027-01-01`.
  if (properties.created) properties.created = { type: "string" };
  return { type: "object", properties, additionalProperties: false };
}

function extract(route) {
  const [method, path] = route.split(" ");
  const operation = description.paths[path]?.[method.toLowerCase()];
  if (!operation) throw new Error(`GitHub has no ${route}`);
  const jsonOf = (node) => follow(node)?.content?.["application/json"]?.schema;
  const body = jsonOf(operation.requestBody);
  const successes = Object.entries(operation.responses).filter(([status]) => status < 300 || status === "302");
  return {
    params: parameters(operation, "path"),
    query: parameters(operation, "query"),
    body: body ? convert(body, true) : { type: "object", additionalProperties: false },
    replies: mapValues(Object.fromEntries(successes), (reply) =>
      jsonOf(reply) ? convert(jsonOf(reply), false) : null,
    ),
  };
}

const operations = mapValues(routes, (_, route) => extract(route));
const source = `An extract of @octokit/openapi ${description.info.version} (https://github.com/octokit/openapi), from GitHub's REST API description. MIT License, Copyright (c) 2020 Octokit contributors.`;
// One entry a line keeps the file small and its diffs readable.
const lines = (object) => Object.entries(object).map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
const section = (name, object) => `"${name}": {\n${lines(object).sort().join(",\n")}\n}`;
writeFileSync(
  new URL("openapi.schema.json", import.meta.url),
  `{\n"source": "${source}",\n${section("operations", operations)},\n${section("definitions", definitions)}\n}\n`,
);
