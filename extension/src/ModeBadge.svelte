<script lang="ts">
  import type { Mode } from "./generated/bridge";
  import { isKnown, t } from "./i18n";

  const { mode }: { mode: Mode } = $props();
</script>

{#if mode !== "default"}
  {#if isKnown(`mode.${mode}`)}
    <span class="mode {mode}" title={$t(`mode.${mode}.hint`)}>{$t(`mode.${mode}`)}</span>
  {:else}
    <span class="mode">{mode}</span>
  {/if}
{/if}
