import { Failure } from "../failure";
import type * as Bridge from "../generated/bridge";
import { queued, type Chat, type ChatChange } from "../loop/chat";
import { openingMarker } from "../loop/markers";
import type { Control, Pointed } from "../preferences";
import type { Site } from "../sites/site";
import { bridge, projects } from "./bridge";
import { chats, preferences, repairs } from "./store";
import { announceChange, openPopup } from "./tabs";

const MAX_UNSETTLED = 8;
const LONG_POLL_SECONDS = 20;

export type TurnAction = "cancel" | "show" | "undo" | "release" | "delivered";

/**
 * What a chat page may ask of the worker. `site` and `tab` come from the browser, not from the page,
 * and every call is confined to the conversations that Agent send started on that site.
 */
export function chatApi(site: Site, tab: number) {
  const courier: Bridge.Courier = { tab: String(tab) };

  async function own(conversation: string): Promise<Chat> {
    const chat = await chats.get(conversation);
    if (chat?.site !== site.id) throw new Failure("not_found");
    return chat;
  }

  async function ownTurn(id: string, query = ""): Promise<Bridge.Turn> {
    const turn = await bridge<Bridge.Turn>(`turns/${encodeURIComponent(id)}${query}`);
    await own(turn.conversation);
    return turn;
  }

  async function route(conversation: string, rest = ""): Promise<string> {
    return `conversations/${(await own(conversation)).conversation}${rest}`;
  }

  async function limits(): Promise<Bridge.Limits> {
    return { message_bytes: (await preferences.get()).resultKilobytes * 1024, site_chars: site.maxChars };
  }

  async function open(opening: Bridge.NewConversation, project: Bridge.ProjectLabel, request: string): Promise<Chat> {
    const body = { ...opening, site: site.name, limits: await limits() };
    const { id, message } = await bridge<Bridge.Opening>("conversations", body);
    const chat: Chat = {
      conversation: id,
      site: site.id,
      project,
      request,
      startedAt: Date.now(),
      tab,
      chatIds: [],
      settled: false,
      introduced: false,
      outbox: queued(openingMarker(id), message, { draft: opening.request }),
      sent: null,
      inbox: null,
      partialTurn: null,
      fault: null,
      pause: null,
      attendedAt: 0,
      resumedAt: 0,
    };
    await chats.add(chat);
    return chat;
  }

  async function announced<Value>(change: Promise<Value>): Promise<Value> {
    const value = await change;
    await announceChange(tab);
    return value;
  }

  return {
    openPopup,
    settings: async () => ({ tab, preferences: await preferences.get(), repairs: await repairs(site.id).get() }),
    repair: (control: Control, pointed: Pointed) => announced(repairs(site.id).merge({ [control]: pointed })),
    project: async () => (await projects()).chosen,

    /** A hidden tab's own timers may fire only once a minute. */
    sleep: (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, Math.min(ms, 10_000))),

    /** The chat with this id of the site's, and the recent ones whose id is not known for sure. */
    async find(chatId: string | null): Promise<{ tied: Chat | null; unsettled: Chat[] }> {
      const known = (await chats.all()).filter((chat) => chat.site === site.id);
      const tied = known.find(({ chatIds }) => chatId !== null && chatIds.includes(chatId)) ?? null;
      return { tied, unsettled: known.filter(({ settled }) => !settled).slice(0, MAX_UNSETTLED) };
    },

    async start(request: string): Promise<Chat> {
      const { chosen } = await projects();
      if (!chosen) throw new Failure("no_project");
      return open({ project: chosen.id, request }, chosen, request);
    },

    async carryOver(conversation: string, lastSaid: string | undefined): Promise<Chat> {
      const { project, request } = await own(conversation);
      return open({ project: project.id, request: "", continues: conversation, last_said: lastSaid }, project, request);
    },

    /** With `lead`, this tab becomes the chat's tab. */
    async change(conversation: string, change: ChatChange, lead: boolean): Promise<Chat> {
      await own(conversation);
      const fixed = (old: Chat) => ({ conversation, site: site.id, project: old.project, tab: lead ? tab : old.tab });
      return announced(chats.change(conversation, (old) => ({ ...change, ...fixed(old) })));
    },

    async tie(conversation: string, chatId: string): Promise<Chat> {
      await own(conversation);
      return announced(chats.change(conversation, ({ chatIds }) => ({ chatIds: [...new Set([...chatIds, chatId])] })));
    },

    async forget(conversation: string): Promise<void> {
      await own(conversation);
      await announced(chats.remove(conversation));
    },

    async load(conversation: string): Promise<{ chat: Chat; turns: Bridge.Turn[] }> {
      const { project } = await bridge<Bridge.ConversationInfo>(await route(conversation));
      const { turns } = await bridge<Bridge.TurnList>(await route(conversation, "/turns"));
      return { chat: await chats.change(conversation, () => ({ project })), turns };
    },

    followUp: async (conversation: string, request: string) =>
      bridge<Bridge.ChatMessage>(await route(conversation, "/messages"), { request } satisfies Bridge.FollowUp),

    reminder: async (conversation: string) => bridge<Bridge.ChatMessage>(await route(conversation, "/reminder"), {}),

    submit: async (conversation: string, reply: Bridge.Reply) =>
      announced(bridge<Bridge.Turn>(await route(conversation, "/turns"), { ...reply, limits: await limits() })),

    watch: (turn: string, revision: number) => ownTurn(turn, `?wait=${LONG_POLL_SECONDS}&after=${Number(revision)}`),

    claim: async (turn: string) => bridge<Bridge.Claim>(`turns/${(await ownTurn(turn)).id}/claim`, courier),

    act: async (turn: string, action: TurnAction) =>
      announced(bridge<Bridge.Turn>(`turns/${(await ownTurn(turn)).id}/${encodeURIComponent(action)}`, courier)),
  };
}

export type ChatApi = ReturnType<typeof chatApi>;
