<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Setup, type Status } from "../backend";
  import Access from "../access/Access.svelte";
  import Failure from "../parts/Failure.svelte";

  const { status, setup, ondone }: { status: Status; setup: Setup; ondone: () => void } = $props();
  const callers = $derived(
    status.callers.filter(
      (caller) => caller.controller.key === setup.controller.key && setup.agents.includes(caller.agent),
    ),
  );
  const starting = new Attempt();

  function start(): void {
    void starting.run(async () => {
      await backend.Start();
      ondone();
    });
  }
</script>

<h1>Choose what it may reach</h1>
<p class="muted">Everything starts off. Control, and each command, still need your say.</p>
{#each callers as caller (caller.id)}
  <section class="card" aria-label={caller.name}>
    <h2>{caller.agent} <span class="muted">for {caller.requester}</span></h2>
    <Access {caller} />
  </section>
{/each}
<Failure of={starting} />
<div class="actions">
  <button onclick={ondone}>Start Later</button>
  <button class="primary" disabled={starting.busy} onclick={start}>Start</button>
</div>

<style>
  h2 span {
    font-weight: 400;
  }
</style>
