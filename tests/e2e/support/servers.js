// An administrator's own nginx and mosquitto, and other programs that a test runs beside ours.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";

import { freePort, temporaryFolder, waitFor } from "./stack.js";

const AS_ROOT = process.getuid() === 0;
const PATH = `${process.env.PATH}:/usr/sbin`;

export function isListening(...address) {
  const socket = net.connect(...address);
  return once(socket, "connect").then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}

/** Runs until `stop`, or the end of the test `t`. `address` is where it will listen. */
export async function startDaemon(t, command, args, address) {
  const child = spawn(command, args, {
    env: { ...process.env, PATH },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(child, "exit");
  let said = "";
  const stop = async () => {
    child.kill();
    return (await ended)[0];
  };

  child.stderr.on("data", (text) => (said += text));
  t.after(stop);
  await waitFor(`${command} to listen`, () => {
    if (child.exitCode !== null) {
      throw new Error(said);
    }
    return isListening(...address);
  });
  return { child, stop };
}

/** For 127.0.0.1, signed by itself. */
export function makeCertificate(folder) {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => path.join(folder, name));
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"];
  execFileSync(
    "openssl",
    ["req", "-x509", "-nodes", ...curve, ...subject, "-keyout", key, "-out", cert],
    { stdio: "ignore" },
  );
  return { cert, key };
}

/** `server` goes in its one server block. */
export async function startNginx(t, server, { tls = false } = {}) {
  const folder = temporaryFolder(t);
  const port = await freePort();
  const conf = path.join(folder, "nginx.conf");
  const { cert, key } = makeCertificate(folder);
  const temporary = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"].map(
    (name) => `${name}_temp_path ${folder}/${name};`,
  );
  fs.writeFileSync(
    conf,
    `${AS_ROOT ? "user root;" : ""}
     daemon off; pid ${folder}/pid; error_log stderr;
     events {}
     http {
       access_log off; ${temporary.join(" ")}
       server {
         listen 127.0.0.1:${port} ${tls ? "ssl http2" : ""};
         ssl_certificate ${cert}; ssl_certificate_key ${key};
${server}
       }
     }`,
  );
  await startDaemon(t, "nginx", ["-e", "stderr", "-c", conf], [port, "127.0.0.1"]);
  return { conf, url: `http${tls ? "s" : ""}://127.0.0.1:${port}` };
}

export function startMosquitto(t, folder, port, lines) {
  const conf = path.join(folder, "mosquitto.conf");
  const head = `${AS_ROOT ? "user root" : ""}\npersistence_location ${folder}/\nlistener ${port} 127.0.0.1`;
  fs.writeFileSync(conf, `${head}\n${lines}\n`);
  return startDaemon(t, "mosquitto", ["-c", conf], [port, "127.0.0.1"]);
}
