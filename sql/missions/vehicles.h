/* What the ground must remember of each vehicle to carry on after a restart. */
#pragma once

#include <stdint.h>

#include "core/geo/route_hull.h"
#include "core/telemetry/topic.h"
#include "sql/db/db.h"

/* What the ground wants of a vehicle. Its order follows from this. */
enum duty {
    DUTY_PARKED,    /* on the ground, with no order */
    DUTY_MEASURE,   /* flying to a point, or measuring it */
    DUTY_FREE,      /* finished with its point, until the policy has spoken */
    DUTY_SPARE,     /* holding while others measure */
    DUTY_LANDING,   /* going home for want of work, and can be called back */
    DUTY_RECALLED,  /* going home because it must */
    DUTY_STOPPING,  /* holding until it is clear to land where it is */
    DUTY_ALIGHTING, /* landing there */
    DUTY_MANUAL,    /* driven by hand, with no order */
    DUTY_SWARM,     /* bidding for points, and flying to those that it wins */
};

enum service {
    SERVICE_UNRELEASED, /* new, or touched since it last flew: somebody may be standing over it */
    SERVICE_ON,
    SERVICE_HELD, /* by an operator */
};

/* Where a vehicle may be: on the leg, by way of its pad if so marked; on its way home from any part
 * of that; and in the columns over its pad and over its spot. */
struct clearance {
    struct geo_point from;
    struct geo_point to;
    bool via_pad;
    struct geo_point spot;  /* where it is low, or may land, away from its pad; else NAN */
    bool dips;              /* in a column over `to` as well */
    bool is_above;          /* any of that may be above its own height */
    struct outline detours; /* about its pad: all that zones may add to any of that */
};

/* What a vehicle has reported of the battery that it has now. */
struct pack {
    double lowest_pct; /* NAN before its first reading */
    double used_pct;   /* in the air, over this time: */
    double flown_s;
};

struct vehicle_record {
    uint32_t id;
    int64_t sensor_id;    /* 0 until it is enrolled */
    struct geo_point pad; /* NAN until it has been seen on the ground */
    double pad_height_m;
    int64_t mission_id; /* these two are 0 outside a mission */
    int64_t task_id;
    int64_t task_since_ms; /* its statuses from then on are that task's; 0 if that is stored */
    int64_t history_ms;    /* up to when its history has no gap */
    uint32_t order_id;
    enum duty duty;
    int64_t point_id; /* 0 unless DUTY_MEASURE or DUTY_SWARM */
    enum service service;
    uint32_t boot_id; /* the latest heard; 0 for a vehicle of the original schema */
    struct pack pack;
    struct clearance clearance;
};

const char *service_name(enum service service);

/* Succeeds for a vehicle that is not enrolled too. */
bool vehicles_load(struct db *db, uint32_t id, struct vehicle_record *record, struct error *err);

/* Registers a vehicle as a drone of the same id, with a sensor of its own. */
bool vehicles_enrol(struct db *db, uint32_t id, int64_t *sensor_id, struct error *err);

bool vehicles_save(struct db *db, const struct vehicle_record *record, struct error *err);

/* Where its telemetry of that time belongs. The ids are 0 if it had no task then. */
bool vehicles_find_stream(struct db *db, uint32_t id, int64_t time_ms, struct stream_name *stream,
                          struct error *err);

/* Takes vehicles that no longer have a slot out of their missions, which would wait for them. */
bool vehicles_dismiss_above(struct db *db, uint32_t last_id, struct error *err);

/* The vehicle's task in a mission: 0 if it has none, or else made the first time it joins. */
bool vehicles_find_task(struct db *db, const struct vehicle_record *record, int64_t mission_id,
                        int64_t *task_id, struct error *err);
bool vehicles_ensure_task(struct db *db, const struct vehicle_record *record, int64_t mission_id,
                          int64_t *task_id, struct error *err);
