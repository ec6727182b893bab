<!-- @component Asks before doing `work`, and closes once that has succeeded. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { t } from "../i18n/language.svelte";
  import { Task } from "../state/task.svelte";
  import ErrorNote from "./ErrorNote.svelte";
  import Modal from "./Modal.svelte";

  interface Props {
    title: string;
    verb: string;
    danger?: boolean;
    work: () => Promise<unknown>;
    onclose: () => void;
    children: Snippet;
  }

  let { title, verb, danger = false, work, onclose, children }: Props = $props();
  const task = new Task();

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (await task.run(work)) onclose();
  }
</script>

<Modal {title} {onclose}>
  <form {onsubmit}>
    <div class="body stack">
      {@render children()}
      <ErrorNote error={task.error} />
    </div>
    <div class="actions">
      <button type="button" onclick={onclose}>{t("app.cancel")}</button>
      <button class={["primary", { danger }]} disabled={task.busy}>{verb}</button>
    </div>
  </form>
</Modal>

<style>
  .body {
    padding: 16px;
  }
</style>
