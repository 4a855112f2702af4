/* A vehicle's settings, and its connections to the world outside the state machine. Nothing here
 * changes while the vehicle runs, except what safety/received_terrain.h takes from the ground. */
#pragma once

#include "core/base/job.h"
#include "core/config/fleet_defaults.h"
#include "core/flight/pack.h"
#include "core/geo/terrain.h"
#include "core/mavlink/frame.h"
#include "core/mesh/node.h"
#include "core/script/files.h"
#include "core/sky/sky.h"
#include "vehicle/common/observer.h"
#include "vehicle/common/sensor_config.h"

/* Where a text is saved, so that it survives a restart. */
struct text_store {
    struct job_runner runner;
    bool (*save)(void *context, const char *text); /* called by the runner */
    void *context;
    const char *saved; /* what an earlier run saved, or NULL; only vehicle_new reads it */
    bool (*append)(void *context, const char *text); /* like `save`; only for the result queue */
};

/* The strings must outlive the vehicle. */
/* Without terrain there is no lift, so the pad must be well below the lowest layer. */
enum { CONFIG_LOWEST_FLAT_PAD_M = -100, CONFIG_HIGHEST_FLAT_PAD_M = 25 };

struct vehicle_config {
    uint32_t id;
    uint32_t boot_id; /* random, and not 0 */
    struct mesh_config mesh;
    struct mavlink_wire autopilot;
    struct text_store store;         /* for the outbox */
    struct text_store result_store;  /* for the result queue */
    struct text_store pack_store;    /* for the battery gauge; `save` may be NULL */
    struct text_store script_store;  /* for the scripts from the ground; `save` may be NULL */
    struct text_store flown_store;   /* for the scripts that have run; `save` may be NULL */
    struct text_store terrain_store; /* for the terrain and the lift; `save` may be NULL */
    struct vehicle_observer observer;
    struct script_folders scripts;
    bool prefers_own_scripts;  /* even to those that a user has saved on the ground */
    struct job_runner reading; /* reads the scripts */
    struct flight_limits limits;
    const struct terrain *terrain; /* above the datum; vehicle_new sets this */
    struct pack pack;              /* if unknown, the autopilot must identify it */
    double pad_height_m;           /* above the site's datum */
    bool sets_parameters;          /* it may correct the autopilot's parameters */
    bool is_preflight_check; /* it tries its sensors, reports "not ready" and takes no orders */

    struct sensor_configs sensors;
    struct sky sky; /* what the simulated sensors read */
};

/* The height at which the vehicle cruises. Its routes and its autopilot's fence use the zones that
 * reach this height. */
double config_cruise_height_m(const struct vehicle_config *config);

/* The height at which the autopilot returns by itself, above the site's datum. */
double config_return_height_m(const struct vehicle_config *config);

/* The pad's height for estimates of time. Without terrain, the whole site counts as level. */
double config_level_of_pad_m(const struct vehicle_config *config);

/* The ground within a radius of a place. On a site without terrain, that is the datum. Where the
 * terrain has no data, it is anywhere from a vehicle at `height_m` down to a ceiling below that. */
struct terrain_range config_ground_near(const struct vehicle_config *config, struct geo_point place,
                                        double radius_m, double height_m);

/* How much longer a landing takes because the ground is below the pad. An autopilot slows down at a
 * height above its pad, wherever it lands. */
double config_valley_landing_s(const struct vehicle_config *config, double ground_m);

/* The length of one radio cycle, in which every node has one slot. */
int64_t config_cycle_ms(const struct vehicle_config *config);
