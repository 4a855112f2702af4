/* What the files of the vehicle's state machine share. */
#pragma once

#include "core/script/host.h"
#include "vehicle/autopilot.h"
#include "vehicle/outbox.h"
#include "vehicle/vehicle.h"

/* The script that is carrying out the order. */
struct protocol {
    struct script_host *host; /* NULL when there is none */
    lua_State *thread;
    int64_t resume_ms;
    int64_t deadline_ms;
    bool reported;
};

struct vehicle {
    struct vehicle_config config;
    int64_t now_ms;
    struct autopilot autopilot;
    struct tdma_node node;
    struct outbox outbox;

    struct mesh_order order; /* the latest accepted */
    enum vehicle_mode mode;
    struct protocol protocol;
};

struct mesh_position vehicle_position(const struct vehicle *vehicle);
