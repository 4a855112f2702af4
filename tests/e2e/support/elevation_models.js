// Writes elevation models of a known landscape, with GDAL's own tools.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

export const ORIGIN = { latitude: 37.095, longitude: -2.36 };

/** The metres in a degree at ORIGIN. */
const DEGREE = { north: 110_979.4, east: 88_900.7 };

export const placeAt = (north, east) => ({
  latitude: ORIGIN.latitude + north / DEGREE.north,
  longitude: ORIGIN.longitude + east / DEGREE.east,
});

export const offsetOf = ({ latitude, longitude }) => ({
  north: (latitude - ORIGIN.latitude) * DEGREE.north,
  east: (longitude - ORIGIN.longitude) * DEGREE.east,
});

/** A slope with a hill 60 m high on it. A place is in metres from ORIGIN. */
export const hill = (north, east) =>
  500 + east / 50 + 60 * Math.exp(-((north - 150) ** 2 + (east - 200) ** 2) / 150 ** 2 / 2);

export function gdal(folder, command) {
  const [tool, ...args] = command.split(" ");
  execFileSync(tool, ["-q", ...args], { cwd: folder, stdio: "pipe" });
}

/** A GeoTIFF in WGS 84, which reaches `reach` metres from ORIGIN each way. */
export function writeModel(folder, name, { ground = hill, reach = 600, pixel = 5 } = {}) {
  const side = Math.round((2 * reach) / pixel);
  const values = Float32Array.from({ length: side * side }, (_, index) =>
    ground(
      reach - (Math.floor(index / side) + 0.5) * pixel,
      ((index % side) + 0.5) * pixel - reach,
    ),
  );
  const [northWest, southEast] = [placeAt(reach, -reach), placeAt(-reach, reach)];
  const corners = [northWest, southEast].flatMap((place) => [place.longitude, place.latitude]);
  fs.writeFileSync(path.join(folder, "raw.bil"), values);
  fs.writeFileSync(
    path.join(folder, "raw.hdr"),
    `nrows ${side}\nncols ${side}\nnbits 32\npixeltype float\nbyteorder I\n`,
  );
  gdal(folder, `gdal_translate -a_srs EPSG:4326 -a_ullr ${corners.join(" ")} raw.bil ${name}`);
  return path.join(folder, name);
}

/** A tile of SRTM at 3 seconds of arc. `ground` takes degrees. */
export function writeSrtm(folder, name, south, west, ground) {
  const bytes = Buffer.alloc(2 * 1201 * 1201);
  for (let index = 0; index < 1201 * 1201; index++) {
    const altitude = ground(
      south + 1 - Math.floor(index / 1201) / 1200,
      west + (index % 1201) / 1200,
    );
    bytes.writeInt16BE(Math.round(altitude), 2 * index);
  }
  fs.writeFileSync(path.join(folder, name), bytes);
  return path.join(folder, name);
}
