// What `make deb` builds, with nothing of the checkout to lean on.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { assertEachMeasuredOnce } from "./support/flight.js";
import {
  bearer,
  checkout,
  folderWithSettings,
  run,
  startStack,
  temporaryFolder,
} from "./support/stack.js";

describe("the packages", () => {
  const root = temporaryFolder();
  const bin = (name) => path.join(root, "usr/bin", name);
  const read = (name) => fs.readFileSync(path.join(root, name), "utf8");

  before(() => {
    const architecture = String(execFileSync("dpkg", ["--print-architecture"])).trim();
    const [, version] = /\((.*?)\)/.exec(
      fs.readFileSync(path.join(checkout, "debian/changelog"), "utf8"),
    );
    execFileSync("make", ["deb"], { cwd: checkout, stdio: "pipe" });
    for (const name of ["bandada", "bandada-vehicle"]) {
      execFileSync("dpkg-deb", [
        "-x",
        path.join(checkout, `build/deb/${name}_${version}_${architecture}.deb`),
        root,
      ]);
    }
    assert.equal(String(execFileSync(bin("bandada"), ["--version"])), `bandada ${version}\n`);
  });
  after(() => fs.rmSync(root, { recursive: true }));

  it("fly the main job, locked, with the settings as shipped", async (t) => {
    assert.deepEqual(
      fs
        .readdirSync(root, { recursive: true })
        .filter(
          (name) => !fs.realpathSync(path.join(root, name)).startsWith(fs.realpathSync(root)),
        ),
      [],
    );
    const data = folderWithSettings(read("etc/bandada/settings.ini"));
    const stack = await startStack("sim", ["--speed", "20"], {
      data,
      owned: true,
      locked: true,
      command: bin("bandada"),
    });
    t.after(() => stack.stop());
    stack.headers = bearer(await stack.token("operator"));
    assert.match((await stack.request("GET", "/console/main.js")).text, /showView/);
    await stack.post("/mission", { points: [3, 4, 5] });
    await assertEachMeasuredOnce(stack, await stack.get("/mission/1?wait=90"), [3, 4, 5]);

    const vehicle = path.join(temporaryFolder(t), "four");
    await stack.cli(
      "enrol",
      "--id",
      "4",
      "--radio",
      "serial:/no/radio:57600",
      "--autopilot",
      "serial:/no/autopilot:57600",
      "--instrument",
      "serial:/no/sensor:9600",
      vehicle,
    );
    assert.deepEqual(
      ...[vehicle, data].map((folder) => fs.readFileSync(path.join(folder, "fleet.key"))),
    );
    assert.match(
      (await run(bin("bandada-vehicle"), ["check", "--data", vehicle, "--wait", "1"])).stdout,
      /FAIL +autopilot/,
    );
  });

  it("have a settings file that lists every setting with a valid value", async (t) => {
    const shipped = read("etc/bandada/settings.ini");
    const data = folderWithSettings(shipped.replace(/^#(?=[a-z])/gm, ""));
    t.after(() => fs.rmSync(data, { recursive: true }));
    assert.equal((await run(bin("bandada"), ["nginx-conf", "--data", data])).stderr, "");
    const [, count] = /SETTING_COUNT = (\d+)/.exec(
      fs.readFileSync(path.join(checkout, "core/settings/settings.c"), "utf8"),
    );
    assert.equal(shipped.match(/^#[a-z]/gm).length, Number(count));
  });

  it("have units that allow a serial port whose driver is loaded late", () => {
    for (const name of ["bandada", "bandada-vehicle"]) {
      const unit = read(`lib/systemd/system/${name}.service`);
      assert.match(unit, /^DevicePolicy=closed$/m);
      for (const [driver, major] of [
        ["usbserial", 188],
        ["cdc_acm", 166],
      ]) {
        assert.match(unit, new RegExp(`^Wants=.*modprobe@${driver}.service`, "m"));
        assert.match(unit, new RegExp(`^After=.*modprobe@${driver}.service`, "m"));
        assert.match(unit, new RegExp(`^DeviceAllow=char-${major} rw$`, "m"));
      }
    }
  });

  it("have units that systemd finds hardened", () => {
    for (const name of ["bandada", "bandada-fcgi", "bandada-vehicle"]) {
      const unit = path.join(root, `lib/systemd/system/${name}.service`);
      const { status, stdout, stderr } = spawnSync(
        "systemd-analyze",
        ["security", "--offline=true", "--threshold=25", unit],
        { encoding: "utf8" },
      );
      assert.equal(status, 0, stdout);
      assert.doesNotMatch(stderr, /Unknown|Failed to parse/);
    }
  });
});
