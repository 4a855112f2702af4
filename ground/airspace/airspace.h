/* Grants, narrows and widens each vehicle's clearance. The separation method decides which vehicles
 * are in each other's way. */
#pragma once

#include "ground/airspace/separation.h"

struct airspace {
    const struct fleet_state *fleet;
    const struct site_zones *zones;
    const struct separation *separation;
};

/* A grant returns the vehicle that is in the way, or NULL once the vehicle has the clearance. A leg
 * starts where the vehicle is now, and ends in the space round `to`. A spot is for landing in
 * place, and the vehicle must be still.
 */
struct fleet_vehicle *airspace_grant_leg(const struct airspace *airspace,
                                         struct fleet_vehicle *vehicle, struct flight_place to,
                                         const struct work_space *space);
struct fleet_vehicle *airspace_grant_spot(const struct airspace *airspace,
                                          struct fleet_vehicle *vehicle);

/* Whether the vehicle is over its spot, and no other vehicle can pass beneath it there. */
bool airspace_holds_clear_spot(const struct airspace *airspace,
                               const struct fleet_vehicle *vehicle);

/* Whether the leg would be granted now, and not by way of the vehicle's pad. */
bool airspace_is_leg_clear(const struct airspace *airspace, const struct fleet_vehicle *vehicle,
                           struct flight_place to, const struct work_space *space);

/* Whether the straight leg, or a route home from it, would leave the band. The leg is then granted
 * by way of the vehicle's pad. The caller must have checked the flight from the pad. */
bool airspace_is_terrain_in_the_way(const struct airspace *airspace,
                                    const struct fleet_vehicle *vehicle, struct flight_place to,
                                    const struct work_space *space);

/* Takes back the airspace that a vehicle does not need once it has come to rest. */
void airspace_narrow(const struct airspace *airspace, struct fleet_vehicle *vehicle);

/* Adds the detours that changed zones may force on a vehicle. No other vehicle is considered,
 * because the vehicle has no other route home. This is the only call that can make two clearances
 * conflict; airspace_is_pad_crossed tells where that has happened. */
void airspace_widen(const struct airspace *airspace, struct fleet_vehicle *vehicle);

/* Reserves whatever airspace a vehicle under manual control has taken. */
void airspace_follow_manual(const struct airspace *airspace, struct fleet_vehicle *vehicle);

/* Records the leg that a swarm vehicle has chosen for itself. */
void airspace_follow_swarm(struct fleet_vehicle *vehicle, struct geo_point to);

/* Whether another vehicle could pass through the column over this vehicle's pad. */
bool airspace_is_pad_crossed(const struct airspace *airspace, const struct fleet_vehicle *vehicle);

/* Whether another vehicle's pad or spot is too near for this vehicle to land here. */
bool airspace_is_near_other_pad(const struct airspace *airspace,
                                const struct fleet_vehicle *vehicle, struct geo_point place);

/* Whether the vehicle's pad is too near another vehicle's pad or spot for it to take off. */
bool airspace_is_pad_crowded(const struct airspace *airspace, const struct fleet_vehicle *vehicle);

/* Where the vehicle is to land when it goes home: as near to its pad's centre as there is room. */
struct geo_point airspace_landing_aim(const struct airspace *airspace,
                                      const struct fleet_vehicle *vehicle);

/* Moves a parked vehicle's pad centre to where the vehicle stands, if it may not land there. */
void airspace_review_pad_centre(const struct airspace *airspace, struct fleet_vehicle *vehicle);

/* The lowest height at which a vehicle may measure. It could be over a vehicle that stands on the
 * highest pad. */
double airspace_floor_m(const struct fleet_state *fleet);
