<!-- @component A field for a part of a backed-up file's path. Enter completes it to the first file that is listed. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { asFailure } from "../../ipc/failure";
  import { announce } from "../../state/toast.svelte";

  let {
    project,
    typed = $bindable(),
    onpick,
  }: { project: string; typed: string; onpick: (path: string) => void } = $props();

  async function complete(event: SubmitEvent) {
    event.preventDefault();
    const part = typed.trim();
    try {
      const isWhole = (await ipc.versions({ project, path: part })).length > 0;
      const [path] = isWhole ? [part] : await ipc.backedUpPaths({ project, containing: part, limit: 1 });
      if (path) onpick(path);
    } catch (thrown) {
      announce(asFailure(thrown));
    }
  }
</script>

<form class="bar" onsubmit={complete}>
  <label class="row">
    {t("versions.path")}
    <input class="grow mono" type="text" spellcheck="false" placeholder={t("versions.search")} bind:value={typed} />
  </label>
</form>
