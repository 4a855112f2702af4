// The HTTP API. Addresses are relative to the page, so the console works under any path.

import { t } from "./language.js";

const TIMEOUT_MS = 15_000;
const LONG_TIMEOUT_MS = 90_000;

/** An error response from the server, as opposed to a failure to reach it. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   * @param {string} [code]
   */
  constructor(message, status, code) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

/**
 * @param {string} route
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function call(route, options) {
  let reply;
  let body;
  try {
    reply = await fetch(route, options);
    body = reply.status === 204 ? undefined : await reply.json();
  } catch (cause) {
    throw new Error(t("The server does not answer."), { cause });
  }
  if (!reply.ok) {
    throw new ApiError(body.error.message, reply.status, body.error.code);
  }
  return body;
}

/**
 * @param {string} route
 * @param {Record<string, string | number | boolean | undefined>} query empty values are left out
 */
export function address(route, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const text = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return text ? `${route}?${text}` : route;
}

/**
 * @param {string} route
 * @param {AbortSignal} [signal] for a request that may take long
 */
export function get(route, signal = AbortSignal.timeout(TIMEOUT_MS)) {
  return call(route, { signal });
}

/**
 * @param {"POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} route
 * @param {unknown} [body] text and files are sent unchanged, and anything else as JSON
 */
export function send(method, route, body) {
  const isRaw = body === undefined || typeof body === "string" || body instanceof Blob;
  return call(route, {
    method,
    body: isRaw ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(LONG_TIMEOUT_MS),
  });
}

/**
 * Posts a file that may be large, so there is no time limit.
 * @param {string} route
 * @param {Blob} file
 * @param {AbortSignal} [signal]
 */
export function upload(route, file, signal) {
  return call(route, { method: "POST", body: file, signal });
}

/**
 * Saves a file. It is asked for twice, because a browser does not show why a download was refused.
 * @param {string} route
 */
export async function download(route) {
  const reply = await fetch(route).catch((cause) => {
    throw new Error(t("The server does not answer."), { cause });
  });
  if (!reply.ok) {
    throw new ApiError((await reply.json()).error.message, reply.status);
  }
  await reply.body?.cancel();
  Object.assign(document.createElement("a"), { href: route, download: "" }).click();
}

/** @param {unknown} failure */
export function messageOf(failure) {
  return failure instanceof Error ? failure.message : String(failure);
}
