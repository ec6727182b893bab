<!-- @component One round of a conversation by copy and paste: what goes to the chat, and what comes from it. -->
<script lang="ts">
  import type { ApprovalHead, Job } from "../../generated/engine";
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
  import type { PasteChat } from "./chat.svelte";
  import TextForm from "./TextForm.svelte";

  interface Props {
    project: string;
    chat: PasteChat;
    conversation: string;
    waiting: ApprovalHead[];
    jobs: Job[];
  }

  let { project, chat, conversation, waiting, jobs }: Props = $props();
  const turns = live(() => ipc.turns({ conversation }), ["turn"]);
  const last = $derived(turns.value?.at(-1));
  const message = live(async () => (turns.value ? chat.outgoing(last) : null), ["history"]);
  // A message that was made for an earlier turn is never on offer, not even until the next one has loaded.
  const outgoing = $derived(message.value?.after === last?.id ? message.value : null);
  const oncopied = $derived(outgoing ? chat.copied.bind(chat, conversation, outgoing) : undefined);
  /** A message that was made now would go without this turn's result. */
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
    doubt = await chat.submit(conversation, turns.value ?? [], text, doubt === "repeat");
    return doubt === undefined;
  }
</script>

<ErrorNote error={turns.error ?? message.error} />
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
  <TextForm
    label={t("paste.next_request")}
    verb={t("paste.follow_up")}
    rows={2}
    disabled={busy}
    work={(request) => chat.write(conversation, last, request)}
  >
    <button type="button" disabled={busy} onclick={() => attempt(() => chat.write(conversation, last))}>
      {t("paste.remind")}
    </button>
    <button type="button" class="end" onclick={() => chat.end()}>{t("paste.end")}</button>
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
