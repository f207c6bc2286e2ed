// The page's one way to the Go side. The files in wailsjs are generated from backend/window.
import type * as models from "../wailsjs/go/models";

export * as backend from "../wailsjs/go/window/Window";
export { ClipboardSetText as copyText, EventsOn as onEvent } from "../wailsjs/runtime/runtime";

export type Whole = models.window.Status;
export type Headline = models.window.Headline;
export type Pairing = models.window.Pairing;
export type Ways = models.window.Ways;
export type Status = models.host.Status;
export type Caller = models.host.CallerStatus;
export type App = models.host.App;
export type Card = models.host.Card;
export type Step = models.host.Step;
export type Command = models.host.Command;
export type Activity = models.host.Activity;
export type Progress = models.host.Progress;
export type AuditEntry = models.journal.AuditEntry;
export type BrowserSetup = models.host.BrowserSetup;
export type BrowserChoice = models.browser.Choice;
export type Span = models.visible.Span;
export type Change = models.consent.Change;
export type Setup = models.mindroom.Setup;
export type ProxyChoice = models.matrix.Proxy;
