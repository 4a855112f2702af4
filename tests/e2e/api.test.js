// The registry, points and missions over HTTP, and what bad requests get.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { beforeEach, describe, it } from "node:test";

import { shareServer, startOwn } from "./support/fixtures.js";
import { startStack, waitFor } from "./support/stack.js";

const SITE = "id,name,latitude,longitude\n1,A,37.1,-2.3\n2,B,37.2,-2.4\n";

describe("the API", () => {
  const server = shareServer(() => startStack("up"));
  let stack;
  beforeEach(async () => (stack = await server.get()));

  /** Points 1 and 2. A second import changes nothing. */
  const importSite = () => stack.post("/point/import", SITE);

  it("starts empty and healthy", async () => {
    stack = await server.getUnused();
    assert.deepEqual((await stack.get("/point")).points, []);
    assert.deepEqual((await stack.get("/mission")).missions, []);
    assert.deepEqual((await stack.get("/drone")).drones, []);
    assert.equal((await stack.get("/health")).status, "ok");
  });

  it("answers a creation with 201 and the object, and picks an id if none is given", async () => {
    const camera = { cameraId: 5, name: "Gimbal'); --", streamUrl: "rtsp://camera/1" };
    const created = await stack.request("POST", "/camera", camera);
    assert.deepEqual([created.status, created.json], [201, camera]);
    assert.deepEqual(await stack.post("/camera", {}), { cameraId: 6 });
    await stack.assertRefused("POST", "/camera", camera, 409, /camera 5 already exists/);
    assert.equal((await stack.post("/mission", { name: "Theirs" })).state, "external");
  });

  it("imports points once, all or nothing", async (t) => {
    const stack = await startOwn(t, "up");
    const points = [
      { pointId: 1, name: "A", latitude: 37.1, longitude: -2.3 },
      { pointId: 2, name: "B", latitude: 37.2, longitude: -2.4 },
    ];
    const route = "/point/import?name=site.csv";
    const report = {
      added: 2,
      changed: 0,
      points,
      areas: [],
      pads: [],
      skipped: [],
      notes: [],
      dryRun: false,
    };
    assert.deepEqual(await stack.post(route, SITE), report);
    assert.deepEqual(await stack.post(route, SITE), { ...report, added: 0 });
    assert.deepEqual((await stack.post(route, "lat,lon\n37.2,-2.4")).points, [points[1]]);

    await stack.assertRefused("POST", route, `${SITE}3,C,1,1\n4,D,137,1`, 400, /line 5.*137/);
    assert.deepEqual((await stack.get("/point")).points, points);
  });

  it("keeps a mission queued until there is a vehicle", async () => {
    await importSite();
    const mission = await stack.post("/mission", { points: [2, 1, 2] });
    assert.equal(mission.state, "queued");
    assert.deepEqual(
      mission.points.map((point) => point.pointId),
      [2, 1],
    );
    await waitFor("the reason", async () =>
      /Waiting for a vehicle/.test(
        (await stack.get(`/mission/${mission.missionId}`)).events[1]?.message,
      ),
    );
  });

  it("names the cause of each bad request, and stores none of them", async () => {
    await importSite();
    const { missionId } = await stack.post("/mission", { name: "Theirs" });
    const missions = await stack.get("/mission");
    for (const refusal of [
      ["POST", "/mission", { points: [1, 99] }, 404, /no point 99/],
      ["POST", "/mission", { points: [] }, 400, /no points/],
      ["POST", "/mission", {}, 400, /give points/],
      ["POST", "/mission", "", 400, /no body/],
      ["POST", "/mission", '{"points":[1,', 400, /not valid JSON at line 1/],
      ["POST", "/mission", { points: [1.5] }, 400, /each of points must be a whole number/],
      ["POST", "/mission", { points: "1" }, 400, /must be a list/],
      ["POST", "/mission", { point: [1] }, 400, /no field 'point'/],
      ["POST", "/mission", { points: [1], policy: "../x" }, 400, /no policy/],
      ["POST", "/mission", " ".repeat(1_100_000), 413, /1100000 bytes/],
      ["POST", "/point/import", " ".repeat(33 << 20), 413, /32 MB/],
      ["POST", "/task", { missionId }, 400, /needs a droneId/],
      ["POST", "/task", { missionId, droneId: 9 }, 404, /no drone 9/],
      ["POST", "/drone", { droneId: 0 }, 400, /droneId must be/],
      ["GET", "/mission/999", undefined, 404, /no mission 999/],
      ["GET", "/task/abc", undefined, 400, /not 'abc'/],
      ["GET", "/telemetry/drone/1/start/9/end/1", undefined, 400, /after end/],
      ["GET", "/mission?limt=1", undefined, 400, /no parameter 'limt'/],
      ["GET", "/nowhere", undefined, 404, /no route/],
      ["PUT", "/health", "", 405, /Allow: GET/],
    ]) {
      await stack.assertRefused(...refusal);
    }
    assert.deepEqual(await stack.get("/mission"), missions);
  });

  it("takes no orders from other sites' pages", async () => {
    for (const headers of [{ Origin: "https://example.com" }, { Host: "example.com" }]) {
      const request = http.request(new URL("mission", stack.url), { method: "POST", headers });
      const [reply] = await once(request.end("[1]"), "response");
      assert.equal(reply.resume().statusCode, 403);
    }
  });

  it("answers 503 for a flight while the ground is down, and serves the rest", async () => {
    await importSite();
    const pid = stack.pid("ground");
    process.kill(pid, "SIGSTOP");
    try {
      assert.equal((await stack.get("/health")).parts.ground.ready, false);
      assert.equal((await stack.post("/drone", { droneId: 30 })).droneId, 30);
      await stack.assertRefused("POST", "/mission", [1], 503, /bandada-ground did not answer/);
    } finally {
      process.kill(pid, "SIGCONT");
    }
  });
});
