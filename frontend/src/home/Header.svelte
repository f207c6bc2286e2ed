<script lang="ts">
  import type { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";

  const { status, attempt }: { status: Status; attempt: Attempt } = $props();
  const running = $derived(status.connection !== "off");

  const elsewhere = $derived(!running && Boolean(status.holder));

  const [tone, title, detail] = $derived.by(() => {
    if (elsewhere) return ["online", "Running elsewhere", `The bridge runs in ${status.holder}.`];
    if (!running) return ["idle", "Off", "No agent can reach this computer."];
    if (status.stopped) return ["idle", "Stopped", "Agents are refused until you resume."];
    if (status.connection === "connecting") return ["waiting", "Connecting…", "Reaching the homeserver."];
    if (status.connection === "reconnecting") return ["waiting", "Offline", "Trying to reach the homeserver again."];
    if (status.card) return ["waiting", "Waiting for you", "No agent input is sent until you answer."];
    if (status.callers.some((caller) => caller.controlSeconds > 0)) {
      return ["control", "An agent has control", "Move the pointer to the top-left corner to end it."];
    }
    return ["online", "Online", "Agents can use what you allowed."];
  });
</script>

<header class="row">
  <span class="dot {tone}"></span>
  <div class="grow" role="status">
    <h1>{title}</h1>
    <p class="muted small">{detail}</p>
  </div>
  <!-- Start and Resume take the place of Stop, so they ignore the second half of a double click. -->
  {#if !running && !elsewhere}
    <button class="primary" disabled={attempt.busy} onclick={(click) => click.detail < 2 && attempt.run(backend.Start)}>
      Start
    </button>
  {:else if status.stopped}
    <button class="primary" onclick={(click) => click.detail < 2 && attempt.run(backend.Resume)}>Resume</button>
  {:else}
    <button class="danger" onclick={() => attempt.run(backend.Stop)}>Stop</button>
  {/if}
</header>

<style>
  header {
    gap: 12px;
    padding: 14px max(20px, (100vw - 620px) / 2);
    border-bottom: 1px solid var(--line);
    background: var(--card);
  }
  h1 {
    font-size: 16px;
  }
  button {
    min-width: 92px;
    padding-block: 8px;
  }
  .dot {
    flex: none;
    width: 11px;
    height: 11px;
    border-radius: 50%;
    background: var(--edge);
  }
  .online {
    background: var(--good);
  }
  .waiting {
    background: var(--caution);
  }
  .control {
    background: var(--accent);
    box-shadow: 0 0 0 4px var(--accent-wash);
  }
</style>
