<script lang="ts">
  import { onMount } from "svelte";
  import RunLine from "../activity/RunLine.svelte";
  import { Attempt } from "../attempt.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import { forgetToken, overview, Refusal, stop, unpair, type Overview } from "./api";
  import Apps from "./Apps.svelte";
  import Folders from "./Folders.svelte";

  const { onunpaired }: { onunpaired: () => void } = $props();
  const acting = new Attempt();
  let seen = $state.raw<Overview>();
  let problem = $state("");
  /** The computer has taken a Stop from here. A bridge in a terminal then ends, and says no more. */
  let stoppedHere = $state(false);
  const stopped = $derived(problem ? stoppedHere : seen?.stopped);
  const apps = $derived(JSON.stringify(seen?.apps));

  async function refresh(): Promise<void> {
    try {
      seen = await overview();
      problem = "";
      stoppedHere &&= seen.stopped;
    } catch (failure) {
      if (!(failure instanceof Refusal)) throw failure;
      problem = failure.message;
      if (failure.status === 401) {
        forgetToken();
        onunpaired();
      }
    }
  }

  const interval = 1000;
  onMount(() => {
    let watching = true;
    void (async () => {
      for (; watching; await new Promise((next) => setTimeout(next, interval))) if (!document.hidden) await refresh();
    })();
    return () => (watching = false);
  });

  async function stopAll(): Promise<void> {
    await stop();
    stoppedHere = true;
    await refresh();
  }
</script>

<header class="row">
  <div class="grow" role="status">
    <h1>{seen?.computer ?? "Deskbridge"}</h1>
    <p class="muted small">{stopped ? "Stopped" : problem ? "Not answering" : seen ? "Online" : "Connecting…"}</p>
  </div>
  <button class="danger" disabled={stopped && !problem} onclick={() => acting.run(stopAll)}>Stop</button>
</header>
<!-- svelte-ignore a11y_no_noninteractive_tabindex (It must be scrollable from the keyboard.) -->
<main tabindex="0">
  <Failure of={acting} />
  {#if stopped}
    <Notice kind="info">Agents are stopped. Only someone at the computer can let them go on.</Notice>
  {:else if problem}
    <Notice kind="caution">{problem}</Notice>
  {:else if seen}
    {#if seen.apps.length > 0}{#key apps}<Apps />{/key}{/if}
    {#if seen.folders > 0}{#key seen.folders}<Folders />{/key}{/if}
    <h2 class="section">{seen.allActivity ? "Activity" : "This device's activity"}</h2>
    <ul class="card">
      {#each seen.activity as run (run.id)}
        <li class="row wrap"><RunLine {run} /></li>
      {:else}
        <li class="muted">
          Nothing yet.
          {#if !seen.allActivity}To see what agents do, allow it in Access at the computer.{/if}
        </li>
      {/each}
    </ul>
  {/if}
  <div class="card">
    <Confirm
      label="Unpair"
      warning="It would have to be paired again at the computer."
      onconfirm={() => acting.run(() => unpair().then(onunpaired))}
    >
      <strong>This device</strong>
    </Confirm>
  </div>
</main>

<style>
  header {
    padding: 12px var(--gutter);
    background: var(--card);
    box-shadow: 0 1px var(--line);
  }
  header button {
    min-width: 112px;
  }
  li {
    row-gap: 4px;
  }
</style>
