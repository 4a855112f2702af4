#include "ingest/model/check.h"

#include <stdlib.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/field/estimate.h"
#include "core/ipc/program_call.h"
#include "core/script/bundle.h"

enum { SENSORS = 4, READINGS = 120, PERIOD_MS = 5000, SPACING_M = 200 };

static const int64_t START_MS = 1750000000000;
static const struct geo_point ORIGIN = { 37.094, -2.36 };

static struct geo_offset offset_of(size_t sensor)
{
    size_t row = sensor / 2;

    return (struct geo_offset){ SPACING_M * (double)row, SPACING_M * (double)(sensor % 2) };
}

/* Four sensors under a wave of cloud that drifts to the east. */
static void make_readings(struct field_reading readings[READINGS])
{
    for (size_t i = 0; i < READINGS; i++) {
        struct geo_offset offset = offset_of(i % SENSORS);
        int64_t elapsed_ms = (int64_t)(i / SENSORS) * PERIOD_MS;
        readings[i] = (struct field_reading){
            .time_ms = START_MS + elapsed_ms,
            .place = geo_moved(ORIGIN, offset),
            .height_m = NAN,
            .tilt_deg = NAN,
            .value = 600 + 200 * sin((offset.east_m - 0.005 * (double)elapsed_ms) / 300),
            .sensor_id = (int64_t)(1 + i % SENSORS),
        };
    }
}

/* A model must also cope with the first reading alone. */
static bool try_model(const char *name, const json_t *bundle, struct error *err)
{
    static const double aheads_s[] = { 0, 60 };
    static const size_t counts[] = { READINGS, 1 };
    const struct geo_point places[] = { ORIGIN, geo_moved(ORIGIN, (struct geo_offset){ 90, 700 }) };
    struct field_reading items[READINGS];
    bool ok = true;

    make_readings(items);
    for (size_t i = 0; ok && i < COUNT_OF(counts); i++) {
        const struct field_readings readings = { "irradiance", "W/m2", items, counts[i],
                                                 .wind = { NAN, NAN } };
        const struct field_query query = { items[counts[i] - 1].time_ms, places, COUNT_OF(places),
                                           aheads_s, COUNT_OF(aheads_s) };
        struct field_estimate estimate = { 0 };
        ok = field_estimate(name, bundle, &readings, &query, &estimate, err);
        field_estimate_release(&estimate);
    }
    return ok;
}

int model_check_run(void)
{
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    const struct script_folders folders = { .own = DATA_LUA, .shipped = shipped };
    json_t *draft = json_load_file("/dev/stdin", 0, NULL);
    const char *name = json_text_at(draft, "name");
    json_t *bundle = bundle_from_text(&folders, SCRIPT_MODELS, name, json_text_at(draft, "text"));
    struct error err;
    bool is_sound = script_check_name(name, &err) && try_model(name, bundle, &err);
    bool ok = program_print_reply(is_sound ? json_object() : NULL, &err);

    json_decref(bundle);
    json_decref(draft);
    free(shipped);
    return program_status(ok, &err);
}
