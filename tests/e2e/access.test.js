// A server is locked unless it is told otherwise.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it, test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";

import {
  assertAccessible,
  openPage,
  press,
  pressAndConfirm,
  screenshot,
  sectionOf,
} from "./support/browser.js";
import { operationsOf } from "./support/openapi.js";
import { registerExample } from "./support/registry.js";
import { bearer, run, startLocked, waitFor } from "./support/stack.js";

const ROLES = ["anybody", "viewer", "operator", "admin"];
const PASSWORD = "correct horse battery";
const SOURCE_ROUTE = /^\/(telemetry\/|task\/{id}$)/;

/** The rule, stated independently of the server's route table. */
function roleNeeded({ method, path }) {
  if (["/health", "/openapi.json", "/session"].includes(path)) {
    return "anybody";
  }
  if (/^\/(user|token|audit)/.test(path) || (path.startsWith("/script") && method !== "GET")) {
    return "admin";
  }
  return method === "GET" || path === "/session/password" ? "viewer" : "operator";
}

/** With ids that nothing has, so that a call which is let in changes nothing. */
async function statusOf(stack, { method, path }, headers) {
  const reply = await fetch(new URL(`.${path.replace(/{\w+}/g, "9999")}`, stack.url), {
    method,
    headers,
  });
  await reply.body?.cancel();
  return reply.status;
}

async function signIn(stack, name, password = PASSWORD) {
  const { status, headers } = await stack.request("POST", "/session", { name, password }, {});
  return { status, headers, cookie: headers.get("set-cookie")?.split(";")[0] };
}

/** Fails if any file of the data folder, logs included, contains one of the secrets. */
function assertKeepsNone(stack, secrets) {
  for (const name of fs.readdirSync(stack.data, { recursive: true })) {
    const file = path.join(stack.data, name);
    const text =
      fs.lstatSync(file).isFile() && !name.startsWith("run/www")
        ? fs.readFileSync(file, "latin1")
        : "";
    assert.ok(!secrets.some((secret) => text.includes(secret)), name);
  }
}

describe("a locked server", () => {
  const tokens = {};
  let stack;
  before(async () => {
    stack = await startLocked(undefined, "up", [], "rate-limit = 0");
    for (const role of ROLES.slice(1)) {
      tokens[role] = await stack.token(role);
    }
    await addUser("Ana María", "admin");
  });
  after(() => stack.stop());

  /** Ana María stays the only admin: the tests add only viewers, each under a name of its own. */
  function addUser(name, role = "viewer") {
    return stack.post("/user", { name, role, password: PASSWORD });
  }

  it("has a valid description, and gives each route to its role and no lower", async () => {
    const description = await stack.get("/openapi.json");
    assert.deepEqual(await new Validator().validate(structuredClone(description)), { valid: true });
    const operations = operationsOf(description);
    const drone = bearer(await stack.token("drone", "lark", "--drone", "25"));
    assert.ok(operations.length > 90);

    for (const operation of operations) {
      const needed = roleNeeded(operation);
      const what = `${operation.method} ${operation.path}`;
      assert.equal(operation["x-role"], needed, what);
      for (const role of ROLES) {
        const status = await statusOf(stack, operation, tokens[role] && bearer(tokens[role]));
        if (ROLES.indexOf(role) < ROLES.indexOf(needed)) {
          assert.equal(status, role === "anybody" ? 401 : 403, `${what} as ${role}`);
        } else {
          assert.ok(![401, 403, 405, 500].includes(status), `${what} as ${role}: ${status}`);
        }
      }
      if (needed !== "anybody") {
        assert.equal(await statusOf(stack, operation, drone), 403, `${what} as a drone`);
      }
    }
    const draft = { policies: [{ name: "mine", text: "return 1" }] };
    assert.equal(
      (await stack.request("POST", "/trial", draft, bearer(tokens.operator))).status,
      403,
    );
  });

  it("keeps its last admin, and ends sessions and their streams with a new password", async () => {
    await addUser("bo");
    await stack.assertRefused("DELETE", "/user/1", undefined, 409, /only admin/);
    await stack.assertRefused("PATCH", "/user/1", { role: "viewer" }, 409, /only admin/);
    await stack.assertRefused(
      "POST",
      "/user",
      { name: "cy", role: "viewer", password: "short" },
      400,
      /10 characters/,
    );

    const { cookie, headers } = await signIn(stack, "BO");
    assert.match(headers.get("set-cookie"), /HttpOnly; SameSite=Strict/);
    const stream = await fetch(`${stack.url}events`, {
      headers: { cookie },
      signal: AbortSignal.timeout(60_000),
    });
    assert.equal(stream.status, 200);
    assert.equal(
      (
        await run(
          "bandada",
          ["user", "password", "bo", "--data", stack.data],
          `new ${PASSWORD}\r\n`,
        )
      ).code,
      0,
    );
    await stream.text();
    assert.equal((await stack.request("GET", "/site", undefined, { cookie })).status, 401);

    const again = { cookie: (await signIn(stack, "bo", `new ${PASSWORD}`)).cookie };
    const change = (password) =>
      stack.request("PUT", "/session/password", { password, newPassword: PASSWORD }, again);
    assert.equal((await change("a guess")).status, 401);
    assert.equal((await change(`new ${PASSWORD}`)).status, 204);
    assertKeepsNone(stack, ["correct", again.cookie.split("=")[1]]);
  });

  it("lets no other site's page act with a user's cookie", async () => {
    const { cookie } = await signIn(stack, "Ana María");
    const post = (origin) => stack.request("POST", "/drone", {}, { cookie, origin });
    for (const origin of ["https://evil.example", "null", "http://127.0.0.1:1"]) {
      assert.equal((await post(origin)).json.error.code, "foreign_origin");
    }
    assert.equal((await post(new URL(stack.url).origin)).status, 201);
  });

  it("stops guesses at a password, whether or not there is such a user", async () => {
    await addUser("di");
    for (const name of ["di", "nobody"]) {
      const guesses = await Promise.all(
        Array.from({ length: 7 }, () => signIn(stack, name, "a guess")),
      );
      assert.deepEqual(
        guesses.map(({ status }) => status).sort(),
        [401, 401, 401, 401, 401, 429, 429],
      );
      assert.equal((await signIn(stack, name)).headers.get("retry-after"), "300");
    }
    assert.equal((await signIn(stack, "Ana María")).status, 200);
  });

  it("says who changed what, and keeps no secret in any file or log", async () => {
    const place = { latitude: 37, longitude: -2 };
    const { pointId } = (await stack.request("POST", "/point", place, bearer(tokens.operator)))
      .json;
    await stack.request("DELETE", `/point/${pointId}`, undefined, bearer(tokens.viewer));
    await stack.request("POST", "/user", `{"password": ${PASSWORD}}`);
    await stack.cli("hold", "all");
    const [held, , refused, added] = (await stack.get("/audit")).audits;
    assert.match(`${held.actor}: ${held.action}`, /^shell \S+: bandada hold all/);
    assert.deepEqual(
      [refused.actor, refused.refusal],
      ["token viewer", "this needs the role operator"],
    );
    assert.deepEqual(
      [added.actor, added.action, added.detail],
      ["token operator", "POST /point", `id ${pointId}, {"latitude":37,"longitude":-2}`],
    );

    const { cookie } = await signIn(stack, "Ana María");
    const secrets = ["correct", cookie.split("=")[1], ...Object.values(tokens)];
    assertKeepsNone(stack, secrets);
    const query = [
      "-cmd",
      ".timeout 5000",
      path.join(stack.data, "fleet.db"),
      "SELECT password_hash FROM user",
    ];
    assert.match(String(execFileSync("sqlite3", query)), /^\$argon2id\$/);
    for (const name of ["fleet.key", "broker.key", "run/mosquitto.passwords"]) {
      assert.equal(fs.statSync(path.join(stack.data, name)).mode & 0o077, 0, name);
    }
  });

  it("has every program in /health and /metrics", async () => {
    await stack.crash("broker");
    await stack.waitUntilHealthy();
    const { text } = await stack.request("GET", "/metrics");
    for (const name of ["broker", "ingest", "field", "ground", "fcgi", "nginx"]) {
      assert.ok(text.includes(`\nbandada_ready{program="${name}"} 1\n`), name);
    }
    assert.ok(text.includes('\nbandada_restarts_total{program="broker"} 1\n'));
    for (const line of text.trim().split("\n")) {
      assert.match(line, /^(# (HELP|TYPE) \w+ .+|\w+{\w+="[\w-]+"} [\d.]+)$/);
    }
  });
});

test("a new server makes its first admin by a one-time link, and she adds the others", async (t) => {
  const stack = await startLocked(t, "up", [], "rate-limit = 0");
  const [link, code] = /^http\S+#\/welcome\/(\w+)$/m.exec(stack.output);
  const page = await openPage(t, link);
  await page.getByLabel("Name").fill("Ana María");
  await page.getByLabel("Password").fill(PASSWORD);
  await assertAccessible(page, "welcome");
  await press(page, "Create");
  await page.getByRole("link", { name: "Ana María" }).click();
  await stack.assertRefused(
    "POST",
    "/session",
    { code, name: "eve", password: PASSWORD },
    403,
    /has been used/,
  );

  const users = sectionOf(page, "Users");
  await users.getByLabel("Name").fill("bo");
  await users.getByLabel("Password").fill(PASSWORD);
  await press(users, "Add");
  await page.getByRole("button", { name: "Delete: bo" }).waitFor();
  await sectionOf(page, "Tokens").getByLabel("Name").fill("script");
  await press(sectionOf(page, "Tokens"), "Create");
  const token = bearer(await page.locator(".secret").textContent());
  assert.equal((await stack.request("GET", "/site", undefined, token)).status, 200);
  await pressAndConfirm(page, "Revoke: script", "Revoke");
  await waitFor(
    "the revocation",
    async () => (await stack.request("GET", "/site", undefined, token)).status === 401,
  );
  await page.getByLabel("Search").fill("ana maría");
  await page.getByRole("row", { name: /user Ana María.*POST \/user.*name: bo/ }).waitFor();
  await assertAccessible(page, "account");
  await screenshot(page, "account");

  await press(page, "Sign out");
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  await page.getByLabel("Name").fill("bo");
  await page.getByLabel("Password").fill("not the password");
  await press(page, "Sign in");
  await page.getByText("the name or the password is wrong").waitFor();
  await screenshot(page, "sign-in");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await page.getByText("You are bo, with the role viewer").waitFor();
  await page.getByRole("link", { name: "Live" }).click();
  await page.getByText("No drone is known yet").waitFor();
  assert.equal(await page.getByRole("button", { name: "Send" }).count(), 0);
  assertKeepsNone(stack, ["correct"]);
});

test("settings open the telemetry routes, admit named origins, and limit the rate", async (t) => {
  const origin = "https://dashboard.example";
  const stack = await startLocked(
    t,
    "up",
    [],
    `public-read = true\nrate-limit = 100\nallow-origins = http://a.example, ${origin}`,
  );
  await registerExample(stack);

  const reads = operationsOf(await stack.get("/openapi.json")).filter(
    (each) => each.method === "GET" && roleNeeded(each) !== "anybody",
  );
  for (const read of reads) {
    assert.equal(await statusOf(stack, read), SOURCE_ROUTE.test(read.path) ? 404 : 401, read.path);
  }
  assert.equal(reads.filter((read) => SOURCE_ROUTE.test(read.path)).length, 11);

  const preflight = await stack.request("OPTIONS", "/mission", undefined, { origin });
  assert.deepEqual(
    [preflight.status, preflight.headers.get("access-control-allow-origin")],
    [204, origin],
  );
  assert.equal(
    (await stack.request("POST", "/drone", {}, { ...stack.headers, origin })).status,
    201,
  );
  assert.equal(
    (await stack.request("GET", "/task/1", undefined, { origin: `${origin}.evil.example` })).status,
    403,
  );
  await stack.post("/user", { name: "bo", role: "admin", password: PASSWORD });
  const { cookie } = await signIn(stack, "bo");
  assert.equal((await stack.request("POST", "/drone", {}, { cookie, origin })).status, 401);

  const padding = (count, size) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`x-${index}`, "x".repeat(size)]),
    );
  for (const headers of [padding(4, 5000), padding(1, 9000)]) {
    const { status, json } = await stack.request("GET", "/task/1", undefined, headers);
    assert.deepEqual([status, json.error.code], [413, "headers_too_large"]);
  }

  const flood = () =>
    Promise.all(Array.from({ length: 50 }, () => stack.request("GET", "/task/1", undefined, {})));
  const refusal = await waitFor("a refusal", async () =>
    (await flood()).find(({ status }) => status === 429),
  );
  assert.equal(refusal.headers.get("retry-after"), "1");
  await stack.get("/task/1");

  const runaway = () =>
    Promise.all(Array.from({ length: 200 }, () => stack.request("GET", "/task/1")));
  const recalls = await waitFor("a runaway script's refusal", async () => {
    const replies = await runaway();
    const last = replies.filter(({ status }) => status === 429).length > 20;
    return (
      last && Promise.all(replies.slice(0, 50).map(() => stack.request("POST", "/fleet/recall")))
    );
  });
  assert.ok(recalls.every(({ status }) => status === 200));
});
