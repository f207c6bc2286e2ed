<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Card } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import { clock } from "../text";
  import { answerDelay, lengths } from "./lengths";
  import Spans from "./Spans.svelte";

  const { card }: { card: Card } = $props();
  const answering = new Attempt();
  let armed = $state(false);
  let readToEnd = $state(false);
  const open = $derived(armed && !answering.busy);

  onMount(() => {
    const timer = setTimeout(() => (armed = true), answerDelay);
    return () => clearTimeout(timer);
  });

  function watchEnd(end: HTMLElement): () => void {
    const observer = new IntersectionObserver((seen) => (readToEnd ||= seen.some((entry) => entry.isIntersecting)));
    observer.observe(end);
    return () => observer.disconnect();
  }

  function answer(choice: string): void {
    void answering.run(() => backend.Answer(card.id, choice));
  }
</script>

<div class="sheet stack" role="alertdialog" aria-labelledby="card-title" aria-describedby="card-risk">
  <div>
    <div class="row">
      <h1 class="grow" id="card-title">Run this command?</h1>
      <span class="muted small" role="timer">Expires in {clock(card.secondsLeft)}</span>
    </div>
    <p class="muted">
      <strong>{card.agent}</strong> asks, for {card.requester}.
      {#if card.behind > 0}{card.behind} more waiting.{/if}
    </p>
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (It must be scrollable from the keyboard.) -->
  <div class="request" role="region" aria-label="The request" tabindex="0">
    <h2 class="muted small">Folder</h2>
    <Spans spans={card.folder} />
    <h2 class="muted small">Command, {card.length} characters</h2>
    <Spans spans={card.command} />
    <div class="end" {@attach watchEnd}></div>
  </div>
  {#if card.warning}<Notice kind="caution">{card.warning}</Notice>{/if}
  <Failure of={answering} />
  <div class="row">
    <p class="grow muted small" id="card-risk">
      {readToEnd ? "It runs with your full account access." : "Scroll to the end of the command to approve it."}
    </p>
    <button disabled={!open} onclick={() => answer("r")}>Reject</button>
    <button class="primary" disabled={!open || !readToEnd} onclick={() => answer("a")}>Approve Once</button>
  </div>
  <div class="later small" role="group" aria-labelledby="card-later">
    <p class="muted" id="card-later">Or approve it, and this agent's later commands, for:</p>
    {#each lengths as { choice, label } (choice)}
      <button disabled={!open || !readToEnd} onclick={() => answer(choice)}>{label}</button>
    {/each}
  </div>
</div>

<style>
  .sheet {
    gap: 11px;
    width: 100%;
    max-width: 620px;
    max-height: 100%;
    padding: 16px 18px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--card);
    box-shadow: 0 10px 36px rgb(0 0 0 / 30%);
  }
  h1 {
    font-size: 17px;
  }
  [role="timer"] {
    font-variant-numeric: tabular-nums;
  }
  .request {
    min-height: 72px;
    padding: 2px 12px 9px;
    overflow-y: auto;
    border-radius: 8px;
    background: var(--sunken);
  }
  h2 {
    margin-top: 8px;
    font-weight: 400;
  }
  .end {
    height: 1px;
  }
  .later {
    display: flex;
    flex-wrap: wrap;
    gap: 7px;
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }
  .later p {
    width: 100%;
  }
  .later button {
    flex: 1 0 auto;
    padding-inline: 6px;
  }
</style>
