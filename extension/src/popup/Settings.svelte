<script lang="ts">
  import { t } from "../i18n";
  import type { Preferences } from "../preferences";
  import NumberSetting from "./NumberSetting.svelte";
  import Sending from "./Sending.svelte";
  import { prefer, refresh, worker } from "./state";

  const { preferences, connected }: { preferences: Preferences; connected: boolean } = $props();
  const language = $derived(preferences.language);
</script>

<details class="settings">
  <summary><h2>{$t("settings.title")}</h2></summary>
  <section>
    <Sending chosen={preferences.sending} onChoose={(sending) => prefer({ sending })} />
    <label class="choice">
      <input
        type="checkbox"
        checked={preferences.quoteCode}
        onchange={(event) => prefer({ quoteCode: event.currentTarget.checked })}
      />
      {$t("settings.quoteCode")}
    </label>
    <NumberSetting name="pauseSeconds" value={preferences.pauseSeconds} />
    <NumberSetting name="resultKilobytes" value={preferences.resultKilobytes} />
    <NumberSetting name="maxTurns" value={preferences.maxTurns} />
    <NumberSetting name="port" value={preferences.port} />
    <label class="row">
      <span>{$t("settings.language")}</span>
      <select value={language} onchange={(event) => prefer({ language: event.currentTarget.value as typeof language })}>
        <option value="auto">{$t("settings.language.auto")}</option>
        <option value="en" lang="en">English</option>
        <option value="zh-CN" lang="zh-CN">简体中文</option>
      </select>
    </label>
    {#if connected}
      <button onclick={() => worker.disconnect().then(refresh)}>{$t("settings.disconnect")}</button>
    {/if}
  </section>
</details>
