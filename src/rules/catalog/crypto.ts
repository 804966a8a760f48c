import { functionName } from "../code/bindings.ts";
import type { Code } from "../code/code.ts";
import { wordsOf } from "../code/cues.ts";
import { chainOf, identifiersIn, is, names, words } from "../code/names.ts";
import { sketch } from "../code/values.ts";
import { excerpt, type Hit, type Rule } from "../rule.ts";

const PRIMITIVES = {
  takesAlgorithm:
    "createHash createCipher(iv)? (MessageDigest|Cipher|KeyGenerator).getInstance hashlib.new OpenSSL.(Cipher|Digest) subtle.digest",
  weakHash:
    "(hashlib|DigestUtils|Hashing|CryptoJS|crypto-js).(md5|sha1|MD5|SHA1)* (md5|sha1).(Sum|New) Digest.(MD5|SHA1).* ^(md5|sha1)",
  fastHash: "(hashlib|DigestUtils).sha(256|512)* sha(256|512).Sum* Digest.SHA(256|512).*",
  weakCipher:
    "(des|rc4).New* (DES|DES3|ARC4|Blowfish).new modes.ECB algorithms.(TripleDES|ARC4|Blowfish) crypto.createCipher",
  weakRandom: `Math.random ^random.(random|randint|randrange|choice|choices|sample|getrandbits) math/rand.(Int*|Read|Uint*|N|Float*)
  (Random|ThreadLocalRandom.current).(next*|ints) RandomStringUtils.random* ^(Kernel.|Random.)?rand`,
};
const TAKES_ALGORITHM = names(PRIMITIVES.takesAlgorithm);
const WEAK_HASH = names(PRIMITIVES.weakHash);
const FAST_HASH = names(PRIMITIVES.fastHash);
const WEAK_CIPHER = names(PRIMITIVES.weakCipher);
const WEAK_RANDOM = names(PRIMITIVES.weakRandom);
const CRYPTO_CUES = [{ reaches: wordsOf(`${Object.values(PRIMITIVES).join(" ")} MODE_ECB`) }];
const PASSWORD = /\b(password|passwd|pwd|passphrase|pw)\b/;
const SECRET =
  /\b(token|secret|password|otp|nonce|salt|csrf|pin|(api|session|secret|private|encryption) (key|id)|(reset|verification|verify|auth|invite|login|sms|recovery|confirmation|one time) code)s?\b/;

/** The names under which a value is kept or returned. */
function purposeOf(call: Code): string {
  const fn = call.ancestors().find((outer) => outer.kind === "function" && functionName(outer));
  const holders = call
    .ancestors()
    .filter((outer) => (outer.kind === "assign" || outer.kind === "pair") && (!fn || fn.contains(outer)));
  return words([...holders.map(({ name, subject }) => name || subject?.name), fn && functionName(fn)].join(" "));
}

/** A hash is fed in its own chain, or through the variable that holds it. */
function inputsOf(hash: Code): Code[] {
  const holder = hash.parent?.kind === "assign" ? hash.parent.subject?.name : undefined;
  const uses = holder
    ? hash
        .enclosing("function")
        ?.all("call")
        .filter(({ subject }) => subject?.name === holder)
    : [];
  return [chainOf(hash), ...(uses ?? [])];
}

const picksOneItem = ({ name, parent }: Code) =>
  name === "choice" && (parent?.kind === "exit" || parent?.tokens === "=");

function weakness(call: Code): string | undefined {
  const algorithm = call.args[0] && is(call, TAKES_ALGORITHM) ? sketch(call.args[0]) : "";
  // Java's plain "AES" means ECB. RSA's "ECB" is only a name.
  const isBroken =
    /^(des|rc[24]|bf|blowfish)|^(?!rsa).*ecb/i.test(algorithm) ||
    (algorithm === "AES" && is(call, /Cipher\.getInstance$/));
  if (isBroken || is(call, WEAK_CIPHER) || call.args.some(({ name }) => name === "MODE_ECB"))
    return "is a broken cipher or mode";
  const isWeakHash = /^(md[45]|sha-?1)$/i.test(algorithm) || is(call, WEAK_HASH);
  if (isWeakHash || /^sha-?(256|512)$/i.test(algorithm) || is(call, FAST_HASH)) {
    const purpose = `${purposeOf(call)} ${words(inputsOf(call).map(identifiersIn).join(" "))}`;
    const isExcused = /pwned|breach|pbkdf|bcrypt|scrypt|hmac|usedforsecurity/i.test(
      (call.enclosing("function") ?? call).text.slice(0, 3000),
    );
    if (PASSWORD.test(purpose) && !/token/.test(purpose) && !isExcused) return "is too fast a hash for a password";
    if (isWeakHash && /\b(secret|signature|token)\b/.test(purpose) && !isExcused)
      return "is a broken hash, and guards a secret here";
  }
  return is(call, WEAK_RANDOM) &&
    !picksOneItem(call) &&
    !is(call, /SecureRandom/) &&
    SECRET.test(purposeOf(call)) &&
    !/delay|jitter|backoff|wait|sleep|expir|ttl/.test(purposeOf(call))
    ? "is predictable, and makes a secret here"
    : undefined;
}

export const weakCrypto: Rule = {
  title: "Weak cryptography protects a secret",
  cwe: 327,
  severity: "warning",
  certain: true,
  help: "A broken cipher or ECB mode is used, a password goes through a fast hash, or a token comes from a predictable generator. Checksums, cache keys and jitter are left alone.",
  remedy:
    "Use AES-GCM, hash passwords with Argon2, scrypt or bcrypt, and take tokens from the system's secure generator.",
  cues: () => CRYPTO_CUES,
  isLocal: true,
  inCode: (file) =>
    file.all("call").flatMap((at): Hit[] => {
      const fault = weakness(at);
      return fault ? [{ at, message: `${excerpt(at)} ${fault}.` }] : [];
    }),
};
