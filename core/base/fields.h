/* Reads a JSON object into typed variables, as a table describes them. */
#pragma once

#include "core/base/json.h"

enum { FIELD_NAME_BYTES = 200 };

/* One key of the object. Set the pointer for the key's type: `text`, `id`, `id` with `count` for a
 * list of ids, `real`, `flag`, or `json` for any value. A JSON null clears text and lists, and
 * leaves the other types unchanged. */
struct field {
    const char *key;
    const char **text; /* borrowed from the object */
    int64_t *id;
    size_t *count;
    size_t limit; /* bytes of text, or ids in a list */
    double *real;
    double min;
    double max;
    bool *flag;
    json_t **json; /* borrowed */
};

#define FIELD_PLACE(place)                                                                         \
    { "latitude", .real = &(place).latitude_deg, .min = -90, .max = 90 },                          \
    {                                                                                              \
        "longitude", .real = &(place).longitude_deg, .min = -180, .max = 180                       \
    }

/* A key that is not in the table is an error, because ignoring it would do something other than
 * what was asked. `what` names the object in error messages. */
bool fields_read(json_t *object, const char *what, const struct field *fields, size_t count,
                 struct error *err);
