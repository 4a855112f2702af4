/* /sky: the true sky of `bandada sim`, to compare with the estimate of /field. */
#include "core/sky/sky.h"
#include "core/field/grid.h"
#include "core/telemetry/times.h"
#include "fcgi/api/handlers.h"
#include "fcgi/shared/true_sky.h"
#include "sql/site/site.h"

static json_t *describe_points(const struct sky *sky, const struct site *site, int64_t time_ms)
{
    json_t *points = json_array();

    for (size_t i = 0; i < site->point_count; i++) {
        const struct site_point *point = &site->points[i];
        json_array_append_new(points, json_pack("{s:I, s:f}", "pointId", (json_int_t)point->id,
                                                "value", sky_value(sky, point->place, time_ms)));
    }
    return points;
}

static bool add_grid(json_t *reply, const struct sky *sky, const struct site *site,
                     const char *spacing, int64_t time_ms, struct error *err)
{
    struct field_grid grid;
    double spacing_m;

    if (!field_grid_read_spacing(spacing, &spacing_m, err) ||
        !field_grid_over_site(site, spacing_m, &grid, err)) {
        return false;
    }
    if (field_grid_cell_count(&grid) == 0) {
        return true;
    }
    json_t *described = field_grid_to_json(&grid);
    json_t *values = json_array();
    for (size_t i = 0; i < field_grid_cell_count(&grid); i++) {
        json_array_append_new(values,
                              json_real(sky_value(sky, field_grid_cell(&grid, i), time_ms)));
    }
    return json_attach(described, "values", values) && json_attach(reply, "grid", described);
}

json_t *sky_get(struct request *request, struct error *err)
{
    const char *time = request_text(request, "time");
    const char *spacing = request_text(request, "grid");
    int64_t time_ms = clock_now_ms(request->worker->clock);
    const struct sky *sky = true_sky_find(request, err);
    struct db *fleet = sky && (!time || time_from_query(time, "time", &time_ms, err))
                           ? request_fleet_db(request, err)
                           : NULL;
    struct site site = { 0 };
    json_t *reply = fleet && site_load(fleet, true, &site, err)
                        ? json_pack("{s:I, s:s, s:s, s:o}", "time", (json_int_t)time_ms,
                                    "magnitude", sky_magnitude(sky), "unit", sky_unit(sky),
                                    "points", describe_points(sky, &site, time_ms))
                        : NULL;

    reply = json_keep_if(reply && (!spacing || add_grid(reply, sky, &site, spacing, time_ms, err)),
                         reply);
    site_free(&site);
    return reply;
}
