<!-- @component One request and all that followed from it. -->
<script lang="ts">
  import type { ApprovalHead, FileDiff, TaskPiece } from "../../generated/engine";
  import { taskTitle } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { BrowserIcon, CommitIcon, PreviousIcon, RedoIcon, UndoIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Markdown from "../../parts/Markdown.svelte";
  import Segments from "../../parts/Segments.svelte";
  import Text from "../../parts/Text.svelte";
  import TakeBackDialog from "../../rewind/TakeBackDialog.svelte";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";
  import RewindDialog from "../history/RewindDialog.svelte";
  import CommitDialog from "./CommitDialog.svelte";
  import TaskCommands from "./TaskCommands.svelte";
  import TaskDiff from "./TaskDiff.svelte";
  import TaskFacts from "./TaskFacts.svelte";
  import TaskTurns from "./TaskTurns.svelte";

  const views = ["changes", "commands", "replies"] as const;

  type Dialog = { kind: "commit" } | { kind: "undo"; only: TaskPiece[] | null } | { kind: "put_back"; change: number };

  let { project, id, waiting, onback }: { project: string; id: string; waiting: ApprovalHead[]; onback: () => void } =
    $props();
  const detail = live(() => ipc.taskDetail({ id }), ["turn", "history"]);
  let view = $state<(typeof views)[number]>("changes");
  let dialog = $state.raw<Dialog>();
  const onclose = () => (dialog = undefined);

  // The rest changes with each turn, which must not cost the reader of the diff their place.
  const filesAsText = $derived(JSON.stringify(detail.value?.files ?? []));
  const files = $derived(JSON.parse(filesAsText) as FileDiff[]);
</script>

<div class="back">
  <button class="quiet" onclick={onback} {@attach (button) => button.focus()}>
    <PreviousIcon />{t("task.back")}
  </button>
</div>
<Loaded from={detail}>
  {#snippet children({ task, commands, address, take_back, in_repository })}
    <div class="head bar stack">
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div class="words scrolling" role="group" aria-label={t("task.request")} tabindex="0">
        <h2><Text text={taskTitle(task)} lines /></h2>
        {#if task.summary}<div class="muted"><Markdown text={task.summary} /></div>{/if}
      </div>
      <TaskFacts {task} />
      <div class="row wrapping">
        <Segments choices={views} name={(choice) => t(`task.view.${choice}`)} bind:chosen={view} />
        <div class="buttons row wrapping">
          {#if address}
            <button title={address} onclick={() => attempt(() => ipc.openChat({ task: id }))}>
              <BrowserIcon />{t("task.open_chat")}
            </button>
          {/if}
          {#if take_back !== null}
            <button onclick={() => (dialog = { kind: "put_back", change: take_back })}>
              <RedoIcon />{t("task.put_back")}
            </button>
          {/if}
          {#if files.length > 0}
            <button onclick={() => (dialog = { kind: "undo", only: null })}><UndoIcon />{t("task.undo")}</button>
            {#if in_repository}
              <button class="primary" onclick={() => (dialog = { kind: "commit" })}>
                <CommitIcon />{t("task.commit")}
              </button>
            {/if}
          {/if}
        </div>
      </div>
    </div>
    {#if view === "changes"}
      <TaskDiff {task} {files} onundo={(piece) => (dialog = { kind: "undo", only: [piece] })} />
    {:else if view === "commands"}
      <TaskCommands {commands} pruned={task.pruned} />
    {:else}
      <TaskTurns {id} {waiting} />
    {/if}
  {/snippet}
</Loaded>

{#if dialog?.kind === "commit"}
  <CommitDialog task={id} {onclose} />
{:else if dialog?.kind === "undo"}
  <TakeBackDialog task={id} only={dialog.only} {onclose} />
{:else if dialog}
  <RewindDialog {project} rewind={{ kind: "undo", change: dialog.change }} putsBack {onclose} />
{/if}

<style>
  .back {
    flex: none;
    padding: 6px 8px 0;
  }

  .head {
    padding-top: 2px;
  }

  .words {
    max-height: 104px;
  }

  h2 {
    font-size: 15px;
    white-space: pre-wrap;
  }

  .buttons {
    margin-left: auto;
  }
</style>
