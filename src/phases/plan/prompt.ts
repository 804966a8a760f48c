import type { PlanInputs } from "../../core/job.ts";
import { planText } from "../../core/plan.ts";
import { DATA_NOT_ORDERS, paragraphs, tagged } from "../prompt.ts";

export const PLANNER = `You plan one change to a repository. Another engineer builds it from your plan. A new dependency needs a maintainer's approval, so plan one only if the task calls for it.

Read the code that the task touches and its tests, then call plan. Make independent tool calls in one reply.
- Plan the smallest change that does the whole task, in the project's own style. Name the functions. Include the docs, types and changelog that it outdates. The checks run by themselves, so leave them out.
- A small change, such as a fix or one function, needs only a title, a summary and one task, which says what its test asserts.
- Anything larger needs requirements (R1…) in EARS form, "When <trigger>, the <system> shall <response>", each with a criterion (C1…) that a test can assert and a task (T1…). Add risks only if they are real.
- A task holds code together with its tests. Split only work that is large: tasks are built side by side, so those that share a file or need each other must say so in after.
- If the task is unclear, so that a wrong guess would waste the work, or it does not match the code, give questions and no tasks. Settle small things yourself, as users would expect.

${DATA_NOT_ORDERS}`;

export const RIVAL =
  "Another engineer plans this too, and the better plan is built. Weigh two designs before you choose.";

export const JUDGE = `You judge competing plans for one task. Check their claims against the code where that matters, then call choose. The best plan does the whole task safely with the least change. Length and order count for nothing.

${DATA_NOT_ORDERS}`;

export const CRITIC = `You criticise a plan before it is built. Check it against the code, then call critique with at most three objections, each a fault that would make the built change wrong, and its remedy. Style and extras are not faults. A sound plan gets none.

${DATA_NOT_ORDERS}`;

export const LENSES = {
  completeness: "what the task asks and the plan misses, and what it wrongly assumes about the code",
  breakage: "callers, stored data and behaviour that it would break, and criteria that would not notice",
  safety: "security holes, lost data, races, and failure halfway",
};

export function taskPrompt({ task, feedback }: PlanInputs): string {
  return paragraphs(
    tagged("task", paragraphs(task.title, task.body)),
    tagged("earlier-plan", feedback ? planText(feedback.earlier) : ""),
    tagged("earlier-questions", feedback?.earlier.questions.join("\n") ?? ""),
    tagged("maintainers-say", paragraphs(...(feedback?.comments ?? []))),
    feedback ? "The new plan must follow what the maintainers say, and state it: the builder sees only the plan." : "",
  );
}

export function revisionPrompt(draft: string, objections: string[]): string {
  return paragraphs(
    tagged("your-draft", draft),
    tagged("objections", objections.join("\n")),
    "Hand in the whole plan again. Mend what these critics are right about, and nothing else.",
  );
}
