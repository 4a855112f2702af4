// Shapes that an autopilot cannot store, and exports as a GIS and QGroundControl read them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, beforeEach, describe, it, test } from "node:test";

import { openPage, screenshot } from "./support/browser.js";
import { waitForVehicle } from "./support/controller.js";
import { writeModel } from "./support/elevation_models.js";
import { metresBetween } from "./support/flight.js";
import { clearSite } from "./support/site.js";
import { MODE, needsArducopter, startSitl } from "./support/sitl.js";
import { checkout, run, startStack, temporaryFolder, waitFor } from "./support/stack.js";

/** Metres from the first point of the simulator's field. */
const at = (north, east) => ({
  latitude: Number((37.095 + north / 110_979).toFixed(7)),
  longitude: Number((-2.36 + east / 88_901).toFixed(7)),
});
const clockwiseBox = (south, west, north, east) => [
  at(south, west),
  at(north, west),
  at(north, east),
  at(south, east),
];
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const mastsFile = (places, radius) =>
  ["lat,lon,siteKind,radius"]
    .concat(places.map(({ latitude, longitude }) => `${latitude},${longitude},keep-out,${radius}`))
    .join("\n");

/** Returns what ogrinfo prints for a text, saved under that name. */
function ogrinfo(t, name, text, ...flags) {
  const file = path.join(temporaryFolder(t), name);
  fs.writeFileSync(file, text);
  return execFileSync("ogrinfo", ["-ro", ...flags, file], { encoding: "utf8", stdio: "pipe" });
}

function assertLayer(report, featureCount, numericColumns) {
  assert.match(report, new RegExp(`^Feature Count: ${featureCount}$`, "m"));
  for (const column of numericColumns) {
    assert.match(report, new RegExp(`^${column}: (Real|Integer|Integer64) `, "m"));
  }
}

describe("a site's shapes", () => {
  let stack;
  before(async () => (stack = await startStack("up", ["--no-ground"])));
  after(() => stack.stop());

  const cli = (...args) => run("bandada", [...args, "--data", stack.data]);
  const exported = async (format) =>
    (await stack.request("GET", `/site/export?format=${format}`)).text;

  const clear = () => clearSite(stack);
  beforeEach(clear);

  it("keep all 100 corners of a fence, and are flown by fewer that lie inside it", async (t) => {
    const file = path.join(checkout, "tests/files/site/fence-100-corners.geojson");
    const { code, stdout } = await cli("import", file, "--as", "fence");
    assert.equal(code, 0);
    assert.match(stdout, /corners: 100\), so vehicles get simpler zones/);
    assert.match(stdout, /give up about .* 0\.\d% of the flyable ground/);

    const { areas, flownZones } = await stack.get("/site");
    assert.equal(areas[0].corners.length, 100);
    assert.deepEqual([flownZones.length, flownZones[0].kind], [1, "fence"]);
    assert.ok(flownZones[0].corners.length <= 69);

    const ring = [...flownZones[0].corners, flownZones[0].corners[0]];
    const flown = ring.map(({ latitude, longitude }) => `${longitude} ${latitude}`).join(",");
    const query = `SELECT ST_Contains(geometry, ST_GeomFromText('POLYGON((${flown}))')) AS holds FROM f`;
    assert.match(
      ogrinfo(t, "f.geojson", fs.readFileSync(file), "-dialect", "sqlite", "-sql", query),
      /holds \(Integer\) = 1/,
    );
    await stack.post("/point", at(50, 100));
    await stack.patch(`/area/${areas[0].areaId}`, { name: "Plant" });
    assert.deepEqual((await stack.get("/site")).flownZones, flownZones);
  });

  it("name the points that only the simpler zones forbid, and refuse too many shapes", async () => {
    const masts = times(500, (i) => at(30 * (i % 25), 30 * Math.floor(i / 25)));
    const points = masts.map((_, i) => at(30 * (i % 25) + 15, 30 * Math.floor(i / 25)));
    const rows = points.concat(
      masts.map((_, i) => at(30 * (i % 25), 30 * Math.floor(i / 25) + 15)),
    );
    await stack.post(
      "/point/import",
      ["lat,lon", ...rows.map(({ latitude, longitude }) => `${latitude},${longitude}`)].join("\n"),
    );
    const { notes } = await stack.post("/point/import", mastsFile(masts, 2));
    assert.match(notes.join("\n"), /points that only the simpler zones forbid \(\d+\): \d+, /);

    const another = { kind: "keep-out", ...at(-50, -50), radius: 2 };
    await stack.assertRefused("POST", "/area", another, 413, /more than 500 shapes/);
    await clear();
    assert.equal((await stack.get("/site")).flownZones, null);
  });

  it("are drawn in the console, with the flown outlines beside them", async (t) => {
    const corners = times(300, (i) => {
      const angle = (2 * Math.PI * i) / 300;
      const reach = 400 + 60 * Math.sin(3 * angle) + 12 * Math.sin(29 * angle);
      return at(reach * Math.cos(angle), reach * Math.sin(angle));
    });
    const masts = times(60, (i) => at(110 * (i % 4) - 150 + (i % 7), 5 * i - 150));
    await stack.post("/area", { name: "Plant", kind: "fence", corners });
    await stack.post("/point/import", mastsFile(masts, 4));
    const { flownZones } = await stack.get("/site");

    const page = await openPage(t, `${stack.url}#/site`);
    await page.getByText("vehicles fly by the simpler thin outlines").waitFor();
    await page.locator("path.flown.fence").waitFor();
    assert.equal(await page.locator("path.area").count(), 61);
    assert.equal(await page.locator("path.flown").count(), flownZones.length);
    await screenshot(page, "simplified-zones");
  });

  async function drawSite() {
    const holes = [clockwiseBox(100, 100, 150, 150).reverse()];
    await stack.post("/area", { kind: "fence", corners: clockwiseBox(0, 0, 400, 400), holes });
    await stack.post("/area", { kind: "keep-out", ...at(300, 300), radius: 9.5, top: 80 });
    await stack.post("/point", { ...at(20, 20), height: 30.5 });
    await stack.post("/point", { ...at(20, 60), heightAboveGround: 25.5 });
    await stack.post("/point", at(20, 90));
    await stack.patch("/pad/1", at(10, 10));
  }
  const heights = async () =>
    (await stack.get("/point")).points.map((p) => [p.longitude, p.height, p.heightAboveGround]);

  it("export as layers with numeric columns, and with rings wound as RFC 7946 asks", async (t) => {
    await drawSite();
    const numbers = ["height", "heightAboveGround", "radius", "top"];
    const geojson = await exported("geojson");
    assertLayer(ogrinfo(t, "site.geojson", geojson, "-al"), 6, numbers);
    assertLayer(ogrinfo(t, "site.kml", await exported("kml"), "-al"), 6, numbers);
    const csv = ogrinfo(t, "site.csv", await exported("csv"), "-al", "-oo", "AUTODETECT_TYPE=YES");
    assertLayer(csv, 13, [...numbers, "latitude", "longitude"]);

    const query = "SELECT ST_IsPolygonCCW(geometry) AS wound FROM site WHERE siteKind = 'fence'";
    assert.match(
      ogrinfo(t, "site.geojson", geojson, "-dialect", "sqlite", "-sql", query),
      /wound \(Integer\) = 1/,
    );
    assert.equal((await stack.post("/point/import", geojson)).changed, 0);
  });

  it("keep heights above the ground through every export", async () => {
    await drawSite();
    const original = await heights();
    for (const file of [await exported("geojson"), await exported("kml"), await exported("csv")]) {
      await clear();
      await stack.post("/point/import", file);
      assert.deepEqual(await heights(), original);
    }
  });

  it("export as a QGroundControl plan that reads back", async () => {
    await drawSite();
    const original = await heights();
    const text = await exported("plan");
    assert.equal((await cli("site", "export", "--format", "plan")).stdout, text);

    const { fileType, mission, geoFence, rallyPoints } = JSON.parse(text);
    const versions = [mission.version, geoFence.version, rallyPoints.version];
    assert.deepEqual([fileType, ...versions], ["Plan", 2, 2, 2]);
    assert.deepEqual(mission.plannedHomePosition.slice(0, 2), Object.values(at(10, 10)));
    assert.deepEqual(
      mission.items.map(({ frame, params }) => `${frame} ${params.length} ${params[6]}`),
      ["3 7 30.5", "10 7 25.5", "3 7 40"],
    );

    await clear();
    await stack.post("/point/import", text);
    assert.deepEqual(await heights(), original.with(2, [at(20, 90).longitude, 40, undefined]));
    const [fence, hole, mast] = (await stack.get("/area")).areas;
    assert.deepEqual([fence.kind, hole.kind, mast.kind], ["fence", "keep-out", "keep-out"]);
    assert.deepEqual(fence.corners, clockwiseBox(0, 0, 400, 400));
    assert.deepEqual(new Set(hole.corners), new Set(clockwiseBox(100, 100, 150, 150)));
    assert.deepEqual([mast.latitude, mast.radius], [at(300, 300).latitude, 9.5]);
  });

  it("export as a plan whose altitudes hold over hills", async (t) => {
    await drawSite();
    await stack.patch("/site", { elevation: 520 });
    await stack.post(
      "/terrain?name=hill.tif",
      fs.readFileSync(writeModel(temporaryFolder(t), "hill.tif")),
    );
    assert.deepEqual(
      JSON.parse(await exported("plan")).mission.items.map(({ frame, params }) => [
        frame,
        params[6],
      ]),
      [
        [0, 550.5],
        [10, 25.5],
        [10, 40],
      ],
    );
  });
});

test("a mission's measurements, telemetry and field open as layers with numbers", async (t) => {
  const stack = await startStack("sim", ["--vehicles", "1", "--speed", "20"]);
  t.after(() => stack.stop());
  const { missionId } = await stack.post("/mission", { points: [2, 3] });
  const { measurements } = await stack.waitForMission(missionId, "done");
  const layer = async (route) =>
    ogrinfo(t, "layer.geojson", (await stack.request("GET", route)).text, "-al");

  const route = `/measurement?missionId=${missionId}&format=geojson`;
  const report = await layer(route);
  assertLayer(report, 2, ["value", "height", "altitude", "time", "pointId", "droneId", "spread"]);
  assert.match(report, /^utc: DateTime/m);
  for (const { value, position } of measurements) {
    assert.ok(report.includes(`POINT (${position.longitude} ${position.latitude})`));
    assert.match(report, new RegExp(`value \\(\\w+\\) = ${value}\n`));
  }
  const flags = ["--format", "geojson", "--mission", `${missionId}`, "--data", stack.data];
  assert.equal(
    (await run("bandada", ["measurements", ...flags])).stdout,
    (await stack.request("GET", route)).text,
  );
  assertLayer(await layer("/measurement?pointId=30&format=geojson"), 0, []);

  const telemetry = `/telemetry/mission/${missionId}?format=geojson`;
  await waitFor("the readings", async () => (await stack.get(telemetry)).features.length === 3);
  assertLayer(await layer(telemetry), 3, ["value.irradiance", "distance"]);
  const opened = async (start, format, ...options) => {
    const { text } = await stack.request("GET", `${start}format=${format}`);
    return ogrinfo(t, `layer.${format}`, text, "-al", ...options);
  };
  const table = await opened("/measurement?", "csv", "-oo", "AUTODETECT_TYPE=YES");
  assertLayer(table, 2, ["value", "latitudeDeg", "longitudeDeg", "heightM"]);
  for (const format of ["kml", "gpx"]) {
    const tracks = await opened(`/telemetry/mission/${missionId}?`, format);
    assert.match(tracks, /LINESTRING/);
    assert.match(tracks, /^ +POINT/m);
  }
  assertLayer(await layer("/field?format=geojson"), 30, ["value", "sd"]);
});

test(
  "ArduCopter takes the zones for 40 masts, and returns round them by itself",
  needsArducopter,
  async (t) => {
    const masts = times(40, (i) => at(25 + 50 * (i % 4), 15 + 30 * Math.floor(i / 4)));
    const { stack, follow } = await startSitl(t, { vehicles: 1, speed: 5 });
    await stack.post("/area", { kind: "fence", corners: clockwiseBox(-80, -40, 240, 340) });
    await stack.post("/point/import", mastsFile(masts, 3));
    assert.ok((await stack.get("/site")).flownZones.length > 15);

    const truth = await follow();
    let nearest = Infinity;
    const timer = setInterval(() => {
      nearest = Math.min(nearest, ...masts.map((mast) => metresBetween(mast, truth)));
    }, 50);
    t.after(() => clearInterval(timer));
    await stack.post("/mission", { points: [30], dwell: 600 });
    const { pad } = await waitForVehicle(
      stack,
      1,
      "to measure",
      ({ mode }) => mode === "MEASURING",
    );

    const pid = stack.pid("vehicle-1");
    process.kill(pid, "SIGSTOP");
    await waitFor(
      "the autopilot's own return",
      () => truth.mode === MODE.RTL && !truth.armed,
    ).finally(() => process.kill(pid, "SIGCONT"));
    t.diagnostic(`the nearest mast's centre was ${nearest.toFixed(1)} m away`);
    assert.ok(metresBetween(truth, pad) < 3);
    assert.ok(nearest > 3 + 2 && nearest < 15);
    assert.doesNotMatch(truth.texts.join("\n"), /Dijkstra|exceeds storage/);
  },
);
