<script lang="ts">
  import type { TaskCommand } from "../../generated/engine";
  import { checkName } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import Empty from "../../parts/Empty.svelte";
  import { TerminalIcon } from "../../parts/icons";
  import CallRow from "../activity/CallRow.svelte";

  let { commands, pruned }: { commands: TaskCommand[]; pruned: boolean } = $props();
</script>

{#if commands.length === 0}
  <Empty icon={TerminalIcon} title={t("task.no_commands")} text={t("task.no_commands_hint")} />
{:else}
  <div class="fill scrolling">
    <div class="sheet">
      <div class="card">
        {#each commands as { name, subject, is_check, status, output, sandboxed }, index (index)}
          <CallRow name={is_check ? checkName(name) : name} {subject} progress={status} {output} {sandboxed} {pruned} />
        {/each}
      </div>
    </div>
  </div>
{/if}

<style>
  .card {
    overflow: hidden;
  }

  .card > :global(:first-child) {
    border-top: 0;
  }
</style>
