<script lang="ts">
  import Diff from "../../diff/Diff.svelte";
  import type { TrashItem } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Confirm from "../../parts/Confirm.svelte";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { RestoreIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { Task } from "../../state/task.svelte";
  import { announce } from "../../state/toast.svelte";

  let { project, item }: { project: string; item: TrashItem } = $props();
  const { id, path } = $derived(item);
  const preview = live(() => ipc.previewTrash({ project, item: id }), "once");
  const task = new Task();
  let asking = $state<"elsewhere" | "delete">();
  let target = $derived(path);
  const onclose = () => (asking = undefined);

  async function restore(to: string | null) {
    const done = t("trash.restored", { path: to ?? path });
    await ipc.restoreTrash({ project, item: id, to });
    announce(done);
  }
</script>

<div class="bar stack">
  <h2><Text text={path} /></h2>
  <div class="row wrapping">
    <button class="primary" disabled={task.busy} onclick={() => task.run(() => restore(null))}>
      <RestoreIcon />{t("trash.restore")}
    </button>
    <button onclick={() => (asking = "elsewhere")}>{t("trash.elsewhere")}</button>
    <button class="danger" onclick={() => (asking = "delete")}>{t("trash.delete")}</button>
  </div>
  <ErrorNote error={task.error} />
</div>
<Loaded from={preview}>
  {#snippet children(files)}<Diff {files} />{/snippet}
</Loaded>

{#if asking === "elsewhere"}
  <Confirm title={t("trash.elsewhere_title")} verb={t("trash.restore")} work={() => restore(target.trim())} {onclose}>
    <label class="stack">
      {t("trash.target")}
      <input class="mono" type="text" required spellcheck="false" bind:value={target} />
    </label>
  </Confirm>
{:else if asking === "delete"}
  <Confirm
    danger
    title={t("trash.delete_title", { path })}
    verb={t("trash.delete_verb")}
    work={() => ipc.emptyTrash({ project, item: id })}
    {onclose}
  >
    <p>{t("trash.for_good", { count: 1 })}</p>
  </Confirm>
{/if}
