<!-- @component Who worked on a task and when, what came of it, and how it stands. -->
<script lang="ts">
  import type { Task } from "../../generated/engine";
  import { askerName, taskOutcome } from "../../i18n/codes";
  import { moment } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import Text from "../../parts/Text.svelte";

  let { task }: { task: Task } = $props();
  const messages = $derived(t("task.messages", { count: task.messages }));
</script>

<span class="facts row wrapping small">
  {#if task.taken_back && task.files === 0}
    <span class="badge neutral">{t("backups.undone")}</span>
  {:else}
    <span class={{ "bad toned": task.checks === "failed" }}>{taskOutcome(task)}</span>
  {/if}
  <span class="muted"><Text text={askerName(task.asker)} /> · {messages} · {moment(task.created_at)}</span>
  {#if task.state === "running" || task.state === "waiting"}
    <span class="badge {task.state === 'waiting' ? 'warn' : 'accent'}">{t(`turn.${task.state}`)}</span>
  {/if}
</span>

<style>
  .facts {
    gap: 2px 12px;
  }
</style>
