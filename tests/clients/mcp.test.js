// `karmap mcp` under the TypeScript SDK's client, which holds each result against the tool's output schema.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import Ajv from "ajv/dist/2020.js";

import { binary, edit, env, karmap, project, read, root } from "./checkout.js";

const MANIFEST = "artifacts/deploy/karmada-controller-manager.yaml";
const DELIVERY = "pkg/controllers/delivery/delivery.go";
const CLUSTER = "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east}}";

const client = new Client({ name: "test", version: "1" });
const transport = new StdioClientTransport({ command: binary, args: ["-C", root, "mcp"], env });
await client.connect(transport);
after(() => client.close());
const { tools } = await client.listTools();
const schema = new Ajv({ allowUnionTypes: true }).addSchema(JSON.parse(fs.readFileSync(`${project}/docs/answer.schema.json`)), "answer");

const call = (name, given) => client.callTool({ name, arguments: given });

async function answer(name, given) {
  const result = await call(name, given);
  assert.equal(result.isError, false, result.content[0].text);
  assert.ok(schema.validate(`answer#/$defs/${given.what ?? name}`, result.structuredContent), schema.errorsText());
  return result.structuredContent;
}

async function refusal(name, given) {
  const result = await call(name, given);
  assert.equal(result.isError, true);
  return result.content[0].text;
}

test("every tool only reads, and asks for evidence as text", () => {
  assert.equal(tools.length, 11);
  assert.ok(tools.every((tool) => tool.annotations.readOnlyHint && tool.outputSchema && tool.inputSchema.properties.rev));
  const { manifest, binary } = tools.find((tool) => tool.name === "verify").inputSchema.properties;
  assert.match(manifest.description, /Karmada\sresource\. The text itself/);
  assert.equal(binary, undefined);
});

test("a tool answers as its command does", async () => {
  const listings = ["controllers", "flags", "gates", "plugins", "deployments", "rbac", "resources"];
  for (const [words, name, given] of [
    ...listings.map((what) => [`${what} --component agent`, "list", { what, component: "agent" }]),
    ["trace controller delivery", "trace", { kind: "controller", name: "delivery" }],
    ["trace gate FastLane", "trace", { kind: "gate", name: "FastLane" }],
    [`impact ${DELIVERY}`, "impact", { places: [DELIVERY] }],
    ["check", "check", {}],
    ["history gate FastLane", "history", { kind: "gate", name: "FastLane" }],
    ["verify -- --retire-after=x", "verify", { arguments: ["--retire-after=x"] }],
    ["locate crates_stowed_total", "locate", { message: "crates_stowed_total" }],
  ]) {
    assert.deepEqual(await answer(name, given), JSON.parse(karmap(`--format json ${words}`)), words);
  }
  assert.equal((await call("list", { what: "gates" })).content[0].text, karmap("gates"));
});

test("evidence is text, and a path is not opened", async () => {
  assert.equal((await answer("verify", { manifest: read(MANIFEST) })).starts, true);
  assert.match(await refusal("verify", { manifest: `${root}/${MANIFEST}` }), /manifest/);
  assert.match(await refusal("verify", { binary }), /no argument `binary`/);
  assert.equal((await answer("cite", { text: `./${DELIVERY}`, fix: true })).fixed, DELIVERY);
  const binding = "{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: web, namespace: shop}, spec: {resource: {apiVersion: v1, kind: Pod, name: web}}}";
  assert.equal((await answer("explain_placement", { binding, clusters: CLUSTER })).clusters[0].name, "east");
  const registry = "{apiVersion: search.karmada.io/v1alpha1, kind: ResourceRegistry, metadata: {name: all}, spec: {resourceSelectors: [{apiVersion: v1, kind: Pod}]}}";
  assert.ok((await answer("explain_search", { registry, clusters: CLUSTER })).boundaries.length > 0);
});

test("a bad request is refused, and the next is answered", async () => {
  assert.match(await refusal("trace", { kind: "controller", name: "delivry" }), /Did you mean `delivery`/);
  assert.match(await refusal("trace", { kind: "flag" }), /needs a `name`/);
  assert.match(await refusal("list", { what: 7 }), /bad arguments/);
  assert.match(await refusal("list", { what: "gates", revision: "v1.0.0" }), /no argument `revision`/);
  assert.match(await refusal("impact", { base: "main", places: [DELIVERY] }), /at most one/);
  await assert.rejects(call("absent", {}), /no tool is named absent/);
  await transport.send("not a request");
  assert.ok((await answer("list", { what: "gates" })).gates.length > 0);
});

test("a large answer is cut, and says by how much", async () => {
  const { content, structuredContent: data } = await call("cite", { text: "pkg/gone.go\n".repeat(3000) });
  assert.equal(data.findings.length + data.cut["/findings"], 3000);
  assert.ok(JSON.stringify(data).length <= 50_000 && content[0].text.length <= 50_000);
  assert.match(content[0].text, /\d+ more rows cut here/);
});

test("an edit made while it runs is seen", async () => {
  const rules = async (given) => (await answer("check", { select: ["bad-argument"], ...given })).findings.map(({ rule }) => rule);
  assert.deepEqual(await rules(), []);
  edit(MANIFEST, "--retire-after=30m", "--retire-after=soon");
  assert.deepEqual(await Promise.all([rules(), rules({ rev: "v1.0.0" })]), [["bad-argument"], []]);
  assert.equal((await answer("impact", { base: "main" })).findings[0].rule, "bad-argument");
});
