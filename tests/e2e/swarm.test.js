// Shared heights and the swarm, on our simulated autopilot and, with ARDUCOPTER=PATH, on its SITL.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, describe, test } from "node:test";

import { openPage, screenshot } from "./support/browser.js";
import {
  assertAllLanded,
  assertEachMeasuredOnce,
  eventsOf,
  metresBetween,
} from "./support/flight.js";
import { startStack, waitFor } from "./support/stack.js";

const { ARDUCOPTER } = process.env;

// Vehicle 1 stands west of vehicle 2, and flies east. Then each takes the other's place.
const CROSSING = `return function(vehicles, points)
  local plan = { {}, {} }
  for _, point in ipairs(points) do
    table.insert(plan[(point.id == 12 or point.id == 1) and 1 or 2], point.id)
  end
  return plan
end
`;

/** Each sample of vehicle 1 against vehicle 2's nearest in time. */
function closestApproach(telemetry) {
  const [first, second] = [1, 2].map((id) => telemetry.filter(({ droneId }) => droneId === id));
  const pairs = first.flatMap((one) => {
    const other = second.find(({ time }) => Math.abs(time - one.time) < 250);
    return other ? [[one.position, other.position]] : [];
  });
  return pairs
    .map(([one, other]) => ({ beside: metresBetween(one, other), over: one.height - other.height }))
    .sort((a, b) => a.beside - b.beside)[0];
}

function fly(simArguments) {
  let stack;
  before(async () => {
    stack = await startStack("sim", ["--vehicles", "2", "--assign", "swarm", ...simArguments]);
  });
  after(() => stack.stop());

  test("two vehicles cross at one height, and then meet head on", async (t) => {
    fs.writeFileSync(`${stack.data}/lua/assign/crossing.lua`, CROSSING);
    await waitFor("both to be ready", async () =>
      (await stack.get("/drone")).drones.every(({ hindrance }) => !hindrance),
    );
    const points = [12, 7, 1, 6];
    const { missionId } = await stack.post("/mission", { points, policy: "crossing", height: 20 });
    const mission = await stack.waitForMission(missionId, "done");
    const { telemetry } = await stack.get(`/telemetry/mission/${missionId}`);
    const closest = closestApproach(telemetry.filter(({ position }) => position.height > 18));

    t.diagnostic(`closest: ${closest.beside.toFixed(1)} m`);
    await assertEachMeasuredOnce(stack, mission, points);
    assert.match(eventsOf(mission), /Vehicle \d gives way to vehicle \d/);
    assert.doesNotMatch(eventsOf(mission), /failed its order|its order interrupted/);
    assert.ok(closest.beside > 8 && closest.beside < 19, JSON.stringify(closest));
    await assertAllLanded(stack);
  });

  test("the console shows who has won what, and the swarm goes on while the ground is stopped", async (t) => {
    const points = [1, 2, 3, 4, 5, 6, 7, 8, 11, 12];
    const page = await openPage(t, stack.url);
    const { missionId, policy } = await stack.post("/mission", points);

    assert.equal(policy, "swarm");
    await page.locator("#card-1", { hasText: /Has won \d+, \d+/ }).waitFor();
    await screenshot(page, "swarm");
    await waitFor("both to be up", async () =>
      (await stack.get("/drone")).drones.every(({ position }) => position.height > 10),
    );
    const outbox = `${stack.data}/vehicle-1/outbox`;
    process.kill(stack.pid("ground"), "SIGSTOP");
    try {
      await waitFor(
        "three results to be kept",
        () => fs.existsSync(outbox) && fs.readFileSync(outbox, "utf8").split("\n").length > 3,
      );
    } finally {
      process.kill(stack.pid("ground"), "SIGCONT");
    }
    const mission = await stack.waitForMission(missionId, "done");
    await assertEachMeasuredOnce(stack, mission, points);
    await assertAllLanded(stack);

    await page.goto(`${stack.url}#/missions/${missionId}`);
    await page
      .getByText(/Vehicle \d has won point \d+/)
      .first()
      .waitFor();
  });
}

describe("on our simulated autopilot", () => fly(["--speed", "15"]));
describe("on ArduCopter", { skip: !ARDUCOPTER && "ARDUCOPTER is not set" }, () =>
  fly(["--speed", "8", "--arducopter", ARDUCOPTER]),
);
