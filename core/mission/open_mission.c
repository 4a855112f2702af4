#include "core/mission/open_mission.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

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

struct mesh_work open_mission_work(const struct open_mission *mission,
                                   const struct open_point *point)
{
    struct mesh_work work = mission->terms.work;

    memcpy(work.space.path, point->path.places, sizeof work.space.path);
    work.space.path_length = point->path.count;
    work.seconds = point->seconds;
    return work;
}

double open_mission_seconds(const struct open_mission *mission, const struct open_point *point)
{
    return point->seconds > 0 ? point->seconds : mission->terms.dwell_s;
}

char *open_point_title(const struct open_point *point, const char *word)
{
    return point->path.count > 0 ? text_format("%s", point->name)
                                 : text_format("%s %" PRId64, word, point->id);
}

struct geo_point open_point_finish(const struct open_point *point)
{
    return item_path_finish(&point->path, point->place);
}

uint64_t open_mission_vehicles(const struct open_mission *mission)
{
    return mission->terms.vehicles & ~mission->unfit_vehicles;
}

bool open_mission_allows_vehicle(const struct open_mission *mission, uint32_t vehicle_id)
{
    return mission->terms.vehicles >> vehicle_id & 1;
}

bool open_mission_is_standing(const struct open_mission *mission)
{
    return !isnan(mission->terms.every_s);
}

bool open_mission_is_watch(const struct open_mission *mission)
{
    return mission->terms.watch[0] != '\0';
}

void open_mission_release(struct open_mission *mission)
{
    for (size_t i = 0; i < mission->point_count; i++) {
        free(mission->points[i].name);
    }
    free(mission->points);
    free(mission->policy);
    free(mission->params);
    *mission = (struct open_mission){ 0 };
}
