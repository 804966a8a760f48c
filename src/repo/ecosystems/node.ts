import { allOf, type Ecosystem, type Folder, matchesOf, readManifest } from "./ecosystem.ts";
import { parsePackage, readPackages, scriptChecks } from "./node-scripts.ts";

/** Some versions of npm run a linked package's `prepare` in spite of --ignore-scripts. */
const NO_SCRIPTS = "npm_config_ignore_scripts=true npm_config_script_shell=true YARN_ENABLE_SCRIPTS=0";

const MANAGERS = {
  npm: {
    lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
    package: undefined,
    frozen: "npm ci",
    loose: "npm install --no-package-lock",
    noScripts: "--ignore-scripts",
    lock: "npm install --package-lock-only",
    finish: "npm rebuild",
    run: "npm run",
    exec: "npx",
  },
  pnpm: {
    lockfiles: ["pnpm-lock.yaml"],
    package: "pnpm",
    frozen: "pnpm install --frozen-lockfile",
    loose: "pnpm install --no-frozen-lockfile",
    noScripts: "--ignore-scripts",
    lock: "pnpm install --lockfile-only --no-frozen-lockfile",
    finish: "pnpm rebuild --recursive",
    run: "pnpm run",
    exec: "pnpm exec",
  },
  yarn: {
    lockfiles: ["yarn.lock"],
    package: "yarn",
    frozen: "yarn install --frozen-lockfile",
    loose: "yarn install --no-lockfile",
    noScripts: "--ignore-scripts",
    lock: "yarn install",
    finish: "npm rebuild",
    run: "yarn run",
    exec: "yarn run",
  },
  berry: {
    lockfiles: ["yarn.lock"],
    package: "@yarnpkg/cli-dist",
    frozen: "yarn install --immutable",
    loose: "yarn install --no-immutable",
    noScripts: "--mode=skip-build",
    lock: "yarn install --no-immutable",
    finish: "yarn rebuild",
    run: "yarn run",
    exec: "yarn run",
  },
  bun: {
    lockfiles: ["bun.lock", "bun.lockb"],
    package: "bun",
    frozen: "bun install --frozen-lockfile",
    loose: "bun install --no-save",
    noScripts: "--ignore-scripts",
    lock: "bun install --lockfile-only",
    finish: undefined,
    run: "bun run",
    exec: "bun run",
  },
};

/** The pnpm that writes each version of the lockfile. */
const PNPM_FOR_LOCKFILE: Record<string, string> = { "5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8" };

async function chooseManager(folder: Folder): Promise<[keyof typeof MANAGERS, version: string]> {
  const { packageManager } = await readManifest(folder, "package.json", parsePackage);
  const [, named, pinned] = /^(npm|pnpm|yarn|bun)@(\d[\w.-]*)/.exec(packageManager) ?? [];
  const locked = (["pnpm", "bun", "yarn", "npm"] as const).find((name) => MANAGERS[name].lockfiles.some(folder.has));
  switch (named ?? locked ?? (folder.has("pnpm-workspace.yaml") ? "pnpm" : "npm")) {
    case "pnpm": {
      const [, format = ""] = /lockfileVersion: '?([\d.]+)/.exec(await folder.text("pnpm-lock.yaml")) ?? [];
      return ["pnpm", pinned ?? PNPM_FOR_LOCKFILE[format] ?? "10"];
    }
    case "yarn": {
      const version = pinned ?? (/^__metadata:/m.test(await folder.text("yarn.lock")) ? "4" : "1");
      // A release that the repository holds takes over from whichever one starts it.
      if (/^yarnPath:/m.test(await folder.text(".yarnrc.yml"))) return ["berry", "4"];
      return [version.startsWith("1") ? "yarn" : "berry", version];
    }
    case "bun":
      return ["bun", pinned ?? "1"];
    default:
      return ["npm", ""];
  }
}

/** Git dependencies are built as they are fetched, and any other address is a new host. */
const foreignSources = matchesOf(
  /\b(git(\+\w+)?:\/\/|git@|github:|exec:)[^\s"']+|(?<=\b(resolved|tarball|resolution|repo)\b.{0,200})https?:\/\/(?!registry\.(npmjs\.org|yarnpkg\.com)\/)[^\s"'/]+|\btype: git\b/g,
);

export const node: Ecosystem = {
  markers: ["package.json"],
  async detect(folder) {
    const [name, version] = await chooseManager(folder);
    const manager = MANAGERS[name];
    const packages = await readPackages(folder);
    const isLocked = manager.lockfiles.some(folder.has);
    const install = isLocked ? manager.frozen : manager.loose;
    const withoutScripts = (command: string) => `${NO_SCRIPTS} ${command} ${manager.noScripts}`;
    const [{ dependencies, devDependencies, optionalDependencies }] = packages;
    const needsNothing =
      name === "npm" &&
      packages.length === 1 &&
      Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies }).length === 0;
    const checks = await scriptChecks(folder, packages, manager);
    const usesBunTest =
      name === "bun" &&
      !checks.some(({ kind }) => kind === "test") &&
      folder.files.some((file) => /\.test\.[jt]sx?$/.test(file));
    return {
      tools: manager.package ? [`npm install --global --prefix ~/.local ${manager.package}@${version}`] : [],
      install: [install],
      needsNothing,
      safe: {
        lock: isLocked ? withoutScripts(manager.lock) : undefined,
        fetch: withoutScripts(install),
        finish: manager.finish,
      },
      runtimeInstall: name === "npm" ? `${install} --ignore-scripts --omit=dev --legacy-peer-deps` : undefined,
      checks: usesBunTest ? [...checks, { kind: "test", command: "bun test" }] : checks,
    };
  },
  manifests: {
    "package.json"(text) {
      const manifest = parsePackage(text);
      const { dependencies, devDependencies, optionalDependencies, peerDependencies, overrides, resolutions } =
        manifest;
      const specs = JSON.stringify([
        dependencies,
        devDependencies,
        optionalDependencies,
        peerDependencies,
        overrides,
        resolutions,
      ]);
      return [
        // Any value that is not a range, a tag, or a name in the registry or the workspace.
        ...matchesOf(/(?<=":")(?!(npm:(@[\w.-]+\/)?|workspace:|catalog:)?[^":/]*")[^"]*/g)(specs),
        ...["packageManager", "devEngines", "pnpm"].flatMap((key) =>
          manifest[key] ? [`${key}: ${JSON.stringify(manifest[key])}`] : [],
        ),
        ...manifest.workspaces.filter((glob) => /^\/|\.\./.test(glob)),
      ];
    },
    "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,yarn.lock}": foreignSources,
    "bun.lock": matchesOf(/\b(git(\+\w+)?:\/\/|git@|github:)[^\s"]+|https?:\/\/[^\s"/]+/g),
    "bun.lockb": allOf,
  },
  env: {
    npm_config_update_notifier: "false",
    npm_config_audit: "false",
    npm_config_fund: "false",
    pnpm_config_verify_deps_before_run: "false",
    YARN_ENABLE_TELEMETRY: "0",
    TURBO_TELEMETRY_DISABLED: "1",
    // A change could commit a cached pass.
    TURBO_FORCE: "true",
    NX_SKIP_NX_CACHE: "true",
    NX_DAEMON: "false",
    NX_NO_CLOUD: "true",
  },
  offlineEnv: { npm_config_prefer_offline: "true", npm_config_fetch_retries: "0", YARN_ENABLE_NETWORK: "0" },
  registry: {
    files: [".npmrc", ".yarnrc", ".yarnrc.yml", ".bunfig.toml"],
    variables:
      /^(NPM_TOKEN|NODE_AUTH_TOKEN|npm_config_(.*registry|.*_auth.*|cafile)|YARN_(NPM_\w+|REGISTRY)|BUN_CONFIG_(REGISTRY|TOKEN))$/i,
  },
};
