/* The ground runtime as a state machine. Time and messages go in; datagrams and MQTT messages come
 * out. It never reads a clock, so a test can run a whole fleet on a virtual clock. */
#pragma once

#include "core/base/json.h"
#include "ground/assign/policy/plan.h"
#include "ground/fleet/config.h"

struct ground;

/* Carries on from whatever the database holds. Returns NULL after a failure. */
struct ground *ground_open(const struct ground_config *config, int64_t now_ms, struct error *err);
void ground_close(struct ground *ground);

void ground_hear(struct ground *ground, int64_t now_ms, const uint8_t *datagram, size_t length);

/* Call these two after any input, and at ground_wake_ms. Deciding can wait for the disk, so read
 * the clock again before transmitting. */
void ground_decide(struct ground *ground, int64_t now_ms);
void ground_transmit(struct ground *ground, int64_t now_ms);
int64_t ground_wake_ms(const struct ground *ground, int64_t now_ms);

/* Returns true if the policy should be asked for a plan. The caller must use the request at once,
 * release it, and call ground_take_plan exactly once when the answer comes. */
bool ground_wants_plan(struct ground *ground, int64_t now_ms, struct plan_request *request);
void ground_take_plan(struct ground *ground, int64_t now_ms, const struct plan *plan);

/* Checks and queues a mission request. Returns a new reference to the mission, or NULL. */
json_t *ground_request(struct ground *ground, int64_t now_ms, json_t *body, struct error *err);

/* Carries out an operator's {"command": ...} for the "missionId" or the "droneId" that it names, or
 * for "all" vehicles. Returns a new reference to the mission, the vehicle or the fleet, or NULL.
 * Call ground_decide before answering, which stores the command so that a restart cannot undo it.
 */
json_t *ground_command(struct ground *ground, int64_t now_ms, json_t *body, struct error *err);

/* Returns a new object. Its "drones" are all the vehicles that have ever been heard, and its
 * "settings" are what a preview of a plan needs. */
json_t *ground_fleet(struct ground *ground);

struct mesh_counts ground_radio_counts(const struct ground *ground);

/* Reads the protocols that the vehicles should have. Call this periodically. */
void ground_hash_protocols(struct ground *ground);

/* Call this when the broker has everything that was published. Until then, a restart publishes the
 * readings again. */
void ground_all_delivered(struct ground *ground);

/* Why the ground's latest decisions are not on disk yet, or NULL. */
const char *ground_problem(const struct ground *ground);

/* Fails if any vehicle has changed duty in a way that the duty table does not list. The program
 * only logs such a change; the simulated fleets call this to fail on it. */
bool ground_check_duty_changes(const struct ground *ground, struct error *err);
