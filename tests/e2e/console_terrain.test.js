// Asking for work over hills from the console.
import assert from "node:assert/strict";
import fs from "node:fs";
import { it } from "node:test";

import { assertAccessible, openPage, press, screenshot, sectionOf } from "./support/browser.js";
import { writeModel } from "./support/elevation_models.js";
import { startStack, temporaryFolder, waitFor } from "./support/stack.js";

it("previews a route's profile, and keeps heights above the ground", async (t) => {
  const stack = await startStack("sim", ["--vehicles", "2", "--speed", "10"]);
  t.after(() => stack.stop());
  const model = fs.readFileSync(writeModel(temporaryFolder(t), "hill.tif"));
  assert.ok((await stack.request("POST", "/terrain?name=hill.tif", model)).status < 300);
  await waitFor("the fleet to stand on the hill", async () => {
    const { drones } = await stack.get("/drone");
    return drones.length === 2 && drones.every((each) => each.cruiseHeight && !each.hindrance);
  });

  const page = await openPage(t, stack.url);
  const form = sectionOf(page, "New mission");
  await page.getByLabel("Point ids").fill("1 6 17 28");
  await form.getByText("Options").click();
  await form.getByLabel("Height (m)").fill("30");
  await press(page, "Preview");
  const caption = form.getByText(/It flies from .* above the ground/);
  const [least, most] = (await caption.innerText()).match(/\d+/g).map(Number);
  assert.ok(least >= 29 && least <= 31 && most > 40 && most <= 120, `${least} to ${most} m`);
  await form.getByLabel("Route seen from the side").selectOption({ index: 1 });
  await form.getByRole("img", { name: /2, seen from the side/ }).scrollIntoViewIfNeeded();
  await assertAccessible(page, "a route's profile");
  await screenshot(page, "route-profile");

  await form.getByLabel("Height (m)").fill("10");
  await press(page, "Preview");
  await form.locator("form > .problem").getByText(/\d m/).waitFor();
  await form.getByLabel("Height (m)").fill("30");
  await press(page, "Send");
  await page.getByText("Requested:").waitFor();
  assert.equal((await stack.get("/mission/1")).heightAboveGround, 30);

  await stack.patch("/point/1", { height: 90 });
  await page.goto(`${stack.url}#/site`);
  await page.reload();
  await page.locator(".parts li button", { hasText: "A1" }).first().click();
  assert.equal(await page.getByLabel("Measured from").inputValue(), "height");
  await page.getByLabel("Measured from").selectOption("the ground");
  await press(page, "Save");
  const point = await waitFor("the point to be saved", async () => {
    const saved = await stack.get("/point/1");
    return saved.heightAboveGround && saved;
  });
  assert.deepEqual([point.height, point.heightAboveGround], [undefined, 90]);
});
