#!/usr/bin/env node
import manifest from "../../package.json" with { type: "json" };

// Loading the parser and its table of commands would take nearly as long again as starting Node.
if (process.argv[2] === "--version") console.log(manifest.version);
else void import("./engine.ts");
