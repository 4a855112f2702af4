#include "core/mesh/work.h"

const char *work_protocol(const struct mesh_work *work)
{
    return work->protocol[0] ? work->protocol : WORK_DEFAULT_PROTOCOL;
}

bool work_space_is_point(const struct work_space *space)
{
    return space->radius_m == 0 && space->low_m == 0 && space->high_m == 0 &&
           space->path_length == 0;
}

double work_path_length_m(const struct work_space *space)
{
    return geo_path_length_m(space->path, space->path_length);
}

struct geo_point work_finish(const struct work_space *space, struct geo_point point)
{
    return space->path_length ? space->path[space->path_length - 1] : point;
}
