import { browser } from "wxt/browser";
import { Failure } from "../failure";
import type { ErrorBody } from "../generated/bridge";

/** Raise it only when the extension cannot do its main job without something that a later app added. */
const OLDEST_APP = "0.1.0";

export const ownVersion = () => browser.runtime.getManifest().version;

/** Below zero if `a` is the older. A suffix such as `-beta` counts for nothing. */
function compare(a: string, b: string): number {
  const numbers = (version: string) => version.replace(/[-+].*/, "").split(".");
  const ours = numbers(a);
  const theirs = numbers(b);
  return [0, 1, 2, 3].map((place) => Number(ours[place] ?? 0) - Number(theirs[place] ?? 0)).find(Boolean) ?? 0;
}

/** Which of the two is behind the other. */
export function older(app: string): "app" | "extension" | null {
  const order = compare(app, ownVersion());
  return order === 0 ? null : order < 0 ? "app" : "extension";
}

/** Fails if the app is too old for this extension. */
export function admit(app: string | null): void {
  if (app && compare(app, OLDEST_APP) < 0) throw new Failure("app_outdated");
}

/** Where the two differ, a request that the app does not understand is the fault of the one that is behind. */
export function failureOf({ error, no_route }: ErrorBody, app: string | null): Failure {
  const behind = app ? older(app) : null;
  if (no_route) return new Failure(`${behind ?? "app"}_outdated`);
  return error.code === "invalid" && behind === "app"
    ? new Failure("app_outdated")
    : new Failure(error.code, error.message);
}
