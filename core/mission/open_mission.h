/* A mission in memory, with the points that are due to be measured. The ground opens only the
 * missions that can get a vehicle; the others wait in the queue. A zeroed struct is no mission. */
#pragma once

#include <stdbool.h>

#include "core/mission/request.h"

struct open_point {
    int64_t id;
    char *name;
    struct geo_point place;
    double height_m; /* The request's height, else the point's own. NAN for the cruise height. */
    double above_ground_m; /* What that height was resolved from, or 0. */
    struct item_path path;
    double seconds;    /* 0 for the mission's dwell. Use open_mission_seconds. */
    double last_value; /* From any mission. NAN if the point has never been measured. */
    int64_t last_time_ms;
    int failed_attempts;      /* Counted in memory only. */
    int excused_failures;     /* Likewise; these were put down to the vehicle. */
    bool is_beyond_reach;     /* Of the vehicles that were on offer at the latest survey. */
    uint64_t barred_vehicles; /* A bit for each that the terrain then kept from the point. */
};

/* The mission owns its policy's name, its params, its points and their names. */
struct open_mission {
    int64_t id;
    char *policy;
    char *params; /* For the policy: a JSON object, or NULL. The orders' params are in the terms. */
    struct mission_terms terms;
    uint64_t unfit_vehicles; /* Those that lack what the work needs, as far as the ground knows. */
    bool is_started;
    bool is_paused;
    struct open_point *points; /* In request order. */
    size_t point_count;
};

/* Returns NULL unless the point is open. */
struct open_point *open_mission_find_point(const struct open_mission *mission, int64_t point_id);

/* Invalidates pointers to the points that follow the removed point. */
void open_mission_remove_point(struct open_mission *mission, struct open_point *point);

/* What an order for this point asks of its vehicle. */
struct mesh_work open_mission_work(const struct open_mission *mission,
                                   const struct open_point *point);

/* The time on the job, from the arrival at the point until the protocol returns. */
double open_mission_seconds(const struct open_mission *mission, const struct open_point *point);

/* What an event calls the point: an item of a path or an area by its name, and any other by `word`
 * and its id. The caller frees the text. */
char *open_point_title(const struct open_point *point, const char *word);

/* Where the job ends: the end of the point's path, or else the point. */
struct geo_point open_point_finish(const struct open_point *point);

/* A bit for each vehicle that the request allows, and that is not known to be unfit. */
uint64_t open_mission_vehicles(const struct open_mission *mission);

bool open_mission_allows_vehicle(const struct open_mission *mission, uint32_t vehicle_id);

/* A watch is a standing request whose points are always due. */
bool open_mission_is_standing(const struct open_mission *mission);
bool open_mission_is_watch(const struct open_mission *mission);

/* Leaves the struct zeroed. */
void open_mission_release(struct open_mission *mission);
