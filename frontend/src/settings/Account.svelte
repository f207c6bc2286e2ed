<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import Confirm from "../parts/Confirm.svelte";
  import Notice from "../parts/Notice.svelte";

  const { status, onconnect }: { status: Status; onconnect: (step: string) => void } = $props();
  const leaving = new Attempt();
</script>

<div class="card">
  {#if status.device}
    {const device = $derived(status.device)}
    <Confirm
      label="Sign Out"
      warning="This computer's device is removed from the account. Each MindRoom agent, and each computer that uses Matrix, must then be paired again, and keeps its access."
      onconfirm={() => leaving.run(() => backend.SignOut(false))}
    >
      <strong>{device.user}</strong>
      <p class="muted small">
        On {device.homeserver}{device.proxy.cloudflareAccess ? ", through Cloudflare Access" : ""}
      </p>
    </Confirm>
    {#if leaving.error}
      <div>
        <Notice kind="error">
          {leaving.error} If you sign out anyway, remove the device in your account's settings.
          {#snippet action()}<button onclick={() => leaving.run(() => backend.SignOut(true))}>
              Sign Out Anyway
            </button>{/snippet}
        </Notice>
      </div>
    {/if}
    <div class="row wrap">
      <div class="grow">
        <strong>Device {device.id}</strong>
        <p class="muted mono">{device.key}</p>
      </div>
      <button onclick={() => onconnect("Rotate")}>Rotate Device…</button>
    </div>
  {:else}
    <div class="row wrap">
      <div class="grow">
        <strong>Not signed in</strong>
        <p class="muted small">You sign in to Matrix when you pair a MindRoom agent, or in Computers.</p>
      </div>
      <button onclick={() => onconnect("Paste")}>Pair an Agent…</button>
    </div>
  {/if}
</div>
