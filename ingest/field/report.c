#include "ingest/field/report.h"

#include "ingest/field/surface.h"
#include "ingest/field/table.h"

enum { MAX_LISTED_READINGS = 5000 };

static json_t *describe_motion(const struct surface *surface)
{
    struct geo_offset motion = surface->estimate.motion;

    if (!surface->estimate.values || !isfinite(motion.east_m) || !isfinite(motion.north_m)) {
        return json_null();
    }
    return json_pack("{s:f, s:f}", "east", round(100 * motion.east_m) / 100 + 0.0, "north",
                     round(100 * motion.north_m) / 100 + 0.0);
}

static void add_findings(json_t *field, const struct field_estimate *estimate)
{
    const struct surface_value prior = { 0, estimate->prior_deviation };
    json_t *sensors = json_array();

    json_attach(field, "priorSd", json_real(surface_round(prior).deviation));
    for (size_t i = 0; i < estimate->left_out_count; i++) {
        json_array_append_new(
            sensors, json_pack("{s:I}", "sensorId", (json_int_t)estimate->sensors_left_out[i]));
    }
    json_attach(field, "sensorsLeftOut", json_keep_if(estimate->left_out_count > 0, sensors));
}

/* All but the values. */
static json_t *describe(const struct question *question, const struct inputs *inputs,
                        const struct model_choice *model, const struct surface *surface)
{
    const struct field_readings *readings = &inputs->loaded.readings;
    double ahead_s = question->ahead_s;
    json_t *field = json_pack(
        "{s:I, s:o, s:s, s:s, s:o, s:b, s:I, s:o, s:s, s:s*, s:o*, s:o*, s:o}", "time",
        (json_int_t)inputs->time_ms, "ahead",
        ahead_s == round(ahead_s) ? json_integer((json_int_t)ahead_s) : json_real(ahead_s),
        "magnitude", inputs->magnitude, "unit", readings->unit, "motion", describe_motion(surface),
        "stale", inputs->is_stale, "readingCount", (json_int_t)readings->count, "newestReading",
        readings->count ? json_integer(readings->items[readings->count - 1].time_ms) : json_null(),
        "model", model->name, "modelError", *model->failure.code ? model->failure.message : NULL,
        "otherUnitCount", json_integer_unless_zero((int64_t)inputs->loaded.other_unit_count),
        "hasFarReadings", inputs->loaded.has_far_readings ? json_true() : NULL, "magnitudes",
        json_incref(inputs->magnitudes));

    if (readings->count > 0) {
        add_findings(field, &surface->estimate);
    }
    return field;
}

static void add_value_lists(json_t *object, const struct surface_value *values, size_t count)
{
    json_t *means = json_array();
    json_t *deviations = json_array();

    for (size_t i = 0; i < count; i++) {
        json_array_append_new(means, json_real(values[i].value));
        json_array_append_new(deviations, json_real(values[i].deviation));
    }
    json_attach(object, "values", means);
    json_attach(object, "sds", deviations);
}

static json_t *list_points(const struct site *site, const struct surface *surface)
{
    json_t *points = json_array();

    for (size_t i = 0; i < surface->point_count; i++) {
        json_array_append_new(
            points, json_pack("{s:I, s:f, s:f}", "pointId", (json_int_t)site->points[i].id, "value",
                              surface->points[i].value, "sd", surface->points[i].deviation));
    }
    return points;
}

static json_t *list_readings(const struct inputs *inputs, double seconds)
{
    const struct field_readings *readings = &inputs->loaded.readings;
    size_t first =
        readings->count > MAX_LISTED_READINGS ? readings->count - MAX_LISTED_READINGS : 0;
    json_t *list = json_array();

    for (size_t i = first; i < readings->count; i++) {
        const struct field_reading *reading = &readings->items[i];
        struct geo_point place = geo_rounded(reading->place);
        if ((double)(inputs->time_ms - reading->time_ms) <= 1000 * seconds) {
            json_array_append_new(list, json_pack("{s:I, s:f, s:f, s:f, s:I, s:b}", "time",
                                                  (json_int_t)reading->time_ms, "latitude",
                                                  place.latitude_deg, "longitude",
                                                  place.longitude_deg, "value", reading->value,
                                                  "sensorId", (json_int_t)reading->sensor_id,
                                                  "fixed", inputs->loaded.is_fixed[i]));
        }
    }
    return list;
}

static void add_json_parts(json_t *field, const struct question *question,
                           const struct inputs *inputs, const struct surface *surface)
{
    json_attach(field, "points", list_points(inputs->site, surface));
    if (surface->cell_count > 0) {
        json_t *grid = field_grid_to_json(&surface->grid);
        add_value_lists(grid, surface->cells, surface->cell_count);
        json_attach(field, "grid", grid);
    }
    if (question->has_readings) {
        json_attach(field, "readings", list_readings(inputs, question->readings_s));
    }
}

static void write_form(const struct question *question, const struct inputs *inputs,
                       const struct model_choice *model, const struct surface *surface,
                       struct buffer *body)
{
    json_t *field = describe(question, inputs, model, surface);
    const struct field_table table = { field, inputs->site, surface, question->has_grid };

    if (question->form == FORM_CSV) {
        field_table_write_csv(&table, body);
    } else if (question->form == FORM_GEOJSON) {
        field_table_write_geojson(&table, body);
    } else if (question->form == FORM_PLACES) {
        add_value_lists(field, surface->points, surface->point_count);
        json_append_text(body, field);
    } else {
        add_json_parts(field, question, inputs, surface);
        json_append_text(body, field);
    }
    json_decref(field);
}

static void write_magnitudes(const struct inputs *inputs, struct buffer *body)
{
    json_t *known =
        json_pack("{s:s, s:O}", "magnitude", inputs->magnitude, "magnitudes", inputs->magnitudes);

    json_append_text(body, known);
    json_decref(known);
}

enum report_result field_report_write(const struct question *question, const struct inputs *inputs,
                                      const struct model_choice *model, struct buffer *body,
                                      struct error *err)
{
    struct surface surface = { 0 };
    enum report_result result = REPORT_WRITTEN;

    if (question->form == FORM_MAGNITUDES) {
        write_magnitudes(inputs, body);
    } else if (!surface_prepare(&surface, question, inputs, err)) {
        result = REPORT_REFUSED;
    } else if (inputs->loaded.readings.count > 0 &&
               !surface_estimate(&surface, question, inputs, model, err)) {
        result = REPORT_MODEL_FAILED;
    } else {
        write_form(question, inputs, model, &surface, body);
    }
    surface_release(&surface);
    return result;
}
