<script lang="ts">
  import type { ApprovalHead } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import Empty from "../parts/Empty.svelte";
  import { BrowserIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import Answers from "./Answers.svelte";

  let { head, name, code }: { head: ApprovalHead; name: string; code: string } = $props();
  const isRemote = $derived(head.asker.door === "connector");
</script>

<Empty icon={BrowserIcon} title={spell(name)} text={t(isRemote ? "pair.remote.compare" : "pair.compare")}>
  <p class="code card mono">{code}</p>
  <p class="muted small">
    {isRemote ? t("pair.remote.grants", { project: spell(head.project?.name ?? "") }) : t("pair.grants")}
  </p>
</Empty>
<Answers {head} yes={t("pair.connect")} />

<style>
  .code {
    margin-bottom: 8px;
    padding: 8px 22px 8px 28px;
    background: var(--panel);
    font-size: 34px;
    letter-spacing: 6px;
  }
</style>
