// Elevation models, from the files that users have to the stored terrain.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, beforeEach, describe, it, test } from "node:test";

import {
  assertAccessible,
  NARROW,
  openPage,
  press,
  pressAndConfirm,
  screenshot,
  sectionOf,
} from "./support/browser.js";
import { sqlite } from "./support/damage.js";
import { gdal, hill, placeAt, writeModel, writeSrtm } from "./support/elevation_models.js";
import { assertNear } from "./support/numbers.js";
import { bearer, run, startLocked, startStack, temporaryFolder, waitFor } from "./support/stack.js";

describe("an elevation model", () => {
  let stack;
  const folder = temporaryFolder({ after });
  const at = (name) => path.join(folder, name);
  const bytes = (name) => fs.readFileSync(at(name));
  const zip = (name, ...members) => execFileSync("zip", ["-q1", name, ...members], { cwd: folder });
  const load = (name, ...flags) => stack.cli("import", at(name), ...flags);
  const route = (place) => `/terrain?${new URLSearchParams(place)}`;
  const altitudeAt = async (place) => (await stack.get(route(place))).altitude;

  async function refusal(name, ...flags) {
    const { code, stderr } = await run("bandada", [
      "import",
      at(name),
      ...flags,
      "--data",
      stack.data,
    ]);
    assert.equal(code, 1, name);
    return stderr;
  }

  async function setPoints(...places) {
    await stack.request("DELETE", "/point?all");
    for (const place of places) {
      await stack.post("/point", place);
    }
  }

  /** Returns a function that gives the stored cell at a place, which the API does not show. */
  async function storedCells() {
    const { south, west, north, east } = (await stack.get("/site")).terrain;
    sqlite(
      path.join(stack.data, "fleet.db"),
      `SELECT writefile('${at("grid")}', grid) FROM terrain`,
    );
    const grid = bytes("grid");
    const [rows, columns] = [grid.readUInt32LE(24), grid.readUInt32LE(28)];
    return ({ latitude, longitude }) => {
      const row = Math.floor((rows * (latitude - south)) / (north - south));
      const column = Math.floor((columns * (longitude - west)) / (east - west));
      const start = 32 + 12 * (row * columns + column);
      const [mean, low, high] = [0, 4, 8].map((offset) => grid.readFloatLE(start + offset));
      return { mean, low, high };
    };
  }

  async function assertIsTheHill(what, tolerance = 0.2) {
    const cellAt = await storedCells();
    for (let north = -500; north < 500; north += 13) {
      for (let east = -500; east < 500; east += 17) {
        const { low, high } = cellAt(placeAt(north, east));
        const ground = hill(north, east);
        const report = `${what} at ${north}, ${east}: ${ground} in ${low} to ${high}`;
        assert.ok(low - tolerance <= ground && ground <= high + tolerance, report);
        assert.ok(high - low < 3.5, report);
      }
    }
    assertNear(await altitudeAt(placeAt(150, 50)), hill(150, 50), tolerance, what);
  }

  before(async () => {
    stack = await startLocked(undefined, "up", ["--no-ground"]);
    writeModel(folder, "hill.tif");
    gdal(
      folder,
      "gdalwarp -t_srs EPSG:25830 -r bilinear -tr 5 5 -dstnodata -9999 hill.tif utm.tif",
    );
    gdal(folder, "gdal_translate -of AAIGrid -co DECIMAL_PRECISION=2 utm.tif utm.asc");
  });
  after(() => stack.stop());

  beforeEach(async () => {
    await stack.request("DELETE", "/terrain");
    await stack.request("DELETE", "/pad/1");
    await stack.patch("/site", { elevation: null, flat: false });
    await setPoints(placeAt(0, 0), placeAt(200, 300));
  });

  it("is imported, shown, backed up and removed", async (t) => {
    await stack.assertRefused("GET", "/terrain", undefined, 404, /no elevation model/);
    await stack.post("/pad", { padId: 1, ...placeAt(-100, -100) });
    assert.match(await load("hill.tif", "--dry-run"), /to 564 m above sea level[^]*stores nothing/);
    const { terrain, elevation } = await stack.get("/site");
    assert.deepEqual([terrain, elevation], [null, null]);

    const report = await stack.post("/terrain?name=hill.tif", bytes("hill.tif"));
    assertNear(report.elevation, hill(-100, -100), 0.1);
    assert.match(report.notes.join(), /no vertical datum.*the ground at the pads/);
    assert.deepEqual((await stack.get("/site")).terrain, report.terrain);
    assert.match(await stack.cli("site"), /terrain +hill.tif: 1.2 by 1.2 km in cells of 4 m/);
    await assertIsTheHill("degrees");
    await stack.assertRefused("PATCH", "/site", { elevation: null }, 409, /needs an elevation/);
    await stack.assertRefused("GET", route(placeAt(700, 0)), undefined, 404, /no data at 37.1/);
    await stack.assertRefused("GET", "/terrain?latitude=37", undefined, 400, /both/);

    const grid = await stack.get("/terrain");
    assert.ok(grid.altitudes.length === grid.rows * grid.columns && grid.altitudes.length < 65_537);
    assertNear(grid.altitudes[100 * grid.columns + 80], hill(100.5 * 8 - 600, 80.5 * 8 - 600), 0.3);

    await stack.cli("backup", at("backup.tar.gz"));
    const data = temporaryFolder(t);
    assert.equal((await run("bandada", ["restore", at("backup.tar.gz"), "--data", data])).code, 0);
    const copy = await startStack("up", ["--no-ground"], { data });
    try {
      assert.deepEqual(await copy.get("/terrain"), grid);
    } finally {
      await copy.stop();
    }

    await stack.cli("site", "remove", "terrain");
    await stack.assertRefused("DELETE", "/terrain", undefined, 404, /no elevation model/);
    assert.match(JSON.stringify(await stack.get("/audit")), /POST \/terrain\?name=hill.tif/);
  });

  it("gives the same ground in any format, projection and unit", async () => {
    const feet = "gdal_translate -scale 0 0.3048 0 1";
    gdal(folder, "gdalwarp -t_srs EPSG:3857 -r bilinear -tr 2 2 -co TILED=YES hill.tif web.tif");
    gdal(folder, "gdalwarp -t_srs EPSG:32633 -r bilinear -tr 1 1 -dstalpha hill.tif turned.tif");
    gdal(
      folder,
      "gdal_translate -ot UInt16 -scale 400 401 0 100 -a_scale 0.01 -a_offset 400 hill.tif scaled.tif",
    );
    gdal(folder, `${feet} -a_srs EPSG:4326+8228 hill.tif feet.tif`);
    gdal(folder, "gdal_translate -of AAIGrid -co DECIMAL_PRECISION=2 hill.tif bare.asc");
    fs.rmSync(at("bare.prj"));
    fs.writeFileSync(
      at("Windows.txt"),
      bytes("bare.asc").toString().replaceAll("\n", "\r\n").replaceAll(".", ","),
    );
    zip("download.zip", "utm.asc", "utm.prj");
    gdal(folder, "gdal_translate -co PROFILE=BASELINE -co TFW=YES utm.tif world.tif");
    fs.writeFileSync(at("marked.asc"), `\ufeff${bytes("utm.asc")}`);
    ["world.prj", "marked.prj"].forEach((name) => fs.copyFileSync(at("utm.prj"), at(name)));

    for (const name of [
      "utm.tif",
      "web.tif",
      "turned.tif",
      "scaled.tif",
      "utm.asc",
      "download.zip",
      "world.tif",
      "marked.asc",
    ]) {
      await load(name);
      await assertIsTheHill(name);
    }
    assert.match(await load("feet.tif"), /converted from feet/);
    await assertIsTheHill("feet");
    assert.match(await load("Windows.txt"), /taken to be in WGS 84 degrees/);
    await assertIsTheHill("Windows");
  });

  it("asks for a projection or a unit rather than guess", async () => {
    await stack.assertRefused("POST", "/terrain?name=utm.asc", bytes("utm.asc"), 400, /crs=/);
    await stack.assertRefused(
      "POST",
      "/terrain?crs=EPSG:25831",
      bytes("utm.asc"),
      400,
      /lies round 37.09\d+, 3.6/,
    );
    await stack.post("/terrain?crs=EPSG:25830", bytes("utm.asc"));
    await assertIsTheHill("crs");
    assert.match(await load("utm.tif", "--crs", "EPSG:25831"), /EPSG:25831 is not used/);
    await assertIsTheHill("its own projection");

    const inFeet = [
      "-q",
      "-t_srs",
      "+proj=utm +zone=30 +datum=WGS84 +units=us-ft",
      "-r",
      "bilinear",
    ];
    execFileSync("gdalwarp", [...inFeet, "hill.tif", "plane.tif"], { cwd: folder });
    gdal(folder, "gdal_translate -scale 0 0.3048 0 1 plane.tif state.tif");
    assert.match(await refusal("state.tif"), /map is not in metres.*--altitude-unit/);
    await load("state.tif", "--altitude-unit", "ft");
    await assertIsTheHill("state plane");
  });

  it("keeps a spike and a pit of one small pixel, and has no data in a void", async () => {
    const ground = (north, east) => {
      const isAt = (n, e, radius) => Math.hypot(north - n, east - e) < radius;
      return isAt(20.1, 30.1, 0.1)
        ? 545
        : isAt(-20.1, 10.1, 0.1)
          ? 470
          : isAt(50, -50, 1)
            ? -9999
            : 500;
    };
    writeModel(folder, "mast.tif", { ground, reach: 100, pixel: 0.2 });
    const printed = await load("mast.tif");
    assert.match(printed, /such as -9999, are taken to mean no data/);
    assert.match(printed, /no data at 1 of the points/);
    const cellAt = await storedCells();
    assert.equal(cellAt(placeAt(20.1, 30.1)).high, 545);
    assert.equal(cellAt(placeAt(-20.1, 10.1)).low, 470);
    assert.deepEqual(cellAt(placeAt(20, 40)), { mean: 500, low: 500, high: 500 });
    assert.deepEqual(cellAt(placeAt(50.3, -50.3)), { mean: NaN, low: NaN, high: NaN });
    await stack.assertRefused("GET", route(placeAt(50.3, -50.3)), undefined, 404, /no data/);
  });

  it("joins and interpolates SRTM tiles, cut to the site", async () => {
    // The slope is 12 m to a pixel. One pixel is a peak, and another is a void.
    const slope = (longitude) => 800 + 14_400 * Math.max(-0.05, Math.min(0.05, longitude + 2));
    const ground = (latitude, longitude) => {
      const isAt = (north, east) => Math.hypot(latitude - north, longitude - east) < 1e-6;
      return isAt(37.505, -2.005) ? 1500 : isAt(37.495, -2.005) ? -32768 : slope(longitude);
    };
    writeSrtm(folder, "N37W003.hgt", 37, -3, ground);
    writeSrtm(folder, "N37W002.hgt", 37, -2, ground);
    zip("tiles.zip", "N37W003.hgt", "N37W002.hgt");

    await setPoints();
    assert.match(await refusal("N37W003.hgt"), /import the site's points or its fence first/);
    const place = (longitude, latitude = 37.5) => ({ latitude, longitude });
    await setPoints(place(-2.002), place(-1.998));
    assert.match(await load("N37W003.hgt"), /pixels are 92 m across[^]*no data at 1 of the points/);
    await stack.assertRefused(
      "POST",
      "/terrain?name=tile.hgt",
      bytes("N37W003.hgt"),
      400,
      /keep its name/,
    );

    const { terrain } = await stack.post("/terrain?name=tiles.zip", bytes("tiles.zip"));
    assert.deepEqual([terrain.cell, terrain.highest], [5, 1500]);
    const cellAt = await storedCells();
    for (const longitude of [-2.0103, -2.0021, -1.9987, -1.9901]) {
      const { low, high } = cellAt(place(longitude));
      assertNear(await altitudeAt(place(longitude)), slope(longitude), 0.2);
      assert.ok(high - low < 2, `${low} to ${high}`);
    }
    assertNear(await altitudeAt(place(-2)), 800, 0.3, "the seam");
    assert.ok(Number.isNaN(cellAt(place(-2.005, 37.495)).mean));

    const { notes } = await stack.post("/point", place(-1.98));
    assert.match(notes.join(), /1 of the points lie beyond.*import the model again/);
    await load("tiles.zip");
    assertNear(await altitudeAt(place(-1.98)), slope(-1.98), 0.2);
  });

  it("has no data where its voids were saved as 0, but keeps a coast", async () => {
    writeModel(folder, "collar.tif", { ground: (north) => (north > 500 ? 0 : 500), pixel: 20 });
    assert.match(await load("collar.tif"), /from 500 to 500 m[^]*0 is taken to mean no data/);
    writeModel(folder, "level.tif", { ground: () => 0, pixel: 20 });
    assert.match(await load("level.tif"), /from 0 to 0 m/);
    gdal(folder, "gdal_translate -a_nodata -9999 collar.tif cliff.tif");
    assert.match(await load("cliff.tif"), /from 0 to 500 m[^]*exactly 0 m/);
    writeModel(folder, "coast.tif", { ground: (north) => Math.max(0, north / 10), pixel: 20 });
    assert.match(await load("coast.tif"), /from 0 to 59 m/);
    assert.doesNotMatch(await load("hill.tif"), /exactly 0 m|pixels are/);
  });

  it("that is a damaged ASCII grid is refused, even if the damage is far from the site", async () => {
    const row = "500.5 505 5.1e2 505\r\n";
    const grid = (first, last = row) =>
      "ncols 4\r\nnrows 12\r\nxllcenter -2.37\r\nyllcenter 36.99\r\ncellsize 0.01\r\n" +
      `${first}${row.repeat(10)}${last}`;
    for (const [body, cause] of [
      [grid("500 #N/A 510 505\n"), /line 6: '#N\/A' is not an altitude/],
      [grid(row, "500 * 510 505"), /line 17: '\*'/],
      [grid(row, "500 1,012 510 505"), /'1,012'/],
      [grid(row, "500 5-5 510 505"), /'5-5'/],
      [grid(row, "500 - 510 505"), /'-'/],
      [grid(row, "500 505 510 "), /47 values, but ncols times nrows is 48; is the file cut short/],
      [grid(`500 ${row}`), /49 values/],
      [grid("nan 505 510 505\n"), /first value cannot be 'nan'/],
    ]) {
      await stack.assertRefused("POST", "/terrain?dryRun&crs=EPSG:4326", body, 400, cause);
    }
    for (const word of ["nan", "-nan", "NaN", "null", "1.#QNAN", "-1.#QNAN", "-1.#IND"]) {
      const body = grid(` ${word} 505 510 505\n`, row.trim());
      const { terrain, notes } = await stack.post("/terrain?dryRun&crs=EPSG:4326", body);
      assert.ok(terrain.lowest >= 500, word);
      assert.match(notes.join(), /% of the model near the site has no data/, word);
    }
  });

  it("is taken whole by a site that has nothing yet", async () => {
    await setPoints();
    assert.match(
      await load("utm.tif"),
      /had no elevation.*middle of the model\n.*set its elevation/,
    );
    await assertIsTheHill("whole");
  });

  it("is refused with the cause, and the stored one stays", async () => {
    await load("hill.tif");
    const stored = await stack.get("/site");
    gdal(folder, "gdal_translate -b 1 -b 1 -b 1 -ot Byte -scale utm.tif photo.tif");
    execFileSync("gdaldem", ["hillshade", "-q", "utm.tif", "shade.tif"], { cwd: folder });
    gdal(folder, "gdal_translate -co PROFILE=BASELINE hill.tif nowhere.tif");
    gdal(folder, "gdal_translate -a_ullr 10 50.01 10.01 50 hill.tif elsewhere.tif");
    gdal(folder, "gdal_translate -scale 0 1 0 100 hill.tif centimetres.tif");
    gdal(folder, "gdal_translate -scale 0 1000 0 0 -a_nodata 0 hill.tif empty.tif");
    zip("twice.zip", "hill.tif", "utm.tif");
    fs.writeFileSync(at("cut.tif"), bytes("hill.tif").subarray(0, 100_000));
    fs.copyFileSync(at("hill.tif"), at("huge.tif"));
    fs.truncateSync(at("huge.tif"), 1100 * 2 ** 20);

    for (const [name, cause] of Object.entries({
      "photo.tif": /3 bands, such as an orthophoto/,
      "shade.tif": /hillshade/,
      "nowhere.tif": /does not say where/,
      "elsewhere.tif": /lies round 50.0050, 10.0050, and the site round 37.09/,
      "centimetres.tif": /higher than any ground/,
      "empty.tif": /no data at any of the points/,
      "twice.zip": /utm.tif: it shows the same ground as hill.tif/,
      "cut.tif": /cannot be read/,
      "huge.tif": /larger than 1040 MB/,
    })) {
      assert.match(await refusal(name), cause);
    }
    assert.deepEqual(await stack.get("/site"), stored);
  });

  it("is uploaded only by an operator, and may be larger than any other body", async () => {
    const large = Buffer.concat([bytes("hill.tif"), Buffer.alloc(40 << 20)]);
    const viewer = bearer(await stack.token("viewer"));
    // nginx closes a connection whose body was refused unread, so that one must not be used again.
    const refused = execFileSync("curl", [
      "-s",
      "-H",
      `Authorization: ${viewer.authorization}`,
      "--data-binary",
      `@${at("hill.tif")}`,
      "-w",
      " %{http_code}",
      `${stack.url}terrain`,
    ]);
    assert.match(refused.toString(), / 403$/);
    assert.equal((await stack.request("POST", "/terrain?dryRun", large)).status, 200);
    await stack.assertRefused("POST", "/terrain", "", 400, /send the file/);

    const curl = (...args) =>
      execFileSync("curl", [
        "-s",
        "-H",
        `Authorization: ${stack.headers.authorization}`,
        "-X",
        "POST",
        ...args,
        `${stack.url}terrain`,
      ]).toString();
    assert.match(curl("-H", "Transfer-Encoding: chunked", "-T", at("hill.tif")), /"highest":564/);
    fs.writeFileSync(at("vast.tif"), "");
    fs.truncateSync(at("vast.tif"), 5 * 2 ** 30);
    assert.match(curl("-T", at("vast.tif")), /larger than 1040 MB/);
    assert.equal((await stack.request("DELETE", "/terrain", undefined, viewer)).status, 403);
    assert.equal((await stack.request("GET", "/terrain", undefined, viewer)).status, 200);
    assert.deepEqual(
      fs.readdirSync(stack.data).filter((name) => name.startsWith("upload")),
      [],
    );
  });

  it("is not stored if its upload breaks off, and slow uploads delay nothing else", async () => {
    const headers = { ...stack.headers, "content-length": bytes("hill.tif").length };
    const uploads = Array.from({ length: 4 }, () =>
      http.request(`${stack.url}terrain`, { method: "POST", headers }).on("error", () => {}),
    );
    const fcgi = `/proc/${stack.pid("fcgi")}/fd`;
    const receiving = () =>
      spawnSync("ls", ["-l", fcgi], { encoding: "utf8" }).stdout.match(/upload-/g)?.length ?? 0;

    uploads.forEach((upload) => upload.write(bytes("hill.tif").subarray(0, 200_000)));
    await waitFor("the lane to fill", () => receiving() === 2);
    await stack.assertRefused("POST", "/fleet/hold", undefined, 503, /ground/);
    await stack.assertRefused("GET", "/terrain", undefined, 404, /no elevation model/);
    uploads.forEach((upload) => upload.destroy());
    await stack.post("/terrain?dryRun", bytes("hill.tif"));
    await waitFor("the files to go", () => receiving() === 0);
    assert.equal((await stack.get("/site")).terrain, null);
  });

  it("takes the place of the declaration that the site is flat", async () => {
    const isFlat = async () => (await stack.get("/site")).flat;
    assert.match(await stack.cli("site"), /terrain +unknown/);
    assert.match(await stack.cli("site", "flat"), /terrain +flat/);
    assert.equal(await isFlat(), true);
    await stack.cli("site", "remove", "flat");
    assert.equal(await isFlat(), false);

    await stack.patch("/site", { flat: true, elevation: 100 });
    assert.match(await load("hill.tif"), /elevation is 100 m, but the ground/);
    await stack.assertRefused("PATCH", "/site", { flat: true, elevation: 7 }, 409, /remove that/);
    await stack.request("DELETE", "/terrain");
    const { flat, elevation } = await stack.get("/site");
    assert.deepEqual([flat, elevation], [false, 100]);
  });

  it("lets a point have one kind of height or the other", async () => {
    const { pointId } = await stack.post("/point", { ...placeAt(5, 5), heightAboveGround: 25 });
    const heights = async () => {
      const { height, heightAboveGround } = await stack.get(`/point/${pointId}`);
      return [height, heightAboveGround];
    };
    await stack.patch(`/point/${pointId}`, { name: "A" });
    assert.deepEqual(await heights(), [undefined, 25]);
    await stack.patch(`/point/${pointId}`, { height: 40 });
    assert.deepEqual(await heights(), [40, undefined]);
    const printed = await stack.cli("site", "point", `${pointId}`, "--height-above-ground", "30");
    assert.match(printed, /A, 30 m above the ground/);
    const both = { height: 40, heightAboveGround: 30 };
    await stack.assertRefused("PATCH", `/point/${pointId}`, both, 400, /not both/);

    await stack.post("/point/import", `id,lat,lon\n${pointId},37.095,-2.36\n`);
    assert.deepEqual(await heights(), [undefined, 30]);
    await stack.post("/point/import", `id,lat,lon,height\n${pointId},37.095,-2.36,50\n`);
    assert.deepEqual(await heights(), [50, undefined]);
  });
});

test("the console imports a model, shades its relief, and declares a site flat", async (t) => {
  const folder = temporaryFolder(t);
  const stack = await startStack("up", ["--no-ground"]);
  t.after(() => stack.stop());
  const ground = (north, east) =>
    Math.hypot(north - 320, east + 60) < 30
      ? NaN
      : hill(north, east) + 9 * Math.sin(north / 90) * Math.cos(east / 70);
  writeModel(folder, "hill.tif", { ground });
  gdal(folder, "gdalwarp -t_srs EPSG:25830 -r bilinear -tr 5 5 -dstnodata -9999 hill.tif utm.tif");
  gdal(folder, "gdal_translate -of AAIGrid utm.tif hill.asc");
  execFileSync("zip", ["-q", "hill.zip", "hill.asc"], { cwd: folder });
  await stack.post("/point", placeAt(-50, -50));
  await stack.post("/point", placeAt(350, 450));

  const page = await openPage(t, `${stack.url}#/site`);
  await pressAndConfirm(page, "This site is flat", "This site is flat");
  await page.getByText("The site has been declared flat.").waitFor();
  assert.equal((await stack.get("/site")).flat, true);

  await page.getByLabel("Choose a file").setInputFiles(path.join(folder, "hill.zip"));
  await page.getByLabel("Its EPSG code is").fill("25830");
  await page.keyboard.press("Enter");
  await sectionOf(page, "hill.zip")
    .getByText(/The ground is from 4\d\d to 5\d\d m/)
    .waitFor();
  assert.equal((await stack.get("/site")).terrain, null);
  await screenshot(page, "terrain-preview");
  await press(page, "Accept");
  await page.getByText("Contours every 5 m").waitFor();
  await page.getByText("Hatched: no elevation data").waitFor();

  // The points frame the map, so its middle is near the top of the hill.
  await page.locator(".map").hover();
  const tooltip = await page.locator(".leaflet-tooltip").innerText();
  assertNear(Number(/Ground: (\d+) m/.exec(tooltip)[1]), ground(150, 200), 2);
  const inkedPixels = () =>
    page.locator(".leaflet-canvas-210-pane canvas").evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((value, index) => index % 4 === 3 && value > 0).length;
    });
  await waitFor("the relief", async () => (await inkedPixels()) > 100_000);
  await assertAccessible(page, "the site with its terrain");
  await screenshot(page, "terrain");

  const dark = await openPage(t, `${stack.url}#/site`, {
    locale: "es-ES",
    colorScheme: "dark",
    viewport: NARROW,
  });
  await dark.getByText("Curvas de nivel cada 5 m").waitFor();
  await assertAccessible(dark, "the same on a phone");
  await screenshot(dark, "terrain-dark");

  const withProjection = ["hill.prj", "hill.asc"].map((name) => path.join(folder, name));
  await page.getByLabel("Choose a file").setInputFiles(withProjection);
  await press(page, "Accept");
  await sectionOf(page, "Terrain").getByText("hill.asc").waitFor();

  await pressAndConfirm(page, "Remove the model", "Remove the model");
  await page.getByText("Real vehicles stay down until").waitFor();
  await waitFor("a bare map", async () => (await inkedPixels()) === 0);
});
