/**
 * What the worker remembers. It is kept in IndexedDB and not in `storage.local`,
 * because no content script can open the extension's own database.
 */
import { createStore, del, delMany, get, set, update, values } from "idb-keyval";
import { Failure } from "../failure";
import type { Pairing } from "../generated/bridge";
import type { Chat } from "../loop/chat";
import { defaults, nothingLearned, type Learned, type Preferences, type Repairs } from "../preferences";
import type { Site } from "../sites/site";

const MAX_CHATS = 500;
/** Only the newest chats keep the long texts that would start them again. */
const MAX_RESTARTABLE = 16;

const settingsStore = createStore("settings", "settings");
const chatStore = createStore("chats", "chats");

function setting<Value>(key: string, initial: Value) {
  return {
    get: async () => (await get<Value>(key, settingsStore)) ?? initial,
    set: (value: Value) => set(key, value, settingsStore),
    update: (change: (old: Value) => Value) => update<Value>(key, (old) => change(old ?? initial), settingsStore),
    merge: (change: Partial<Value>) => update<Value>(key, (old) => ({ ...(old ?? initial), ...change }), settingsStore),
  };
}

export interface PairingProgress extends Pick<Pairing, "id" | "code"> {
  state: "waiting" | "rejected" | "expired";
}

const chosen = setting<Partial<Preferences>>("preferences", {});

export const preferences = {
  get: async (): Promise<Preferences> => ({ ...defaults, ...(await chosen.get()) }),
  merge: chosen.merge,
};
export const token = setting<string | null>("token", null);
export const pairing = setting<PairingProgress | null>("pairing", null);
export const repairs = (site: string) => setting<Repairs>(`repairs:${site}`, {});
export const learned = (site: string) => setting<Learned>(`learned:${site}`, nothingLearned);
/** The origins of the sites that are not bundled and that the user has turned on. */
export const ownOrigins = setting<string[]>("origins", []);
/** The site files that the user imported, by the id of the site that each describes. */
export const importedSites = setting<Record<string, Site>>("sites", {});

export const chats = {
  get: (conversation: string) => get<Chat>(conversation, chatStore),
  remove: (conversation: string) => del(conversation, chatStore),

  /** Newest first. */
  all: async () => (await values<Chat>(chatStore)).sort((a, b) => b.startedAt - a.startedAt),

  async add(chat: Chat): Promise<void> {
    await set(chat.conversation, chat, chatStore);
    const all = await chats.all();
    for (const { conversation, restart } of all.slice(MAX_RESTARTABLE)) {
      if (restart) await chats.change(conversation, () => ({ restart: null }));
    }
    const oldest = all.slice(MAX_CHATS).map(({ conversation }) => conversation);
    await delMany(oldest, chatStore);
  },

  async change(conversation: string, change: (chat: Chat) => Partial<Chat>): Promise<Chat> {
    const { promise, resolve } = Promise.withResolvers<Chat>();
    const apply = (old: Chat | undefined) => {
      if (!old) throw new Failure("not_found");
      const changed = { ...old, ...change(old) };
      resolve(changed);
      return changed;
    };
    await update(conversation, apply, chatStore);
    return promise;
  },
};
