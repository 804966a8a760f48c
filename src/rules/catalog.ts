import type { RuleId } from "../core/rules-config.ts";
import { missingAuth, missingRateLimit } from "./catalog/access.ts";
import { openRedirect, ssrf } from "./catalog/addresses.ts";
import { offByOne } from "./catalog/bounds.ts";
import { staleCaller } from "./catalog/callers.ts";
import { corsWildcard } from "./catalog/cors.ts";
import { weakCrypto } from "./catalog/crypto.ts";
import { debugLog } from "./catalog/debugging.ts";
import { newDependency, staleLockfile } from "./catalog/dependencies.ts";
import { swallowedError } from "./catalog/errors.ts";
import { fileLength, importBoundary, offPalette, todoComment, untestedChange } from "./catalog/house.ts";
import { xss } from "./catalog/html.ts";
import { commandInjection, pathTraversal, unsafeDeserialization } from "./catalog/injection.ts";
import { destructiveMigration, droppedColumnInUse } from "./catalog/migrations.ts";
import { idor } from "./catalog/ownership.ts";
import { missingAwait } from "./catalog/promises.ts";
import { toctou } from "./catalog/races.ts";
import { hardcodedSecret } from "./catalog/secrets.ts";
import { sqlInjection } from "./catalog/sql.ts";
import { weakenedTest } from "./catalog/tests.ts";
import { tlsDisabled } from "./catalog/tls.ts";
import { missingInputValidation } from "./catalog/validation.ts";
import { workflowInjection } from "./catalog/workflows.ts";
import type { Rule } from "./rule.ts";

export const catalog: Record<RuleId, Rule> = {
  "sql-injection": sqlInjection,
  "command-injection": commandInjection,
  "path-traversal": pathTraversal,
  "unsafe-deserialization": unsafeDeserialization,
  ssrf,
  "open-redirect": openRedirect,
  xss,
  "missing-input-validation": missingInputValidation,
  "missing-auth": missingAuth,
  idor,
  "missing-rate-limit": missingRateLimit,
  "hardcoded-secret": hardcodedSecret,
  "cors-wildcard": corsWildcard,
  "tls-disabled": tlsDisabled,
  "weak-crypto": weakCrypto,
  "workflow-injection": workflowInjection,
  toctou,
  "missing-await": missingAwait,
  "off-by-one": offByOne,
  "swallowed-error": swallowedError,
  "debug-log": debugLog,
  "stale-caller": staleCaller,
  "weakened-test": weakenedTest,
  "destructive-migration": destructiveMigration,
  "dropped-column-in-use": droppedColumnInUse,
  "stale-lockfile": staleLockfile,
  "new-dependency": newDependency,
  "file-length": fileLength,
  "import-boundary": importBoundary,
  "todo-comment": todoComment,
  "untested-change": untestedChange,
  "off-palette": offPalette,
};

/** Undefined for a category that a model, a user or another tool made up. */
export function findRule(id: string): Rule | undefined {
  return Object.hasOwn(catalog, id) ? catalog[id as RuleId] : undefined;
}
