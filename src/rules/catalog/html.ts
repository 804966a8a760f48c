import { functionOf, resolved } from "../code/bindings.ts";
import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { is, names } from "../code/names.ts";
import { routeAround } from "../code/routes.ts";
import { HOLE, sketch } from "../code/values.ts";
import { flowsInto, type Sink, setting } from "../flow/sinks.ts";
import { inputCues } from "../flow/sources.ts";
import { returnsOf } from "../flow/trace.ts";
import type { Rule } from "../rule.ts";

const MARKUP = /<\/?[a-z][a-z\d]*[\s>\uFFFC/]/i;
const servesPlainText = memoized((scope: Code) =>
  /text\/(plain|csv|xml)|application\/(json|xml)|\.type\(["'](text|txt)/.test(scope.text),
);

/** The constant text of a value, or of what the helper that makes it returns. */
function textOf(value: Code): string {
  const made = resolved(value);
  const helper = made.kind === "call" && functionOf(made);
  return (helper ? returnsOf(helper) : [value]).map((each) => sketch(each)).join("");
}

/** A response's body is a sink only if it is visibly HTML. */
const body = (calls: string, at: Sink["at"] = [0]): Sink => ({
  calls: names(calls),
  at,
  option: /^(content|text|body)$/,
  when: (call) =>
    !servesPlainText(call.enclosing("function") ?? call) &&
    MARKUP.test(call.args.map((arg) => textOf(arg.value ?? arg)).join("")),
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
        return handler && !isJson && !servesPlainText(handler) && MARKUP.test(textOf(value)) ? [[at, value]] : [];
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
  cues: (file) => [...inputCues(file), { holds: [/__html/] }],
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
                at.value && is(at.subject, /^ctx\.body$/) && MARKUP.test(textOf(at.value)) ? [[at, at.value]] : [],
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
