<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "./attempt.svelte";
  import { backend, onEvent, type Caller, type Status } from "./backend";
  import Header from "./home/Header.svelte";
  import Home from "./home/Home.svelte";
  import Notice from "./parts/Notice.svelte";
  import ApprovalCard from "./shell/ApprovalCard.svelte";
  import { answerDelay } from "./shell/lengths";
  import Wizard from "./wizard/Wizard.svelte";

  let status = $state.raw<Status>();
  let pairing = $state(false);
  const loading = new Attempt();
  const attempt = new Attempt();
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
  const hasClock = (caller: Caller): boolean =>
    caller.controlSeconds > 0 ||
    caller.autoApproveSeconds > 0 ||
    caller.commands.some(({ state }) => state === "running");
  const asking = $derived(status?.card !== undefined);
  const counting = $derived(
    asking || (status?.connection === "off" && Boolean(status.holder)) || status?.callers.some(hasClock),
  );
  $effect(() => {
    if (!counting) return;
    const ticker = setInterval(refresh, 500);
    return () => clearInterval(ticker);
  });

  // A click meant for a card that has just gone must not land on what was under it.
  let covered = $state(false);
  $effect(() => {
    if (asking) {
      covered = true;
      return;
    }
    const timer = setTimeout(() => (covered = false), answerDelay);
    return () => clearTimeout(timer);
  });
</script>

<!-- The command line may have changed the saved setup meanwhile. -->
<svelte:window onfocus={refresh} />

{#if status && (!pairing || status.connection !== "off")}
  <Header {status} {attempt} />
{/if}
<div class="layers">
  <div class="page" inert={covered}>
    {#if loading.error}
      <main>
        <h1>Deskbridge cannot open its setup</h1>
        <Notice kind="error">{loading.error}</Notice>
        <div class="actions"><button class="primary" onclick={refresh}>Try Again</button></div>
      </main>
    {:else if status && pairing}
      <Wizard {status} ondone={() => (pairing = false)} />
    {:else if status}
      <Home {status} {attempt} onpair={() => (pairing = true)} />
    {/if}
  </div>
  {#if status?.card}
    <div class="backdrop">
      {#key status.card.id}<ApprovalCard card={status.card} />{/key}
    </div>
  {/if}
</div>

<style>
  .layers {
    position: relative;
    flex: 1;
  }
  .page,
  .backdrop {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
  }
  .backdrop {
    align-items: center;
    padding: 14px;
    background: rgb(0 0 0 / 35%);
  }
</style>
