/* Tracks each vehicle's battery pack, and says whether the vehicle can do something and still land
 * with its reserve. A vehicle whose battery level is unknown never can. */
#pragma once

#include "core/mission/open_mission.h"
#include "ground/airspace/separation.h"
#include "ground/terrain/flight_ground.h"

struct battery {
    const struct fleet_state *fleet;
    const struct site_zones *zones;
    const struct separation *separation;
    const struct open_mission *mission;
};

/* Follows how the pack is used. Call this before the status becomes the vehicle's latest. */
void battery_hear(const struct ground_config *config, struct fleet_vehicle *vehicle,
                  const struct mesh_status *status);

/* The reported level, or less if that has fallen more slowly than the time flown allows. Not every
 * vehicle has a gauge that sees to this on board. NAN when unknown. */
double battery_level_pct(const struct ground_config *config, const struct fleet_vehicle *vehicle);

/* Why the level is unknown or is not the autopilot's percentage, and the cure; or NULL. */
const char *battery_warning(const struct ground_config *config,
                            const struct fleet_vehicle *vehicle);

/* A vehicle whose level never falls cannot show a new pack. If it has been called home for one, or
 * has been switched off, an operator's release vouches for the pack. */
void battery_note_recall(struct fleet_vehicle *vehicle);
void battery_note_release(const struct ground_config *config, struct fleet_vehicle *vehicle);

/* A policy may send a flying vehicle home once for each used pack. If the crew then releases the
 * vehicle with the same pack, that pack is flown until it is low. */
bool battery_may_change_early(const struct battery *battery, const struct fleet_vehicle *vehicle);
void battery_note_early_recall(struct fleet_vehicle *vehicle);

/* Whether a simulated vehicle that was sent home early should still wait for its pack. */
bool battery_awaits_early_change(const struct fleet_vehicle *vehicle);

/* Follows the pack's level. Returns true if the status shows that a new pack has been fitted. */
bool battery_detect_new_pack(struct fleet_vehicle *vehicle, const struct mesh_status *status);

void battery_note_measurement(struct fleet_vehicle *vehicle);

/* Whether a fresh pack would be any better. */
bool battery_is_partly_used(const struct battery *battery, const struct fleet_vehicle *vehicle);

/* How the vehicle flies, with the drain of its own pack. */
struct flight_model battery_flight_model(const struct battery *battery,
                                         const struct fleet_vehicle *vehicle);

/* The same, with the lift of other limits. */
struct flight_model battery_lifted_model(const struct battery *battery,
                                         const struct fleet_vehicle *vehicle,
                                         const struct flight_limits *limits);

/* The ground between the vehicle's pad and a point of the mission. The site must have terrain. */
struct flight_ground battery_find_ground(const struct battery *battery,
                                         const struct fleet_vehicle *vehicle,
                                         const struct open_point *point);

/* A bit for each vehicle that the terrain keeps from the point with the present lift. No battery
 * allows such a point, just as none allows a point to which there is no route. */
uint64_t battery_find_barred_vehicles(const struct battery *battery,
                                      const struct open_point *point);

/* The time on the job at a point of the mission, with its path and its climbs. */
double battery_work_s(const struct battery *battery, const struct flight_model *model,
                      const struct open_point *point);

bool battery_allows_staying_out(const struct battery *battery, const struct fleet_vehicle *vehicle);
bool battery_allows_point(const struct battery *battery, const struct fleet_vehicle *vehicle,
                          const struct open_point *point);
bool battery_allows_point_via_pad(const struct battery *battery,
                                  const struct fleet_vehicle *vehicle,
                                  const struct open_point *point);

/* Whether the vehicle could measure the point if it took off from its pad with a fresh pack. */
bool battery_allows_point_when_fresh(const struct battery *battery,
                                     const struct fleet_vehicle *vehicle,
                                     const struct open_point *point);

/* The same for a vehicle that flies by this model, whatever the terrain. */
bool battery_is_in_range(const struct battery *battery, struct flight_model model,
                         const struct open_point *point);
