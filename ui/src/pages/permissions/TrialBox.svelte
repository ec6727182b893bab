<!-- @component Says what would happen to a command or a path, without doing it. -->
<script lang="ts">
  import type { Trial } from "../../generated/engine";
  import { why } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import VerdictBadge from "./VerdictBadge.svelte";

  const examples = { command: "git push origin main", read: ".env", change: "src/app.ts" };

  let { project }: { project: string } = $props();
  let kind = $state<Trial["kind"]>("command");
  let text = $state("");

  const decision = live(async () => {
    const trial: Trial = kind === "command" ? { kind, line: text } : { kind, path: text.trim() };
    return text.trim() ? ipc.explain({ project, trial }) : null;
  }, ["projects"]);
</script>

<Section title={t("trial.title")} hint={t("trial.hint")}>
  <div class="row wrapping">
    <select aria-label={t("trial.kind")} bind:value={kind}>
      {#each ["command", "read", "change"] as const as choice (choice)}<option value={choice}>
          {t(`trial.${choice}`)}
        </option>{/each}
    </select>
    <input
      class="grow mono"
      type="text"
      spellcheck="false"
      aria-label={t("trial.input")}
      placeholder={examples[kind]}
      bind:value={text}
    />
  </div>
  <div class="outcome" role="status">
    {#if decision.error}
      <ErrorNote error={decision.error} />
    {:else if decision.value}
      <p class="row">
        <VerdictBadge verdict={decision.value.verdict} /><span><Text text={why(decision.value)} /></span>
      </p>
    {/if}
  </div>
</Section>

<style>
  .outcome {
    min-height: 22px;
  }
</style>
