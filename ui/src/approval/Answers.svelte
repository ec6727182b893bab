<!-- @component The buttons that answer a question. Yes is inert at first, so that stray input cannot land on it. -->
<script lang="ts">
  import type { Answer, ApprovalHead, Choice, Step } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import TrustDialog from "../pages/permissions/TrustDialog.svelte";
  import ErrorNote from "../parts/ErrorNote.svelte";
  import { confirmKeys, isConfirm, isTyping, shiftConfirmKeys } from "../parts/keys";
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
    /** The step whose ways to be asked less are offered. */
    step?: Step;
    /** Whether nothing is unticked, and whether no file is. A rule would allow what the user has just declined. */
    whole?: boolean;
    filesWhole?: boolean;
    /** Gives the comments on lines, which follow the note. */
    comments?: () => string;
    /** Whether a model would read a note. It goes with a yes as with a no. */
    takesNote?: boolean;
  }

  let {
    head,
    draft,
    yes,
    ready = true,
    choice = () => ({}),
    step,
    whole = true,
    filesWhole = true,
    comments = () => "",
    takesNote = false,
  }: Props = $props();
  const task = new Task();
  const note = $derived(draft?.fields.note.trim() ?? "");
  let armed = $state(false);
  let choosing = $state<"rules" | "trust">();
  const open = $derived(armed && ready && !task.busy);

  // The wait starts with the first frame that shows the question.
  $effect(() => {
    const frame = requestAnimationFrame(() => setTimeout(() => (armed = true), INERT_MS));
    return () => cancelAnimationFrame(frame);
  });

  const send = (answer: Answer) => task.run(() => ipc.answer({ id: head.id, revision: head.revision, answer }));

  const wholeNote = () => [note, comments()].filter(Boolean).join("\n");

  function approve(more: Choice = {}) {
    choosing = undefined;
    if (open) void send({ kind: "approve", choice: { ...choice(), ...more, note: wholeNote() || undefined } });
  }

  function reject(event: SubmitEvent) {
    event.preventDefault();
    void send({ kind: "reject", note: wholeNote() });
  }

  function onkeydown(event: KeyboardEvent) {
    // In a note these keys may mean no more than "send it", and that note may well be a no.
    const isWritingNote = isTyping(event) && note !== "";
    if (!isConfirm(event) || document.querySelector("dialog[open]") || isWritingNote) return;
    event.preventDefault();
    if (!event.shiftKey) approve();
    else if (step?.may_accept_edits && filesWhole) approve({ accept_edits: true });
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
  {#if step?.trust}
    <button disabled={!open} onclick={() => (choosing = "trust")}>{t("trust.open")}</button>
  {/if}
  {#if step && step.rules.length > 0}
    <button disabled={!open || !whole} onclick={() => (choosing = "rules")}>{t("always.open")}</button>
  {/if}
  {#if step?.may_accept_edits}
    <button
      disabled={!open || !filesWhole}
      title={t("approval.accept_edits_hint", { keys: shiftConfirmKeys })}
      aria-keyshortcuts="Control+Shift+Enter"
      onclick={() => approve({ accept_edits: true })}
    >
      {t("approval.accept_edits")}
    </button>
  {/if}
  <button class="primary" disabled={!open} aria-keyshortcuts="Control+Enter" onclick={() => approve()}>
    {yes}<kbd aria-hidden="true">{confirmKeys}</kbd>
  </button>
</div>
{#if step && choosing === "rules"}
  <AlwaysAllow {step} onchoose={approve} onclose={() => (choosing = undefined)} />
{:else if step?.trust && head.project && choosing === "trust"}
  <TrustDialog
    project={head.project}
    trust={step.trust}
    verb={t("trust.and_approve")}
    ontrusted={() => approve()}
    onclose={() => (choosing = undefined)}
  />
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
