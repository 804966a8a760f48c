import { resolved } from "../code/bindings.ts";
import { asWords } from "../code/cues.ts";
import { is } from "../code/names.ts";
import { isOptional, type Setting, settingsIn } from "../code/values.ts";
import { excerpt, type Rule } from "../rule.ts";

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
