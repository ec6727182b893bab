<script lang="ts">
  import type { ApprovalHead, Asker, Turn } from "../../generated/engine";
  import { askerName, checkName } from "../../i18n/codes";
  import { moment } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import CopyButton from "../../parts/CopyButton.svelte";
  import ModeBadge from "../../parts/ModeBadge.svelte";
  import Markdown from "../../parts/Markdown.svelte";
  import Note from "../../parts/Note.svelte";
  import Output from "../../parts/Output.svelte";
  import Text from "../../parts/Text.svelte";
  import { attempt } from "../../state/toast.svelte";
  import CallRow from "./CallRow.svelte";
  import Fold from "./Fold.svelte";
  import { progressOf } from "./progress";

  let { turn, asker, waiting }: { turn: Turn; asker: Asker; waiting: ApprovalHead[] } = $props();
  const approval = $derived(waiting.find((head) => head.turn === turn.id));
  // Only the extension reports on delivery.
  const delivery = $derived(asker.door === "browser" ? turn.delivery : "none");
</script>

<article class="card">
  <div class="padded">
    <div class="head row wrapping">
      <strong><Text text={askerName(asker)} /></strong>
      <span class="muted small">{moment(turn.created_at)}</span>
      <ModeBadge mode={turn.mode} />
      {#if turn.undo === "undone"}
        <span class="badge neutral">{t("backups.undone")}</span>
      {:else if turn.finished}
        <span class="badge good">{t("turn.finished")}</span>
      {/if}
      {#if turn.state !== "done"}
        <span class="badge {turn.state === 'waiting' ? 'warn' : 'accent'}">{t(`turn.${turn.state}`)}</span>
        <button class="stop" onclick={() => attempt(() => ipc.cancelTurn({ id: turn.id }))}>{t("turn.cancel")}</button>
      {/if}
      {#if approval}
        <button class="primary" onclick={() => attempt(() => ipc.showApproval({ id: approval.id }))}>
          {t("turn.review")}
        </button>
      {/if}
    </div>
    {#if turn.said}<p class="said"><Text text={turn.said} lines /></p>{/if}
    {#if turn.pruned}<p class="muted">{t("turn.pruned")}</p>{/if}
    {#if turn.finished && turn.summary}
      <div class="summary"><Note tone="good"><Markdown text={turn.summary} /></Note></div>
    {/if}
  </div>
  {#each turn.calls as call, index (index)}
    {const result = $derived(turn.results[index])}
    <CallRow
      name={call.tool}
      subject={call.summary}
      progress={progressOf(turn, index)}
      output={result?.output}
      reason={result?.reason}
      sandboxed={result?.sandboxed}
      pruned={turn.pruned}
    />
  {/each}
  {#each turn.checks as { name, subject, status, output, sandboxed }, index (index)}
    <CallRow name={checkName(name)} {subject} progress={status} {output} {sandboxed} />
  {/each}
  {#if turn.message !== null}
    {const message = $derived(turn.message)}
    <Fold>
      {#snippet summary()}
        <span class="grow muted">{t("turn.message")}</span>
        {#if delivery !== "none"}
          <span class="muted small">
            {t(delivery === "pending" && turn.finished ? "delivery.later" : `delivery.${delivery}`)}
          </span>
        {/if}
      {/snippet}
      <Output text={message} label={t("turn.message")} />
      <div>
        <CopyButton
          text={message}
          label={t("app.copy")}
          oncopied={asker.door === "paste" ? () => ipc.delivered({ turn: turn.id }) : undefined}
        />
      </div>
    </Fold>
  {/if}
</article>

<style>
  article {
    overflow: hidden;
  }

  .head {
    min-height: 26px;
  }

  .head button {
    min-height: 26px;
  }

  strong {
    font-weight: 500;
  }

  .stop {
    margin-left: auto;
  }

  .summary {
    margin-top: 6px;
    white-space: pre-wrap;
  }

  .said {
    display: -webkit-box;
    overflow: hidden;
    white-space: pre-line;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 4;
    line-clamp: 4;
  }
</style>
