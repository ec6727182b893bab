<!-- @component What is amiss in the configuration and stops nothing. A rule that waits is confirmed here. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { spell } from "../../parts/invisible";
  import Note from "../../parts/Note.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";

  let { project }: { project: string } = $props();
  const warnings = live(() => ipc.configWarnings({ project }), ["projects"]);
</script>

{#if warnings.value?.length}
  <div class="warnings">
    {#each warnings.value as { text, rule_to_confirm: rule }, index (index)}
      <Note tone="warn">
        <p><Text {text} /></p>
        {#snippet action()}
          {#if rule !== null}
            <button
              aria-label={t("rules.confirm_one", { rule: spell(rule) })}
              onclick={() => attempt(() => ipc.confirmRule({ project, rule }))}
            >
              {t("rules.confirm")}
            </button>
          {/if}
        {/snippet}
      </Note>
    {/each}
  </div>
{/if}

<style>
  .warnings {
    display: grid;
    gap: 6px;
  }
</style>
