<script lang="ts">
  import { untrack } from "svelte";
  import Diff from "../diff/Diff.svelte";
  import type { SavedFile } from "../diff/saved-ticks";
  import { Ticks } from "../diff/ticks";
  import type { ApprovalHead, Step } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import type { Draft } from "../state/draft.svelte";
  import Answers from "./Answers.svelte";
  import { commandKeys } from "./drafts";
  import StepActions from "./StepActions.svelte";
  import StepContext from "./StepContext.svelte";

  let { head, step, draft }: { head: ApprovalHead; step: Step; draft: Draft } = $props();

  const keys = $derived(commandKeys(step.commands));
  const declinedCommands = $derived(keys.flatMap((key, index) => (draft.fields.commands.includes(key) ? index : [])));
  const ticks = $derived(new Ticks(step.files, { hunks: true, saved: untrack(() => draft.fields.files), onchange }));
  const whole = $derived(ticks.all && declinedCommands.length === 0);
  const nothing = $derived(ticks.none && declinedCommands.length === step.commands.length && step.reads.length === 0);

  function onchange(files: SavedFile[], declined: boolean) {
    // With a part of the change left out, the commands would run on code that the model never proposed.
    draft.change(declined ? { files, commands: keys } : { files });
  }

  function setCommand(index: number, ticked: boolean) {
    draft.change({
      commands: keys.filter((_, other) => (other === index ? !ticked : declinedCommands.includes(other))),
    });
  }
</script>

<StepContext {step} />
{#if step.files.length > 0}<Diff files={step.files} {ticks} />{/if}
{#if step.commands.length + step.reads.length > 0 || step.files.length === 0}
  <StepActions {step} declined={declinedCommands} ontick={setCommand} filesWhole={ticks.all} />
{/if}
<Answers
  {head}
  {draft}
  takesNote
  yes={t(step.problem ? "approval.tell" : whole ? "approval.approve" : "approval.approve_ticked")}
  ready={whole || !nothing || step.problem !== null}
  choice={() => ({ declined: ticks.declined(), declined_commands: declinedCommands })}
  rules={step.problem ? [] : step.rules}
  {whole}
/>
