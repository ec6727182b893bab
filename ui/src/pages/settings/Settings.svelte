<script lang="ts">
  import type { AppStatus, Language, Preferences, Quotas } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { setZoom, zoom, zoomLevels } from "../../ipc/zoom.svelte";
  import Loaded from "../../parts/Loaded.svelte";
  import Section from "../../parts/Section.svelte";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";
  import Field from "./Field.svelte";
  import Model from "./Model.svelte";
  import NumberField from "./NumberField.svelte";
  import { shortcutProblem } from "./shortcut";
  import StartAtLogin from "./StartAtLogin.svelte";

  const megabyte = 1024 ** 2;
  const quotas: { name: keyof Quotas; unit: number }[] = [
    { name: "backup_bytes", unit: megabyte },
    { name: "backup_days", unit: 1 },
    { name: "snapshot_bytes", unit: megabyte },
    { name: "project_bytes", unit: megabyte },
  ];

  let { status }: { status: AppStatus } = $props();
  const preferences = live(ipc.preferences, ["projects"]);
  let saving = Promise.resolve();

  /** One after the other, each on top of what is stored, so that two quick edits both last. */
  function save(change: (stored: Preferences) => Partial<Preferences>) {
    const write = async () => {
      const stored = await ipc.preferences();
      await ipc.setPreferences({ preferences: { ...stored, ...change(stored) } });
    };
    saving = saving.then(() => attempt(write));
  }
</script>

<Loaded from={preferences}>
  {#snippet children(shown)}
    <div class="sheet">
      <h1>{t("nav.settings")}</h1>
      <Section title={t("settings.general")}>
        <div class="card divided">
          <Field label={t("settings.language")}>
            <select
              value={shown.language}
              onchange={({ currentTarget: { value } }) => save(() => ({ language: value as Language }))}
            >
              <option value="system">{t("settings.system_language")}</option>
              <option value="en" lang="en">English</option>
              <option value="zh-CN" lang="zh-CN">简体中文</option>
            </select>
          </Field>
          <Field label={t("settings.zoom")}>
            <select bind:value={zoom, setZoom}>
              {#each zoomLevels as level (level)}<option value={level}>{level}%</option>{/each}
            </select>
          </Field>
          <StartAtLogin />
          <Field label={t("settings.editor")} hint={t("settings.editor_hint")}>
            <input
              type="text"
              spellcheck="false"
              placeholder={t("settings.editor_default")}
              value={shown.editor}
              onchange={({ currentTarget: { value } }) => save(() => ({ editor: value.trim() }))}
            />
          </Field>
          <Field
            label={t("settings.shortcut")}
            hint={t("settings.shortcut_hint")}
            problem={shortcutProblem(status.shortcut)}
          >
            <input
              type="text"
              spellcheck="false"
              placeholder={t("settings.shortcut_none")}
              value={shown.paste_shortcut}
              onchange={({ currentTarget: { value } }) => save(() => ({ paste_shortcut: value.trim() }))}
            />
          </Field>
          <NumberField
            label={t("settings.port")}
            hint={t("settings.port_hint")}
            min={1024}
            max={65535}
            value={shown.port}
            onsave={(port) => save(() => ({ port }))}
          />
        </div>
      </Section>
      <Section title={t("settings.storage")}>
        <div class="card divided">
          {#each quotas as { name, unit } (name)}
            <NumberField
              label={t(`quota.${name}`)}
              hint={t(`quota.${name}.hint`)}
              min={1}
              max={1_000_000}
              value={Math.round(shown.quotas[name] / unit)}
              onsave={(number) => save((stored) => ({ quotas: { ...stored.quotas, [name]: number * unit } }))}
            />
          {/each}
          <div class="row wrapping">
            <div class="grow">
              <p>{t("settings.data")}</p>
              <p class="muted small">{status.data_dir}</p>
            </div>
            <button onclick={() => attempt(() => ipc.reveal({ folder: "data" }))}>{t("app.reveal")}</button>
          </div>
        </div>
      </Section>
      <Model />
      <div class="card padded row wrapping">
        <div class="grow">
          <p>CodeDrop {status.version}</p>
          <p class="muted small">{t("settings.quit_hint")}</p>
        </div>
        <button onclick={() => attempt(ipc.quit)}>{t("app.quit")}</button>
      </div>
    </div>
  {/snippet}
</Loaded>
