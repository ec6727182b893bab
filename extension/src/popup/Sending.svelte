<script lang="ts">
  import { t } from "../i18n";

  type Choice = "automatic" | "manual";

  const { chosen, onChoose }: { chosen: Choice | null; onChoose: (choice: Choice) => void } = $props();
  const choices: Choice[] = ["automatic", "manual"];
</script>

<fieldset>
  <legend>{$t("sending.title")}</legend>
  {#each choices as choice (choice)}
    <label class="choice">
      <input type="radio" name="sending" checked={chosen === choice} onchange={() => onChoose(choice)} />
      <span>{$t(`sending.${choice}`)}<small class="muted">{$t(`sending.${choice}.hint`)}</small></span>
    </label>
  {/each}
</fieldset>
