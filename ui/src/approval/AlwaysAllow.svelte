<!-- @component Chooses how far the saved rules reach and how long they hold, and shows them. -->
<script lang="ts">
  import type { Choice, Step, WiderRule } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import Modal from "../parts/Modal.svelte";
  import Output from "../parts/Output.svelte";
  import Text from "../parts/Text.svelte";

  let { step, onchoose, onclose }: { step: Step; onchoose: (choice: Choice) => void; onclose: () => void } = $props();
  const id = $props.id();
  let wider = $state<string[]>([]);
  const chosen = $derived(step.wider.filter(({ rule }) => wider.includes(rule)));
  const rules = $derived([
    ...chosen.map(({ rule }) => rule),
    ...step.rules.filter((rule) => chosen.every(({ replaces }) => !replaces.includes(rule))),
  ]);

  function choose({ rule }: WiderRule, isWide: boolean) {
    wider = [...wider.filter((other) => other !== rule), ...(isWide ? [rule] : [])];
  }
</script>

<Modal title={t("always.title")} {onclose}>
  <div class="padded stack scrolling">
    {#each step.wider as offer, index (offer.rule)}
      {const wide = $derived(t(`always.wide.${offer.reach}`, { subject: offer.subject }))}
      {const exact = $derived(t(`always.exact.${offer.reach}`, { count: new Set(offer.replaces).size }))}
      <div class="reach card" role="radiogroup" aria-label={t("always.reach", { subject: offer.subject })}>
        {#each [false, true] as isWide (isWide)}
          <label class="row">
            <input
              type="radio"
              name="{id}-{index}"
              checked={wider.includes(offer.rule) === isWide}
              onchange={() => choose(offer, isWide)}
            />
            <span><Text text={isWide ? wide : exact} /></span>
          </label>
        {/each}
      </div>
    {/each}
    <p>{t("always.saves", { count: rules.length })}</p>
    <div><Output text={rules.join("\n")} label={t("rules.title")} /></div>
    <p class="muted">{t("always.where")}</p>
  </div>
  <div class="actions">
    <button onclick={onclose}>{t("app.cancel")}</button>
    <button onclick={() => onchoose({ always: "project", wider })}>{t("always.project")}</button>
    <button class="primary" onclick={() => onchoose({ always: "task", wider })}>{t("always.task")}</button>
  </div>
</Modal>

<style>
  .reach {
    padding: 5px 10px;
  }

  label {
    min-height: 26px;
  }

  /* WebKit fills an empty one with white, which looks chosen in the dark theme. */
  input {
    flex: none;
    width: 15px;
    height: 15px;
    border: 1px solid var(--muted);
    border-radius: 50%;
    appearance: none;
  }

  input:checked {
    border: 5px solid var(--accent);
  }
</style>
