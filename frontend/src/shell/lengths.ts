/** How long commands can run without asking, by the names that the Go side gives those choices. */
export const lengths = [
  { choice: "5", label: "5 Minutes" },
  { choice: "15", label: "15 Minutes" },
  { choice: "60", label: "60 Minutes" },
  { choice: "u", label: "Until Stopped" },
] as const;

/** How long something that has just appeared under the pointer ignores input, in milliseconds. */
export const answerDelay = 700;
