#include "sql/field/reading_loader.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/field/window.h"
#include "sql/db/query.h"
#include "sql/field/wind.h"

/* These count minutes of one stream. They bound the work when a magnitude has many readings that
 * are of no use: from another site, or from sensors that have no place. */
enum { OLD_MINUTES_SEARCHED = 3000, RECENT_MINUTES_SEARCHED = 1000 };

/* How many magnitudes are searched far back, on a site that has no recent reading. */
enum { MAX_OLD_MAGNITUDES_TRIED = 4 };

static const char IRRADIANCE[] = "irradiance";

/* The magnitudes that were measured by the minute ?1, each with its latest minute. Each name takes
 * a few seeks, however many minutes it has. */
#define WITH_MAGNITUDES                                                                            \
    "WITH RECURSIVE name (name) AS (SELECT min(magnitude) FROM magnitude_minute UNION ALL"         \
    "  SELECT (SELECT min(magnitude) FROM magnitude_minute WHERE magnitude > name) FROM name"      \
    "  WHERE name NOTNULL),"                                                                       \
    " measured AS MATERIALIZED (SELECT name, (SELECT max(minute) FROM magnitude_minute"            \
    "  WHERE magnitude = name AND minute <= ?1) AS latest FROM name)"

struct reading_loader {
    struct reading_store store;
    struct db *fleet;
    int64_t fleet_version; /* when the fixed sensors were loaded; 0 before that */
};

struct reading_loader *reading_loader_new(struct db *telemetry, struct db *fleet)
{
    struct reading_loader *loader = memory_new(1, sizeof *loader);

    loader->store.telemetry = telemetry;
    loader->fleet = fleet;
    return loader;
}

void reading_loader_free(struct reading_loader *loader)
{
    if (loader) {
        minute_cache_release(&loader->store.cache);
        fixed_sensors_release(&loader->store.fixed);
        free(loader);
    }
}

/* Rises with each commit by another connection, and each change by this one. */
static bool read_version(struct db *db, int64_t *version, struct error *err)
{
    return db_select_integer(db,
                             "SELECT data_version + total_changes() + 1 FROM pragma_data_version",
                             NULL, version, err);
}

/* Sensors seldom move, so while fleet.db is locked their last known places serve. */
static bool refresh_fixed_sensors(struct reading_loader *loader, struct error *err)
{
    int64_t version = 0;

    if (read_version(loader->fleet, &version, err) &&
        (version == loader->fleet_version ||
         fixed_sensors_load(loader->fleet, &loader->store.fixed, err))) {
        loader->fleet_version = version;
        return true;
    }
    return loader->fleet_version && strcmp(err->code, "database_busy") == 0;
}

bool reading_loader_revision(struct reading_loader *loader, int64_t *revision, struct error *err)
{
    bool ok =
        refresh_fixed_sensors(loader, err) && read_version(loader->store.telemetry, revision, err);

    *revision = ok ? *revision + loader->fleet_version : 0;
    return ok;
}

/* Returns a search that has no magnitude yet. */
static struct reading_search search_of(struct reading_loader *loader,
                                       const struct reading_scope *scope)
{
    return (struct reading_search){ .store = &loader->store,
                                    .time_ms = scope->time_ms,
                                    .area =
                                        reading_area_around(scope->places, scope->place_count) };
}

static struct search_depth depth_of(int64_t time_ms, bool looks_further)
{
    if (looks_further) {
        return (struct search_depth){ time_ms - FIELD_WINDOW_MS, OLD_MINUTES_SEARCHED, 0 };
    }
    return (struct search_depth){ time_ms - MINUTE_MS, RECENT_MINUTES_SEARCHED,
                                  time_ms - FIELD_WINDOW_MS };
}

/* Also settles the search's area, if the scope had no places. */
static bool find_newest(struct reading_search *search, struct field_reading *newest,
                        struct error *err)
{
    struct geo_point middle;

    if (!reading_search_find_newest(search, depth_of(search->time_ms, true), newest, err)) {
        return false;
    }
    if (search->area.is_bounded || !newest->time_ms) {
        return true;
    }
    if (!reading_search_find_middle(search, newest->time_ms - FIELD_WINDOW_MS, &middle, err)) {
        return false;
    }
    search->area = reading_area_around(&middle, geo_is_valid(middle));
    return reading_search_find_newest(search, depth_of(newest->time_ms, true), newest, err);
}

static uint64_t mix(uint64_t digest, double number)
{
    uint64_t bits;

    memcpy(&bits, &number, sizeof bits);
    digest = (digest ^ bits) * UINT64_C(0x9e3779b97f4a7c15);
    return digest ^ digest >> 29;
}

static uint64_t digest_of(const struct field_readings *readings)
{
    uint64_t digest = mix(mix(0, readings->wind.north_m), readings->wind.east_m);

    for (const char *letter = readings->unit; *letter; letter++) {
        digest = mix(digest, *letter);
    }
    for (size_t i = 0; i < readings->count; i++) {
        const struct field_reading *item = &readings->items[i];
        const double numbers[] = {
            (double)item->time_ms,  item->place.latitude_deg, item->place.longitude_deg,
            item->height_m,         item->tilt_deg,           item->value,
            (double)item->sensor_id
        };
        for (size_t j = 0; j < COUNT_OF(numbers); j++) {
            digest = mix(digest, numbers[j]);
        }
    }
    return digest;
}

/* The set may start up to a minute early, because its start was chosen before the very newest
 * reading was known. */
static void take_window(const struct reading_set *set, struct loaded_readings *loaded)
{
    struct field_readings *readings = &loaded->readings;
    int64_t start_ms =
        set->count ? set->items[set->count - 1].reading.time_ms - FIELD_WINDOW_MS : 0;

    readings->items = memory_new(set->count, sizeof *readings->items);
    loaded->is_fixed = memory_new(set->count, sizeof *loaded->is_fixed);
    for (size_t i = 0; i < set->count; i++) {
        if (set->items[i].reading.time_ms >= start_ms) {
            loaded->is_fixed[readings->count] = set->items[i].is_fixed;
            readings->items[readings->count++] = set->items[i].reading;
        }
    }
    loaded->other_unit_count = set->other_unit_count;
}

bool reading_loader_load(struct reading_loader *loader, const char *magnitude,
                         const struct reading_scope *scope, struct loaded_readings *loaded,
                         struct error *err)
{
    struct reading_search search = search_of(loader, scope);
    struct field_readings *readings = &loaded->readings;
    struct reading_set set = { 0 };
    struct field_reading newest = { 0 };

    search.magnitude = magnitude;
    *loaded = (struct loaded_readings){ .readings.wind = { NAN, NAN } };
    bool ok = refresh_fixed_sensors(loader, err) && find_newest(&search, &newest, err) &&
              reading_search_find_elsewhere(&search, scope->time_ms - FIELD_WINDOW_MS,
                                            &loaded->has_far_readings, err) &&
              (!newest.time_ms ||
               (reading_search_gather(&search, newest.time_ms - FIELD_WINDOW_MS, FIELD_MAX_READINGS,
                                      &set, err) &&
                wind_load(&loader->store, &search.area, scope->time_ms, &readings->wind, err)));

    readings->magnitude = memory_require(strdup(magnitude));
    readings->unit = memory_require(strdup(reading_set_commonest_unit(&set)));
    reading_set_convert(&set, readings->unit);
    reading_set_sort(&set);
    take_window(&set, loaded);
    loaded->digest = digest_of(readings);
    reading_set_release(&set);
    reading_search_release(&search);
    return ok;
}

void loaded_readings_release(struct loaded_readings *loaded)
{
    free((char *)loaded->readings.magnitude);
    free((char *)loaded->readings.unit);
    free(loaded->readings.items);
    free(loaded->is_fixed);
    *loaded = (struct loaded_readings){ 0 };
}

static bool has_reading(struct reading_search search, const char *magnitude, bool looks_further,
                        bool *found, struct error *err)
{
    struct field_reading newest;

    search.magnitude = magnitude;
    bool ok =
        reading_search_find_newest(&search, depth_of(search.time_ms, looks_further), &newest, err);
    reading_search_release(&search);
    *found = newest.time_ms != 0;
    return ok;
}

/* Returns a new list of {"name"}. */
static json_t *list_magnitudes(struct reading_loader *loader, const char *sql, int64_t time_ms,
                               struct error *err)
{
    return db_select_json(
        loader->store.telemetry, sql,
        DB_VALUES(db_integer(time_ms / MINUTE_MS), db_integer(FIELD_WINDOW_MS / MINUTE_MS)), err);
}

json_t *reading_loader_recent_magnitudes(struct reading_loader *loader,
                                         const struct reading_scope *scope, struct error *err)
{
    static const char sql[] = WITH_MAGNITUDES " SELECT name FROM measured WHERE latest >= ?1 - ?2"
                                              " ORDER BY name != 'irradiance', name";
    const struct reading_search search = search_of(loader, scope);
    json_t *measured = refresh_fixed_sensors(loader, err)
                           ? list_magnitudes(loader, sql, scope->time_ms, err)
                           : NULL;
    json_t *names = json_array();
    bool ok = measured;

    for (size_t i = 0;
         ok && i < json_array_size(measured) && json_array_size(names) < MAX_RECENT_MAGNITUDES;
         i++) {
        json_t *name = json_object_get(json_array_get(measured, i), "name");
        bool found = false;
        ok = !name || has_reading(search, json_string_value(name), false, &found, err);
        if (found) {
            json_array_append(names, name);
        }
    }
    json_decref(measured);
    return json_keep_if(ok, names);
}

/* Sets *usual to the first of the candidates that has a reading, if one has. */
static bool choose_magnitude(const struct reading_search *search, const json_t *candidates,
                             bool looks_further, const char **usual, struct error *err)
{
    size_t count = json_array_size(candidates);
    bool ok = true;

    count = looks_further && count > MAX_OLD_MAGNITUDES_TRIED ? MAX_OLD_MAGNITUDES_TRIED : count;
    for (size_t i = 0; ok && !*usual && i < count; i++) {
        const char *name = json_text_at(json_array_get(candidates, i), "name");
        bool found = false;
        ok = wind_is_direction(name) || has_reading(*search, name, looks_further, &found, err);
        *usual = found ? name : NULL;
    }
    return ok;
}

/* Irradiance stays the usual magnitude through the night, when only the weather is measured. */
char *reading_loader_usual_magnitude(struct reading_loader *loader,
                                     const struct reading_scope *scope, struct error *err)
{
    /* The magnitudes of the last half hour with any readings come first, by how many sensors
     * measured them. The others follow, the latest first. */
    static const char sql[] = WITH_MAGNITUDES
        " SELECT name FROM measured WHERE latest NOTNULL"
        " ORDER BY min(latest, (SELECT max(latest) FROM measured) - ?2) DESC,"
        " (SELECT count(DISTINCT stream_id) FROM magnitude_minute"
        "  WHERE magnitude = name AND minute BETWEEN latest - 2 AND latest) DESC, name";
    const struct reading_search search = search_of(loader, scope);
    const char *usual = NULL;
    json_t *candidates = NULL;
    bool has_irradiance = false;
    bool ok = refresh_fixed_sensors(loader, err) &&
              has_reading(search, IRRADIANCE, true, &has_irradiance, err);

    if (ok && !has_irradiance) {
        candidates = list_magnitudes(loader, sql, scope->time_ms, err);
        ok = candidates && choose_magnitude(&search, candidates, false, &usual, err) &&
             choose_magnitude(&search, candidates, true, &usual, err);
    }
    char *name = ok ? memory_require(strdup(usual ? usual : IRRADIANCE)) : NULL;
    json_decref(candidates);
    return name;
}
