// `--format html` and `--format mermaid` in a real browser.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import fs from "node:fs";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { edit, karmap, read, scratch } from "./checkout.js";

const MARKUP = "</template><img src=x onerror=alert(1)>]*a*_b_ direction TB";
const TRACE = "trace controller delivery --component controller-manager";
const OPTIONS = "cmd/controller-manager/app/options/options.go";
// A flag's name reaches the graph, the tables and the excerpts.
const FLAG = "<img src=x>]*a* direction TB";
edit(OPTIONS, '"cargo-workers"', `"${FLAG}" /* ${MARKUP} */`);

const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

async function open(words, options) {
  const page = await browser.newPage({ offline: true, permissions: ["clipboard-read", "clipboard-write"], ...options });
  const problems = [];
  for (const event of ["pageerror", "dialog", "console"]) page.on(event, (problem) => problems.push(problem));
  fs.writeFileSync(`${scratch}/page.html`, karmap(`${words} --format html`));
  await page.goto(`file://${scratch}/page.html`);
  page.on("request", (request) => problems.push(request.url()));
  return { page, problems };
}

test("no box overlaps another, or is too small for its text", async () => {
  for (const words of [TRACE, "trace flag retry-per-second", "resources", "deployments", "impact"]) {
    const { page, problems } = await open(words);
    const boxes = await page.locator(".node").evaluateAll((nodes) =>
      nodes.map((node) => [node, node.querySelector("rect")].map((part) => part.getBoundingClientRect().toJSON())),
    );
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(boxes.length > 1, words);
    assert.ok(boxes.every(([all, box]) => all.width <= box.width + 2 && !boxes.some(([, other]) => overlap(box, other))), words);
    assert.deepEqual(problems, []);
  }
});

test("the keyboard filters, follows a path, opens the source and copies it as it stands", async () => {
  const { page, problems } = await open(TRACE);
  await page.keyboard.type("/img");
  const rows = await page.locator("tr.row:visible").allInnerTexts();
  assert.ok(rows.length > 0 && rows.every((row) => row.includes(FLAG)), rows.join("\n"));
  const lit = (await page.locator(".node.on title").allTextContents()).join();
  assert.ok(lit.includes("cargos") && !lit.includes("--retry-per-second"), lit);

  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  const line = read(OPTIONS).split("\n").findIndex((text) => text.includes(MARKUP));
  const copied = async (name) => {
    await page.getByRole("button", { name }).press("Enter");
    return page.evaluate(() => navigator.clipboard.readText());
  };
  assert.equal(await copied("Copy citation"), `${OPTIONS}:${line + 1}`);
  assert.ok(read(OPTIONS).includes(await copied("Copy source")));
  assert.ok((await page.locator("#lines mark").innerText()).includes(MARKUP));
  await page.keyboard.press("Escape");
  assert.ok(await page.locator("#source").isHidden());
  assert.deepEqual([await page.locator("img").count(), problems], [0, []]);
});

test("it is as dark as the system, until switched", async () => {
  const { page } = await open(TRACE, { colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  assert.ok((await red()) < 50);
  await page.getByRole("button", { name: "Light or dark" }).click();
  assert.equal(await red(), 255);
});

test("Mermaid draws every edge, and labels as text", async () => {
  const page = await browser.newPage();
  await page.addScriptTag({ path: `${import.meta.dirname}/node_modules/mermaid/dist/mermaid.min.js` });
  for (const words of ["resources", "deployments", "impact", TRACE]) {
    const chart = karmap(`${words} --format mermaid`);
    await page.evaluate(async (chart) => (document.body.innerHTML = (await mermaid.render(`c${Date.now()}`, chart)).svg), chart);
    assert.equal(await page.locator(".flowchart-link").count(), chart.split(" --> ").length - 1, words);
  }
  assert.ok((await page.locator("body").textContent()).replace(/\s/g, "").includes(FLAG.replace(/\s/g, "")));
  assert.equal(await page.locator("img").count(), 0);
});
