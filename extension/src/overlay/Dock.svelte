<script lang="ts">
  import type { Readable, Writable } from "svelte/store";
  import { language, t } from "../i18n";
  import type { Actions } from "../loop/actions";
  import type { View } from "../loop/loop";
  import ModeBadge from "../ModeBadge.svelte";
  import Menu from "./Menu.svelte";
  import type { Mentions } from "./mentions";
  import { isChoosing, MENU, offersFor } from "./offers";
  import Paths from "./Paths.svelte";
  import type { Placement } from "./placement";
  import Pointer from "./Pointer.svelte";
  import Quoted from "./Quoted.svelte";
  import { noticeText, statusText } from "./status-text";

  interface Props {
    view: Readable<View | undefined>;
    placement: Readable<Placement>;
    height: Writable<number>;
    actions: Actions;
    mentions: Mentions;
  }

  const { view, placement, height, actions, mentions }: Props = $props();
  const { notice, pointing } = $derived(actions);
  const { offer } = $derived(mentions);
</script>

{#if $view && $placement.shown}
  {const { status, project, projects, chat, queued } = $derived($view)}
  {const offers = $derived(offersFor($view))}
  <section
    class="dock"
    style:z-index={$placement.layer}
    style:left="{$placement.left}px"
    style:bottom="{$placement.bottom}px"
    style:width="{$placement.width}px"
    bind:offsetHeight={$height}
    aria-label="CodeDrop"
    data-status={status.failure?.code ?? status.kind}
  >
    {#if $offer}<Paths {mentions} offer={$offer} />{/if}

    {#if $notice}
      <div class="line notice">
        <span role="alert">{noticeText($notice, $t)}</span>
        <button class="link" onclick={() => notice.set(undefined)}>{$t("action.dismiss")}</button>
      </div>
    {/if}

    {#if queued.length > 0}
      <ul class="queue" aria-label={$t("queue.title")}>
        {#each queued as { id, request, leaving } (id)}
          {const isLeaving = $derived(leaving || (!!chat?.outbox?.receipt && chat.outbox.state !== "queued"))}
          <li class="line">
            <span class="muted">{$t(isLeaving ? "queue.leaving" : "queue.waiting")}</span>
            <span class="request" title={request}>{request}</span>
            {#if !isLeaving}
              <button class="link" onclick={() => actions.withdraw(id)}>{$t("queue.withdraw")}</button>
            {/if}
          </li>
        {/each}
      </ul>
    {/if}

    {#if status.kind !== "idle" && !isChoosing($view)}
      <div class="line status {offers.tone}">
        <span class="dot"></span>
        <span role="status">
          {statusText($view, $t, $language)}
        </span>
        {#if chat?.messages}
          <span class="count muted">
            {$t(chat.messages > 1 ? "count.many" : "count.one", { count: chat.messages })}
          </span>
        {/if}
        {#each offers.actions as action (action)}
          <button class="link" onclick={() => actions.run(action)}>{$t(`action.${action}`)}</button>
        {/each}
      </div>
    {/if}

    <div class="controls">
      {#if project}<ModeBadge mode={project.mode} />{/if}
      {#if chat}
        <Menu
          label={$t("action.more")}
          choices={MENU.map((action) => ({ label: $t(`action.${action}`), choose: () => actions.run(action) }))}
        >
          <svg width="16" height="16" viewBox="0 0 16 16" fill="currentColor" aria-hidden="true">
            {#each [3, 8, 13] as x (x)}<circle cx={x} cy="8" r="1.4" />{/each}
          </svg>
        </Menu>
      {:else if project && $view.quotesCode}
        {#key project.id}<Quoted {actions} />{/key}
      {/if}
      <button class="primary agent-send" title={$t("action.agentSend.hint")} onclick={() => actions.run("agentSend")}>
        {$t("action.agentSend")}
        {#if project}<span class="project">{project.name}</span>{/if}
      </button>
      {#if !chat && projects.length > 1}
        <Menu
          label={$t("project.pick")}
          choices={projects.map(({ id, name }) => ({
            label: name,
            isCurrent: id === project?.id,
            choose: () => actions.chooseProject(id),
          }))}
        >
          {#if !project}{$t("project.pick")}{/if}
          <svg width="16" height="16" viewBox="0 0 16 16" fill="none" stroke="currentColor" aria-hidden="true">
            <path d="M4 6l4 4 4-4" stroke-width="1.5" />
          </svg>
        </Menu>
      {/if}
    </div>
  </section>
{/if}

{#if $pointing}
  <Pointer control={$pointing} {actions} />
{/if}
