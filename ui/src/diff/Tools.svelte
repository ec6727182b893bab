<!-- @component The bar above a diff: its totals, and the ways to look at it. -->
<script lang="ts">
  import type { FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import IconButton from "../parts/IconButton.svelte";
  import { CollapseIcon, ExpandIcon, FindIcon, KeysIcon, WhitespaceIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import Note from "../parts/Note.svelte";
  import Counts from "./Counts.svelte";
  import Keys from "./Keys.svelte";
  import { layout, setLayout } from "./layout.svelte";
  import type { Reading } from "./reading.svelte";
  import type { ShortPath } from "./short-paths";
  import Tick from "./Tick.svelte";
  import type { Ticks } from "./ticks";
  import { isRespaced } from "./whitespace";

  interface Props {
    files: FileDiff[];
    /** The files as `reading` arranges them. */
    shown: FileDiff[];
    paths: ShortPath[];
    ticks?: Ticks;
    reading: Reading;
    current: number;
    /** Whether it offers the files, since there is no room for their list. */
    picks: boolean;
    scrolled: boolean;
    editable: boolean;
    onpick: (at: number) => void;
    onfind: () => void;
  }

  let { files, shown, paths, ticks, reading, current, picks, scrolled, editable, onpick, onfind }: Props = $props();
  let listingKeys = $state(false);
  const sum = (count: "added" | "removed") => files.reduce((total, file) => total + file[count], 0);
  const viewed = $derived(files.filter(reading.isViewed).length);
  const collapsed = $derived(files.length > 0 && files.every(reading.isCollapsed));
  const respaced = $derived(
    reading.ignoresWhitespace
      ? shown.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines.filter(isRespaced))).length
      : 0,
  );
  const joined = (path: ShortPath | undefined) => spell([path?.folder, path?.name].filter(Boolean).join("/"));

  function setCollapsed(all: boolean) {
    for (const file of files) reading.setCollapsed(file, all);
  }
</script>

<div class="tools row wrapping small">
  {#if ticks && files.length > 1 && files.some(ticks.offersFile)}
    <Tick state={ticks.every} label={t("diff.tick_all")} set={(ticked) => ticks.setEvery(ticked)} />
  {/if}
  <span>{t("diff.files", { count: files.length })}</span>
  <Counts added={sum("added")} removed={sum("removed")} />
  {#if viewed > 0}<span class="muted">{t("diff.viewed_count", { count: viewed })}</span>{/if}
  {#if picks}
    <select
      class="place"
      aria-label={t("diff.list")}
      value={current}
      onchange={(event) => onpick(event.currentTarget.selectedIndex)}
    >
      {#each paths as path, at (at)}<option value={at}>{joined(path)}</option>{/each}
    </select>
  {:else}
    <span class="place clipped muted mono">{scrolled ? joined(paths[current]) : ""}</span>
  {/if}
  <div class="icons row">
    <IconButton icon={FindIcon} label={t("diff.find")} onclick={onfind} />
    <button
      type="button"
      class="quiet"
      title={t("diff.ignore_whitespace")}
      aria-label={t("diff.ignore_whitespace")}
      aria-pressed={reading.ignoresWhitespace}
      onclick={() => (reading.ignoresWhitespace = !reading.ignoresWhitespace)}
    >
      <WhitespaceIcon />
    </button>
    <IconButton
      icon={collapsed ? ExpandIcon : CollapseIcon}
      label={t(collapsed ? "diff.expand_all" : "diff.collapse_all")}
      onclick={() => setCollapsed(!collapsed)}
    />
    <IconButton icon={KeysIcon} label={t("keys.title")} onclick={() => (listingKeys = true)} />
  </div>
  <div class="segments">
    {#each ["unified", "split"] as const as choice (choice)}
      <button type="button" aria-pressed={layout() === choice} onclick={() => setLayout(choice)}>
        {t(`diff.${choice}`)}
      </button>
    {/each}
  </div>
</div>
{#if respaced > 0}
  <div class="respaced" role="status"><Note tone="warn">{t("diff.respaced", { count: respaced })}</Note></div>
{/if}
{#if listingKeys}<Keys {editable} onclose={() => (listingKeys = false)} />{/if}

<style>
  .tools,
  .respaced {
    flex: none;
    padding: 5px 12px;
    border-bottom: 1px solid var(--line);
  }

  .tools {
    row-gap: 4px;
    min-height: 40px;
  }

  .place {
    flex: 1 1 0;
    width: 0;
  }

  select {
    min-width: 110px;
    min-height: 26px;
    padding-block: 2px;
  }

  .icons {
    gap: 0;
  }

  button.quiet[aria-pressed="true"] {
    background: var(--accent-soft);
    color: var(--accent);
  }
</style>
