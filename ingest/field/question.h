/* What a caller wants to know about the field, read from the arguments of a call. */
#pragma once

#include "core/base/json.h"
#include "core/geo/geo.h"

enum question_form {
    FORM_JSON,
    FORM_CSV,
    FORM_GEOJSON,
    FORM_PLACES,     /* the object that core/field/source.h describes */
    FORM_MAGNITUDES, /* only {"magnitude", "magnitudes"}, for which no model runs */
};

struct question {
    json_t *arguments; /* It owns the texts. Equal arguments are the same question. */
    enum question_form form;
    const char *magnitude; /* NULL for the site's usual magnitude */
    const char *model;     /* NULL for the model that the settings name */
    bool is_past;          /* the question names its own time_ms */
    int64_t time_ms;
    double ahead_s;
    bool has_points;
    bool has_grid;
    double spacing_m; /* 0 has one picked */
    bool has_readings;
    double readings_s;
    struct geo_point *places; /* for FORM_PLACES, instead of the site's points */
    size_t place_count;
};

/* Reads the parameters of GET /field, which are all texts. Release the question even after a
 * failure. */
bool question_read(json_t *arguments, int64_t now_ms, struct question *question, struct error *err);

/* Likewise reads {"magnitude", "ahead", "places": [latitude, longitude, ...]}. */
bool question_read_places(json_t *arguments, struct question *question, struct error *err);

struct question question_for_magnitudes(void);

void question_release(struct question *question);
