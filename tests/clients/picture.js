// Renews the README's picture: `cargo build && node tests/clients/picture.js`.
import { chromium } from "playwright-core";

import { chromiumPath, karmap, project } from "./checkout.js";

const browser = await chromium.launch({ executablePath: chromiumPath() });
const page = await browser.newPage({ deviceScaleFactor: 2 });
await page.setContent(karmap("effects --format html"));
await page.locator(".canvas svg").first().screenshot({ path: `${project}/docs/system.png` });
await browser.close();
