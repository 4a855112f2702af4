// What the console paints of the field, pixel by pixel, on a server that has only fixed sensors.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { beforeEach, describe, it } from "node:test";
import mqtt from "mqtt";

import * as browser from "./support/browser.js";
import { shareServer, startOwn } from "./support/fixtures.js";
import { startStack, waitFor } from "./support/stack.js";

const { assertAccessible, NARROW, openPage, screenshot } = browser;

// Two sensors stand at the southern corners, and the north of the site is far from both.
const SOUTH_WEST = { latitude: 37, longitude: -2.02 };
const SOUTH_EAST = { latitude: 37, longitude: -2 };
const NORTH_EAST = { latitude: 37.02, longitude: -2 };
const SHADE = 300;
const SUN = 900;

/** The shade lay in the east ten minutes ago, and lies in the west now. */
async function addSensors(stack) {
  const places = [SOUTH_WEST, SOUTH_EAST, NORTH_EAST];
  await stack.post("/point/import", `lat,lon\n${places.map(Object.values).join("\n")}`);
  await stack.post("/mission", { missionId: 1 });
  await stack.post("/sensor", { sensorId: 1, ...SOUTH_WEST });
  await stack.post("/sensor", { sensorId: 2, ...SOUTH_EAST });
  await stack.post("/task", { taskId: 1, missionId: 1, sensorIds: [1, 2] });
  await publishMinute(stack, Date.now() - 600_000, [SUN, SHADE], [20, 24]);
}

async function publish(stack, messages) {
  const client = await mqtt.connectAsync(stack.mqttUrl);
  const expected = (await stack.ingested()) + messages.length;
  for (const [stream, sample] of messages) {
    client.publish(`d112/telemetry/${stream}`, JSON.stringify(sample), { qos: 1 });
  }
  await stack.waitForIngested(expected);
  await client.endAsync();
}

function publishMinute(stack, end, irradiances, temperatures = []) {
  const messages = [];
  for (let step = 0; step < 12; step++) {
    for (const [index, irradiance] of irradiances.entries()) {
      const values = [
        { magnitude: "irradiance", value: irradiance + ((step * 7) % 11), unit: "W/m2" },
        { magnitude: "temperature", value: temperatures[index] + step / 100, unit: "degC" },
      ].filter(({ value }) => !Number.isNaN(value));
      messages.push([`mission/1/task/1/sensor/${index + 1}`, { time: end - 5000 * step, values }]);
    }
  }
  return publish(stack, messages);
}

/**
 * What the estimate's canvas has at the centre of a cell: the value that its colour has on the
 * legend, its opacity, and its place in the window. Nothing while the canvas is blank.
 */
function paintedAt(page, { rows, columns }, row, column) {
  const shares = [(column + 0.5) / columns, 1 - (row + 0.5) / rows];
  return page.evaluate(([across, down]) => {
    const canvas = document.querySelector(".leaflet-canvas-380-pane canvas");
    const ramp = document.querySelector(".ramp");
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const first = data.findIndex((byte, index) => index % 4 === 3 && byte > 0) >> 2;
    const last = data.findLastIndex((byte, index) => index % 4 === 3 && byte > 0) >> 2;
    if (first < 0 || !ramp) {
      return undefined;
    }
    const between = (from, to, share) => Math.round(from + share * (to - from));
    const x = between(first % width, last % width, across);
    const y = between(Math.floor(first / width), Math.floor(last / width), down);
    const pixel = data.subarray(4 * (y * width + x));

    const strip = new OffscreenCanvas(256, 1).getContext("2d");
    strip.fillStyle = strip.createLinearGradient(0, 0, 256, 0);
    const stops = ramp.style.getPropertyValue("--ramp").match(/rgb\(.*?\)/g);
    stops.forEach((stop, index) => strip.fillStyle.addColorStop(index / (stops.length - 1), stop));
    strip.fillRect(0, 0, 256, 1);
    const shades = strip.getImageData(0, 0, 256, 1).data;
    const misses = Array.from({ length: 256 }, (_, shade) =>
      Math.hypot(...[0, 1, 2].map((channel) => shades[4 * shade + channel] - pixel[channel])),
    );
    const [least, , most] = [...ramp.children].map((end) => +end.textContent.replace(",", ""));
    const box = canvas.getBoundingClientRect();
    return {
      value: least + ((most - least) * misses.indexOf(Math.min(...misses))) / 255,
      opacity: pixel[3] / 255,
      x: box.x + x,
      y: box.y + y,
    };
  }, shares);
}

/** Answers the page's next question about the field, and leaves the later ones waiting. */
async function holdAfterNext(page, pattern) {
  let resolve;
  const next = new Promise((settle) => (resolve = settle));
  const held = [];
  let isAnswered = false;
  await page.route(/\/field\?/, async (route) => {
    if (isAnswered) {
      held.push(route);
      return;
    }
    const response = await route.fetch();
    isAnswered = pattern.test(route.request().url());
    await route.fulfill({ response });
    if (isAnswered) {
      resolve(await response.json());
    }
  });
  return { next, held };
}

/** Waits until the colours along the southern edge stand for the values of this reply. */
function waitUntilPainted(page, { grid }) {
  return waitFor("the colours to match the values", async () => {
    for (const column of [1, grid.columns >> 1, grid.columns - 2]) {
      const painted = await paintedAt(page, grid, 1, column);
      if (!(Math.abs(painted?.value - grid.values[grid.columns + column]) < 25)) {
        return false;
      }
    }
    return true;
  });
}

describe("the field in the console", () => {
  browser.shareBrowser();
  const server = shareServer(() => startStack("up", ["--no-ground"]));
  let stack;
  beforeEach(async () => {
    stack = await server.get();
    if ((await stack.get("/site")).pointCount === 0) {
      await addSensors(stack);
    }
  });

  it("says that the estimate is stale, in Spanish on a phone too", async (t) => {
    const look = { viewport: NARROW, colorScheme: "dark", locale: "es-ES", hasTouch: true };
    const page = await openPage(t, stack.url, look);
    // The other tests publish only irradiance, so the temperature is always ten minutes old.
    await page.getByLabel("Magnitud").selectOption("temperature");
    await page.getByText("La estimación está desfasada").waitFor();
    await page.getByText(/La última lectura es de hace 1\d\smin/).waitFor();
    await page.locator(".map").tap();
    await page.getByText(/^aprox\. 2[\d,]+ ± [\d,]+ °C, estimado$/).waitFor();
    await assertAccessible(page, "a stale field");
    await screenshot(page, "field-narrow");
  });

  it("says why the map is empty when the readings are far from the site", async (t) => {
    const other = await startOwn(t, "up", ["--no-ground", "--auto-register"]);
    await other.post("/point", { latitude: 37, longitude: -2 });
    await other.publishAndWait(
      "d112/telemetry/mission/1/task/1/sensor/1",
      JSON.stringify({
        time: Date.now(),
        position: { latitude: 41, longitude: -2 },
        values: [{ magnitude: "irradiance", value: 600, unit: "W/m2" }],
      }),
    );
    const page = await openPage(t, other.url);
    await page.getByText("Readings over 10 km from the site are left out").waitFor();
  });

  it("paints the estimate's values, fainter where they are less sure", async (t) => {
    const page = await openPage(t, stack.url);
    await page.getByText("Estimate at").waitFor();
    await publishMinute(stack, Date.now(), [SHADE, SUN]);
    await page.locator(".key.fixed").waitFor();
    await page.getByText("The estimate is stale").waitFor({ state: "detached" });
    const field = await (await holdAfterNext(page, /./)).next;
    const { grid } = field;
    const cell = grid.columns + 1;

    assert.ok(grid.values[cell] + 200 < grid.values[2 * grid.columns - 2]);
    await waitUntilPainted(page, field);
    const near = await paintedAt(page, grid, 1, 1);
    const far = await paintedAt(page, grid, grid.rows - 2, 1);
    assert.ok(near.opacity > far.opacity + 0.2, `${near.opacity} and ${far.opacity}`);

    await page.mouse.move(near.x, near.y);
    const text = await page.getByText(/W\/m², estimated$/).textContent();
    const [, value, sd] = /^about (\d+) ± (\d+)/.exec(text).map(Number);
    assert.ok(Math.abs(value - grid.values[cell]) < 10 && Math.abs(sd - grid.sds[cell]) < 10, text);
    assert.equal(await page.getByRole("button", { name: "True sky" }).count(), 0);
    await screenshot(page, "field");
  });

  it("calls a forecast a forecast, and drops the answer to an earlier question", async (t) => {
    const page = await openPage(t, stack.url);
    const { next, held } = await holdAfterNext(page, /ahead=300/);
    await page.getByLabel("Look ahead").press("End");
    await waitUntilPainted(page, await next);
    await page.getByText(/^Forecast for .*, 300 s ahead$/).waitFor();

    await waitFor("the next question", () => held.length > 0);
    await page.getByLabel("Magnitude").selectOption("temperature");
    assert.equal(held.length, 1);
    await held[0].continue();
    await waitFor("the new question", () => held.length > 1);
    assert.equal(await page.locator(".ramp").count(), 0);
    await held[1].continue();
    await page.locator(".ramp", { hasText: "temperature, °C" }).waitFor();
  });

  it("replays what was known at the cursor, and nothing later", async (t) => {
    await publishMinute(stack, Date.now(), [SHADE, SUN]);
    const page = await openPage(t, `${stack.url}#/missions/1`);
    const title = page.getByText("Estimate as known at");
    await title.waitFor();
    const held = [];
    let isHolding = true;
    await page.route(/\/field\?/, (route) => (isHolding ? held.push(route) : route.continue()));

    await page.getByRole("slider").fill("80");
    assert.equal(await title.count(), 0);
    const { readings } = await stack.get("/telemetry/mission/1");
    const times = readings.map(({ time }) => time);
    const cursor = Math.floor(
      Math.min(...times) + 0.08 * (Math.max(...times) - Math.min(...times)),
    );
    const known = await stack.get(`/field?magnitude=irradiance&time=${cursor}&grid=`);
    await waitFor("the later field to go", async () => !(await paintedAt(page, known.grid, 1, 1)));

    isHolding = false;
    await Promise.all(held.map((route) => route.continue()));
    assert.ok(known.points[0].value > known.points[1].value + 200);
    await waitUntilPainted(page, known);
  });

  it("lists the forecast at each point, without a column for measurements", async (t) => {
    const page = await openPage(t, stack.url);
    const { next } = await holdAfterNext(page, /ahead=300/);
    await page.getByLabel("Look ahead").press("End");
    const [{ value }] = (await next).points;
    const table = browser.sectionOf(page, "Points");
    await table.getByRole("columnheader", { name: "Forecast" }).waitFor();
    assert.deepEqual(await table.locator("th").allTextContents(), ["Point", "Forecast"]);
    assert.ok(Math.abs(parseFloat(await table.locator("td").nth(1).textContent()) - value) <= 1);
  });

  it("replays a mission whose sensor has another unit, in the live view's colours", async (t) => {
    await stack.post("/mission", { missionId: 2 });
    await stack.post("/sensor", { sensorId: 3, ...NORTH_EAST });
    await stack.post("/task", { taskId: 2, missionId: 2, sensorIds: [3] });
    const values = [{ magnitude: "irradiance", value: 0.6, unit: "kW/m2" }];
    await publish(stack, [["mission/2/task/2/sensor/3", { time: Date.now() - 590_000, values }]]);
    const page = await openPage(t, `${stack.url}#/missions/2`);
    await page.getByText("Estimate as known at").waitFor();
    await page.locator(".ramp", { hasText: /^0irradiance, W\/m²/ }).waitFor();
  });

  it("marks a sensor that is left out, and does not paint it as a value", async (t) => {
    const model = path.join(stack.data, "lua", "models", "kriging.lua");
    fs.mkdirSync(path.dirname(model), { recursive: true });
    fs.writeFileSync(
      model,
      `return function(_, targets)
        local ones = targets.time * 0 + 1
        return { values = 500 * ones, deviations = ones, sensors_left_out = { 1, 2 } }
      end`,
    );
    t.after(() => fs.rmSync(model));
    await publishMinute(stack, Date.now(), [SHADE, SUN]);
    const page = await openPage(t, stack.url);
    await page.getByText("Sensors left out as faulty: 1, 2").waitFor();
    const { grid } = await stack.get("/field?grid=");
    const { x, y } = await waitFor("the paint", () => paintedAt(page, grid, 0, 0));
    await page.mouse.move(x, y);
    await page.getByText(/by sensor 1 · left out as faulty$/).waitFor();
    const hasShade = await page.locator(".leaflet-canvas-435-pane canvas").evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      // The colour of shade has more blue than red, unlike the paper and the red outline.
      return data.some((red, at) => at % 4 === 0 && data[at + 3] > 200 && red + 20 < data[at + 2]);
    });
    assert.equal(hasShade, false);
  });

  it("shows the estimator's health, and edits its models, without a ground", async (t) => {
    const page = await openPage(t, `${stack.url}#/fleet`);
    await page.locator(".card", { hasText: /^Estimator of the fieldworking/ }).waitFor();
    await page.getByRole("link", { name: "Scripts" }).click();
    await page.getByRole("heading", { name: "models/kriging.lua" }).waitFor();
    await page.getByText("No errors found").waitFor();
    const kinds = await page.locator(".script-list h2").allTextContents();
    assert.deepEqual(kinds, ["Models of the field", "Libraries"]);
  });

  it("says when the model has failed, and when the estimator is down", async (t) => {
    const page = await openPage(t, stack.url);
    const folder = path.join(stack.data, "lua", "models");
    t.after(server.stop);
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, "kriging.lua"), 'return function() error("<b>no") end');
    await page.getByText(/The model has failed.*<b>no/).waitFor();

    const { grid } = await stack.get("/field?grid=");
    const socket = path.join(stack.data, "run", "field.sock");
    fs.renameSync(socket, `${socket}.away`);
    await page.getByText("There is no estimate").waitFor();
    await waitFor("the paint to go", async () => !(await paintedAt(page, grid, 1, 1)));
    fs.renameSync(`${socket}.away`, socket);
    await page.getByText("Estimate at").waitFor();
  });
});
