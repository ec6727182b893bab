import type { Transcript } from "../page/transcript";
import { chatIdAt } from "../sites";
import type { Site } from "../sites/site";
import type { Chat } from "./chat";
import { openingMarker } from "./markers";
import { OpenChat } from "./open-chat";
import { worker } from "./worker";

/** A site changes its address before its content, so a new address counts as the chat's only after this long. */
const TIE_AFTER_MS = 600;
/** How long a tab holds a first message that is not sent yet. The next run of the browser reuses tab ids. */
const HOLD_MS = 120_000;

/** Works out which of our chats, if any, the tab shows. A new chat has no id of the site's until the first reply. */
export class Locator {
  openChat: OpenChat | undefined;
  /** The path for which `openChat` holds. */
  path: string | undefined;
  private found: { tied: Chat | null; unsettled: Chat[] } | undefined;

  constructor(
    private readonly site: Site,
    private readonly wake: () => void,
  ) {}

  get chatId(): string | null {
    return chatIdAt(this.site, location);
  }

  /** The chat has yet to be tied to the id in the address. */
  get isTying(): boolean {
    return !!this.openChat && this.chatId !== null && !this.openChat.chat.chatIds.includes(this.chatId);
  }

  refresh(): void {
    this.found = undefined;
    if (this.openChat) this.openChat.stale = true;
  }

  async enter(started: Chat): Promise<OpenChat> {
    const chat = this.chatId === null ? started : await worker.tie(started.conversation, this.chatId);
    this.found = undefined;
    return (this.openChat = new OpenChat(chat, this.wake));
  }

  async locate(tab: number, read: () => Transcript): Promise<OpenChat | undefined> {
    const { chatId } = this;
    const path = location.pathname;
    const moved = path !== this.path;
    const found = (!moved && this.found) || (await worker.find(chatId));
    if (path !== location.pathname) return this.locate(tab, read);
    [this.found, this.path] = [found, path];

    const chat = found.tied ?? found.unsettled.find((chat) => this.isShown(chat, tab, moved, read()));
    if (chat?.conversation !== this.openChat?.id) this.openChat = chat && new OpenChat(chat, this.wake);
    if (this.openChat && chatId !== null) await this.tie(this.openChat, chatId);
    return this.openChat;
  }

  private isShown(stored: Chat, tab: number, moved: boolean, transcript: Transcript): boolean {
    const current = stored.conversation === this.openChat?.id;
    const chat = (current && this.openChat?.chat) || stored;
    if (transcript.shows(openingMarker(chat.conversation)) || transcript.shows(chat.sent?.marker)) return true;
    if (this.chatId !== null) return false;
    // A chat that never gets an id may have its markers scrolled away, but it is not empty.
    if (current && !moved && (!transcript.isEmpty || !chat.introduced)) return true;
    const isFresh = !chat.sent && chat.chatIds.length === 0 && Date.now() - chat.startedAt < HOLD_MS;
    return isFresh && chat.tab === tab;
  }

  private async tie(openChat: OpenChat, chatId: string): Promise<void> {
    if (this.isTying) {
      if (openChat.unchangedFor("address", chatId) < TIE_AFTER_MS) return;
      openChat.chat = await worker.tie(openChat.id, chatId);
      this.found = undefined;
    } else if (!openChat.chat.settled && openChat.turns.length > 1) {
      await openChat.change({ settled: true });
    }
  }
}
