/* /point */
#include "fcgi/handlers.h"
#include "sql/points.h"

json_t *point_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet(request, err);
    int64_t now_ms = clock_now_ms(request->worker->clock);

    return fleet ? json_pack("{s:o}", "points", points_list(fleet, now_ms, err)) : NULL;
}

json_t *point_read(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_and_id(request, &id, err);

    return fleet ? points_get(fleet, id, clock_now_ms(request->worker->clock), err) : NULL;
}

static json_t *describe_import(const struct site *site, const struct import_counts *counts)
{
    json_t *points = json_array();
    json_t *skipped = json_array();

    for (size_t i = 0; i < site->point_count; i++) {
        const struct site_point *point = &site->points[i];
        json_array_append_new(points,
                              json_pack("{s:I, s:s, s:f, s:f}", "pointId", (json_int_t)point->id,
                                        "name", point->name, "latitude", point->place.latitude_deg,
                                        "longitude", point->place.longitude_deg));
    }
    for (size_t i = 0; i < site->skip_count; i++) {
        const struct site_skip *skip = &site->skips[i];
        json_array_append_new(skipped, json_pack("{s:I, s:s}", "line", (json_int_t)skip->line,
                                                 "reason", skip->reason));
    }
    return json_pack("{s:I, s:I, s:o, s:[], s:o}", "added", (json_int_t)counts->added, "changed",
                     (json_int_t)counts->changed, "points", points, "areas", "skipped", skipped);
}

json_t *point_import(struct request *request, struct error *err)
{
    const char *name = request_text(request, "name");
    struct db *fleet = request_fleet(request, err);
    struct site site = { 0 };
    struct import_counts counts;
    bool ok = fleet &&
              site_read(name ? name : "", request->body.data, request->body.length, &site, err) &&
              points_import(fleet, &site, &counts, err);
    json_t *report = ok ? describe_import(&site, &counts) : NULL;

    site_free(&site);
    return report;
}
