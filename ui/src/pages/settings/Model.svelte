<!-- @component The terminal agent's model. The key is only ever written, never shown. -->
<script lang="ts">
  import type { ModelSettings } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import Loaded from "../../parts/Loaded.svelte";
  import Section from "../../parts/Section.svelte";
  import { live } from "../../state/live.svelte";
  import { Task } from "../../state/task.svelte";
  import Field from "./Field.svelte";

  const stored = live(ipc.modelSettings, ["projects"]);
  const task = new Task();
  let typed = $state<Partial<ModelSettings>>({});
  let key = $state("");

  async function save(event: SubmitEvent, shown: ModelSettings) {
    event.preventDefault();
    const write = () => ipc.setModelSettings({ settings: { ...shown, ...typed }, key: key.trim() || null });
    if (!(await task.run(write))) return;
    typed = {};
    key = "";
  }
</script>

<Section title={t("model.title")} hint={t("model.hint")}>
  <Loaded from={stored}>
    {#snippet children(shown)}
      <form class="card divided" onsubmit={(event) => save(event, shown)}>
        {#each ["base_url", "model"] as const as name (name)}
          <Field label={t(`model.${name}`)} hint={t(`model.${name}.hint`)}>
            <input
              type="text"
              spellcheck="false"
              bind:value={() => typed[name] ?? shown[name], (text) => (typed[name] = text)}
            />
          </Field>
        {/each}
        <Field
          label={t("model.key")}
          hint={t(!shown.has_key ? "model.no_key" : shown.key_in_file ? "model.key_in_file" : "model.key_kept")}
        >
          <input type="password" autocomplete="off" bind:value={key} />
        </Field>
        <div class="row wrapping">
          <div class="grow"><ErrorNote error={task.error} /></div>
          <button class="primary" disabled={task.busy || (!key && Object.keys(typed).length === 0)}>
            {t("model.save")}
          </button>
        </div>
      </form>
    {/snippet}
  </Loaded>
</Section>
