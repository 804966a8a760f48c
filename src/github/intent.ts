import { linkedIssue } from "../core/links.ts";
import { clip } from "../core/text.ts";
import { dataUnless, type Hub } from "./hub.ts";

/** For each of the two texts, so that a long description cannot crowd out the issue. */
const MAX_TEXT = 4000;

interface Text {
  title: string;
  body?: string | null;
}

const textOf = ({ title, body }: Text) => clip(`${title}\n\n${body ?? ""}`.trim(), MAX_TEXT);

export function issueClosedBy({ at }: Pick<Hub, "at">, { body }: Text): number | undefined {
  return linkedIssue(body ?? "", `${at.owner}/${at.repo}`);
}

/** What a pull request is meant to do: its text, and that of the issue that it closes, if the token may read it. */
export async function readIntent(hub: Hub, pull: Text): Promise<string> {
  const issue_number = issueClosedBy(hub, pull);
  const issue =
    issue_number && (await dataUnless([403, 404, 410], hub.api.rest.issues.get({ ...hub.at, issue_number })));
  return issue ? `${textOf(pull)}\n\nIt closes this issue: ${textOf(issue)}` : textOf(pull);
}
