import { resolved } from "../code/bindings.ts";
import { type Code, type CodeFile, remembered } from "../code/code.ts";
import { is, names } from "../code/names.ts";
import { routeAround } from "../code/routes.ts";
import { HOLE, optionOf, settingsIn, sketch } from "../code/values.ts";
import { flowsInto, type Sink } from "../flow/sinks.ts";
import type { Taint } from "../flow/trace.ts";
import type { Rule } from "../rule.ts";

/** Whether nothing before the value has fixed the address's host. The server's own address is no choice of the sender's. */
const choosesHost = ({ before = "", path }: Taint) =>
  /^((https?|\uFFFC):\/\/[^/?#\uFFFC]*|\/\/)?$/.test(before) &&
  !/\.(url|path|originalUrl|Path|[rR]eferr?er)$/i.test(path[0] ?? "") &&
  !/(headers?|get|META)\.(HTTP_)?(referr?er|host)$/i.test(path.join("."));

const setting = (name: RegExp): Sink => ({
  find: (file) =>
    settingsIn(file).flatMap((each): [Code, Code][] => (name.test(each.name) ? [[each.at, each.value]] : [])),
});

const VERBS = "(get|post|put|patch|delete|head)";

export const ssrf: Rule = {
  title: "Outside input chooses the host of a request",
  cwe: 918,
  severity: "critical",
  certain: false,
  help: "The server fetches an address that the request supplies, so its sender can reach internal services and cloud metadata. A proxy or a check in another file may already prevent that.",
  remedy: "Check the host against a fixed list, or keep the host constant and let the input choose only the path.",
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

const MARKUP = /<\/?[a-z][a-z\d]*[\s>\uFFFC/]/i;
const servesPlainText = remembered((scope: Code) =>
  /text\/(plain|csv|xml)|application\/(json|xml)|\.type\(["'](text|txt)/.test(scope.text),
);

/** A response's body is a sink only if it is visibly HTML. */
const body = (calls: string, at: Sink["at"] = [0]): Sink => ({
  calls: names(calls),
  at,
  option: /^(content|text|body)$/,
  when: (call) =>
    !servesPlainText(call.enclosing("function") ?? call) &&
    MARKUP.test(call.args.map((arg) => sketch(arg.value ?? arg)).join("")),
});

/** Flask, Sinatra and Spring send the string that a handler returns. */
const returned: Sink = {
  find: (file: CodeFile) =>
    [...file.all("exit"), ...file.all("string").filter(({ isStatement }) => isStatement)].flatMap(
      (at): [Code, Code][] => {
        const result = at.value ?? at;
        const value = result.kind === "collection" ? (result.args[0] ?? result) : result;
        const handler = routeAround(at)?.handler;
        const isJson =
          file.language === "python" && /fastapi/.test(file.text.slice(0, 2000)) && !file.text.includes("HTMLResponse");
        return handler && !isJson && !servesPlainText(handler) && MARKUP.test(sketch(value)) ? [[at, value]] : [];
      },
    ),
};

export const xss: Rule = {
  title: "Outside input is written into HTML unescaped",
  cwe: 79,
  severity: "critical",
  certain: true,
  help: "Request data or the page's address becomes markup, so a link can run script as whoever opens it. A component's property that is set as HTML is reported too, as uncertain.",
  remedy:
    "Set it as text, render it through a template that escapes, or pass it through a sanitiser such as DOMPurify.",
  inCode: flowsInto({
    destination: "HTML with no escaping",
    sanitisers: names(
      "*(escape|Escape|sanitize|Sanitize|purify|Purify|encode|Encode)* (bleach|nh3|Jsoup).clean ^(h|xss|esc) strip_tags forHtml* format_html to_json",
    ),
    suspects: ({ path }, at) =>
      at.name === "__html" &&
      !/css|style|script|svg|icon|safe|sanit|json/i.test(path.join()) &&
      resolved(at.value ?? at).name !== "stringify" &&
      !sketch(at.value ?? at).includes(`${HOLE})`),
    sinks: {
      javascript: [
        setting(/^(innerHTML|outerHTML|__html|srcdoc)$/),
        { calls: names("document.(write|writeln) ($|jQuery).html bypassSecurityTrustHtml") },
        { calls: names("insertAdjacentHTML"), at: [1] },
        body(
          "(res|response|reply|c|h)(.*)?(.*)?.(send|write|end|html|response) ^(Response|NextResponse) NextResponse ($|jQuery).(append|prepend)",
        ),
        {
          find: (file) =>
            file
              .all("assign")
              .flatMap((at): [Code, Code][] =>
                at.value && is(at.subject, /^ctx\.body$/) && MARKUP.test(sketch(at.value)) ? [[at, at.value]] : [],
              ),
        },
      ],
      python: [
        returned,
        { calls: names("mark_safe Markup render_template_string") },
        body("HttpResponse* HTMLResponse make_response Response self.write"),
      ],
      go: [
        { calls: names("template.(HTML|JS|HTMLAttr)") },
        {
          ...body(
            "fmt.Fprint* io.WriteString (ResponseWriter|Writer).Write* (Context|Ctx).(HTML|Data|SendString)",
            "all",
          ),
          harmedBy: ({ fromRequest }) => fromRequest,
        },
      ],
      java: [
        returned,
        body(
          "(getWriter|PrintWriter|getOutputStream).(print*|write|append|format) ResponseEntity(.*)?(.*)?.(ok|body) ctx.html",
          "all",
        ),
      ],
      ruby: [
        returned,
        { calls: names("html_safe"), at: "receiver" },
        { calls: names("^raw") },
        { calls: names("^render"), at: [], option: /^inline$/ },
      ],
    },
  }),
};

const isWholeBody = ({ path }: Taint) =>
  path.length === 1 && /(body|Body|payload|json|get_json|data|form|formData|POST|params|JSON)$/i.test(path[0] ?? "");
const isBoundToType = ({ trail: [origin] }: Taint) =>
  origin?.kind === "parameter" &&
  (origin.file.language === "java"
    ? /@Valid/.test(origin.text)
    : /^(?!Dict|Record|Any|Partial)[A-Z]/.test(origin.declaredType));
const VALIDATED = /valid|schema|celebrate|zod|joi|yup|pipe/i;

/** A write is fine if middleware has checked the body, or a framework has bound it to a declared type. */
const write = (calls: string, option?: RegExp): Sink => ({
  calls: names(calls),
  at: "all",
  option,
  when: (call) =>
    !routeAround(call)?.guards.some(({ text }) => VALIDATED.test(text)) &&
    !is(call, /^(Object|crypto|axios|hash|hmac)\b|create(Hash|Hmac)|[sS]ervice\./),
  harmedBy: (taint) => isWholeBody(taint) && !isBoundToType(taint),
});

const wholeBodyStored = flowsInto({
  destination: "a database write whole, so its sender can set any column",
  sanitisers: names(
    "(parse|safeParse|parseAsync|safeParseAsync|cast|load|model_validate|slice|pick|only|valid) *(validate|Validate|sanitize)*",
  ),
  sinks: {
    javascript: [
      write(
        "create createMany insert insertOne insertMany update updateOne updateMany upsert save values bulkCreate (findOne|findById)AndUpdate (update|updateTable).set",
        /^(data|\$set)$/,
      ),
      { calls: names("Object.assign"), at: [1], harmedBy: isWholeBody, when: (call) => call.isStatement },
      {
        ...write("^[A-Z]*"),
        when: (call) =>
          call.type === "new_expression" &&
          !/Error|Response|URL|Date|Map|Set/.test(call.name) &&
          /\.save\(/.test(call.enclosing("function")?.text ?? "") &&
          !routeAround(call)?.guards.some(({ text }) => VALIDATED.test(text)),
      },
    ],
    python: [
      write("insert_one insert_many update_one"),
      {
        ...write("create update update_or_create values [A-Z]*"),
        when: (call, value) =>
          value.kind === "spread" &&
          !/Schema|Form|Serializer|In$|Create$|Update$|Request$|Input$|Payload$/.test(call.name) &&
          !/BaseModel/.test(call.file.text),
      },
      { calls: names("^setattr"), at: [1], harmedBy: isWholeBody },
    ],
    go: [
      {
        ...write("(db|DB|tx)(.*)?(.*)?.(Save|Create|Updates)"),
        when: ({ file }) => !/(binding|validate):"/.test(file.text),
      },
    ],
    java: [
      { ...write("save saveAndFlush persist merge insert"), when: (_, value) => value.kind === "name" },
      { ...write("BeanUtils.copyProperties"), at: [0] },
    ],
    ruby: [
      {
        calls: names("create update update_attributes assign_attributes update_all build [A-Z]*"),
        harmedBy: ({ trail }) => trail.some(({ name }) => /^(permit!|to_unsafe_h(ash)?)$/.test(name)),
      },
    ],
  },
});

export const missingInputValidation: Rule = {
  title: "A request's body is stored with no validation",
  cwe: 20,
  severity: "warning",
  certain: false,
  help: "The whole body goes into a database write with no schema and no list of fields, so its sender can set any column, such as a role or an owner.",
  remedy: "Parse the body with a schema, and store only the fields that it names.",
  inCode: wholeBodyStored,
};
