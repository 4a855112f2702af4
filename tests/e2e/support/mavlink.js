// Just enough MAVLink 2 to play another component, and to see what a program sends.

const HEARTBEAT_CRC_EXTRA = 50;
const SIGNATURE_BYTES = 13;

function checksum(bytes) {
  let sum = 0xffff;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      sum = sum & 1 ? (sum >> 1) ^ 0x8408 : sum >> 1;
    }
  }
  return sum;
}

/** By default it is that of a disarmed ArduCopter. The signature is only padding. */
export function heartbeat({ system = 1, component = 1, type = 2, autopilot = 3, signed = false }) {
  const payload = [0, 0, 0, 0, type, autopilot, 1, 3, 3];
  const body = [payload.length, signed ? 1 : 0, 0, 0, system, component, 0, 0, 0, ...payload];
  const sum = checksum([...body, HEARTBEAT_CRC_EXTRA]);
  const signature = Array(signed ? SIGNATURE_BYTES : 0).fill(7);
  return Buffer.from([0xfd, ...body, sum & 0xff, sum >> 8, ...signature]);
}

/** The frames of one datagram. Each payload is padded with the zeros that the sender left out. */
export function framesIn(datagram) {
  const frames = [];
  for (
    let at = 0;
    datagram[at] === 0xfd && at + 12 <= datagram.length;
    at += 12 + datagram[at + 1]
  ) {
    const payload = Buffer.alloc(255);
    datagram.copy(payload, 0, at + 10, at + 10 + datagram[at + 1]);
    const [system, component] = datagram.subarray(at + 5);
    frames.push({ id: datagram.readUIntLE(at + 7, 3), system, component, payload });
  }
  return frames;
}
