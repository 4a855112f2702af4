// A reader of /events that keeps what it is sent.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";

import { waitFor } from "./stack.js";

/** {events: [{id, event, data}], lastId, reply, waitForCount, close} */
export async function openEvents(stack, query = "", headers = {}) {
  const request = http.get(new URL(`events${query}`, stack.url), { headers, agent: false });
  const [reply] = await once(request, "response");
  assert.equal(reply.statusCode, 200);
  assert.equal(reply.headers["content-type"], "text/event-stream");

  const stream = {
    events: [],
    reply,
    close: () => request.destroy(),
    waitForCount: (count) => waitFor(`${count} events`, () => stream.events.length >= count),
  };
  let unfinished = "";
  reply.setEncoding("utf8").on("error", () => {});
  reply.on("data", (text) => {
    const blocks = (unfinished + text).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
      stream.lastId = fields.id ?? stream.lastId;
      if (fields.data) {
        stream.events.push({ ...fields, data: JSON.parse(fields.data) });
      }
    }
  });
  await waitFor("the stream's first id", () => stream.lastId);
  return stream;
}
