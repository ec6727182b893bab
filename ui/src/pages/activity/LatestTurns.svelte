<!-- @component What a task is doing, or did last. Its page has the rest. -->
<script lang="ts">
  import type { ApprovalHead } from "../../generated/engine";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { live } from "../../state/live.svelte";
  import TurnCard from "./TurnCard.svelte";

  const MAX_SHOWN = 2;

  let { task, waiting }: { task: string; waiting: ApprovalHead[] } = $props();
  const id = $derived(task);
  const rows = live(() => ipc.taskActivity({ id, before: null, limit: MAX_SHOWN }), ["turn", "history"]);
</script>

<ErrorNote error={rows.error} />
{#if rows.value?.length}
  <div class="stack">
    {#each rows.value as { turn, asker } (turn.id)}<TurnCard {turn} {asker} {waiting} />{/each}
  </div>
{/if}

<style>
  div {
    margin: 0 0 8px 10px;
    padding-left: 12px;
    border-left: 2px solid var(--line);
  }
</style>
