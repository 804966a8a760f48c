import type { Code } from "../code/code.ts";
import { is, names } from "../code/names.ts";
import { optionOf, sketch } from "../code/values.ts";
import { flowsInto, setting } from "../flow/sinks.ts";
import { inputCues } from "../flow/sources.ts";
import type { Taint } from "../flow/trace.ts";
import type { Rule } from "../rule.ts";

/** Whether nothing before the value has fixed the address's host. The server's own address is no choice of the sender's. */
const choosesHost = ({ before = "", path }: Taint) =>
  /^((https?|\uFFFC):\/\/[^/?#\uFFFC]*|\/\/)?$/.test(before) &&
  !/\.(url|path|originalUrl|Path|[rR]eferr?er)$/i.test(path[0] ?? "") &&
  !/(headers?|get|META)\.(HTTP_)?(referr?er|host)$/i.test(path.join("."));

const VERBS = "(get|post|put|patch|delete|head)";

export const ssrf: Rule = {
  title: "Outside input chooses the host of a request",
  cwe: 918,
  severity: "critical",
  certain: false,
  help: "The server fetches an address that the request supplies, so its sender can reach internal services and cloud metadata. A proxy or a check in another file may already prevent that.",
  remedy: "Check the host against a fixed list, or keep the host constant and let the input choose only the path.",
  cues: inputCues,
  inCode: flowsInto({
    destination: "the address of an outgoing request",
    sanitisers: names("*(sanitize|Sanitize)* encodeURIComponent quote QueryEscape PathEscape"),
    harmedBy: choosesHost,
    sinks: {
      javascript: [
        {
          calls: names(
            `^(globalThis.)?(fetch|$fetch|ofetch) node-fetch (axios|got|ky|superagent|needle|undici|https?|httpService|HttpService)(.(${VERBS}|request|fetch|stream))? page.goto`,
          ),
          option: /^(url|hostname|host|baseURL)$/,
          when: ({ file }) => !/^\s*["']use client/.test(file.text),
        },
      ],
      python: [
        {
          calls: names(
            `(requests|httpx|Session|ClientSession|Client|AsyncClient).${VERBS} urlopen urlretrieve urllib.request.Request`,
          ),
          option: /^url$/,
        },
        {
          calls: names("(requests|httpx|Session|ClientSession|Client|AsyncClient|PoolManager).(request|stream)"),
          at: [1],
          option: /^url$/,
        },
      ],
      go: [
        { calls: names("(http|*Client|client|R).(Get|Post|Head|PostForm)") },
        { calls: names("http.NewRequest net.Dial*"), at: [1] },
        { calls: names("http.NewRequestWithContext"), at: [2] },
      ],
      java: [
        {
          calls: names(
            "(get|post)For(Object|Entity) *Template.exchange uri Http(Get|Post|Put|Delete) Jsoup.connect Builder.url (HttpRequest.newBuilder|WebClient.create)",
          ),
        },
        { calls: names("openConnection openStream"), at: "receiver" },
      ],
      ruby: [
        {
          calls: names(
            `(HTTP|HTTParty|Faraday|RestClient|Excon|Typhoeus|HTTPX).(${VERBS}|get_response|post_form|start) URI.open Down.download ^open`,
          ),
        },
      ],
    },
  }),
};

const location = setting(/^Location$/);

export const openRedirect: Rule = {
  title: "Outside input chooses where a redirect goes",
  cwe: 601,
  severity: "warning",
  certain: true,
  help: "A link to this site can send its visitor on to any other, which lends the site's name to phishing.",
  remedy: "Accept only paths on this site (one leading `/`, and not `//`), or hosts from a fixed list.",
  cues: inputCues,
  inCode: flowsInto({
    destination: "the target of a redirect",
    sanitisers: names("*(sanitize|Sanitize|safe|Safe)* url_from pathname RequestURI encodeURIComponent"),
    harmedBy: (taint) => choosesHost({ ...taint, before: taint.before?.replace(/^redirect:/, "") }),
    sinks: {
      javascript: [
        location,
        { calls: names("redirect permanentRedirect sendRedirect location.(assign|replace)"), at: [0, 1] },
        {
          find: (file) =>
            file
              .all("assign")
              .flatMap((at): [Code, Code | undefined][] =>
                is(at.subject, /(window|document)\.location$|location\.href$/) ? [[at, at.value]] : [],
              ),
        },
      ],
      python: [
        location,
        {
          calls: names("redirect HttpResponse(Permanent)?Redirect RedirectResponse HTTPFound"),
          option: /^(url|location)$/,
        },
      ],
      go: [
        location,
        { calls: names("http.Redirect"), at: [2] },
        { calls: names("(Context|Ctx).Redirect"), at: [0, 1] },
      ],
      java: [
        location,
        { calls: names("sendRedirect RedirectView redirect location seeOther temporaryRedirect setLocation") },
        {
          find: (file) =>
            file
              .all("binary")
              .flatMap((at): [Code, Code][] => (at.args[0] && sketch(at.args[0]) === "redirect:" ? [[at, at]] : [])),
        },
      ],
      ruby: [
        {
          calls: names("^redirect_to ^redirect"),
          when: (call) => optionOf(call, /^allow_other_host$/)?.text !== "false",
        },
      ],
    },
  }),
};
