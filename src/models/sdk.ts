// Loaded on the first request. A dynamic import of the package itself would keep all of it in the bundle.
export { generateText, jsonSchema } from "ai";
