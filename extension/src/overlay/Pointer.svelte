<script lang="ts">
  import { t } from "../i18n";
  import type { Actions } from "../loop/actions";
  import { controlAround } from "../page/point";
  import type { Control } from "../preferences";

  const { control, actions }: { control: Control; actions: Actions } = $props();

  let box = $state<DOMRect>();

  /** The sheet covers the page, so the site never gets the click. */
  function beneath({ clientX, clientY }: MouseEvent): Element | undefined {
    const element = document.elementsFromPoint(clientX, clientY).find(({ localName }) => localName !== "codedrop-dock");
    return controlAround(element, control);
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
    choose(controlAround(document.activeElement, control));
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
    <span role="alert"><b>{$t(`point.${control}`)}</b> <span class="muted">{$t("point.keys")}</span></span>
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
