<!-- @component The whole text that a step would leave in one file, in the place of its diff. -->
<script lang="ts">
  import Editor from "../editor/Editor.svelte";
  import type { Step } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { EditIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import Note from "../parts/Note.svelte";
  import Text from "../parts/Text.svelte";
  import type { Editing } from "../state/draft.svelte";
  import type { Amending } from "./amending.svelte";
  import EditorButtons from "./EditorButtons.svelte";

  let { step, editing, amending }: { step: Step; editing: Editing & { kind: "file" }; amending: Amending } = $props();
  const { path } = $derived(editing);
  const file = $derived(step.files.findLast((file) => file.path === path));
  const lines = $derived(editing.text === editing.from ? (file?.hunks.flatMap(({ lines }) => lines) ?? []) : []);
</script>

<div class="file-editor stack">
  <div class="head row wrapping">
    <EditIcon class="accent toned" />
    <strong class="grow mono"><Text text={path} /></strong>
    {#each [file?.encoding, file?.line_ending].filter((fact) => fact && fact !== "mixed") as fact (fact)}
      <span class="badge warn">{fact}</span>
    {/each}
  </div>
  {#if editing.wasSetAside}<Note tone="warn">{t("editor.conflict")}</Note>{/if}
  <Editor
    text={editing.text}
    name={path.slice(path.lastIndexOf("/") + 1)}
    label={t("editor.label", { path: spell(path) })}
    line={editing.line}
    added={lines.flatMap((line) => (line.kind === "add" ? (line.new ?? []) : []))}
    onchange={amending.type}
    ondone={() => amending.finish()}
  />
  <EditorButtons {amending} />
</div>

<style>
  .file-editor {
    flex: 1 1 0;
    min-height: 240px;
    padding: 10px 16px;
  }

  .file-editor > :global(.editor) {
    flex-basis: 0;
  }

  .head {
    flex: none;
  }

  @media (max-height: 460px), (max-width: 620px) {
    .file-editor {
      min-height: 90vh;
    }
  }
</style>
