<script lang="ts">
  import type { FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { CheckIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import ActionIcon from "./ActionIcon.svelte";
  import Counts from "./Counts.svelte";
  import type { Reading } from "./reading.svelte";
  import type { ShortPath } from "./short-paths";
  import Tick from "./Tick.svelte";
  import type { Ticks } from "./ticks";

  /** A command can change tens of thousands of files. The list holds this many around the one in view. */
  const span = 300;

  interface Props {
    files: FileDiff[];
    paths: ShortPath[];
    ticks?: Ticks;
    reading: Reading;
    current: number;
    onpick: (at: number) => void;
  }

  let { files, paths, ticks, reading, current, onpick }: Props = $props();
  const first = $derived(Math.max(0, (Math.round(current / span) - 1) * span));
  const someTicked = $derived(files.some((file) => ticks?.offersFile(file)));
</script>

<ul class="scrolling" aria-label={t("diff.list")}>
  {#each files.slice(first, first + 2 * span) as file, offset (first + offset)}
    {const at = $derived(first + offset)}
    {const { name = "", folder = "" } = $derived({ ...paths[at] })}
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
        {#if reading.isViewed(file)}
          <CheckIcon class="good toned" role="img" aria-label={t("diff.viewed")} />
        {:else}
          <ActionIcon action={file.action} />
        {/if}
        <span class="path grow">
          <span class="clipped">{spell(name)}</span>
          {#if folder}<span class="folder clipped muted">{spell(folder)}</span>{/if}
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
    width: 280px;
    padding: 6px 6px 6px 10px;
    border-right: 1px solid var(--line);
  }

  .path {
    display: flex;
    flex-direction: column;
    line-height: 1.3;
  }

  .folder {
    font-size: 11px;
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
