#include "core/protocol/description.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/protocol/child.h"
#include "core/protocol/params.h"
#include "core/script/bundle.h"
#include "core/script/json_values.h"

#define TABLE_KEY "bandada.description"

enum { MAX_SUMMARY_BYTES = 500, WIDEST_SPACING_M = 10000 };

static const double FINEST_SPACING_M = 0.5;

static const struct script_limits LIMITS = {
    .instructions = 5000000,
    .memory_bytes = 16 << 20,
    .processor_ms = 300,
};

struct description {
    const json_t *bundle;
    const char *name;
    struct script_host *host;
    json_t *table; /* with null in place of each function; NULL for a bare function */
};

/* The work of reading one field, which may be a function. */
struct field_call {
    const char *key;
    const json_t *params;
    const struct description_item *item; /* may be NULL */
    json_t *value;
    bool is_refused; /* the function returned nil and a reason */
    char reason[200];
};

static bool is_measure(const struct description *description)
{
    return strcmp(description->name, WORK_DEFAULT_PROTOCOL) == 0;
}

/* Puts the file's name before the message, unless Lua has. */
static bool blame_file(const struct description *description, struct error *err)
{
    const struct error cause = *err;

    if (strcmp(cause.code, "bad_param") == 0) {
        return false; /* the request is at fault */
    }
    if (strstr(cause.message, ".lua:")) {
        return FAIL(err, ERROR_INVALID, "bad_protocol", "%s", cause.message);
    }
    return FAIL(err, ERROR_INVALID, "bad_protocol", "%s.lua: %s", description->name, cause.message);
}

static void load_file(lua_State *lua, void *context)
{
    struct description *description = context;

    bundle_offer_require(lua, description->bundle);
    bundle_run(lua, description->bundle, SCRIPT_PROTOCOLS, description->name);
    if (lua_isfunction(lua, -1)) {
        return;
    }
    if (!lua_istable(lua, -1) || lua_getfield(lua, -1, "fly") != LUA_TFUNCTION) {
        luaL_error(lua, "the file must return a function, or a table whose `fly` is a function");
    }
    lua_pop(lua, 1);
    description->table = script_to_json(lua, -1, "the description");
    lua_setfield(lua, LUA_REGISTRYINDEX, TABLE_KEY);
}

static bool check_work(const json_t *work, struct error *err)
{
    bool ok = json_array_size(work) > 0;

    for (size_t i = 0; ok && i < json_array_size(work); i++) {
        const char *kind = json_string_value(json_array_get(work, i));
        ok = kind && text_is_listed(kind, "points paths areas");
    }
    return ok || FAIL(err, ERROR_INVALID, "bad_field",
                      "work must be a list of \"points\", \"paths\" or \"areas\"");
}

/* Lua's empty table has become an empty list. */
static bool is_empty(const json_t *value)
{
    return !value || json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0);
}

static bool check_is_table(const json_t *value, const char *key, struct error *err)
{
    return json_is_object(value) ||
           FAIL(err, ERROR_INVALID, "bad_field", "%s must be a table with named fields", key);
}

static bool read_needs(json_t *value, struct protocol_needs *needs, struct error *err)
{
    *needs = (struct protocol_needs){ 0 };
    return is_empty(value) ||
           (check_is_table(value, "needs", err) && needs_from_json(value, needs, err));
}

static bool read_space(json_t *value, struct work_space *space, struct error *err)
{
    const struct field fields[] = {
        { "radius", .real = &space->radius_m, .max = WORK_MAX_RADIUS_M },
        { "low", .real = &space->low_m, .min = 1, .max = WORK_MAX_HEIGHT_M },
        { "high", .real = &space->high_m, .min = 1, .max = WORK_MAX_HEIGHT_M },
    };

    *space = (struct work_space){ 0 };
    return is_empty(value) ||
           (check_is_table(value, "space", err) &&
            fields_read(value, "space", fields, COUNT_OF(fields), err) &&
            (!space->high_m || space->low_m <= space->high_m ||
             FAIL(err, ERROR_INVALID, "bad_field",
                  "the space's low (%g m) is above its high (%g m)", space->low_m, space->high_m)));
}

/* A field that is a function is checked when it is called. */
static bool check_table(struct description *description, struct error *err)
{
    json_t *table = description->table;
    const char *summary;
    double number;
    json_t *work = NULL;
    json_t *needs = NULL;
    json_t *space = NULL;
    json_t *other;
    const struct field fields[] = {
        { "summary", .text = &summary, .limit = MAX_SUMMARY_BYTES },
        { "work", .json = &work },
        { "needs", .json = &needs },
        { "params", .json = &other },
        { "seconds", .real = &number, .max = WORK_MAX_SECONDS },
        { "space", .json = &space },
        { "height", .real = &number, .max = WORK_MAX_HEIGHT_M },
        { "spacing", .real = &number, .min = FINEST_SPACING_M, .max = WIDEST_SPACING_M },
        { "fly", .json = &other },
    };

    if (!json_object_get(table, "params")) {
        json_attach(table, "params", json_array());
    }
    if (!json_object_get(table, "work")) {
        json_attach(table, "work", json_pack("[s]", "points"));
    }
    return fields_read(table, "protocol", fields, COUNT_OF(fields), err) && check_work(work, err) &&
           read_needs(needs, &(struct protocol_needs){ 0 }, err) &&
           read_space(space, &(struct work_space){ 0 }, err) &&
           params_check_declarations(json_object_get(table, "params"), err) &&
           (!description_works_on(description, "areas") || json_object_get(table, "spacing") ||
            FAIL(err, ERROR_INVALID, "missing_field",
                 "a protocol that works on areas needs spacing, the metres between its lines"));
}

static void explain_missing_api(struct error *err)
{
    const struct error cause = *err;

    if (strstr(cause.message, "(global 'vehicle')") ||
        strstr(cause.message, "(global 'autopilot')") ||
        strstr(cause.message, "(global 'camera')")) {
        error_set(err, cause.kind, cause.code,
                  "%s; the ground reads this file too, so use the vehicle only while flying",
                  cause.message);
    }
}

struct description *description_open(const json_t *bundle, const char *name, struct error *err)
{
    struct description *description = memory_new(1, sizeof *description);

    *description = (struct description){ bundle, name, .host = script_host_new(LIMITS, 0) };
    if (!script_run(description->host, load_file, description, err)) {
        /* measure.lua may use the vehicle as it loads. If the file is broken instead, the vehicles
         * fall back to a version that works. */
        if (is_measure(description)) {
            return description;
        }
        explain_missing_api(err);
    } else if (!description->table || check_table(description, err)) {
        return description;
    }
    blame_file(description, err);
    script_host_free(description->host);
    json_decref(description->table);
    free(description);
    return NULL;
}

bool description_works_on(const struct description *description, const char *kind)
{
    const json_t *work = json_object_get(description->table, "work");

    for (size_t i = 0; i < json_array_size(work); i++) {
        if (strcmp(json_string_value(json_array_get(work, i)), kind) == 0) {
            return true;
        }
    }
    return !work && strcmp(kind, "points") == 0;
}

const json_t *description_params(const struct description *description)
{
    return json_object_get(description->table, "params");
}

static void call_field(lua_State *lua, void *context)
{
    struct field_call *call = context;

    lua_getfield(lua, LUA_REGISTRYINDEX, TABLE_KEY);
    lua_getfield(lua, -1, call->key);
    script_push_json(lua, call->params);
    if (call->item) {
        lua_newtable(lua);
        script_set_number(lua, "dwell", call->item->dwell_s);
        script_set_number(lua, "height", call->item->height_m);
        script_set_number(lua, "length", call->item->length_m);
        script_set_integer(lua, "legs", (lua_Integer)call->item->leg_count);
    }
    lua_call(lua, call->item ? 2 : 1, 2);
    if (lua_isnil(lua, -2) && lua_type(lua, -1) == LUA_TSTRING) {
        call->is_refused = true;
        text_copy(call->reason, sizeof call->reason, lua_tostring(lua, -1));
        return;
    }
    lua_pop(lua, 1);
    call->value = script_to_json(lua, -1, call->key);
}

/* Sets the call's value to a new reference, or to NULL if the description has no such field. */
static bool evaluate(struct description *description, struct field_call *call, struct error *err)
{
    json_t *value = json_object_get(description->table, call->key);

    if (!json_is_null(value)) {
        call->value = json_incref(value);
        return true;
    }
    return script_run(description->host, call_field, call, err) &&
           (!call->is_refused || FAIL(err, ERROR_INVALID, "bad_param", "the parameters of %s: %s",
                                      description->name, call->reason));
}

/* The field's value stays as it is if the description gives no number. */
static bool evaluate_number(struct description *description, const json_t *params,
                            const struct description_item *item, const struct field *field,
                            struct error *err)
{
    struct field_call call = { field->key, params, .item = item };

    if (!evaluate(description, &call, err)) {
        return blame_file(description, err);
    }
    json_t *object = json_pack("{s:o?}", field->key, call.value);
    bool ok = fields_read(object, "protocol", field, 1, err) || blame_file(description, err);
    json_decref(object);
    return ok;
}

static bool evaluate_needs(struct description *description, const json_t *params,
                           struct protocol_needs *needs, struct error *err)
{
    struct field_call call = { "needs", .params = params };
    bool ok = evaluate(description, &call, err) && read_needs(call.value, needs, err);

    needs->sensor |= ok && (needs->magnitude_count > 0 || (!call.value && is_measure(description)));
    json_decref(call.value);
    return ok;
}

bool description_terms(struct description *description, const json_t *params,
                       struct description_terms *terms, struct error *err)
{
    const struct field height = { "height", .real = &terms->height_m, .max = WORK_MAX_HEIGHT_M };
    struct field_call space = { "space", .params = params };

    *terms = (struct description_terms){ .height_m = NAN };
    bool ok = (evaluate_needs(description, params, &terms->needs, err) &&
               evaluate(description, &space, err) && read_space(space.value, &terms->space, err)) ||
              blame_file(description, err);
    json_decref(space.value);
    return ok && evaluate_number(description, params, NULL, &height, err);
}

bool description_seconds(struct description *description, const json_t *params,
                         const struct description_item *item, double *seconds, struct error *err)
{
    const struct field field = { "seconds", .real = seconds, .max = 1e9 };

    *seconds = NAN;
    return evaluate_number(description, params, item, &field, err);
}

bool description_spacing(struct description *description, const json_t *params,
                         const struct description_item *item, double *spacing_m, struct error *err)
{
    const struct field field = { "spacing", .real = spacing_m, .min = FINEST_SPACING_M,
                                 .max = WIDEST_SPACING_M };

    *spacing_m = NAN;
    return evaluate_number(description, params, item, &field, err) &&
           (!isnan(*spacing_m) || FAIL(err, ERROR_INVALID, "bad_protocol",
                                       "%s.lua: spacing gave no number", description->name));
}

/* Needs that depend on the parameters are given for the defaults, and as none if that fails. */
static json_t *describe_needs(struct description *description)
{
    struct protocol_needs needs = { 0 };
    struct error ignored;
    json_t *defaults =
        params_fill(description_params(description), NULL, description->name, &ignored);

    if (!evaluate_needs(description, defaults, &needs, &ignored)) {
        needs = (struct protocol_needs){ 0 };
    }
    json_decref(defaults);
    return needs_to_json(&needs);
}

static json_t *describe_in_child(const void *context, struct error *err)
{
    const struct description *wanted = context;
    struct description *description = description_open(wanted->bundle, wanted->name, err);

    if (!description) {
        return NULL;
    }
    const json_t *table = description->table;
    return json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:b}", "name", description->name, "summary",
        json_text_at(table, "summary"), "work",
        table ? json_incref(json_object_get(table, "work")) : json_pack("[s]", "points"), "needs",
        describe_needs(description), "params",
        table ? json_incref(json_object_get(table, "params")) : json_array(), "anyParams", !table);
}

json_t *protocol_describe(const json_t *bundle, const char *name, struct error *err)
{
    const struct description wanted = { bundle, .name = name };

    return child_call(describe_in_child, &wanted, "reading the protocol", err);
}
