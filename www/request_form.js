// Asking for measurements.

import { requestMission } from "./api.js";
import { byId } from "./dom.js";
import { missionAddress } from "./missions.js";

const input = /** @type {HTMLInputElement} */ (byId("request-points"));

function typedWords() {
  return input.value.split(/[\s,;]+/).filter(Boolean);
}

/** @param {number} pointId */
export function togglePoint(pointId) {
  const words = new Set(typedWords());
  if (!words.delete(String(pointId))) {
    words.add(String(pointId));
  }
  input.value = [...words].join(", ");
}

async function send() {
  const stray = typedWords().find((word) => !/^\d+$/.test(word));
  if (stray) {
    throw new Error(`"${stray}" is not a point's id. Give numbers, such as 1, 2, 3.`);
  }
  const mission = await requestMission(typedWords().map(Number));
  input.value = "";
  location.hash = missionAddress(mission);
}

export function startRequestForm() {
  const form = byId("request");
  const problem = byId("request-problem");

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    problem.textContent = "";
    form.inert = true; // a second click would fly the mission twice
    await send().catch((failure) => (problem.textContent = failure.message));
    form.inert = false;
  });
}
