import type { Caller, Status } from "./backend";

/** The callers that can reach this computer when the bridge runs. */
export function connected(status: Status): Caller[] {
  return status.callers.filter((caller) => caller.kind !== "local" || status.server !== "off");
}
