#include "ground/sky_trial/flight.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "ground/assign/policy/run.h"
#include "ground/virtual_fleet/fleet.h"

#define SENSOR_DRIVER "sky"

enum { REVIEW_PERIOD_MS = 1000 };

struct flight {
    struct virtual_fleet fleet;
    const struct trial_script *policy;
    struct reading_log *log;
    struct trial_field *field;
    bool has_failed;
    struct error failure;
};

static void hear_message(void *context, const char *topic, const char *payload)
{
    struct flight *flight = context;

    reading_log_hear(flight->log, topic, payload, flight->fleet.now_ms);
}

/* The ground asks for its default policy, and the entry's policy answers. A draft therefore needs
 * no file. */
static struct plan plan_with_entry(void *context, const struct plan_request *asked)
{
    struct flight *flight = context;
    struct plan_request request = *asked;

    request.policy = flight->policy->name;
    request.bundle = flight->policy->bundle;
    request.field.source = trial_field_source(flight->field, flight->fleet.now_ms);
    flight->field->estimator.printout->now_ms = flight->fleet.now_ms;

    struct plan plan = policy_run(&request);
    if (!flight->has_failed && (plan.failed || flight->field->has_failed)) {
        flight->has_failed = true;
        flight->failure = flight->field->has_failed ? flight->field->failure : plan.fault;
    }
    return plan;
}

static json_t *request_of(const struct trial_spec *spec, const struct trial_entry *entry,
                          const char *magnitude)
{
    return entry->kind == ENTRY_WATCH
               ? json_pack("{s:s, s:O*}", "watch", magnitude, "params", spec->params)
               : json_pack("{s:s, s:f, s:O*}", "points", "all", "every", spec->patrol_every_s,
                           "params", spec->params);
}

static bool follow_request(struct flight *flight, json_t *request, int64_t end_ms,
                           struct error *err)
{
    struct virtual_fleet *fleet = &flight->fleet;

    if (!virtual_fleet_request(fleet, request, err)) {
        return false;
    }
    while (!flight->has_failed && fleet->now_ms < end_ms) {
        int64_t left_ms = end_ms - fleet->now_ms;
        flight->field->estimator.printout->now_ms = fleet->now_ms;
        virtual_fleet_run_for(fleet, left_ms < REVIEW_PERIOD_MS ? left_ms : REVIEW_PERIOD_MS);
    }
    *err = flight->failure;
    return !flight->has_failed;
}

static bool fly_fleet(struct trial_scene *scene, const struct trial_spec *spec,
                      const struct trial_entry *entry, struct reading_log *log,
                      struct trial_field *field, struct error *err)
{
    struct flight flight = { .policy = &entry->policy, .log = log, .field = field };
    const struct virtual_config config = {
        .db = trial_scene_new_db(scene, err),
        .pads = scene->site.pads,
        .vehicle_count = spec->vehicle_count,
        .ground = { &scene->site.terrain, scene->site.elevation_m },
        .endurance_s = scene->settings.endurance_s,
        .linger_s = scene->settings.linger_s,
        .limits = scene->settings.limits,
        .schedule = scene->settings.schedule,
        .ground_scripts = scene->scripts,
        .vehicle_scripts = { .fleets = scene->scripts.own, .shipped = scene->scripts.shipped },
        .prefers_vehicle_scripts = true,
        .sensor_driver = SENSOR_DRIVER,
        .sky = &scene->sky,
        .hooks = { .plan = plan_with_entry, .publish = hear_message, .context = &flight },
    };

    if (!config.db) {
        return false;
    }
    json_t *request = request_of(spec, entry, log->magnitude);
    bool ok = virtual_fleet_open(&flight.fleet, &config, err) &&
              follow_request(&flight, request, VIRTUAL_START_MS + scene->duration_ms, err);

    virtual_fleet_close(&flight.fleet);
    json_decref(request);
    db_close(config.db);
    return ok;
}

/* `given` is a point's id or name. */
static const struct site_point *find_point(const struct site *site, const json_t *given)
{
    for (const struct site_point *point = site->points; point < site->points + site->point_count;
         point++) {
        if (json_is_string(given) ? strcmp(point->name, json_string_value(given)) == 0
                                  : point->id == json_integer_value(given)) {
            return point;
        }
    }
    return NULL;
}

bool trial_flight_check(const struct trial_scene *scene, const struct trial_entry *entry,
                        struct error *err)
{
    for (size_t i = 0; i < json_array_size(entry->points); i++) {
        const json_t *given = json_array_get(entry->points, i);
        if (!find_point(&scene->site.given, given)) {
            char *text = json_to_text(given);
            error_set(err, ERROR_INVALID, "unknown_point",
                      "the site has no point %.100s for a fixed sensor", text);
            free(text);
            return false;
        }
    }
    return true;
}

static void read_fixed_sensors(const struct trial_scene *scene, const json_t *points,
                               int64_t period_ms, struct reading_log *log)
{
    size_t count = json_array_size(points);
    struct sky_spot *spots = memory_new(count, sizeof *spots);

    for (size_t i = 0; i < count; i++) {
        const struct site_point *point = find_point(&scene->site.given, json_array_get(points, i));
        spots[i] = sky_spot_at(&scene->sky, point->place);
    }
    for (int64_t after_ms = 0; after_ms <= scene->duration_ms; after_ms += period_ms) {
        int64_t time_ms = VIRTUAL_START_MS + after_ms;
        for (size_t i = 0; i < count; i++) {
            const struct field_reading reading = {
                .time_ms = time_ms,
                .place = spots[i].place,
                .height_m = NAN,
                .tilt_deg = NAN,
                .value = sky_spot_value(&scene->sky, &spots[i], time_ms),
                .sensor_id = (int64_t)i + 1,
            };
            reading_log_add(log, reading, time_ms);
        }
    }
    free(spots);
}

bool trial_flight_fly(struct trial_scene *scene, const struct trial_spec *spec,
                      const struct trial_entry *entry, struct reading_log *log,
                      struct trial_field *field, struct error *err)
{
    if (entry->kind != ENTRY_FIXED) {
        return fly_fleet(scene, spec, entry, log, field, err);
    }
    read_fixed_sensors(scene, entry->points, llround(1000 * spec->fixed_every_s), log);
    return true;
}
