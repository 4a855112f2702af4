// Packs a file and its sidecars into one zip archive, because an import takes one file.

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
    }
  }
  return ~crc >>> 0;
}

/**
 * Little-endian words of 16 bits.
 * @param {number[]} values
 */
function words(values) {
  return Uint8Array.from(values.flatMap((value) => [value & 0xff, value >>> 8]));
}

/** @param {number} value of 32 bits */
const halves = (value) => [value & 0xffff, value >>> 16];

/**
 * Stores the files without compression.
 * @param {File[]} files
 */
export async function zip(files) {
  const [version, utf8Names, stored, midnight, firstDay] = [20, 0x800, 0, 0, 0x21];
  const members = [];
  const directory = [];
  let offset = 0;

  for (const file of files) {
    const name = new TextEncoder().encode(file.name);
    const crc = crc32(new Uint8Array(await file.arrayBuffer()));
    const sizes = [crc, file.size, file.size].flatMap(halves);
    const shared = [version, utf8Names, stored, midnight, firstDay, ...sizes, name.length, 0];
    const member = new Blob(["PK\x03\x04", words(shared), name, file]);
    members.push(member);
    directory.push(
      "PK\x01\x02",
      words([version, ...shared, 0, 0, 0, 0, 0, ...halves(offset)]),
      name,
    );
    offset += member.size;
  }
  const list = new Blob(directory);
  const end = words([0, 0, files.length, files.length, ...[list.size, offset].flatMap(halves), 0]);
  return new Blob([...members, list, "PK\x05\x06", end]);
}
