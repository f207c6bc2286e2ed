<script lang="ts">
  import { titleOf } from "../actions";
  import type { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import { connected } from "../callers";
  import CallerName from "../parts/CallerName.svelte";
  import NoAgent from "../parts/NoAgent.svelte";
  import Notice from "../parts/Notice.svelte";
  import Sharing from "../settings/Sharing.svelte";
  import Shell from "../shell/Shell.svelte";
  import { plain, sentence } from "../text";
  import Control from "./Control.svelte";
  import Reach from "./Reach.svelte";

  interface Props {
    status: Status;
    attempt: Attempt;
    onconnect: (step: string) => void;
    onaccess: (caller: string) => void;
  }
  const { status, attempt, onconnect, onaccess }: Props = $props();
  const serving = $derived(status.connection !== "off" && !status.stopped);
  const callers = $derived(connected(status));
</script>

{#if status.signedOut && status.problem}
  <Notice kind="error">
    {sentence(status.problem)}
    {#snippet action()}<button onclick={() => onconnect("Rotate")}>Pair Again</button>{/snippet}
  </Notice>
{:else if status.problem}
  <Notice kind={status.connection === "reconnecting" ? "caution" : "error"}>{sentence(status.problem)}</Notice>
{/if}
{#if status.noDesktop}
  <Notice kind="caution">Apps cannot be used. {sentence(status.noDesktop)}</Notice>
{/if}
{#if status.notShared && !status.stopped}<Sharing problem={status.notShared} />{/if}
{#if status.emergencyStop}
  <Notice kind="error">
    The pointer reached the top-left corner, so control is off.
    {#snippet action()}
      <button onclick={() => attempt.run(backend.ResetEmergencyStop)}>Reset Emergency Stop</button>
    {/snippet}
  </Notice>
{/if}

{#each callers as caller (caller.id)}
  {const last = $derived(caller.lastAction)}
  <section class="card" aria-label={caller.name}>
    <div><CallerName {caller} /></div>
    {#if caller.needsPairing}
      <div class="row wrap stale">
        <p class="grow">It does not know this computer's present device, so it cannot connect.</p>
        <button onclick={() => onconnect("Repair")}>Pair Again</button>
      </div>
    {/if}
    <Reach {caller} onchange={() => onaccess(caller.id)} />
    {#if serving && !caller.needsPairing}
      {#if caller.inControl || (!status.emergencyStop && (caller.grant.apps.length > 0 || caller.grant.browser))}<Control
          {caller}
          {attempt}
        />{/if}
      {#if caller.grant.shell}<Shell {caller} {attempt} />{/if}
      <p class="muted small">
        {#if last}
          Last request at {new Date(last.time).toLocaleTimeString()}: {titleOf(last.action)} · {plain(last.outcome)}
        {:else}
          No request yet. Ask your agent what it can see.
        {/if}
      </p>
    {/if}
  </section>
{:else}
  <NoAgent {onconnect} />
{/each}
{#if callers.length > 0}
  <div><button class="link" onclick={() => onconnect("Choose")}>Connect Another Agent…</button></div>
{/if}

<style>
  .stale {
    background: var(--caution-wash);
  }
</style>
