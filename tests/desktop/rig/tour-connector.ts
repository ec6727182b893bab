import type en from "../../../ui/src/i18n/en.json";
import type { App } from "./app";
import type { Window } from "./window";

/** The tour's stops on the connector's page, which must be open. It leaves the connector off. */
export async function tourConnector(
  app: App,
  t: (key: keyof typeof en) => string,
  stop: (name: string, text: string, window?: Window) => Promise<void>,
): Promise<void> {
  const { main } = app;
  await stop("connector-off", t("connector.exposed"));
  await main.click(t("connector.start"));
  await main.sees(t("tunnel.title"));
  const [local] = (await main.text()).match(/http:\/\/127\.0\.0\.1:\d+/);
  // The connector's own port speaks no TLS, so this is a tunnel that does not work.
  await main.fill(t("tunnel.address"), local.replace("http", "https"));
  await main.click(t("tunnel.use"));
  await stop("connector-on", t("tunnel.state.unreachable"));

  const client = JSON.stringify({ client_name: "ChatGPT", redirect_uris: ["https://chat.invalid/back"] });
  const { client_id } = await (await fetch(`${local}/register`, { method: "POST", body: client })).json();
  const query = { client_id, response_type: "code", code_challenge: "c".repeat(43), code_challenge_method: "S256" };
  await fetch(`${local}/authorize?${new URLSearchParams(query)}`);
  const dialog = await app.dialog("chat.invalid");
  await stop("approval-connector", t("pair.remote.title"), dialog);
  await dialog.click(t("approval.reject"));
  await main.click(t("connector.stop"));
}
