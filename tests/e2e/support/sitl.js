// A simulation on ArduCopter's SITL, in which a test can reach each vehicle's autopilot directly.
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import mavlink from "node-mavlink";

import { startStack, temporaryFolder, waitFor } from "./stack.js";

/** The option that skips a test unless ARDUCOPTER names the program. */
export const needsArducopter = { skip: !process.env.ARDUCOPTER && "ARDUCOPTER is not set" };

/** ArduCopter's numbers for its flight modes. */
export const MODE = { GUIDED: 4, RTL: 6, LAND: 9 };

const [AUTOPILOT_COMPONENT, ARMED_FLAG] = [1, 0x80];

/** Opens the far end of a telemetry port of vehicle `id`'s autopilot. */
async function openCable(t, id) {
  const socket = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  t.after(() => socket.close());
  await once(socket, "listening");

  let sitl;
  const splitter = new mavlink.MavLinkPacketSplitter();
  const packets = splitter.pipe(new mavlink.MavLinkPacketParser()).resume();
  socket.on("message", (bytes, sender) => {
    sitl = sender;
    splitter.write(bytes);
  });

  function send(Kind, fields) {
    const target = { targetSystem: id, targetComponent: AUTOPILOT_COMPONENT };
    const message = Object.assign(new Kind(), target, fields);
    const frame = new mavlink.MavLinkProtocolV2(250, 1).serialize(message, 0);
    socket.send(frame, sitl.port, "127.0.0.1");
  }

  function listen(Kind, take) {
    const hear = ({ header, protocol, payload }) => {
      if (header.msgid === Kind.MSG_ID && header.compid === AUTOPILOT_COMPONENT) {
        take(protocol.data(payload, Kind));
      }
    };
    packets.on("data", hear);
    return () => packets.off("data", hear);
  }

  /** Changes parameters. The autopilot ignores a name that its version does not have. */
  function set(parameters) {
    for (const [paramId, paramValue] of Object.entries(parameters)) {
      send(mavlink.common.ParamSet, { paramId, paramValue, paramType: 9 });
    }
  }

  /** Waits until the autopilot says that each of these parameters has this value. */
  async function waitForParameters(wanted) {
    const values = {};
    const stop = listen(mavlink.common.ParamValue, ({ paramId, paramValue }) => {
      values[paramId] = paramValue;
    });
    await waitFor(`autopilot ${id} to have ${JSON.stringify(wanted)}`, () => {
      const others = Object.keys(wanted).filter((name) => values[name] !== wanted[name]);
      for (const paramId of others) {
        send(mavlink.common.ParamRequestRead, { paramId, paramIndex: -1 });
      }
      return others.length === 0;
    }).finally(stop);
  }

  /** Asks for a kind of message, and passes on each that comes. */
  function watch(Kind, take) {
    listen(Kind, take);
    send(mavlink.common.CommandLong, { command: 511, _param1: Kind.MSG_ID, _param2: 500_000 });
  }

  /** Resolves to the aircraft's true state, which stays up to date. `modes` lists every change. */
  async function follow() {
    const truth = { modes: [], texts: [] };
    listen(mavlink.common.StatusText, ({ text }) => truth.texts.push(text));
    listen(mavlink.minimal.Heartbeat, ({ customMode: mode, baseMode }) => {
      if (mode !== truth.mode) {
        truth.modes.push(mode);
      }
      Object.assign(truth, { mode, armed: Boolean(baseMode & ARMED_FLAG) });
    });
    watch(mavlink.common.SimState, ({ latInt, lonInt, alt }) => {
      Object.assign(truth, { latitude: latInt / 1e7, longitude: lonInt / 1e7, altitude: alt });
    });
    await waitFor(`aircraft ${id}'s true state`, () => truth.modes.length && truth.latitude);
    return truth;
  }

  return {
    port: socket.address().port,
    isHeard: () => Boolean(sitl),
    autopilot: { set, waitForParameters, watch, follow },
  };
}

/**
 * `autopilots` has each vehicle's autopilot under its id, and the result has the functions of
 * vehicle `id`'s autopilot too. `settings` is the text of the server's settings file.
 */
export async function startSitl(t, { vehicles, speed, id = 1, moreFlags = [], settings = "" }) {
  const autopilots = {};
  const cables = [];
  let script = "#!/bin/sh\n";
  for (let each = 1; each <= vehicles; each++) {
    const cable = await openCable(t, each);
    const serial = `--serial1 udpclient:127.0.0.1:${cable.port}`;
    script += `case $PWD in */arducopter-${each}) exec "$ARDUCOPTER" "$@" ${serial} ;; esac\n`;
    autopilots[each] = cable.autopilot;
    cables.push(cable);
  }
  const wrapper = path.join(temporaryFolder(t), "arducopter");
  fs.writeFileSync(wrapper, script, { mode: 0o755 });

  const data = temporaryFolder(undefined, "/dev/shm");
  fs.writeFileSync(path.join(data, "settings.ini"), settings, { mode: 0o600 });
  const flags = ["--vehicles", `${vehicles}`, "--speed", `${speed}`, "--arducopter", wrapper];
  const stack = await startStack("sim", [...flags, ...moreFlags], { data, owned: true });
  t.after(() => stack.stop());
  await waitFor("the autopilots", () => cables.every((cable) => cable.isHeard()));

  return { stack, autopilots, ...autopilots[id] };
}
