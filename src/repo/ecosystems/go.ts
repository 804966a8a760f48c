import { checksOf, type Ecosystem } from "./ecosystem.ts";

export const go: Ecosystem = {
  markers: ["go.mod"],
  nests: true,
  async detect(folder) {
    const isVendored = folder.has("vendor/modules.txt");
    const hasLinter = /^(tool)?\s+\S+\/cmd\/golangci-lint\s*$/m.test(await folder.text("go.mod"));
    return {
      install: isVendored ? [] : ["go mod download"],
      safe: isVendored ? undefined : { lock: "go mod tidy", fetch: "go mod download" },
      checks: checksOf(
        ["test", folder.files.some((file) => file.endsWith("_test.go")) && "go test ./..."],
        ["lint", /\bgo vet\b/.test(await folder.automation()) && "go vet ./..."],
        ["lint", hasLinter && "go tool golangci-lint run --fix=false"],
      ),
    };
  },
  // Fetching a module never runs its code.
  manifests: { "{go.mod,go.sum,go.work,go.work.sum}": () => [] },
  sources: ["*.go"],
  offlineEnv: { GOPROXY: "off" },
  registry: { files: [".config/go/env", ".netrc"], variables: /^GO(PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB|INSECURE)$/ },
};
