<!-- @component A file's name, and all that happens to it which its lines do not show. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { FileDiff } from "../generated/engine";
  import { size } from "../i18n/format";
  import { t } from "../i18n/language.svelte";
  import { DownIcon, NextIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import Text from "../parts/Text.svelte";
  import ActionIcon from "./ActionIcon.svelte";
  import Counts from "./Counts.svelte";
  import type { Reading } from "./reading.svelte";
  import Tick from "./Tick.svelte";
  import type { Ticks } from "./ticks";

  interface Props {
    file: FileDiff;
    at: number;
    ticks?: Ticks;
    reading: Reading;
    extra?: Snippet<[FileDiff, number]>;
  }

  let { file, at, ticks, reading, extra }: Props = $props();
  const collapsed = $derived(reading.isCollapsed(file));

  const sizes = $derived(
    [file.old_size, file.new_size].flatMap((bytes) => (bytes === null ? [] : size(bytes))).join(" → "),
  );
  const facts = $derived.by(() => {
    const found: string[] = [];
    if (file.from !== null) found.push(t("diff.from", { path: file.from }));
    if (file.kind === "link") found.push(t("diff.link", { path: file.link_target ?? "" }));
    if (file.kind === "folder")
      found.push(file.contents_count > 0 ? t("diff.folder_of", { count: file.contents_count }) : t("diff.folder"));
    if (file.modes) found.push(t("diff.modes", { old: file.modes[0], new: file.modes[1] }));
    if (file.undiffable) found.push(t(`undiffable.${file.undiffable}`, { sizes }));
    if (found.length === 0 && file.hunks.length === 0) found.push(t("diff.no_lines", { sizes }));
    return found;
  });
</script>

<div class="head row wrapping">
  <div class="row grow">
    {#if ticks?.offersFile(file)}
      <Tick state={ticks.file(at)} label={file.path} set={(ticked) => ticks.setFile(at, ticked)} />
    {/if}
    <button
      type="button"
      class="quiet fold"
      aria-label={t("diff.lines_of", { path: spell(file.path) })}
      aria-expanded={!collapsed}
      onclick={() => reading.setCollapsed(file, !collapsed)}
    >
      {#if collapsed}<NextIcon />{:else}<DownIcon />{/if}
    </button>
    <ActionIcon action={file.action} />
    <strong class="mono"><Text text={file.path} /></strong>
  </div>
  {#if file.action !== "modify"}
    <span class="badge {file.action === 'delete' ? 'bad' : 'neutral'}">{t(`action.${file.action}`)}</span>
  {/if}
  {#if file.encoding}<span class="badge warn" title={t("diff.encoding")}>{file.encoding}</span>{/if}
  {#if file.line_ending}
    <span class="badge warn" title={t("diff.line_ending")}>
      {file.line_ending === "mixed" ? t("diff.mixed") : file.line_ending}
    </span>
  {/if}
  <Counts added={file.added} removed={file.removed} />
  {@render extra?.(file, at)}
  <label class="viewed row muted small">
    <input
      type="checkbox"
      aria-label="{t('diff.viewed')}: {spell(file.path)}"
      checked={reading.isViewed(file)}
      onchange={(event) => reading.setViewed(file, event.currentTarget.checked)}
    />
    {t("diff.viewed")}
  </label>
</div>
{#if facts.length > 0 && !collapsed}
  <ul class="facts muted">
    {#each facts as fact (fact)}<li><Text text={fact} /></li>{/each}
    {#each file.contents as path (path)}<li class="inside mono"><Text text={path} /></li>{/each}
    {#if file.contents_count > file.contents.length}
      <li class="inside">{t("diff.more", { count: file.contents_count - file.contents.length })}</li>
    {/if}
  </ul>
{/if}

<style>
  .head {
    min-height: 37px;
    padding: 4px 12px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
    box-shadow: 0 -1px var(--line);
  }

  button.fold {
    margin-inline: -5px;
    padding-inline: 4px;
  }

  .viewed {
    gap: 5px;
  }

  .viewed input {
    border-radius: 50%;
  }

  strong {
    font-weight: 600;
  }

  .facts {
    padding: 10px 12px;
  }

  .inside {
    padding-left: 16px;
  }
</style>
