#include "ingest/field/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/field/source.h"
#include "core/script/catalog.h"
#include "sql/site/site.h"

/* Every other question waits meanwhile, and so does the program's end. */
enum { LOCK_TIMEOUT_MS = 500 };

static bool open_databases(struct input_source *source, struct error *err)
{
    if (source->loader) {
        return true;
    }
    if (!source->fleet && !(source->fleet = db_open_fleet(DATA_FLEET_DB, err))) {
        return false;
    }
    db_set_lock_timeout(source->fleet, LOCK_TIMEOUT_MS);
    if (!(source->telemetry = db_open_telemetry_to_read(DATA_TELEMETRY_DB, err))) {
        return false;
    }
    source->loader = reading_loader_new(source->telemetry, source->fleet);
    return true;
}

bool inputs_revision(struct input_source *source, int64_t *revision, struct error *err)
{
    return open_databases(source, err) && reading_loader_revision(source->loader, revision, err);
}

/* Frees the bytes. */
static uint64_t digest_of(struct buffer *bytes)
{
    struct script_hash hash = script_hash_of(bytes->data ? bytes->data : "", bytes->length);
    uint64_t digest;

    _Static_assert(sizeof hash >= sizeof digest, "the hash is too short");
    memcpy(&digest, &hash, sizeof digest);
    buffer_free(bytes);
    return digest;
}

static uint64_t digest_site(const struct site *site)
{
    struct buffer bytes = { 0 };

    for (size_t i = 0; i < site->point_count; i++) {
        const struct site_point *point = &site->points[i];
        buffer_append(&bytes, &point->id, sizeof point->id);
        buffer_append(&bytes, &point->place, sizeof point->place);
        buffer_append_text(&bytes, point->name ? point->name : "");
    }
    for (size_t i = 0; i < site->area_count; i++) {
        const struct site_area *area = &site->areas[i];
        buffer_append(&bytes, &area->kind, sizeof area->kind);
        buffer_append(&bytes, &area->radius_m, sizeof area->radius_m);
        buffer_append(&bytes, area->shape.corners, area->shape.count * sizeof(struct geo_point));
    }
    return digest_of(&bytes);
}

static void free_site(struct input_source *source)
{
    site_free(&source->site);
    free(source->site_places);
}

static bool reload_site(struct input_source *source, struct error *err)
{
    struct site site = { 0 };

    if (!site_load(source->fleet, true, &site, err)) {
        site_free(&site);
        return false;
    }
    free_site(source);
    source->site = site;
    source->site_places = memory_new(site.point_count, sizeof *source->site_places);
    for (size_t i = 0; i < site.point_count; i++) {
        source->site_places[i] = site.points[i].place;
    }
    source->site_digest = digest_site(&site);
    return true;
}

/* While a writer has fleet.db locked, the site as it was will do. */
static bool refresh_site(struct input_source *source, struct error *err)
{
    int64_t version;

    if (site_version(source->fleet, &version, err) &&
        ((source->has_site && version == source->fleet_version) || reload_site(source, err))) {
        source->fleet_version = version;
        source->has_site = true;
        return true;
    }
    return source->has_site && strcmp(err->code, "database_busy") == 0;
}

static bool load_readings(struct input_source *source, const struct question *question,
                          struct inputs *inputs, struct error *err)
{
    /* A mission that flies away from the site's points still gets the readings near its places. */
    size_t site_count = source->site.point_count;
    size_t count = site_count + question->place_count;
    struct geo_point *places = memory_new(count, sizeof *places);
    const struct reading_scope scope = { inputs->time_ms, places, count };

    for (size_t i = 0; i < count; i++) {
        places[i] = i < site_count ? source->site_places[i] : question->places[i - site_count];
    }
    inputs->magnitude = question->magnitude
                            ? text_format("%s", question->magnitude)
                            : reading_loader_usual_magnitude(source->loader, &scope, err);
    bool ok =
        inputs->magnitude &&
        (inputs->magnitudes = reading_loader_recent_magnitudes(source->loader, &scope, err)) &&
        (question->form == FORM_MAGNITUDES ||
         reading_loader_load(source->loader, inputs->magnitude, &scope, &inputs->loaded, err));
    free(places);
    return ok;
}

static uint64_t digest_inputs(const struct input_source *source, const struct inputs *inputs)
{
    const uint64_t numbers[] = { source->site_digest, inputs->loaded.digest,
                                 inputs->loaded.other_unit_count, inputs->loaded.has_far_readings,
                                 inputs->is_stale };
    struct buffer bytes = { 0 };

    buffer_append(&bytes, numbers, sizeof numbers);
    buffer_append_text(&bytes, inputs->magnitude);
    json_append_text(&bytes, inputs->magnitudes);
    return digest_of(&bytes);
}

bool inputs_load(struct input_source *source, const struct question *question, int64_t now_ms,
                 struct inputs *inputs, struct error *err)
{
    bool has_own_places = question->form == FORM_PLACES;

    *inputs = (struct inputs){ .time_ms = question->is_past ? question->time_ms : now_ms,
                               .site = &source->site };
    if (!open_databases(source, err) || !refresh_site(source, err) ||
        !load_readings(source, question, inputs, err)) {
        return false;
    }
    inputs->places = has_own_places ? question->places : source->site_places;
    inputs->place_count = has_own_places ? question->place_count : source->site.point_count;
    inputs->is_stale = field_is_stale(&inputs->loaded.readings, inputs->time_ms);
    inputs->digest = digest_inputs(source, inputs);
    return true;
}

void inputs_release(struct inputs *inputs)
{
    free(inputs->magnitude);
    json_decref(inputs->magnitudes);
    loaded_readings_release(&inputs->loaded);
    *inputs = (struct inputs){ 0 };
}

void input_source_close(struct input_source *source)
{
    free_site(source);
    if (source->loader) {
        reading_loader_free(source->loader);
    }
    db_close(source->telemetry);
    db_close(source->fleet);
}
