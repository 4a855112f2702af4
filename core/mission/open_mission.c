#include "core/mission/open_mission.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct open_point *open_mission_find_point(const struct open_mission *mission, int64_t point_id)
{
    for (size_t i = 0; i < mission->point_count; i++) {
        if (mission->points[i].id == point_id) {
            return &mission->points[i];
        }
    }
    return NULL;
}

void open_mission_remove_point(struct open_mission *mission, struct open_point *point)
{
    free(point->name);
    mission->point_count--;
    memmove(point, point + 1,
            (size_t)(mission->points + mission->point_count - point) * sizeof *point);
}

bool open_mission_allows_vehicle(const struct open_mission *mission, uint32_t vehicle_id)
{
    return mission->terms.vehicles >> vehicle_id & 1;
}

bool open_mission_is_standing(const struct open_mission *mission)
{
    return !isnan(mission->terms.every_s);
}

void open_mission_release(struct open_mission *mission)
{
    for (size_t i = 0; i < mission->point_count; i++) {
        free(mission->points[i].name);
    }
    free(mission->points);
    free(mission->policy);
    *mission = (struct open_mission){ 0 };
}
