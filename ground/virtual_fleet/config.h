/* What a virtual fleet is made of, and who is told what it does. */
#pragma once

#include "ground/assign/policy/plan.h"
#include "ground/fleet/config.h"
#include "vehicle/common/config.h"
#include "vehicle/sim/landscape.h"

/* Each function may be NULL. */
struct virtual_hooks {
    /* Makes each plan, in place of policy_run. */
    struct plan (*plan)(void *context, const struct plan_request *request);
    /* Gets each of the ground's MQTT messages. */
    void (*publish)(void *context, const char *topic, const char *payload);
    /* Gets each of the ground's datagrams. */
    void (*overhear)(void *context, const uint8_t *datagram, size_t length);
    /* Is called after each moment at which anything has happened. */
    void (*after_step)(void *context);
    void *context;
};

/* Whatever the pointers lead to must outlive the fleet. */
struct virtual_config {
    struct db *db; /* a fleet.db that holds the site */
    const struct geo_point *pads;
    size_t vehicle_count;
    struct modelled_ground ground; /* as the database has it */
    double wind_m_s;               /* from the west */

    double endurance_s;
    double linger_s;
    const char *policy; /* for a request that names none; NULL for the shipped defaults */
    struct flight_limits limits;
    struct tdma_schedule schedule;

    struct script_folders ground_scripts;
    struct script_folders vehicle_scripts;
    bool prefers_vehicle_scripts;
    const char *sensor_driver;
    const struct sky *sky; /* NULL for the built-in clouds */

    struct vehicle_observer observer;
    struct virtual_hooks hooks;
};
