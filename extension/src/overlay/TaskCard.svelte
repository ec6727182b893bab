<!-- @component What a task that has ended came to. -->
<script lang="ts">
  import type { Readable } from "svelte/store";
  import type { Task } from "../generated/bridge";
  import { t } from "../i18n";

  const { task, open }: { task: Readable<Task>; open: () => void } = $props();

  const { files, added, removed, checks, taken_back } = $derived($task);
  const size = $derived(
    files === 0 ? $t("task.noFiles") : $t(files > 1 ? "task.files" : "task.file", { files, added, removed }),
  );
  const words = $derived(checks === "passed" || checks === "failed" ? $t(`task.${checks}`, { size }) : size);
</script>

<button class={["task", !taken_back && (checks === "failed" ? "bad" : "good")]} onclick={open}>
  <span class="dot"></span>
  <b>{taken_back ? $t("task.undone") : words}</b>
  <span class="open">{$t("task.open")}</span>
</button>
