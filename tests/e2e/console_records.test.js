// The console of a server with no ground runtime: other people's drones, and the site.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { beforeEach, describe, it, test } from "node:test";

import spanish from "../../www/lib/spanish.js";
import * as browser from "./support/browser.js";
import { shareServer } from "./support/fixtures.js";
import {
  DRONE_EXAMPLE,
  DRONE_TOPIC,
  registerExample,
  registerTask,
  SENSOR_EXAMPLE,
  SENSOR_TOPIC,
} from "./support/registry.js";
import { startStack, temporaryFolder, waitFor } from "./support/stack.js";

const { assertAccessible, clickMap, openPage, press, pressAndConfirm, screenshot, sectionOf } =
  browser;

const MARKUP = "<img src=x onerror=alert(1)>";

async function register(page, title, values) {
  const form = page.getByRole("form", { name: title, exact: true });
  for (const [label, value] of Object.entries(values)) {
    await form.getByLabel(label, { exact: true }).fill(value);
  }
  await press(form, "Register");
  await sectionOf(page, title).locator("tbody tr").waitFor();
}

async function dropFile(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.locator(".map").dispatchEvent("drop", { dataTransfer });
}

describe("the console without a ground runtime", () => {
  browser.shareBrowser();
  // These tests count whole lists, so each starts from an empty server.
  const server = shareServer(() => startStack("up", ["--no-ground"]));
  let stack;
  beforeEach(async () => (stack = await server.getUnused()));

  it("says what to do next while empty, and offers no flight controls", async (t) => {
    const page = await openPage(t, stack.url);
    await page.getByRole("link", { name: "Import your site" }).waitFor();
    await page.getByText("No drone is known yet").waitFor();
    assert.equal(await page.getByRole("button", { name: /Send|Hold/ }).count(), 0);
    assert.deepEqual(await page.locator("#navigation a").allTextContents(), [
      "Live",
      "Missions",
      "Site",
      "Scripts",
      "Fleet",
    ]);
    await assertAccessible(page, "empty");
    await screenshot(page, "empty");
    await page.goto(`${stack.url}#/missions/77`);
    await page.getByRole("link", { name: "See all missions" }).click();
    await page.getByText("No missions yet").waitFor();
  });

  it("registers a task, replays what was rejected, and shows the flight with its text as text", async (t) => {
    const page = await openPage(t, `${stack.url}#/fleet`);
    await page.getByText("This server has no ground runtime").waitFor();
    await stack.publishAndWait(DRONE_TOPIC, DRONE_EXAMPLE);
    await stack.publishAndWait(SENSOR_TOPIC, SENSOR_EXAMPLE.replace("viento", MARKUP));
    await sectionOf(page, "Rejected messages").getByText(MARKUP).waitFor();

    await register(page, "Drones", { Id: "25", Name: MARKUP });
    await register(page, "Sensors", { Id: "7" });
    await register(page, "Cameras", {
      Id: "3",
      Name: "Nose",
      "Stream address": "rtsp://camera.example/1",
    });
    await register(page, "Missions that others fly", { Id: "200", Name: MARKUP });
    await register(page, "Tasks", {
      Id: "1",
      "Mission id": "200",
      "Drone id": "25",
      "Sensor ids": "7",
      "Camera ids": "3",
    });
    await assertAccessible(page, "rejects");
    await screenshot(page, "rejects");
    await press(page, "Replay all");
    await page.getByText("2 stored, 0 rejected again").waitFor();

    await page.getByRole("link", { name: `200 · ${MARKUP}` }).click();
    await page
      .locator(".chart", { hasText: `${MARKUP} (km/h)` })
      .getByText("25", { exact: true })
      .first()
      .waitFor();
    await page
      .locator(".chart", { hasText: "Altitude (m)" })
      .locator("b", { hasText: "1,063" })
      .waitFor();
    await sectionOf(page, "Tasks").getByRole("link", { name: "Nose" }).waitFor();
    await page.locator(".vehicle-25").waitFor();
    assert.equal(await page.locator("main img").count(), 0);
  });

  it("goes on showing a drone's news after a sample from a clock that was ahead", async (t) => {
    const topic = (await registerTask(stack, 26)).drone;
    const send = (hoursAhead, battery) =>
      stack.publishAndWait(
        topic,
        JSON.stringify({ time: Date.now() + hoursAhead * 3_600_000, battery }),
      );
    await send(2, 63);
    const page = await openPage(t, stack.url);
    await page
      .getByText(/63\s?%/)
      .first()
      .waitFor();
    await page.route("**/drone?*", () => {}); // so that only the stream brings news
    for (const [hoursAhead, battery] of [
      [2, 64],
      [0, 65],
    ]) {
      await waitFor(`battery ${battery} to be shown`, async () => {
        await send(hoursAhead, battery);
        return (await page.getByText(new RegExp(`${battery}\\s?%`)).count()) > 0;
      });
    }
  });

  it("registers fixed sensors, and shows the topic that each one publishes on", async (t) => {
    const page = await openPage(t, `${stack.url}#/fleet`);
    const section = sectionOf(page, "Fixed sensors");
    await register(page, "Fixed sensors", { Name: MARKUP, Latitude: "37.1", Longitude: "-2.3" });
    await register(page, "Fixed sensors", { Latitude: "37.2", Longitude: "-2.3" });
    const row = section.locator("tr", { hasText: "37.2000000, -2.3000000" });
    await stack.publishAndWait(await row.locator("code").textContent(), SENSOR_EXAMPLE);
    await section.getByText(MARKUP).waitFor();
    await assertAccessible(page, "fixed sensors");
    await screenshot(page, "fixed-sensors");

    await page.getByRole("link", { name: "1 · Fixed sensors" }).click();
    await page.locator(".chart", { hasText: "viento (km/h)" }).getByText("Sensor 2").waitFor();
    assert.equal((await stack.get("/mission")).missions.length, 1);
  });

  it("shows all of a long track, with a colour scale for each magnitude and unit", async (t) => {
    const count = Number(process.env.READINGS ?? 1500);
    const start = 1_700_000_000_000;
    const kinds = [
      { magnitude: "wind", unit: "m/s", least: 2 },
      { magnitude: "wind", unit: "km/h", least: 700 },
    ];
    const placeAt = (share) => ({
      latitude: 37 + share / 200,
      longitude: -2 + Math.sin(60 * share) / 300,
    });
    const measurements = Array.from({ length: count }, (_, index) => {
      const { least, ...kind } = kinds[index % 2];
      return {
        ...kind,
        value: least * (1 + index / count),
        pointId: 1_000_000_001,
        droneId: 4,
        time: start + 100 * index,
        sequence: index + 1,
        position: { ...placeAt(index / count), altitude: 540, height: 30 },
      };
    });
    const item = {
      pointId: 1_000_000_001,
      name: "Path 1",
      ...placeAt(0),
      path: [0, 1].map(placeAt),
      state: "measured",
    };
    const mission = {
      missionId: 7,
      uid: "0123456789abcdef0123456789abcdef",
      state: "done",
      requestedAt: start,
      measurements,
      points: [{ ...item, droneId: 4, time: start + 100 * count }],
      tasks: [{ taskId: 3, missionId: 7, drone: { droneId: 4 }, sensors: [], cameras: [] }],
    };
    const file = path.join(temporaryFolder(t), "track.json");
    fs.writeFileSync(
      file,
      JSON.stringify({ missionId: 7, version: 1, telemetry: [], readings: [], mission }),
    );
    await stack.cli("import", file);

    const page = await openPage(t, `${stack.url}#/missions/7`);
    await page.getByRole("button", { name: `Show more (${count - 100})` }).waitFor();
    await page.locator(".ramp", { hasText: /^2wind, m\/s4$/ }).waitFor();
    await screenshot(page, "long-track");
    await page.getByLabel("Magnitude").selectOption({ label: "wind, km/h" });
    await page.locator(".ramp", { hasText: /^700wind, km\/h1,400$/ }).waitFor();
  });

  it("searches, filters and pages the missions", async (t) => {
    await registerExample(stack);
    for (let index = 1; index <= 30; index++) {
      await stack.post("/mission", { name: `Survey ${index}` });
    }
    const page = await openPage(t, `${stack.url}#/missions`);
    const rowsAre = (count) =>
      waitFor(`${count} rows`, async () => (await page.locator("tbody tr").count()) === count);

    await rowsAre(25);
    await press(page, "Older");
    await rowsAre(6);
    await page.getByLabel("Name or id").fill("survey 2");
    await rowsAre(11);
    await page.reload();
    await rowsAre(11);
    await page.getByLabel("Drone").selectOption("25");
    await page.getByText("No mission matches").waitFor();
    await page.getByLabel("Name or id").clear();
    await rowsAre(1);
  });

  it("previews a dropped file, and stores it only when accepted", async (t) => {
    const page = await openPage(t, `${stack.url}#/site`);
    await page.getByText("The site is empty").waitFor();
    await dropFile(page, "wrong.csv", "name,lat,lon\nA,137,-2.36\n");
    await page.getByText(/line 2.*137/).waitFor();
    assert.ok(await page.getByRole("button", { name: "Accept" }).isDisabled());

    const rows = [
      "0\t1\t0\t16\t0\t0\t0\t0\t37.094\t-2.361",
      "1\t0\t3\t16\t0\t0\t0\t0\t37.095\t-2.36",
      "2\t0\t3\t16\t0\t0\t0\t0\t37.097\t-2.357",
    ];
    await dropFile(
      page,
      "plant.waypoints",
      `QGC WPL 110\n${rows.map((row) => `${row}\t50\t1\n`).join("")}`,
    );
    await page.getByText("2 to add, 0 to change").waitFor();
    await page.locator(".skipped", { hasText: /home/i }).waitFor();
    assert.equal((await stack.get("/site")).pointCount, 0);
    await screenshot(page, "import");
    await press(page, "Accept");
    await page.locator(".parts li").nth(1).waitFor();
    assert.equal((await stack.get("/site")).pointCount, 2);
  });

  it("draws a fence, a keep-out circle, a pad and a point, and moves and deletes", async (t) => {
    await stack.post("/point/import", "lat,lon\n37.095,-2.36\n37.097,-2.357");
    const page = await openPage(t, `${stack.url}#/site`);
    const task = page.locator(".task");
    async function draw(tool, ...clicks) {
      await press(sectionOf(page, "Add"), tool);
      for (const click of clicks) {
        await clickMap(page, ...click);
      }
      await press(task, "Save");
      await task.locator("form").waitFor({ state: "detached" });
    }
    await page.locator(".parts li").nth(1).waitFor();
    await draw("Fence", [0.12, 0.02], [0.98, 0.02], [0.98, 0.98], [0.12, 0.98]);
    await draw("Keep-out circle", [0.3, 0.3]);
    await draw("Pad", [0.8, 0.8]);
    await draw("Point", [0.5, 0.5]);
    const { areas, pads } = await stack.get("/site");
    assert.deepEqual(
      areas.map(({ kind, corners, radius }) => [kind, corners?.length ?? radius]),
      [
        ["fence", 4],
        ["keep-out", 20],
      ],
    );
    assert.equal(pads.length, 1);

    const first = await stack.get("/point/3");
    await page.locator(".parts li").nth(5).waitFor();
    await clickMap(page, 0.5, 0.5);
    const handle = page.locator(".handle");
    await handle.hover();
    await page.mouse.down();
    await page.mouse.move(1000, 300, { steps: 10 });
    await waitFor("the handle to follow", async () => (await handle.boundingBox()).x > 950);
    await page.mouse.up();
    await screenshot(page, "drawing");
    await press(task, "Save");
    await task.locator("form").waitFor({ state: "detached" });
    await waitFor(
      "the move",
      async () => (await stack.get("/point/3")).longitude > first.longitude,
    );

    await press(page, "Pad 1");
    await pressAndConfirm(page, "Delete", "Delete");
    await waitFor("the pad to go", async () => (await stack.get("/site")).pads.length === 0);
  });
});

test("the console's Spanish has every text, with the same blanks, and no other", () => {
  const folder = new URL("../../www/", import.meta.url);
  const texts = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".js"))
    .flatMap((name) => [
      ...fs.readFileSync(new URL(name, folder), "utf8").matchAll(/\bt\(\s*"([^"]*)"/g),
    ])
    .map(([, text]) => text);
  const blanks = (text) => text.match(/{\w+}/g)?.sort();

  assert.deepEqual(new Set(Object.keys(spanish)), new Set(texts));
  texts.forEach((text) => assert.deepEqual(blanks(spanish[text]), blanks(text), text));
});
