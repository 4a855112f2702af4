/* Changes the terrain and the lift, which may happen only while every vehicle is down. It calls the
 * fleet home when that is needed, and keeps work from the vehicles until the change is complete. */
#pragma once

#include "ground/assign/lift_survey.h"
#include "ground/assign/swarm_auction.h"
#include "ground/terrain/site_terrain.h"

struct terrain_watch {
    struct fleet_state *fleet;
    struct store *store;
    struct journal *journal;
    struct scheduler *scheduler;
    struct active_missions *missions;
    struct swarm_auction *auction;
    struct lift_survey survey; /* Its pointers are filled in too. */

    struct site_terrain latest; /* It is loaded while it waits for the fleet to land. */
    bool has_read_site;
    bool are_zones_held_back;

    uint64_t surveyed_inputs; /* These two are of the latest survey that has begun. */
    int64_t next_survey_ms;
    bool was_down;
    int64_t down_ms;        /* When every vehicle was last down. */
    int64_t all_stated_ms;  /* When every flying vehicle's terrain was last known. */
    bool needs_landing;     /* Work is waiting for another lift. */
    int64_t landing_for_id; /* The mission that needs it. */

    bool is_lift_fitted; /* To the present work or lack of it, since the fleet last flew. */
    bool had_work;
    uint64_t fitted_vehicles; /* Those that have been in service since it was first fitted. */
    bool is_storing_lift;
    int64_t settled_ms; /* Until then, the vehicles are given time to take a new lift. */
    uint64_t awaited_vehicles;
};

/* Loads the lift. This waits, so it is only for start-up, after the vehicles are restored. */
bool terrain_watch_open(struct terrain_watch *watch, struct error *err);
void terrain_watch_release(struct terrain_watch *watch);

/* Takes over what a reading of the site has found. */
void terrain_watch_take_reading(struct terrain_watch *watch, struct site_terrain *terrain);

/* Changed zones can force a flying vehicle's route home over ground that it cannot clear. This then
 * returns false and calls the fleet home, and the caller must offer the zones again later.
 * `changed` is NULL if no zone has changed. */
bool terrain_watch_admits_zones(struct terrain_watch *watch, const struct zones *present,
                                const struct zones *changed);

/* Call this in each round of decisions, after the missions have been lined up. */
void terrain_watch_step(struct terrain_watch *watch);

/* Whether a survey is waiting for its next slice. */
bool terrain_watch_is_surveying(const struct terrain_watch *watch);
