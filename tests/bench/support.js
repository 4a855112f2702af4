// What the benchmarks share.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { build, startStack, temporaryFolder } from "../e2e/support/stack.js";

const TICKS_A_SECOND = 100;

export function tool(name) {
  return path.join(build, "tests/bench", name);
}

export function median(values) {
  return [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function whole(value) {
  return Math.round(value).toLocaleString("en-US");
}

/** Prints one line of the results. `target` is a condition such as ">= 0.9". */
export function report(what, figures, value, target) {
  const [sign, bound] = target.split(" ");
  const isMet = sign === ">=" ? value >= Number(bound) : value <= Number(bound);
  const verdict = `${value.toFixed(2)} (target ${target}) ${isMet ? "met" : "MISSED"}`;
  console.log(`${what.padEnd(38)} ${verdict.padEnd(32)} ${figures}`);
}

export function cpuSeconds(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_A_SECOND;
}

export function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

export async function seconds(action) {
  const start = performance.now();
  await action();
  return (performance.now() - start) / 1000;
}

/** A drone's message, as the published example has it but with a real flight's digits. */
export function message(drone, time, step) {
  const wave = (phase, size, digits) =>
    Number((size * Math.sin(step / 50 + phase)).toFixed(digits));
  const payload = {
    time,
    battery: 100 - (step % 100),
    position: {
      latitude: Number((41.8151715 + wave(drone, 0.002, 7)).toFixed(7)),
      longitude: Number((-2.6511915 + wave(drone + 1, 0.002, 7)).toFixed(7)),
      altitude: Number((1063 + wave(2, 40, 2)).toFixed(2)),
    },
    attitude: { roll: wave(3, 0.3, 3), pitch: wave(4, 0.3, 3), yaw: wave(5, 3.1, 3) },
    speed: { x: wave(6, 10, 2), y: wave(7, 10, 2), z: wave(8, 2, 2) },
  };
  return [`d112/telemetry/mission/${drone}/task/${drone}/drone/${drone}`, JSON.stringify(payload)];
}

/** Starts a server whose drones, numbered from 1, already have this many samples each. */
export function startFilled(drones, samplesEach) {
  const data = temporaryFolder();
  execFileSync(tool("fill"), [data, String(drones), String(samplesEach)]);
  return startStack("up", ["--no-ground"], { data, owned: true });
}

/** Resolves to the process and its first line of output. */
export async function startAndListen(command, args) {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(child.stdout, "data");
  return { child, line: String(line).trim() };
}

export async function end(child) {
  child.kill();
  await once(child, "exit");
}

/** Our private broker with nobody subscribed, and a folder to go with it. */
export function startBrokerAlone() {
  return startStack("up", ["--no-ground", "--no-ui", "--topic-prefix", "unused"]);
}

export async function startPeer(broker) {
  const script = fileURLToPath(new URL("peer.js", import.meta.url));
  const args = [script, path.join(broker.data, "peer.db"), String(broker.mqttPort)];
  const { child, line } = await startAndListen(process.execPath, args);
  const url = `http://127.0.0.1:${line}/`;
  return { child, url, stored: async () => Number(await (await fetch(url)).text()) };
}
