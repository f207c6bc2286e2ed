// Starts Playwright MCP with what it lacks: an identity for each page, and a check of it in the same
// process as the action. The state goes back as structured content, since the text is the page's to forge.
//
// Usage: node guard.js NODE_MODULES [Playwright MCP's arguments]
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");

const [modules] = process.argv.splice(2, 1);
const { BrowserBackend } = require(path.join(modules, "playwright-core/lib/coreBundle")).tools;

// The person's own browser may be started from here, and must keep their mask.
const separate = !process.argv.includes("--extension");
if (separate) process.umask(0o077);

// A reply that nobody reads any more must not end this process before the browser has closed.
process.stdout.on("error", () => {});

// Every reply asks every tab for its title, so one busy tab would hang them all.
const titleLimit = 300;

const launch = crypto.randomUUID();
const records = new WeakMap();
let tabCount = 0;

const recordOf = (tab) => records.get(tab);
const pageOf = (tab) => `${launch} ${recordOf(tab).id} ${recordOf(tab).visit}`;

function follow(tab) {
  const { page } = tab;
  const record = { id: ++tabCount, visit: 0, title: "" };
  records.set(tab, record);
  page.on("framenavigated", (frame) => {
    if (frame === page.mainFrame()) Object.assign(record, { visit: record.visit + 1, title: "" });
  });
  // Of a tab's header only the title is used, and of a snapshot never its difference from the last.
  tab.headerSnapshot = async () => {
    if (!tab.modalStates().length) {
      await Promise.race([page.title().then((title) => (record.title = title)), sleep(titleLimit)]).catch(() => {});
    }
    return { title: record.title, url: page.url(), current: tab.isCurrentTab(), console: {} };
  };
  tab._trackPageSnapshot = () => ({});
  bindElements(tab);
}

// The action that is being carried out. One that was cancelled may still run beside the next.
const acting = new AsyncLocalStorage();

// A selector that waits for its element would go on into the next page. A handle ends with its own.
function bindElements(tab) {
  const { targetLocators, actionTimeoutOptions } = tab;
  Object.defineProperty(tab, "actionTimeoutOptions", {
    get: () => ({ ...actionTimeoutOptions, signal: acting.getStore()?.signal }),
  });
  tab.targetLocators = async (targets) => {
    const found = await targetLocators.call(tab, targets);
    const action = acting.getStore();
    if (!action) return found;
    if (found.length === 1) {
      const handle = await found[0].locator.elementHandle(tab.actionTimeoutOptions);
      action.handles.push(handle);
      found[0].locator = Object.assign(handle, { pressSequentially: (text) => addKeys(tab.page, handle, text, action) });
    }
    if (pageOf(tab) !== action.page) throw new Error("The page changed");
    return found;
  };
}

// Playwright's own typing starts before the field's text, and goes on in whichever page a key leads to.
async function addKeys(page, handle, text, { signal }) {
  await handle.focus();
  await handle.evaluate(() => getSelection().modify("move", "forward", "documentboundary"));
  for (const [typed, key] of [...text].entries()) {
    signal.throwIfAborted();
    await handle.evaluate(() => {}).catch(() => {
      throw new Error(`The page changed after ${typed} of the characters`);
    });
    await page.keyboard.type(key);
  }
}

// A tab that has crashed can be neither used nor closed. Playwright replaces the current one.
const tabsOf = (context) => context.tabs().filter((tab) => !tab.crashed || tab.isCurrentTab());

function stateOf(context) {
  const current = context.currentTab();
  const tabs = tabsOf(context).map((tab) => {
    const { id, title } = recordOf(tab);
    return { id, title, url: tab.page.url(), current: tab === current };
  });
  return {
    tabs,
    page: current ? pageOf(current) : "",
    dialog: current?.modalStates()[0]?.description ?? "",
  };
}

async function refusalOf(context, { page, dialog, targets, answers }) {
  const changed = (now) => (page !== undefined && now.page !== page) || (dialog !== undefined && now.dialog !== dialog);
  if (changed(stateOf(context))) return "changed";
  const tab = context.currentTab();
  const open = tab?.modalStates()[0]?.type ?? "";
  if (answers !== undefined && open !== answers) return open ? "blocked" : "unasked";
  for (const target of targets ?? []) {
    const count = await tab.targetLocator({ target }).then(({ locator }) => locator.count(), () => 0);
    if (count !== 1) return count ? "ambiguous" : "missing";
  }
  return changed(stateOf(context)) ? "changed" : "";
}

// This runs in Playwright's own world of a frame, whose prototypes the page does not share.
function hidePasswords() {
  const { get } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
  Object.defineProperty(HTMLInputElement.prototype, "value", {
    get() {
      return this.type === "password" && get.call(this) ? "••••" : get.call(this);
    },
  });
}

let masking = false;

// A snapshot has the value of every field, also inside the names of the elements around it.
function maskSnapshots(anyPage) {
  masking = true;
  const frames = Object.getPrototypeOf(anyPage._connection.toImpl(anyPage.mainFrame()));
  const { context } = frames;
  const prepared = new WeakMap();
  frames.context = async function (world) {
    const found = await context.call(this, world);
    if (world === "utility" && !prepared.has(found)) prepared.set(found, found.evaluate(hidePasswords));
    await prepared.get(found);
    return found;
  };
}

const { initialize, dispose, callTool } = BrowserBackend.prototype;

// Playwright MCP would start another browser by itself. Ending instead leaves that choice to Deskbridge.
BrowserBackend.prototype.initialize = async function (client) {
  this.once("disconnected", () => process.emit("SIGTERM"));
  await initialize.call(this, client);
  const context = this._context;
  const { _onPageCreated: addTab } = context;
  context._onPageCreated = (...page) => {
    addTab.apply(context, page);
    follow(context.tabs().at(-1));
  };
};

// Closing a browser for the second time kills it, before it has saved its cookies.
BrowserBackend.prototype.dispose = function () {
  if (separate) this._disposeCallback = undefined;
  return dispose.call(this);
};

BrowserBackend.prototype.callTool = async function (name, { terms, ...given }, signal) {
  const context = this._context;
  await context.ensureBrowserContext();
  const tab = context.currentTab() ?? (await context.ensureTab());
  const { page } = tab;
  if (!masking) maskSnapshots(page);

  let refusal = await refusalOf(context, terms);
  if (terms.tab !== undefined) {
    given.index = context.tabs().indexOf(tabsOf(context).find((other) => recordOf(other).id === terms.tab));
    if (given.index < 0) refusal = "gone";
  }
  const before = stateOf(context).page;
  let result = { content: [] };
  if (!refusal && !signal.aborted) {
    // A browser ends with its last tab.
    if (given.action === "close" && context.tabs().length === 1) {
      given.index = 0;
      await page.context().newPage();
    }
    const action = terms.acts ? { page: before, signal, handles: [] } : undefined;
    result = await acting.run(action, () => callTool.call(this, name, { ...given, _meta: { raw: true } }, signal));
    for (const handle of action?.handles ?? []) handle.dispose().catch(() => {});
    if (signal.aborted && given.filename) fs.rmSync(given.filename, { force: true });
  }
  return { ...result, structuredContent: { ...stateOf(context), before, refusal, lost: this._disconnected } };
};

require(path.join(modules, "@playwright/mcp/cli.js"));
