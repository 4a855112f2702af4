/* Writes measurements, as the API lists them, in a format for other programs. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/json.h"

struct measurement_format {
    const char *name; /* also the file extension */
    const char *media_type;
    void (*begin)(struct buffer *output);
    void (*add)(struct buffer *output, const json_t *measurement, bool is_first);
    const char *ending;
};

/* Accepts "json", "csv" or "geojson". */
const struct measurement_format *measurement_format_named(const char *name, struct error *err);
