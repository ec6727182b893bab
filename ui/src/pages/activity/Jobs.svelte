<!-- @component The commands that are running, with their output as it comes. -->
<script lang="ts">
  import type { Job } from "../../generated/engine";
  import { moment } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { onNews } from "../../ipc/events";
  import { StopIcon, TerminalIcon } from "../../parts/icons";
  import Output from "../../parts/Output.svelte";
  import SandboxBadge from "../../parts/SandboxBadge.svelte";
  import Text from "../../parts/Text.svelte";
  import { attempt } from "../../state/toast.svelte";
  import Fold from "./Fold.svelte";

  let { project, jobs }: { project: string; jobs: Job[] } = $props();
  let progress = $state.raw<{ kind: "snapshot" | "indexing"; done: number; total: number }>();

  $effect(() =>
    onNews((news) => {
      if (!("project" in news) || news.project !== project) return;
      if (news.kind === "snapshot" || news.kind === "indexing") progress = news;
      // Work that is stopped never counts to its end. Work that goes on is soon heard from again.
      else if (news.kind === "turn") progress = undefined;
    }),
  );
</script>

{#if progress && progress.done < progress.total}
  <label class="card padded stack">
    {t(`job.${progress.kind}`, { done: progress.done, total: progress.total })}
    <progress value={progress.done} max={progress.total}></progress>
  </label>
{/if}
{#if jobs.length > 0}
  <section class="stack">
    <h2>{t("job.title")}</h2>
    {#each jobs as job (job.id)}
      <div class="card">
        <div class="padded stack">
          <div class="row wrapping">
            <TerminalIcon class="muted" />
            <pre class="grow"><Text text={job.command} lines /></pre>
            {#if job.sandboxed}<SandboxBadge sandboxed />{/if}
            {#if job.background}<span class="badge neutral">{t("job.background")}</span>{/if}
            <span class="muted small">{moment(job.started_at)}</span>
            {#if job.running}
              <button class="danger" onclick={() => attempt(() => ipc.stopJob({ id: job.id }))}>
                <StopIcon />{t("job.stop")}
              </button>
            {:else}
              <span class="badge neutral">
                {job.exit_code === null ? t("job.stopped") : t("job.exited", { code: String(job.exit_code) })}
              </span>
            {/if}
          </div>
          {#if job.running}<Output text={job.tail} label={t("turn.output")} follow />{/if}
        </div>
        {#if !job.running}
          <Fold>
            {#snippet summary()}<span class="muted">{t("turn.output")}</span>{/snippet}
            <Output text={job.tail} label={t("turn.output")} follow />
          </Fold>
        {/if}
      </div>
    {/each}
  </section>
{/if}
