import { functionName, resolved } from "../code/bindings.ts";
import { type Code, type CodeFile, memoized, type Source } from "../code/code.ts";
import { ANYWHERE, asWords, wordsOf } from "../code/cues.ts";
import { chainOf, identifiersIn, is, names, words } from "../code/names.ts";
import { type Setting, settingsIn, sketch } from "../code/values.ts";
import { isChecked } from "../flow/checks.ts";
import { trace } from "../flow/trace.ts";
import { excerpt, type Hit, type Rule } from "../rule.ts";

const ORIGIN_SETTING =
  /^(access-control-allow-origin|(cors_?)?(set|add)?(allow(ed)?_?)?origins?(_?(patterns?|regex|func))?|CrossOrigin|cors_allowed_origins)$/i;
const ALLOWS_ALL = /^(cors_)?(allow_?all_?origins|origin_allow_all)$/i;
const SENDS_CREDENTIALS = /credentials["'\]]*\s*[:=,(]\s*(value:\s*)?["']?true/i;
const sendsCredentials = memoized(({ text }: CodeFile) => SENDS_CREDENTIALS.test(text));
const mentionsCors = ({ text, path }: Source) => /cors|cross.?origin|access-control/i.test(path + text);

function allowsAnyOrigin({ name, value, at }: Setting): boolean {
  const given = resolved(value);
  if (ALLOWS_ALL.test(name)) return /^true$/i.test(given.text);
  // Next.js lists headers as `{ key, value }`.
  const isHeader =
    name === "value" &&
    at.parent?.args.some((entry) => /^access-control-allow-origin$/i.test(sketch(entry.value ?? "")));
  if (!isHeader && !ORIGIN_SETTING.test(name)) return false;
  if (given.kind === "function")
    return /^\{?\s*(return true|\w+\(null, true\));?\s*\}?$|^true$/.test(given.body?.text ?? "");
  const items = given.kind === "collection" || /^(of|asList|singletonList)$/.test(given.name) ? given.args : [given];
  if (items.some((item) => /^(\.?\*|true)$/.test(sketch(item)))) return !isOptional(at);
  return name.includes("-") && trace(value, { isChecked }).some(({ fromRequest }) => fromRequest);
}

export const corsWildcard: Rule = {
  title: "Any origin may read responses",
  cwe: 942,
  severity: "warning",
  certain: true,
  help: "CORS allows every origin, or echoes the caller's, so any site can read what its visitors get from this one. Without credentials that may be meant, so it is reported only beside sign-in or writes, and as uncertain.",
  remedy: "List the origins that may call it.",
  cues: (file) =>
    file.pieces.some(({ code }) => /origin(?!al)|CORS/i.test(code)) && mentionsCors(file) ? ANYWHERE : [],
  inCode(file) {
    if (!mentionsCors(file)) return [];
    const doubtful = !sendsCredentials(file);
    if (doubtful && !takesPrivateCalls(file)) return [];
    const unrestricted = file
      .all("call")
      .filter((call) => !doubtful && is(call, /(^|\.)CORS$/) && !/origins/.test(call.text));
    return [
      ...settingsIn(file)
        .filter(allowsAnyOrigin)
        .map(({ at }) => at),
      ...unrestricted,
    ].map((at) => ({
      at,
      doubtful,
      message: `${excerpt(at)} allows every origin${doubtful ? "" : ", with credentials"}.`,
    }));
  },
};

const takesPrivateCalls = ({ text }: CodeFile) =>
  /auth|cookie|session|\b(POST|PUT|PATCH|DELETE)\b/i.test(text) &&
  !/credentials["']?\s*[:=(]\s*false|(\/\/|#) .{0,80}\bpublic\b/i.test(text);

/** A setting's name, and the value that turns verification off. */
const TLS_SETTINGS: [name: RegExp, value: RegExp][] = [
  [
    /^(rejectUnauthorized|strictSSL|verify_ssl|ssl_verify|verify_certs|validate_certs|check_hostname|ssl_verifypeer|verify_peer)$/,
    /^false$/i,
  ],
  [/^(InsecureSkipVerify|tlsAllowInvalidCertificates|tlsInsecure|insecureSkipTLSVerify)$/, /^true$/i],
  [/^NODE_TLS_REJECT_UNAUTHORIZED$/, /^["']?0["']?$/],
  [/^(verify_mode|cert_reqs|ssl_cert_reqs|verify_ssl|ssl_verify_mode)$/, /(VERIFY|CERT)_NONE["']?$/],
  [/HostnameVerifier$|^hostnameVerifier$/, /->\s*true$|^[\w. ]*(NoopHostnameVerifier|ALLOW_ALL)/],
  [/^checkServerIdentity$/, /=>\s*(undefined|null|\{\s*\})$/],
  [/^(trustManager|loadTrustMaterial)$/, /InsecureTrustManagerFactory|TrustAllStrategy/],
];
const HTTP_CLIENT = /requests|httpx|aiohttp|urllib3|boto3|Faraday|HTTParty|session|client|\.(get|post|put)$/i;

function turnsOffTls({ name, value, at }: Setting): boolean {
  if (name === "verify" || (name === "ssl" && at.enclosing("call")?.name === "TCPConnector")) {
    const user = at.kind === "pair" ? at.enclosing("call") : at.subject;
    return /^false$/i.test(resolved(value).text) && is(user, HTTP_CLIENT);
  }
  return TLS_SETTINGS.some(([setting, off]) => setting.test(name) && off.test(resolved(value).text));
}

/** Code that drops a safeguard only when asked to is offering an option. */
const isOptional = (at: Code) =>
  at.ancestors().some(({ kind, type }) => kind === "if" || kind === "choice" || /case|when/.test(type));

const TLS_CUES = [
  {
    reaches: [
      asWords(
        ...TLS_SETTINGS.map(([name]) => name),
        /^(verify|TCPConnector|_create_unverified_context|checkServerTrusted)$/,
      ),
    ],
  },
];

export const tlsDisabled: Rule = {
  title: "TLS certificates are not verified",
  cwe: 295,
  severity: "critical",
  certain: true,
  help: "Verification is turned off unconditionally, so anyone on the network path can read and change the traffic.",
  remedy: "Leave verification on, and trust a private authority by giving its certificate.",
  cues: () => TLS_CUES,
  isLocal: true,
  inCode: (file) =>
    [
      ...settingsIn(file)
        .filter(turnsOffTls)
        .map(({ at }) => at),
      ...file.root.all("call", "member").filter(({ name }) => name === "_create_unverified_context"),
      ...file.all("function").filter(({ name, body }) => name === "checkServerTrusted" && body?.children.length === 0),
    ]
      .filter((at) => !isOptional(at))
      .map((at) => ({ at, message: `${excerpt(at)} accepts any certificate.` })),
};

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
