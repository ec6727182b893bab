<script lang="ts">
  import type { ApprovalHead, Job } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import Section from "../../parts/Section.svelte";
  import { live } from "../../state/live.svelte";
  import Exchange from "./Exchange.svelte";
  import { adoptStoredChat } from "./released";
  import Request from "./Request.svelte";
  import ShortcutHint from "./ShortcutHint.svelte";

  let { project, waiting, jobs }: { project: string; waiting: ApprovalHead[]; jobs: Job[] } = $props();
  const chat = live(async () => {
    await adoptStoredChat(project);
    return ipc.pasteChat({ project });
  }, ["paste", "turn", "queue", "history"]);
</script>

<div class="fill scrolling">
  <div class="sheet">
    <ErrorNote error={chat.error} />
    {#if chat.value}
      <ShortcutHint />
      <Exchange {project} chat={chat.value} {waiting} {jobs} />
    {:else if chat.value === null || chat.error}
      <Section title={t("paste.title")} hint={t("paste.hint")}>
        <Request {project} />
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
