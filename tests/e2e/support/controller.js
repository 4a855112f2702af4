// A controller made from docs/manual-control.md alone, with none of our code.
import { randomUUID } from "node:crypto";
import { decode, encode } from "@msgpack/msgpack";
import { Pair } from "zeromq";

import { waitFor } from "./stack.js";

export const IDENTITY = encode({ Id: randomUUID(), Name: "Tester" });
export const MOVE = Buffer.of(0);

export function payload(x, y, keys) {
  return encode({ Vector2: { X: x, Y: y }, PressedKeys: keys });
}

export class Controller {
  alerts = [];
  heartbeats = 0;
  #timer;
  #sent = Promise.resolve();

  /** `options` are the socket's. */
  constructor(address, options) {
    this.socket = new Pair({ linger: 0, ...options });
    this.socket.connect(address);
    this.#listen().catch(() => {});
  }

  async #listen() {
    for await (const [identity, , type, , ...payloads] of this.socket) {
      this.vehicle = decode(identity);
      this.heartbeats += payloads.length === 0;
      if (type[0] === 1) {
        this.alerts.push(...payloads.map((each) => decode(each)));
      }
    }
  }

  send(frames) {
    return (this.#sent = this.#sent.then(() => this.socket.send(frames)).catch(() => {}));
  }

  /** Over and over, until told otherwise. */
  repeat(frames) {
    clearInterval(this.#timer);
    this.send(frames);
    this.#timer = setInterval(() => this.send(frames), 40);
  }

  hold(keys = "", x = 0, y = 0) {
    this.repeat([IDENTITY, "", MOVE, "", payload(x, y, keys)]);
  }

  /** Holds the keys until the vehicle says something like this, and then lets go. */
  async pressUntil(keys, pattern) {
    const count = this.alerts.length;
    this.hold(keys);
    await this.waitForAlert(pattern, count);
    this.hold();
  }

  waitForAlert(pattern, from = 0) {
    const find = () => this.alerts.slice(from).find(({ Message }) => pattern.test(Message));
    return waitFor(`an alert like ${pattern}`, find).catch((failure) => {
      throw new Error(`${failure.message}: ${JSON.stringify(this.alerts)}`);
    });
  }

  close() {
    clearInterval(this.#timer);
    this.socket.close();
  }
}

export function waitForVehicle(stack, id, what, holds) {
  return waitFor(`vehicle ${id} ${what}`, async () => {
    const { json: drone } = await stack.request("GET", `/drone/${id}`);
    return drone.mode && holds(drone) && drone;
  });
}

export function speedOf({ speed }) {
  return Math.hypot(speed.x, speed.y, speed.z);
}

export async function addressOf(stack, id) {
  const isReady = ({ teleop, hindrance }) => teleop && !hindrance;
  return (await waitForVehicle(stack, id, "to give its address", isReady)).teleop;
}
