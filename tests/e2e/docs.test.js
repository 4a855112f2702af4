// Runs the manual's examples, each page from top to bottom in a folder of its own.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { build, checkout, startStack, temporaryFolder } from "./support/stack.js";

/** Matplotlib is 220 MB with all that it needs, so `make test` does not install it. */
const DEBIAN_PYTHON = "/usr/bin/python3";
const hasMatplotlib = spawnSync(DEBIAN_PYTHON, ["-c", "import matplotlib"]).status === 0;

class Reader {
  constructor(t) {
    this.t = t;
    this.folder = temporaryFolder(t);
    fs.symlinkSync(build, path.join(this.folder, "build"));
    fs.symlinkSync(path.join(checkout, "lua"), path.join(this.folder, "lua"));
  }

  /** As the page has it, but on free ports, and faster. */
  async startServer(command) {
    const [, kind, ...words] = command.replace(/#.*/, "").trim().split(/\s+/);
    const [, folder] = words.splice(words.indexOf("--data"), 2);
    const flags = kind === "sim" ? [...words, "--speed", "30"] : words;
    this.stack = await startStack(kind, flags, { data: path.join(this.folder, folder) });
  }

  withOurPorts(text) {
    if (!this.stack) {
      return text;
    }
    return text
      .replaceAll("http://127.0.0.1:8080", this.stack.url.slice(0, -1))
      .replaceAll("11883", this.stack.mqttPort);
  }

  /** Commands that are meant to fail have their complaint counted as printed. */
  async type(commands, fails) {
    const script = `curl() { command curl --fail-with-body -s "$@"; }\n${this.withOurPorts(commands)}`;
    const options = { cwd: this.folder, timeout: 120_000 };
    const running = promisify(execFile)("bash", ["-ec", script], options);
    if (fails) {
      const { code, stdout, stderr } = await running.catch((failure) => failure);
      assert.equal(code, 1, commands);
      this.printed = stdout + stderr;
    } else {
      this.printed = (await running).stdout;
    }
  }

  async plot(command) {
    if (!hasMatplotlib) {
      this.t.diagnostic(`python3-matplotlib is not installed, so this was not run: ${command}`);
      return;
    }
    await promisify(execFile)(DEBIAN_PYTHON, command.trim().split(" ").slice(1), {
      cwd: this.folder,
    });
  }

  async follow(language, file, mark, text) {
    if (file) {
      fs.writeFileSync(path.join(this.folder, file), this.withOurPorts(text));
    } else if (language === "text" && mark === "approximate") {
      const withoutNumbers = (lines) => lines.replace(/ *\d[\d.]*/g, " N");
      assert.equal(withoutNumbers(this.printed), withoutNumbers(text));
    } else if (language === "text") {
      assert.equal(this.printed, text);
    } else if (mark === "matplotlib") {
      await this.plot(text);
    } else if (/^build\/bin\/bandada (sim|up) /.test(text)) {
      await this.startServer(text);
    } else if (language === "sh" && !text.startsWith("make ")) {
      await this.type(text, mark === "fails");
    } else {
      assert.ok(["sh", ""].includes(language), `nothing runs this:\n${text}`);
    }
  }
}

function testPage(page, check) {
  test(`the examples of ${page} work`, async (t) => {
    const reader = new Reader(t);
    const markdown = fs.readFileSync(path.join(checkout, page), "utf8");
    try {
      for (const [, language, file, mark, text] of markdown.matchAll(
        /^```(\w*)(?: file=(\S+)| (\w+))?\n([^]*?)^```/gm,
      )) {
        await reader.follow(language, file, mark, text);
      }
      await check(reader);
    } finally {
      await reader.stack?.stop();
    }
  });
}

testPage("README.md", async ({ stack, printed }) => {
  assert.match(printed, /^1\t[\d.]+\tW\/m2$/m);
  const { watch, state } = await stack.get("/mission/1");
  assert.deepEqual([watch, state], ["irradiance", "running"]);
  assert.equal((await stack.get("/field")).points.length, 30);
});

testPage("docs/tutorial.md", async ({ stack, printed }) => {
  const { protocol, measuredCount, measurements, events } = await stack.get("/mission/2");
  assert.deepEqual([protocol, measuredCount], ["crossing", 2]);
  assert.doesNotMatch(JSON.stringify(events), /order_failed|protocol_failed/);
  for (const magnitude of ["irradiance", "temperature"]) {
    const longitudes = measurements
      .filter((reading) => reading.pointId === 8 && reading.magnitude === magnitude)
      .map(({ position }) => position.longitude);
    const metresEast = (longitudes.at(-1) - longitudes[0]) * 88_900;
    assert.ok(longitudes.length >= 8, `${longitudes.length} readings of ${magnitude}`);
    assert.ok(metresEast > 30 && metresEast < 44, `the line is ${metresEast} m long`);
  }
  assert.equal(printed.trim().split("\n").length, 1 + measurements.length);
  assert.equal((await stack.get("/mission/3")).measuredCount, 1);
});

testPage("docs/dry-run.md", ({ printed }) => assert.match(printed, /^irradiance: 4 readings/m));

testPage("docs/policies.md", async ({ stack, printed }) => {
  const { scripts, measuredCount } = await stack.get("/mission/1");
  assert.deepEqual([scripts.map(({ policy }) => policy), measuredCount], [["darkest"], 6]);
  assert.match(printed, /^{"ok":true}[^]*"policy":"mine","makespan"/);
});

testPage("docs/models.md", ({ printed }) => {
  const errorOf = (model) => Number(printed.match(new RegExp(` ${model} +([\\d.]+)`))[1]);
  assert.ok(errorOf("kriging") < errorOf("nearby(?:.lua)?"), printed);
  assert.ok(errorOf("nearby(?:.lua)?") < errorOf("recent-mean"), printed);
});

testPage("docs/trials.md", ({ printed }) => assert.match(printed, /^fastest /m));

testPage("docs/field.md", ({ printed }) => {
  assert.match(printed, /^{"time":\d+,"ahead":60,"magnitude":"irradiance"/m);
  assert.equal(printed.match(/^\d+,.*,"irradiance","W\/m2",.*,60,0\r$/gm).length, 30);
});

testPage("docs/missions.md", async ({ stack, printed, folder }) => {
  const rounds = [...printed.matchAll(/^(\[.*\]) darkest: {'pointId': \d+, 'value': \d/gm)];
  assert.deepEqual(
    rounds.map(([, wanted]) => JSON.parse(wanted).length),
    [4, 2, 2],
  );
  assert.equal(fs.existsSync(path.join(folder, "field.png")), hasMatplotlib);
  assert.equal((await stack.get("/mission")).missions.length, 6);
});

testPage("docs/terrain.md", async ({ stack }) => {
  const { measurements } = await stack.get("/mission/1");
  const top = measurements.find(({ pointId }) => pointId === 2);
  assert.equal(measurements.length, 2);
  assert.ok(Math.abs(top.position.altitude - 570) < 3, JSON.stringify(top));
});

testPage("docs/site.md", async ({ stack, folder }) => {
  const { areas, pointCount } = await stack.get("/site");
  assert.deepEqual(
    areas.map(({ kind }) => kind),
    ["fence", "keep-out", "keep-out"],
  );
  assert.ok(pointCount > 20);
  assert.equal((await stack.get("/mission/1")).measuredCount, 2);
  assert.match(fs.readFileSync(path.join(folder, "site.kml"), "utf8"), /<name>Tower</);
});

testPage("docs/telemetry.md", async ({ stack }) => {
  await stack.waitForIngested(2);
  const { telemetry, readings } = await stack.get("/telemetry/task/1");
  assert.deepEqual([telemetry[0].battery, readings[0].values[0].value], [90, 25]);
});

testPage("docs/field-readings.md", async ({ stack }) => {
  await stack.waitForIngested(1);
  const { points, unit } = await stack.get("/field");
  assert.deepEqual([Math.round(points[0].value), unit], [812, "W/m2"]);
});

testPage("docs/swarm.md", async ({ stack }) => {
  const { policy, measuredCount, events } = await stack.get("/mission/2");
  assert.deepEqual([policy, measuredCount], ["swarm", 3]);
  assert.doesNotMatch(JSON.stringify(events), /order_failed|protocol_failed/);
});

test("docs/missions.md lists the codes that events have", () => {
  const read = (file) => fs.readFileSync(path.join(checkout, file), "utf8");
  const table = read("docs/missions.md").split("| about | codes |")[1];
  const listed = [...table.matchAll(/`(\w+)`/g)].map(([, code]) => code);
  const source = ["core/import", "ground", "sql"]
    .flatMap((folder) =>
      fs
        .readdirSync(path.join(checkout, folder), { recursive: true })
        .map((name) => `${folder}/${name}`),
    )
    .filter((file) => file.endsWith(".c"))
    .map(read)
    .join("");
  const journalled = [...source.matchAll(/\bjournal_\w+\((?:\s*[\w>&.-]+,)+\s*"(\w+)"/g)];

  assert.ok(journalled.length > 20, "the calls that record events were not found");
  for (const [, code] of journalled) {
    assert.ok(listed.includes(code), `${code} is not listed`);
  }
  for (const code of listed) {
    assert.ok(source.includes(`"${code}"`), `no event has ${code}`);
  }
});
