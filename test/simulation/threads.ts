// Bundles the simulation with the product's source, and runs it in threads. The product has no hook for this.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { build } from "rolldown";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const SOURCE = here("../../src/");
const PACKAGES = here("../../node_modules/");
const OUTPUT = path.join(PACKAGES, ".cache");
const MODULE_MAP = /^(const \w+ = )new Map(<.*>)?\(\);/gm;
const REMEMBERED = { "parse-config.ts": "parseConfig", "workflow-files.ts": "parse", "text.ts": "count" };

function standIns(mutant) {
  let isMutated = !mutant;
  return {
    name: "stand-ins",
    resolveId(name, importer) {
      if (name === "node:timers/promises") return here("clock.ts");
      if (name.endsWith("/repo/remote.ts")) return here("push-build.ts");
      const isBundled = /^(\.|@octokit)/.test(name) || path.isAbsolute(name) || importer.startsWith(PACKAGES);
      return isBundled ? null : { id: name, external: true };
    },
    transform(original, file) {
      let code = original.replaceAll("import.meta.url", JSON.stringify(pathToFileURL(file)));
      if (!file.startsWith(SOURCE)) return code;
      if (mutant && file === path.join(SOURCE, mutant.file) && code.includes(mutant.from)) {
        code = code.replace(mutant.from, () => mutant.to);
        isMutated = true;
      }
      const using = (name, from) => `import { ${name} } from ${JSON.stringify(here(from))};`;
      const pure = REMEMBERED[path.basename(file)];
      if (pure) code += `${using("remembering", "shortcuts.ts")}${pure} = remembering(${pure});`;
      if (!file.startsWith(path.join(SOURCE, "github"))) return code;
      return using("mapPerProcess", "clock.ts") + code.replace(MODULE_MAP, "$1mapPerProcess();");
    },
    buildEnd(error) {
      if (!error && !isMutated) throw new Error(`The source no longer holds \`${mutant.from}\`. Update mutants.ts.`);
    },
  };
}

/** Gives `use` one function for each thread. It sends batch.ts a task, and resolves to the answer. */
export async function withThreads({ count = 1, mutant }, use) {
  mkdirSync(OUTPUT, { recursive: true });
  const folder = mkdtempSync(path.join(OUTPUT, "simulation-"));
  const file = path.join(folder, "batch.mjs");
  const threads = [];
  try {
    await build({
      input: here("batch.ts"),
      platform: "node",
      plugins: [standIns(mutant)],
      output: { file, codeSplitting: false },
    });
    // Nearly all that a history allocates is short-lived.
    const options = { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 128 } };
    while (threads.length < count) threads.push(new Worker(file, options));
    return await use(
      threads.map((thread) => async (task) => {
        thread.postMessage(task);
        return (await once(thread, "message"))[0];
      }),
    );
  } finally {
    await Promise.all(threads.map((thread) => thread.terminate()));
    rmSync(folder, { recursive: true });
  }
}
