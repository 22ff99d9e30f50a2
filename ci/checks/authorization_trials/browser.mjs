// Plays the person: opens ADDRESS in headless Chromium, and fills in oidc-provider's two forms.
//
//   node browser.mjs CHROMIUM OUTPUT ADDRESS
//
// The text of the page at which the browser ends is written to OUTPUT.
import { renameSync, writeFileSync } from "node:fs";
import { chromium } from "playwright-core";

const [executablePath, output, address] = process.argv.slice(2);
const redirect = new URL(address).searchParams.get("redirect_uri") ?? "";

const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  // The forms would load a font from the web.
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(address);
  await page.fill("[name=login]", "ada");
  await page.fill("[name=password]", "dummy");
  await page.getByRole("button", { name: "Sign-in" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.waitForURL((url) => url.href.startsWith(redirect));
  writeFileSync(`${output}.new`, await page.innerText("body"));
  renameSync(`${output}.new`, output);
} finally {
  await browser.close();
}
