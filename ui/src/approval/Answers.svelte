<!-- @component The buttons that answer a question. Yes is inert at first, so that stray input cannot land on it. -->
<script lang="ts">
  import type { Answer, ApprovalHead, Choice } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import ErrorNote from "../parts/ErrorNote.svelte";
  import { confirmKeys, isConfirm, isTyping } from "../parts/keys";
  import { Task } from "../state/task.svelte";
  import AlwaysAllow from "./AlwaysAllow.svelte";

  const INERT_MS = 500;

  interface Props {
    head: ApprovalHead;
    yes: string;
    ready?: boolean;
    choice?: () => Choice;
    /** What Always allow would save. */
    rules?: string[];
    /** Whether Always allow suits the present choice. */
    whole?: boolean;
    /** Left out where no model would read it. */
    note?: string;
  }

  let { head, yes, ready = true, choice = () => ({}), rules = [], whole = true, note = $bindable() }: Props = $props();
  const task = new Task();
  let armed = $state(false);
  let saving = $state(false);
  const open = $derived(armed && ready && !task.busy);

  // The wait starts with the first frame that shows the question.
  $effect(() => {
    const frame = requestAnimationFrame(() => setTimeout(() => (armed = true), INERT_MS));
    return () => cancelAnimationFrame(frame);
  });

  const send = (answer: Answer) => task.run(() => ipc.answer({ id: head.id, revision: head.revision, answer }));

  function approve(more: Choice = {}) {
    saving = false;
    if (open) void send({ kind: "approve", choice: { ...choice(), ...more } });
  }

  function reject(event: SubmitEvent) {
    event.preventDefault();
    void send({ kind: "reject", note: note?.trim() ?? "" });
  }

  function onkeydown(event: KeyboardEvent) {
    // Someone who is writing a note means to reject.
    if (!isConfirm(event) || saving || (isTyping(event) && note)) return;
    event.preventDefault();
    approve();
  }
</script>

<svelte:window {onkeydown} />

{#if task.error}<div class="padded"><ErrorNote error={task.error} /></div>{/if}
<div class="actions">
  <form class={["row", { noted: note !== undefined }]} onsubmit={reject}>
    {#if note !== undefined}
      <input
        class="grow"
        type="text"
        aria-label={t("approval.note")}
        placeholder={t("approval.note")}
        bind:value={note}
      />
    {/if}
    <button class="danger" disabled={task.busy}>{t("approval.reject")}</button>
  </form>
  {#if rules.length > 0}
    <button disabled={!open || !whole} onclick={() => (saving = true)}>{t("always.open")}</button>
  {/if}
  <button class="primary" disabled={!open} aria-keyshortcuts="Control+Enter" onclick={() => approve()}>
    {yes}<kbd aria-hidden="true">{confirmKeys}</kbd>
  </button>
</div>
{#if saving}
  <AlwaysAllow {rules} onchoose={(always) => approve({ always })} onclose={() => (saving = false)} />
{/if}

<style>
  .noted {
    flex: 1 1 280px;
    margin-right: 8px;
  }

  .primary {
    gap: 10px;
    min-width: 150px;
  }
</style>
