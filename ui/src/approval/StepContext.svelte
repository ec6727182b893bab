<!-- @component What the model says of a step, why the user is asked, and what they should beware of. -->
<script lang="ts">
  import type { Step } from "../generated/engine";
  import { warningText, why } from "../i18n/codes";
  import { t } from "../i18n/language.svelte";
  import Note from "../parts/Note.svelte";
  import Text from "../parts/Text.svelte";
  import { leavesSandbox } from "./sandbox";

  let { step, onrestore }: { step: Step; onrestore: (path: string) => void } = $props();

  const sensitive = [
    "secret_file",
    "protected_file",
    "outside_project",
    "private_address",
    "no_sandbox",
    "no_snapshot",
  ];
  // Leaving the sandbox has a warning of its own.
  const given = $derived(step.reasons.filter(({ reason }) => reason.code !== "leaves_sandbox"));
  const reasons = (grave: boolean) => [
    ...new Set(given.filter(({ reason }) => sensitive.includes(reason.code) === grave).map(why)),
  ];
  const warnings = $derived([
    ...reasons(true),
    ...step.warnings.filter(({ code }) => code !== "waited").map(warningText),
  ]);
  const remarks = $derived([
    ...step.warnings.filter(({ code }) => code === "waited").map(warningText),
    ...reasons(false),
  ]);
  /** The files that the user has edited back to what the disk has. */
  const unchanged = $derived(step.edited.filter((path) => step.files.every((file) => file.path !== path)));
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="bar stack scrolling" role="group" aria-label={t("approval.about")} tabindex="0">
  {#if step.problem}
    <Note tone="bad">
      <p>{t("approval.problem")}</p>
      <pre class="muted"><Text text={step.problem} lines /></pre>
    </Note>
  {/if}
  {#if leavesSandbox(step)}<Note tone="bad">{t("sandbox.warning")}</Note>{/if}
  {#if warnings.length > 0}
    <Note tone="warn">
      {#each warnings as warning, index (index)}<p><Text text={warning} /></p>{/each}
    </Note>
  {/if}
  {#if step.said}<blockquote><Text text={step.said} lines /></blockquote>{/if}
  {#if remarks.length > 0}<p class="muted small"><Text text={remarks.join(" ")} /></p>{/if}
  {#each unchanged as path (path)}
    <Note tone="accent">
      <Text text={t("editor.unchanged", { path })} />
      {#snippet action()}<button onclick={() => onrestore(path)}>{t("editor.restore")}</button>{/snippet}
    </Note>
  {/each}
</div>

<style>
  .bar {
    max-height: 30vh;
  }

  blockquote {
    padding-left: 10px;
    border-left: 3px solid var(--edge);
    white-space: pre-wrap;
  }
</style>
