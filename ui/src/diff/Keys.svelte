<!-- @component The keys that work in a diff. -->
<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import { findKeys } from "../parts/keys";
  import Modal from "../parts/Modal.svelte";

  const reading = [
    ["J / K", "stops"],
    ["N / P", "lines"],
    ["M", "context"],
    ["X", "collapse"],
    ["V", "viewed"],
    [findKeys, "find"],
  ] as const;
  const editing = [
    ["E", "edit"],
    ["C", "comment"],
  ] as const;

  let { editable, onclose }: { editable: boolean; onclose: () => void } = $props();
</script>

<Modal title={t("keys.title")} {onclose}>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="padded scrolling" role="group" aria-label={t("keys.title")} tabindex="0">
    <dl>
      {#each editable ? [...reading, ...editing] : reading as [keys, name] (name)}
        <dt class="mono">{keys}</dt>
        <dd>{t(`keys.${name}`)}</dd>
      {/each}
    </dl>
  </div>
  <div class="actions"><button type="button" onclick={onclose}>{t("app.dismiss")}</button></div>
</Modal>

<style>
  dl {
    display: grid;
    grid-template-columns: auto 1fr;
    align-items: baseline;
    gap: 6px 20px;
  }
</style>
