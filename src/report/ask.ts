import { type Citation, describeFailure, type Reply, scoreOf } from "../core/question.ts";
import type { AskRecord } from "../core/record.ts";
import { code, fitSections, folded, plain, prose } from "./markdown.ts";
import { indent } from "./printable.ts";
import { asUriPath, describeSpend, headOf, type Titled } from "./words.ts";

/** How each form shows anyone's text, a checked citation and a dissenting answer. */
interface Style {
  line(text: string): string;
  prose(text: string): string;
  place(path: string, lines: NonNullable<Citation["lines"]>): string;
  aside(kind: string, model: string, body: string): string;
}

const range = ({ from, to }: NonNullable<Citation["lines"]>, mark = "") =>
  `${mark}${from}${to > from ? `-${mark}${to}` : ""}`;

export function askText(record: Titled<AskRecord>): string {
  const style: Style = {
    line: (text) => text,
    prose: (text) => text,
    place: (path, lines) => `${path}:${range(lines)}`,
    aside: (kind, model, body) => `${kind}, from ${model}:\n${indent(body)}`,
  };
  return sections(record, style).join("\n\n");
}

/** With `site`, the repository's page, citations are permalinks. It is empty where a reply called for no answer. */
export function askMarkdown(record: Titled<AskRecord>, site?: string): string {
  if (record.answer?.text === "" && record.answer.ideas.length === 0) return "";
  const style: Style = {
    line: plain,
    prose,
    place(path, lines) {
      const label = code(`${path}:${range(lines)}`);
      // A rendered file has no lines to point at.
      const query = /\.(md|markdown|mdx|rst|adoc)$/i.test(path) ? "?plain=1" : "";
      return site ? `[${label}](<${site}/blob/${record.head}/${asUriPath(path)}${query}#${range(lines, "L")}>)` : label;
    },
    aside: (kind, model, body) => folded(kind, `From ${plain(model)}:\n\n${body}`),
  };
  return fitSections(sections(record, style), "The answer's record has all of it.");
}

function sections(record: Titled<AskRecord>, style: Style): string[] {
  const { answer, council, error, spend } = record;
  const spent = spend.requests > 0 ? [`Spent ${describeSpend(spend)}.`] : [];
  if (!answer) return [style.line(`Could not answer. ${error}`), ...spent];
  const isCompared = council?.ruling || council?.strategy === "chain";
  return [
    body(answer, style),
    ...councilLines(record).map(style.line),
    ...(council?.dissent ?? []).map((reply) =>
      style.aside(isCompared ? "Dissent" : "Not compared", reply.model, body(reply, style)),
    ),
    style.line([`Answered by ${answer.model} from ${headOf(record)}.`, ...spent].join(" ")),
  ];
}

function body({ text, ideas, citations, objection }: Reply, style: Style): string {
  const ranked = ideas.map((idea, index) => {
    const { impact, confidence, ease } = idea;
    return `${index + 1}. ${style.line(idea.text)} (score ${scoreOf(idea)}: impact ${impact}, confidence ${confidence}, ease ${ease})`;
  });
  const sources = citations.map(({ path, lines }, index) => {
    const place = lines ? style.place(path, lines) : `Unverified: what it quotes is not in ${style.line(path)}.`;
    return `- ${style.line(`[${index + 1}]`)} ${place}`;
  });
  return [
    style.prose(text),
    ranked.join("\n"),
    objection && `Against the other answers: ${style.line(objection)}`,
    sources.length > 0 ? `Sources:\n${sources.join("\n")}` : "It cites no code, so nothing in it was checked.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function councilLines({ council }: AskRecord): string[] {
  if (!council) return [];
  const { strategy, members, families, agreeing, dissent, ruling, cancelled, failures } = council;
  const share = agreeing.length + 1;
  const isSplit = strategy === "consensus" && share <= members.length / 2;
  const tally = `${isSplit ? "No consensus: " : ""}${share} of ${members.length} ${share === 1 ? "holds" : "hold"} this.`;
  const isRace = strategy === "fastest";
  const summary = [
    `Council (${strategy}): ${members.join(", ")}.`,
    !isRace && (ruling || strategy === "chain" || dissent.length === 0 ? tally : "The answers were not compared."),
    cancelled.length > 0 && `Cancelled, and counted in the spend: ${cancelled.join(", ")}.`,
    families.length === 1 && "Only one model family took part, so this is no independent check.",
  ];
  return [
    summary.filter(Boolean).join(" "),
    ...(ruling ? [`The judge, ${ruling.model}, was not told the authors: ${ruling.reason}`] : []),
    ...failures.map((failure) => `Failed: ${describeFailure(failure)}`),
  ];
}
