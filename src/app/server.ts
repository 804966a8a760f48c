import { Probot, ProbotOctokit, Server } from "probot";
import { messageOf, UserError } from "../core/errors.ts";
import { control, type Wake } from "../github/controller.ts";
import { type Hub, PAGE, pinApiVersion } from "../github/hub.ts";
import { printable } from "../report/terminal.ts";
import { EVENTS, wakeFor } from "./events.ts";
import { WakeQueue } from "./queue.ts";

const SWEEP_MS = 15 * 60_000;

export interface AppSettings {
  appId: number;
  privateKey: string;
  secret: string;
  baseUrl?: string;
  host: string;
  port: number;
}

// Probot would resend a comment or a merge that may have landed, and space all installations' writes seconds apart.
// Defaults given as a function, because Probot's own throttle settings would replace a plain object's.
const Octokit = ProbotOctokit.plugin(pinApiVersion).defaults((options: object) => ({
  ...options,
  retry: { enabled: false },
  throttle: { enabled: false },
}));

/** Starts the App, and returns a function that stops it once the work in hand is done. */
export async function serve({ host, port, ...credentials }: AppSettings): Promise<() => Promise<void>> {
  const server = new Server({
    host,
    port,
    Probot: Probot.defaults({ ...credentials, Octokit }),
    enableStaticFiles: false,
  });
  const queue = new WakeQueue();
  let sweeper: NodeJS.Timeout | undefined;

  await server.load(async (probot, { addHandler }) => {
    const login = await appLogin(probot);

    function wake(installation: number, at: Hub["at"], what: Wake): void {
      const log = probot.log.child({ repository: `${at.owner}/${at.repo}` });
      const handle = async (folded: Wake) => {
        const api = await probot.auth(installation);
        const token = async () => ((await api.auth({ type: "installation" })) as { token: string }).token;
        await control(
          { api, at, token, login, appId: credentials.appId, log: (line) => log.info(printable(line)) },
          folded,
        );
      };
      queue.add(`${at.owner}/${at.repo}`, what, (folded) =>
        handle(folded).catch((error) => log.error(printable(messageOf(error)))),
      );
    }

    // GitHub never resends a webhook, and a day's budget ends with no event at all.
    async function sweep(): Promise<void> {
      const app = await probot.auth();
      for (const { id } of await app.paginate(app.rest.apps.listInstallations, PAGE)) {
        const api = await probot.auth(id);
        for (const { owner, name } of await api.paginate(api.rest.apps.listReposAccessibleToInstallation, PAGE)) {
          wake(id, { owner: owner.login, repo: name }, { numbers: [], also: "all" });
        }
      }
    }

    // The handler returns at once, so the webhook is answered before any work starts.
    probot.on([...EVENTS], (context) => {
      const what = wakeFor(context.payload, login);
      const installation = "installation" in context.payload ? context.payload.installation?.id : undefined;
      if (what && installation) wake(installation, context.repo(), what);
    });
    addHandler((request, response) => {
      if (request.url !== "/health") return false;
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ busy: queue.size }));
      return true;
    });
    const sweepOrLog = () => sweep().catch((error) => probot.log.error(`The sweep failed: ${messageOf(error)}`));
    sweeper = setInterval(sweepOrLog, SWEEP_MS).unref();
    await sweepOrLog();
  });

  await server.start().catch((error) => {
    throw new UserError(messageOf(error));
  });
  return async () => {
    clearInterval(sweeper);
    await server.stop();
    await queue.finish();
  };
}

async function appLogin(probot: Probot): Promise<string> {
  try {
    const { data } = await (await probot.auth()).rest.apps.getAuthenticated();
    return `${data?.slug}[bot]`;
  } catch (cause) {
    throw new UserError(
      `The App could not sign in to GitHub (${messageOf(cause)}). Check APP_ID, the private key and GITHUB_API_URL.`,
      { cause },
    );
  }
}
