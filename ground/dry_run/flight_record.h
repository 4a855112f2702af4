/* Keeps what a dry run shows besides the mission's own report: the orders, the true track, the
 * printed lines and the first failure. The record covers one flight, and closes at a failure. */
#pragma once

#include "core/base/json.h"
#include "core/mavlink/flight_state.h"
#include "core/mesh/message.h"

struct flight_record {
    const char *protocol;
    json_t *orders;
    json_t *track;
    json_t *printed;
    json_t *error; /* NULL until an order fails */

    uint32_t order_id; /* these two are of the latest order */
    struct mesh_waypoint target;
    int64_t sampled_ms;
    int64_t airborne_ms; /* the last time that the aircraft was in the air; 0 before take-off */
    bool is_landed;
    bool needs_second_flight; /* the ground has given work again after a landing */
};

void flight_record_init(struct flight_record *record, const char *protocol);
void flight_record_release(struct flight_record *record);

/* Takes each order that the ground sends, repeats included. */
void flight_record_note_order(struct flight_record *record, int64_t now_ms,
                              const struct mesh_order *order);

/* `truth` is the simulated aircraft's own state, and `mode` is what the vehicle says it does. */
void flight_record_note_state(struct flight_record *record, int64_t now_ms,
                              const struct flight_state *truth, enum vehicle_mode mode);

/* Takes each message of the log, and keeps those that a script has printed. */
void flight_record_note_log(struct flight_record *record, int64_t now_ms, const char *message);

/* `own_line` is the line of the protocol's own file that was running, or 0. */
void flight_record_note_failure(struct flight_record *record, int64_t now_ms, const char *reason,
                                int own_line);

/* Adds the record to `result`. `items` are the points of the mission's report, or NULL. */
void flight_record_describe(const struct flight_record *record, const json_t *items,
                            json_t *result);
