<script lang="ts">
  import type { Mode, Origin } from "../../generated/engine";
  import { originName } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Confirm from "../../parts/Confirm.svelte";
  import { DoneIcon } from "../../parts/icons";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { attempt } from "../../state/toast.svelte";
  import AutoMode from "./AutoMode.svelte";

  const modes: Mode[] = ["plan", "default", "acceptEdits", "auto", "bypass"];

  let { project, mode, origin }: { project: string; mode: Mode; origin: Origin } = $props();
  let confirming = $state(false);

  function choose(next: Mode | null) {
    if (next === "bypass") confirming = mode !== "bypass";
    else void attempt(() => ipc.setMode({ project, mode: next }));
  }
</script>

<Section title={t("mode.title")}>
  <div class="modes">
    {#each modes as choice (choice)}
      <button
        class={choice === "bypass" ? "bad" : "accent"}
        aria-pressed={mode === choice}
        onclick={() => choose(choice)}
      >
        <span class="name row">
          <span class="grow">{t(`mode.${choice}`)}</span>{#if mode === choice}<DoneIcon class="toned" />{/if}
        </span>
        <span class="muted small">{t(`mode.${choice}.hint`)}</span>
      </button>
    {/each}
  </div>
  {#if mode === "auto"}<AutoMode {project} />{/if}
  <p class="origin row wrapping muted small">
    <span><Text text={t("mode.origin", { origin: originName(origin) })} /></span>
    {#if origin.kind === "saved"}<button class="quiet" onclick={() => choose(null)}>{t("mode.reset")}</button>{/if}
  </p>
</Section>

{#if confirming}
  <Confirm
    danger
    title={t("mode.bypass_title")}
    verb={t("mode.bypass_verb")}
    work={() => ipc.setMode({ project, mode: "bypass" })}
    onclose={() => (confirming = false)}
  >
    <p>{t("mode.bypass_warning")}</p>
  </Confirm>
{/if}

<style>
  .modes {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(136px, 1fr));
    gap: 8px;
  }

  .modes button {
    flex-direction: column;
    align-items: stretch;
    justify-content: start;
    gap: 2px;
    padding: 10px 12px;
    border-color: var(--line);
    font-weight: 400;
    text-align: start;
  }

  .modes [aria-pressed="true"] {
    border-color: var(--tone);
    background: var(--tone-soft);
  }

  .name {
    font-weight: 600;
  }

  .origin {
    min-height: 26px;
  }

  .origin button {
    color: var(--accent);
  }
</style>
