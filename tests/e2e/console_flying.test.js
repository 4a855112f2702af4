// The console over a simulated fleet: asking, commanding, replaying, and editing a policy.
import assert from "node:assert/strict";
import fs from "node:fs";
import { beforeEach, describe, it } from "node:test";

import * as browser from "./support/browser.js";
import { shareServer } from "./support/fixtures.js";
import { startStack, waitFor } from "./support/stack.js";

const { assertAccessible, NARROW, openPage, press, pressAndConfirm, screenshot, sectionOf } =
  browser;

const SURVEY = [1, 2, 3, 4, 23, 24];

const ALL_TO_ONE = `return function(vehicles, points)
  local route = {}
  for _, point in ipairs(points) do
    route[#route + 1] = point.id
  end
  return { [vehicles[1].id] = route }
end
`;

function typeScript(page, text) {
  return page
    .locator(".CodeMirror")
    .evaluate((element, text) => element.CodeMirror.setValue(text), text);
}

/** Sends the request form for one vehicle, and returns the new mission's id. */
async function sendFor(page, vehicle) {
  await page.getByLabel("Vehicle ids").fill(vehicle);
  const [reply] = await Promise.all([page.waitForResponse(/\/mission$/), press(page, "Send")]);
  const { missionId } = await reply.json();
  if (missionId) {
    await page.locator(`#notices a[href$="/${missionId}"]`).waitFor();
  }
  return missionId;
}

async function requestSurvey(page) {
  await page.getByLabel("Protocol").selectOption("survey");
  await page.getByText("at a stated overlap").waitFor();
  await page.getByLabel("Area: Roof").check();
  await press(page, "Preview");
  await page.locator(".plan li", { hasText: "Roof" }).first().waitFor();
  await assertAccessible(page, "a survey's form");
  await screenshot(page, "preview-area");
  return sendFor(page, "1");
}

async function requestTransect(page) {
  const form = sectionOf(page, "New mission");
  const problem = form.locator("form > .problem");
  await page.getByLabel("Protocol").selectOption("transect");
  await press(page, "Paths");
  await page.getByLabel("Places along").fill("8 9");
  await browser.clickMap(page, 0.5, 0.4);
  assert.match(await page.getByLabel("Places along").inputValue(), /^8 9 \S+$/);

  await form.getByLabel("magnitude").fill("ozone");
  await press(page, "Preview");
  await problem.getByText("ozone").waitFor();
  const refusal = await problem.textContent();
  await sendFor(page, "");
  await problem.getByText(refusal).waitFor();
  await form.getByLabel("magnitude").fill("all");
  return sendFor(page, "2");
}

async function requestProfile(page) {
  await page.getByLabel("Protocol").selectOption("profile");
  await sectionOf(page, "New mission").getByLabel("magnitude").fill("all");
  await page.getByLabel("high (m)").fill("25");
  await page.getByLabel("Point ids").fill("6");
  return sendFor(page, "3");
}

async function checkShots(page, { shotCount }) {
  const shots = sectionOf(page, "Shots");
  const save = () => press(shots, "OpenDroneMap (geo.txt)");
  await shots
    .locator("tbody tr")
    .nth(shotCount - 1)
    .waitFor();
  await shots.getByLabel("First file").fill("no-number");
  await save();
  await shots.getByRole("alert").waitFor();
  await shots.getByLabel("First file").fill("DSC00042.JPG");
  const [download] = await Promise.all([page.waitForEvent("download"), save()]);
  const lines = fs
    .readFileSync(await download.path(), "utf8")
    .trim()
    .split("\n");
  assert.equal(lines.length, 1 + shotCount);
  assert.match(lines[1], /^DSC00042\.JPG /);
  await screenshot(page, "shots");
}

async function checkTrack(page, { measurementCount }) {
  await page.getByText(`Readings: ${measurementCount}`).waitFor();
  await page.locator(".ramp", { hasText: "irradiance, W/m²" }).waitFor();
  await screenshot(page, "track");
  await page.getByLabel("Magnitude").selectOption({ label: "temperature, °C" });
  await page.locator(".ramp", { hasText: "temperature, °C" }).waitFor();
  assert.ok(Number(await page.locator(".ramp span").last().textContent()) < 60);
  await page.locator("summary", { hasText: "protocols/transect" }).click();
  await page
    .getByRole("group", { name: "protocols/transect.lua" })
    .getByText("fly_along")
    .waitFor();
  await page.locator(".terms div", { hasText: /^magnitudeall$/ }).waitFor();
  assert.equal(await page.locator(".profile").count(), 0);
  await assertAccessible(page, "a track");
}

/** The error of the first `count` estimates among these replies whose true sky was also loaded. */
function errorOf(replies, count) {
  const skies = replies.filter((reply) => !("ahead" in reply));
  const pairs = [...new Map(skies.map((sky) => [sky.time, sky])).values()]
    .slice(0, count)
    .flatMap((sky) => {
      const field = replies.find((reply) => "ahead" in reply && reply.time === sky.time);
      return sky.points.map(({ value }, index) => [value, field.points[index].value]);
    });
  const mean = pairs.reduce((sum, [truth]) => sum + truth, 0) / pairs.length;
  return (
    Math.hypot(...pairs.map(([truth, estimate]) => estimate - truth)) /
    Math.hypot(...pairs.map(([truth]) => truth - mean))
  );
}

describe("the console of a fleet", () => {
  browser.shareBrowser();
  const server = shareServer(() => startStack("sim", ["--vehicles", "3", "--speed", "20"]));
  let stack;
  beforeEach(async () => (stack = await server.get()));

  const drones = async () => (await stack.get("/drone")).drones;
  const waitForFleet = (what, holds) => waitFor(what, async () => (await drones()).every(holds));
  const waitUntilReady = () =>
    waitForFleet("the fleet to be ready", (drone) => drone.online && !drone.hindrance);

  /** The id of a finished mission over the points of SURVEY. It is flown if there is none yet. */
  async function flownSurvey() {
    const { missions } = await stack.get("/mission?state=done");
    const flown = missions.find(({ measuredCount }) => measuredCount === SURVEY.length);
    await waitUntilReady();
    const { missionId } = flown ?? (await stack.post("/mission", SURVEY));
    await stack.waitForMission(missionId, "done");
    return missionId;
  }

  it("selects points by click and by area, previews the plan, and sends it", async (t) => {
    stack = await server.getUnused();
    await waitUntilReady();
    const page = await openPage(t, stack.url);
    const input = page.getByLabel("Point ids");
    await page.getByText("LANDED").nth(2).waitFor();

    await input.fill("999");
    await press(page, "Send");
    await page.getByText("the site has no point 999").waitFor();
    await press(page, "Clear");

    const { x, y, width, height } = await page.locator(".map").boundingBox();
    await press(page, "Select an area");
    await page.mouse.move(x + 100, y + 10);
    await page.mouse.down();
    await page.mouse.move(x + width - 10, y + height - 10, { steps: 3 });
    await page.mouse.up();
    await waitFor("the area's points", async () => /^\d+-\d+/.test(await input.inputValue()));
    await press(page, "Clear");

    // A tooltip lingers as it fades, so only the cursor's style says that this is a point.
    let step = 0;
    do {
      assert.ok(++step < 200, "no point is on the map");
      await page.mouse.move(x + width / 2 + 15 * (step % 14), y + height / 3 + step);
    } while (!(await page.locator(".over-point").isVisible()));
    const pointed = /^Point (\d+)/.exec(await page.locator(".leaflet-tooltip").textContent())[1];
    await page.mouse.down();
    await page.mouse.up();
    await waitFor("the point's id", async () => (await input.inputValue()) === pointed);

    await input.fill("1-4 23 24");
    await press(page, "Preview");
    await page.getByText(/Measured in about .*\d s, over/).waitFor();
    assert.deepEqual((await stack.get("/mission")).missions, []);
    await screenshot(page, "preview");
    await page.getByText("Options").click();
    await page.getByLabel("Priority").fill("1");
    // The flight may be over before a busy browser answers.
    await Promise.all([
      input.press("Enter"),
      waitFor("routes", async () =>
        (await drones()).some(({ route, plan }) => route?.length && plan?.length),
      ),
    ]);
    await waitFor(
      "the options to be forgotten",
      async () => !(await page.getByLabel("Priority").inputValue()),
    );
    await page.locator(".legend .ramp", { hasText: "irradiance, W/m²" }).waitFor();
    // On a busy machine the vehicle misses slots, and its link gets a warning sign.
    await page.locator("#card-1", { hasText: /Link[\s⚠]*\d+\s%/ }).waitFor();
    const { points } = await stack.waitForMission(1, "done");
    assert.deepEqual(
      points.map(({ pointId }) => pointId),
      SURVEY,
    );
  });

  it("replays a mission with its map and charts at one cursor, and exports it", async (t) => {
    const missionId = await flownSurvey();
    const page = await openPage(t, `${stack.url}#/missions/${missionId}`);
    const height = page.locator(".chart", { hasText: "Height (m)" }).locator(".readout b").first();
    const place = () => page.locator(".vehicle-1").evaluate(({ style }) => style.transform);
    await height.waitFor();
    assert.deepEqual(await page.locator(".chart h3").allTextContents(), [
      "irradiance (W/m²)",
      "Height (m)",
      "Speed (m/s)",
      "Battery (%)",
      "Roll (°)",
      "Pitch (°)",
      "Yaw (°)",
    ]);
    assert.equal(await page.locator(".lane").count(), 3);
    const onPad = await place();

    await sectionOf(page, "Measurements")
      .getByRole("row")
      .filter({ has: page.getByRole("cell", { name: "1", exact: true }) })
      .getByRole("button")
      .first()
      .click();
    assert.ok(Math.abs(Number(await height.textContent()) - 40) < 1);
    assert.notEqual(await place(), onPad);

    const scrubber = page.getByRole("slider");
    await scrubber.press("Home");
    await page.getByLabel("Replay speed").selectOption("100");
    await press(page, "Replay");
    await waitFor("the replay to end", async () => (await scrubber.inputValue()) === "1000");

    await page.locator(".plot").first().scrollIntoViewIfNeeded();
    const plot = await page.locator(".plot").first().boundingBox();
    const detail = page.waitForRequest(/telemetry.*start=\d+&end=\d+/);
    await page.mouse.move(plot.x + 200, plot.y + 30);
    await page.mouse.down();
    await page.mouse.move(plot.x + 300, plot.y + 30, { steps: 3 });
    await page.mouse.up();
    await detail;

    const { telemetry } = await stack.get(`/telemetry/mission/${missionId}?points=5&spaced`);
    const times = telemetry.filter(({ droneId }) => droneId === 1).map(({ time }) => time);
    assert.equal(times.length, 5);
    assert.ok(Math.abs(times[2] - (times[0] + times[4]) / 2) < 5000);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Measurements (CSV)" }).click(),
    ]);
    assert.equal(
      fs
        .readFileSync(await download.path(), "utf8")
        .trim()
        .split("\n").length,
      1 + SURVEY.length,
    );
  });

  it("requests a path, a profile and a survey, and shows what each brought back", async (t) => {
    await waitUntilReady();
    const { latitude, longitude } = await stack.get("/point/4");
    await stack.post("/area", { name: "Roof", latitude, longitude, radius: 20 });
    const page = await openPage(t, stack.url);
    const isMeasured = async (id) => {
      const mission = await stack.get(`/mission/${id}`);
      return mission.measuredAt && mission;
    };
    /** The three missions fly at once, so that the test waits for only one flight. */
    async function show(missionId) {
      const mission = await waitFor("the results", () => isMeasured(missionId));
      await page.goto(`${stack.url}#/missions/${missionId}`);
      return mission;
    }

    await page.getByText("Options").click();
    const ids = [
      await requestSurvey(page),
      await requestTransect(page),
      await requestProfile(page),
    ];
    await checkShots(page, await show(ids[0]));
    await checkTrack(page, await show(ids[1]));
    await show(ids[2]);
    await page.getByRole("img", { name: "temperature (°C) against height" }).waitFor();
    assert.equal(await page.locator(".profile polyline").count(), 2);
    await screenshot(page, "profile");
  });

  it("shows each vehicle's equipment, and who needs an upgrade or scripts", async (t) => {
    const page = await openPage(t, `${stack.url}#/fleet`);
    await page
      .locator("#equipment-1", { hasText: /irradiance \(W\/m²\).*Camera on a gimbal/ })
      .waitFor();
    await page.route(/\/drone\?/, async (route) => {
      const json = await stack.get("/drone");
      json.drones[1].needsUpgrade = true;
      json.drones[2].awaitsScripts = true;
      await route.fulfill({ json });
    });
    await page.locator("#equipment-2", { hasText: "needs an upgrade" }).waitFor();
    await page.locator("#equipment-3", { hasText: "waits for scripts" }).waitFor();
    await page.unrouteAll({ behavior: "wait" });
  });

  it("marks a script's error, tries a draft, saves it and goes back", async (t) => {
    const page = await openPage(t, `${stack.url}#/scripts/assign/nearest`);
    const saved = async () => (await stack.get("/script/assign/nearest")).text;
    const shipped = await saved();

    await typeScript(page, "local a = 1\nlocal b = = 2\n");
    await page.getByRole("button", { name: "Go to line 2" }).waitFor();
    await page.locator(".fault", { hasText: "unexpected symbol" }).waitFor();

    await typeScript(page, ALL_TO_ONE);
    await page.getByText("No errors found").waitFor();
    await press(page, "Try the draft");
    await page.locator(".side-by-side .badge", { hasText: "later" }).waitFor();
    assert.equal(await page.locator(".side-by-side .map").count(), 2);
    assert.equal(await saved(), shipped);
    await screenshot(page, "trial");

    await press(page, "Save");
    await waitFor("the save", async () => (await saved()) === ALL_TO_ONE);
    await page.getByRole("button", { name: /^Open: 1 / }).waitFor();
    await press(page, "Open: As shipped");
    await press(page, "Save");
    await waitFor("the earlier version", async () => (await saved()) === shipped);
  });

  it("starts a protocol from the template, and dry-runs it unsaved", async (t) => {
    const page = await openPage(t, `${stack.url}#/scripts`);
    const dryRun = sectionOf(page, "Dry run");

    await page.getByLabel("New protocol").fill("mine");
    await page.keyboard.press("Enter");
    await dryRun.getByLabel(/^count/i).fill("3");
    await press(dryRun, "Fly the draft");
    await dryRun.getByText("Readings (6)").waitFor();
    assert.equal(await dryRun.locator(".chart").count(), 3);
    await dryRun.getByRole("cell", { name: "Sample point" }).waitFor();
    await dryRun.getByRole("cell", { name: "6 s", exact: true }).first().waitFor();
    await assertAccessible(page, "a dry run");
    await screenshot(page, "dry-run");

    const template = await page.locator(".CodeMirror").evaluate((it) => it.CodeMirror.getValue());
    const straying = "print('<b>') flight.fly_to(flight.offset(order.target, 30, 0))";
    await typeScript(page, template.replace("flight.go_to(order)", `$& ${straying}`));
    await press(dryRun, "Fly the draft");
    await dryRun.getByRole("button", { name: "Go to line 17" }).waitFor();
    await dryRun.getByRole("cell", { name: "<b>" }).waitFor();
    await page.locator(".fault", { hasText: "space" }).waitFor();
    assert.equal((await stack.request("GET", "/script/protocols/mine")).status, 404);
  });

  it("starts a watch, shows the true sky with the running error, and replays the watch", async (t) => {
    await waitUntilReady();
    const page = await openPage(t, stack.url);
    const truth = page.locator(".map.truth");
    await page.getByRole("button", { name: "True sky", pressed: false }).waitFor();
    const [reply] = await Promise.all([
      page.waitForResponse(/\/mission$/),
      press(page, "Start watching"),
    ]);
    const { missionId } = await reply.json();
    const row = page.locator(`#live-mission-${missionId}`);
    await row.getByText(/Watch of irradiance · readings: [1-9]/).waitFor();
    assert.equal(await row.locator("progress").count(), 0);
    assert.ok(await page.getByRole("button", { name: "Start watching" }).isDisabled());

    // The watch has opened the true sky, which stays closed once the user has closed it.
    await truth.waitFor();
    await page.getByRole("button", { name: "True sky", pressed: true }).click();
    await page.waitForResponse(/\/field\?/);
    await page.waitForResponse(/\/field\?/);
    assert.equal(await truth.count(), 0);

    const replies = [];
    const record = (each) => /\/(field|sky)\?/.test(each.url()) && replies.push(each.json());
    const note = truth.locator(".field-note", { has: page.locator(".score") });
    page.on("response", record);
    await press(page, "True sky");
    const [, count, error] = /compared: (\d+)Score: ([\d.,]+) /.exec(await note.textContent());
    page.off("response", record);
    const expected = errorOf(await Promise.all(replies), Number(count));
    assert.ok(Math.abs(error.replace(",", "") - expected) < 0.006, `${error}, not ${expected}`);
    const times = (await Promise.all(replies)).map(({ time }) => time);
    assert.ok(Math.max(...times) - Math.min(...times) >= 120_000, "it was scored too soon");
    await assertAccessible(page, "the true sky");
    await screenshot(page, "true-sky");

    await stack.post(`/mission/${missionId}/abort`);
    await page.goto(`${stack.url}#/missions/${missionId}`);
    await page.getByText("Estimate as known at").waitFor();
    assert.doesNotMatch(await page.locator("main").textContent(), /of \d+ measured|Not measured/);
    await screenshot(page, "watch");
  });

  it("starts a model from the template, and compares the draft in a sky trial", async (t) => {
    const page = await openPage(t, `${stack.url}#/scripts`);
    const trial = sectionOf(page, "Sky trial");

    await page.getByLabel("New model").fill("mine");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "models/mine.lua" }).waitFor();
    await page.getByText("No errors found").waitFor();
    await trial.getByLabel("Vehicles").fill("2");
    await trial.getByLabel("Minutes").fill("4");
    const [reply] = await Promise.all([page.waitForResponse(/\/trial$/), press(trial, "Compare")]);
    const { results } = await reply.json();
    const draft = results.find(({ model }) => model === "mine-draft");
    const cellsOf = (name) => trial.getByRole("row", { name }).getByRole("cell");
    assert.equal(await cellsOf("mine-draft").nth(2).textContent(), draft.errorNow.toFixed(2));
    assert.equal(await cellsOf("constant (baseline)").nth(2).textContent(), "1.00");
    await assertAccessible(page, "a sky trial");
    await screenshot(page, "sky-trial");

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      trial.getByRole("link", { name: "Download CSV" }).click(),
    ]);
    const lines = fs
      .readFileSync(await download.path(), "utf8")
      .trim()
      .split(/\r?\n/);
    const [{ time, errorNow }] = draft.series;
    const errors = results.flatMap(({ series }) =>
      series.flatMap((each) => [each.errorNow, each.errorAhead ?? []].flat()),
    );
    assert.equal(lines.length, 1 + errors.length);
    assert.ok(lines.some((line) => line.startsWith(`watch,mine-draft,${time},0,${errorNow},`)));

    await press(page, "Save");
    await page.locator(".script-list a", { hasText: /^mineyours$/ }).waitFor();
    assert.match((await stack.get("/script/models/mine")).text, /kriging/);

    await page.evaluate(() =>
      document
        .querySelector(".CodeMirror")
        .CodeMirror.setValue("return function() print('<b>hi') error('no') end"),
    );
    await press(trial, "Compare");
    await trial.getByText("watch · mine-draft: mine-draft.lua").waitFor();
    await trial.getByRole("cell", { name: "kriging", exact: true }).waitFor();
    await trial.getByRole("cell", { name: "<b>hi" }).first().waitFor();
  });

  it("says when the connection is lost, and recovers by itself", async (t) => {
    const page = await openPage(t, stack.url);
    const banner = page.getByText("The connection is lost");
    await page.getByText("LANDED").nth(2).waitFor();

    await page.context().setOffline(true);
    await banner.waitFor();
    await page.locator(".card.stale").nth(2).waitFor();
    await stack.crash("fcgi");
    await stack.waitUntilHealthy();
    const { missionId } = await stack.post("/mission", { points: [6], name: "Meanwhile" });
    await page.context().setOffline(false);
    await banner.waitFor({ state: "detached" });
    await page.locator(`#live-mission-${missionId}`, { hasText: "1 of 1 measured" }).waitFor();
    await page.locator(".card:not(.stale)").nth(2).waitFor();
  });

  const LOOKS = {
    "wide and light, in English": {},
    "narrow and dark, in Spanish": {
      viewport: NARROW,
      colorScheme: "dark",
      locale: "es-ES",
      hasTouch: true,
    },
  };
  const VIEWS = {
    live: ".card",
    missions: "tbody tr",
    "missions/ID": ".readout b",
    site: ".parts li",
    scripts: ".CodeMirror-line",
    fleet: "tbody tr",
  };
  for (const [look, options] of Object.entries(LOOKS)) {
    it(`passes the accessibility checks when ${look}`, async (t) => {
      const missionId = await flownSurvey();
      // An aborted mission puts another colour of badge into the lists.
      const aborted = await stack.post("/mission", [1]);
      await stack.post(`/mission/${aborted.missionId}/abort`);
      const page = await openPage(t, stack.url, options);
      await page.getByRole("link", { name: options.locale ? "Misiones" : "Missions" }).waitFor();
      for (const [view, sign] of Object.entries(VIEWS)) {
        await page.goto(`${stack.url}#/${view.replace("ID", missionId)}`);
        await page
          .locator(`.view.${view.split("/")[0]} ${sign}`)
          .first()
          .waitFor();
        await screenshot(page, `${view.replace("/ID", "-1")}-${look.split(" ")[0]}`);
        await assertAccessible(page, view);
      }
    });
  }

  it("offers the commands of each flying mission, which act on that mission alone", async (t) => {
    await waitUntilReady();
    const page = await openPage(t, stack.url);
    const bar = page.locator("#commands");
    const ask = async (request) =>
      (await stack.post("/mission", { every: 1, ...request })).missionId;
    // The first item of each mission has the same id.
    const first = await ask({ protocol: "transect", paths: [[1, 6]], vehicles: [1] });
    const second = await ask({ protocol: "transect", paths: [[25, 30]], vehicles: [2] });
    await page.locator("#card-1", { hasText: `Mission ${first} · Path 1` }).waitFor();
    await page.locator("#card-2", { hasText: `Mission ${second} · Path 1` }).waitFor();
    await screenshot(page, "two-missions");

    await press(page.locator(`#live-mission-${first}`), `Pause: Mission ${first}`);
    await page.locator(`#live-mission-${first} .badge.paused`).waitFor();
    assert.equal((await stack.get(`/mission/${second}`)).paused, false);
    await press(bar, `Abort: Mission ${second}`);
    await press(page.getByRole("alertdialog"), "Abort");
    await stack.waitForMission(second, "aborted");
    assert.equal((await stack.get(`/mission/${first}`)).state, "running");
    await press(bar, `Abort: Mission ${first}`);
    await press(page.getByRole("alertdialog"), "Abort");
    await stack.waitForMission(first, "aborted");
  });

  it("commands a mission and the fleet from any view, and asks before what is risky", async (t) => {
    stack = await server.getUnused(); // with full batteries, and nobody on the way home
    await waitUntilReady();
    const page = await openPage(t, `${stack.url}#/fleet`);
    t.after(server.stop); // vehicle 1 ends up away from its pad
    const { missionId } = await stack.post("/mission", {
      points: [5, 12, 18],
      dwell: 600,
      every: 1,
    });
    await waitForFleet("all to be at their points", ({ mode }) => mode === "MEASURING");

    await press(page, "Land: All vehicles");
    await page.keyboard.press("Escape");
    await press(page, `Pause: Mission ${missionId}`);
    await waitFor("the pause", async () => (await stack.get(`/mission/${missionId}`)).paused);
    await press(page, `Resume: Mission ${missionId}`);
    await waitFor("it to go on", async () => !(await stack.get(`/mission/${missionId}`)).paused);
    assert.ok((await drones()).every(({ service }) => service === "released"));

    // The hold comes before the abort, or the vehicles would fly home while the test clicks.
    await press(page, "Hold: All vehicles");
    await page.getByText("3 held").waitFor();
    await waitForFleet("the hold", ({ service, landed }) => service === "held" && !landed);
    await pressAndConfirm(page, `Abort: Mission ${missionId}`, "Abort");
    await stack.waitForMission(missionId, "aborted");
    await page.getByRole("link", { name: "Live" }).click();
    await pressAndConfirm(page, "Land: Vehicle 1", "Land");
    await waitFor("it to land", async () => (await drones())[0].landed);
    await press(page, "Recall: All vehicles");
    await waitForFleet("all to be home", ({ landed }) => landed);
    await pressAndConfirm(page, "Release: All vehicles", "Release");
    await waitForFleet("the release", ({ service }) => service === "released");
  });
});
