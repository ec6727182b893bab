<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import type { Item } from "./items";
  import Tick from "./Tick.svelte";
  import type { Ticks } from "./ticks";

  let { item, ticks }: { item: Item & { kind: "hunk" }; ticks?: Ticks } = $props();
  const { file, at, number, hunk } = $derived(item);
  const name = $derived(t("diff.hunk", { number: number + 1, total: file.hunks.length }));
  const changed = $derived(hunk.lines.find((line) => line.kind !== "context"));
</script>

<svelte:element this={ticks?.offersHunks(file) ? "label" : "div"} class="hunk row small">
  {#if ticks?.offersHunks(file)}
    <Tick
      state={ticks.hunk(at, number)}
      label="{file.path}: {name}"
      set={(ticked) => ticks.setHunk(at, number, ticked)}
    />
  {/if}
  {name}
  <span class="muted">{t("diff.at_line", { line: String(changed?.old ?? changed?.new) })}</span>
</svelte:element>

<style>
  .hunk {
    height: 28px;
    padding: 0 12px;
    background: var(--accent-soft);
  }
</style>
