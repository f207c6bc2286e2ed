<script lang="ts">
  import type { Attempt } from "../attempt.svelte";
  import { backend, type Command } from "../backend";
  import { clock } from "../text";

  const { caller, command, attempt }: { caller: string; command: Command; attempt: Attempt } = $props();
  let expanded = $state(false);
  let output = $state("");

  // Each new status brings a new command object, and so the newest output.
  $effect(() => {
    if (!expanded) return;
    backend.CommandOutput(caller, command.handle).then(
      (text) => (output = text),
      () => (expanded = false), // The handle has gone, and this row goes with it.
    );
  });
</script>

<div>
  <div class="row">
    <div class="grow">
      <p class="mono preview">{command.preview}</p>
      <p class="muted small">
        {command.state === "running" ? "Running for" : command.state === "killed" ? "Killed after" : "Finished after"}
        {clock(command.seconds)}
      </p>
    </div>
    <button class="link" aria-expanded={expanded} onclick={() => (expanded = !expanded)}>Output</button>
    {#if command.state === "running"}
      <button onclick={() => attempt.run(() => backend.KillCommand(caller, command.handle))}>Kill</button>
    {/if}
  </div>
  {#if expanded}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (It must be scrollable from the keyboard.) -->
    <div class="output" role="log" aria-label="Output" aria-live="off" tabindex="0">
      <pre class="mono">{output || "Nothing printed yet."}</pre>
    </div>
  {/if}
</div>

<style>
  .preview {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  /* A reversed column stays scrolled to its newest line. */
  .output {
    display: flex;
    flex-direction: column-reverse;
    max-height: 160px;
    margin-top: 8px;
    padding: 8px 10px;
    overflow-y: auto;
    border-radius: 6px;
    background: var(--sunken);
  }
  pre {
    white-space: pre-wrap;
  }
</style>
