import { Attempt } from "./attempt.svelte";

/** A value from the Go side. It is fetched again when anything that `get` reads has changed. */
export class Loaded<T> extends Attempt {
  value = $state.raw<T>();
  #get: () => Promise<T>;
  #asked = 0;

  constructor(get: () => Promise<T>) {
    super();
    this.#get = get;
    $effect(this.reload);
  }

  reload = (): void => {
    const turn = ++this.#asked;
    const answer = this.#get();
    void this.run(async () => {
      const fresh = await answer;
      if (turn === this.#asked) this.value = fresh;
    });
  };
}
