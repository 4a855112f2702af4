// Behind an administrator's own nginx, however bandada-fcgi is started.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { describe, test } from "node:test";

import { openPage, press } from "./support/browser.js";
import { shareServer } from "./support/fixtures.js";
import { DRONE_EXAMPLE, DRONE_TOPIC, registerExample } from "./support/registry.js";
import { startDaemon, startNginx } from "./support/servers.js";
import { bearer, program, run, startLocked, temporaryFolder, waitFor } from "./support/stack.js";

const PASSWORD = "correct horse battery";

const HOST_SITE = String.raw`
  add_header X-Host-Site yes always;
  expires 1h;
  fastcgi_intercept_errors on;
  fastcgi_busy_buffers_size 16k;
  error_page 404 /missing;
  location / { return 200 "home"; }
  location ~ \.(js|css|svg|json)$ { return 200 "the host's asset"; }
  location ~* /(mission|events|console) { return 403; }`;

/** A socket for bandada-fcgi, its command line, and the nginx configuration that leads to it. */
function fcgiFor(t, stack) {
  const socket = path.join(temporaryFolder(t), "fcgi.sock");
  const snippet = (...flags) => stack.cli("nginx-conf", "--socket", socket, ...flags);
  return { socket, snippet, fcgi: [program("bandada-fcgi"), "--data", stack.data] };
}

/** Ingest, the ground and the broker, as the package runs them. */
async function startBehind(t, settings) {
  const stack = await startLocked(t, "up", ["--no-ui"], settings);
  return { stack, ...fcgiFor(t, stack) };
}

async function signInAndWatch(t, stack, url) {
  await run("bandada", ["user", "add", "ana", "--role", "admin", "--data", stack.data], PASSWORD);
  const page = await openPage(t, url, { ignoreHTTPSErrors: true });
  await page.getByLabel("Name").fill("ana");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await page.getByRole("link", { name: "ana" }).waitFor();

  const post = async (route, data) =>
    assert.ok((await page.request.post(`${url}/${route}`, { data })).ok(), route);
  await registerExample({ post: (route, data) => post(route.slice(1), data) });
  await page.goto(`${url}/#/missions/200`);
  await page.getByText("Nothing has been published").waitFor();
  const token = await stack.token("drone", "lark", "--drone", "25");
  await stack.publish(DRONE_TOPIC, DRONE_EXAMPLE, "-u", "lark", "-P", token);
  await page.locator(".readout b", { hasText: "1,063" }).waitFor();

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "CSV" }).click(),
  ]);
  assert.match(fs.readFileSync(await download.path(), "utf8"), /41\.8151715/);
  assert.equal(await page.locator("#connection").textContent(), "");
  return page;
}

test("under a path of a site with TLS, everything works and the site is as it was", async (t) => {
  const { stack, socket, snippet, fcgi } = await startBehind(t);
  const sites = [HOST_SITE, HOST_SITE + (await snippet("--prefix", "/fleet/"))];
  const [alone, host] = await Promise.all(sites.map((site) => startNginx(t, site, { tls: true })));
  const doctor = ({ conf }) =>
    run("bandada", ["doctor", "--data", stack.data, "--nginx-conf", conf]);
  assert.match(
    (await doctor(alone)).stdout,
    /FAIL .*does not include Bandada\n.*bandada nginx-conf/,
  );
  assert.match((await doctor(host)).stdout, /FAIL +nothing listens on/);

  await startDaemon(t, fcgi[0], [...fcgi.slice(1), "--socket", socket], [socket]);
  const page = await signInAndWatch(t, stack, `${host.url}/fleet`);
  const [cookie] = await page.context().cookies();
  assert.deepEqual([cookie.path, cookie.secure], ["/fleet/", true]);
  const missing = await page.request.get(`${host.url}/fleet/task/77`);
  assert.equal((await missing.json()).error.code, "unknown_task");
  assert.equal(missing.headers()["cache-control"], "no-store");
  assert.equal(
    (await (await page.request.get(`${host.url}/fleet/openapi.json`)).json()).servers[0].url,
    "/fleet",
  );

  for (const route of ["/", "/app.js", "/fleetwood", "/mission/1"]) {
    const [before, after] = await Promise.all(
      [alone, host].map(async ({ url }) => {
        const reply = await page.request.get(url + route);
        return [reply.status(), Object.keys(reply.headers()).sort(), await reply.text()];
      }),
    );
    assert.deepEqual(after, before);
  }
  assert.equal((await doctor(host)).code, 0);
  fs.chmodSync(path.join(stack.data, "fleet.key"), 0o644);
  assert.match((await doctor(host)).stdout, /FAIL +fleet.key holds a secret.*\n.*chmod/);
});

test("the console works as a plain CGI program, through fcgiwrap", async (t) => {
  const { stack, socket, snippet } = await startBehind(t);
  await startDaemon(t, "fcgiwrap", ["-s", `unix:${socket}`], [socket]);
  const { url } = await startNginx(t, await snippet("--cgi", "--prefix", "/a/b"));
  const page = await signInAndWatch(t, stack, `${url}/a/b`);
  await page.close();
  assert.equal((await fetch(`${url}/a/b/site?--no-auth`)).status, 401);
});

const STARTERS = {
  "its own socket": (socket, [fcgi, ...args]) => [fcgi, [...args, "--socket", socket]],
  "spawn-fcgi": (socket, fcgi) => ["spawn-fcgi", ["-n", "-s", socket, "--", ...fcgi]],
  "systemd's socket activation": (socket, fcgi) => [
    "systemd-socket-activate",
    ["-l", socket, ...fcgi],
  ],
};

describe("when bandada-fcgi is told to stop", () => {
  const POINT_COUNT = 50_000;
  const server = shareServer(async () => {
    const stack = await startLocked(undefined, "up", ["--no-ui"]);
    const rows = Array.from(
      { length: POINT_COUNT },
      (_, index) => `${37 + index / 1e5},-2,${"n".repeat(190)}${index}`,
    );
    fs.writeFileSync(path.join(stack.data, "site.csv"), `lat,lon,name\n${rows.join("\n")}`);
    await stack.cli("import", path.join(stack.data, "site.csv"));
    return stack;
  });

  for (const [name, commandFor] of Object.entries(STARTERS)) {
    test(`on ${name}, a request that is under way is finished`, async (t) => {
      const stack = await server.get();
      const { socket, snippet, fcgi } = fcgiFor(t, stack);
      const { stop } = await startDaemon(t, ...commandFor(socket, fcgi), [socket]);
      const { url } = await startNginx(t, await snippet());
      // Far more than the buffers on its way can hold, so most of it is still unwritten.
      const [reply] = await once(http.get(`${url}/point`, { headers: stack.headers }), "response");
      const stopping = stop();
      const health = () => fetch(`${url}/health`, { signal: AbortSignal.timeout(500) });
      await waitFor("it to take no more", () =>
        health().then(
          ({ ok }) => !ok,
          () => true,
        ),
      );
      assert.equal(JSON.parse(Buffer.concat(await reply.toArray())).points.length, POINT_COUNT);
      assert.equal(await stopping, 0);
    });
  }
});

test("users and groups come from nginx's own sign-in, but only with the setting", async (t) => {
  const gate = http.createServer(({ headers }, reply) => {
    reply.writeHead(headers.cookie ? 204 : 401, {
      "remote-user": "ana",
      "remote-groups": headers["x-test-groups"] ?? "",
    });
    reply.end();
  });
  await once(gate.listen(0, "127.0.0.1"), "listening");
  t.after(() => gate.close());
  const signIn = `location = /check { internal; proxy_pass http://127.0.0.1:${gate.address().port}; }`;
  const groups = "admin-groups = chiefs\noperator-groups = pilots, crew";
  for (const isOn of [true, false]) {
    const { stack, socket, snippet, fcgi } = await startBehind(
      t,
      `nginx-users = ${isOn}\n${groups}`,
    );
    await startDaemon(t, fcgi[0], [...fcgi.slice(1), "--socket", socket], [socket]);
    const { url } = await startNginx(
      t,
      signIn + (await snippet("--prefix", "/fleet", "--auth-request", "/check")),
    );
    const as = (groups, more) => ({
      headers: { cookie: "user=ana", "x-test-groups": groups, ...more },
    });
    const roleOf = async (options) =>
      (await (await fetch(`${url}/fleet/session`, options)).json()).role;

    assert.equal((await fetch(`${url}/fleet/session`)).status, 401);
    assert.equal(await roleOf(as("staff, crew")), isOn ? "operator" : "anybody");
    assert.equal(await roleOf(as("chiefs")), isOn ? "admin" : "anybody");
    assert.equal(
      await roleOf(as("former chiefs", { "bandada-groups": "chiefs", "remote-groups": "chiefs" })),
      "anybody",
    );
    assert.equal(await roleOf(as("chiefs", bearer(await stack.token("viewer")))), "viewer");
  }
});
