<!-- @component Anyone's text, with its invisible characters spelled out. -->
<script lang="ts">
  import { runs } from "./invisible";

  let { text, lines = false }: { text: string; lines?: boolean } = $props();
</script>

{#each runs(text, lines) as run, index (index)}{#if run.spelled}<span class="spelled">
      {run.text}
    </span>{:else}{run.text}{/if}{/each}
