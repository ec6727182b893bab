import { Failure } from "../failure";
import type * as Bridge from "../generated/bridge";
import { queued, type Chat, type ChatChange } from "../loop/chat";
import { openingMarker } from "../loop/markers";
import { defaults, type Control, type Learned, type Pointed } from "../preferences";
import type { Site } from "../sites/site";
import { bridge, projects } from "./bridge";
import { chats, learned, preferences, repairs } from "./store";
import { announceChange, keepLoaded, openPopup } from "./tabs";

const MAX_UNSETTLED = 16;
const LONG_POLL_SECONDS = 20;

export type TurnAction = "cancel" | "show" | "undo" | "release" | "delivered";

interface Loaded {
  chat: Chat;
  turns: Bridge.Turn[];
  hasNews: boolean;
  /** An older app has no queue. */
  queued: Bridge.QueuedRequest[] | undefined;
  tasks: Bridge.Task[];
}

/**
 * What a chat page may ask of the worker. `site` and `tab` come from the browser, not from the page,
 * and every call is confined to the conversations that Agent send started on that site.
 */
export function chatApi(site: Site, tab: number) {
  const holder: Bridge.Courier = { tab: String(tab) };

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

  /** The app chooses a first message's size, unless the user has set one. */
  async function begin(opening: Bridge.NewConversation): Promise<Bridge.Opening> {
    const { quoteCode, resultKilobytes } = await preferences.get();
    const sizes = resultKilobytes === defaults.resultKilobytes ? { site_chars: site.maxChars } : await limits();
    return bridge<Bridge.Opening>("conversations", { ...opening, site: site.name, code: quoteCode, limits: sizes });
  }

  async function chosenProject(): Promise<Bridge.ProjectLabel> {
    const { chosen } = await projects();
    if (!chosen) throw new Failure("no_project");
    return chosen;
  }

  /** A route of a conversation's project, or else of the one for new chats. */
  async function projectRoute(conversation: string | undefined, rest: string): Promise<string> {
    const { id } = conversation ? (await own(conversation)).project : await chosenProject();
    return `projects/${encodeURIComponent(id)}${rest}`;
  }

  async function open(opening: Bridge.NewConversation, project: Bridge.ProjectLabel, request: string): Promise<Chat> {
    const { id, message } = await begin(opening);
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

  async function submit(conversation: string, reply: Bridge.Reply): Promise<Bridge.Turn> {
    try {
      return await bridge<Bridge.Turn>(await route(conversation, "/turns"), { ...reply, limits: await limits() });
    } catch (error) {
      const isUnknownValue = ["invalid", "app_outdated"].includes(Failure.from(error).code);
      if (reply.source !== "copy" || !isUnknownValue) throw error;
      // An app that does not know the Copy route takes the reply as one from the page, whose changes always ask.
      return submit(conversation, { ...reply, source: "page" });
    }
  }

  async function announced<Value>(change: Promise<Value>): Promise<Value> {
    const value = await change;
    await announceChange(tab);
    return value;
  }

  return {
    openPopup,
    settings: async () => ({
      tab,
      site,
      preferences: await preferences.get(),
      pointedAt: Object.keys(await repairs(site.id).get()) as Control[],
      learned: await learned(site.id).get(),
    }),
    learn: (change: Partial<Learned>) => announced(learned(site.id).merge(change)),
    keepLoaded: (keep: boolean) => keepLoaded(tab, keep),

    /** A short name for `text`, for the id of a reply that has none. A page served without TLS cannot hash. */
    async fingerprint(text: string): Promise<string> {
      const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
      return new DataView(digest).getBigUint64(0).toString(16);
    },

    repair: (control: Control, pointed: Pointed) => announced(repairs(site.id).merge({ [control]: pointed })),
    projects,
    chooseProject: (project: string) => announced(preferences.merge({ project: String(project) })),

    /** The paths that may follow an `@` and the letters `typed`. */
    async completePath(conversation: string | undefined, typed: string): Promise<string[]> {
      const body = { typed } satisfies Bridge.TypedPath;
      return (await bridge<Bridge.PathList>(await projectRoute(conversation, "/paths"), body)).paths;
    },

    /** What follows each `@` of `request` that names nothing that could go with it. */
    async unknownMentions(conversation: string | undefined, request: string): Promise<string[]> {
      const body = { request } satisfies Bridge.TypedRequest;
      return (await bridge<Bridge.PathList>(await projectRoute(conversation, "/unknown-mentions"), body)).paths;
    },

    /** A hidden tab's own timers may fire only once a minute. */
    sleep: (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, Math.min(ms, 10_000))),

    /** The chat with this id of the site's, and the recent ones whose id is not known for sure. */
    async find(chatId: string | null): Promise<{ tied: Chat | null; unsettled: Chat[] }> {
      const known = (await chats.all()).filter((chat) => chat.site === site.id);
      const tied = known.find(({ chatIds }) => chatId !== null && chatIds.includes(chatId)) ?? null;
      return { tied, unsettled: known.filter(({ settled }) => !settled).slice(0, MAX_UNSETTLED) };
    },

    async start(request: string, without: string[]): Promise<Chat> {
      const project = await chosenProject();
      return open({ project: project.id, request, without }, project, request);
    },

    /** The files that `start` would quote. An older app quotes none. */
    async preview(request: string): Promise<Bridge.Opening["quoted"]> {
      return (await begin({ project: (await chosenProject()).id, request, preview: true })).quoted ?? [];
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
      const tied = ({ chatIds }: Chat) => ({ chatIds: [...new Set([...chatIds, chatId])], restart: null });
      return announced(chats.change(conversation, tied));
    },

    async forget(conversation: string): Promise<void> {
      await own(conversation);
      await announced(chats.remove(conversation));
    },

    async load(conversation: string): Promise<Loaded> {
      const { project } = await bridge<Bridge.ConversationInfo>(await route(conversation));
      const {
        turns,
        has_news,
        queued,
        tasks = [],
      } = await bridge<Bridge.TurnList>(await route(conversation, "/turns"));
      return { chat: await chats.change(conversation, () => ({ project })), turns, hasNews: !!has_news, queued, tasks };
    },

    followUp: async (conversation: string, request: string) =>
      bridge<Bridge.ChatMessage>(await route(conversation, "/messages"), {
        request,
        confirms: true,
      } satisfies Bridge.FollowUp),

    /** Tells the app where the chat is, for the link back. */
    async tellAddress(conversation: string, address: string): Promise<void> {
      if (!site.origins.includes(new URL(address).origin)) throw new Failure("forbidden");
      await bridge(await route(conversation, "/address"), { address } satisfies Bridge.ChatAddress);
    },

    async showTask(turn: string): Promise<void> {
      await bridge(`tasks/${encodeURIComponent((await ownTurn(turn)).task)}/show`, {});
    },

    steer: async (conversation: string, request: string) =>
      announced(bridge<unknown>(await route(conversation, "/queue"), { request } satisfies Bridge.TypedRequest)),

    withdraw: async (conversation: string, id: number) =>
      announced(bridge<Bridge.TypedRequest>(await route(conversation, `/queue/${Number(id)}/withdraw`), {})),

    /** The message for the queued requests that no result carries. */
    queuedMessage: async (conversation: string) =>
      bridge<Bridge.Outgoing | null>(await route(conversation, "/queue/message"), {}),

    reminder: async (conversation: string) =>
      bridge<Bridge.ChatMessage>(await route(conversation, "/reminder"), { confirms: true }),

    /** The chat has the message that came with `receipt`, and so the news in it. */
    told: async (conversation: string, receipt: string) =>
      announced(bridge<unknown>(await route(conversation, "/told"), { receipt })),

    submit: (conversation: string, reply: Bridge.Reply) => announced(submit(conversation, reply)),

    watch: (turn: string, revision: number) => ownTurn(turn, `?wait=${LONG_POLL_SECONDS}&after=${Number(revision)}`),

    claim: async (turn: string) => bridge<Bridge.Claim>(`turns/${(await ownTurn(turn)).id}/claim`, holder),

    act: async (turn: string, action: TurnAction) =>
      announced(bridge<Bridge.Turn>(`turns/${(await ownTurn(turn)).id}/${encodeURIComponent(action)}`, holder)),
  };
}

export type ChatApi = ReturnType<typeof chatApi>;
