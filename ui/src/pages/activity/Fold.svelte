<!-- @component A row of a card that unfolds. Its content exists only while it is open. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { NextIcon } from "../../parts/icons";

  let { summary, children }: { summary: Snippet; children: Snippet } = $props();
  let open = $state(false);
</script>

<div class="fold">
  <button class="entry" aria-expanded={open} onclick={() => (open = !open)}>
    <NextIcon class="chevron muted" />{@render summary()}
  </button>
  {#if open}<div class="inside stack">{@render children()}</div>{/if}
</div>

<style>
  .fold {
    border-top: 1px solid var(--line);
  }

  button.entry {
    display: flex;
    padding: 6px 14px 6px 11px;
    border-radius: 0;
  }

  [aria-expanded="true"] :global(.chevron) {
    transform: rotate(90deg);
  }

  .inside {
    padding: 4px 14px 12px 34px;
  }
</style>
