// A site through the API and the command line, in and out of files, and under the console.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, beforeEach, describe, it, test } from "node:test";

import { openPage, screenshot } from "./support/browser.js";
import { metresBetween } from "./support/flight.js";
import { clearSite } from "./support/site.js";
import { needsTestData, run, startStack, temporaryFolder, testData } from "./support/stack.js";

const place = (latitude, longitude) => ({ latitude, longitude });
const box = (south, west, north, east) => [
  place(south, west),
  place(south, east),
  place(north, east),
  place(north, west),
];
const FIELD = box(37.094, -2.361, 37.098, -2.356);

function zipped(folder, name, content) {
  fs.writeFileSync(path.join(folder, name), content);
  return execFileSync("zip", ["-q", "-", name], { cwd: folder });
}

describe("a site", () => {
  let stack;
  before(async () => (stack = await startStack("up", ["--no-ground"])));
  after(() => stack.stop());

  const cli = (...args) => run("bandada", [...args, "--data", stack.data]);
  const whole = async () => ({ ...(await stack.get("/site")), ...(await stack.get("/point")) });

  async function clear() {
    await clearSite(stack);
    await stack.patch("/site", { elevation: null });
  }
  beforeEach(clear);

  it("is read and changed a part at a time", async () => {
    const { pointId } = await stack.post("/point", { name: "A", ...place(37.1, -2.3), height: 30 });
    assert.deepEqual(await stack.patch(`/point/${pointId}`, { height: null, latitude: 37.2 }), {
      pointId,
      name: "A",
      ...place(37.2, -2.3),
    });
    await stack.assertRefused("POST", "/point", { pointId, ...place(1, 1) }, 409, /already/);
    await stack.assertRefused("POST", "/point", { name: "B" }, 400, /needs a latitude/);
    await stack.assertRefused("DELETE", "/point/", undefined, 400, /give an id/);
    assert.equal((await stack.request("DELETE", `/point/${pointId}`)).status, 204);
    await stack.assertRefused("PATCH", `/point/${pointId}`, {}, 404, /no point/);

    const old = await stack.post("/area", { name: "Old", kind: "fence", corners: FIELD });
    const circle = { kind: "fence", ...place(37.096, -2.358), radius: 300 };
    assert.match((await stack.post("/area", circle)).notes[0], /'Old', is now a plain area/);
    assert.equal((await stack.get(`/area/${old.areaId}`)).kind, "area");
    const bow = [FIELD[0], FIELD[2], FIELD[1], FIELD[3]];
    await stack.assertRefused("POST", "/area", { kind: "keep-out", corners: bow }, 400, /crosses/);
    await stack.assertRefused("POST", "/area", { ...circle, top: 9 }, 400, /no top/);
    const other = `id,name,lat,lon,siteKind,radius\n${old.areaId + 1},Other,37.1,-2.3,area,9`;
    await stack.assertRefused("POST", "/point/import", other, 409, /is already the fence/);
    assert.equal((await stack.get("/area")).areas.length, 2);

    assert.match((await cli("site", "pad", "2", "--at", "37°5'N,-2.36")).stdout, /37.0833333/);
    assert.match((await cli("site", "--elevation", "-12")).stdout, /^elevation +-12 m/m);
    assert.equal((await stack.get("/pad")).pads[0].padId, 2);
    assert.equal((await cli("site", "point", "--at", "37")).code, 2);
  });

  it("gets a grid that keeps off holes and keep-out areas", async () => {
    const hole = box(37.095, -2.36, 37.096, -2.359);
    const tower = place(37.097, -2.357);
    const { areaId } = await stack.post("/area", { name: "F", corners: FIELD, holes: [hole] });
    await stack.post("/area", { kind: "keep-out", ...tower, radius: 40 });
    const { points, notes } = await stack.post("/point/grid", { areaId, spacing: 37, height: 25 });

    assert.equal(points.length, 12 * 12 - 9 - 6);
    assert.match(notes[0], /^6 points are left out/);
    assert.deepEqual([points[1].name, points[1].height], ["F 1-2", 25]);
    assert.ok(Math.abs(metresBetween(points[0], points[1]) - 37) < 0.2);
    assert.ok(points.every((point) => metresBetween(point, tower) > 45));
    assert.equal((await stack.post("/point/grid", { areaId, spacing: 37, height: 25 })).added, 0);
    await stack.assertRefused("POST", "/point/grid", { areaId, spacing: 1 }, 413, /100000/);
  });

  it("reads back the same from each of its exports, and from a KMZ", async (t) => {
    for (const name of ["=1+1", "'=x", 'Torre, "ñ" <b>&', "7"]) {
      await stack.post("/point", { name, ...place(37 + 1 / 7, -2.3), height: 20.5 });
    }
    const holes = [box(37.095, -2.36, 37.096, -2.359).reverse()];
    await stack.post("/area", { name: "-Plant", kind: "fence", corners: FIELD, holes });
    await stack.post("/area", { kind: "keep-out", ...place(37.097, -2.357), radius: 9, top: 80 });
    await stack.post("/area", { corners: FIELD });
    await stack.patch("/pad/3", place(37.0945, -2.36));
    await stack.patch("/site", { elevation: 0 });
    const original = await whole();
    const files = [];
    for (const format of ["geojson", "kml", "csv"]) {
      files.push((await stack.request("GET", `/site/export?format=${format}`)).text);
      assert.equal((await cli("site", "export", "--format", format)).stdout, files.at(-1));
    }
    assert.match(files[2], /"'=1\+1"/);
    assert.equal(JSON.parse(files[0]).features.length, 8);
    execFileSync("xmllint", ["--noout", "-"], { input: files[1] });

    for (const file of [...files, zipped(temporaryFolder(t), "doc.kml", files[1])]) {
      await clear();
      await stack.post("/point/import", file);
      assert.deepEqual(await whole(), original);
      const { added, changed } = await stack.post("/point/import", file);
      assert.deepEqual([added, changed], [0, 0]);
    }
  });

  it("is left as it was by a dry run, and by an import that fails at its end", async (t) => {
    const untouched = await whole();
    const preview = await stack.request("POST", "/point/import?dryRun", "lat,lon\n37,-2\n,,x");
    assert.deepEqual([preview.status, preview.json.added], [200, 1]);
    assert.deepEqual(preview.json.skipped, [{ line: 3, reason: "it has no coordinates" }]);

    const ring = ["0,0", "0.01,0.01", "0,0.01", "0.01,0"];
    const kml = `<kml><Placemark><MultiGeometry><Point><coordinates>1,1</coordinates></Point>
      <LinearRing><coordinates>${ring.join(" ")}</coordinates></LinearRing></MultiGeometry></Placemark></kml>`;
    await stack.assertRefused("POST", "/point/import?as=fence", kml, 400, /crosses/);
    const bomb = zipped(temporaryFolder(t), "doc.kml", `<kml>${" ".repeat(33 << 20)}</kml>`);
    await stack.assertRefused("POST", "/point/import", bomb, 413, /unpacks to more than 32 MB/);
    assert.deepEqual(await whole(), untouched);
  });

  it("comes right from files that other programs have saved", needsTestData, async () => {
    const folder = path.join(testData, "point-files");
    const [, ...rows] = fs
      .readFileSync(path.join(folder, "sources.tsv"), "utf8")
      .trim()
      .split("\n");
    assert.ok(rows.length >= 15);
    for (const row of rows) {
      const [name, , , , , , count, latitude, longitude] = row.split("\t");
      const file = fs.readFileSync(path.join(folder, name));
      await clear();
      if (name.includes("metres")) {
        await stack.assertRefused("POST", "/point/import", file, 400, /line \d+.*not metres/);
        continue;
      }
      const { points, areas, skipped } = await stack.post(`/point/import?name=${name}`, file);
      if (count === "0") {
        assert.deepEqual([points.length, areas.length], [0, 1]);
        assert.match(JSON.stringify(skipped), /no waypoints for this StructureScan/);
        continue;
      }
      const rings = areas.flatMap(({ corners, holes = [] }) =>
        corners ? [corners, ...holes] : [],
      );
      const closings = name.startsWith("wpl") ? 0 : rings.length;
      const found = points.length > 0 ? points : rings.flat();
      assert.equal(found.length + (points.length > 0 ? 0 : closings), Number(count), name);
      assert.ok(metresBetween(found[0], place(latitude, longitude)) < 0.001, name);
      assert.match((await cli("import", path.join(folder, name))).stdout, /0 added, 0 changed/);
    }
  });
});

function serverWithSettings(t, command, settings, prepare = () => {}) {
  const data = temporaryFolder();
  fs.writeFileSync(path.join(data, "settings.ini"), settings);
  prepare(data);
  return startStack(command, [], { data, owned: true }).then((stack) => {
    t.after(() => stack.stop());
    return stack;
  });
}

test("the console draws the site on the user's MBTiles", async (t) => {
  // One green pixel, as each tile near the built-in field; MBTiles counts rows from the south.
  const png = Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mM8c+/YfwAHmwNxLwTmtgAAAABJRU5ErkJggg==",
    "base64",
  );
  const stack = await serverWithSettings(t, "sim", "mbtiles = my map.mbtiles", (data) =>
    execFileSync("sqlite3", [
      path.join(data, "my map.mbtiles"),
      `CREATE TABLE metadata (name, value);
       INSERT INTO metadata VALUES ('attribution', '<a href=x>Us</a><img src=x >');
       CREATE TABLE tiles AS SELECT 14 AS zoom_level, x.value AS tile_column,
         16383 - y.value AS tile_row, x'${png.toString("hex")}' AS tile_data
       FROM generate_series(8083, 8085) AS x, generate_series(6370, 6372) AS y`,
    ]),
  );
  await stack.post("/area", {
    name: "<i>Plant",
    kind: "fence",
    corners: box(37.0938, -2.361, 37.0975, -2.356),
  });
  await stack.post("/area", { kind: "keep-out", ...place(37.0961, -2.3583), radius: 15, top: 80 });
  assert.equal(
    (await stack.request("GET", "/tile/14/8084/6371")).headers.get("content-type"),
    "image/png",
  );
  await stack.assertRefused("GET", "/tile/14/8084/10012", undefined, 404, /no such tile/);

  const page = await openPage(t, stack.url);
  await page.locator("img.leaflet-tile-loaded").first().waitFor();
  await page.locator("path.area").nth(1).waitFor();
  assert.equal(await page.locator(".leaflet-bottom .map-note").first().innerHTML(), "Us");
  assert.match(await page.locator(".leaflet-control-scale").innerText(), /\d+ m/);
  await screenshot(page, "site");

  fs.writeFileSync(
    path.join(stack.data, "my map.mbtiles"),
    "not a database, but long enough to be read",
  );
  await stack.assertRefused("GET", "/map", undefined, 503, /my map.mbtiles cannot be read/);
});

test("a tile address is passed to the console, and allowed by its security policy", async (t) => {
  const url = "https://{s}.tiles.invalid:8443/{z}/{x}/{y}.png?key=a;b";
  const stack = await serverWithSettings(t, "up", `tile-url = ${url}`);
  const policy = (await stack.request("GET", "/")).headers.get("content-security-policy");
  assert.equal((await stack.get("/map")).tiles.url, url);
  assert.match(policy, /img-src 'self' data: https:\/\/\*\.tiles\.invalid:8443;/);

  const data = temporaryFolder(t);
  fs.writeFileSync(path.join(data, "settings.ini"), 'tile-url = https://a";b/{z}/{x}/{y}');
  assert.match(
    (await run("bandada", ["up", "--no-auth", "--data", data])).stderr,
    /line 1: tile-url/,
  );
});

test("a recorded sky is measured as it was at that place and time", needsTestData, async (t) => {
  const [site, sky] = ["points", "cloud-hour"].map((name) =>
    path.join(testData, `sites/pv-plant-${name}.csv`),
  );
  const stack = await startStack("sim", ["--site", site, "--sky", sky, "--speed", "25"]);
  t.after(() => stack.stop());
  const start = Number(/played from (\d+)/.exec(stack.output)[1]);
  const [names, ...rows] = fs
    .readFileSync(sky, "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split(","));

  const { points } = await stack.post("/mission?wait=80", {
    points: [1, 9, 40, 77, 120, 221],
    dwell: 0,
  });
  for (const { name, time, value } of points) {
    const step = (time - 500 - start) / 10_000; // its one sample is half a second old
    const [earlier, later] = [0, 1].map((i) =>
      Number(rows[Math.floor(step) + i][names.indexOf(name)]),
    );
    const expected = earlier + (later - earlier) * (step % 1);
    assert.ok(
      Math.abs(value - expected) <= 0.01 + 0.2 * Math.abs(later - earlier),
      `${name}: ${value}, ${expected}`,
    );
  }
  await stack.request("DELETE", "/point?all");
  assert.deepEqual(
    (await stack.get("/mission/1")).points.map(({ name }) => name),
    points.map(({ name }) => name),
  );
});
