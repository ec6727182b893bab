<!-- @component The buttons that answer a question. Yes is inert at first, so that stray input cannot land on it. -->
<script lang="ts">
  import type { Answer, ApprovalHead, Choice } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import ErrorNote from "../parts/ErrorNote.svelte";
  import { confirmKeys, isConfirm, isTyping } from "../parts/keys";
  import Note from "../parts/Note.svelte";
  import Text from "../parts/Text.svelte";
  import type { Draft } from "../state/draft.svelte";
  import { Task } from "../state/task.svelte";
  import AlwaysAllow from "./AlwaysAllow.svelte";

  const INERT_MS = 500;

  interface Props {
    head: ApprovalHead;
    draft?: Draft;
    yes: string;
    ready?: boolean;
    choice?: () => Choice;
    /** What Always allow would save. */
    rules?: string[];
    /** Whether Always allow suits the present choice. */
    whole?: boolean;
    /** Whether a model would read a note. It goes with a yes as with a no. */
    takesNote?: boolean;
  }

  let {
    head,
    draft,
    yes,
    ready = true,
    choice = () => ({}),
    rules = [],
    whole = true,
    takesNote = false,
  }: Props = $props();
  const task = new Task();
  const note = $derived(draft?.fields.note.trim() ?? "");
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
    if (open) void send({ kind: "approve", choice: { ...choice(), ...more, note: note || undefined } });
  }

  function reject(event: SubmitEvent) {
    event.preventDefault();
    void send({ kind: "reject", note });
  }

  function onkeydown(event: KeyboardEvent) {
    // In a note these keys may mean no more than "send it", and that note may well be a no.
    const isWritingNote = isTyping(event) && note !== "";
    if (!isConfirm(event) || saving || isWritingNote) return;
    event.preventDefault();
    approve();
  }
</script>

<svelte:window {onkeydown} />

{#if task.error}
  <div class="padded"><ErrorNote error={task.error} /></div>
{:else if draft?.error}
  <div class="padded"><Note tone="warn">{t("approval.draft_lost")} <Text text={draft.error.message} /></Note></div>
{/if}
<div class="actions">
  <form class={["row", { noted: takesNote }]} onsubmit={reject}>
    {#if takesNote}
      <input
        class="grow"
        type="text"
        aria-label={t("approval.note")}
        placeholder={t("approval.note")}
        bind:value={() => draft?.fields.note, (typed) => draft?.change({ note: typed ?? "" })}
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
