import { remote } from "../calls";
import type { ChatApi } from "../worker/chat-api";

export const worker = remote<ChatApi>();

/** Waits for about `ms`, also in a hidden tab, whose own timers may fire only once a minute. */
export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    if (document.hidden) worker.sleep(ms).then(resolve, () => undefined);
  });
}
