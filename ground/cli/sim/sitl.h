/* Real ArduCopter, in its own simulator, in place of one of our simulated autopilots. */
#pragma once

#include "core/base/clock.h"
#include "core/geo/geo.h"
#include "ground/cli/server/supervisor.h"

struct sitl_config {
    const char *program; /* an absolute path */
    int64_t id;
    struct geo_point pad;
    double pad_altitude_m;
    int64_t port; /* on which its vehicle program listens */
    double endurance_s;
    const struct clock *clock;
};

bool sitl_start(struct supervisor *supervisor, const struct sitl_config *config, struct error *err);
