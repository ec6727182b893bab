<script lang="ts">
  import { untrack } from "svelte";
  import type { SavedFile } from "../diff/saved-ticks";
  import { Ticks } from "../diff/ticks";
  import type { ApprovalHead, Step } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import ErrorNote from "../parts/ErrorNote.svelte";
  import type { Draft } from "../state/draft.svelte";
  import { Amending } from "./amending.svelte";
  import Answers from "./Answers.svelte";
  import { noteOf } from "./comments";
  import { commandKeys } from "./drafts";
  import FileEditor from "./FileEditor.svelte";
  import StepActions from "./StepActions.svelte";
  import StepContext from "./StepContext.svelte";
  import StepDiff from "./StepDiff.svelte";

  let { head, step, draft }: { head: ApprovalHead; step: Step; draft: Draft } = $props();

  const amending = $derived(new Amending(head, draft));
  const { editing } = $derived(amending);
  const keys = $derived(commandKeys(step.commands));
  const declinedCommands = $derived(keys.flatMap((key, index) => (draft.fields.commands.includes(key) ? index : [])));
  const ticks = $derived(new Ticks(step.files, { hunks: true, saved: untrack(() => draft.fields.files), onchange }));
  const whole = $derived(ticks.all && declinedCommands.length === 0);
  const nothing = $derived(ticks.none && declinedCommands.length === step.commands.length && step.reads.length === 0);

  // The hunks that the user has edited are saved as they are now, to be known again after a change on disk.
  $effect(() => {
    if (step.edited.length > 0) untrack(() => draft.change({ files: ticks.saved() }));
  });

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

<StepContext {step} onrestore={(path) => amending.restore({ kind: "restore_file", path })} />
{#if editing?.kind === "file"}
  <FileEditor {step} {editing} {amending} />
{:else}
  {#if step.files.length > 0}<StepDiff {step} {draft} {ticks} {amending} />{/if}
  {#if step.commands.length + step.reads.length > 0 || step.files.length === 0 || editing}
    <StepActions {step} {amending} declined={declinedCommands} ontick={setCommand} filesWhole={ticks.all} />
  {/if}
  {#if !editing && amending.task.error}<div class="padded"><ErrorNote error={amending.task.error} /></div>{/if}
{/if}
<Answers
  {head}
  {draft}
  takesNote
  yes={t(step.problem ? "approval.tell" : whole ? "approval.approve" : "approval.approve_ticked")}
  ready={!editing && (whole || !nothing || step.problem !== null)}
  choice={() => ({ declined: ticks.declined(), declined_commands: declinedCommands })}
  comments={() => noteOf(draft.fields.comments, step)}
  step={step.problem ? undefined : step}
  filesWhole={ticks.all}
  {whole}
/>
