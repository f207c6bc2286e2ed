<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type BrowserChoice, type BrowserSetup } from "../backend";
  import Failure from "../parts/Failure.svelte";

  const { setup, withProfiles, onchange }: { setup: BrowserSetup; withProfiles: boolean; onchange: () => void } =
    $props();
  const id = $props.id();
  const saving = new Attempt();

  interface Option {
    label: string;
    choice: BrowserChoice;
  }
  const automatic = $derived(withProfiles ? setup.found.automaticProfile : setup.found.automaticBrowser);
  const found = $derived<Option[]>([
    {
      label: automatic ? `Automatic (${automatic})` : "Automatic",
      choice: { executable: "", userDataDir: "", profile: "" },
    },
    ...setup.found.browsers.flatMap(({ name, executable, profiles }) =>
      withProfiles && profiles.length > 0
        ? profiles.map((profile) => ({
            label: `${name}: ${profile.name}${profile.extension ? " (has the extension)" : ""}`,
            choice: { executable, userDataDir: "", profile: profile.folder },
          }))
        : [{ label: name, choice: { executable, userDataDir: "", profile: "" } }],
    ),
  ]);
  const isSaved = ({ choice }: Option): boolean =>
    choice.executable === setup.choice.executable &&
    (!withProfiles || (choice.profile === setup.choice.profile && !setup.choice.userDataDir));
  const options = $derived(
    found.some(isSaved)
      ? found
      : [...found, { label: Object.values(setup.choice).filter(Boolean).join(", "), choice: setup.choice }],
  );
  const chosen = $derived(found.some(isSaved) ? found.findIndex(isSaved) : found.length);

  function choose(index: number): void {
    const option = options[index];
    if (option) void saving.run(() => backend.ChooseBrowser(option.choice).finally(onchange));
  }
</script>

<div class="field">
  <label for={id}><strong>{withProfiles ? "Browser and profile" : "Which browser"}</strong></label>
  <select {id} bind:value={() => chosen, choose}>
    {#each options as { label }, index (index)}<option value={index}>{label}</option>{/each}
  </select>
  <p class="muted small">
    {setup.found.browsers.length > 0
      ? "It applies to every agent, when the browser next starts."
      : "No Chrome, Brave, Edge or Chromium was found. Install one, or choose its program."}
    <button class="link" onclick={() => saving.run(() => backend.PickBrowser().finally(onchange))}>
      Choose Another…
    </button>
  </p>
  <Failure of={saving} />
</div>
