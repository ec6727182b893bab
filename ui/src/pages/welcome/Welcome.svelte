<script lang="ts">
  import type { AppStatus, ApprovalHead, Project } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { FolderPlusIcon, PlayIcon } from "../../parts/icons";
  import Note from "../../parts/Note.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { Task } from "../../state/task.svelte";
  import { isOwn } from "../../window/place";
  import ExtensionFolder from "../connections/ExtensionFolder.svelte";
  import SetupStep from "./SetupStep.svelte";

  interface Props {
    status: AppStatus;
    projects: Project[];
    waiting: ApprovalHead[];
    onadd: () => void;
    onsample: () => Promise<void>;
    onopen: (project: Project) => void;
  }

  let { status, projects, waiting, onadd, onsample, onopen }: Props = $props();
  const clients = live(ipc.clients, ["connections"]);
  const sample = new Task();
  const folders = $derived(projects.filter((project) => isOwn(project) && !project.missing));
  const own = $derived(folders[0]);
  // The token for local MCP clients is listed too, and is no browser.
  const browsers = $derived(clients.value?.filter(({ id }) => !id.startsWith("local-")) ?? []);
  const connected = $derived(browsers.length > 0);
  const outdated = $derived(connected && browsers.every(({ fit }) => fit === "too_old"));
  const ready = $derived(connected && !outdated && status.bridge.kind === "on");
  // A request to pair, the only question without a project, is the first sign of the extension.
  const loaded = $derived(connected || waiting.some((head) => head.project === null));
</script>

<div class="sheet">
  <div>
    <h1>{t("welcome.title")}</h1>
    <p class="muted">{t("welcome.promise")}</p>
  </div>
  <ol class="card divided">
    <SetupStep number={1} done={own !== undefined} title={t("welcome.add")} hint={t("welcome.add_hint")}>
      <div><button class={{ primary: !own }} onclick={onadd}><FolderPlusIcon />{t("welcome.choose")}</button></div>
    </SetupStep>
    <SetupStep number={2} done={loaded} title={t("welcome.load")} hint={t("extension.how")}>
      <ExtensionFolder folder={status.extension_dir} />
    </SetupStep>
    <SetupStep number={3} done={connected} title={t("welcome.connect")} hint={t("welcome.connect_hint")}>
      {#if status.bridge.kind !== "on"}<Note tone="warn">{t("welcome.bridge_off")}</Note>{/if}
      {#if outdated}<Note tone="warn">{t("error.extension_outdated")}</Note>{/if}
    </SetupStep>
  </ol>
  {#if own && ready}
    <Note tone="good">
      {t(folders.length > 1 ? "welcome.ready_choose" : "welcome.ready")}
      {#snippet action()}
        <button onclick={() => onopen(own)}>
          <span class="clipped"><Text text={t("welcome.open", { project: own.name })} /></span>
        </button>
      {/snippet}
    </Note>
  {/if}
  <div class="sample card row wrapping">
    <div class="grow">
      <h2>{t("welcome.sample")}</h2>
      <p class="muted">{t("welcome.sample_hint")}</p>
    </div>
    <button disabled={sample.busy} onclick={() => sample.run(onsample)}><PlayIcon />{t("welcome.try")}</button>
  </div>
  <ErrorNote error={sample.error} />
</div>

<style>
  .sheet {
    gap: 18px;
    max-width: 740px;
    padding-top: min(8vh, 56px);
  }

  h1 {
    margin-bottom: 4px;
    font-size: 23px;
  }

  .sample {
    gap: 16px;
    padding: 14px 18px;
    background: var(--panel);
  }
</style>
