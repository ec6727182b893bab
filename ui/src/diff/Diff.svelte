<!-- @component Files with their diffs, of any size. J and K move between files and hunks. -->
<script lang="ts">
  import { tick, type Snippet } from "svelte";
  import type { FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { spell } from "../parts/invisible";
  import { isTyping } from "../parts/keys";
  import Counts from "./Counts.svelte";
  import FileHead from "./FileHead.svelte";
  import FileList from "./FileList.svelte";
  import HunkHead from "./HunkHead.svelte";
  import { itemsOf } from "./items";
  import { layout, setLayout } from "./layout.svelte";
  import Rows from "./Rows.svelte";
  import type { Ticks } from "./ticks";
  import { Viewport } from "./viewport.svelte";

  let { files, ticks, extra }: { files: FileDiff[]; ticks?: Ticks; extra?: Snippet<[FileDiff, number]> } = $props();

  let root: HTMLElement;
  let width = $state(0);
  const viewport = $derived(new Viewport(itemsOf(files, layout())));
  /** The item that the user went to, until they scroll by hand. The last ones cannot reach the top edge. */
  let cursor = $derived<number | undefined>(viewport && undefined);
  let focusPending = $state(false);
  const current = $derived(viewport.items[cursor ?? viewport.top]?.at ?? 0);
  const sum = (count: "added" | "removed") => files.reduce((total, file) => total + file[count], 0);
  const digits = $derived.by(() => {
    const lasts = files.map((file) => file.hunks.at(-1)?.lines.at(-1));
    return String(lasts.reduce((max, line) => Math.max(max, line?.old ?? 0, line?.new ?? 0), 10)).length;
  });

  function go(index: number) {
    if (index < 0) return;
    cursor = index;
    viewport.scrollTo(index);
  }

  const pick = (at: number) => go(viewport.items.findIndex((item) => item.at === at));

  function onkeydown(event: KeyboardEvent) {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]") !== root.closest("dialog")) return;
    if (/^(Page|Arrow|Home|End)/.test(event.key)) cursor = undefined;
    const stops = viewport.items;
    if (event.code === "KeyJ")
      go(stops.findIndex((item, index) => item.kind !== "rows" && index > (cursor ?? viewport.top - 1)));
    else if (event.code === "KeyK")
      go(stops.findLastIndex((item, index) => item.kind !== "rows" && index < (cursor ?? viewport.top)));
    else return;
    focusPending = true;
  }

  async function takeFocus(element: HTMLElement) {
    await tick();
    (element.querySelector("input") ?? element).focus({ preventScroll: true });
    focusPending = false;
  }
</script>

<svelte:window {onkeydown} />

<div class="diff" bind:this={root} bind:clientWidth={width}>
  {#if files.length > 1 && width >= 760}
    <FileList {files} {ticks} {current} onpick={pick} />
  {/if}
  <div class="pane">
    <div class="tools row small">
      <span class="total">{t("diff.files", { count: files.length })}</span>
      <Counts added={sum("added")} removed={sum("removed")} />
      {#if files.length > 1 && width > 0 && width < 760}
        <select
          class="grow"
          aria-label={t("diff.list")}
          value={current}
          onchange={(event) => pick(event.currentTarget.selectedIndex)}
        >
          {#each files as file, at (at)}<option value={at}>{spell(file.path)}</option>{/each}
        </select>
      {:else}
        <span class="grow clipped muted mono">{viewport.top > 0 ? spell(files[current]?.path ?? "") : ""}</span>
      {/if}
      <div class="segments">
        {#each ["unified", "split"] as const as choice (choice)}
          <button type="button" aria-pressed={layout() === choice} onclick={() => setLayout(choice)}>
            {t(`diff.${choice}`)}
          </button>
        {/each}
      </div>
    </div>
    {#key viewport}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div
        class="lines scrolling"
        role="group"
        aria-label={t("diff.label")}
        tabindex="0"
        style:--digits={digits}
        onwheel={() => (cursor = undefined)}
        onpointerdown={() => (cursor = undefined)}
        {@attach viewport.scroller}
      >
        <div class="canvas" style:height="{viewport.height}px">
          {#each viewport.visible as { index, start } (index)}
            {const item = $derived(viewport.items[index])}
            <div
              class="item"
              tabindex="-1"
              data-index={index}
              style:top="{start}px"
              {@attach viewport.measured}
              {@attach (element) => {
                if (focusPending && index === cursor) void takeFocus(element);
              }}
            >
              {#if item?.kind === "file"}
                <FileHead file={item.file} at={item.at} {ticks} {extra} />
              {:else if item?.kind === "hunk"}
                <HunkHead {item} {ticks} />
              {:else if item}
                <Rows {item} declined={ticks?.hunk(item.at, item.number) === false} />
              {/if}
            </div>
          {/each}
        </div>
      </div>
    {/key}
  </div>
</div>

<style>
  .diff {
    display: flex;
    flex: 1 1 0;
    min-height: 180px;
  }

  .pane {
    display: flex;
    flex: 1 1 0;
    flex-direction: column;
    min-width: 0;
  }

  .tools {
    flex: none;
    height: 40px;
    padding: 0 12px;
    border-bottom: 1px solid var(--line);
  }

  .total {
    flex: none;
  }

  select {
    min-height: 26px;
    padding-block: 2px;
  }

  .lines {
    flex: 1 1 0;
    overflow-anchor: none;
  }

  .canvas {
    position: relative;
  }

  .item {
    position: absolute;
    width: 100%;
  }

  @media (max-height: 460px), (max-width: 620px) {
    .diff {
      min-height: 75vh;
    }
  }
</style>
