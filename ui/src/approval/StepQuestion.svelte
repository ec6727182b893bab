<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import Diff from "../diff/Diff.svelte";
  import { Ticks } from "../diff/ticks";
  import type { ApprovalHead, Step } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import Answers from "./Answers.svelte";
  import StepActions from "./StepActions.svelte";
  import StepContext from "./StepContext.svelte";

  let { head, step, note = $bindable() }: { head: ApprovalHead; step: Step; note: string } = $props();

  const declinedCommands = new SvelteSet<number>();
  // The commands would run on code that the model never proposed.
  const ondecline = () => step.commands.forEach((_, index) => declinedCommands.add(index));
  const ticks = $derived(new Ticks(step.files, { hunks: true, ondecline }));
  const whole = $derived(ticks.all && declinedCommands.size === 0);
  const nothing = $derived(ticks.none && declinedCommands.size === step.commands.length && step.reads.length === 0);
</script>

<StepContext {step} />
{#if step.files.length > 0}<Diff files={step.files} {ticks} />{/if}
{#if step.commands.length + step.reads.length > 0 || step.files.length === 0}
  <StepActions {step} declined={declinedCommands} filesWhole={ticks.all} />
{/if}
<Answers
  {head}
  yes={t(step.problem ? "approval.tell" : whole ? "approval.approve" : "approval.approve_ticked")}
  ready={whole || !nothing}
  choice={() => ({ declined: ticks.declined(), declined_commands: [...declinedCommands] })}
  rules={step.problem ? [] : step.rules}
  {whole}
  bind:note
/>
