// A copy of the fixture in git, and the binary that `cargo test` built.
import { execFileSync, execSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const project = path.join(import.meta.dirname, "../..");
export const binary = path.resolve(project, process.env.CARGO_TARGET_DIR ?? "target", "debug/karmap");
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "karmap-"));
export const root = path.join(scratch, "checkout");
export const env = { ...process.env, KARMAP_CACHE_DIR: path.join(scratch, "cache"), GIT_CONFIG_GLOBAL: "/dev/null" };
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

fs.cpSync(path.join(project, "fixtures/flotilla"), root, { recursive: true });
export const git = (words) => execFileSync("git", words.split(" "), { cwd: root, env, encoding: "utf8" });
for (const words of ["init -q -b main", "add -A", "-c user.name=test -c user.email=test@example.test commit -qm one", "tag v1.0.0"]) {
  git(words);
}

export const read = (file) => fs.readFileSync(path.join(root, file), "utf8");
export const edit = (file, before, after) => fs.writeFileSync(path.join(root, file), read(file).replace(before, () => after));
export const karmap = (words) => spawnSync(binary, words.split(" "), { cwd: root, env, encoding: "utf8", maxBuffer: 1e8 }).stdout;
export const chromiumPath = () => process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
