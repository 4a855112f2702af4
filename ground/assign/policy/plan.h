/* The request that is given to an assignment policy, and the plan that the policy returns.
 * lua/api/assign.lua explains the fields. */
#pragma once

#include "core/base/json.h"
#include "core/config/fleet_defaults.h"
#include "core/field/source.h"
#include "core/flight/performance.h"
#include "core/geo/zone_routers.h"
#include "core/mission/item_path.h"
#include "core/mission/recent_reading.h"

#define PLAN_DEFAULT_POLICY "fastest"
#define PLAN_STANDING_POLICY "freshest"
#define PLAN_WATCH_POLICY "watch"

enum { PLAN_MAX_POINTS = 5000, PLAN_DWELL_S = 10 };

/* Points that a plan leaves out are offered again at this period, until the fleet has been idle for
 * the limit. */
enum { PLAN_OFFER_PERIOD_S = 5, PLAN_IDLE_LIMIT_S = 30 };

/* The bounds of world.memory and world.readings. */
enum { PLAN_MAX_MEMORY_BYTES = 256 << 10, PLAN_MAX_READINGS = 10000, PLAN_READINGS_S = 3600 };

/* The policies of so many missions may be running at once. */
enum { PLAN_MOST_AT_ONCE = 4 };

/* A number that the point does not have is NAN. */
struct plan_point {
    int64_t id;
    const char *name;
    struct flight_place place;
    struct item_path path;
    double dwell_s; /* the time on the job, which includes flying the path */
    int64_t priority;
    double deadline_s; /* UNIX time */
    double every_s;
    double last_value;
    double age_s;
    double above_ground_m;    /* what the place's height was resolved from, or 0 */
    uint64_t barred_vehicles; /* a bit for each id that the terrain keeps from the point */
};

struct plan_vehicle {
    uint32_t id;
    struct flight_model model;
    struct flight_place place;
    double battery_pct;
    bool is_landed;
    bool may_change_pack;    /* whether it would go for a fresh pack if its route said so */
    struct plan_point point; /* the point being flown to; its id is 0 if the vehicle is free */
    double busy_s;           /* the time until the vehicle has measured that point */
};

/* The point_id of a route's last step, if the vehicle is then to go for a fresh pack. */
enum { PLAN_FRESH_PACK = -1 };

struct plan_step {
    int64_t vehicle_id;
    int64_t point_id;
};

/* Each vehicle's steps are in the order to fly them. */
struct plan {
    bool failed;
    struct error fault;
    struct plan_step *steps;
    size_t step_count;
    char *memory;        /* as lua_memory.h has it; NULL if it is empty, or the plan has failed */
    bool was_field_late; /* the policy waited in vain for an estimate */
};

/* What world.field estimates: the mission's open points, with those that are being flown to. */
struct plan_field {
    struct field_source source; /* zeroed if there is no estimator */
    int64_t *ids;
    struct geo_point *places;
    size_t count;
    bool is_late; /* the estimator was late a short while ago, so it is not asked */
};

/* Whether the ground would clear a straight leg from where the vehicle is to the point. */
struct plan_airspace {
    bool (*is_clear)(const void *context, int64_t vehicle_id, int64_t point_id); /* NULL: always */
    const void *context;
};

/* A request owns its lists of vehicles, points and places. Everything else is borrowed, so use the
 * request before the originals change. */
struct plan_request {
    const char *policy;
    const json_t *bundle;
    int64_t time_ms;
    double reserve_pct;
    bool counts_return;
    struct plan_vehicle *vehicles;
    size_t vehicle_count;
    struct plan_point *points; /* those that no vehicle is flying to, in the order requested */
    size_t point_count;
    const struct plan *standing;           /* the previous plan; may be NULL */
    const struct zone_routers *routers;    /* may be NULL */
    const char *params;                    /* a JSON object; may be NULL */
    const char *memory;                    /* from the previous plan; may be NULL */
    const struct recent_reading *readings; /* oldest first */
    size_t reading_count;
    int64_t mission_id; /* 0 in a trial */
    const char *watch;  /* the magnitude; NULL unless the mission is a watch */
    struct plan_field field;
    struct plan_airspace airspace;
};

/* Where a vehicle is when it has done the point. */
struct flight_place plan_point_finish(const struct plan_point *point);

/* Whether a point's `barred_vehicles` has the id, which in a trial may be any number. */
static inline bool plan_is_barred(uint64_t barred_vehicles, int64_t vehicle_id)
{
    return vehicle_id >= 0 && vehicle_id <= FLEET_MAX_VEHICLES && barred_vehicles >> vehicle_id & 1;
}

void plan_request_release(struct plan_request *request);

size_t plan_count_points(const struct plan *plan);

/* The copy has the steps, and no memory. */
struct plan plan_copy(const struct plan *plan);
void plan_release(struct plan *plan);
