<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Whole } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import Guests from "./Guests.svelte";
  import Invitation from "./Invitation.svelte";
  import Join from "./Join.svelte";
  import OpenToAnyone from "./OpenToAnyone.svelte";
  import Peers from "./Peers.svelte";
  import SignIn from "./SignIn.svelte";
  import ThisComputer from "./ThisComputer.svelte";

  const { whole, onaccess }: { whole: Whole; onaccess: (caller: string) => void } = $props();
  const status = $derived(whole.host);
  const inviting = new Attempt();
  let signingIn = $state(false);
  /** The computer to pair with, while its code is asked for. */
  let joining = $state<string>();
  let joined = $state("");

  function invite(device: boolean): void {
    joined = "";
    void inviting.run(async () => {
      const caller = await backend.Invite(device);
      if (caller) onaccess(caller);
    });
  }
  // A code must not outlive the screen that shows it.
  $effect(() => () => void backend.CancelPairing());
</script>

{#if inviting.busy}
  <Invitation pairing={whole.pairing} />
{:else if joining !== undefined}
  <Join
    {status}
    initial={joining}
    waiting={whole.pairing?.joining}
    ondone={(name) => ([joining, joined] = [undefined, name])}
  />
{:else if signingIn}
  <SignIn signInAddress={whole.signInAddress} ondone={() => (signingIn = false)} />
{:else}
  <Failure of={inviting} />
  {#if joined}
    <Notice kind="good">
      Paired with {joined}. What agents may reach there is chosen there.
      {#if status.peers.length === 1}MCP calls now go to it, unless they name the peer <code>local</code>.{/if}
    </Notice>
  {/if}
  <h2 class="section">Agents here can use</h2>
  <Peers {status} onjoin={(target) => (joining = target)} />

  <h2 class="section">This computer can be used by</h2>
  <Guests {status} {onaccess} oninvite={invite} />

  <h2 class="section">How it is reached</h2>
  <ThisComputer {status} onsignin={() => (signingIn = true)} />
  <OpenToAnyone {status} />
{/if}
