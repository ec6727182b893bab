<script lang="ts">
  import Diff from "../../diff/Diff.svelte";
  import type { ChangeSummary, Rewind } from "../../generated/engine";
  import { changeTitle } from "../../i18n/codes";
  import { moment } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import IconButton from "../../parts/IconButton.svelte";
  import { EditIcon, HistoryIcon, RedoIcon, TerminalIcon, UndoIcon } from "../../parts/icons";
  import { spell } from "../../parts/invisible";
  import Loaded from "../../parts/Loaded.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";

  interface Props {
    project: string;
    change: ChangeSummary;
    onrewind: (rewind: Rewind) => void;
    onversions: (path: string) => void;
    ontask: (task: string) => void;
  }

  let { project, change, onrewind, onversions, ontask }: Props = $props();
  const { id } = $derived(change);
  const parts = live(async () => (await ipc.change({ project, id })).parts, ["history"]);
  const task = live(() => ipc.taskOfChange({ change: id }));
</script>

<div class="bar stack">
  <h2><Text text={changeTitle(change)} lines /></h2>
  {#each change.commands as command, index (index)}
    <p class="row muted"><TerminalIcon /><code class="clipped" title={spell(command)}>{spell(command)}</code></p>
  {/each}
  <div class="row wrapping">
    {#if change.cause === "kept"}
      <p class="muted">{t("backups.kept_hint")}</p>
    {:else if change.undone}
      <button onclick={() => onrewind({ kind: "redo", change: id })}><RedoIcon />{t("backups.redo")}</button>
    {:else}
      <button onclick={() => onrewind({ kind: "undo", change: id })}><UndoIcon />{t("backups.undo")}</button>
      <button onclick={() => onrewind({ kind: "undo_since", change: id })}>{t("backups.undo_since")}</button>
    {/if}
    {#if task.value}
      {const taskId = $derived(task.value)}
      <button onclick={() => ontask(taskId)}>{t("history.open_task")}</button>
    {/if}
    <span class="when muted small">{moment(change.created_at)}</span>
  </div>
</div>
<Loaded from={parts}>
  {#snippet children(parts)}
    {const commands = $derived(parts.flatMap((part) => part.files.map(() => part.command)))}
    <Diff files={parts.flatMap((part) => part.files)}>
      {#snippet extra({ path, kind }, at)}
        {const command = $derived(commands[at])}
        {#if command}<span class="badge accent" title={spell(command)}>{t("rewind.during_command")}</span>{/if}
        {#if kind === "file"}
          <span class="tools">
            <IconButton icon={HistoryIcon} label={t("versions.of_this")} onclick={() => onversions(path)} />
            <IconButton
              icon={EditIcon}
              label={t("open.editor")}
              onclick={() => attempt(() => ipc.openIn({ program: "editor", project, path }))}
            />
          </span>
        {/if}
      {/snippet}
    </Diff>
  {/snippet}
</Loaded>

<style>
  h2 {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }

  .when {
    margin-left: auto;
  }

  .tools {
    display: flex;
  }
</style>
