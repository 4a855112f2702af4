/* The on-board program's decisions, as a state machine: time, datagrams and MAVLink in; datagrams
 * and MAVLink out. */
#pragma once

#include "core/mavlink/frame.h"
#include "core/mesh/tdma.h"
#include "core/script/files.h"

/* The strings outlive the vehicle. */
struct vehicle_config {
    uint32_t id;
    struct tdma_schedule schedule;
    struct mesh_radio radio;
    struct mavlink_wire autopilot;
    struct script_folders scripts;
    const char *sensor; /* its driver in sensors/ */
    uint64_t sky_seed;
};

struct vehicle;

struct vehicle *vehicle_new(const struct vehicle_config *config);
void vehicle_free(struct vehicle *vehicle);

void vehicle_hear_radio(struct vehicle *vehicle, int64_t now_ms, const uint8_t *datagram,
                        size_t length);
void vehicle_hear_autopilot(struct vehicle *vehicle, int64_t now_ms, const uint8_t *bytes,
                            size_t length);

/* Call after any input, and at vehicle_wake_ms. */
void vehicle_step(struct vehicle *vehicle, int64_t now_ms);
int64_t vehicle_wake_ms(const struct vehicle *vehicle, int64_t now_ms);
