<script lang="ts">
  import { browser } from "wxt/browser";
  import type { TabMessage } from "../calls";
  import { t } from "../i18n";
  import type { Finding, SelfCheck } from "../loop/self-check";
  import type { Connection } from "../worker/popup-api";
  import { refresh, tab, worker } from "./state";
  import { report } from "./tab";

  const { connection }: { connection: Connection } = $props();

  const NEEDS = ["composer", "send", "stream", "replies", "bridge"] as const;
  const TONES: Record<Finding, string> = { found: "good", pointed: "good", missing: "bad", untried: "" };

  let copied = $state(false);

  async function point(id: number, message: TabMessage) {
    await browser.tabs.sendMessage(id, message);
    await browser.tabs.update(id, { active: true });
    window.close();
  }

  async function copy(check: SelfCheck) {
    await navigator.clipboard.writeText(report(check, connection));
    copied = true;
  }
</script>

<section>
  <h2>
    {$t("check.title")}{#if $tab}<span class="muted">{$tab.siteName}</span>{/if}
  </h2>
  {#if !$tab}
    <p class="muted">{$t("check.elsewhere")}</p>
  {:else if !$tab.check}
    {const { id } = $derived($tab)}
    <div class="row">
      <p class="muted">{$t("check.reload")}</p>
      <button onclick={() => browser.tabs.reload(id)}>{$t("action.reload")}</button>
    </div>
  {:else}
    {const id = $derived($tab.id)}
    {const check = $derived($tab.check)}
    {const findings = $derived({ ...check.findings, bridge: connection.failure ? "missing" : "found" } as const)}
    <ul>
      {#each NEEDS as need (need)}
        <li class="row" data-need={need} data-finding={findings[need]}>
          <span>{$t(`check.${need}`)}</span>
          {#if (need === "composer" || need === "send") && findings[need] !== "untried"}
            <button class="link" onclick={() => point(id, need === "send" ? "pointAtSend" : "pointAtComposer")}>
              {$t("check.point")}
            </button>
          {/if}
          <span class="finding {TONES[findings[need]]}"><span class="dot"></span>{$t(`check.${findings[need]}`)}</span>
        </li>
      {/each}
    </ul>
    <div class="row">
      <span class="muted" role="status">{copied ? $t("check.copied") : ""}</span>
      <button onclick={() => copy(check)}>{$t("check.copy")}</button>
    </div>
    {#if Object.values(findings).includes("pointed")}
      <button onclick={() => worker.forgetRepairs(check.site).then(refresh)}>{$t("check.forget")}</button>
    {/if}
  {/if}
</section>
