<script lang="ts">
  import type { Snippet } from "svelte";
  import type { FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ExpandIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import Tick from "./Tick.svelte";
  import type { Ticks } from "./ticks";

  interface Props {
    file: FileDiff;
    at: number;
    number: number;
    ticks?: Ticks;
    extra?: Snippet<[FileDiff, number]>;
    /** Shows more context. It is `null` once there is none. */
    onwiden?: (() => void) | null;
  }

  let { file, at, number, ticks, extra, onwiden }: Props = $props();
  const name = $derived(t("diff.hunk", { number: number + 1, total: file.hunks.length }));
  const changed = $derived(file.hunks[number]?.lines.find((line) => line.kind !== "context"));
  const hasTick = $derived(file.hunks.length > 1 && ticks?.offersHunks(file));
  const heading = $derived(spell(file.headings[number] ?? ""));
</script>

<div class="hunk row small">
  <svelte:element this={hasTick ? "label" : "div"} class="name row">
    {#if ticks && hasTick}
      <Tick
        state={ticks.hunk(at, number)}
        label="{file.path}: {name}"
        set={(ticked) => ticks.setHunk(at, number, ticked)}
      />
    {/if}
    {#if file.hunks.length > 1}{name}{/if}
    <span class="muted">{t("diff.at_line", { line: String(changed?.old ?? changed?.new) })}</span>
  </svelte:element>
  <span class="grow clipped muted mono" title={heading}>{heading}</span>
  {#if onwiden !== undefined}
    <!-- It stays focusable when there is no more, so that the keyboard keeps its place. -->
    <button type="button" class="quiet" aria-disabled={!onwiden} onclick={() => onwiden?.()}>
      <ExpandIcon />{t("diff.more_context")}
    </button>
  {/if}
  {@render extra?.(file, number)}
</div>

<style>
  .hunk {
    height: 28px;
    padding: 0 6px 0 12px;
    background: var(--accent-soft);
  }

  .name {
    flex: none;
  }

  button.quiet {
    min-height: 24px;
    font-weight: 400;
  }

  [aria-disabled="true"] {
    opacity: 0.5;
    cursor: default;
  }
</style>
