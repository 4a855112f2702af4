// The stream of server-sent events at /events.
import assert from "node:assert/strict";
import { after, before, describe, it, test } from "node:test";

import { openPage } from "./support/browser.js";
import { openEvents } from "./support/events.js";
import { flood } from "./support/flood.js";
import { registerTask } from "./support/registry.js";
import { startStack, waitFor } from "./support/stack.js";

const T = 1_700_000_000_000;

function numbered(topic, first) {
  return (offset) => [topic, `{"time":${T + first + offset},"index":${first + offset}}`];
}

function assertNumbered(events, first, count) {
  assert.equal(events.length, count);
  assert.ok(events.every(({ data }, offset) => data.index === first + offset));
}

describe("/events", () => {
  let stack;
  before(async () => (stack = await startStack("up", ["--no-ground"])));
  after(() => stack.stop());

  it("carries what is stored, filtered by mission, task or drone", async () => {
    const [one, two] = [await registerTask(stack, 1), await registerTask(stack, 2)];
    const queries = ["", "?missionId=2", "?taskId=2", "?droneId=2"];
    const [all, ...filtered] = await Promise.all(queries.map((query) => openEvents(stack, query)));
    for (const [id, topics] of [
      [1, one],
      [2, two],
    ]) {
      await stack.publishAndWait(topics.drone, '{time:17e8,note:"a\\n\\nevent: forged"}');
      await stack.publishAndWait(topics.drone, '{time:17e8,note:"a\\n\\nevent: forged"}');
      await stack.publishAndWait(topics.drone, "garbage");
      await stack.publishAndWait(topics.sensor, "{time:17e8,values:[]}");
      await all.waitForCount(3 * id - 1);
      await stack.patch(`/mission/${id}`, { name: "Renamed" });
      await all.waitForCount(3 * id);
    }
    const { telemetry, readings } = await stack.get("/telemetry/task/2");
    const [sample, reading, change] = all.events.slice(3);
    assert.deepEqual([sample.event, sample.data], ["telemetry", telemetry[0]]);
    assert.deepEqual([reading.event, reading.data], ["reading", readings[0]]);
    assert.deepEqual(
      [change.event, change.data.name, change.data.state],
      ["mission", "Renamed", "external"],
    );
    for (const stream of filtered) {
      await stream.waitForCount(3);
      assert.deepEqual(stream.events, [sample, reading, change]);
    }
    [all, ...filtered].forEach((stream) => stream.close());
    await stack.assertRefused("GET", "/events?droneId=x", undefined, 400, /droneId must be/);
  });

  it("resumes where a client left off", async () => {
    const topics = await registerTask(stack, 3);
    const first = await openEvents(stack);
    await flood(stack, 10, numbered(topics.drone, 0));
    await first.waitForCount(10);
    first.close();
    await flood(stack, 5000, numbered(topics.drone, 10));

    const second = await openEvents(stack, "", { "Last-Event-ID": first.lastId });
    await second.waitForCount(5000);
    second.close();
    assertNumbered(second.events, 10, 5000);
  });

  it("lets a client that stalls fall behind alone, and catch up", async () => {
    const topics = await registerTask(stack, 4);
    const [stalled, lively] = [await openEvents(stack), await openEvents(stack)];
    stalled.reply.pause();
    await flood(stack, 80_000, numbered(topics.drone, 0));
    await lively.waitForCount(80_000);
    assert.ok(stalled.events.length < 80_000);
    stalled.reply.resume();
    await stalled.waitForCount(80_000);
    assertNumbered(stalled.events, 0, 80_000);
    [stalled, lively].forEach((stream) => stream.close());
  });

  it("serves other requests beside 200 streams", async () => {
    await registerTask(stack, 5);
    const streams = await Promise.all(Array.from({ length: 200 }, () => openEvents(stack)));
    assert.equal((await stack.get("/health")).status, "ok");
    await stack.request("DELETE", "/mission/5");
    for (const stream of streams) {
      await stream.waitForCount(1);
      assert.equal(stream.events[0].data.state, "deleted");
      stream.close();
    }
  });

  it("reaches a browser, which resumes by itself after a restart", async (t) => {
    const topics = await registerTask(stack, 6);
    const page = await openPage(t, stack.url);
    await page.evaluate(() => {
      window.indexes = [];
      const source = new EventSource("events?taskId=6");
      source.addEventListener("telemetry", ({ data }) =>
        window.indexes.push(JSON.parse(data).index),
      );
      return new Promise((resolve) => (source.onopen = resolve));
    });
    const heard = (count) =>
      waitFor("the browser", () => page.evaluate((n) => window.indexes.length >= n, count));
    await flood(stack, 2, numbered(topics.drone, 9000));
    await heard(2);
    await stack.crash("nginx");
    await stack.waitUntilHealthy();
    await flood(stack, 2, numbered(topics.drone, 9002));
    await heard(4);
    assert.deepEqual(await page.evaluate(() => window.indexes), [9000, 9001, 9002, 9003]);
  });
});

test("a client that has been away too long is told of the gap", async (t) => {
  const stack = await startStack("up", ["--no-ground", "--retention-mb", "1"]);
  t.after(() => stack.stop());
  const topics = await registerTask(stack, 1);
  await flood(stack, 10_000, numbered(topics.drone, 0));

  for (const cursor of ["0_1", "99999999_1"]) {
    const stream = await openEvents(stack, `?cursor=${cursor}`);
    await stream.waitForCount(1);
    assert.equal(stream.events[0].event, "gap");
    stream.close();
  }
});
