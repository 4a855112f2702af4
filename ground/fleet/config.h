/* The ground's settings. They do not change while the ground is open. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/mesh/node.h"
#include "core/script/files.h"
#include "sql/db/db.h"

/* Where MQTT messages go: to the broker in the program, and to a fixture in a test. */
struct ground_publisher {
    void (*publish)(void *context, const char *topic, const char *payload);
    void *context;
};

/* The database and the strings must outlive the ground. */
struct ground_config {
    struct db *db;           /* fleet.db */
    struct mesh_config mesh; /* Each slot but the last belongs to a vehicle. */
    struct ground_publisher publisher;
    const char *topic_prefix;
    struct script_folders scripts;
    double endurance_s; /* Of a full battery. */
    double linger_s;    /* For a request that does not set it. */
    const char *policy; /* For a request that does not set it. NULL for the shipped defaults. */
    double autonomy_s;  /* How long a swarm flies on after it has lost the ground. */
    struct flight_limits limits;
    bool releases_by_itself; /* For simulated vehicles, which have no crew to release them. */
};
