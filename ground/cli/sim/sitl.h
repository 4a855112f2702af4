/* Starts ArduCopter's own software-in-the-loop simulator (SITL) in place of one of Bandada's
 * simulated autopilots. */
#pragma once

#include "core/base/clock.h"
#include "core/geo/geo.h"
#include "ground/cli/server/supervisor.h"

struct sitl_config {
    const char *program; /* an absolute path */
    int64_t id;
    struct geo_point pad;
    double pad_altitude_m;
    int64_t port; /* where the vehicle program listens for MAVLink */
    double endurance_s;
    const struct clock *clock;
};

/* Replaces the vehicle's earlier instance, if it has one. */
bool sitl_start(struct supervisor *supervisor, const struct sitl_config *config, struct error *err);
