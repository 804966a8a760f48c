// Sets V8 up before the rest is loaded.
import { tuneForShortLife } from "../repo/short-life.ts";
import { keepCompiledChunks } from "../repo/warm-start.ts";

if (process.argv[2] !== "serve") tuneForShortLife();
keepCompiledChunks();
void import("./start.ts");
