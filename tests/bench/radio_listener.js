// Listens to a simulation's radio, as one more node on the simulator's relay.
import dgram from "node:dgram";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";

// The numbers of core/mesh/mesh.proto.
const MESSAGE = { order: 3, beacon: 5 };
const ORDER = { vehicleId: 1, type: 2, orderId: 6, missionId: 8 };
const BEACON = { heardVehicles: 1 };
const ORDER_TYPES = ["measure", "land", "wait", "swarm"];
const FIXED_BYTES = { 1: 8, 5: 4 };

/** The fields of a protobuf message, by number: a number for a varint, and bytes for the rest. */
function decode(bytes) {
  const fields = {};
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (!(bytes[at++] & 128)) {
        return value;
      }
    }
  };
  while (at < bytes.length) {
    const key = varint();
    if (key % 8 === 0) {
      fields[key >> 3] = varint();
    } else {
      const length = FIXED_BYTES[key % 8] ?? varint();
      fields[key >> 3] = bytes.subarray(at, (at += length));
    }
  }
  return fields;
}

/** Emits "beacon" with the mask of vehicles that the ground hears, and "order" for a new order. */
export class RadioListener extends EventEmitter {
  /** The latest order to each vehicle: {vehicleId, type, orderId, missionId}. */
  orders = new Map();

  #socket = dgram.createSocket("udp4");

  static async join(stack) {
    const flags = fs.readFileSync(`/proc/${stack.pid("simulator")}/cmdline`, "utf8").split("\0");
    const listener = new RadioListener();
    listener.#socket.on("message", (bytes) => listener.#hear(decode(bytes)));
    listener.#socket.bind(0, "127.0.0.1");
    await once(listener.#socket, "listening");
    listener.#socket.send("", Number(flags[flags.indexOf("--relay-port") + 1]), "127.0.0.1");
    await once(listener, "beacon");
    return listener;
  }

  #hear(message) {
    if (message[MESSAGE.beacon]) {
      this.emit("beacon", decode(message[MESSAGE.beacon])[BEACON.heardVehicles] ?? 0);
    }
    if (message[MESSAGE.order]) {
      const fields = decode(message[MESSAGE.order]);
      const order = {
        vehicleId: fields[ORDER.vehicleId],
        type: ORDER_TYPES[fields[ORDER.type] ?? 0],
        orderId: fields[ORDER.orderId],
        missionId: fields[ORDER.missionId],
      };
      if (this.orders.get(order.vehicleId)?.orderId !== order.orderId) {
        this.orders.set(order.vehicleId, order);
        this.emit("order", order);
      }
    }
  }

  /** Resolves to the time at which a new order that `fits` is heard, or gives up at `signal`. */
  whenHeard(fits, signal) {
    return new Promise((resolve) => {
      const end = () => {
        this.off("order", check);
        resolve(performance.now());
      };
      const check = (order) => fits(order) && end();
      this.on("order", check);
      signal.addEventListener("abort", end);
    });
  }

  close() {
    this.#socket.close();
  }
}
