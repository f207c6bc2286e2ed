<script lang="ts">
  import type { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import Access from "../access/Access.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import Shell from "../shell/Shell.svelte";
  import { sentence } from "../text";
  import Control from "./Control.svelte";

  const { status, attempt, onpair }: { status: Status; attempt: Attempt; onpair: () => void } = $props();
  const serving = $derived(status.connection !== "off" && !status.stopped);
  const last = $derived(status.lastAction);
</script>

<main>
  <Failure of={attempt} />
  {#if status.signedOut && status.problem}
    <Notice kind="error">
      {sentence(status.problem)}
      {#snippet action()}<button onclick={onpair}>Pair Again</button>{/snippet}
    </Notice>
  {:else if status.problem}
    <Notice kind={status.connection === "off" ? "error" : "caution"}>{sentence(status.problem)}</Notice>
  {/if}
  {#if status.noDesktop}
    <Notice kind="caution">Apps cannot be used. {sentence(status.noDesktop)}</Notice>
  {/if}
  {#if status.emergencyStop}
    <Notice kind="error">
      <strong>Emergency stop.</strong> The pointer reached the top-left corner, so control is off.
      {#snippet action()}
        <button onclick={() => attempt.run(backend.ResetEmergencyStop)}>Reset Emergency Stop</button>
      {/snippet}
    </Notice>
  {/if}

  {#each status.callers as caller (caller.id)}
    <section class="card" aria-label={caller.name}>
      <div>
        <h2>{caller.agent} <span class="muted">for {caller.requester}</span></h2>
        <p class="muted small">Through {caller.controller.user}, end-to-end encrypted</p>
      </div>
      {#if serving && !status.emergencyStop && caller.grant.apps.length > 0}
        <Control {caller} {attempt} />
      {/if}
      {#if serving && caller.grant.shell}
        <Shell {caller} {attempt} />
      {/if}
      <Access {caller} />
    </section>
  {/each}

  {#if last}
    <p class="muted small">
      Last request at {new Date(last.time).toLocaleTimeString()}: {last.action} by {last.caller},
      {last.outcome.replace("_", " ")}.
    </p>
  {:else if serving}
    <p class="muted small">No request yet. Ask your agent to look at your screen.</p>
  {/if}

  <footer class="row small">
    <p class="grow muted">
      {#if status.device}Signed in as {status.device.user}.{/if}
      {#if status.keyPlace === "file"}No keyring answered, so the key is in an owner-only file.{/if}
    </p>
    <button class="link" onclick={onpair}>Pair an Agent…</button>
  </footer>
</main>

<style>
  h2 span {
    font-weight: 400;
  }
  footer {
    margin-top: auto;
  }
</style>
