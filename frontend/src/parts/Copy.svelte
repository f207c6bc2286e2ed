<script lang="ts">
  import { copyText } from "../backend";

  const { text, what }: { text: string | (() => Promise<string>); what: string } = $props();
  let copied = $state(false);
  const shownFor = 2000;

  async function copy(): Promise<void> {
    copied = await copyText(typeof text === "string" ? text : await text());
    setTimeout(() => (copied = false), shownFor);
  }
</script>

<button type="button" aria-label="{copied ? 'Copied' : 'Copy'} {what}" aria-live="polite" onclick={copy}>
  {copied ? "Copied" : "Copy"}
</button>
