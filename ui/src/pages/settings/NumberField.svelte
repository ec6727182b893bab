<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import Field from "./Field.svelte";

  interface Props {
    label: string;
    hint: string;
    min: number;
    max: number;
    value: number;
    onsave: (value: number) => void;
  }

  let { label, hint, min, max, value, onsave }: Props = $props();
  let invalid = $state(false);

  /** A Chinese input method may type full-width digits. */
  function read(typed: string) {
    const digits = typed.normalize("NFKC").trim();
    invalid = !/^\d+$/.test(digits) || Number(digits) < min || Number(digits) > max;
    if (!invalid) onsave(Number(digits));
  }
</script>

<Field {label} {hint} problem={invalid ? t("settings.range", { min: String(min), max: String(max) }) : undefined}>
  <input
    type="text"
    inputmode="numeric"
    aria-invalid={invalid}
    {value}
    onchange={(event) => read(event.currentTarget.value)}
  />
</Field>
