// `--format html` and `--format mermaid` in a real browser.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, afterEach, test } from "node:test";

import { chromium } from "playwright-core";

import { chromiumPath, edit, git, karmap, read, scratch } from "./checkout.js";

const MARKUP = "</script><!--<img src=x onerror=alert(1)>]*a*_b_ direction TB";
const TRACE = "trace controller delivery --component controller-manager";
const OPTIONS = "cmd/controller-manager/app/options/options.go";
const DELIVERY = "pkg/controllers/delivery/delivery.go";
const PAGES = [TRACE, "trace flag retry-per-second", "trace field Cargo.spec.crates", "effects", "resources", "deployments", "impact"];
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };

// A flag's name reaches the graph, the tables and the excerpts.
const FLAG = "<img src=x>]*a* direction TB";
edit(OPTIONS, '"cargo-workers"', `"${FLAG}" /* ${MARKUP} */`);

const browser = await chromium.launch({ executablePath: chromiumPath() });
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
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

const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
const focused = (page) => page.evaluate(() => document.activeElement.dataset.at ?? document.activeElement.textContent);
const box = (page, name) => page.locator(".node:visible").filter({ has: page.getByText(name, { exact: true }) });
const openGraphs = (page) => page.locator(".graph").evaluateAll((graphs) => graphs.forEach((graph) => (graph.open = true)));

/** What `change` does to the checkout as a patch, which the checkout then lacks. */
function asPatch(change) {
  git("add -A");
  change();
  fs.writeFileSync(`${scratch}/fix.patch`, git("diff"));
  git("checkout -q .");
  return `impact --diff ${scratch}/fix.patch`;
}

test("no box overlaps another, or is too small for its text", async () => {
  for (const words of PAGES) {
    const { page, problems } = await open(words);
    await openGraphs(page);
    await page.addStyleTag({ content: ".canvas { max-height: none }" });
    const boxes = await page.locator(".node").evaluateAll((nodes) =>
      nodes.map((node) => [node, node.querySelector("rect")].map((part) => part.getBoundingClientRect().toJSON())),
    );
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(boxes.length > 1, words);
    assert.ok(boxes.every(([all, box]) => all.width <= box.width + 2 && !boxes.some(([, other]) => overlap(box, other))), words);
    assert.deepEqual(problems, []);
  }
});

test("on a phone nothing overflows, graphs can be read, and the source opens in sight", async () => {
  for (const words of PAGES) {
    const { page, problems } = await open(words, PHONE);
    await page.locator("details").evaluateAll((folds) => folds.forEach((fold) => (fold.open = true)));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390, words);

    const scales = await page.locator(".canvas svg").evaluateAll((all) => all.map((svg) => svg.getScreenCTM().a));
    assert.ok(scales.every((scale) => scale * 12 >= 8.9), `${words}: ${scales}`);
    assert.deepEqual(problems, []);
  }

  const { page } = await open(TRACE, PHONE);
  await page.locator("td [data-at]").last().tap();
  for (const part of ["#source", "#close", "#lines mark"]) {
    const { x, y, height } = await page.locator(part).boundingBox();
    assert.ok(x >= 0 && x < 390 && y >= 0 && y + height <= 844.5, part);
  }
});

test("a wide table scrolls in its own box, under its headings", async () => {
  const { page } = await open("deployments", { viewport: { width: 390, height: 160 } });
  const grid = page.locator(".grid", { hasText: "Method" }).first();
  const moved = await grid.evaluate((grid) => {
    grid.scrollTo(50, 50);
    return [grid.scrollLeft, grid.scrollTop, grid.querySelector("th").getBoundingClientRect().y - grid.getBoundingClientRect().y];
  });
  assert.deepEqual(moved.map(Math.round), [50, 50, 0]);
});

test("a graph zooms, pans and fits", async () => {
  const { page } = await open(TRACE, { viewport: { width: 500, height: 900 } });
  const [canvas, svg] = [page.locator(".canvas"), page.locator(".canvas svg")];
  const before = await svg.boundingBox();
  await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok((await svg.boundingBox()).width > before.width * 1.2);

  await canvas.evaluate((canvas) => canvas.scrollTo(0, 0));
  const { x, y } = await canvas.boundingBox();
  await page.mouse.move(x + 100, y + 3);
  await page.mouse.down();
  await page.mouse.move(x + 40, y + 3);
  await page.mouse.up();
  assert.equal(await canvas.evaluate((canvas) => canvas.scrollLeft), 60);

  await page.getByRole("button", { name: "Fit" }).click();
  assert.ok((await svg.boundingBox()).width <= (await canvas.boundingBox()).width);
});

test("the source panel takes the focus, copies the source as it stands, and gives the focus back", async () => {
  const { page, problems } = await open(TRACE);
  const at = `${OPTIONS}:${read(OPTIONS).split("\n").findIndex((text) => text.includes(MARKUP)) + 1}`;
  await page.locator(`td [data-at="${at}"]`).press("Enter");
  assert.equal(await focused(page), "Copy citation");
  assert.ok((await page.locator("#lines mark").innerText()).includes(MARKUP));

  await page.keyboard.press("Enter");
  await page.getByText("Copied", { exact: true }).waitFor();
  assert.equal(await clipboard(page), at);
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  const source = await clipboard(page);
  assert.ok(source.includes(MARKUP) && read(OPTIONS).includes(source), source);

  await page.keyboard.press("Escape");
  assert.deepEqual([await page.locator("#source").isHidden(), await focused(page)], [true, at]);
  assert.deepEqual([await page.locator("img").count(), problems], [0, []]);
});

test("a graph is one stop for Tab, and the arrows go from box to box", async () => {
  const { page } = await open(TRACE);
  await page.getByRole("button", { name: "Fit" }).press("Tab");
  assert.equal((await focused(page)).split(":")[0], "cmd/controller-manager/app/controllers.go");

  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.locator(".node:is(.input, .option):focus").count(), 1);
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(".node:focus").count(), 0);
});

test("a box without a citation shows no other box's source", async () => {
  const { page } = await open("impact");
  await page.locator("td [data-at]").first().click();
  await box(page, "The change").press("Enter");
  assert.deepEqual([await page.locator("#place").innerText(), await page.locator("#lines").textContent()], ["The change", ""]);
  assert.ok(await page.getByRole("button", { name: "Copy source" }).isHidden());
});

test("a command is copied by its button", async () => {
  const { page } = await open(TRACE);
  await page.getByRole("button", { name: "Copy command" }).first().click();
  assert.match(await clipboard(page), /^go test \.\/pkg\/controllers\/delivery -run '[^']+'$/);
});

test("the filter keeps matching rows, and marks matching boxes", async () => {
  const { page } = await open(TRACE);
  await page.keyboard.type("/img");
  const rows = await page.locator("tr:visible").allInnerTexts();
  assert.ok(rows.length > 0 && rows.every((row) => row.includes(FLAG)), rows.join("\n"));
  assert.deepEqual(await page.locator(".node.match title").allTextContents(), [`--${FLAG}`]);

  const lit = (await page.locator(".node.on title").allTextContents()).join();
  assert.ok(lit.includes("cargos") && !lit.includes("--retry-per-second"), lit);
});

test("a heading that matches the filter keeps its section", async () => {
  const { page } = await open("deployments");
  const part = (name) => page.locator("article", { has: page.getByRole("heading", { name, exact: true, includeHidden: true }) });
  const rows = await part("karmada-scheduler").locator("tr:visible").count();
  await page.keyboard.type("/scheduler");
  assert.ok(rows > 10);
  assert.equal(await part("karmada-scheduler").locator("tr:visible").count(), rows);
  assert.ok(await part("karmada-agent").isHidden());

  await page.keyboard.type(" arguments");
  assert.deepEqual(await page.locator("h3:visible").allInnerTexts(), ["Arguments"]);

  const { page: map } = await open(TRACE);
  await map.keyboard.type("/test");
  assert.ok((await map.locator("section", { hasText: "Unit tests" }).last().locator("tr:visible").count()) > 0);
  assert.equal(await map.locator(".command:visible").count(), await map.locator(".command").count());
});

test("a patch that is not applied has its own lines, however long", async () => {
  const long = `const Chanty = "${"heave ho ".repeat(60)}"`;
  const added = `${"// A new line.\n".repeat(20)}func Weigh() int { return 1 }\n${long}\nconst Saga = "${"x".repeat(11_000)}"\n`;
  const { page } = await open(asPatch(() => edit(DELIVERY, /$/, added)));
  assert.ok(!read(DELIVERY).includes("Weigh"));

  await page.locator("summary", { hasText: "Changed files" }).click();
  await page.locator("details", { hasText: "Changed files" }).locator("[data-at]").click();
  assert.equal(await page.locator("#lines mark").textContent(), "func Weigh() int { return 1 }\n");

  await page.getByRole("button", { name: "Copy source" }).click();
  assert.ok((await clipboard(page)).includes(`${long}\n`));
  assert.match(await clipboard(page), /x … \[karmap cut 1015 characters here\]\n/);
});

test("namesakes have a box each", async () => {
  const files = [DELIVERY, "pkg/controllers/beacon/beacon.go"];
  const setUp = "SetupWithManager(mgr ctrl.Manager) error {";
  const { page } = await open(asPatch(() => files.forEach((file) => edit(file, /SetupWithManager\(.*\{/, `${setUp}\n\tprintln()`))));

  const boxes = box(page, "Controller.SetupWithManager");
  assert.equal(await boxes.count(), 2);
  await boxes.filter({ hasText: "beacon.go" }).hover();
  const lit = (await page.locator(".node.on title").allTextContents()).join();
  assert.ok(lit.includes("beacon") && !lit.includes("delivery"), lit);
});

test("a folded list opens", async () => {
  const { page } = await open(`impact ${DELIVERY}`);
  const row = page.locator("tr", { hasText: "a planned change" });
  assert.doesNotMatch(await row.innerText(), /SetupWithManager/);
  await row.getByRole("button", { name: /and \d+ more/ }).click();
  assert.match(await row.innerText(), /, Controller.SetupWithManager$/);
});

test("the picture leads to a member cluster and back, and from each thing to its neighbours", async () => {
  const { page, problems } = await open("effects");
  const under = (heading) => page.locator(`#neighbours h4:has-text("${heading} (") + ul button`).allInnerTexts();
  assert.deepEqual([await box(page, "Push clusters").count(), await box(page, "Pull clusters").count()], [1, 1]);
  assert.ok((await page.locator(".edge.back").count()) > 2);

  await box(page, "Cargo").first().click();
  assert.deepEqual((await under("Wakes")).sort(), ["agent/delivery", "agent/logbook", "cargoStatus", "delivery", "voyageStatus"]);

  await page.getByRole("button", { name: "Cargo.status.aboard" }).click();
  assert.deepEqual([await under("Written by"), await under("Read by")], [["delivery", "agent/delivery"], ["cargoStatus", "voyageStatus"]]);
  assert.ok(!(await under("Wakes")).includes("delivery"));

  await page.getByLabel("Neighbours of").selectOption("voyageStatus");
  assert.deepEqual([await under("Woken by"), await under("Sets")], [["Voyage", "Cargo"], ["Voyage.status.arrivedAt"]]);
  await page.locator("#neighbours [data-at]").first().click();
  assert.match(await page.locator("#place").innerText(), /voyage_status.go/);
  assert.deepEqual(problems, []);
});

test("a long page has contents, a key, and its differences marked", async () => {
  const { page } = await open("deployments");
  await page.getByRole("button", { name: "Contents" }).click();
  await page.getByRole("link", { name: "karmada-scheduler" }).click();
  const { y } = await page.getByRole("heading", { name: "karmada-scheduler" }).boundingBox();
  assert.ok(y > 40 && y < 100, `${y}`);

  await page.getByRole("button", { name: "Key" }).click();
  const key = await page.locator("#key").innerText();
  assert.ok(key.includes("The install methods differ here") && !key.includes("on the way back"), key);

  assert.equal(await page.locator("tr.differs", { hasText: "--cargo-workers=8" }).count(), 1);
  assert.ok((await page.locator("tr:has(.holds):not(.differs)").count()) > 0);
});

test("it is as dark as the system until switched, and remembers that", async () => {
  const { page } = await open(TRACE, { colorScheme: "dark" });
  const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  assert.ok((await red()) < 50);
  await page.getByRole("button", { name: "Light or dark" }).click();
  await page.reload();
  assert.equal(await red(), 255);
});

test("Mermaid draws every edge, and labels as text", async () => {
  const page = await browser.newPage();
  await page.addScriptTag({ path: `${import.meta.dirname}/node_modules/mermaid/dist/mermaid.min.js` });
  for (const words of ["effects", "resources", "deployments", "impact", TRACE]) {
    const chart = karmap(`${words} --format mermaid`);
    await page.evaluate(async (chart) => (document.body.innerHTML = (await mermaid.render(`c${Date.now()}`, chart)).svg), chart);
    assert.equal(await page.locator(".flowchart-link").count(), chart.split(" --> ").length - 1, words);
  }
  assert.ok((await page.locator("body").textContent()).replace(/\s/g, "").includes(FLAG.replace(/\s/g, "")));
  assert.equal(await page.locator("img").count(), 0);
});
