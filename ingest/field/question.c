#include "ingest/field/question.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/field/grid.h"
#include "core/script/files.h"
#include "core/telemetry/times.h"

enum { LONGEST_AHEAD_S = 300, LONGEST_READINGS_S = 1800 };

/* A caller's own idea of "now" may be this far ahead of ours. */
enum { CLOCK_TOLERANCE_MS = 1000 };

static const char *parameter(const struct question *question, const char *name)
{
    return json_string_value(json_object_get(question->arguments, name));
}

static bool read_seconds(const struct question *question, const char *name, const char *code,
                         int most, double *seconds, struct error *err)
{
    const char *text = parameter(question, name);

    return !text || (text_to_real(text, seconds) && *seconds >= 0 && *seconds <= most) ||
           FAIL(err, ERROR_INVALID, code,
                "%s must be a number of seconds from 0 to %d, not '%.40s'", name, most, text);
}

static bool read_time(struct question *question, int64_t now_ms, struct error *err)
{
    const char *text = parameter(question, "time");

    if (!text) {
        return true;
    }
    if (!time_from_query(text, "time", &question->time_ms, err)) {
        return false;
    }
    if (question->time_ms > now_ms + CLOCK_TOLERANCE_MS) {
        return FAIL(err, ERROR_INVALID, "bad_time",
                    "time must not be in the future, and it is now %s; use ahead for a forecast",
                    time_to_text(now_ms).text);
    }
    question->is_past = true;
    return true;
}

static bool read_form(struct question *question, struct error *err)
{
    static const char *const names[] = {
        [FORM_JSON] = "json",
        [FORM_CSV] = "csv",
        [FORM_GEOJSON] = "geojson",
    };
    const char *name = parameter(question, "format");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!name || strcmp(name, names[i]) == 0) {
            question->form = (enum question_form)i;
            return true;
        }
    }
    return FAIL(err, ERROR_INVALID, "unknown_format",
                "format must be json, csv or geojson, not '%.40s'", name);
}

/* A table has one kind of row, so a grid takes the place of its points. */
static bool read_parts(struct question *question, struct error *err)
{
    const char *grid = parameter(question, "grid");
    const char *points = parameter(question, "points");

    question->has_grid = grid != NULL;
    question->has_readings = parameter(question, "readings") != NULL;
    question->has_points = !points && (question->form == FORM_JSON || !grid);
    if (points && strcmp(points, "0") != 0) {
        return FAIL(err, ERROR_INVALID, "bad_query",
                    "points can only be 0, which leaves the points out");
    }
    if (question->form != FORM_JSON && question->has_readings) {
        return FAIL(err, ERROR_INVALID, "bad_query", "readings needs the format json");
    }
    return !grid || field_grid_read_spacing(grid, &question->spacing_m, err);
}

static bool read_names(struct question *question, struct error *err)
{
    const char *magnitude = parameter(question, "magnitude");

    question->magnitude = magnitude && *magnitude ? magnitude : NULL;
    question->model = parameter(question, "model");
    if (magnitude && strlen(magnitude) > FIELD_NAME_BYTES) {
        return FAIL(err, ERROR_INVALID, "bad_query", "a magnitude has at most %d bytes",
                    FIELD_NAME_BYTES);
    }
    return !question->model || script_check_name(question->model, err);
}

bool question_read(json_t *arguments, int64_t now_ms, struct question *question, struct error *err)
{
    *question =
        (struct question){ .arguments = arguments ? json_incref(arguments) : json_object() };
    return read_names(question, err) && read_form(question, err) && read_parts(question, err) &&
           read_time(question, now_ms, err) &&
           read_seconds(question, "ahead", "bad_ahead", LONGEST_AHEAD_S, &question->ahead_s, err) &&
           read_seconds(question, "readings", "bad_query", LONGEST_READINGS_S,
                        &question->readings_s, err);
}

bool question_read_places(json_t *arguments, struct question *question, struct error *err)
{
    const json_t *coordinates = json_object_get(arguments, "places");
    size_t count = json_array_size(coordinates) / 2;

    *question = (struct question){
        .arguments = json_incref(arguments),
        .form = FORM_PLACES,
        .ahead_s = json_number_value(json_object_get(arguments, "ahead")),
        .has_points = true,
        .places = memory_new(count, sizeof *question->places),
        .place_count = count,
    };
    for (size_t i = 0; i < count; i++) {
        question->places[i] = (struct geo_point){
            json_number_value(json_array_get(coordinates, 2 * i)),
            json_number_value(json_array_get(coordinates, 2 * i + 1)),
        };
        if (!geo_is_valid(question->places[i])) {
            return FAIL(err, ERROR_INVALID, "bad_query", "place %zu is not on the Earth", i + 1);
        }
    }
    if (question->ahead_s < 0 || question->ahead_s > LONGEST_AHEAD_S) {
        return FAIL(err, ERROR_INVALID, "bad_ahead", "ahead must be from 0 to %d seconds",
                    LONGEST_AHEAD_S);
    }
    return read_names(question, err);
}

struct question question_for_magnitudes(void)
{
    return (struct question){ .arguments = json_string("magnitudes"), .form = FORM_MAGNITUDES };
}

void question_release(struct question *question)
{
    json_decref(question->arguments);
    free(question->places);
    *question = (struct question){ 0 };
}
