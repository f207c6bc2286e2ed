<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "./attempt.svelte";
  import { backend, onEvent, type Status } from "./backend";
  import Home from "./home/Home.svelte";
  import Notice from "./parts/Notice.svelte";
  import Wizard from "./wizard/Wizard.svelte";

  let status = $state.raw<Status>();
  let pairing = $state(false);
  const loading = new Attempt();
  let asked = 0;

  function refresh(): void {
    const turn = ++asked;
    void loading.run(async () => {
      const fresh = await backend.Status();
      if (turn !== asked) return;
      status = fresh;
      pairing ||= fresh.callers.length === 0;
    });
  }

  onMount(() => {
    refresh();
    return onEvent("changed", refresh);
  });

  // Countdowns come from the Go side, which knows when the computer has slept.
  const counting = $derived(status?.callers.some((caller) => caller.controlSeconds > 0));
  $effect(() => {
    if (!counting) return;
    const ticker = setInterval(refresh, 500);
    return () => clearInterval(ticker);
  });
</script>

<!-- The command line may have changed the saved setup meanwhile. -->
<svelte:window onfocus={refresh} />

{#if loading.error}
  <main>
    <h1>Deskbridge cannot open its setup</h1>
    <Notice kind="error">{loading.error}</Notice>
    <div class="actions"><button class="primary" onclick={refresh}>Try Again</button></div>
  </main>
{:else if status && pairing}
  <Wizard {status} ondone={() => (pairing = false)} />
{:else if status}
  <Home {status} onpair={() => (pairing = true)} />
{/if}
