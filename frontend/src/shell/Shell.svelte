<script lang="ts">
  import type { Attempt } from "../attempt.svelte";
  import { backend, type Caller } from "../backend";
  import { clock } from "../text";
  import CommandRow from "./CommandRow.svelte";
  import { lengths } from "./lengths";

  const { caller, attempt }: { caller: Caller; attempt: Attempt } = $props();
  const unasked = $derived(caller.autoApproveUntilStopped || caller.autoApproveSeconds > 0);
  let choosing = $state(false);

  function allow(choice: string): void {
    choosing = false;
    void attempt.run(() => backend.AllowWithoutAsking(caller.id, choice));
  }
</script>

<div class={["stack", { unasked }]}>
  <div class="row wrap">
    <div class="grow">
      {#if unasked}
        <strong>Commands run without asking</strong>
        <p class="muted small" role="timer">
          {caller.autoApproveUntilStopped
            ? "Until you revoke or stop."
            : `For another ${clock(caller.autoApproveSeconds)}.`}
        </p>
      {:else}
        <strong>You approve each command</strong>
      {/if}
    </div>
    {#if !unasked}
      <button aria-expanded={choosing} onclick={() => (choosing = !choosing)}>Allow Without Asking…</button>
    {/if}
    {#if unasked || caller.commands.length > 0}
      <button
        title="Ask again from now on, and kill running commands"
        onclick={() => attempt.run(() => backend.RevokeShell(caller.id))}
      >
        Revoke
      </button>
    {/if}
  </div>
  {#if choosing && !unasked}
    <p class="muted small">Every command of this agent then runs unseen, with your full account access, for:</p>
    <div class="actions small">
      {#each lengths as { choice, label } (choice)}
        <button onclick={() => allow(choice)}>{label}</button>
      {/each}
    </div>
  {/if}
</div>
{#each caller.commands as command (command.handle)}
  <CommandRow caller={caller.id} {command} {attempt} />
{/each}

<style>
  .stack {
    gap: 8px;
  }
  .unasked {
    background: var(--caution-wash);
  }
</style>
