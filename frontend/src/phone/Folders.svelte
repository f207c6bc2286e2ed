<script lang="ts">
  import { Loaded } from "../loaded.svelte";
  import Failure from "../parts/Failure.svelte";
  import { command } from "./api";

  interface Item {
    name: string;
    isFile: boolean;
    place: { root: string; path?: string };
  }
  interface Page {
    items: Item[];
    text?: string;
    more?: boolean;
    nextOffset?: number;
  }

  /** What has been opened, outermost first. */
  let trail = $state.raw<Item[]>([]);
  let offset = $state(0);
  const opened = $derived(trail.at(-1));
  const page = new Loaded(() => read(opened, offset));

  async function read(item: Item | undefined, offset: number): Promise<Page> {
    if (!item) {
      const roots = await command<{ id: string; name: string }[]>("file.roots");
      return { items: roots.map(({ id, name }) => ({ name, isFile: false, place: { root: id } })) };
    }
    const { entries = [], ...rest } = await command<Page & { entries?: { name: string; type: string }[] }>(
      item.isFile ? "file.read" : "file.list",
      { ...item.place, offset },
    );
    const items = entries.map(({ name, type }) => ({
      name,
      isFile: type !== "directory",
      place: { root: item.place.root, path: item.place.path ? `${item.place.path}/${name}` : name },
    }));
    return { ...rest, items };
  }

  function go(to: Item[]): void {
    [trail, offset] = [to, 0];
  }
</script>

<h2 class="section">Folders</h2>
<div class="card">
  {#if opened}
    <div class="row">
      <strong class="grow">{opened.name}</strong>
      <button onclick={() => go(trail.slice(0, -1))}>Back</button>
    </div>
  {/if}
  {#if page.error}
    <div><Failure of={page} /></div>
  {:else if page.value && !page.busy}
    {const { items, text, more, nextOffset } = $derived(page.value)}
    {#each items as item (item.place.root + item.name)}
      <div><button class="link" onclick={() => go([...trail, item])}>{item.name}{item.isFile ? "" : "/"}</button></div>
    {:else}
      <p class={text ? "mono" : "muted"}>{text || "It is empty."}</p>
    {/each}
    {#if more}<div><button onclick={() => (offset = nextOffset ?? 0)}>Next Page</button></div>{/if}
  {/if}
</div>

<style>
  .mono {
    white-space: pre-wrap;
  }
  .link {
    text-align: left;
  }
</style>
