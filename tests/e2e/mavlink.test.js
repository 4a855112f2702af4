// Our MAVLink against two other implementations: pymavlink's decoding, and node-mavlink.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import mavlink from "node-mavlink";

import { build, needsTestData, testData } from "./support/stack.js";

const REGISTRY = {
  ...mavlink.minimal.REGISTRY,
  ...mavlink.standard.REGISTRY,
  ...mavlink.common.REGISTRY,
  ...mavlink.ardupilotmega.REGISTRY,
};
const OUR_IDS = [
  0, 1, 2, 20, 22, 23, 24, 30, 33, 40, 42, 43, 44, 46, 47, 51, 73, 76, 77, 84, 86, 148, 152, 180,
  193, 245, 253, 259, 263, 280, 285,
];

function parseLines(text) {
  return text.split("\n").filter(Boolean).map(JSON.parse);
}

function readOurWay(input) {
  const tool = path.join(build, "tests/tools/mavlink_echo");
  return parseLines(execFileSync(tool, { input, encoding: "utf8", maxBuffer: 1 << 26 }));
}

async function readTheirWay(bytes) {
  const packets = Readable.from([bytes])
    .pipe(new mavlink.MavLinkPacketSplitter())
    .pipe(new mavlink.MavLinkPacketParser());
  const messages = [];
  for await (const { header, protocol, payload } of packets) {
    if (OUR_IDS.includes(header.msgid)) {
      const type = REGISTRY[header.msgid];
      messages.push({ ...header, fields: fieldsOf(protocol.data(payload, type)) });
    }
  }
  return messages;
}

function fieldsOf(message) {
  const plain = (value) => (typeof value === "bigint" ? Number(value) : value);
  return Object.fromEntries(
    message.constructor.FIELDS.map((field) => [field.source, plain(message[field.name])]),
  );
}

function assertAgree(ours, theirs) {
  assert.equal(ours.length, theirs.length);
  ours.forEach((message, index) => {
    for (const key of ["msgid", "seq", "sysid", "compid"]) {
      assert.equal(message[key], theirs[index][key], `${key} of message ${index}`);
    }
    assert.notDeepEqual(message.fields, {});
    for (const [name, value] of Object.entries(message.fields)) {
      assert.deepEqual(value, theirs[index].fields[name], `${name} of message ${index}`);
    }
  });
}

/** A message in which no two fields are equal, and the signed ones are negative. */
function sampleOf(id) {
  const message = new REGISTRY[id]();
  REGISTRY[id].FIELDS.forEach((field, index) => {
    const number = /^(int|float)/.test(field.type) ? -index - 1 : index + 1;
    const special = {
      "char[]": "Arming motors",
      "uint8_t[]": [1, 2, 3],
      "float[]": [0.5, 0.25, -0.75, -0.125],
      uint64_t: BigInt(index + 1),
    };
    message[field.name] = special[field.type] ?? number;
  });
  return message;
}

const samples = OUR_IDS.map((id, index) =>
  new mavlink.MavLinkProtocolV2(7, 191).serialize(sampleOf(id), index),
);

test("we read each message as node-mavlink wrote it, and it reads our frames", async () => {
  const ours = readOurWay(Buffer.concat(samples));
  assert.equal(ours.length, OUR_IDS.length);
  assertAgree(ours, await readTheirWay(Buffer.concat(samples)));

  const ourFrames = Buffer.from(ours.map(({ frame }) => frame).join(""), "hex");
  assertAgree(ours, await readTheirWay(ourFrames));
});

test("boot text and damage cost no sound frame", () => {
  const damaged = Buffer.from(samples[4]);
  damaged[12] ^= 1;
  const noise = [Buffer.from("Init ArduCopter\r\n\xfd\xfe", "latin1"), damaged];
  const stream = samples.flatMap((frame) => [...noise, frame.subarray(0, 11), frame]);
  assert.deepEqual(
    readOurWay(Buffer.concat(stream)).map(({ msgid }) => msgid),
    OUR_IDS,
  );
});

test("version 1 and signed frames are read", () => {
  const signer = new mavlink.MavLinkProtocolV2(7, 1, mavlink.MavLinkProtocolV2.IFLAG_SIGNED);
  const key = mavlink.MavLinkPacketSignature.key("secret");
  const frames = [
    signer.sign(signer.serialize(sampleOf(0), 1), 1, key),
    new mavlink.MavLinkProtocolV1(7, 1).serialize(sampleOf(0), 2),
  ];
  const modes = readOurWay(Buffer.concat(frames)).map(({ fields }) => fields.custom_mode);
  assert.deepEqual(modes, [sampleOf(0).customMode, sampleOf(0).customMode]);
});

test("we agree with pymavlink on a recorded flight", needsTestData, () => {
  const recording = path.join(testData, "flights/short-upload-arm");
  const theirs = parseLines(fs.readFileSync(`${recording}.jsonl`, "utf8"))
    .filter(({ msgid }) => OUR_IDS.includes(msgid))
    .map((message) => ({ ...message, fields: { mission_type: 0, ...message.fields } }));
  assert.ok(theirs.length > 80);
  assertAgree(readOurWay(fs.readFileSync(`${recording}.tlog`)), theirs);
});

test("we agree with node-mavlink on every recorded flight", needsTestData, async () => {
  const folder = path.join(testData, "flights");
  const names = fs.readdirSync(folder).filter((name) => name.endsWith(".tlog"));
  assert.ok(names.length > 0);
  for (const name of names) {
    const recording = fs.readFileSync(path.join(folder, name));
    const frames = [];
    for (let at = 8; at < recording.length; at += frames.at(-1).length + 8) {
      frames.push(recording.subarray(at, at + recording[at + 1] + 12));
    }
    assertAgree(readOurWay(recording), await readTheirWay(Buffer.concat(frames)));
  }
});
