// Site files as GIS programs, spreadsheets and ground stations save them, and files that try to make
// bandada-gdal read something else.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

import { openPage, press, screenshot, sectionOf } from "./support/browser.js";
import { metresBetween } from "./support/flight.js";
import { build, checkout, run, startStack, temporaryFolder } from "./support/stack.js";

const sample = (name) => path.join(checkout, "tests/files/site", name);
const place = (latitude, longitude) => ({ latitude, longitude });
const FIRST_POINT = place(37.095, -2.36);
const FIRST_CORNER = place(37.0938, -2.361);

function assertSamePlace(actual, expected, metres = 0.02) {
  assert.ok(metresBetween(actual, expected) < metres, JSON.stringify(actual));
}

describe("a site file", () => {
  const folder = temporaryFolder();
  const file = (name) => path.resolve(folder, name);
  const tool = (name, ...args) => execFileSync(name, args, { cwd: folder, stdio: "pipe" });
  let stack;

  function write(name, content) {
    fs.writeFileSync(file(name), content);
    return name;
  }

  const route = (name, query) => `/point/import?dryRun&name=${path.basename(name)}&${query}`;
  const preview = (name, query = "") => stack.post(route(name, query), fs.readFileSync(file(name)));
  const refuse = (name, query, message, status = 400) =>
    stack.assertRefused("POST", route(name, query), fs.readFileSync(file(name)), status, message);
  const cli = (name, ...args) =>
    run("bandada", ["import", file(name), ...args, "--dry-run", "--data", stack.data]);

  before(async () => {
    stack = await startStack("up", ["--no-ground"]);
    write(
      "masts.csv",
      "name,radius,heightAboveGround,WKT\nMástil €,25,30,POINT (-2.36 37.095)\nB,9,,POINT (-2.3585 37.0962)\n",
    );
    const toUtm = "-s_srs EPSG:4326 -t_srs EPSG:25830 -oo KEEP_GEOM_COLUMNS=NO".split(" ");
    tool("ogr2ogr", ...toUtm, "-lco", "ENCODING=CP1252", "masts.shp", "masts.csv");
    tool("ogr2ogr", ...toUtm, "masts.gpkg", "masts.csv");
    tool("ogr2ogr", ...toUtm, "masts.geojson", "masts.csv");
  });
  after(async () => {
    await stack.stop();
    fs.rmSync(folder, { recursive: true });
  });

  it("gives its points, with their heights", async () => {
    const expected = {
      "dji-fly.kmz": [30, 40, 50],
      "dji-pilot-heights.kmz": [30, 40, 50],
      "litchi-feet.csv": [30.48],
      "metres-and-degrees.csv": [undefined],
      "json-array.json": [undefined],
      "points.xlsx": [undefined, undefined],
      "id-from-zero.csv": [undefined, undefined],
    };
    for (const [name, heights] of Object.entries(expected)) {
      const { points } = await preview(sample(name));
      assert.deepEqual(
        points.map(({ height }) => height),
        heights,
        name,
      );
      assertSamePlace(points[0], FIRST_POINT);
    }
    assert.match((await cli(sample("id-from-zero.csv"))).stdout, /0 {2}A\n.*0 {2}B\n/);
    const fromZero = fs.readFileSync(sample("id-from-zero.csv"));
    const { points } = await stack.post("/point/import", fromZero);
    assert.equal(points.find(({ name }) => name === "B").pointId, 1);
    const { added, changed } = await stack.post("/point/import", fromZero);
    assert.deepEqual([added, changed], [0, 0]);
    await stack.request("DELETE", "/point?all");
    assert.match((await cli(sample("json-array.json"))).stdout, /^points 1,/m);
  });

  it("gives a fence of four corners", async () => {
    for (const name of [
      "mission-planner.poly",
      "mission-planner.fen",
      "plant.shp",
      "plant-shapefile.zip",
      "open-path.kml",
      "walked.gpx",
    ]) {
      const { areas, notes } = await preview(sample(name), "as=fence");
      assert.deepEqual([areas.length, areas[0].kind, areas[0].corners.length], [1, "fence", 4]);
      assertSamePlace(areas[0].corners[0], FIRST_CORNER);
      assert.equal(/does not close/.test(notes.join()), name === "open-path.kml");
    }
    const { areas, skipped } = await preview(sample("mission-planner.fen"));
    assert.equal(areas[0].kind, "fence");
    assert.deepEqual(skipped, [{ line: 2, reason: "it is the fence's return point" }]);
  });

  it("gives a fence and a keep-out area from a walk with a wandering GPS error", async () => {
    let seed = 1;
    const wander = (error) =>
      0.9 * error + (2 * (seed = (seed * 16807) % 2147483647)) / 2 ** 31 - 1;
    for (const kind of ["fence", "keep-out", "fence", "keep-out"]) {
      let [north, east] = [0, 0];
      const fixes = Array.from({ length: 650 }, (_, second) => {
        const angle = Math.max(0, second - 60) * 0.012;
        [north, east] = [wander(north), wander(east)];
        const latitude = 37.095 + (100 * Math.cos(angle) + north) / 111_000;
        const longitude = -2.36 + (100 * Math.sin(angle) + east) / 88_900;
        const time = new Date(1.75e12 + 1000 * second).toISOString();
        return `<trkpt lat="${latitude}" lon="${longitude}"><time>${time}</time></trkpt>`;
      });
      write("walk.gpx", `<gpx><trk><trkseg>${fixes.join("")}</trkseg></trk></gpx>`);
      const { areas, notes } = await preview("walk.gpx", `as=${kind}`);
      assert.equal(areas[0].kind, kind);
      assert.ok(areas[0].corners.length > 150);
      assert.match(notes.join(), /of the 650 positions of line 1 are left out/);
    }
  });

  it("keeps a request away from each of its masts", async (t) => {
    const sim = await startStack("sim");
    t.after(() => sim.stop());
    const towers = fs.readFileSync(sample("towers.geojson"));
    const { areas } = await sim.post("/point/import?as=keep-out", towers);
    assert.deepEqual(
      areas.map(({ kind, radius }) => [kind, radius]),
      Array(3).fill(["keep-out", 25]),
    );
    tool("ogr2ogr", "towers.shp", sample("towers.geojson"));
    await refuse("towers.shp", "as=keep-out", /no radius/);
    const { pointId } = await sim.post("/point", place(37.0963, -2.3585));
    await sim.assertRefused("POST", "/mission", { points: [pointId] }, 400, /Mast 2/);
  });

  it("is converted from the projection that it names, in each format", async () => {
    tool("zip", "masts.zip", ...["shp", "shx", "dbf", "prj", "cpg"].map((end) => `masts.${end}`));
    fs.copyFileSync(file("masts.gpkg"), file("wal.gpkg"));
    tool("sqlite3", "wal.gpkg", "PRAGMA journal_mode = WAL");

    for (const name of ["masts.zip", "masts.gpkg", "wal.gpkg", "masts.geojson", "masts.csv"]) {
      const [first, second] = (await preview(name)).points;
      assert.deepEqual([first.name, first.heightAboveGround], ["Mástil €", 30], name);
      assertSamePlace(first, FIRST_POINT);
      assertSamePlace(second, place(37.0962, -2.3585));
    }
    const { stdout } = await cli("masts.shp", "--as", "keep-out", "--crs", "EPSG:32629");
    assert.match(stdout, /Mástil €: 25 m round 37.0950000, -2.3600000/);
    assert.match(stdout, /EPSG:32629 is not used/);
  });

  it("that names no projection is refused until the user does", async () => {
    const { crs, ...bare } = JSON.parse(fs.readFileSync(file("masts.geojson")));
    const [x, y] = bare.features[0].geometry.coordinates;
    assert.match(crs.properties.name, /25830/);
    write("bare.geojson", JSON.stringify(bare));
    write("list.json", JSON.stringify([{ x, y }]));
    write("both.csv", `Title\nlat,lon,Easting,Northing,height\n,,,,\n,,${x},${y},30\n`);

    await refuse("both.csv", "", /no points/);
    for (const name of [sample("utm.csv"), "masts.shp", "bare.geojson", "list.json"]) {
      const { json } = await stack.request("POST", route(name, ""), fs.readFileSync(file(name)));
      assert.equal(json.error.code, "crs_needed");
      assert.match(json.error.message, /--crs EPSG:N/);
      assertSamePlace((await preview(name, "crs=EPSG:32630")).points[0], FIRST_POINT, 5);
    }
    assertSamePlace((await preview("both.csv", "crs=EPSG:25830")).points[0], FIRST_POINT);
    assert.match((await cli(sample("utm.csv"), "--crs", "EPSG:32630")).stdout, /37\.09500/);

    const swapped = await preview(write("swapped.csv", `x,y\n${y},${x}`), "crs=EPSG:25830");
    assert.match(swapped.notes.join(), /right way round/);
    await refuse(sample("id-from-zero.csv"), "crs=EPSG:32630", /look like degrees/);
    await refuse(sample("utm.csv"), "crs=EPSG:4326", /line 2: .*no place on Earth/);
    await refuse(sample("utm.csv"), "crs=EPSG:1", /not a known map projection/);
    await refuse(sample("utm.csv"), `crs=${file("masts.prj")}`, /named by its EPSG code/);
  });

  it("has no point for its row of totals, but may have a place called Total", async () => {
    const tables = {
      "crs=EPSG:25830": "name;x;y\nA;556960;4105700\nTotal;556970;4105710\nTOTAL;1113930;8211410",
      "crs=EPSG:32630": "id,x,y\nA,556960,4105700\nTotal,556970,4105710\nTotal:,2 masts,",
      "": "name,lat,lon\nA,37.095,-2.36\nTotal,37.096,-2.36\nSum,74.191,-4.72",
    };
    for (const [query, table] of Object.entries(tables)) {
      const { points, skipped } = await preview(write("total.csv", table), query);
      assert.equal(points.map(({ name }) => name).join(), "A,Total");
      assert.deepEqual(skipped, [{ line: 4, reason: "it is a row of totals" }]);
    }
  });

  it("that is a workbook is read from its first sheet with coordinates", async () => {
    write("Cover.csv", "Plant,4\nAuthor,Ana\n");
    write("Points.csv", 'Nombre,Latitud,Longitud,Altura\n"A ""1"";",37.095,-2.36,30.5\nB,,,\n');
    write("Bad.csv", "lat,lon\n37,-2\n97,-2\n");
    for (const book of ["book.xlsx", "book.ods"]) {
      for (const [index, sheet] of ["Cover.csv", "Points.csv", "Bad.csv"].entries()) {
        tool("ogr2ogr", ...(index ? ["-update"] : []), "-oo", "AUTODETECT_TYPE=YES", book, sheet);
      }
      const { points, skipped } = await preview(book);
      assert.deepEqual(points, [
        { pointId: points[0].pointId, name: 'A "1";', ...FIRST_POINT, height: 30.5 },
      ]);
      assert.match(JSON.stringify(skipped), /'Cover' has no.*"line":3.*'Bad' is not the first/);
    }
    tool("ogr2ogr", "bad.xlsx", "Bad.csv");
    await refuse("bad.xlsx", "", /sheet 'Bad', line 3: the latitude 97/);
    tool("ogr2ogr", "log.xlsx", path.join(checkout, "tests/files/logs/flight-log.csv"));
    await refuse("log.xlsx", "", /the sheet 'flight-log' is a flight log/);
  });

  it("that has no lines names the feature that is wrong, and is never read in part", async () => {
    write("wrong.csv", "name,height,WKT\nA,1,POINT (1 1)\nB,high,POINT (1 1)\n");
    tool("ogr2ogr", "-a_srs", "EPSG:4326", "wrong.gpkg", "wrong.csv");
    await refuse("wrong.gpkg", "", /^feature 2: the height 'high'.*'B'/);

    for (const ending of ["shp", "dbf"]) {
      for (const part of ["shp", "shx", "dbf", "prj"]) {
        const whole = fs.readFileSync(file(`masts.${part}`));
        write(`cut.${part}`, part === ending ? whole.subarray(0, -10) : whole);
      }
      assert.match((await cli("cut.shp")).stderr, /cannot be read/);
    }
    await refuse(
      write("cut.shp", fs.readFileSync(file("masts.shp")).subarray(0, -28)),
      "crs=EPSG:25830",
      /cannot be read/,
    );
  });

  it("that is not understood is named for what it is", async () => {
    tool("sqlite3", "tiles.db", "CREATE TABLE t (a)");
    tool("zip", "other.zip", "masts.prj");
    const expected = {
      [write("a.pdf", "%PDF-1.4\n%\xe2\xe3\n")]: /PDF document/,
      [write("a.gz", gzipSync("lat,lon\n1,2\n"))]: /gzip compressed/,
      [write("a.txt", Buffer.from("\ufefflat\tlon\r\n1\t2\r\n", "utf16le"))]: /UTF-16/,
      [write("a.bin", Buffer.from([7, 0, 200, 1, 255, 3, 0, 9]))]: /binary data/,
      [write("a.xls", Buffer.from("d0cf11e0a1b11ae1".padEnd(2048, "0"), "hex"))]: /as \.xlsx/,
      [write("a.csv", `lat,lon\n${"1,2\n".repeat(300)}\0\0`)]: /binary data/,
      "tiles.db": /SQLite/,
      "masts.dbf": /dBase/i,
      "other.zip": /zip archive.*'masts.prj'/,
    };
    for (const [name, message] of Object.entries(expected)) {
      const { stderr } = await cli(name);
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /CSV UTF-8/);
    }
  });

  /** Runs a job as core/gdal/call.c does, so that no reader of ours sees the file first. */
  async function job(name, source, options) {
    write("job.json", JSON.stringify({ job: name, files: [source], options }));
    const [input, fd] = ["job.json", source].map((each) => fs.openSync(file(each)));
    const child = spawn(path.join(build, "bin/bandada-gdal"), {
      stdio: [input, "pipe", "inherit", fd],
      env: { ...process.env, PROJ_NETWORK: "ON", PROJ_NETWORK_ENDPOINT: options.address },
    });
    [input, fd].forEach((each) => fs.closeSync(each));
    return JSON.parse(await text(child.stdout));
  }

  it("cannot make the importer read another file, or use the network", async (t) => {
    const asked = [];
    const listener = http.createServer((request, reply) => {
      asked.push(request.url);
      reply.writeHead(404).end();
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    t.after(() => listener.close());
    const address = `http://127.0.0.1:${listener.address().port}`;
    const secret = file(write("secret.csv", "name,WKT\nSECRET,POINT (1 1)\n"));
    const ogrinfo = async (name) =>
      (await promisify(execFile)("ogrinfo", ["-al", file(name)]).catch((failure) => failure))
        .stdout;

    const vrt = (source) =>
      `<OGRVRTDataSource><OGRVRTLayer name="secret"><SrcDataSource>${source}</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>`;
    const linked = JSON.parse(fs.readFileSync(file("masts.geojson")));
    linked.crs = { type: "link", properties: { href: `${address}/crs`, type: "proj4" } };
    fs.copyFileSync(file("masts.gpkg"), file("view.gpkg"));
    tool(
      "sqlite3",
      "view.gpkg",
      `CREATE VIEW v AS SELECT fid, geom, 'SECRET' AS name FROM masts;
       INSERT INTO gpkg_contents (table_name, data_type, srs_id) VALUES ('v', 'features', 25830),
         ('t', 'attributes', 0);
       INSERT INTO gpkg_geometry_columns VALUES ('v', 'geom', 'POINT', 25830, 0, 0);
       PRAGMA writable_schema = ON;
       INSERT INTO sqlite_master VALUES ('table', 't', 't', 0,
         'CREATE VIRTUAL TABLE t USING VirtualText(''${secret}'', ''UTF-8'', 1, POINT, NONE, '','')')`,
    );
    const files = [
      write("file.vrt", vrt(secret)),
      write("net.vrt", vrt(`/vsicurl/${address}/secret.csv`)),
      write("link.geojson", JSON.stringify(linked)),
      write(
        "link.kml",
        `<kml><NetworkLink><Link><href>${address}/kml</href></Link></NetworkLink></kml>`,
      ),
      write(
        "entity.kml",
        `<!DOCTYPE kml [<!ENTITY e SYSTEM "file://${secret}">]><kml><Placemark><name>&e;</name><Point><coordinates>1,1</coordinates></Point></Placemark></kml>`,
      ),
      write("path.txt", `/vsicurl/${address}/path.geojson`),
      "view.gpkg",
    ];

    // GDAL by itself does what these files ask.
    assert.match(await ogrinfo("file.vrt"), /SECRET/);
    assert.match(await ogrinfo("view.gpkg"), /SECRET/);
    await ogrinfo("link.geojson");
    assert.deepEqual(asked.splice(0), ["/crs"]);

    const options = { crs: "EPSG:25830", address };
    for (const name of files) {
      const body = fs.readFileSync(file(name));
      const reply = await stack.request("POST", route(name, "crs=EPSG:25830"), body);
      assert.ok(reply.status < 500, reply.text);
      const direct = await job("features", name, options);
      assert.doesNotMatch(reply.text + JSON.stringify(direct), /SECRET/);
    }
    assert.match((await preview("view.gpkg")).notes.join(), /'v' is a view/);
    assert.equal((await preview("link.geojson", "crs=EPSG:25830")).points.length, 2);

    // The best conversion from Britain's grid needs a file that PROJ would download.
    write("pairs", Buffer.from(new Float64Array([530000, 180000]).buffer));
    const { degrees } = await job("places", "pairs", { crs: "EPSG:27700", address });
    assertSamePlace(place(degrees[1], degrees[0]), place(51.50399, -0.12835), 5);

    // Neither an upload's name nor a member's name finds the .dbf that lies at that path.
    const shp = fs.readFileSync(file("masts.shp"));
    tool(
      "python3",
      "-c",
      "import sys, zipfile; zipfile.ZipFile('escape.zip', 'w').writestr(sys.argv[1], open('masts.shp', 'rb').read())",
      `../../..${file("masts.shp")}`,
    );
    for (const body of [shp, fs.readFileSync(file("escape.zip"))]) {
      const query = `dryRun&crs=EPSG:25830&name=${file("masts.shp")}`;
      const { notes } = await stack.post(`/point/import?${query}`, body);
      assert.match(notes.join(), /without its \.dbf/);
    }
    assert.deepEqual(asked, []);
  });

  it("is read by the only program that links GDAL", () => {
    const linking = fs
      .readdirSync(path.join(build, "bin"))
      .filter((name) => tool("ldd", path.join(build, "bin", name)).includes("libgdal"));
    assert.deepEqual(linking, ["bandada-gdal"]);
  });

  it("is imported in the console, which asks for a projection", async (t) => {
    const page = await openPage(t, `${stack.url}#/site`);
    const picker = page.getByLabel("Choose a file");
    const question = page.getByLabel("Its EPSG code is");

    await picker.setInputFiles(sample("utm.csv"));
    await question.fill("32630");
    await page.keyboard.press("Enter");
    await sectionOf(page, "utm.csv").getByText("Points: 1. Areas: 0.").waitFor();
    await screenshot(page, "site-projection");
    assert.deepEqual((await stack.get("/point")).points, []);

    await picker.setInputFiles(["dbf", "prj", "shp", "cpg"].map((end) => file(`masts.${end}`)));
    await sectionOf(page, "masts.shp").getByText("Points: 2. Areas: 0.").waitFor();
    assert.equal(await question.isVisible(), false);
    await page.getByLabel("Its shapes are").selectOption("keep-out");
    await page.getByText("Points: 0. Areas: 2.").waitFor();
    await press(page, "Accept");
    await page.getByText("2 added, 0 changed.").waitFor();
    const { areas } = await stack.get("/area");
    assert.deepEqual([areas[0].name, areas[0].radius], ["Mástil €", 25]);
    await stack.request("DELETE", "/area?all");
  });
});
