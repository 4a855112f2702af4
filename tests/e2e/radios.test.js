// A ground with several radios, on pseudo-terminals that are joined by modelled SiK pairs.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { background } from "./support/background.js";
import {
  build,
  freePort,
  program,
  run,
  startStack,
  temporaryFolder,
  waitFor,
} from "./support/stack.js";

test("pairs that are plugged in late or pulled out are named, and hold up no other", async (t) => {
  const devices = temporaryFolder(t);
  const radio = (id) => `serial:${devices}/ground${id}:57600`;
  const plugIn = (id) =>
    background(t, path.join(build, "tests/tools/sik_pair"), [
      `${devices}/ground${id}`,
      `${devices}/air${id}`,
    ]);
  const data = temporaryFolder();
  fs.writeFileSync(path.join(data, "settings.ini"), `radio = ${radio(1)}\nradio = ${radio(2)}\n`);
  const pullOutFirst = plugIn(1).stop;
  const stack = await startStack("up", [], { data, owned: true });
  t.after(() => stack.stop());
  const bandada = async (...args) => (await run("bandada", [...args, "--data", data])).stdout;
  const ground = async () => (await stack.get("/health")).parts.ground;

  const port = await freePort();
  const boards = [1, 2].map((id) => path.join(devices, `vehicle${id}`));
  for (const id of [1, 2]) {
    const links = [
      "--radio",
      `serial:${devices}/air${id}`,
      "--autopilot",
      `udp:127.0.0.1:${port + 10 * id}`,
      "--battery-pack",
      "3S-LiPo",
    ];
    assert.match(await bandada("enrol", "--id", `${id}`, ...links, boards[id - 1]), /own NETID/);
  }
  const pads = ["--pad", "37.0947,-2.3584", "--pad", "37.0944,-2.3584"];
  background(t, program("bandada-simulator"), [
    ...pads,
    "--autopilot-port",
    port,
    "--relay-port",
    port,
  ]);
  const bench = ["--sensor", "sky", "--instrument", `serial:${devices}/none`, "--set-parameters"];
  background(t, program("bandada-vehicle"), ["--data", boards[0], ...bench, "--teleop", "off"]);

  await waitFor("the first pair", async () => (await ground()).radios[0].droneId === 1);
  assert.match((await ground()).problem, /^cannot use .*ground2.*; plug it in/);
  assert.match(await bandada("fleet"), /ground1:57600 hears vehicle 1.\n.*ground2:57600 is out of/);
  assert.match(await bandada("doctor"), /bandada-ground: cannot use .*ground2/);

  plugIn(2);
  await waitFor("the second radio", async () => (await ground()).ready);
  await pullOutFirst();
  const checking = ["check", "--data", boards[1], ...bench, "--wait", "60"];
  // The ground names a radio's vehicle only while it hears that vehicle.
  const [checked, radios] = await Promise.all([
    run("bandada-vehicle", checking),
    waitFor("the first radio to be missed, and the second to be heard", async () => {
      const { radios: now } = await ground();
      return now[0].problem && now[1].droneId && now;
    }),
  ]);
  assert.equal(checked.code, 0, checked.stdout + checked.stderr);
  assert.match(radios[0].problem, /ground1/);
  assert.deepEqual(radios[1], { link: radio(2), droneId: 2 });
});

test("a ground with several radios refuses to share heights", async (t) => {
  const { code, stderr } = await run("bandada-ground", [
    ...["--data", temporaryFolder(t), "--share-heights"],
    ...["--radio", "serial:/no/first,serial:/no/second"],
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /need vehicles that hear each other/);
});
