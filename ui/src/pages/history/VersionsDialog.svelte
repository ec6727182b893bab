<script lang="ts">
  import Diff from "../../diff/Diff.svelte";
  import { changeTitle } from "../../i18n/codes";
  import { moment, size } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import Entry from "../../parts/Entry.svelte";
  import { DoneIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Split from "../../parts/Split.svelte";
  import { live } from "../../state/live.svelte";
  import BackedUpFiles from "./BackedUpFiles.svelte";
  import DialogActions from "./DialogActions.svelte";
  import PathField from "./PathField.svelte";
  import { distinctVersions } from "./versions";

  let { project, path: initial, onclose }: { project: string; path: string; onclose: () => void } = $props();
  let typed = $derived(initial);
  let chosen = $state<string>();

  const found = live(async () => {
    const path = typed.trim();
    return { path, versions: path ? distinctVersions(await ipc.versions({ project, path })) : [] };
  });
  const hash = $derived((found.value?.versions.find(({ hash }) => hash === chosen) ?? found.value?.versions[0])?.hash);
  // The preview carries its own path and hash, so what is restored is what is on screen.
  const preview = live(async () => {
    const wanted = found.value && hash && { project, path: found.value.path, hash };
    return wanted ? { wanted, files: await ipc.previewVersion(wanted) } : null;
  });
  const restorable = $derived(
    !found.error && !preview.error && preview.value?.files.length ? preview.value.wanted : undefined,
  );
</script>

<Modal wide title={t("versions.title")} {onclose}>
  <PathField {project} bind:typed onpick={(picked) => (typed = picked)} />
  <Loaded from={found}>
    {#snippet children({ path, versions })}
      {#if versions.length === 0}
        <BackedUpFiles {project} name={path} onpick={(picked) => (typed = picked)} />
      {:else}
        <Split>
          {#snippet list()}
            {#each versions as version (version.hash)}
              <Entry
                title={t(version.change.cause === "kept" ? "versions.kept" : `versions.${version.side}`, {
                  change: changeTitle(version.change),
                })}
                detail="{moment(version.change.created_at)} · {size(version.size)}"
                current={version.hash === hash}
                onclick={() => (chosen = version.hash)}
              />
            {/each}
          {/snippet}
          <Loaded from={preview}>
            {#snippet children(shown)}
              {#if shown?.files.length}
                <p class="bar muted">{t("versions.direction")}</p>
                <Diff files={shown.files} />
              {:else if shown}
                <Empty icon={DoneIcon} title={t("versions.same")} text={t("versions.same_hint")} />
              {/if}
            {/snippet}
          </Loaded>
        </Split>
      {/if}
    {/snippet}
  </Loaded>
  <DialogActions
    verb={t("versions.restore")}
    done={t("versions.restored")}
    work={restorable && (() => ipc.restoreVersion(restorable))}
    {onclose}
  />
</Modal>
