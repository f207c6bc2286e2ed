<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Setup, type Status } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";

  interface Props {
    status: Status;
    setup: Setup;
    onback: () => void;
    ondone: () => void;
  }
  let { status, setup = $bindable(), onback, ondone }: Props = $props();

  let another = $state(false);
  const kept = $derived(status.signedOut || another ? undefined : status.device);
  const asksForAgent = !setup.agents?.length;
  let agent = $state("");
  let user = $state(setup.user);
  let password = $state("");
  /** Where the password goes, for the user that was looked up. */
  let located = $state<{ user: string; homeserver: string }>();
  const homeserver = $derived(located?.user === user ? located.homeserver : undefined);
  const locating = new Attempt();
  const signingIn = new Attempt();

  function locate(): void {
    const asked = user;
    void locating.run(
      async () => (located = { user: asked, homeserver: await backend.LocateHomeserver(setup, asked) }),
    );
  }
  onMount(locate);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    void signingIn.run(async () => {
      if (!kept && homeserver) await backend.SignIn(homeserver, user, password);
      const requesters = setup.requesters?.length ? setup.requesters : [setup.user].filter(Boolean);
      setup = { ...setup, requesters, agents: asksForAgent ? [agent.trim()] : setup.agents };
      ondone();
    });
  }
</script>

<form class="stack" onsubmit={submit}>
  <h1>Sign in to Matrix</h1>
  <p class="muted">This computer joins your account as a device of its own. Check that you expect these:</p>
  <dl class="card">
    <div class="row">
      <dt>Agent</dt>
      <dd class="grow">{setup.controller.user} <span class="muted">· device {setup.controller.device}</span></dd>
    </div>
    <div class="row">
      <dt>Homeserver</dt>
      <dd class="grow">{kept?.homeserver ?? homeserver ?? (locating.busy ? "Looking…" : "Not known yet")}</dd>
    </div>
    {#if kept}
      <div class="row">
        <dt>Signed in as</dt>
        <dd class="grow">{kept.user}</dd>
        <dd><button type="button" class="link" onclick={() => (another = true)}>Sign In Again</button></dd>
      </div>
    {/if}
  </dl>
  {#if asksForAgent}
    <div class="field">
      <label for="agent">The agent's name, as in its configuration</label>
      <input id="agent" required bind:value={agent} />
    </div>
  {/if}
  {#if !kept}
    <div class="field">
      <label for="user">Matrix user</label>
      <input id="user" required spellcheck="false" bind:value={user} onchange={locate} />
      <span class="muted small">A dedicated account keeps your own password off this computer.</span>
    </div>
    <div class="field">
      <label for="password">Password</label>
      <input id="password" type="password" required bind:value={password} {@attach (box) => box.focus()} />
    </div>
    {#if status.device && status.callers.length > 0}
      <Notice kind="caution">This makes a new device, so every agent must be paired again.</Notice>
    {/if}
    {#if locating.error}
      <Notice kind="error">
        {locating.error}
        {#snippet action()}<button type="button" onclick={locate}>Try Again</button>{/snippet}
      </Notice>
    {/if}
  {/if}
  <Failure of={signingIn} />
  <div class="actions">
    <button type="button" onclick={onback}>Back</button>
    <button class="primary" disabled={signingIn.busy || (!kept && !homeserver)}>
      {kept ? "Continue" : signingIn.busy ? "Signing In…" : "Sign In"}
    </button>
  </div>
</form>

<style>
  dt {
    width: 96px;
    color: var(--muted);
  }
</style>
