<script lang="ts">
  import { untrack } from "svelte";
  import { backend, type Setup, type Status } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Notice from "../parts/Notice.svelte";
  import Credentials from "./Credentials.svelte";

  interface Props {
    status: Status;
    setup: Setup;
    /** The saved device is to be replaced. */
    rotating: boolean;
    signInAddress?: string;
    onback: () => void;
    ondone: (setup: Setup, leftOver: string) => void;
  }
  const { status, setup, rotating, signInAddress, onback, ondone }: Props = $props();

  /** The device that was there when the step began, which the sign-in itself replaces. */
  const { device, signedOut, callers } = untrack(() => status);
  let fresh = $state(untrack(() => rotating || !device || Boolean(signedOut)));
  let agent = $state("");
  let user = $state(untrack(() => device?.user ?? setup.user));
  const asksForAgent = $derived(!setup.agents?.length);
  const located = new Loaded(async () => {
    const asked = user;
    const known = asked === device?.user && device.homeserver;
    return {
      user: asked,
      homeserver:
        known ||
        (await backend.LocateHomeserver(
          untrack(() => setup),
          asked,
        )),
    };
  });
  const homeserver = $derived(located.value?.user === user ? located.value.homeserver : undefined);

  function done(leftOver: string): void {
    const requesters = setup.requesters?.length ? setup.requesters : [setup.user].filter(Boolean);
    // How this computer passes a proxy was settled at the sign-in.
    ondone(
      {
        ...setup,
        requesters,
        agents: asksForAgent ? [agent.trim()] : setup.agents,
        cloudflareAccess: setup.cloudflareAccess && !fresh,
      },
      leftOver,
    );
  }
</script>

<h1 tabindex="-1">Sign in to Matrix</h1>
<p class="muted">This computer becomes a device of your account. Check these first:</p>
<dl class="card">
  <div class="row wrap">
    <dt>Agent</dt>
    <dd class="grow">{setup.controller.user} <span class="muted">· device {setup.controller.device}</span></dd>
  </div>
  <div class="row wrap">
    <dt>Homeserver</dt>
    <dd class="grow">{homeserver ?? (located.busy ? "Looking…" : "Not known yet")}</dd>
  </div>
  {#if device && !fresh}
    <div class="row wrap">
      <dt>Signed in as</dt>
      <dd class="grow">{device.user}</dd>
      <dd><button class="link" onclick={() => (fresh = true)}>Sign In Again</button></dd>
    </div>
  {/if}
</dl>
{#if asksForAgent}
  <div class="field">
    <label for="agent">The agent's name, as in its configuration</label>
    <input id="agent" bind:value={agent} />
  </div>
{/if}
{#if fresh}
  <div class="field">
    <label for="user">Matrix user</label>
    <input
      id="user"
      spellcheck="false"
      aria-describedby="user-hint"
      value={user}
      onchange={(event) => (user = event.currentTarget.value.trim())}
    />
    <span class="muted small" id="user-hint">A dedicated account keeps your own off this computer.</span>
  </div>
  {#if device && callers.some((caller) => caller.controller.user)}
    <Notice kind="caution">
      The old device is removed from its account, so every agent and computer that reaches it over Matrix must be paired
      again.
    </Notice>
  {/if}
  {#if located.error}
    <Notice kind="error">
      {located.error}
      {#snippet action()}<button onclick={located.reload}>Try Again</button>{/snippet}
    </Notice>
  {/if}
{/if}
{#if fresh && homeserver}
  {#key homeserver}
    {const named = $derived(setup.homeserver.toLowerCase().startsWith(homeserver) || user === setup.user)}
    <Credentials
      {homeserver}
      {user}
      {signInAddress}
      initialProxy={device?.homeserver === homeserver
        ? device.proxy
        : { cloudflareAccess: setup.cloudflareAccess && named, headersFile: "" }}
      blocked={asksForAgent && !agent.trim()}
      {onback}
      ondone={done}
    />
  {/key}
{:else}
  <div class="actions">
    <button onclick={onback}>Back</button>
    {#if !fresh}<button class="primary" disabled={asksForAgent && !agent.trim()} onclick={() => done("")}>
        Continue
      </button>{/if}
  </div>
{/if}

<style>
  dt {
    width: 96px;
    color: var(--muted);
  }
  .row {
    row-gap: 0;
  }
</style>
