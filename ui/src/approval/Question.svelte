<!-- @component One revision of one approval. It is loaded once, so the answer is to what was shown. -->
<script lang="ts">
  import { untrack, type Snippet } from "svelte";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import Loaded from "../parts/Loaded.svelte";
  import ModeBadge from "../parts/ModeBadge.svelte";
  import Text from "../parts/Text.svelte";
  import { live } from "../state/live.svelte";
  import { draftOf } from "./drafts";
  import PairQuestion from "./PairQuestion.svelte";
  import PlanQuestion from "./PlanQuestion.svelte";
  import StepQuestion from "./StepQuestion.svelte";
  import { headline } from "./headline";
  import UndoQuestion from "./UndoQuestion.svelte";

  let { id, queue }: { id: string; queue: Snippet } = $props();
  const approval = live(async () => {
    const loaded = await ipc.approval({ id: untrack(() => id) });
    return { ...loaded, draft: await draftOf(loaded.head.id) };
  }, "once");
</script>

<Loaded from={approval}>
  {#snippet children({ head, question, draft })}
    <header class="row wrapping">
      <div class="grow">
        <h1><Text text={headline(head.asker, question)} /></h1>
        {#if head.project}
          <p class="row wrapping muted">
            <span><Text text={t("approval.project", { project: head.project.name })} /></span>
            <ModeBadge mode={head.project.mode} />
            {#if head.asker.door === "sample"}<span class="badge accent">{t("approval.sample")}</span>{/if}
          </p>
        {/if}
      </div>
      {@render queue()}
    </header>
    {#if question.kind === "step"}
      <StepQuestion {head} step={question.step} {draft} />
    {:else if question.kind === "plan"}
      <PlanQuestion {head} plan={question.plan} mode={question.mode} {draft} />
    {:else if question.kind === "undo"}
      <UndoQuestion {head} preview={question.preview} {draft} />
    {:else}
      <PairQuestion {head} name={question.name} code={question.code} />
    {/if}
  {/snippet}
</Loaded>

<style>
  header {
    flex: none;
    align-items: start;
    padding: 14px 16px 0;
  }
</style>
