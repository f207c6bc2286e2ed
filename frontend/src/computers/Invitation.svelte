<script lang="ts">
  import { backend, type Pairing } from "../backend";
  import Copy from "../parts/Copy.svelte";
  import { answerDelay } from "../shell/lengths";

  const { pairing }: { pairing?: Pairing } = $props();
  const shown = $derived(pairing?.invitation);
  const asking = $derived(pairing?.applicant !== undefined);

  // A click that was meant for something else must not agree.
  let armed = $state(false);
  $effect(() => {
    if (!asking) return;
    const timer = setTimeout(() => (armed = true), answerDelay);
    return () => clearTimeout(timer);
  });
</script>

{#if pairing?.applicant}
  <div role="alert"><h1>Pair {pairing.applicant.name}?</h1></div>
  <p class="muted">It has brought the code. It starts with no access, and you can remove it at any time.</p>
  <div class="card">
    <p><span class="muted">From</span> {pairing.applicant.from}</p>
    {#if pairing.applicant.fingerprint}
      <p>
        <span class="muted">Its screen should show</span> <span class="mono">{pairing.applicant.fingerprint}</span>
      </p>
    {/if}
  </div>
  <div class="actions">
    <button disabled={!armed} onclick={() => backend.ConfirmPairing(false)}>Refuse</button>
    <button class="primary" disabled={!armed} onclick={() => backend.ConfirmPairing(true)}>Pair</button>
  </div>
{:else}
  {#if shown?.code}
    <h1>Type this code on the other computer</h1>
    <p class="code card">{shown.code.slice(0, 3)} {shown.code.slice(3)}</p>
    <p class="muted">In its Deskbridge, open Computers. Type the code yourself, and give it to no agent.</p>
    <div class="card">
      {#if shown.address}
        <p><span class="muted">On this network, choose</span> <strong>{shown.name}</strong> at {shown.address}</p>
      {/if}
      {#if shown.matrixUser}
        <p><span class="muted">From any network, enter</span> <strong>{shown.matrixUser}</strong></p>
      {/if}
    </div>
  {:else if shown?.link}
    <h1>Scan this with the phone</h1>
    <img src={pairing?.qrCode} alt="QR code of the pairing link" />
    {#if shown.certificate}
      <p class="muted small">
        Its browser warns of Deskbridge's own certificate. Go on if the SHA-256 is
        <span class="mono">{shown.certificate}</span>
      </p>
    {/if}
  {:else}
    <p class="muted" role="status">Making a code…</p>
  {/if}
  <div class="row wrap">
    <p class="grow muted small">
      {#if shown}It works once, until {new Date(shown.expires).toLocaleTimeString([], { timeStyle: "short" })}.{/if}
    </p>
    {#if shown?.link}
      <button onclick={backend.OpenInvitation}>Open Here</button>
      <Copy text={shown.link} what="link" />
    {/if}
    <button onclick={backend.CancelPairing}>Cancel</button>
  </div>
{/if}

<style>
  .code {
    padding: min(28px, 5vh) 0;
    font-size: min(44px, 11vw);
    font-variant-numeric: tabular-nums;
    font-weight: 600;
    letter-spacing: 0.12em;
    text-align: center;
  }
  img {
    align-self: center;
    width: min(280px, 100%);
    border-radius: 10px;
  }
</style>
