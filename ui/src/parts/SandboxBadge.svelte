<!-- @component Says whether a command runs in the sandbox. Outside auto mode there is nothing to say. -->
<script lang="ts">
  import { t } from "../i18n/language.svelte";

  let { sandboxed, harmless = false }: { sandboxed: boolean | undefined; harmless?: boolean } = $props();
</script>

{#if sandboxed}
  <span class="badge accent">{t("sandbox.inside")}</span>
{:else if sandboxed === false}
  <span class="badge {harmless ? 'neutral' : 'warn'}">{t("sandbox.outside")}</span>
{/if}
