// The page's one way to the Go side. The files in wailsjs are generated from backend/window.
import type { consent, host, mindroom, visible } from "../wailsjs/go/models";

export * as backend from "../wailsjs/go/window/Window";
export { ClipboardSetText as copyText, EventsOn as onEvent } from "../wailsjs/runtime/runtime";

export type Status = host.Status;
export type Caller = host.CallerStatus;
export type App = host.App;
export type Card = host.Card;
export type Command = host.Command;
export type Span = visible.Span;
export type Change = consent.Change;
export type Setup = mindroom.Setup;
