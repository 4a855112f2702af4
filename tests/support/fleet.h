/* A whole fleet in one process, on a virtual clock: the real ground, vehicles, mesh and Lua, with
 * simulated autopilots and radio. Every step is checked against tests/support/rules/rules.c. */
#pragma once

#include "core/site/site.h"
#include "tests/support/fleet_parts.h"

/* Returns once every vehicle is in contact. The caller frees the fleet with fleet_free. */
struct fleet *fleet_new(struct fleet_config config);
void fleet_free(struct fleet *fleet);

void fleet_run_until(struct fleet *fleet, int64_t until_ms);
void fleet_run_for(struct fleet *fleet, int seconds);

void fleet_kill_ground(struct fleet *fleet);
void fleet_restart_ground(struct fleet *fleet);
bool fleet_try_restart_ground(struct fleet *fleet, struct error *err);

/* Cuts a vehicle's radio both ways, or restores it. */
void fleet_cut_off(struct fleet *fleet, uint32_t id, bool is_cut_off);

/* Corners are offsets from FLEET_ORIGIN. A single corner is the centre of a circle. */
struct fleet_area {
    enum site_kind kind;
    const struct geo_offset *corners;
    size_t corner_count;
    double radius_m;
    double top_m;
};

#define CORNERS(...)                                                                               \
    (const struct geo_offset[]){ __VA_ARGS__ },                                                    \
        sizeof((struct geo_offset[]){ __VA_ARGS__ }) / sizeof(struct geo_offset)

/* Returns the area's id, or 0 if the area is refused. */
int64_t fleet_add_area(struct fleet *fleet, struct fleet_area area);
void fleet_remove_areas(struct fleet *fleet);

/* Gives a fleet on a landscape another elevation model, as an import does. */
void fleet_store_model(struct fleet *fleet, struct fleet_model model);

/* Both return the mission's id. If the request is refused, fleet_request fails the test and
 * fleet_try_request returns 0. */
int64_t fleet_request(struct fleet *fleet, const char *json);
int64_t fleet_try_request(struct fleet *fleet, const char *json, struct error *err);

/* With both ids 0, the command is for every vehicle. Returns false if it is refused. */
bool fleet_command(struct fleet *fleet, const char *command, int64_t mission_id, int64_t drone_id);

/* The same, but returns the answer, a new reference, or NULL. */
json_t *fleet_try_command(struct fleet *fleet, const char *command, int64_t mission_id,
                          int64_t drone_id, struct error *err);

/* Makes the ground read the protocols again, as the program does every second. */
void fleet_review_scripts(struct fleet *fleet);

bool fleet_has_any_armed(struct fleet *fleet);
bool fleet_has_finished(struct fleet *fleet, int64_t mission_id);

/* Runs until the mission has ended, and returns its report, a new reference. */
json_t *fleet_finish(struct fleet *fleet, int64_t mission_id);

void fleet_run_until_mode(struct fleet *fleet, uint32_t id, const char *mode);

/* Runs until every reading and shot that was reported on board is stored exactly once, and fails
 * the test if that does not happen. */
void fleet_check_results(struct fleet *fleet);
