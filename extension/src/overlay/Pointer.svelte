<script lang="ts">
  import { t } from "../i18n";
  import type { Actions } from "../loop/actions";
  import { controlAround } from "../page/point";
  import { elementAt, focused } from "../page/tree";
  import type { Control } from "../preferences";

  const { control, actions }: { control: Control; actions: Actions } = $props();

  const ownTexts = $derived(actions.loop.transcript().messages.map(({ node }) => node));

  let box = $state<DOMRect>();

  /** The sheet covers the page, so the site never gets the click. */
  function beneath({ clientX, clientY }: MouseEvent): Element | undefined {
    return controlAround(elementAt(clientX, clientY), control, ownTexts);
  }

  function choose(element: Element | undefined) {
    if (element) void actions.repair(control, element);
  }

  function cancel(event: Event) {
    event.stopPropagation();
    actions.pointing.set(undefined);
  }

  function onKey(event: KeyboardEvent) {
    if (event.key === "Escape") cancel(event);
    if (event.key !== "Enter" || !event.isTrusted || document.activeElement?.localName === "codedrop-dock") return;
    event.preventDefault();
    event.stopPropagation();
    choose(controlAround(focused(), control, ownTexts));
  }
</script>

<svelte:window onkeydowncapture={onKey} />

<div
  class="pointer"
  role="presentation"
  onmousemove={(event) => (box = beneath(event)?.getBoundingClientRect())}
  onclick={(event) => choose(beneath(event))}
>
  <div class="line">
    <span role="alert">
      <b>{$t(`point.${control}`)}</b>
      {#if control !== "reply"}<span class="muted">{$t("point.keys")}</span>{/if}
    </span>
    <button onclick={cancel}>{$t("action.cancel")}</button>
  </div>
  {#if box}
    <div
      class="target"
      style:left="{box.left}px"
      style:top="{box.top}px"
      style:width="{box.width}px"
      style:height="{box.height}px"
    ></div>
  {/if}
</div>
