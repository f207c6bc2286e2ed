<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";

  const { status }: { status: Status } = $props();
  const changing = new Attempt();
  let typed = $state("");

  function open(event: SubmitEvent): void {
    event.preventDefault();
    void changing.run(async () => {
      await backend.OpenToAnyone(typed);
      typed = "";
    });
  }
</script>

{#if status.lan?.open}
  <Notice kind="caution">
    Anyone on this network can connect, with no token. Choose what they may reach in Access.
    {#snippet action()}<button onclick={() => changing.run(backend.CloseToAnyone)}>
        Ask for a Token Again
      </button>{/snippet}
  </Notice>
{:else if status.connection !== "off"}
  <div class="card">
    <details>
      <summary>Without pairing (unsafe)</summary>
      <form class="stack" onsubmit={open}>
        <p class="muted small">
          Anyone on this network can then see the apps and folders that you allow them, ask you for control, and press
          Stop. They never get the shell, the clipboard or the browser. It ends when Deskbridge quits or the network
          changes.
        </p>
        <div class="field">
          <label for="phrase">To go ahead, type: let anyone in</label>
          <input id="phrase" autocomplete="off" spellcheck="false" bind:value={typed} />
        </div>
        <div class="actions"><button class="danger" disabled={!typed.trim()}>Let Anyone In</button></div>
      </form>
    </details>
  </div>
{/if}
<Failure of={changing} />
