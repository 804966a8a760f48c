// Sets V8 up for a short life, before the rest is loaded.
import { tuneForShortLife } from "../repo/short-life.ts";
import { keepCompiledChunks } from "../repo/warm-start.ts";

tuneForShortLife();
keepCompiledChunks();
void import("./start.ts");
