<script lang="ts">
  import type { Snippet } from "svelte";

  let { label, hint, problem, children }: { label: string; hint?: string; problem?: string; children: Snippet } =
    $props();
</script>

<label class="row wrapping">
  <span class="grow">
    <span class="line">{label}</span>
    {#if problem}
      <span class="line bad toned small" role="alert">{problem}</span>
    {:else if hint}
      <span class="line muted small">{hint}</span>
    {/if}
  </span>
  {@render children()}
</label>

<style>
  .line {
    display: block;
  }

  label > :global(:is(input:not([type="checkbox"]), select)) {
    width: 190px;
  }
</style>
