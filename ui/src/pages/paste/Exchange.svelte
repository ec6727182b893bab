<!-- @component One round of a conversation by copy and paste: what goes to the chat, and what comes from it. -->
<script lang="ts">
  import type { ApprovalHead, Job, PasteChat } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import CopyButton from "../../parts/CopyButton.svelte";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import Output from "../../parts/Output.svelte";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";
  import Jobs from "../activity/Jobs.svelte";
  import TurnCard from "../activity/TurnCard.svelte";
  import TextForm from "./TextForm.svelte";

  interface Props {
    project: string;
    chat: PasteChat;
    waiting: ApprovalHead[];
    jobs: Job[];
  }

  let { project, chat, waiting, jobs }: Props = $props();
  const conversation = $derived(chat.conversation);
  const turns = live(() => ipc.turns({ conversation }), ["turn"]);
  const last = $derived(turns.value?.at(-1));
  // A message that was made for an earlier turn is never on offer, not even until the next one has loaded.
  const outgoing = $derived(turns.value && chat.outgoing?.after === (last?.id ?? null) ? chat.outgoing : null);
  const oncopied = $derived(outgoing ? ipc.pasteCopied.bind(null, { project, message: outgoing }) : undefined);
  /** A request that is made now is queued, and goes with this turn's result. */
  const busy = $derived(last !== undefined && last.state !== "done");
  let doubt = $state<"own" | "repeat">();

  function idleText(): string {
    if (!last) return "";
    if (last.finished) return t("paste.idle.finished");
    return last.delivery === "pending" ? t("app.loading") : t(`paste.idle.${last.state}`);
  }

  /** Whoever selects the message and copies it sends it too. A line or two is not the message. */
  function onselectioncopied() {
    const isMost = outgoing && String(getSelection()).length > outgoing.text.length * 0.9;
    if (isMost && oncopied) void attempt(oncopied);
  }

  async function run(text: string): Promise<boolean> {
    const { kind } = await ipc.pasteReply({ project, text, again: doubt === "repeat" });
    doubt = kind === "started" ? undefined : kind;
    return doubt === undefined;
  }
</script>

<ErrorNote error={turns.error} />
<div class="columns">
  <Section title={t(outgoing ? `paste.out.${outgoing.purpose}` : "paste.out.result")}>
    {#if outgoing}
      <div class="box" oncopy={onselectioncopied}><Output text={outgoing.text} label={t("turn.message")} /></div>
      <div><CopyButton primary text={outgoing.text} label={t("paste.copy")} {oncopied} /></div>
      {#if outgoing.purpose === "first" && chat.quoted.length > 0}
        <p class="muted small">
          {t("paste.quoted", { count: chat.quoted.length })}
          <Text text={chat.quoted.join(", ")} />
        </p>
      {/if}
    {:else}
      <p class="box idle card padded muted">{idleText()}</p>
    {/if}
  </Section>
  <Section title={t("paste.in")}>
    <div class="reply">
      <TextForm
        primary
        label={t("paste.reply")}
        verb={t(doubt === "repeat" ? "paste.run_again" : "paste.run")}
        rows={8}
        work={run}
        oninput={() => (doubt = undefined)}
      >
        <span class="grow warn toned small" role="status">{doubt ? t(`paste.doubt.${doubt}`) : ""}</span>
      </TextForm>
    </div>
  </Section>
</div>
<Jobs {project} jobs={jobs.filter((job) => job.running)} />
{#if last}
  <Section title={t("paste.last")}><TurnCard turn={last} asker={{ door: "paste", name: null }} {waiting} /></Section>
{/if}
<Section title={t("paste.more")}>
  {#if chat.queued.length > 0}
    <ul class="card divided" aria-label={t("paste.queue")}>
      {#each chat.queued as { id, request } (id)}
        <li class="row">
          <span class="badge">{t("paste.queued")}</span>
          <span class="grow clipped"><Text text={request} /></span>
          <button onclick={() => attempt(() => ipc.withdrawRequest({ conversation, id }))}>
            {t("paste.withdraw")}
          </button>
        </li>
      {/each}
    </ul>
  {/if}
  <TextForm
    label={t("paste.next_request")}
    verb={t(busy ? "paste.steer" : "paste.follow_up")}
    rows={2}
    work={(request) => ipc.writePaste({ project, request })}
  >
    <button type="button" disabled={busy} onclick={() => attempt(() => ipc.writePaste({ project, request: "" }))}>
      {t("paste.remind")}
    </button>
    <button type="button" class="end" onclick={() => attempt(() => ipc.endPaste({ project }))}>{t("paste.end")}</button>
  </TextForm>
</Section>

<style>
  .columns {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(280px, 1fr));
    gap: 20px;
  }

  .box,
  .box :global(pre),
  .reply :global(textarea) {
    height: 190px;
  }

  .idle {
    display: grid;
    place-items: center;
    border-style: dashed;
    text-align: center;
  }

  .end {
    margin-left: auto;
  }
</style>
