// What must hold of any mission that a simulated fleet has flown.
import assert from "node:assert/strict";

/** The messages of a mission's events, one to a line. */
export function eventsOf(mission) {
  return mission.events.map((event) => event.message).join("\n");
}

const EARTH_RADIUS_M = 6_371_000;

export function metresBetween(a, b) {
  const north = a.latitude - b.latitude;
  const east = (a.longitude - b.longitude) * Math.cos((a.latitude * Math.PI) / 180);
  return (Math.hypot(north, east) * EARTH_RADIUS_M * Math.PI) / 180;
}

export function ascending(numbers) {
  return [...numbers].sort((a, b) => a - b);
}

export async function assertEachMeasuredOnce(stack, mission, pointIds) {
  const { points } = await stack.get("/point");
  assert.deepEqual(ascending(mission.measurements.map((m) => m.pointId)), ascending(pointIds));
  for (const { pointId, position, magnitude, value } of mission.measurements) {
    const point = points.find((each) => each.pointId === pointId);
    assert.ok(metresBetween(position, point) < 3, `point ${pointId} was missed`);
    assert.equal(magnitude, "irradiance");
    assert.ok(value > 100 && value < 1100);
  }
}

export async function assertAllLanded(stack) {
  for (const drone of (await stack.get("/drone")).drones) {
    assert.equal(drone.landed, true);
    assert.ok(metresBetween(drone.position, drone.pad) < 3);
  }
}
