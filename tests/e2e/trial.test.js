// `bandada trial`, and how good the shipped policies are.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertNear } from "./support/numbers.js";
import { at, randomScenario, ratiosToOptimum, runTrial, trials } from "./support/scenarios.js";

const LINE = {
  vehicles: [{ id: 1, ...at(0, 0), speed: 10 }],
  points: [300, 100, 200].map((east, index) => ({ id: index + 1, ...at(east, 0) })),
  dwell: 10,
};

test("fastest is within 1% of the exact optimum, and the simple policies are not", async () => {
  const [fastest, nearest, firstFree] = await ratiosToOptimum(
    ["fastest", "nearest", "first-free"],
    30,
  );
  assert.ok(
    fastest < 1.01 && nearest > 1.1 && firstFree > nearest,
    `${[fastest, nearest, firstFree]}`,
  );
});

test("fastest measures every point of a large site once, a tenth sooner than nearest", async () => {
  const scenario = randomScenario({ seed: 3, vehicles: 20, points: 400, pads: true });
  const [fastest, nearest] = await trials(scenario, ["fastest", "nearest"]);
  const measured = fastest.routes.flatMap(({ points }) => points).sort((a, b) => a - b);
  assert.deepEqual(
    measured,
    scenario.points.map(({ id }) => id),
  );
  assert.ok(fastest.makespan < 0.9 * nearest.makespan);
});

test("freshest keeps the oldest reading younger than the others do", async () => {
  const scenario = randomScenario({ seed: 1, vehicles: 3, points: 20, every: 60, duration: 900 });
  const [freshest, ...others] = await trials(scenario, ["freshest", "nearest", "first-free"]);
  assert.ok(others.every(({ oldestReading }) => freshest.oldestReading < 0.8 * oldestReading));
});

test("times are those of straight lines, with the way back, climbs and deadlines if given", async () => {
  const [firstFree, nearest] = await trials({ ...LINE, deadline: 50 }, ["first-free", "nearest"]);
  assertNear(firstFree.makespan, 30 + 20 + 10 + 30, 0.01);
  assertNear(firstFree.distance, 600, 0.01);
  assert.deepEqual([firstFree.missedDeadlines, nearest.missedDeadlines], [2, 1]);
  assert.deepEqual(nearest.routes, [{ vehicle: 1, points: [2, 3, 1] }]);
  assertNear(nearest.battery, (100 * 60) / 1500, 0.01);

  assertNear((await trials({ ...LINE, return: true }, ["fastest"]))[0].makespan, 90, 0.01);
  assertNear((await trials({ ...LINE, height: 50 }, ["fastest"]))[0].makespan, 60 + 50 / 2.5, 0.01);
});

test("fastest gains from knowing that a battery is low", async () => {
  const blind = `return function(vehicles, points, world)
      local search = world.search(vehicles, points)
      search:anneal(3000, 1, 32)
      return search:routes()
    end`;
  let gain = 0;
  for (const seed of [1, 2, 3, 4, 5]) {
    const layout = { seed, vehicles: 2, points: 12, side: 400, pads: true, realistic: true };
    const scenario = randomScenario(layout);
    scenario.vehicles[0].battery = 42;
    const [aware, unaware] = await trials(scenario, ["fastest", "blind.lua"], {
      "blind.lua": blind,
    });
    gain += unaware.makespan - aware.makespan;
  }
  assert.ok(gain > 0, `${gain} s`);
});

test("fastest is not behind nearest when every battery is low", async () => {
  for (const seed of [1, 2, 3, 4, 5, 6]) {
    const scenario = randomScenario({ seed, vehicles: 3, points: 12, side: 300, pads: true });
    scenario.vehicles.forEach((vehicle, index) => (vehicle.battery = 30 + seed + 3 * index));
    const [fastest, nearest] = await trials(scenario, ["fastest", "nearest"]);
    assert.ok(fastest.makespan <= nearest.makespan, `seed ${seed}`);
  }
});

test("fastest takes a longer way to meet a deadline", async () => {
  const scenario = structuredClone(LINE);
  scenario.points[0].deadline = 45;
  const [fastest] = await trials(scenario, ["fastest"]);
  assert.equal(fastest.missedDeadlines, 0);
  assert.deepEqual(fastest.routes[0].points, [1, 3, 2]);
});

test("a policy has params, a memory and readings in a trial", async () => {
  const scenario = { ...structuredClone(LINE), params: { order: [3, 1, 2] }, magnitude: "wind" };
  Object.assign(scenario.points[0], { value: 7, age: 100 });
  const listed = `return function(vehicles, points, world)
      local calls = (world.memory.calls or 0) + 1
      world.memory.calls = calls
      local readings = world.readings("wind", 600)
      assert(#readings == calls and readings[1].value == 7 and readings[1].age >= 100)
      assert(#world.readings("wind", 1) == math.min(calls - 1, 1))
      return { [1] = { world.params.order[calls] } }
    end`;
  const [result] = await trials(scenario, ["listed.lua"], { "listed.lua": listed });
  assert.deepEqual(result.routes[0].points, [3, 1, 2]);
});

test("the same input gives the same answer, even if the policy uses math.random and pairs", async () => {
  const dice = `return function(vehicles, points)
      local by_name = {}
      for _, point in ipairs(points) do by_name["p" .. math.random(1e6)] = point.id end
      for _, id in pairs(by_name) do return { [math.random(#vehicles)] = { id } } end
    end`;
  const scenario = randomScenario({ seed: 5, vehicles: 3, points: 15 });
  const once = () => trials(scenario, ["dice.lua", "fastest"], { "dice.lua": dice });
  assert.deepEqual(await once(), await once());
});

test("a failing policy is named with its line, and the others are still tried", async () => {
  const files = {
    "typo.lua": "\ufeffreturn function(vehicles)\r\n  return vehicles.none.id\r\nend\r\n",
    "idle.lua": "return function() return {} end",
  };
  const { code, stdout, stderr } = await runTrial(
    LINE,
    ["--policy", "typo.lua", "idle.lua", "nearest"],
    files,
  );
  assert.equal(code, 1);
  assert.match(stdout, /typo +failed\nidle +failed\nnearest +60.0 s +300 m/);
  assert.match(stderr, /typo.lua:2: attempt to index[^]*idle.lua: for 30 s/);
});

test("a wrong scenario is refused with its cause", async () => {
  const [point] = LINE.points;
  for (const [scenario, cause] of [
    ["{", /not valid JSON at line 1/],
    [{ ...LINE, vehicles: [] }, /1 to 200 vehicles/],
    [{ ...LINE, dwel: 1 }, /no field 'dwel'/],
    [{ ...LINE, points: [point, point] }, /points\[1\]: id 1 is given twice/],
    [{ ...LINE, points: [{ ...point, latitude: 137 }] }, /points\[0\]: latitude must be/],
    [{ ...LINE, points: [{ id: 1 }] }, /needs an id, a latitude and a longitude/],
    [{ ...LINE, endurance: 60 }, /cannot get to point 1 and back on one battery/],
  ]) {
    const { code, stderr } = await runTrial(scenario, ["--policy", "first-free"]);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
  const utf16 = { "mine.lua": Buffer.from("\ufeffreturn 1", "utf16le") };
  assert.match((await runTrial(LINE, ["--policy", "mine.lua"], utf16)).stderr, /save it as UTF-8/);
  assert.match((await runTrial(LINE, ["--policy", "none"])).stderr, /none.lua is neither/);
});
