import { Failure } from "../failure";
import type { ErrorBody, Health, ProjectLabel, ProjectList } from "../generated/bridge";
import { preferences, token } from "./store";
import { announceChange } from "./tabs";
import { admit, failureOf, ownVersion } from "./versions";

/** Chrome stops a worker whose response takes 30 seconds. */
const TIMEOUT_MS = 27_000;

const OPEN_ROUTES = ["health", "pair"];

/** Calls a `/v1` route of the bridge: a GET, or a POST if there is a body. */
export async function bridge<Answer>(route: string, body?: object): Promise<Answer> {
  const { port, appLanguage } = await preferences.get();
  const bearer = OPEN_ROUTES.includes(route) ? null : await token.get();
  const headers = {
    "Content-Type": "application/json",
    "CodeDrop-Extension": ownVersion(),
    ...(bearer && { Authorization: `Bearer ${bearer}` }),
  };
  let response: Response;
  let json: unknown;
  try {
    response = await fetch(`http://127.0.0.1:${port}/v1/${route}`, {
      method: body ? "POST" : "GET",
      headers,
      // JSON may escape half of a surrogate pair, which the bridge cannot read.
      body: body && JSON.stringify(body, (_key, value) => (typeof value === "string" ? value.toWellFormed() : value)),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    json = await response.json();
  } catch {
    throw new Failure("offline");
  }
  const language = response.headers.get("CodeDrop-Language");
  if (language && language !== appLanguage) {
    await preferences.merge({ appLanguage: language });
    await announceChange();
  }
  const app = response.headers.get("CodeDrop-Version");
  // The popup learns from `health` which version it is that is too old.
  if (route !== "health") admit(app);
  if (response.ok) return json as Answer;
  throw (json as Partial<ErrorBody> | null)?.error?.code ? failureOf(json as ErrorBody, app) : new Failure("offline");
}

/** Fails unless it is CodeDrop that listens on the port. */
export async function health(): Promise<Health> {
  const found = await bridge<Health | null>("health");
  if (found?.name !== "codedrop") throw new Failure("offline");
  return found;
}

/** The projects on offer, and the one for new conversations. */
export async function projects(): Promise<{ all: ProjectLabel[]; chosen: ProjectLabel | null }> {
  const { projects: all } = await bridge<ProjectList>("projects");
  const { project } = await preferences.get();
  const chosen = all.find(({ id }) => id === project) ?? (all.length === 1 ? all[0] : null);
  return { all, chosen: chosen ?? null };
}
