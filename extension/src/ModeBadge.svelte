<script lang="ts">
  import type { Mode } from "./generated/bridge";
  import { t } from "./i18n";

  const { mode }: { mode: Mode } = $props();
</script>

{#if mode !== "default"}
  <span class="mode {mode}" title={$t(`mode.${mode}.hint`)}>{$t(`mode.${mode}`)}</span>
{/if}
