/** What the extension draws in a chat page: the dock above the composer, the cards and the folds. */
import { get, writable } from "svelte/store";
import type { Actions } from "../loop/actions";
import type { Loop } from "../loop/loop";
import { Cards } from "./cards";
import Dock from "./Dock.svelte";
import { Folds } from "./folds";
import { clearLeftovers, createIsland } from "./island";
import { Mentions } from "./mentions";
import { followComposer } from "./placement";
import { TaskCards } from "./task-cards";

export function showOverlay(loop: Loop, actions: Actions): void {
  clearLeftovers();
  const height = writable(0);
  const placement = followComposer(loop, height);
  const mentions = new Mentions(loop);
  const dock = createIsland("codedrop-dock", Dock, { view: loop.view, placement, height, actions, mentions });
  const cards = new Cards(actions);
  const taskCards = new TaskCards(actions);
  const folds = new Folds(loop.site);

  loop.view.subscribe((view) => {
    if (view && !dock.host.isConnected) document.body.append(dock.host);
    const transcript = view?.chat && loop.transcript();
    // A page that defeats the cards or the folds must not stop the loop.
    try {
      const replies = transcript?.replies ?? [];
      cards.draw(replies, view?.turns ?? []);
      taskCards.draw(replies, view?.turns ?? [], view?.tasks ?? []);
      folds.draw(transcript?.messages ?? [], view?.chat);
    } catch (error) {
      reportError(error);
    }
  });
  watchSending(loop, actions, mentions);
}

/** Alt+Enter is Agent send. So are Enter and the site's Send, while the model is at work or has something to hear. */
function watchSending({ controls, view }: Loop, actions: Actions, mentions: Mentions): void {
  const keepFromPage = (event: Event): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const takeOver = (event: Event, send: () => Promise<void>): void => {
    keepFromPage(event);
    void send();
  };
  const isOn = (event: Event, control: Element | undefined): boolean =>
    !!control && event.composedPath().includes(control);

  const onKey = (event: KeyboardEvent): void => {
    if (!event.isTrusted || event.isComposing) return;
    if (mentions.takeKey(event)) return keepFromPage(event);
    if (event.key !== "Enter" || event.shiftKey || !get(view) || !isOn(event, controls.composer())) return;
    mentions.close();
    if (event.altKey) takeOver(event, () => actions.run("agentSend"));
    else if (actions.takesOverSend) takeOver(event, () => actions.sendWithNews());
  };
  const onClick = (event: Event): void => {
    if (event.isTrusted && actions.takesOverSend && isOn(event, controls.send())) {
      takeOver(event, () => actions.sendWithNews());
    }
  };
  addEventListener("keydown", onKey, true);
  addEventListener("click", onClick, true);
}
