<script lang="ts">
  import type { Snippet } from "svelte";

  let { title, hint, children }: { title: string; hint?: string; children: Snippet } = $props();
</script>

<section class="stack">
  <div>
    <h2>{title}</h2>
    {#if hint}<p class="muted">{hint}</p>{/if}
  </div>
  {@render children()}
</section>
