<!--
@component A model's Markdown. Each token becomes an element of ours, so its HTML stays text, nothing is loaded, and
nothing can be clicked. Nothing is hidden either: a link shows its address, and what is not understood shows as typed.
-->
<script lang="ts">
  import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
  import Text from "./Text.svelte";

  /** The lexer takes more than linear time over some texts. */
  const MAX_LENGTH = 30_000;

  let { text }: { text: string } = $props();

  function lex(): Token[] | undefined {
    try {
      return text.length > MAX_LENGTH ? undefined : Lexer.lex(text, { gfm: true, breaks: true });
    } catch {
      // It is nested too deeply.
      return undefined;
    }
  }

  const tokens = $derived(lex());
</script>

{#snippet cells(tag: "th" | "td", row: Tokens.TableCell[])}
  <tr>
    {#each row as cell, index (index)}
      <svelte:element this={cell.text ? tag : "td"} style:text-align={cell.align}>
        {@render all(cell.tokens)}
      </svelte:element>
    {/each}
  </tr>
{/snippet}

{#snippet one(token: MarkedToken)}
  {#if token.type === "heading"}
    <h2 class="depth-{token.depth}">{@render all(token.tokens)}</h2>
  {:else if token.type === "paragraph"}
    <p>{@render all(token.tokens)}</p>
  {:else if token.type === "blockquote" || token.type === "strong" || token.type === "em" || token.type === "del"}
    <svelte:element this={token.type}>{@render all(token.tokens)}</svelte:element>
  {:else if token.type === "list"}
    <svelte:element this={token.ordered ? "ol" : "ul"} start={token.start === "" ? undefined : token.start}>
      {#each token.items as item, index (index)}<li>{@render all(item.tokens)}</li>{/each}
    </svelte:element>
  {:else if token.type === "table"}
    <table>
      <thead>{@render cells("th", token.header)}</thead>
      <tbody>
        {#each token.rows as row, index (index)}{@render cells("td", row)}{/each}
      </tbody>
    </table>
  {:else if token.type === "code"}
    <pre><Text text={token.text} lines /></pre>
  {:else if token.type === "codespan"}
    <code><Text text={token.text} /></code>
  {:else if token.type === "link"}
    {@render all(token.tokens)}{#if token.href !== token.text}<span class="muted">
        <Text text={` (${[token.href, token.title ?? ""].join(" ").trim()})`} />
      </span>{/if}
  {:else if token.type === "checkbox"}
    {token.checked ? "☑ " : "☐ "}
  {:else if token.type === "br"}
    <br />
  {:else if token.type === "hr"}
    <hr />
  {:else if token.type === "text" && token.tokens}
    {@render all(token.tokens)}
  {:else if token.type !== "space"}
    <span class="typed"><Text text={token.type === "escape" ? token.text : token.raw} lines /></span>
  {/if}
{/snippet}

{#snippet all(tokens: Token[])}
  {#each tokens as token, index (index)}{@render one(token as MarkedToken)}{/each}
{/snippet}

<div class="markdown">
  {#if tokens}{@render all(tokens)}{:else}<p class="typed"><Text {text} lines /></p>{/if}
</div>

<style>
  .markdown {
    min-width: 0;
  }

  .markdown > :global(* + *),
  li > :global(:is(p, pre):not(:first-child)) {
    margin-top: 0.6em;
  }

  .typed {
    white-space: pre-wrap;
  }

  h2 {
    font-size: 1em;
  }

  .depth-1 {
    font-size: 1.25em;
  }

  .depth-2 {
    font-size: 1.12em;
  }

  .markdown :global(:is(ul, ol)) {
    padding-left: 1.7em;
    list-style: revert;
  }

  .markdown :global(blockquote) {
    padding-left: 10px;
    border-left: 3px solid var(--edge);
  }

  code,
  pre {
    border-radius: 4px;
    background: var(--hover);
  }

  code {
    padding: 1px 4px;
  }

  pre {
    padding: 8px 10px;
  }

  hr {
    border: 0;
    border-top: 1px solid var(--line);
  }

  table {
    border-collapse: collapse;
  }

  .markdown :global(:is(th, td)) {
    padding: 3px 10px;
    border: 1px solid var(--line);
    text-align: start;
  }
</style>
