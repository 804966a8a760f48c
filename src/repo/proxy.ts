import { messageOf, UserError } from "../core/errors.ts";

/** Sends every `fetch` of this process through the environment's proxy. git reads the same variables itself. */
export async function honourProxy(): Promise<void> {
  const [httpProxy, httpsProxy] = ["http_proxy", "https_proxy"].map((name) => {
    const address = process.env[name] || process.env[name.toUpperCase()];
    // git takes a bare host and port too.
    return address && !address.includes("://") ? `http://${address}` : address;
  });
  if (!httpProxy && !httpsProxy) return;
  // Version 6, which other packages bring, does not match the subdomains of a name in NO_PROXY as git does.
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import("undici-7");
  try {
    setGlobalDispatcher(new EnvHttpProxyAgent({ httpProxy, httpsProxy }));
  } catch (error) {
    throw new UserError(`HTTPS_PROXY or HTTP_PROXY is not an address like http://proxy:3128 (${messageOf(error)}).`);
  }
}
