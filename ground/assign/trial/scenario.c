#include "ground/assign/trial/scenario.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "core/mesh/sample.h"

enum { MAX_VEHICLES = 200, MAX_HEIGHT_M = 10000, DAY_S = 86400, PATROL_S = 1800 };

/* A wider site is not flat, and is probably the result of a swapped latitude and longitude. */
enum { WIDEST_KM = 200 };

/* The values that a scenario gives once for all of its vehicles and points. */
struct defaults {
    struct plan_point point;
    bool is_realistic;
    double highest_m;
};

static bool prefix_error(const char *list, size_t index, struct error *err)
{
    const struct error cause = *err;

    return FAIL(err, cause.kind, cause.code, "%s[%zu]: %s", list, index, cause.message);
}

static bool check_entry(int64_t id, bool is_repeated, struct geo_point place, struct error *err)
{
    if (!id || !geo_is_valid(place)) {
        return FAIL(err, ERROR_INVALID, "missing_field",
                    "it needs an id, a latitude and a longitude");
    }
    return !is_repeated ||
           FAIL(err, ERROR_INVALID, "bad_field", "id %" PRId64 " is given twice", id);
}

static bool read_point(json_t *json, struct scenario *scenario, struct defaults *defaults,
                       struct error *err)
{
    struct plan_point point = defaults->point;
    double priority = (double)point.priority;
    bool is_repeated = false;
    json_t *path = NULL;
    int64_t barred_ids[FLEET_MAX_VEHICLES];
    size_t barred_count = 0;
    const struct field fields[] = {
        { "id", .id = &point.id },
        { "name", .text = &point.name, .limit = FIELD_NAME_BYTES },
        FIELD_PLACE(point.place.point),
        { "height", .real = &point.place.height_m, .min = -MAX_HEIGHT_M, .max = MAX_HEIGHT_M },
        { "path", .json = &path },
        { "outOfReach", .id = barred_ids, .count = &barred_count, .limit = COUNT_OF(barred_ids) },
        { "dwell", .real = &point.dwell_s, .max = DAY_S },
        { "priority", .real = &priority, .min = -1000, .max = 1000 },
        { "deadline", .real = &point.deadline_s, .max = 1e9 },
        { "value", .real = &point.last_value, .min = -1e20, .max = 1e20 },
        { "age", .real = &point.age_s, .max = 1e9 },
    };

    if (!fields_read(json, "point", fields, COUNT_OF(fields), err) ||
        !item_path_from_json(path, &point.path, err)) {
        return false;
    }
    for (size_t i = 0; i < barred_count; i++) {
        point.barred_vehicles |=
            plan_is_barred(UINT64_MAX, barred_ids[i]) ? UINT64_C(1) << barred_ids[i] : 0;
    }
    if (path) {
        point.place.point = point.path.places[0];
        point.dwell_s += json_object_get(json, "dwell")
                             ? 0
                             : item_path_length_m(&point.path) / FLIGHT_CRUISE_M_S;
    }
    for (size_t i = 0; i < scenario->point_count; i++) {
        is_repeated |= scenario->points[i].id == point.id;
    }
    point.name = point.name ? point.name : "";
    point.priority = llround(priority);
    defaults->highest_m = fmax(defaults->highest_m, point.place.height_m);
    scenario->points[scenario->point_count++] = point;
    return check_entry(point.id, is_repeated, point.place.point, err);
}

static bool read_pad(json_t *json, struct flight_model *model, struct error *err)
{
    const struct field fields[] = {
        FIELD_PLACE(model->pad),
        { "height", .real = &model->pad_height_m, .min = -MAX_HEIGHT_M, .max = MAX_HEIGHT_M },
    };

    return !json || fields_read(json, "pad", fields, COUNT_OF(fields), err);
}

static bool read_vehicle(json_t *json, struct scenario *scenario, const struct defaults *defaults,
                         struct error *err)
{
    struct plan_vehicle vehicle = {
        .model = { FLIGHT_CRUISE_M_S, NAN, .is_ideal = !defaults->is_realistic },
        .place.point = GEO_NOWHERE,
        .battery_pct = NAN,
    };
    struct flight_model *model = &vehicle.model;
    double endurance_s = scenario->endurance_s;
    int64_t id = 0;
    json_t *pad = NULL;
    bool is_repeated = false;
    const struct field fields[] = {
        { "id", .id = &id },
        FIELD_PLACE(vehicle.place.point),
        { "speed", .real = &model->speed_m_s, .min = 0.01, .max = 1000 },
        { "height", .real = &vehicle.place.height_m, .min = -MAX_HEIGHT_M, .max = MAX_HEIGHT_M },
        { "cruiseHeight", .real = &model->cruise_height_m, .min = -MAX_HEIGHT_M,
          .max = MAX_HEIGHT_M },
        { "battery", .real = &vehicle.battery_pct, .max = 100 },
        { "endurance", .real = &endurance_s, .min = 1, .max = DAY_S },
        { "pad", .json = &pad },
    };

    if (!fields_read(json, "vehicle", fields, COUNT_OF(fields), err)) {
        return false;
    }
    vehicle.id = (uint32_t)id;
    for (size_t i = 0; i < scenario->vehicle_count; i++) {
        is_repeated |= scenario->vehicles[i].id == vehicle.id;
    }
    if (isnan(model->cruise_height_m)) {
        model->cruise_height_m = defaults->is_realistic
                                     ? heights_layer_m(&FLEET_DEFAULT_LIMITS, vehicle.id)
                                     : fmax(vehicle.place.height_m, defaults->highest_m);
    }
    scenario->has_batteries |= !isnan(vehicle.battery_pct) || json_object_get(json, "endurance");
    vehicle.battery_pct = isnan(vehicle.battery_pct) ? 100 : vehicle.battery_pct;
    model->drain_pct_s = 100 / endurance_s;
    model->pad = vehicle.place.point;

    bool ok = check_entry(id, is_repeated, vehicle.place.point, err) && read_pad(pad, model, err);
    scenario->vehicles[scenario->vehicle_count++] = vehicle;
    return ok && (id <= UINT32_MAX || FAIL(err, ERROR_INVALID, "bad_field", "its id is too large"));
}

static bool check_list(const json_t *list, const char *name, size_t most, struct error *err)
{
    return (json_array_size(list) >= 1 && json_array_size(list) <= most) ||
           FAIL(err, ERROR_INVALID, "bad_field", "a scenario needs a list of 1 to %zu %s", most,
                name);
}

static bool check_near(const struct scenario *scenario, struct geo_point place, struct error *err)
{
    double distance_km = geo_distance_m(scenario->points[0].place.point, place) / 1000;

    return distance_km <= WIDEST_KM ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "it is %.0f km from the first point, and the limit is %d", distance_km, WIDEST_KM);
}

static bool read_lists(const json_t *vehicles, const json_t *points, struct scenario *scenario,
                       struct defaults *defaults, struct error *err)
{
    scenario->points = memory_new(json_array_size(points), sizeof *scenario->points);
    scenario->vehicles = memory_new(json_array_size(vehicles), sizeof *scenario->vehicles);
    for (size_t i = 0; i < json_array_size(points); i++) {
        if (!read_point(json_array_get(points, i), scenario, defaults, err) ||
            !check_near(scenario, scenario->points[i].place.point, err)) {
            return prefix_error("points", i, err);
        }
    }
    for (size_t i = 0; i < json_array_size(vehicles); i++) {
        if (!read_vehicle(json_array_get(vehicles, i), scenario, defaults, err) ||
            !check_near(scenario, scenario->vehicles[i].place.point, err)) {
            return prefix_error("vehicles", i, err);
        }
    }
    return true;
}

bool scenario_read(json_t *json, struct scenario *scenario, struct error *err)
{
    struct defaults defaults = { .point = { .place = { GEO_NOWHERE, NAN },
                                            .dwell_s = PLAN_DWELL_S,
                                            .deadline_s = NAN,
                                            .last_value = NAN,
                                            .age_s = NAN } };
    json_t *vehicles = NULL;
    json_t *points = NULL;
    json_t *params = NULL;
    const struct field fields[] = {
        { "vehicles", .json = &vehicles },
        { "points", .json = &points },
        { "dwell", .real = &defaults.point.dwell_s, .max = DAY_S },
        { "height", .real = &defaults.point.place.height_m, .min = -MAX_HEIGHT_M,
          .max = MAX_HEIGHT_M },
        { "deadline", .real = &defaults.point.deadline_s, .max = 1e9 },
        { "params", .json = &params },
        { "magnitude", .text = &scenario->magnitude, .limit = FIELD_NAME_BYTES },
        { "return", .flag = &scenario->counts_return },
        { "fenced", .flag = &scenario->is_fenced },
        { "realistic", .flag = &defaults.is_realistic },
        { "endurance", .real = &scenario->endurance_s, .min = 1, .max = DAY_S },
        { "reserve", .real = &scenario->reserve_pct, .max = 99 },
        { "every", .real = &scenario->every_s, .min = 1, .max = DAY_S },
        { "duration", .real = &scenario->duration_s, .min = 1, .max = DAY_S },
    };

    *scenario = (struct scenario){ .has_batteries = json_object_get(json, "endurance"),
                                   .endurance_s = FLEET_ENDURANCE_S,
                                   .reserve_pct = FLEET_DEFAULT_LIMITS.reserve_pct,
                                   .every_s = NAN,
                                   .duration_s = PATROL_S,
                                   .magnitude = "irradiance" };
    bool ok = fields_read(json, "scenario", fields, COUNT_OF(fields), err) &&
              check_list(vehicles, "vehicles", MAX_VEHICLES, err) &&
              check_list(points, "points", PLAN_MAX_POINTS, err) &&
              (!params || json_is_object(params) ||
               FAIL(err, ERROR_INVALID, "bad_field", "params must be an object"));
    scenario->params = ok && params ? json_to_text(params) : NULL;
    defaults.point.every_s = scenario->every_s;
    ok = ok && read_lists(vehicles, points, scenario, &defaults, err);
    for (size_t i = 0; i < scenario->vehicle_count && !scenario->has_batteries; i++) {
        scenario->vehicles[i].model.drain_pct_s = 0;
    }
    return ok;
}

void scenario_release(struct scenario *scenario)
{
    free(scenario->vehicles);
    free(scenario->points);
    free(scenario->params);
}

static json_t *describe_vehicle(const struct plan_vehicle *vehicle)
{
    const struct flight_model *model = &vehicle->model;
    json_t *described = json_pack("{s:I}", "id", (json_int_t)vehicle->id);

    json_object_update_new(described, sample_describe_place(vehicle->place.point));
    json_attach(described, "height", json_real(round(vehicle->place.height_m)));
    json_attach(described, "cruiseHeight", json_real(model->cruise_height_m));
    json_attach(described, "battery", json_real(vehicle->battery_pct));
    json_attach(described, "endurance", json_real(round(100 / model->drain_pct_s)));
    json_attach(described, "pad", sample_describe_place(model->pad));
    json_attach(json_object_get(described, "pad"), "height",
                json_real_unless_zero(model->pad_height_m));
    return described;
}

json_t *scenario_describe_conditions(const struct plan_request *request)
{
    json_t *vehicles = json_array();
    json_t *readings = json_object();

    for (size_t i = 0; i < request->vehicle_count; i++) {
        json_array_append_new(vehicles, describe_vehicle(&request->vehicles[i]));
    }
    for (size_t i = 0; i < request->point_count; i++) {
        const struct plan_point *point = &request->points[i];
        if (!isnan(point->last_value)) {
            char *id = text_format("%" PRId64, point->id);
            json_attach(
                readings, id,
                json_pack("{s:f, s:f}", "value", point->last_value, "age", fmax(point->age_s, 0)));
            free(id);
        }
    }
    return json_pack("{s:o, s:o, s:f, s:b}", "vehicles", vehicles, "readings", readings, "reserve",
                     request->reserve_pct, "fenced", request->routers->zones.count > 0);
}

static bool could_be_measured(const json_t *point)
{
    return !json_object_get(point, "code") ||
           text_is_listed(json_text_at(point, "code"), "deadline_passed aborted");
}

static json_t *describe_point(const json_t *report, const json_t *point, const json_t *readings)
{
    json_t *height = json_object_get(report, "height") ? NULL : json_object_get(point, "height");
    char *id = text_format("%" PRId64, json_integer_at(point, "pointId"));
    json_t *described =
        json_pack("{s:O, s:O, s:O, s:O, s:O*}", "id", json_object_get(point, "pointId"), "name",
                  json_object_get(point, "name"), "latitude", json_object_get(point, "latitude"),
                  "longitude", json_object_get(point, "longitude"), "height", height);

    json_attach(described, "path", json_incref(json_object_get(point, "path")));
    json_attach(described, "dwell", json_incref(json_object_get(point, "seconds")));
    json_object_update(described, json_object_get(readings, id));
    free(id);
    return described;
}

static void copy_field(json_t *to, const json_t *from, const char *key)
{
    json_attach(to, key, json_incref(json_object_get(from, key)));
}

static json_t *describe_points(const json_t *report, const json_t *readings)
{
    const json_t *points = json_object_get(report, "points");
    json_t *described = json_array();

    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        if (could_be_measured(point)) {
            json_array_append_new(described, describe_point(report, point, readings));
        }
    }
    return described;
}

static void set_deadline(json_t *scenario, double deadline_s)
{
    json_attach(scenario, "deadline", json_real(deadline_s));
    if (json_object_get(scenario, "every")) {
        json_attach(scenario, "duration", json_real(fmin(fmax(deadline_s, 1), DAY_S)));
    }
}

json_t *scenario_of_mission(const json_t *report, struct error *err)
{
    const json_t *first = json_array_get(json_object_get(report, "scripts"), 0);
    const json_t *conditions = json_object_get(first, "conditions");
    int64_t mission_id = json_integer_at(report, "missionId");
    int64_t deadline_ms = json_integer_at(report, "deadline");

    if (!conditions) {
        error_set(err, ERROR_CONFLICT, "never_planned",
                  "mission %" PRId64 " cannot be tried again, because no policy has planned it; a "
                  "swarm's mission or an external mission has no plan",
                  mission_id);
        return NULL;
    }
    json_t *points = describe_points(report, json_object_get(conditions, "readings"));
    json_t *scenario = json_pack("{s:b, s:o}", "realistic", true, "points", points);
    copy_field(scenario, conditions, "vehicles");
    copy_field(scenario, conditions, "reserve");
    copy_field(scenario, conditions, "fenced");
    copy_field(scenario, report, "dwell");
    copy_field(scenario, report, "height");
    copy_field(scenario, report, "every");
    copy_field(scenario, report, "params");
    if (deadline_ms) {
        set_deadline(scenario, (double)(deadline_ms - json_integer_at(first, "time")) / 1000);
    }
    return json_keep_if(json_array_size(points) > 0 ||
                            FAIL(err, ERROR_CONFLICT, "nothing_to_try",
                                 "no point of mission %" PRId64 " could be flown", mission_id),
                        scenario);
}
