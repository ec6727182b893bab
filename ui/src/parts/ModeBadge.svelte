<!-- @component Names a mode that is not the default. -->
<script lang="ts">
  import type { Mode } from "../generated/engine";
  import { t } from "../i18n/language.svelte";

  let { mode }: { mode: Mode } = $props();
</script>

{#if mode !== "default"}
  <span class="badge {mode === 'bypass' ? 'bad' : 'accent'}">{t(`mode.${mode}`)}</span>
{/if}
