import { messageOf, UserError } from "../core/errors.ts";

/** Node's own limit on the wait for a reply. */
const USUAL_WAIT_MS = 300_000;

/** Fits every `fetch` of this process to the environment's proxy and to a slow model. git reads the proxy itself. */
export async function setUpFetch(): Promise<void> {
  const [httpProxy, httpsProxy] = ["http_proxy", "https_proxy"].map((name) => {
    const address = process.env[name] || process.env[name.toUpperCase()];
    // git takes a bare host and port too.
    return address && !address.includes("://") ? `http://${address}` : address;
  });
  // The model's own limit must come first, or a slow reply would be taken for a fault and asked for again.
  const modelWaitMs = Math.ceil(Number(process.env.PULLPROOF_MODEL_TIMEOUT) * 1000);
  const isSlow = Number.isFinite(modelWaitMs) && modelWaitMs > USUAL_WAIT_MS;
  if (!httpProxy && !httpsProxy && !isSlow) return;
  const waitMs = isSlow ? modelWaitMs + 1000 : USUAL_WAIT_MS;
  // Version 6, which other packages bring, does not match the subdomains of a name in NO_PROXY as git does.
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import("undici-7");
  try {
    setGlobalDispatcher(new EnvHttpProxyAgent({ httpProxy, httpsProxy, headersTimeout: waitMs, bodyTimeout: waitMs }));
  } catch (error) {
    throw new UserError(`HTTPS_PROXY or HTTP_PROXY is not an address like http://proxy:3128 (${messageOf(error)}).`);
  }
}
