<script lang="ts">
  import type { ApprovalHead, Job } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import Section from "../../parts/Section.svelte";
  import { PasteChat } from "./chat.svelte";
  import Exchange from "./Exchange.svelte";
  import Request from "./Request.svelte";

  let { project, waiting, jobs }: { project: string; waiting: ApprovalHead[]; jobs: Job[] } = $props();
  const chat = $derived(new PasteChat(project));
</script>

<div class="fill scrolling">
  <div class="sheet">
    {#if chat.conversation}
      <Exchange {project} {chat} conversation={chat.conversation} {waiting} {jobs} />
    {:else}
      <Section title={t("paste.title")} hint={t("paste.hint")}>
        <Request {project} {chat} />
      </Section>
      <ol>
        {#each ["copy", "paste", "return"] as const as step, index (step)}
          <li class="card padded">
            <span class="badge accent">{index + 1}</span>
            <p class="muted">{t(`paste.how.${step}`)}</p>
          </li>
        {/each}
      </ol>
    {/if}
  </div>
</div>

<style>
  ol {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(190px, 1fr));
    gap: 8px;
  }

  p {
    margin-top: 6px;
  }
</style>
