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

// Every reply asks every tab for its title, so one busy tab would hang them all.
const titleLimit = 300;

const launch = crypto.randomUUID();
const records = new WeakMap();
let tabCount = 0;

function recordOf(tab) {
  if (records.has(tab)) return records.get(tab);
  const { page } = tab;
  const record = { id: ++tabCount, visit: 0, title: "" };
  records.set(tab, record);
  page.on("framenavigated", (frame) => {
    if (frame === page.mainFrame()) Object.assign(record, { visit: record.visit + 1, title: "" });
  });
  const title = page.title.bind(page);
  page.title = async () => {
    const fresh = title().then((text) => (record.title = text));
    await Promise.race([fresh, sleep(titleLimit)]).catch(() => {});
    return record.title;
  };
  return record;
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
async function passwordsOf(page) {
  const read = (frame) => frame.locator("input[type=password]").evaluateAll((inputs) => inputs.map((input) => input.value));
  const frames = page.frames().filter((frame) => frame.url());
  const values = await Promise.all(frames.map((frame) => read(frame).catch(() => [])));
  return values.flat().map((value) => value.replace(/[\u200b\u00ad]/g, "").trim().replace(/\s+/g, " "));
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
      const [found, tree] = await Promise.all([passwordsOf(this.page?.() ?? this), snapshot.call(this, options)]);
      const passwords = found.filter(Boolean).sort((a, b) => b.length - a.length);
      return passwords.length ? masked(tree, passwords) : tree;
    };
  }
}

const { initialize, callTool } = BrowserBackend.prototype;

// Playwright MCP would start another browser by itself. Ending instead leaves that choice to Deskbridge.
BrowserBackend.prototype.initialize = function (client) {
  this.once("disconnected", () => process.emit("SIGTERM"));
  return initialize.call(this, client);
};

BrowserBackend.prototype.callTool = async function (name, { terms, ...given }, signal) {
  const context = this._context;
  await context.ensureBrowserContext();
  const { page } = context.currentTab() ?? (await context.ensureTab());
  if (!masking) maskSnapshots(page);

  let refusal = await refusalOf(context, terms);
  if (terms.tab !== undefined) {
    given.index = context.tabs().findIndex((tab) => recordOf(tab).id === terms.tab);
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
    result = await callTool.call(this, name, { ...given, _meta: { raw: true } }, signal);
  }
  return { ...result, structuredContent: { ...stateOf(context), before, refusal, lost: this._disconnected } };
};

require(path.join(modules, "@playwright/mcp/cli.js"));
