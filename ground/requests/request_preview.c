#include "ground/requests/request_preview.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "core/config/fleet_defaults.h"

/* Returns NULL if the list would be empty. */
static json_t *list_barred(const struct open_point *point)
{
    json_t *ids = json_array();

    for (int id = 1; id <= FLEET_MAX_VEHICLES; id++) {
        if (point->barred_vehicles >> id & 1) {
            json_array_append_new(ids, json_integer(id));
        }
    }
    return json_keep_if(json_array_size(ids) > 0, ids);
}

static json_t *describe_point(const struct open_point *point)
{
    return json_pack("{s:I, s:s, s:f, s:f, s:o*, s:o*, s:o*, s:o*, s:o*}", "pointId",
                     (json_int_t)point->id, "name", point->name, "latitude",
                     point->place.latitude_deg, "longitude", point->place.longitude_deg, "height",
                     json_real_unless_nan(point->height_m), "path", item_path_to_json(&point->path),
                     "seconds", json_real_unless_zero(point->seconds), "heightAboveGround",
                     json_real_unless_zero(point->above_ground_m), "outOfReach",
                     list_barred(point));
}

/* A point that is named twice counts once, as it does in the queue. */
static json_t *describe_points(const struct open_mission *mission)
{
    json_t *points = json_array();
    json_t *seen = json_object();

    for (size_t i = 0; i < mission->point_count; i++) {
        char *id = text_format("%lld", (long long)mission->points[i].id);
        if (!json_object_get(seen, id)) {
            json_attach(seen, id, json_true());
            json_array_append_new(points, describe_point(&mission->points[i]));
        }
        free(id);
    }
    json_decref(seen);
    return points;
}

json_t *request_preview(const struct mission_request *request, const struct open_mission *mission)
{
    const struct mission_terms *terms = &request->terms;

    return json_pack("{s:b, s:s, s:s, s:o*, s:f, s:o*, s:o*, s:s*, s:o}", "dryRun", true, "policy",
                     request->policy, "protocol", work_protocol(&terms->work), "params",
                     request->params ? json_loads(request->params, 0, NULL) : NULL, "dwell",
                     terms->dwell_s, "height", json_real_unless_nan(terms->height_m),
                     "heightAboveGround", json_real_unless_zero(terms->above_ground_m), "watch",
                     *terms->watch ? terms->watch : NULL, "points", describe_points(mission));
}
