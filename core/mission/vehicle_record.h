/* What the ground must remember about a vehicle in order to carry on after a restart. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "core/equipment/equipment.h"
#include "core/geo/route_hull.h"
#include "core/mesh/work.h"

/* The airspace that is reserved for a vehicle: its leg, its route home from any part of the leg,
 * and the columns over its pad and over its spot. */
struct clearance {
    struct geo_point from;
    struct geo_point to;
    bool via_pad;          /* The leg passes over the vehicle's own pad. */
    struct geo_point spot; /* Where the vehicle is low, or may land, away from its pad; or NAN. */
    bool descends;         /* The vehicle goes below its cruise height, in a column over `to`. */
    bool is_above;         /* The vehicle may be above its cruise height anywhere on the leg. */
    struct route_hull detours; /* Encloses the detours round zones. It is centred on the pad. */
    /* The order's space round `to`, which has its routes home too. If the vehicle descends, the
     * whole space is a column. The two flags above stand for its heights. */
    struct work_space space;
};

/* What a vehicle has reported about the battery pack that is fitted. */
struct battery_usage {
    double lowest_pct; /* NAN before the first reading. */
    double used_pct;   /* In the air, during `flown_s`. */
    double flown_s;
};

/* Where a vehicle has landed away from its pad. See ground/checks/landing_site.h. */
struct landing_site {
    struct geo_point place; /* NAN if there is none. */
    struct geo_point former_pad;
    double rise_m;       /* Above the former pad. NAN if it is not known. */
    double pad_height_m; /* The vehicle's setting when it landed. */
};

#define LANDING_SITE_NONE ((struct landing_site){ GEO_NOWHERE, GEO_NOWHERE, NAN, NAN })

enum { VEHICLE_RECORD_NAME_BYTES = 16 };

/* ground/fleet/fleet_vehicle.h explains the fields. */
struct vehicle_record {
    uint32_t id;
    int64_t sensor_id;
    struct geo_point pad;
    struct geo_point pad_centre;
    double pad_height_m;
    int64_t mission_id;
    int64_t task_id;       /* 0 with a mission means that the task has yet to be made. */
    int64_t stint_task_id; /* Its statuses belong to this task, or to none, ... */
    int64_t task_since_ms; /* ... from this time. 0 if that is stored already. */
    bool lacks_stint;      /* Only when loaded: its task was stored without such a time. */
    int64_t history_ms;    /* Its history has no gap up to this time. */
    uint32_t order_id;
    char duty[VEHICLE_RECORD_NAME_BYTES]; /* Empty unless the vehicle is enrolled. */
    int64_t point_id;
    char service[VEHICLE_RECORD_NAME_BYTES]; /* Empty unless the vehicle is enrolled. */
    uint32_t boot_id;
    struct battery_usage battery;
    struct clearance clearance;
    struct landing_site landing_site;
    bool is_landing_due;
    bool has_equipment; /* These two are only loaded. */
    struct equipment equipment;
};
