<!-- @component The rows of a divided card that say what a project's own files ask for. -->
<script lang="ts">
  import type { TrustRequest } from "../../generated/engine";
  import Text from "../../parts/Text.svelte";

  let { requests }: { requests: TrustRequest[] } = $props();
</script>

{#each requests as { file, key, value }, index (index)}
  <div class="request row wrapping">
    <pre class="grow"><Text text={value} /></pre>
    <span class="muted small"><Text text="{key} · {file}" /></span>
  </div>
{/each}

<style>
  .request {
    padding-block: 7px;
  }
</style>
