import { browser } from "wxt/browser";
import { Failure } from "../failure";
import type { Pairing, PairRequest } from "../generated/bridge";
import { bridge, health } from "./bridge";
import { pairing, token } from "./store";
import { announceChange } from "./tabs";

let following: string | undefined;

export async function startPairing(): Promise<void> {
  await health();
  const name = import.meta.env.FIREFOX ? "Firefox" : navigator.userAgent.includes(" Edg/") ? "Edge" : "Chrome";
  const { id, code } = await bridge<Pairing>("pair", { name } satisfies PairRequest);
  await pairing.set({ id, code, state: "waiting" });
  void followPairing();
}

/** Waits for the user's answer in the app. The popup closes as soon as they turn to it, so the worker does this. */
export async function followPairing(): Promise<void> {
  const progress = await pairing.get();
  if (progress?.state !== "waiting" || following === progress.id) return;
  following = progress.id;
  try {
    while (following === progress.id) {
      // A call to the browser keeps the worker running; a pending request does not.
      await browser.runtime.getPlatformInfo();
      const answer = await bridge<Pairing>("pair", { id: progress.id } satisfies PairRequest);
      if (answer.state === "waiting") continue;
      if (answer.token) await token.set(answer.token);
      await pairing.set(answer.token ? null : { ...progress, state: "rejected" });
      return await announceChange();
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (following === progress.id) await pairing.set({ ...progress, state: "expired" });
  }
}

/** Takes the token that `codedrop serve` was given, and keeps it only if the bridge does. */
export async function useToken(pasted: string): Promise<void> {
  if (!/^[!-~]+$/.test(pasted)) throw new Failure("unauthorized");
  await health();
  const old = await token.get();
  await token.set(pasted);
  try {
    await bridge("projects");
  } catch (error) {
    await token.set(old);
    throw error;
  }
  await pairing.set(null);
}
