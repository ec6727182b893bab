<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import CopyButton from "../../parts/CopyButton.svelte";
  import { FolderOpenIcon } from "../../parts/icons";
  import Note from "../../parts/Note.svelte";
  import { attempt } from "../../state/toast.svelte";

  let { folder }: { folder: string | null } = $props();
</script>

{#if folder === null}
  <Note tone="warn">{t("extension.missing")}</Note>
{:else}
  <div class="row wrapping">
    <code class="copyable grow">{folder}</code>
    <CopyButton text={folder} label={t("extension.copy")} />
    <button onclick={() => attempt(() => ipc.reveal({ folder: "extension" }))}>
      <FolderOpenIcon />{t("app.reveal")}
    </button>
  </div>
{/if}
