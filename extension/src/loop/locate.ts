import type { Transcript } from "../page/transcript";
import { chatIdAt } from "../sites";
import type { Site } from "../sites/site";
import { currentAddress, guessChatId } from "./address";
import type { Chat } from "./chat";
import { openingMarker } from "./markers";
import { OpenChat } from "./open-chat";
import { worker } from "./worker";

/** A site changes its address before its content, so a new address counts as the chat's only after this long. */
const TIE_AFTER_MS = 600;
/** How long a tab holds a first message that is not sent yet. The next run of the browser reuses tab ids. */
const HOLD_MS = 120_000;

/**
 * Works out which of our chats, if any, the tab shows.
 *
 * A chat is known by the site's id for it in the address, and until it has one, by our markers in the transcript. Some
 * sites never give one.
 */
export class Locator {
  openChat: OpenChat | undefined;
  /** The address for which `openChat` holds. */
  address: string | undefined;
  private found: { tied: Chat | null; unsettled: Chat[] } | undefined;
  /** The page was reloaded, and has neither shown a chat nor changed its address since. */
  private isBlankAfterReload = wasReloaded();

  constructor(
    private readonly site: Site,
    private readonly wake: () => void,
  ) {}

  get chatId(): string | null {
    return this.guessesIds ? guessChatId(location) : chatIdAt(this.site, location);
  }

  /** The chat has yet to be tied to the id in the address. */
  get isTying(): boolean {
    const { openChat, chatId } = this;
    return !!openChat && chatId !== null && !this.lacksId(openChat.chat) && !openChat.chat.chatIds.includes(chatId);
  }

  refresh(): void {
    this.found = undefined;
    if (this.openChat) this.openChat.stale = true;
  }

  async enter(started: Chat): Promise<OpenChat> {
    const { chatId } = this;
    const openChat = new OpenChat(started, this.wake);
    if (chatId !== null && this.guessesIds) await openChat.change({ borrowedId: chatId });
    else if (chatId !== null) openChat.chat = await worker.tie(openChat.id, chatId);
    this.found = undefined;
    this.isBlankAfterReload = false;
    this.openChat = openChat;
    return openChat;
  }

  async locate(tab: number, read: () => Transcript): Promise<OpenChat | undefined> {
    const { chatId } = this;
    const address = currentAddress();
    const moved = address !== this.address;
    const found = (!moved && this.found) || (await worker.find(chatId));
    if (address !== currentAddress()) return this.locate(tab, read);
    if (moved && this.address !== undefined) this.isBlankAfterReload = false;
    this.found = found;
    this.address = address;

    const transcript = found.tied || found.unsettled.length === 0 ? undefined : read();
    this.isBlankAfterReload &&= !!transcript?.isEmpty;
    const chat = found.tied ?? (transcript && this.choose(found.unsettled, tab, moved, transcript));
    if (chat?.conversation !== this.openChat?.id) this.openChat = chat && new OpenChat(chat, this.wake);
    if (this.openChat) this.openChat.isLost = this.isLost(this.openChat.chat, tab);
    if (this.openChat && chatId !== null) await this.tie(this.openChat, chatId);
    return this.openChat;
  }

  private get guessesIds(): boolean {
    return this.site.chatIdAfter.length === 0;
  }

  /** Whether the address says nothing about which chat this is. */
  private lacksId(chat: Chat): boolean {
    return this.chatId === null || this.chatId === chat.borrowedId;
  }

  private choose(stored: Chat[], tab: number, moved: boolean, transcript: Transcript): Chat | undefined {
    const current = this.openChat?.chat;
    const chats = stored.map((chat) => (chat.conversation === current?.conversation ? current : chat));
    const isMarked = ({ conversation, sent, outbox }: Chat) =>
      [openingMarker(conversation), sent?.marker, outbox?.after].some((marker) => transcript.shows(marker));
    const isHeld = (chat: Chat) => {
      // A chat that never gets an id may have its markers scrolled away, but it is not empty.
      if (chat === current && !moved && (!transcript.isEmpty || !chat.introduced)) return true;
      const isFresh = !chat.sent && chat.chatIds.length === 0 && Date.now() - chat.startedAt < HOLD_MS;
      return (isFresh && chat.tab === tab) || this.isLost(chat, tab);
    };
    return chats.find(isMarked) ?? chats.find((chat) => this.lacksId(chat) && isHeld(chat));
  }

  /** Whether this tab showed the chat until a reload, which may have wiped it from the page. */
  private isLost(chat: Chat, tab: number): boolean {
    return this.isBlankAfterReload && chat.tab === tab && chat.restart?.address === this.address;
  }

  private async tie(openChat: OpenChat, chatId: string): Promise<void> {
    if (this.isTying) {
      if (openChat.unchangedFor("address", chatId) < TIE_AFTER_MS) return;
      openChat.chat = await worker.tie(openChat.id, chatId);
      this.found = undefined;
    } else if (!openChat.chat.settled && !this.lacksId(openChat.chat) && openChat.turns.length > 1) {
      await openChat.change({ settled: true });
    }
  }
}

export function wasReloaded(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === "reload";
}
