/* The ground runtime as a state machine. Time and messages go in; datagrams and MQTT messages come
 * out. It never reads a clock, so a test can run a whole fleet on a virtual clock. Once it is open,
 * it never waits: it gives all work on the disk to the job runners of its config. */
#pragma once

#include "core/base/json.h"
#include "ground/assign/policy/plan.h"
#include "ground/fleet/config.h"
#include "ground/operator/caller.h"
#include "sql/access/audit.h"

struct ground;

/* Carries on from whatever the database and the command log hold. Returns NULL after a failure. */
struct ground *ground_open(const struct ground_config *config, int64_t now_ms, struct error *err);

/* Stores what is left, before closing. Call this after each finished job, in place of any other
 * call, until it returns true. It gives up on a disk that fails. */
bool ground_flush(struct ground *ground, int64_t now_ms);

/* The runners must not be running a job of the ground's, or finish one later. */
void ground_close(struct ground *ground);

/* Call this before finishing the ground's jobs, so that their results get the right time. */
void ground_set_time(struct ground *ground, int64_t now_ms);

/* `radio` is the index of the radio that has received the datagram. */
void ground_hear(struct ground *ground, int64_t now_ms, size_t radio, const uint8_t *datagram,
                 size_t length);

/* Call these two after any input or finished job, and at ground_wake_ms. */
void ground_decide(struct ground *ground, int64_t now_ms);
void ground_transmit(struct ground *ground, int64_t now_ms);
int64_t ground_wake_ms(const struct ground *ground, int64_t now_ms);

/* Returns true if a mission's policy should be asked for a plan. Up to PLAN_MOST_AT_ONCE answers
 * may be owed, each for a different mission. The caller must use the request at once, release it,
 * and call ground_take_plan exactly once when the answer comes. It returns true only while the
 * store's runner is idle, so that the caller can safely fork. Call it between finishing jobs and
 * ground_decide, which starts the next job. */
bool ground_wants_plan(struct ground *ground, int64_t now_ms, struct plan_request *request);
void ground_take_plan(struct ground *ground, int64_t now_ms, int64_t mission_id,
                      const struct plan *plan);

/* Checks and queues a mission request, and answers with the mission. After a refusal, nothing has
 * been queued. Nothing may change the body until the answer has come. */
void ground_request(struct ground *ground, int64_t now_ms, json_t *body,
                    struct ground_caller caller);

/* Carries out an operator's {"command": ...} for the "missionId" or the "droneId" that it names, or
 * for "all" vehicles. The command takes effect at once. The answer, which is the mission, the
 * vehicle or the fleet, comes within a fraction of a second. If the command is accepted, `audit`
 * goes to the audit log, unless it is NULL. */
void ground_command(struct ground *ground, int64_t now_ms, json_t *body,
                    const struct audit_entry *audit, struct ground_caller caller);

/* Adds any other entry to the audit log. */
void ground_audit(struct ground *ground, const struct audit_entry *entry);

/* Returns a new object. Its "drones" are all the vehicles that have ever been heard, and its
 * "settings" are what a preview of a plan needs. */
json_t *ground_fleet(struct ground *ground);

struct mesh_counts ground_radio_counts(const struct ground *ground);

struct ground_radio_state {
    uint32_t vehicle_id; /* The vehicle that the radio hears, or 0. */
    bool is_late;
};

struct ground_radio_state ground_radio_state(const struct ground *ground, size_t radio);

/* Has the scripts read again that the vehicles should have. Call this periodically. */
void ground_review_scripts(struct ground *ground);

/* Call this whenever the broker has everything that was published. */
void ground_all_delivered(struct ground *ground);

/* Why the ground's latest decisions are not on disk yet, or NULL. */
const char *ground_problem(const struct ground *ground);

/* Fails if any vehicle has changed duty in a way that the duty table does not list. The program
 * only logs such a change; the simulated fleets call this to fail on it. */
bool ground_check_duty_changes(const struct ground *ground, struct error *err);
