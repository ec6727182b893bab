<script lang="ts">
  import type { Readable, Writable } from "svelte/store";
  import { Failure } from "../failure";
  import { explain, language, t } from "../i18n";
  import type { Actions } from "../loop/actions";
  import type { View } from "../loop/loop";
  import ModeBadge from "../ModeBadge.svelte";
  import Menu from "./Menu.svelte";
  import { offersFor } from "./offers";
  import type { Placement } from "./placement";
  import Pointer from "./Pointer.svelte";
  import Quoted from "./Quoted.svelte";
  import { statusText } from "./status-text";

  interface Props {
    view: Readable<View | undefined>;
    placement: Readable<Placement>;
    height: Writable<number>;
    actions: Actions;
  }

  const { view, placement, height, actions }: Props = $props();
  const { notice, pointing } = $derived(actions);
</script>

{#if $view && $placement.shown}
  {const { status, project, chat } = $derived($view)}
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
    {#if $notice}
      <div class="line notice">
        <span role="alert">{$notice instanceof Failure ? explain($t, $notice) : $t($notice)}</span>
        <button class="link" onclick={() => notice.set(undefined)}>{$t("action.dismiss")}</button>
      </div>
    {/if}

    {#if status.kind !== "idle"}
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
      {#if chat}<Menu {actions} />{:else if project && $view.quotesCode}<Quoted {actions} />{/if}
      <button class="primary agent-send" title={$t("action.agentSend.hint")} onclick={() => actions.run("agentSend")}>
        {$t("action.agentSend")}
        {#if project}<span class="project">{project.name}</span>{/if}
      </button>
    </div>
  </section>
{/if}

{#if $pointing}
  <Pointer control={$pointing} {actions} />
{/if}
