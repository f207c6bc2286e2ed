// The phone's one way to the computer: the agent API, with the device's token.
import type * as models from "../../wailsjs/go/models";

export interface Overview {
  computer: string;
  stopped: boolean;
  apps: string[];
  folders: number;
  allActivity: boolean;
  activity: models.host.Activity[];
}

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

const tokenKey = "deskbridge-token";

export function savedToken(): string {
  return sessionStorage.getItem(tokenKey) ?? localStorage.getItem(tokenKey) ?? "";
}

export function forgetToken(): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(tokenKey);
}

/** Longer than the person at the computer has to confirm a pairing. */
const longWait = 150_000;
const shortWait = 8_000;

async function send<T>(method: string, path: string, body?: object, wait = shortWait): Promise<T> {
  const response = await fetch(`/api/v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${savedToken()}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(wait),
  }).catch(() => {
    throw new Refusal("The computer does not answer. Deskbridge may have ended, or be on another network.", 0);
  });
  const answer = (await response.json().catch(() => ({}))) as T & { error?: { message: string } };
  if (!response.ok)
    throw new Refusal(answer.error?.message ?? `The answer was HTTP ${response.status}`, response.status);
  return answer;
}

export async function pair(code: string, deviceName: string, stayLoggedIn: boolean): Promise<void> {
  const { token } = await send<{ token: string }>("POST", "remote/pair", { code, deviceName, stayLoggedIn }, longWait);
  forgetToken();
  (stayLoggedIn ? localStorage : sessionStorage).setItem(tokenKey, token);
}

export async function unpair(): Promise<void> {
  await send("DELETE", `remote/devices/${savedToken().split(".")[0]}`);
  forgetToken();
}

export const overview = (): Promise<Overview> => send("GET", "remote/overview");

export const stop = (): Promise<unknown> => send("POST", "remote/stop", {});

export async function command<T>(name: string, args: object = {}): Promise<T> {
  return (await send<{ data: T }>("POST", "commands", { name, args }, longWait)).data;
}
