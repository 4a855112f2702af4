// Importing an elevation model of 1 GB, in each of the ways that a GeoTIFF is laid out.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { gdal, writeModel } from "../e2e/support/elevation_models.js";
import { program, startStack, temporaryFolder } from "../e2e/support/stack.js";
import * as bench from "./support.js";

const LAYOUTS = {
  strips: "-co TILED=NO",
  tiles: "-co TILED=YES",
  "packed tiles": "-co TILED=YES -co BLOCKXSIZE=512 -co BLOCKYSIZE=512 -co COMPRESS=DEFLATE",
};

/** Prints the largest peak of memory among a command's processes in KB, and their CPU seconds. */
const MEASURE = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss, used.ru_utime + used.ru_stime)`;

export default async function () {
  const folder = temporaryFolder();
  const file = path.join(folder, "large.tif");
  const stack = await startStack("up");
  const command = [program("bandada"), "import", file, "--data", stack.data];

  writeModel(folder, "hill.tif");
  for (const [layout, options] of Object.entries(LAYOUTS)) {
    gdal(folder, `gdal_translate -outsize 16384 16384 ${options} hill.tif large.tif`);
    const printed = execFileSync("python3", ["-c", MEASURE, ...command], { encoding: "utf8" });
    const [kilobytes, seconds] = printed.split(" ").map(Number);
    bench.report(
      `1 GB in ${layout}, MB`,
      `${seconds.toFixed(1)} s of CPU`,
      kilobytes / 1024,
      "<= 200",
    );
    if (layout === "strips") {
      const { stdout } = spawnSync("curl", ["-s", "-X", "POST", "-T", file, `${stack.url}terrain`]);
      const figures = `cells of ${JSON.parse(stdout).terrain.cell} m`;
      bench.report(
        "1 GB uploaded, MB of fcgi",
        figures,
        bench.peakMegabytes(stack.pid("fcgi")),
        "<= 50",
      );
    }
  }
  await stack.stop();
  fs.rmSync(folder, { recursive: true });
}
