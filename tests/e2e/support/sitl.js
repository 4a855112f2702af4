// A simulation on ArduCopter's SITL, in which a test can reach one vehicle's autopilot directly.
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import mavlink from "node-mavlink";

import { startStack, temporaryFolder } from "./stack.js";

/** `set` changes parameters. `watch` asks for a kind of message, and passes on each that comes. */
export async function startSitl(t, { vehicles, speed, id = 1, moreFlags = [] }) {
  const socket = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  t.after(() => socket.close());
  await once(socket, "listening");
  const heard = once(socket, "message");

  const wrapper = path.join(temporaryFolder(t), "arducopter");
  const port = `udpclient:127.0.0.1:${socket.address().port}`;
  const script = `#!/bin/sh
case $PWD in */arducopter-${id}) exec "$ARDUCOPTER" "$@" --serial1 ${port} ;; esac
exec "$ARDUCOPTER" "$@"
`;
  fs.writeFileSync(wrapper, script, { mode: 0o755 });
  const flags = ["--vehicles", `${vehicles}`, "--speed", `${speed}`, "--arducopter", wrapper];
  const stack = await startStack("sim", [...flags, ...moreFlags]);
  t.after(() => stack.stop());
  const [, sitl] = await heard;

  function send(Kind, fields) {
    const message = Object.assign(new Kind(), { targetSystem: id, targetComponent: 1 }, fields);
    const frame = new mavlink.MavLinkProtocolV2(250, 1).serialize(message, 0);
    socket.send(frame, sitl.port, "127.0.0.1");
  }

  function set(parameters) {
    for (const [paramId, paramValue] of Object.entries(parameters)) {
      send(mavlink.common.ParamSet, { paramId, paramValue, paramType: 9 });
    }
  }

  function watch(Kind, take) {
    const splitter = new mavlink.MavLinkPacketSplitter();
    splitter.pipe(new mavlink.MavLinkPacketParser()).on("data", (packet) => {
      if (packet.header.msgid === Kind.MSG_ID) take(packet.protocol.data(packet.payload, Kind));
    });
    socket.on("message", (bytes) => splitter.write(bytes));
    send(mavlink.common.CommandLong, { command: 511, _param1: Kind.MSG_ID, _param2: 500_000 });
  }

  return { stack, set, watch };
}
