<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Card } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import { clock } from "../text";
  import { answerDelay, lengths } from "../shell/lengths";
  import Steps from "../parts/Steps.svelte";

  const { card }: { card: Card } = $props();
  const title = $derived(
    card.steps.length > 1
      ? `Allow these ${card.steps.length} steps?`
      : card.offer.autoApproval
        ? "Run this command?"
        : "Allow this step?",
  );
  const risks: Record<string, string> = $derived({
    medium: "It can click and type in what you allowed.",
    high: "It reaches further than clicking and typing in one app.",
    critical: `It runs with ${card.computer ? "full account access there" : "your full account access"}.`,
  });
  const later = $derived([
    ...(card.offer.autoApproval ? lengths.filter(({ choice }) => !card.computer || choice !== "u") : []),
    ...(card.offer.lease ? ["15", "60"].map((choice) => ({ choice, label: `Control for ${choice} Minutes` })) : []),
    ...(card.offer.standing ? [{ choice: "c", label: "This Conversation for 30 Minutes" }] : []),
  ]);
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
    <div class="row wrap">
      <h1 class="grow" id="card-title">{title}</h1>
      <span class="muted small" role="timer">Expires in {clock(card.secondsLeft)}</span>
    </div>
    <p class="muted">
      From <strong>{card.caller}</strong>{#if card.conversation}, in the conversation {card.conversation}{/if}.
      {#if card.behind > 0}{card.behind} more waiting.{/if}
    </p>
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (It must be scrollable from the keyboard.) -->
  <div class="request" role="region" aria-label="The request" tabindex="0">
    <Steps steps={card.steps} />
    <div class="end" {@attach watchEnd}></div>
  </div>
  {#if card.computer}
    <Notice kind="info">This would run on <strong>{card.computer}</strong>, which has you answer for it.</Notice>
  {/if}
  {#if card.warning}<Notice kind="caution">{card.warning}</Notice>{/if}
  <Failure of={answering} />
  <div class="row wrap">
    <p class="grow muted small" id="card-risk">
      {readToEnd ? risks[card.risk] : "Scroll to the end of the request to approve it."}
    </p>
    <div class="actions">
      <button disabled={!open} onclick={() => answer("r")}>Reject</button>
      <button class="primary" disabled={!open || !readToEnd} onclick={() => answer("a")}>Approve Once</button>
    </div>
  </div>
  {#if later.length > 0}
    <div class="later small" role="group" aria-labelledby="card-later">
      <p class="muted" id="card-later">
        {card.offer.autoApproval
          ? "Or approve it, and this agent's later commands, for:"
          : "Or approve it, and stop asking:"}
      </p>
      {#each later as { choice, label } (choice)}
        <button disabled={!open || !readToEnd} onclick={() => answer(choice)}>{label}</button>
      {/each}
    </div>
  {/if}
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
    box-shadow: 0 6px 24px rgb(0 0 0 / 16%);
  }
  h1 {
    font-size: 17px;
  }
  [role="timer"] {
    font-variant-numeric: tabular-nums;
  }
  .request {
    min-height: 72px;
    padding: 9px 12px;
    overflow-y: auto;
    border-radius: 8px;
    background: var(--sunken);
  }
  .end {
    height: 1px;
  }
  .sheet > :not(.request) {
    flex: none;
  }
  .actions {
    margin-left: auto;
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
  /* In a low window, one scroll bar serves the request and the buttons. */
  @media (max-height: 560px) {
    .sheet {
      height: 100%;
      border: 0;
      border-radius: 0;
    }
    .request {
      flex: none;
    }
  }
</style>
