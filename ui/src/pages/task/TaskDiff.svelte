<!-- @component A task's one diff, with a way to take back each file and hunk. -->
<script lang="ts">
  import Diff from "../../diff/Diff.svelte";
  import type { FileDiff, Task, TaskPiece } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import IconButton from "../../parts/IconButton.svelte";
  import { EditIcon, ModifiedIcon, UndoIcon } from "../../parts/icons";
  import { spell } from "../../parts/invisible";
  import { attempt } from "../../state/toast.svelte";

  let { task, files, onundo }: { task: Task; files: FileDiff[]; onundo: (piece: TaskPiece) => void } = $props();
  const why = $derived(task.files > 0 ? "gone" : task.taken_back ? "undone" : "none");
</script>

{#if files.length === 0}
  <Empty icon={ModifiedIcon} title={t(`task.no_diff.${why}`)} text={t(`task.no_diff.${why}_hint`)} />
{:else}
  <Diff {files}>
    {#snippet extra({ path, kind, action })}
      <span class="tools">
        {#if kind === "file" && action !== "delete"}
          <IconButton
            icon={EditIcon}
            label={t("open.editor")}
            onclick={() => attempt(() => ipc.openIn({ program: "editor", project: task.project, path }))}
          />
        {/if}
        <IconButton
          icon={UndoIcon}
          label={t("task.undo_file", { path: spell(path) })}
          onclick={() => onundo({ path, hunk: null })}
        />
      </span>
    {/snippet}
    {#snippet hunkExtra({ path, divisible }, hunk)}
      {#if divisible}
        <IconButton
          icon={UndoIcon}
          label={t("task.undo_hunk", { number: hunk + 1, path: spell(path) })}
          onclick={() => onundo({ path, hunk })}
        />
      {/if}
    {/snippet}
  </Diff>
{/if}

<style>
  .tools {
    display: flex;
  }
</style>
