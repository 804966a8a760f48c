import { allOf, checksOf, type Ecosystem } from "./ecosystem.ts";

/** It has no safe install, because a Gemfile is a program and a gem compiles its extensions as it is installed. */
export const ruby: Ecosystem = {
  markers: ["Gemfile"],
  async detect(folder) {
    const holds = (pattern: RegExp) => folder.files.some((file) => pattern.test(file));
    const hasRubocop = folder.has(".rubocop.yml") && /^\s*gem\s+["']rubocop/m.test(await folder.text("Gemfile"));
    const runner = folder.has("bin/rails") ? "bin/rails test" : folder.has("Rakefile") && "bundle exec rake test";
    return {
      install: ["bundle install"],
      checks: checksOf(
        ["test", holds(/^spec\/.*_spec\.rb$/) && "bundle exec rspec"],
        ["test", holds(/^test\/.*\.rb$/) && runner],
        ["lint", hasRubocop && "bundle exec rubocop"],
      ),
    };
  },
  manifests: { "{Gemfile,Gemfile.lock,*.gemspec}": allOf },
  env: { BUNDLE_PATH: "~/.gems" },
  offlineEnv: { BUNDLE_RETRY: "0" },
  registry: { files: [".bundle/config", ".gemrc"], variables: /^BUNDLE_\w*__\w+$/ },
};
