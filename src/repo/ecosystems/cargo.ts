import { checksOf, type Ecosystem, matchesOf } from "./ecosystem.ts";

export const cargo: Ecosystem = {
  markers: ["Cargo.toml"],
  async detect(folder) {
    const usesClippy =
      ["clippy.toml", ".clippy.toml"].some(folder.has) ||
      /lints\.clippy/.test(await folder.text("Cargo.toml")) ||
      /\bcargo clippy\b/.test(await folder.automation());
    return {
      install: ["cargo fetch"],
      // Build scripts run only when the checks compile, with the network off.
      safe: { fetch: "cargo fetch" },
      checks: checksOf(["test", "cargo test --workspace"], ["lint", usesClippy && "cargo clippy --workspace"]),
    };
  },
  manifests: {
    "Cargo.toml": matchesOf(/\b(git|registry-index)["']?\s*=\s*["'][^"']*/g),
    "Cargo.lock": matchesOf(/\b(git|sparse|registry)\+(?!https:\/\/github\.com\/rust-lang\/crates\.io-index")[^"#]*/g),
  },
  sources: ["*.rs"],
  offlineEnv: { CARGO_NET_OFFLINE: "true" },
  registry: {
    files: [".cargo/config.toml", ".cargo/credentials.toml"],
    variables: /^CARGO_(REGISTRIES_\w+|HTTP_CAINFO)$/,
  },
};
