import { Failure, type FailureCode } from "../failure";
import type { ProjectLabel } from "../generated/bridge";
import { nothingLearned, type Preferences } from "../preferences";
import { parseSiteFile, writeSiteFile } from "../sites/file";
import { health, projects } from "./bridge";
import { startPairing, useToken } from "./pairing";
import { describeSite, idAt, importSite, siteChoices, wantSite, type SiteChoice } from "./sites";
import { importedSites, learned, pairing, preferences, repairs, token, type PairingProgress } from "./store";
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

async function forgetSite(id: string): Promise<void> {
  await repairs(id).set({});
  await learned(id).set(nothingLearned);
  await importedSites.update((all) => Object.fromEntries(Object.entries(all).filter(([other]) => other !== id)));
}

/** What the extension's own pages may ask of the worker. */
export const popupApi = {
  preferences: preferences.get,
  state: async (): Promise<PopupState> => ({
    connection: await connection(),
    pairing: await pairing.get(),
  }),
  prefer: (change: Partial<Preferences>) => announced(preferences.merge(change)),
  pair: startPairing,
  useToken: (pasted: string) => announced(useToken(pasted)),
  disconnect: () => announced(token.set(null)),
  siteChoices,
  wantSite: (id: string, isWanted: boolean) => announced(wantSite(id, isWanted)),
  forgetSite: (id: string) => announced(forgetSite(id)),
  exportSite: async (origin: string) => writeSiteFile(await describeSite(origin)),

  /** Gives the origins that the file describes. */
  async importSite(text: string): Promise<string[]> {
    const site = parseSiteFile(text);
    await announced(importSite(site));
    return site.origins;
  },

  /** The site at an origin, on or not, and whether the user has taught it anything. */
  async siteAt(origin: string): Promise<{ site: Omit<SiteChoice, "isOn">; isTaught: boolean }> {
    const id = idAt(origin);
    const isTaught = id in (await importedSites.get()) || Object.keys(await repairs(id).get()).length > 0;
    return { site: await describeSite(origin), isTaught };
  },
};

export type PopupApi = typeof popupApi;
