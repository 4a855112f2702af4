// Assertions on measured numbers.
import assert from "node:assert/strict";

export function assertNear(actual, expected, tolerance, what = "the value") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected}`);
}
