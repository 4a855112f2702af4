#include "core/base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"

json_t *json_from_text(const char *text, size_t length, struct error *err)
{
    json_error_t problem;
    size_t skipped = text_bom_length(text, length);
    json_t *value = json_loadb(text ? text + skipped : "", length - skipped,
                               JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);

    if (!value) {
        error_set(err, ERROR_INVALID, "bad_json", "not valid JSON at line %d, column %d: %s",
                  problem.line, problem.column, problem.text);
    }
    return value;
}

char *json_to_text(const json_t *value)
{
    /* 17 digits would print 0.1 as 0.10000000000000001. */
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);

    return memory_require(json_dumps(value, flags));
}

void json_append_text(struct buffer *output, const json_t *value)
{
    char *text = json_to_text(value);

    buffer_append_text(output, text);
    free(text);
}

bool json_to_id(const json_t *value, const char *what, int64_t *id, struct error *err)
{
    *id = json_integer_value(value);
    if (*id < 1 || *id > ID_MAX) {
        return FAIL(err, ERROR_INVALID, "bad_id", "%s must be a whole number from 1 to %" PRId64,
                    what, ID_MAX);
    }
    return true;
}

int64_t json_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

json_t *json_from_error(const struct error *err)
{
    return json_pack("{s:s, s:s}", "code", err->code, "message", err->message);
}

json_t *json_integer_unless_zero(int64_t value)
{
    return value ? json_integer(value) : NULL;
}

json_t *json_real_unless_zero(double value)
{
    return value != 0 ? json_real(value) : NULL;
}

json_t *json_real_unless_nan(double value)
{
    return isnan(value) ? NULL : json_real(value);
}

bool json_attach(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0;
}

bool json_discard(json_t *value)
{
    bool present = value;

    json_decref(value);
    return present;
}

json_t *json_keep_if(bool ok, json_t *value)
{
    if (!ok) {
        json_decref(value);
        return NULL;
    }
    return value;
}
