<script lang="ts">
  import { untrack } from "svelte";
  import { backend, type Progress, type Status } from "../backend";
  import AccessStep from "./AccessStep.svelte";
  import ChooseStep from "./ChooseStep.svelte";
  import ClientStep from "./ClientStep.svelte";
  import ConfirmStep from "./ConfirmStep.svelte";
  import PasteStep from "./PasteStep.svelte";
  import SignInStep from "./SignInStep.svelte";
  import StartStep from "./StartStep.svelte";

  interface Props {
    status: Status;
    signInAddress?: string;
    /** Its step may also be "Rotate" for a new device, or "Repair" for an agent that knows an old one. */
    start: Progress;
    ondone: (next: "Home" | "Computers") => void;
  }
  const { status, signInAddress, start, ondone }: Props = $props();

  const first = untrack(() => start);
  const again = first.step === "Rotate" || first.step === "Repair";
  let rotating = $state(first.step === "Rotate");
  let progress = $state.raw<Progress>(again ? { ...first, step: "Paste" } : first);
  let pasted = $state("");
  let leftOver = $state("");

  const steps = $derived(
    progress.local
      ? ["Choose", "Client", "Access", "Start"]
      : ["Choose", "Paste", "Sign in", "Confirm", "Access", "Start"],
  );
  const { step, setup } = $derived(progress);
  const callers = $derived(
    status.callers.filter((caller) =>
      progress.local
        ? caller.kind === "local"
        : caller.controller.key === setup?.controller.key && setup.agents.includes(caller.agent),
    ),
  );

  /** Saves go in order. One that fails costs only the way back here after a restart. */
  let saved: Promise<unknown> = Promise.resolve();
  function note(changes: Partial<Progress>): void {
    const next = (progress = { ...progress, ...changes });
    const worthResuming = !["Choose", "Paste"].includes(next.step);
    saved = saved
      .then(() => backend.SaveProgress(worthResuming ? next : { step: "", local: false }))
      .catch(() => undefined);
  }

  function go(step: string, changes: Partial<Progress> = {}): void {
    void backend.Cancel().then(() => note({ ...changes, step }));
  }

  function leave(next: "Home" | "Computers"): void {
    void saved.then(() => backend.SaveProgress({ step: "", local: false })).finally(() => ondone(next));
  }
  const finish = (): void => leave("Home");

  /** A screen reader starts at the new step's heading, unless the step has focused a field. */
  function focusHeading(main: HTMLElement): void {
    if (!main.contains(document.activeElement)) main.querySelector("h1")?.focus();
  }
</script>

{#if step !== "Choose"}
  <nav aria-label="Steps">
    <ol>
      {#each steps.slice(1) as name (name)}
        <li
          aria-current={name === step ? "step" : undefined}
          class={{ reached: steps.indexOf(name) <= steps.indexOf(step) }}
        >
          {name}
        </li>
      {/each}
    </ol>
  </nav>
{/if}
{#key step}
  <main {@attach focusHeading}>
    {#if step === "Choose"}
      <ChooseStep
        server={status.server}
        oncancel={status.callers.length + status.peers.length > 0 ? finish : undefined}
        onelsewhere={() => leave("Computers")}
        onchoose={(local) => go(local ? "Client" : "Paste", { local })}
      />
    {:else if step === "Client"}
      <ClientStep onback={() => go("Choose")} ondone={() => go("Access")} />
    {:else if step === "Access"}
      <AccessStep {callers} onback={() => go(progress.local ? "Client" : "Confirm")} ondone={() => go("Start")} />
    {:else if step === "Start"}
      <StartStep {status} {callers} onback={() => go("Access")} ondone={finish} />
    {:else if step === "Sign in" && setup}
      <SignInStep
        {status}
        {setup}
        {rotating}
        {signInAddress}
        onback={() => go("Paste")}
        ondone={(setup, left) => {
          [rotating, leftOver] = [false, left];
          go("Confirm", { setup });
        }}
      />
    {:else if step === "Confirm" && setup}
      <ConfirmStep
        {setup}
        line={progress.confirm}
        {leftOver}
        onpaired={(confirm) => note({ confirm })}
        onback={() => go("Paste")}
        ondone={() => go("Access")}
      />
    {:else}
      <PasteStep
        bind:pasted
        {again}
        onback={again ? finish : () => go("Choose")}
        onread={(setup) => go("Sign in", { setup, confirm: "" })}
      />
    {/if}
  </main>
{/key}

<style>
  ol {
    display: flex;
    gap: min(8px, 1.5vw);
    padding: 18px var(--gutter) 6px;
  }
  li {
    flex: 1;
    padding-top: 6px;
    border-top: 3px solid var(--line);
    color: var(--muted);
    font-size: 12.5px;
    white-space: nowrap;
  }
  li.reached {
    border-color: var(--accent);
  }
  li[aria-current] {
    color: var(--text);
    font-weight: 600;
  }
</style>
