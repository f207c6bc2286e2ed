import { sentence } from "./text";

/** One thing that the person asked for: whether it is under way, and why it failed. */
export class Attempt {
  busy = $state(false);
  error = $state("");
  #latest = 0;

  /** Runs the work. A newer run replaces the outcome of an older one. */
  async run(work: () => Promise<unknown>): Promise<void> {
    const turn = ++this.#latest;
    this.busy = true;
    let error = "";
    try {
      await work();
    } catch (failure) {
      error = sentence(failure instanceof Error ? failure.message : String(failure));
    }
    if (turn === this.#latest) {
      this.busy = false;
      this.error = error;
    }
  }
}
