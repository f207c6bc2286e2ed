/** Turns a Go error into a sentence. Addresses and paths keep their case. */
export function sentence(message: string): string {
  const text = message.trim().replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** Writes seconds as 14:05. */
export function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** Writes "1 step" or "3 steps". */
export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

const words: Record<string, string> = {
  queued: "Waiting",
  asking: "Asking you",
  running: "Running",
  completed: "Done",
  failed: "Failed",
  unknown: "Interrupted",
  not_executed: "Not run",
  granted: "allowed",
  lease: "under control",
  standing_consent: "under standing consent",
  approved: "approved by you",
  auto_approved: "approved without asking",
  no_lease: "no control",
  not_granted: "not allowed",
  rest: "REST",
  mcp: "MCP",
  cli: "command line",
  matrix: "Matrix",
  lan: "network",
};

/** Puts one of the Go side's codes into plain words. */
export function plain(code: string): string {
  return words[code] ?? code.replaceAll("_", " ");
}
