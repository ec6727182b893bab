<!-- @component The commands and other calls of a step, each in full, and the files that it would show to the model. -->
<script lang="ts">
  import Tick from "../diff/Tick.svelte";
  import Editor from "../editor/Editor.svelte";
  import type { Step } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import IconButton from "../parts/IconButton.svelte";
  import { EditIcon, FileIcon, UndoIcon } from "../parts/icons";
  import SandboxBadge from "../parts/SandboxBadge.svelte";
  import Text from "../parts/Text.svelte";
  import type { Amending } from "./amending.svelte";
  import EditorButtons from "./EditorButtons.svelte";
  import { isSandboxed } from "./sandbox";

  /** Padding could push the end of a command out of sight, so a long one says how long it is. */
  const LONG_COMMAND = 300;

  interface Props {
    step: Step;
    /** The indexes of the unticked commands. */
    declined: number[];
    ontick: (index: number, ticked: boolean) => void;
    filesWhole: boolean;
    amending: Amending;
  }

  let { step, declined, ontick, filesWhole, amending }: Props = $props();
  const editing = $derived(amending.editing?.kind === "command" ? amending.editing : undefined);
  const alone = $derived(step.files.length === 0);
</script>

{#snippet editor(text: string)}
  <div class="command card">
    <div class="grow stack">
      <Editor
        {text}
        name="command.sh"
        label={t("editor.command")}
        onchange={amending.type}
        ondone={() => amending.finish()}
      />
      <EditorButtons {amending} />
    </div>
  </div>
{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class={["actions-list stack scrolling", { alone }]} role="group" aria-label={t("approval.effects")} tabindex="0">
  {#if step.commands.length > 0}
    <div class="row wrapping">
      <h2>{t(alone ? "approval.commands" : "approval.then_commands", { count: step.commands.length })}</h2>
      {#if !filesWhole && declined.length > 0}<span class="warn toned small">
          {t("approval.commands_unticked")}
        </span>{/if}
    </div>
    {#each step.commands as command, index (index)}
      {const lines = $derived(command.line.trimEnd().split("\n").length)}
      {const covered = $derived(command.coverage === "files" || command.coverage === "read_only")}
      {#if editing?.index === index}{@render editor(editing.text)}{:else}
        <div class={["command card", { outside: command.confinement?.kind === "outside" }]}>
          <Tick state={!declined.includes(index)} label={command.line} set={(ticked) => ontick(index, ticked)} />
          <div class="grow">
            <SandboxBadge sandboxed={isSandboxed(command)} />
            {#if command.proposed !== null}<span class="badge accent">{t("editor.edited")}</span>{/if}
            {#if lines > 1}<span class="badge warn">{t("approval.lines", { count: lines })}</span>{/if}
            {#if command.line.length > LONG_COMMAND}
              <span class="badge warn">{t("approval.characters", { count: command.line.length })}</span>
            {/if}
            <pre class={{ declined: declined.includes(index) }}><Text text={command.line} lines /></pre>
            <p class="muted small">
              {#if !["", "."].includes(command.folder)}<Text text={t("approval.folder", { path: command.folder })} /> ·{/if}
              {command.background ? t("job.background") : t("approval.timeout", { count: command.timeout_seconds })} ·
              <span class={[!covered && "warn toned"]}>{t(`coverage.${command.coverage}`)}</span>
            </p>
          </div>
          {#if command.editable && !editing && !step.problem}
            <div class="tools row">
              {#if command.proposed !== null}
                <IconButton
                  icon={UndoIcon}
                  label={t("editor.restore_command")}
                  onclick={() => amending.restore({ kind: "restore_command", index })}
                />
              {/if}
              <button
                class="quiet small"
                aria-label={t("editor.open_command")}
                onclick={() => amending.openCommand(index, command.line)}
              >
                <EditIcon />{t("editor.open")}
              </button>
            </div>
          {/if}
        </div>
      {/if}
    {/each}
  {/if}
  <!-- A later revision may lack the command that is being edited. -->
  {#if editing && editing.index >= step.commands.length}{@render editor(editing.text)}{/if}
  {#if step.actions.length > 0}
    <h2>{t("approval.actions")}</h2>
    {#each step.actions as { tool, detail }, index (index)}
      <div class="command card">
        <div class="grow">
          <p class="muted small"><Text text={tool} /></p>
          <pre><Text text={detail} lines /></pre>
        </div>
      </div>
    {/each}
  {/if}
  {#if step.reads.length > 0}
    <h2>{t("approval.reads")}</h2>
    <ul class="card divided">
      {#each step.reads as path, index (index)}<li class="row mono">
          <FileIcon class="muted" /><span><Text text={path} /></span>
        </li>{/each}
    </ul>
  {/if}
</div>

<style>
  .actions-list {
    flex: none;
    max-height: 34vh;
    padding: 10px 16px 12px;
    border-top: 1px solid var(--line);
  }

  .alone {
    flex: 1 1 0;
    max-height: none;
    border: 0;
  }

  .command {
    display: flex;
    gap: 10px;
    padding: 8px 12px;
    background: var(--panel);
  }

  .outside {
    border-color: var(--bad);
    box-shadow: inset 3px 0 var(--bad);
  }

  .command > :global(input) {
    margin-top: 2px;
  }

  .tools {
    flex: none;
    align-self: start;
    gap: 0;
  }

  pre {
    font-size: 13px;
    white-space: break-spaces;
  }

  .declined {
    color: var(--muted);
    text-decoration: line-through;
  }

  @media (max-height: 460px) {
    .actions-list {
      flex: 1 0 auto;
      max-height: none;
    }
  }
</style>
