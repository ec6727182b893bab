/** What the extension draws in a chat page: the dock above the composer, the cards and the folds. */
import { get, writable } from "svelte/store";
import type { Actions } from "../loop/actions";
import type { Loop } from "../loop/loop";
import { Cards } from "./cards";
import Dock from "./Dock.svelte";
import { Folds } from "./folds";
import { clearLeftovers, createIsland } from "./island";
import { followComposer } from "./placement";

export function showOverlay(loop: Loop, actions: Actions): void {
  clearLeftovers();
  const height = writable(0);
  const placement = followComposer(loop, height);
  const dock = createIsland("codedrop-dock", Dock, { view: loop.view, placement, height, actions });
  const cards = new Cards(actions);
  const folds = new Folds(loop.site);

  loop.view.subscribe((view) => {
    if (view && !dock.host.isConnected) document.body.append(dock.host);
    const transcript = view?.chat && loop.transcript();
    // A page that defeats the cards or the folds must not stop the loop.
    try {
      cards.draw(transcript?.replies ?? [], view?.turns ?? []);
      folds.draw(transcript?.messages ?? [], view?.chat);
    } catch (error) {
      reportError(error);
    }
  });
  watchSending(loop, actions);
}

/** Alt+Enter is Agent send. So are Enter and the site's Send, while something that the model must hear is waiting. */
function watchSending({ controls, view }: Loop, actions: Actions): void {
  const takeOver = (event: Event, send: () => Promise<void>): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
    void send();
  };
  const isOn = (event: Event, control: Element | undefined): boolean =>
    !!control && event.composedPath().includes(control);

  const onKey = (event: KeyboardEvent): void => {
    if (!event.isTrusted || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    if (!get(view) || !isOn(event, controls.composer())) return;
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
