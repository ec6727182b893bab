<script lang="ts">
  import type { FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { spell } from "../parts/invisible";
  import ActionIcon from "./ActionIcon.svelte";
  import Counts from "./Counts.svelte";
  import Tick from "./Tick.svelte";
  import type { Ticks } from "./ticks";

  /** A command can change tens of thousands of files. The list holds this many around the one in view. */
  const span = 300;

  let {
    files,
    ticks,
    current,
    onpick,
  }: { files: FileDiff[]; ticks?: Ticks; current: number; onpick: (at: number) => void } = $props();
  const first = $derived(Math.max(0, (Math.round(current / span) - 1) * span));
  const someTicked = $derived(files.some((file) => ticks?.offersFile(file)));
</script>

<ul class="scrolling" aria-label={t("diff.list")}>
  {#each files.slice(first, first + 2 * span) as file, offset (first + offset)}
    {const at = $derived(first + offset)}
    {const cut = $derived(file.path.lastIndexOf("/"))}
    <li
      class="row"
      {@attach (row) => {
        if (at === current && at > 0) row.scrollIntoView({ block: "nearest" });
      }}
    >
      {#if ticks?.offersFile(file)}
        <Tick state={ticks.file(at)} label={file.path} set={(ticked) => ticks.setFile(at, ticked)} />
      {:else if someTicked}
        <span class="gap"></span>
      {/if}
      <button class="entry" aria-current={at === current} title={spell(file.path)} onclick={() => onpick(at)}>
        <ActionIcon action={file.action} />
        <span class="grow clipped">
          {spell(file.path.slice(cut + 1))}
          <span class="folder muted small">{spell(file.path.slice(0, Math.max(cut, 0)))}</span>
        </span>
        <Counts added={file.added} removed={file.removed} />
      </button>
    </li>
  {/each}
  {#if files.length > first + 2 * span}
    <li>
      <button class="entry muted" onclick={() => onpick(first + 2 * span)}>
        {t("diff.more", { count: files.length - first - 2 * span })}
      </button>
    </li>
  {/if}
</ul>

<style>
  ul {
    flex: none;
    width: 250px;
    padding: 6px 6px 6px 10px;
    border-right: 1px solid var(--line);
  }

  .folder {
    margin-left: 3px;
    font-weight: 400;
  }

  .gap {
    width: 15px;
  }

  li {
    gap: 6px;
  }

  button.entry {
    flex: 1 1 0;
    gap: 6px;
    min-width: 0;
    padding-inline: 8px;
  }
</style>
