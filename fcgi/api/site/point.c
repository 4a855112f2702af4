/* /point: lists and reads points, and adds many at once from a file or as a grid. part.c adds,
 * changes and deletes single points. */
#include "core/import/file_type.h"
#include "core/site/files/files.h"
#include "core/site/site_json.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "sql/site/site.h"

/* Rows are read in batches, so that no lock on fleet.db is held while a slow client receives
 * them. */
enum { ROWS_PER_QUERY = 1000 };

bool point_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    int64_t now_ms = clock_now_ms(request->worker->clock);
    struct buffer *output = reply_begin(request, HTTP_OK, REPLY_JSON, "");
    const char *magnitude = request_text(request, "magnitude");
    int64_t last_id = 0;
    json_t *points = NULL;

    buffer_append_text(output, "{\"points\":[");
    while (fleet &&
           (points = points_list(fleet, last_id, ROWS_PER_QUERY, magnitude, now_ms, err)) &&
           json_array_size(points) > 0 && reply_flush(request)) {
        for (size_t i = 0; i < json_array_size(points); i++) {
            buffer_append_text(output, last_id ? "," : "");
            json_append_text(output, json_array_get(points, i));
            last_id = json_integer_at(json_array_get(points, i), "pointId");
        }
        json_decref(points);
    }
    buffer_append_text(output, points ? "]}\n" : "");
    return json_discard(points);
}

json_t *point_read(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);

    return fleet ? points_get(fleet, id, clock_now_ms(request->worker->clock), err) : NULL;
}

/* The points are serialised one at a time, because 100,000 points in one JSON tree would need more
 * memory than the rest of the server. */
static void reply_with_changes(struct request *request, const struct site *site,
                               const struct site_changes *changes, bool is_dry_run)
{
    struct buffer *output =
        reply_begin(request, is_dry_run ? HTTP_OK : HTTP_CREATED, REPLY_JSON, "");
    json_t *summary =
        json_pack("{s:b, s:I, s:I, s:o, s:o, s:o*, s:o, s:o}", "dryRun", is_dry_run, "added",
                  (json_int_t)changes->added, "changed", (json_int_t)changes->changed, "skipped",
                  site_skips_to_json(site), "notes", site_notes_to_json(site), "elevation",
                  site->has_elevation ? json_real(site->elevation_m) : NULL, "pads",
                  site_pads_to_json(site), "areas", site_areas_to_json(site));

    json_append_text(output, summary);
    json_decref(summary);
    output->length--; /* remove the closing brace */
    buffer_append_text(output, ",\"points\":[");
    for (size_t i = 0; i < site->point_count; i++) {
        json_t *point = point_to_json(&site->points[i]);
        buffer_append_text(output, i ? "," : "");
        json_append_text(output, point);
        json_decref(point);
    }
    buffer_append_text(output, "]}\n");
}

static bool store(struct request *request, struct site *site, struct error *err)
{
    struct site_changes changes = { 0 };
    bool is_dry_run = false;
    bool ok = request_switch(request, "dryRun", &is_dry_run, err) &&
              site_store(request->worker->fleet, site, is_dry_run, &changes, err);

    if (ok) {
        reply_with_changes(request, site, &changes, is_dry_run);
    }
    return ok;
}

static bool check_is_no_model(const struct request *request, struct error *err)
{
    struct recording file = { request->body.data, .length = request->body.length };
    const char *name = request_text(request, "name");

    return file_type_for(name ? name : "", &file, USE_AS_AREA)->kind != FILE_ELEVATION_MODEL ||
           FAIL(err, ERROR_INVALID, "is_elevation_model",
                "this is an elevation model, not a site file; import it with POST /terrain");
}

bool point_import(struct request *request, struct error *err)
{
    struct site site = { 0 };
    struct site_options options = { .crs = request_text(request, "crs"),
                                    .name = request_text(request, "name") };
    bool ok = request_fleet_db(request, err) &&
              site_parse_area_kind(request_text(request, "as"), &options.areas_as, err) &&
              check_is_no_model(request, err) &&
              site_read(request->body.data, request->body.length, options, &site, err);

    buffer_free(&request->body);
    ok = ok && store(request, &site, err);
    site_free(&site);
    return ok;
}

bool point_grid(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    struct site site = { 0 };
    bool ok = body && site_plan_grid(fleet, body, &site, err) && store(request, &site, err);

    site_free(&site);
    json_decref(body);
    return ok;
}
