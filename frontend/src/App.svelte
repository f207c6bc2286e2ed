<script lang="ts">
  import { onMount } from "svelte";
  import AccessPage from "./access/AccessPage.svelte";
  import ActivityPage from "./activity/ActivityPage.svelte";
  import { Attempt } from "./attempt.svelte";
  import { backend, onEvent, type Progress } from "./backend";
  import ApprovalCard from "./card/ApprovalCard.svelte";
  import Computers from "./computers/Computers.svelte";
  import Header from "./Header.svelte";
  import Home from "./home/Home.svelte";
  import { Loaded } from "./loaded.svelte";
  import Failure from "./parts/Failure.svelte";
  import Notice from "./parts/Notice.svelte";
  import Tabs from "./parts/Tabs.svelte";
  import Settings from "./settings/Settings.svelte";
  import { answerDelay } from "./shell/lengths";
  import Wizard from "./wizard/Wizard.svelte";

  const whole = new Loaded(backend.Status);
  const status = $derived(whole.value?.host);
  onMount(() => onEvent("changed", whole.reload));

  const attempt = new Attempt();
  const pages = ["Home", "Activity", "Access", "Computers", "Settings"] as const;
  let page = $state<(typeof pages)[number]>("Home");
  let chosen = $state("");

  /** Where the wizard starts, while it is open. */
  let wizard = $state.raw<Progress>();
  let ready = $state(false);
  const opened = $derived(status !== undefined);
  $effect(() => {
    if (opened) void resume();
  });
  async function resume(): Promise<void> {
    const saved = await backend.Progress().catch(() => undefined); // With the keyring locked, it starts afresh.
    if (saved?.step) wizard = saved;
    else if (status?.callers.length === 0 && status.peers.length === 0) connect("Choose");
    ready = true;
  }
  function connect(step: string): void {
    wizard = { step, local: false };
  }

  function showAccess(caller: string): void {
    [chosen, page] = [caller, "Access"];
  }

  // A click meant for a card that has just gone must not land on what was under it.
  const asking = $derived(status?.card !== undefined);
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
<svelte:window onfocus={backend.Refresh} />

{#if whole.value && status && (!wizard || status.holder)}
  <Header headline={whole.value.headline} stopped={status.stopped} {attempt} />
{/if}
<div class="layers">
  <div class="page" inert={covered}>
    {#if whole.error}
      <main>
        <h1>Deskbridge cannot open its setup</h1>
        <Notice kind="error">{whole.error}</Notice>
        <div class="actions"><button class="primary" onclick={whole.reload}>Try Again</button></div>
      </main>
    {:else if status && wizard}
      <Wizard
        {status}
        signInAddress={whole.value?.signInAddress}
        start={wizard}
        ondone={(next) => {
          wizard = undefined;
          page = next;
        }}
      />
    {:else if status && ready}
      <nav aria-label="Pages"><Tabs names={pages} bind:current={page} /></nav>
      {#key page}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (It must be scrollable from the keyboard.) -->
        <main tabindex="0" aria-label={page}>
          <Failure of={attempt} />
          {#if page === "Home"}
            <Home {status} {attempt} onconnect={connect} onaccess={showAccess} />
          {:else if page === "Activity"}
            <ActivityPage {status} />
          {:else if page === "Access"}
            <AccessPage {status} bind:chosen onconnect={connect} />
          {:else if page === "Computers" && whole.value}
            <Computers whole={whole.value} onaccess={showAccess} />
          {:else}
            <Settings {status} onconnect={connect} />
          {/if}
        </main>
      {/key}
    {:else}
      <main>
        <p class="muted" role="status">Opening your setup. If the keyring asks for its password, enter it.</p>
      </main>
    {/if}
  </div>
  {#if status?.card}
    <main class="backdrop">
      {#key status.card.id}<ApprovalCard card={status.card} />{/key}
    </main>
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
  }
  .page[inert] {
    visibility: hidden;
  }
  @media (max-height: 560px) {
    .backdrop {
      padding: 0;
    }
  }
  nav {
    padding-inline: var(--gutter);
    border-bottom: 1px solid var(--line);
    background: var(--card);
  }
</style>
