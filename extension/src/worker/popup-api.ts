import { Failure, type FailureCode } from "../failure";
import type { ProjectLabel } from "../generated/bridge";
import type { Preferences } from "../preferences";
import { health, projects } from "./bridge";
import { grantedSites, registerGrantedSites } from "./optional-sites";
import { startPairing, useToken } from "./pairing";
import { pairing, preferences, repairs, token, type PairingProgress } from "./store";
import { announceChange } from "./tabs";

export interface Connection {
  /** Why the bridge cannot be used. */
  failure: { code: FailureCode; message: string } | null;
  version: string | null;
  projects: ProjectLabel[];
  project: ProjectLabel | null;
}

export interface PopupState {
  connection: Connection;
  pairing: PairingProgress | null;
  grantedSites: string[];
}

async function connection(): Promise<Connection> {
  let version = null;
  try {
    version = (await health()).version;
    const { all, chosen } = await projects();
    return { failure: null, version, projects: all, project: chosen };
  } catch (error) {
    const { code, message } = Failure.from(error);
    return { failure: { code, message }, version, projects: [], project: null };
  }
}

async function announced(change: Promise<void>): Promise<void> {
  await change;
  await announceChange();
}

/** What the extension's own pages may ask of the worker. */
export const popupApi = {
  preferences: preferences.get,
  state: async (): Promise<PopupState> => ({
    connection: await connection(),
    pairing: await pairing.get(),
    grantedSites: await grantedSites(),
  }),
  prefer: (change: Partial<Preferences>) => announced(preferences.merge(change)),
  pair: startPairing,
  useToken: (pasted: string) => announced(useToken(pasted)),
  disconnect: () => announced(token.set(null)),
  forgetRepairs: (site: string) => announced(repairs(site).set({})),
  registerGrantedSites,
};

export type PopupApi = typeof popupApi;
