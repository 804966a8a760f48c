// Sets V8 up for a short life, before the rest is loaded.
import { setFlagsFromString } from "node:v8";
import { keepCompiledChunks } from "../repo/warm-start.ts";

// By default it optimises WebAssembly that has barely run, such as fetch's parser, and the exit waits for that.
setFlagsFromString("--wasm-tiering-budget=100000000");
// It would also grow the young heap in small steps, and copy all that was loaded at each.
setFlagsFromString("--semi-space-growth-factor=16");
keepCompiledChunks();
void import("./start.ts");
