// Importing the largest site, in each format.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { startStack, temporaryFolder } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const COUNT = 100_000;

const points = Array.from({ length: COUNT }, (_, index) => ({
  name: `H-${index}`,
  lat: (37 + ((index * 7919) % 317) * 1e-4).toFixed(7),
  lon: (-2.4 + Math.floor(index / 317) * 1e-4).toFixed(7),
}));
const each = (write, between = "\n") => points.map(write).join(between);

const FILES = {
  CSV: () => `name,lat,lon\n${each(({ name, lat, lon }) => `${name},${lat},${lon}`)}`,
  GeoJSON: () =>
    `{"type":"FeatureCollection","features":[${each(
      ({ name, lat, lon }) =>
        `{"type":"Feature","properties":{"name":"${name}"},"geometry":{"type":"Point","coordinates":[${lon},${lat}]}}`,
      ",\n",
    )}]}`,
  KML: () =>
    `<kml>${each(
      ({ name, lat, lon }) =>
        `<Placemark><name>${name}</name><Point><coordinates>${lon},${lat},0</coordinates></Point></Placemark>`,
    )}</kml>`,
  GPX: () =>
    `<gpx>${each(({ name, lat, lon }) => `<wpt lat="${lat}" lon="${lon}"><name>${name}</name></wpt>`)}</gpx>`,
  plan: () =>
    `{"mission":{"items":[${each(
      ({ lat, lon }) =>
        `{"command":16,"frame":3,"params":[0,0,0,null,${lat},${lon},50],"type":"SimpleItem"}`,
      ",\n",
    )}]}}`,
  WPL: () =>
    `QGC WPL 110\n${each(({ lat, lon }, i) => `${i + 1}\t0\t3\t16\t0\t0\t0\t0\t${lat}\t${lon}\t50\t1`)}`,
};

/** The CSV file, as ogr2ogr writes it under that name. */
function converted(name, ...options) {
  const folder = temporaryFolder();
  fs.writeFileSync(path.join(folder, "points.csv"), FILES.CSV());
  execFileSync("ogr2ogr", [...options, name, "points.csv"], { cwd: folder });
  const bytes = fs.readFileSync(path.join(folder, name));
  fs.rmSync(folder, { recursive: true });
  return bytes;
}

const IN_UTM = [
  ...["-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", "-oo", "KEEP_GEOM_COLUMNS=NO"],
  ...["-s_srs", "EPSG:4326", "-t_srs", "EPSG:32630"],
];

// bandada-gdal reads these.
const GDAL_FILES = {
  "a shapefile in UTM": () => converted("points.shp.zip", ...IN_UTM),
  "GeoPackage in UTM": () => converted("points.gpkg", ...IN_UTM),
  xlsx: () => converted("points.xlsx"),
};

export default async function () {
  for (const [format, write] of Object.entries({ ...FILES, ...GDAL_FILES })) {
    const body = Buffer.from(write());
    const stack = await startStack("up");
    let reply;
    const seconds = await bench.seconds(async () => {
      reply = await (await fetch(`${stack.url}point/import`, { method: "POST", body })).text();
    });
    const figures = `${JSON.parse(reply).added} added from ${(body.length / 1e6).toFixed(1)} MB`;
    bench.report(
      `100,000 points as ${format}, s`,
      figures,
      seconds,
      format in FILES ? "<= 2" : "<= 3",
    );
    bench.report(
      `100,000 points as ${format}, MB`,
      "",
      bench.peakMegabytes(stack.pid("fcgi")),
      "<= 100",
    );
    await stack.stop();
  }
}
