<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend } from "../backend";
  import icon from "../icon.svg";
  import Failure from "../parts/Failure.svelte";

  interface Props {
    server: string;
    onchoose: (local: boolean) => void;
    onelsewhere: () => void;
    oncancel?: () => void;
  }
  const { server, onchoose, onelsewhere, oncancel }: Props = $props();
  const choosing = new Attempt();

  function chooseLocal(): void {
    void choosing.run(async () => {
      if (server === "off") await backend.SetServer("local");
      onchoose(true);
    });
  }
</script>

<div class="stack empty">
  <img src={icon} alt="" width="72" height="72" />
  <h1 tabindex="-1">How does your agent connect?</h1>
  <p class="muted">
    Deskbridge lets an AI agent use this computer, on terms that you set here. It starts with no access.
  </p>
</div>
<button class="way" onclick={chooseLocal}>
  <strong>It runs on this computer</strong>
  <span class="muted">Claude, Cursor, VS Code, Codex, another MCP client, or a script. No account is needed.</span>
</button>
<button class="way" onclick={() => onchoose(false)}>
  <strong>It runs in MindRoom</strong>
  <span class="muted">A cloud agent that you chat with. It connects over end-to-end encrypted Matrix.</span>
</button>
<button class="way" onclick={onelsewhere}>
  <strong>It runs on another computer</strong>
  <span class="muted">One that has Deskbridge too, on this network or any other. You pair the two with a code.</span>
</button>
<Failure of={choosing} />
{#if oncancel}<div class="actions"><button onclick={oncancel}>Cancel</button></div>{/if}

<style>
  .empty {
    padding: min(40px, 4vh) 0 12px;
  }
  .way {
    position: relative;
    display: grid;
    gap: 2px;
    padding: 14px 40px 14px 16px;
    border-color: var(--line);
    border-radius: 10px;
    font-weight: 400;
    text-align: left;
  }
  .way:hover {
    border-color: var(--accent-text);
  }
  .way::after {
    position: absolute;
    top: calc(50% - 4px);
    right: 20px;
    width: 7px;
    height: 7px;
    border: solid var(--muted);
    border-width: 2px 2px 0 0;
    content: "";
    rotate: 45deg;
  }
</style>
