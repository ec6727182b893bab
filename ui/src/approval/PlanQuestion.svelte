<script lang="ts">
  import type { ApprovalHead, Mode } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import Markdown from "../parts/Markdown.svelte";
  import Note from "../parts/Note.svelte";
  import type { Draft } from "../state/draft.svelte";
  import Answers from "./Answers.svelte";

  let { head, plan, mode, draft }: { head: ApprovalHead; plan: string; mode: Mode; draft: Draft } = $props();
</script>

<div class="bar">
  <Note tone={mode === "bypass" ? "warn" : "accent"}>
    {t("plan.returns", { mode: t(`mode.${mode}`) })}
    {t(`mode.${mode}.hint`)}
  </Note>
</div>
<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="fill scrolling" role="group" aria-label={t("plan.label")} tabindex="0">
  <div class="plan"><Markdown text={plan} /></div>
</div>
<Answers {head} yes={t("plan.approve")} {draft} takesNote />

<style>
  .plan {
    max-width: 820px;
    padding: 16px;
    font-size: 14px;
    line-height: 1.65;
  }
</style>
