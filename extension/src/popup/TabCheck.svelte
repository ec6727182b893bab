<script lang="ts">
  import { browser } from "wxt/browser";
  import type { TabMessage } from "../calls";
  import { t } from "../i18n";
  import type { Finding, SelfCheck } from "../loop/self-check";
  import { CONTROLS, type Control } from "../preferences";
  import type { Connection } from "../worker/popup-api";
  import { exportSite, switchSite } from "./sites";
  import { refresh, tab, worker } from "./state";
  import { report } from "./tab";

  const { connection }: { connection: Connection } = $props();

  const TONES: Record<Finding, string> = { found: "good", pointed: "good", missing: "bad", untried: "" };

  let copied = $state(false);

  const controlOf = (need: string): Control | undefined =>
    CONTROLS.find((control) => control === (need === "replies" ? "reply" : need));

  async function point(id: number, control: Control): Promise<void> {
    await browser.tabs.sendMessage(id, { pointAt: control } satisfies TabMessage);
    await browser.tabs.update(id, { active: true });
    window.close();
  }

  async function copy(check: SelfCheck): Promise<void> {
    await navigator.clipboard.writeText(report(check, connection));
    copied = true;
  }
</script>

<section>
  <h2>
    {$t("check.title")}{#if $tab}<span class="muted">{$tab.site.name}</span>{/if}
  </h2>
  {#if !$tab}
    <p class="muted">{$t("check.elsewhere")}</p>
  {:else if !$tab.isOn}
    {const { site } = $derived($tab)}
    <p class="muted">{$t("check.off", { origin: site.origins[0] ?? "" })}</p>
    <button class="primary" onclick={() => switchSite(site, true)}>{$t("check.use")}</button>
  {:else if !$tab.check}
    {const { id } = $derived($tab)}
    <div class="row">
      <p class="muted">{$t("check.reload")}</p>
      <button onclick={() => browser.tabs.reload(id)}>{$t("action.reload")}</button>
    </div>
  {:else}
    {const { id, origin, isTaught } = $derived($tab)}
    {const check = $derived($tab.check)}
    {const findings = $derived({ ...check.findings, bridge: connection.failure ? "missing" : "found" } as const)}
    <ul>
      {#each Object.entries(findings) as [keyof typeof findings, Finding][] as [need, finding] (need)}
        {const control = $derived(controlOf(need))}
        <li class="row" data-need={need} data-finding={finding}>
          <span id="need-{need}">{$t(`check.${need}`)}</span>
          {#if control}
            <button class="link" aria-describedby="need-{need}" onclick={() => point(id, control)}>
              {$t("check.point")}
            </button>
          {/if}
          <span class="finding {TONES[finding]}"><span class="dot"></span>{$t(`check.${finding}`)}</span>
        </li>
      {/each}
    </ul>
    {#if check.form !== "plain"}<p class="caution">{$t(`check.form.${check.form}`)}</p>{/if}
    <div class="buttons">
      {#if isTaught || check.form !== "plain"}
        <button class="link" onclick={() => worker.forgetSite(check.site).then(refresh)}>{$t("check.forget")}</button>
      {/if}
      <button onclick={() => exportSite(origin)}>{$t("check.export")}</button>
      <button onclick={() => copy(check)}>{$t("check.report")}</button>
    </div>
    {#if copied}<p class="muted" role="status">{$t("check.copied")}</p>{/if}
  {/if}
</section>
