/* The on-board program's decisions, as a state machine: time, datagrams, MAVLink and an
 * instrument's text in; datagrams and MAVLink out. Its times are of any clock that is never set. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/mavlink/frame.h"
#include "core/mesh/node.h"
#include "core/script/files.h"
#include "core/site/files/sky_record.h"
#include "core/teleop/frames.h"
#include "vehicle/blackbox/backfill.h"
#include "vehicle/radio/outbox.h"

/* Any may be NULL. */
struct vehicle_observer {
    void (*note)(void *context, const char *kind, const char *text); /* for the black box */
    void (*alert)(void *context, const char *text);                  /* for whoever is driving */
    const struct backfill *(*earlier_runs)(void *context); /* as recap_answer takes them */
    void *context;
};

/* The strings outlive the vehicle. */
struct vehicle_config {
    uint32_t id;
    uint32_t boot_id; /* random, and not 0 */
    struct mesh_config mesh;
    struct mavlink_wire autopilot;
    struct outbox_store store;
    struct vehicle_observer observer;
    struct script_folders scripts;
    struct flight_limits limits;
    double pad_height_m; /* above the site's datum */
    bool sets_parameters;
    bool is_preflight_check; /* it tries its sensor, says that it is not ready, and takes no orders
                              */

    const char *sensor; /* its driver in sensors/ */
    double sensor_gain;
    double sensor_offset;
    uint64_t sky_seed;
    const struct sky_record *sky_record; /* in place of that sky, unless it is NULL */
};

struct vehicle;

struct vehicle *vehicle_new(const struct vehicle_config *config, int64_t now_ms);
void vehicle_free(struct vehicle *vehicle);

void vehicle_hear_radio(struct vehicle *vehicle, int64_t now_ms, const uint8_t *datagram,
                        size_t length);
void vehicle_hear_autopilot(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                            size_t length);
void vehicle_hear_instrument(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                             size_t length);

/* Input expires by the wall clock, so it is the caller who says when it has: with a NULL move. A
 * NULL name says that the controller has gone. */
void vehicle_hear_move(struct vehicle *vehicle, int64_t now_ms, const struct teleop_move *move);
void vehicle_hear_controller(struct vehicle *vehicle, int64_t now_ms, const char *name);

/* Where controllers can reach it, for the ground to know. */
void vehicle_set_teleop(struct vehicle *vehicle, struct mesh_teleop teleop);

struct mesh_status vehicle_status(const struct vehicle *vehicle);

/* The fleet's time less ours, once it is known. */
#define VEHICLE_NO_OFFSET INT64_MIN
int64_t vehicle_fleet_offset_ms(const struct vehicle *vehicle);

/* Call after any input, and at vehicle_wake_ms. */
void vehicle_step(struct vehicle *vehicle, int64_t now_ms);
int64_t vehicle_wake_ms(const struct vehicle *vehicle, int64_t now_ms);

/* Reads its protocols for the hash in its status. Call it now and then. */
void vehicle_review_scripts(struct vehicle *vehicle);
