<script lang="ts">
  import type { Attempt } from "./attempt.svelte";
  import { backend, type Headline } from "./backend";

  const { headline, stopped, attempt }: { headline: Headline; stopped: boolean; attempt: Attempt } = $props();
</script>

<header class="row">
  <span class="dot {headline.tone}"></span>
  <div class="grow" role="status">
    <h1>{headline.title}</h1>
    <p class="muted small detail">{headline.detail}</p>
  </div>
  {#if headline.clock}<span class="clock" role="timer" aria-label="Control ends in {headline.clock}">
      {headline.clock}
    </span>{/if}
  {#if headline.canStop}
    <button class="danger" onclick={() => attempt.run(backend.Stop)}>Stop</button>
  {:else}
    <!-- It takes the place of Stop, so it ignores the second half of a double click. -->
    <button
      class="primary"
      onclick={(click) => click.detail < 2 && attempt.run(stopped ? backend.Resume : backend.Start)}
    >
      {stopped ? "Resume" : "Start"}
    </button>
  {/if}
</header>

<style>
  header {
    gap: 12px;
    padding: 14px var(--gutter) 10px;
    background: var(--card);
    box-shadow: 0 1px var(--line);
  }
  h1 {
    font-size: 16px;
  }
  button {
    min-width: 92px;
    padding-block: 8px;
  }
  .clock {
    color: var(--accent-text);
    font-size: 16px;
    font-variant-numeric: tabular-nums;
    font-weight: 600;
  }
  @media (max-height: 400px) {
    header {
      padding-block: 6px;
    }
    .detail {
      display: none;
    }
    button {
      min-width: 0;
      padding-block: 5px;
    }
  }
  .dot {
    flex: none;
    width: 11px;
    height: 11px;
    border-radius: 50%;
    background: var(--edge);
  }
  .online {
    background: var(--good);
  }
  .waiting {
    background: var(--caution);
  }
  .control {
    background: var(--accent);
    box-shadow: 0 0 0 4px var(--accent-wash);
  }
</style>
