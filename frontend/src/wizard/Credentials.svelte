<script lang="ts">
  import { onMount, untrack } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type ProxyChoice, type Ways } from "../backend";
  import Copy from "../parts/Copy.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import ProxyOptions from "./ProxyOptions.svelte";

  interface Props {
    homeserver: string;
    user: string;
    initialProxy: ProxyChoice;
    signInAddress?: string;
    /** Something above is still missing. */
    blocked: boolean;
    onback: () => void;
    ondone: (leftOver: string) => void;
  }
  const { homeserver, user, initialProxy, signInAddress, blocked, onback, ondone }: Props = $props();

  let proxy = $state.raw(untrack(() => initialProxy));
  let ways = $state.raw<Ways>();
  let password = $state("");
  let preferPassword = $state(false);
  const offer = $derived(ways && !ways.guarded ? ways.offer : undefined);
  const bySSO = $derived(offer?.sso && !(preferPassword && offer.password));
  const attempt = new Attempt();

  function ask(): void {
    void attempt.run(async () => (ways = await backend.FindWays(homeserver, proxy)));
  }
  // Access opens the browser, which must wait until the person has read where it goes.
  function changeProxy(changed: ProxyChoice): void {
    [proxy, ways] = [changed, undefined];
    if (proxy.cloudflareAccess) cancel();
    else ask();
  }
  onMount(() => changeProxy(proxy));

  function signIn(secret: { password: string; provider: string }): void {
    void attempt.run(async () => ondone(await backend.SignIn({ homeserver, user, proxy, ...secret })));
  }

  function cancel(): void {
    void attempt.run(backend.Cancel); // A newer run drops the error of the one that it ends.
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (!offer) ask();
    else signIn({ password: bySSO ? "" : password, provider: bySSO ? (offer.providers[0]?.id ?? "") : "" });
  }

  const inBrowser = $derived(attempt.busy && (Boolean(signInAddress) || (!offer && proxy.cloudflareAccess)));
</script>

<form class="stack" onsubmit={submit}>
  {#if inBrowser}
    <Notice kind="info">Sign in with your browser, and then come back here.</Notice>
    {#if signInAddress}
      <div class="row wrap well">
        <p class="grow small">
          <span class="muted">If no browser opened, copy this address into one:</span><br /><span class="mono">
            {signInAddress}
          </span>
        </p>
        <Copy text={signInAddress} what="address" />
      </div>
    {/if}
    <div class="actions"><button type="button" onclick={cancel}>Cancel</button></div>
  {:else}
    {#if ways?.guarded}
      <Notice kind="caution">
        {proxy.cloudflareAccess || proxy.headersFile
          ? "The proxy in front of this homeserver refused these credentials."
          : "A proxy stands in front of this homeserver. Choose how to pass it."}
      </Notice>
    {:else if offer && !offer.sso && !offer.password}
      <Notice kind="error">This homeserver offers neither SSO nor passwords. Use an account on another one.</Notice>
    {:else if bySSO && offer && offer.providers.length > 1}
      <div class="stack providers" role="group" aria-label="Sign in with">
        {#each offer.providers as { id, name } (id)}
          <button
            type="button"
            disabled={blocked || attempt.busy}
            onclick={() => signIn({ password: "", provider: id })}
          >
            Sign In with {name || id}
          </button>
        {/each}
      </div>
    {:else if offer && !bySSO}
      <div class="field">
        <label for="password">Password</label>
        <input id="password" type="password" required bind:value={password} {@attach (box) => box.focus()} />
      </div>
    {/if}
    <Failure of={attempt} />
    <ProxyOptions {proxy} needed={ways?.guarded ?? false} onchange={changeProxy} />
    <div class="row wrap">
      <div class="grow">
        {#if offer?.sso && offer.password}
          <button type="button" class="link" onclick={() => (preferPassword = !preferPassword)}>
            {bySSO ? "Use a Password" : "Use Single Sign-On"}
          </button>
        {/if}
      </div>
      <button type="button" onclick={onback}>Back</button>
      {#if !offer}
        <button class="primary" disabled={attempt.busy}>
          {proxy.cloudflareAccess ? "Open Cloudflare Access" : attempt.busy ? "Connecting…" : "Try Again"}
        </button>
      {:else if bySSO ? offer.providers.length <= 1 : offer.password}
        <button class="primary" disabled={blocked || attempt.busy}>
          {attempt.busy ? "Signing In…" : bySSO ? "Sign In with Browser" : "Sign In"}
        </button>
      {/if}
    </div>
  {/if}
</form>

<style>
  .mono {
    word-break: break-all;
  }
  .providers {
    gap: 8px;
  }
  .providers button {
    padding-block: 9px;
  }
  form > .row:last-child {
    justify-content: flex-end;
  }
</style>
