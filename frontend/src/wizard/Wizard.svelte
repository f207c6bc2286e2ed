<script lang="ts">
  import { backend, type Setup, type Status } from "../backend";
  import AccessStep from "./AccessStep.svelte";
  import ConfirmStep from "./ConfirmStep.svelte";
  import PasteStep from "./PasteStep.svelte";
  import SignInStep from "./SignInStep.svelte";

  const { status, ondone }: { status: Status; ondone: () => void } = $props();
  const steps = ["Paste", "Sign in", "Confirm", "Access"] as const;
  let step = $state<(typeof steps)[number]>("Paste");
  let pasted = $state("");
  let setup = $state.raw<Setup>();

  function go(next: typeof step): void {
    void backend.Cancel().then(() => (step = next));
  }
</script>

<ol aria-label="Steps">
  {#each steps as name, index (name)}
    <li aria-current={name === step ? "step" : undefined} class={{ reached: index <= steps.indexOf(step) }}>{name}</li>
  {/each}
</ol>
<main>
  {#if step === "Paste" || !setup}
    <PasteStep
      bind:pasted
      oncancel={status.callers.length > 0 ? ondone : undefined}
      onread={(read) => {
        setup = read;
        go("Sign in");
      }}
    />
  {:else if step === "Sign in"}
    <SignInStep {status} bind:setup onback={() => go("Paste")} ondone={() => go("Confirm")} />
  {:else if step === "Confirm"}
    <ConfirmStep {setup} onback={() => go("Paste")} ondone={() => go("Access")} />
  {:else}
    <AccessStep {status} {setup} {ondone} />
  {/if}
</main>

<style>
  ol {
    display: flex;
    gap: 8px;
    padding: 18px max(20px, (100vw - 620px) / 2) 0;
    list-style: none;
  }
  li {
    flex: 1;
    padding-top: 6px;
    border-top: 3px solid var(--line);
    color: var(--muted);
    font-size: 12.5px;
  }
  li.reached {
    border-color: var(--accent);
  }
  li[aria-current] {
    color: var(--text);
    font-weight: 600;
  }
</style>
