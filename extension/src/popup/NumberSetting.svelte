<script lang="ts">
  import { t } from "../i18n";
  import { ranges } from "../preferences";
  import { prefer } from "./state";

  const { name, value }: { name: keyof typeof ranges; value: number } = $props();

  let invalid = $state(false);

  function save({ validity, valueAsNumber }: HTMLInputElement) {
    invalid = !validity.valid;
    if (!invalid) void prefer({ [name]: valueAsNumber });
  }
</script>

<label class="row">
  <span>{$t(`settings.${name}`)}</span>
  <input
    type="number"
    required
    min={ranges[name].min}
    max={ranges[name].max}
    defaultValue={value}
    aria-invalid={invalid}
    onchange={(event) => save(event.currentTarget)}
  />
</label>
{#if invalid}<p class="problem" role="alert">{$t("settings.range", ranges[name])}</p>{/if}
