/* Describes vehicles in JSON, for the fleet topic and for GET /drone. */
#pragma once

#include "ground/assign/swarm_auction.h"
#include "ground/record/publisher.h"
#include "ground/scripts/script_library.h"

struct vehicle_report {
    const struct fleet_state *fleet;
    struct store *store;
    const struct publisher *publisher;
    const struct site_zones *zones;
    const struct separation *separation;
    const struct availability *availability;
    const struct active_missions *missions;
    const struct swarm_auction *auction;
    const struct script_library *scripts;
};

/* Returns a new reference. */
json_t *vehicle_report_describe(const struct vehicle_report *report,
                                const struct fleet_vehicle *vehicle);

/* Returns a new reference. This is ground_fleet: see ground.h. */
json_t *vehicle_report_describe_fleet(const struct vehicle_report *report);

/* Publishes the vehicle's description on its fleet topic. */
void vehicle_report_publish(const struct vehicle_report *report,
                            const struct fleet_vehicle *vehicle);
