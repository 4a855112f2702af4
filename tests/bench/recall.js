// Hold, recall, land and abort under load: how soon each is answered, and is heard on the radio.
import { setTimeout as sleep } from "node:timers/promises";

import { metresBetween } from "../e2e/support/flight.js";
import { waitFor } from "../e2e/support/stack.js";
import { RadioListener } from "./radio_listener.js";
import { LoadedServer } from "./recall_loads.js";
import * as bench from "./support.js";

const CYCLE_MS = 200;
const LOST_LINK_MS = 5000;
const VEHICLES = [1, 2, 3, 4];
const SHORTEST_WATCH_MS = 3000;
const RADIO_PATIENCE_MS = 5000;
const AUDIT_PATIENCE_MS = 5000;

/** This vehicle gets the holds, recalls and lands. The others fly the missions that are aborted. */
const HELD = 2;

/**
 * Each command gives the vehicle a new order, of one of these types. A vehicle that is told to land
 * must first stop, unless it is still. A round leaves the vehicle hovering.
 */
const ROUND = [
  ["recall", ["land"]],
  ["land", ["wait", "land"]],
  ["recall", ["land"]],
  ["hold", ["wait"]],
];

// An order can just miss the ground's slot, and then waits a whole cycle. The clock starts when the
// request is sent, so the target has a tenth of a cycle for the request's way to the ground.
const FIGURES = [
  ["answerMs", "slowest answer, ms", "<= 250"],
  ["radioCycles", "slowest to the radio, cycles", "<= 1.1"],
  ["gapCycles", "longest beacon gap, cycles", "<= 1.5"],
  ["lostLinks", "lost links", "<= 0"],
  ["refusals", "refusals", "<= 0"],
  ["unaudited", "missing from the audit log", "<= 0"],
];

/** Gives commands during one load, and keeps the worst of each figure. */
class Watch {
  static #count = 0;
  figures = Object.fromEntries(FIGURES.map(([key]) => [key, 0]));
  accepted = 0;
  remarks = [];
  #tag = `load${++Watch.#count}x`;
  #beacon = { at: performance.now(), heard: 0 };

  constructor(server, radio) {
    this.server = server;
    this.radio = radio;
  }

  #noteWorst(key, value) {
    this.figures[key] = Math.max(this.figures[key], value);
  }

  /** A link is lost when the ground is silent for too long, or stops hearing a vehicle. */
  #noteBeacon = (heard) => {
    const gapMs = performance.now() - this.#beacon.at;
    const dropped = VEHICLES.filter((id) => this.#beacon.heard & ~heard & (1 << id));
    this.#noteWorst("gapCycles", gapMs / CYCLE_MS);
    this.figures.lostLinks += gapMs >= LOST_LINK_MS ? VEHICLES.length : dropped.length;
    this.#beacon = { at: performance.now(), heard };
  };

  /** Without `fits`, the command changes no order, and only its answer is timed. */
  async #command(route, fits) {
    await sleep(CYCLE_MS * Math.random());
    const patience = new AbortController();
    const heard = fits && this.radio.whenHeard(fits, patience.signal);
    const sent = performance.now();
    const status = await this.server.send("POST", `${route}?_=${this.#tag}`);
    this.#noteWorst("answerMs", performance.now() - sent);
    if (status !== 200) {
      this.figures.refusals++;
      patience.abort();
      return;
    }
    this.accepted++;
    if (heard) {
      const timer = setTimeout(() => patience.abort(), RADIO_PATIENCE_MS);
      const cycles = ((await heard) - sent) / CYCLE_MS;
      this.slowestRoute = cycles > this.figures.radioCycles ? route : this.slowestRoute;
      this.#noteWorst("radioCycles", cycles);
      clearTimeout(timer);
    }
  }

  async #round() {
    let isInStep = true; // after a refusal, the next command may repeat the vehicle's order
    for (const [name, types] of ROUND) {
      const fits = (order) => order.vehicleId === HELD && types.includes(order.type);
      const refusals = this.figures.refusals;
      await this.#command(`/drone/${HELD}/${name}`, isInStep ? fits : undefined);
      isInStep = this.figures.refusals === refusals;
    }
  }

  async #abort(missionId) {
    const isFor = (order) => order.type === "measure" && order.missionId === missionId;
    const flying = [...this.radio.orders.values()].filter(isFor).map(({ vehicleId }) => vehicleId);
    const fits = (order) => flying.includes(order.vehicleId) && !isFor(order);
    if (flying.length === 0) {
      this.remarks.push("no vehicle had an order to abort");
    }
    await this.#command(`/mission/${missionId}/abort`, flying.length > 0 ? fits : undefined);
  }

  /** The abort comes halfway through a load of known length, and otherwise after one round. */
  async during(load, missionId, abortAfterMs) {
    const start = performance.now();
    let isOver = false;
    let isAborted = false;
    this.radio.on("beacon", this.#noteBeacon);
    const work = Promise.all([load(), sleep(SHORTEST_WATCH_MS)]).finally(() => (isOver = true));
    work.catch(() => {}); // it is awaited below
    while (!isOver) {
      await this.#round();
      if (!isAborted && (isOver || performance.now() - start >= abortAfterMs)) {
        await this.#abort(missionId);
        isAborted = true;
      }
      await sleep(2 * CYCLE_MS);
    }
    this.#noteBeacon(this.#beacon.heard);
    this.radio.off("beacon", this.#noteBeacon);
    if (!isAborted) {
      await this.#abort(missionId);
    }
    this.seconds = (performance.now() - start) / 1000;
    this.remarks.push((await work)[0]);
    await this.#countUnaudited();
  }

  async #countUnaudited() {
    const until = performance.now() + AUDIT_PATIENCE_MS;
    do {
      const { json } = await this.server.stack.request("GET", `/audit?q=${this.#tag}`);
      this.figures.unaudited = this.accepted - (json.audits?.length ?? 0);
    } while (this.figures.unaudited > 0 && (await sleep(200, performance.now() < until)));
  }
}

/** Any step may get 503 while the load before it is still ending. */
function insist(stack, method, route, body) {
  return waitFor(`${method} ${route}`, async () => {
    const { status, json } = await stack.request(method, route, body);
    return status < 300 && json;
  });
}

async function patrol(stack, radio, points, vehicles) {
  const request = { points, vehicles, every: 1, dwell: 1, priority: 1000 };
  const idempotencyKey = String(performance.now());
  const { missionId } = await insist(stack, "POST", "/mission", { ...request, idempotencyKey });
  await waitFor("an order of the patrol", () =>
    vehicles.some((id) => radio.orders.get(id)?.missionId === missionId),
  );
  return missionId;
}

/** Leaves the held vehicle hovering far enough from its pad that a recall does not land it. */
async function stationHeldVehicle(stack, radio, points) {
  const isAway = async (metres) => {
    const { position, pad, landed } = await waitFor("the ground to answer", async () => {
      const { json } = await stack.request("GET", `/drone/${HELD}`);
      return json.pad && json;
    });
    return !landed && position.height > 20 && metresBetween(position, pad) > metres;
  };
  if (!(await isAway(15))) {
    await insist(stack, "POST", `/drone/${HELD}/release`);
    const missionId = await patrol(stack, radio, points.slice(-1), [HELD]);
    await waitFor("the vehicle to leave its pad", () => isAway(60));
    await insist(stack, "POST", `/drone/${HELD}/hold`);
    await insist(stack, "POST", `/mission/${missionId}/abort`);
  }
}

function report(name, watch, unloaded) {
  const remarks = [`${watch.accepted} accepted in ${watch.seconds.toFixed(0)} s`, ...watch.remarks];
  remarks.push(`slowest to the radio was ${watch.slowestRoute}`);
  console.log(`${name}: ${remarks.filter(Boolean).join("; ")}`);
  for (const [key, what, target] of FIGURES) {
    const beside = `unloaded ${unloaded.figures[key].toFixed(2)}`;
    bench.report(`  ${what}`, beside, watch.figures[key], target);
  }
}

/** LOADS=REGEX chooses loads by name. The first is always run, for comparison. */
const isChosen = ([name], index) => index === 0 || name.match(process.env.LOADS ?? "");

async function measure(server, radio) {
  const { stack } = server;
  const site = (await stack.get("/point")).points;
  const points = site.map(({ pointId }) => pointId);
  const others = VEHICLES.filter((id) => id !== HELD);
  Object.assign(server, { centre: site[0], heldVehicle: HELD });
  // Each row has a name, a function that prepares and returns the load, and the time of the abort.
  const loads = [
    ["no load", () => () => {}, 0],
    ["500 ms syncs", () => () => server.slowSyncs(), 8000],
    ["a hanging resolver", () => () => server.hangingResolver(), 3000],
    ["sixteen stalled readers", () => () => server.stalledReaders(), 3000],
    ["an import of 300,000 measurements", () => () => server.import(), 0],
    ["a backup", () => () => server.backup(), 0],
    ["an export", () => () => server.export(), 0],
    ["a delete", () => server.prepareDelete(), 0],
    ["a full disk", () => () => server.fullDisk(), 3000],
    ["1,000 missions with one deadline", () => server.prepareDeadline(), 2500],
    ["all together", () => server.prepareEverything(), 10_000],
  ];
  let unloaded;
  for (const [name, prepare, abortAfterMs] of loads.filter(isChosen)) {
    await stationHeldVehicle(stack, radio, points);
    const missionId = await patrol(stack, radio, points, others);
    const load = await prepare();
    const watch = new Watch(server, radio);
    await watch.during(load, missionId, abortAfterMs);
    await stack.request("POST", `/mission/${missionId}/abort`); // in case it was refused
    unloaded ??= watch;
    report(name, watch, unloaded);
  }
}

export default async function () {
  const server = new LoadedServer();
  let radio;
  try {
    await server.start();
    server.prepareData();
    radio = await RadioListener.join(server.stack);
    await measure(server, radio);
  } finally {
    radio?.close();
    await server.stop();
  }
}
