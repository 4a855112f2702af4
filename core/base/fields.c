#include "core/base/fields.h"

#include <stdio.h>
#include <string.h>

#include "core/base/buffer.h"

static bool read_text(const struct field *field, const json_t *value, struct error *err)
{
    *field->text = json_string_value(value);
    return json_is_null(value) || (*field->text && json_string_length(value) <= field->limit) ||
           FAIL(err, ERROR_INVALID, "bad_field", "%s must be text of up to %zu bytes", field->key,
                field->limit);
}

static bool read_ids(const struct field *field, const json_t *list, struct error *err)
{
    size_t count = json_array_size(list);
    char each[64];

    if (!json_is_array(list) && !json_is_null(list)) {
        return FAIL(err, ERROR_INVALID, "bad_field", "%s must be a list of ids, such as [1,2,3]",
                    field->key);
    }
    if (count > field->limit) {
        return FAIL(err, ERROR_TOO_LARGE, "too_many_ids", "%s has %zu ids, and the limit is %zu",
                    field->key, count, field->limit);
    }
    *field->count = count;
    snprintf(each, sizeof each, "each of %s", field->key);
    for (size_t i = 0; i < count; i++) {
        if (!json_to_id(json_array_get(list, i), each, &field->id[i], err)) {
            return false;
        }
    }
    return true;
}

static bool read_real(const struct field *field, const json_t *value, struct error *err)
{
    *field->real = json_number_value(value);
    return (json_is_number(value) && *field->real >= field->min && *field->real <= field->max) ||
           FAIL(err, ERROR_INVALID, "bad_field", "%s must be a number from %.15g to %.15g",
                field->key, field->min, field->max);
}

static bool read_field(const struct field *field, json_t *value, struct error *err)
{
    if (field->text) {
        return read_text(field, value, err);
    }
    if (field->count) {
        return read_ids(field, value, err);
    }
    if (json_is_null(value)) {
        return true;
    }
    if (field->json) {
        *field->json = value;
        return true;
    }
    if (field->flag) {
        *field->flag = json_is_true(value);
        return json_is_boolean(value) ||
               FAIL(err, ERROR_INVALID, "bad_field", "%s must be true or false", field->key);
    }
    return field->real ? read_real(field, value, err)
                       : json_to_id(value, field->key, field->id, err);
}

static bool refuse_key(const char *key, const char *what, const struct field *fields, size_t count,
                       struct error *err)
{
    struct buffer known = { 0 };

    for (size_t i = 0; i < count; i++) {
        buffer_append_format(&known, "%s%s", i ? ", " : "", fields[i].key);
    }
    error_set(err, ERROR_INVALID, "unknown_field", "a %s has no field '%.40s'; it takes %s", what,
              key, known.data);
    buffer_free(&known);
    return false;
}

bool fields_read(json_t *object, const char *what, const struct field *fields, size_t count,
                 struct error *err)
{
    const char *key;
    json_t *value;

    if (!json_is_object(object)) {
        return FAIL(err, ERROR_INVALID, "bad_request", "a %s is given as a JSON object", what);
    }
    json_object_foreach (object, key, value) {
        const struct field *field = fields;
        while (field < fields + count && strcmp(field->key, key) != 0) {
            field++;
        }
        if (field == fields + count) {
            return refuse_key(key, what, fields, count, err);
        }
        if (!read_field(field, value, err)) {
            return false;
        }
    }
    return true;
}
