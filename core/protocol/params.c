#include "core/protocol/params.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { MAX_PARAMS = 32, MAX_NAME_BYTES = 40, MAX_SUMMARY_BYTES = 500 };

static bool is_type(const json_t *declaration, const char *type)
{
    return strcmp(json_text_at(declaration, "type"), type) == 0;
}

static double limit_at(const json_t *declaration, const char *key, double fallback)
{
    const json_t *limit = json_object_get(declaration, key);

    return json_is_number(limit) ? json_number_value(limit) : fallback;
}

static bool is_valid(const json_t *declaration, const json_t *value)
{
    const json_t *choices = json_object_get(declaration, "choices");
    double number = json_number_value(value);

    if (is_type(declaration, "boolean")) {
        return json_is_boolean(value);
    }
    if (is_type(declaration, "string")) {
        bool is_choice = !choices;
        for (size_t i = 0; i < json_array_size(choices); i++) {
            is_choice |= json_equal(json_array_get(choices, i), value);
        }
        return json_is_string(value) && is_choice;
    }
    bool is_whole = number == floor(number) && fabs(number) <= (double)ID_MAX;
    return json_is_number(value) && (is_whole || is_type(declaration, "number")) &&
           number >= limit_at(declaration, "min", -INFINITY) &&
           number <= limit_at(declaration, "max", INFINITY);
}

static void describe_number(const json_t *declaration, struct buffer *text)
{
    double min = limit_at(declaration, "min", NAN);
    double max = limit_at(declaration, "max", NAN);
    const char *unit = json_text_at(declaration, "unit");

    buffer_append_text(text, is_type(declaration, "integer") ? "a whole number" : "a number");
    if (!isnan(min) && !isnan(max)) {
        buffer_append_format(text, " from %.15g to %.15g", min, max);
    } else if (!isnan(min)) {
        buffer_append_format(text, " of at least %.15g", min);
    } else if (!isnan(max)) {
        buffer_append_format(text, " of at most %.15g", max);
    }
    if (*unit) {
        buffer_append_format(text, " (%s)", unit);
    }
}

/* Such as "a number from 1 to 5 (s)". The caller frees the text. */
static char *describe_values(const json_t *declaration)
{
    const json_t *choices = json_object_get(declaration, "choices");
    struct buffer text = { 0 };

    if (is_type(declaration, "boolean")) {
        buffer_append_text(&text, "true or false");
    } else if (!is_type(declaration, "string")) {
        describe_number(declaration, &text);
    } else {
        buffer_append_text(&text, choices ? "one of " : "text");
    }
    for (size_t i = 0; i < json_array_size(choices); i++) {
        buffer_append_text(&text, i ? ", " : "");
        json_append_text(&text, json_array_get(choices, i));
    }
    return text.data;
}

static bool check_choices(const json_t *declaration, const json_t *choices, struct error *err)
{
    bool ok = is_type(declaration, "string") && json_array_size(choices) > 0;

    for (size_t i = 0; i < json_array_size(choices); i++) {
        ok = ok && json_is_string(json_array_get(choices, i));
    }
    return ok || FAIL(err, ERROR_INVALID, "bad_field",
                      "choices must be a list of texts, and needs the type \"string\"");
}

static bool check_default(const json_t *declaration, const json_t *value, struct error *err)
{
    char *wanted = describe_values(declaration);
    bool ok = is_valid(declaration, value) ||
              FAIL(err, ERROR_INVALID, "bad_field", "default must be %s", wanted);

    free(wanted);
    return ok;
}

static bool check_declaration(const json_t *declarations, json_t *declaration, struct error *err)
{
    const char *name = NULL;
    const char *type = NULL;
    const char *remark;
    double min = -INFINITY;
    double max = INFINITY;
    bool is_optional = false;
    json_t *fallback = NULL;
    json_t *choices = NULL;
    const struct field fields[] = {
        { "name", .text = &name, .limit = MAX_NAME_BYTES },
        { "type", .text = &type, .limit = MAX_NAME_BYTES },
        { "default", .json = &fallback },
        { "optional", .flag = &is_optional },
        { "min", .real = &min, .min = -DBL_MAX, .max = DBL_MAX },
        { "max", .real = &max, .min = -DBL_MAX, .max = DBL_MAX },
        { "choices", .json = &choices },
        { "unit", .text = &remark, .limit = MAX_NAME_BYTES },
        { "summary", .text = &remark, .limit = MAX_SUMMARY_BYTES },
    };

    if (!json_is_object(declaration)) {
        return FAIL(err, ERROR_INVALID, "bad_field", "it must be a table with a name and a type");
    }
    if (!fields_read(declaration, "parameter", fields, COUNT_OF(fields), err)) {
        return false;
    }
    if (!name || !*name || params_find(declarations, name) != declaration) {
        return FAIL(err, ERROR_INVALID, "bad_field", "it needs a name of its own");
    }
    if (!type || !text_is_listed(type, "number integer boolean string")) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "type must be \"number\", \"integer\", \"boolean\" or \"string\"");
    }
    json_object_del(declaration, "optional");
    json_attach(declaration, "required", json_boolean(!fallback && !is_optional));
    return (min <= max || FAIL(err, ERROR_INVALID, "bad_field", "min is above max")) &&
           (!choices || check_choices(declaration, choices, err)) &&
           (!fallback || check_default(declaration, fallback, err));
}

bool params_check_declarations(json_t *declarations, struct error *err)
{
    struct error why;

    if (!json_is_array(declarations) || json_array_size(declarations) > MAX_PARAMS) {
        return FAIL(err, ERROR_INVALID, "bad_field",
                    "params must be a list of up to %d tables, such as "
                    "{ { name = \"gain\", type = \"number\" } }",
                    MAX_PARAMS);
    }
    for (size_t i = 0; i < json_array_size(declarations); i++) {
        if (!check_declaration(declarations, json_array_get(declarations, i), &why)) {
            return FAIL(err, why.kind, why.code, "params[%zu]: %s", i + 1, why.message);
        }
    }
    return true;
}

const json_t *params_find(const json_t *declarations, const char *name)
{
    for (size_t i = 0; i < json_array_size(declarations); i++) {
        if (strcmp(json_text_at(json_array_get(declarations, i), "name"), name) == 0) {
            return json_array_get(declarations, i);
        }
    }
    return NULL;
}

static bool refuse_name(const json_t *declarations, const char *name, const char *protocol,
                        struct error *err)
{
    struct buffer known = { 0 };

    for (size_t i = 0; i < json_array_size(declarations); i++) {
        buffer_append_format(&known, "%s%s", i ? ", " : "",
                             json_text_at(json_array_get(declarations, i), "name"));
    }
    error_set(err, ERROR_INVALID, "unknown_param",
              "the protocol %s has no parameter '%.40s'; it takes %s", protocol, name,
              known.data ? known.data : "none");
    buffer_free(&known);
    return false;
}

bool params_check_names(const json_t *declarations, json_t *given, const char *protocol,
                        struct error *err)
{
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        if (!params_find(declarations, json_object_iter_key(at))) {
            return refuse_name(declarations, json_object_iter_key(at), protocol, err);
        }
    }
    return true;
}

/* `value` is NULL if the parameter is missing. */
static bool refuse_value(const json_t *declaration, const json_t *value, const char *protocol,
                         struct error *err)
{
    const char *name = json_text_at(declaration, "name");
    char *wanted = describe_values(declaration);
    char *given = json_to_text(value ? value : json_null());

    if (value) {
        error_set(err, ERROR_INVALID, "bad_param", "the parameter '%s' of %s must be %s, not %.40s",
                  name, protocol, wanted, given);
    } else {
        error_set(err, ERROR_INVALID, "missing_param",
                  "the protocol %s needs the parameter '%s', which is %s", protocol, name, wanted);
    }
    free(given);
    free(wanted);
    return false;
}

static bool fill_one(json_t *filled, const json_t *declaration, const json_t *given,
                     const char *protocol, struct error *err)
{
    const char *name = json_text_at(declaration, "name");
    json_t *value = json_object_get(given, name);

    if (!value || json_is_null(value)) {
        value = json_object_get(declaration, "default");
    }
    if (!value || json_is_null(value)) {
        return !json_is_true(json_object_get(declaration, "required")) ||
               refuse_value(declaration, NULL, protocol, err);
    }
    if (!is_valid(declaration, value)) {
        return refuse_value(declaration, value, protocol, err);
    }
    return json_attach(filled, name,
                       is_type(declaration, "integer")
                           ? json_integer((json_int_t)json_number_value(value))
                           : json_incref(value));
}

json_t *params_fill(const json_t *declarations, const json_t *given, const char *protocol,
                    struct error *err)
{
    json_t *filled = json_object();
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(declarations); i++) {
        ok = fill_one(filled, json_array_get(declarations, i), given, protocol, err);
    }
    return json_keep_if(ok, filled);
}
