<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Setup } from "../backend";
  import Failure from "../parts/Failure.svelte";

  interface Props {
    pasted: string;
    onread: (setup: Setup) => void;
    onback: () => void;
    /** The agent was paired before. */
    again: boolean;
  }
  let { pasted = $bindable(), onread, onback, again }: Props = $props();
  const reading = new Attempt();

  function read(event: SubmitEvent): void {
    event.preventDefault();
    void reading.run(async () => onread(await backend.ReadSetup(pasted)));
  }
</script>

<form class="stack" onsubmit={read}>
  <h1 tabindex="-1">{again ? "Pair your agent again" : "Connect your MindRoom agent"}</h1>
  <p class="muted">
    In a private chat with the agent, send <code>{again ? "!desktop rotate" : "!desktop setup"}</code>. Copy its whole
    reply and paste it here.
  </p>
  <div class="field">
    <label for="reply">The agent's reply</label>
    <textarea id="reply" class="mono" rows="12" spellcheck="false" bind:value={pasted} {@attach (box) => box.focus()}
    ></textarea>
  </div>
  <Failure of={reading} />
  <div class="actions">
    <button type="button" onclick={onback}>{again ? "Cancel" : "Back"}</button>
    <button class="primary" disabled={!pasted.trim()}>Continue</button>
  </div>
</form>
