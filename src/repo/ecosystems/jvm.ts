import { allOf, checksOf, type Ecosystem, type Folder, type Recipe } from "./ecosystem.ts";

async function maven(folder: Folder): Promise<Recipe> {
  const mvn = `${folder.has("mvnw") ? "sh mvnw" : "mvn"} --batch-mode`;
  const pom = await folder.text("pom.xml");
  return {
    install: [
      // Surefire fetches its runner only once it has a test class, so this selects every class and no method.
      `${mvn} --quiet test '-Dtest=*#noSuchMethod' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false`,
      // Maven would disown what came from a mirror once the settings that name it are gone.
      "find ~/.m2 -name _remote.repositories -delete",
    ],
    checks: checksOf(["test", pom.includes("<modules>") || hasTests(folder) ? `${mvn} --offline test` : false]),
  };
}

/** Resolves each test task's classpath, and then skips the task. */
const FETCH_ONLY = "allprojects { tasks.withType(Test).configureEach { t -> t.onlyIf { t.classpath.files; false } } }";

function gradle(folder: Folder): Recipe {
  const program = `${folder.has("gradlew") ? "sh gradlew" : "gradle"} --no-daemon --console=plain`;
  return {
    install: [`echo '${FETCH_ONLY}' > ~/fetch.gradle && ${program} --init-script ~/fetch.gradle test`],
    checks: checksOf(["test", hasTests(folder) && `${program} --offline test`]),
  };
}

const hasTests = ({ files }: Folder) => files.some((file) => /(^|\/)src\/test\//.test(file));

/** Neither has a safe install, because a build file can load any plugin. */
export const jvm: Ecosystem = {
  markers: ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
  detect: async (folder) => (folder.has("pom.xml") ? maven(folder) : gradle(folder)),
  manifests: { "{pom.xml,*.gradle,*.gradle.kts,*.versions.toml,gradle.lockfile}": allOf },
  // Java takes the home folder from the system's list of users.
  env: { MAVEN_OPTS: "-Duser.home=~", GRADLE_USER_HOME: "~/.gradle" },
  registry: {
    files: [".m2/settings.xml", ".m2/settings-security.xml", ".gradle/gradle.properties", ".gradle/init.gradle"],
    variables: /^(ORG_GRADLE_PROJECT_\w+|MVNW_\w+)$/,
  },
};
