// Starts Playwright MCP with what it lacks: an identity for each page, and a check of it in the same
// process as the action. The state goes back as structured content, since the text is the page's to forge.
//
// Usage: node guard.js NODE_MODULES [Playwright MCP's arguments]
"use strict";

const crypto = require("node:crypto");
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
// A frame that has not answered by then, once the snapshot is done, is not in it.
const frameLimit = 1000;

const within = (limit, work) => Promise.race([work, sleep(limit)]).catch(() => {});

const launch = crypto.randomUUID();
const records = new WeakMap();
let tabCount = 0;

const recordOf = (tab) => records.get(tab);

function follow(tab) {
  const { page } = tab;
  const record = { id: ++tabCount, visit: 0, title: "" };
  records.set(tab, record);
  page.on("framenavigated", (frame) => {
    if (frame === page.mainFrame()) Object.assign(record, { visit: record.visit + 1, title: "" });
  });
  // Of a tab's header only the title is used, and of a snapshot never its difference from the last.
  tab.headerSnapshot = async () => {
    if (!tab.modalStates().length) await within(titleLimit, page.title().then((title) => (record.title = title)));
    return { title: record.title, url: page.url(), current: tab.isCurrentTab(), console: {} };
  };
  tab._trackPageSnapshot = () => ({});
}

// A selector that waits for its element would go on into the next page. A handle ends with its own.
// Returns the function that undoes this.
function bindToPage(tab, signal) {
  const { visit } = recordOf(tab);
  const { targetLocators, actionTimeoutOptions } = tab;
  const handles = [];
  tab.actionTimeoutOptions = { ...actionTimeoutOptions, signal };
  tab.targetLocators = async (targets) => {
    const found = await targetLocators.call(tab, targets);
    if (found.length === 1) {
      const handle = await found[0].locator.elementHandle(tab.actionTimeoutOptions);
      handles.push(handle);
      found[0].locator = Object.assign(handle, { pressSequentially: handle.type });
    }
    if (recordOf(tab).visit !== visit) throw new Error("The page changed");
    return found;
  };
  return () => {
    Object.assign(tab, { targetLocators, actionTimeoutOptions });
    for (const handle of handles) handle.dispose().catch(() => {});
  };
}

function stateOf(context) {
  const current = context.currentTab();
  const tabs = context.tabs().map((tab) => {
    const { id, title } = recordOf(tab);
    return { id, title, url: tab.page.url(), current: tab === current };
  });
  return {
    tabs,
    page: current ? `${launch} ${recordOf(current).id} ${recordOf(current).visit}` : "",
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

// A snapshot has the value of every field, also inside the names of the elements around it.
async function passwordsOf(frame) {
  const fields = frame.locator("input[type=password]");
  const values = await fields.evaluateAll((inputs) => inputs.map((input) => input.value)).catch(() => []);
  return values.map((value) => value.replace(/[\u200b\u00ad]/g, "").trim().replace(/\s+/g, " "));
}

function masked(node, passwords) {
  if (typeof node === "string") return passwords.reduce((text, password) => text.replaceAll(password, "••••"), node);
  if (Array.isArray(node)) return node.map((child) => masked(child, passwords));
  for (const key of ["name", "text", "children"]) if (node[key]) node[key] = masked(node[key], passwords);
  return node;
}

let masking = false;

function maskSnapshots(anyPage) {
  masking = true;
  for (const type of [anyPage, anyPage.locator("html")].map(Object.getPrototypeOf)) {
    const snapshot = type.ariaSnapshotJSON;
    type.ariaSnapshotJSON = async function (options) {
      const frames = (this.page?.() ?? this).frames().filter((frame) => frame.url());
      const reading = frames.map(passwordsOf);
      const tree = await snapshot.call(this, options);
      const found = await Promise.all(reading.map((values) => within(frameLimit, values)));
      const passwords = found.flat().filter(Boolean).sort((a, b) => b.length - a.length);
      return passwords.length ? masked(tree, passwords) : tree;
    };
  }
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
    given.index = context.tabs().findIndex((other) => recordOf(other).id === terms.tab);
    if (given.index < 0) refusal = "gone";
  }
  const before = stateOf(context).page;
  let result = { content: [] };
  if (!refusal && !signal?.aborted) {
    // A browser ends with its last tab.
    if (given.action === "close" && context.tabs().length === 1) {
      given.index = 0;
      await page.context().newPage();
    }
    const unbind = terms.acts ? bindToPage(tab, signal) : undefined;
    result = await callTool.call(this, name, { ...given, _meta: { raw: true } }, signal).finally(unbind);
  }
  return { ...result, structuredContent: { ...stateOf(context), before, refusal, lost: this._disconnected } };
};

require(path.join(modules, "@playwright/mcp/cli.js"));
