/* Reads a JSON object into typed variables, as a table describes them. */
#pragma once

#include "core/base/json.h"

enum { FIELD_NAME_BYTES = 200 };

/* Text, an id, or with `count` a list of ids. A null clears text and lists, and leaves an id. */
struct field {
    const char *key;
    const char **text; /* borrowed from the object */
    int64_t *id;
    size_t *count;
    size_t limit; /* bytes of text, or ids in a list */
};

/* A key that is not in the table is an error: ignoring it would do something other than what was
 * asked. `what` names the object in errors. */
bool fields_read(json_t *object, const char *what, const struct field *fields, size_t count,
                 struct error *err);
