<script lang="ts">
  import type { Scope } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import Modal from "../parts/Modal.svelte";
  import Output from "../parts/Output.svelte";

  let { rules, onchoose, onclose }: { rules: string[]; onchoose: (scope: Scope) => void; onclose: () => void } =
    $props();
</script>

<Modal title={t("always.title")} {onclose}>
  <div class="padded stack">
    <p>{t("always.saves", { count: rules.length })}</p>
    <Output text={rules.join("\n")} label={t("rules.title")} />
    <p class="muted">{t("always.where")}</p>
  </div>
  <div class="actions">
    <button onclick={onclose}>{t("app.cancel")}</button>
    <button onclick={() => onchoose("project")}>{t("always.project")}</button>
    <button class="primary" onclick={() => onchoose("conversation")}>{t("always.conversation")}</button>
  </div>
</Modal>
