<!-- @component The foot of a preview. Without `work` there is nothing to do yet. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { Task } from "../../state/task.svelte";
  import { announce } from "../../state/toast.svelte";

  let {
    verb,
    done,
    work,
    onclose,
  }: { verb: string; done: string; work: (() => Promise<unknown>) | undefined; onclose: () => void } = $props();
  const task = new Task();

  async function confirm() {
    if (!work || !(await task.run(work))) return;
    announce(done);
    onclose();
  }
</script>

{#if task.error}<div class="padded"><ErrorNote error={task.error} /></div>{/if}
<div class="actions">
  <span class="grow muted" role="status">{task.busy ? t("app.working") : ""}</span>
  <button disabled={task.busy} onclick={onclose}>{t("app.cancel")}</button>
  <button class="primary" disabled={!work || task.busy} onclick={confirm}>{verb}</button>
</div>
