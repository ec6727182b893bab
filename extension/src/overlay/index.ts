/** What the extension draws in a chat page: the dock above the composer, the cards and the folds. */
import { writable } from "svelte/store";
import type { Actions } from "../loop/actions";
import type { Loop } from "../loop/loop";
import { Cards } from "./cards";
import Dock from "./Dock.svelte";
import { Folds } from "./folds";
import { createIsland } from "./island";
import { followComposer } from "./placement";

export function showOverlay(loop: Loop, actions: Actions): void {
  const height = writable(0);
  const placement = followComposer(loop, height);
  const dock = createIsland("codedrop-dock", Dock, { view: loop.view, placement, height, actions });
  const cards = new Cards(loop.site, actions);
  const folds = new Folds(loop.site.selectors);

  loop.view.subscribe((view) => {
    if (!view) return;
    if (!dock.host.isConnected) document.body.append(dock.host);
    const transcript = view.chat && loop.transcript();
    // A page that defeats the cards or the folds must not stop the loop.
    try {
      cards.draw(transcript?.replies ?? [], view.turns);
      folds.draw(transcript?.messages ?? [], view.chat);
    } catch (error) {
      reportError(error);
    }
  });

  const sendOnAltEnter = (event: KeyboardEvent) => {
    if (!event.isTrusted || event.key !== "Enter" || !event.altKey || event.isComposing) return;
    if (!loop.controls.composer()?.contains(document.activeElement)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    void actions.run("agentSend");
  };
  addEventListener("keydown", sendOnAltEnter, true);
}
