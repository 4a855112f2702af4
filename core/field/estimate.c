#include "core/field/estimate.h"

#include <stdarg.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/field/matrix.h"
#include "core/field/matrix_algebra.h"
#include "core/field/matrix_cells.h"
#include "core/field/matrix_points.h"
#include "core/script/bundle.h"
#include "core/script/limits.h"

struct model_call {
    const char *model;
    const json_t *bundle;
    const struct field_readings *readings;
    const struct field_query *query;
    struct geo_point origin;
    int line; /* where the model's function begins */
    struct field_estimate *estimate;
};

static size_t count_targets(const struct field_query *query)
{
    return query->ahead_count * query->place_count;
}

static void offer_matrices(lua_State *lua)
{
    matrix_open(lua);
    luaL_setfuncs(lua, MATRIX_CELL_OPERATORS, 0);
    lua_pop(lua, 1);
    luaL_setfuncs(lua, MATRIX_CELL_FUNCTIONS, 0);
    luaL_setfuncs(lua, MATRIX_ALGEBRA_FUNCTIONS, 0);
    luaL_setfuncs(lua, MATRIX_POINT_FUNCTIONS, 0);
    lua_setglobal(lua, "matrix");
}

/* Adds a column to the table on top of the stack, and returns its cells. */
static double *add_column(lua_State *lua, const char *key, size_t count)
{
    double *cells = matrix_push(lua, count, 1)->cells;

    lua_setfield(lua, -2, key);
    return cells;
}

static void push_readings(lua_State *lua, const struct model_call *call)
{
    size_t count = call->readings->count;

    lua_newtable(lua);
    double *times = add_column(lua, "time", count);
    double *easts = add_column(lua, "east", count);
    double *norths = add_column(lua, "north", count);
    double *heights = add_column(lua, "height", count);
    double *tilts = add_column(lua, "tilt", count);
    double *values = add_column(lua, "value", count);
    double *sensors = add_column(lua, "sensor", count);
    for (size_t i = 0; i < count; i++) {
        const struct field_reading *reading = &call->readings->items[i];
        struct geo_offset offset = geo_between(call->origin, reading->place);
        times[i] = (double)(reading->time_ms - call->query->time_ms) / 1000;
        easts[i] = offset.east_m;
        norths[i] = offset.north_m;
        heights[i] = reading->height_m;
        tilts[i] = reading->tilt_deg;
        values[i] = reading->value;
        sensors[i] = (double)reading->sensor_id;
    }
}

static void push_targets(lua_State *lua, const struct model_call *call)
{
    const struct field_query *query = call->query;

    lua_newtable(lua);
    double *times = add_column(lua, "time", count_targets(query));
    double *easts = add_column(lua, "east", count_targets(query));
    double *norths = add_column(lua, "north", count_targets(query));
    for (size_t place = 0; place < query->place_count; place++) {
        struct geo_offset offset = geo_between(call->origin, query->places[place]);
        for (size_t ahead = 0; ahead < query->ahead_count; ahead++) {
            size_t at = ahead * query->place_count + place;
            times[at] = query->aheads_s[ahead];
            easts[at] = offset.east_m;
            norths[at] = offset.north_m;
        }
    }
}

static void push_world(lua_State *lua, const struct model_call *call)
{
    struct geo_offset wind = call->readings->wind;

    lua_newtable(lua);
    script_set_number(lua, "time", (double)call->query->time_ms / 1000);
    script_set_text(lua, "magnitude", call->readings->magnitude);
    script_set_text(lua, "unit", call->readings->unit);
    lua_newtable(lua);
    script_set_place(lua, call->origin);
    lua_setfield(lua, -2, "origin");
    if (isfinite(wind.east_m) && isfinite(wind.north_m)) {
        lua_newtable(lua);
        script_set_number(lua, "east", wind.east_m);
        script_set_number(lua, "north", wind.north_m);
        lua_setfield(lua, -2, "wind");
    }
}

/* Raises a Lua error. The format is that of lua_pushfstring. */
static int refuse(lua_State *lua, const struct model_call *call, const char *format, ...)
{
    va_list arguments;

    lua_pushfstring(lua, "%s.lua:%d: ", call->model, call->line);
    va_start(arguments, format);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    lua_concat(lua, 2);
    return lua_error(lua);
}

/* Returns NAN unless the value is a number, and pops it. */
static double pop_number(lua_State *lua)
{
    double number = lua_type(lua, -1) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;

    lua_pop(lua, 1);
    return number;
}

/* Pushes a field of the result, which must be a list or a matrix, and returns its length. */
static size_t push_list(lua_State *lua, const struct model_call *call, const char *key)
{
    if (lua_getfield(lua, -1, key) == LUA_TTABLE) {
        return lua_rawlen(lua, -1);
    }
    const struct matrix *matrix = matrix_test(lua, -1);
    if (!matrix) {
        refuse(lua, call, "the model's `%s` is a %s value, not a list or a matrix", key,
               luaL_typename(lua, -1));
    }
    return matrix ? matrix_size(matrix) : 0;
}

static void read_column(lua_State *lua, const struct model_call *call, const char *key,
                        double least, double *numbers)
{
    size_t count = push_list(lua, call, key);

    if (count != count_targets(call->query)) {
        refuse(lua, call, "the model gave %I `%s` for %I targets", (lua_Integer)count, key,
               (lua_Integer)count_targets(call->query));
    }
    for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
        lua_geti(lua, -1, i);
        double number = pop_number(lua);
        if (!isfinite(number)) {
            refuse(lua, call, "the model's `%s[%I]` is not a finite number", key, i);
        }
        if (number < least) {
            refuse(lua, call, "the model's `%s[%I]` is negative: %f", key, i, number);
        }
        numbers[i - 1] = number;
    }
    lua_pop(lua, 1);
}

static void read_motion(lua_State *lua, const struct model_call *call)
{
    struct geo_offset motion = { NAN, NAN };

    if (lua_getfield(lua, -1, "motion") == LUA_TTABLE) {
        lua_getfield(lua, -1, "east");
        motion.east_m = pop_number(lua);
        lua_getfield(lua, -1, "north");
        motion.north_m = pop_number(lua);
    }
    if (!lua_isnil(lua, -1) && !(isfinite(motion.east_m) && isfinite(motion.north_m))) {
        refuse(lua, call, "the model's `motion` must be nil, or have finite `east` and `north`");
    }
    call->estimate->motion = motion;
    lua_pop(lua, 1);
}

static void read_prior_deviation(lua_State *lua, const struct model_call *call)
{
    struct field_estimate *estimate = call->estimate;

    if (lua_getfield(lua, -1, "prior_deviation") == LUA_TNIL) {
        lua_pop(lua, 1);
        for (size_t i = 0; i < count_targets(call->query); i++) {
            estimate->prior_deviation = fmax(estimate->prior_deviation, estimate->deviations[i]);
        }
        return;
    }
    estimate->prior_deviation = pop_number(lua);
    if (!isfinite(estimate->prior_deviation) || estimate->prior_deviation < 0) {
        refuse(lua, call, "the model's `prior_deviation` must be a finite number, 0 or more");
    }
}

static const struct field_reading *find_reading_by(const struct field_readings *readings,
                                                   double sensor_id)
{
    for (size_t i = 0; i < readings->count; i++) {
        if ((double)readings->items[i].sensor_id == sensor_id) {
            return &readings->items[i];
        }
    }
    return NULL;
}

static void read_sensors_left_out(lua_State *lua, const struct model_call *call)
{
    struct field_estimate *estimate = call->estimate;
    bool is_given = lua_getfield(lua, -1, "sensors_left_out") != LUA_TNIL;

    lua_pop(lua, 1);
    if (!is_given) {
        return;
    }
    size_t count = push_list(lua, call, "sensors_left_out");
    if (count > call->readings->count) {
        refuse(lua, call, "the model's `sensors_left_out` has more items than there are readings");
    }
    for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
        lua_geti(lua, -1, i);
        const struct field_reading *reading = find_reading_by(call->readings, pop_number(lua));
        if (!reading) {
            refuse(lua, call, "the model's `sensors_left_out[%I]` is not a sensor of the readings",
                   i);
            return;
        }
        estimate->sensors_left_out[estimate->left_out_count++] = reading->sensor_id;
    }
    lua_pop(lua, 1);
}

static void call_model(lua_State *lua, void *context)
{
    struct model_call *call = context;
    lua_Debug function;

    offer_matrices(lua);
    bundle_offer_require(lua, call->bundle);
    bundle_run(lua, call->bundle, SCRIPT_MODELS, call->model);
    if (!lua_isfunction(lua, -1)) {
        luaL_error(lua,
                   "%s.lua: the file must end with `return function(readings, targets, world)`",
                   call->model);
    }
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &function);
    call->line = function.linedefined;

    push_readings(lua, call);
    push_targets(lua, call);
    push_world(lua, call);
    lua_call(lua, 3, 1);
    if (!lua_istable(lua, -1)) {
        refuse(lua, call, "the model returned a %s value, not a table of `values` and `deviations`",
               luaL_typename(lua, -1));
    }
    read_column(lua, call, "values", -INFINITY, call->estimate->values);
    read_column(lua, call, "deviations", 0, call->estimate->deviations);
    read_motion(lua, call);
    read_prior_deviation(lua, call);
    read_sensors_left_out(lua, call);
}

bool field_estimate(const char *model, const json_t *bundle, const struct field_readings *readings,
                    const struct field_query *query, struct field_estimate *estimate,
                    struct error *err)
{
    *estimate = (struct field_estimate){
        .values = memory_new(count_targets(query), sizeof *estimate->values),
        .deviations = memory_new(count_targets(query), sizeof *estimate->deviations),
        .motion = { NAN, NAN },
        .sensors_left_out = memory_new(readings->count, sizeof *estimate->sensors_left_out),
    };
    if (readings->count == 0) {
        return FAIL(err, ERROR_INVALID, "no_readings", "a model needs at least one reading");
    }
    /* An origin that the query does not choose gives a place the same estimate in every query. */
    struct model_call call = {
        .model = model,
        .bundle = bundle,
        .readings = readings,
        .query = query,
        .origin = readings->items[readings->count - 1].place,
        .estimate = estimate,
    };
    struct script_host *host = script_host_new(SERVER_SCRIPT_LIMITS, query->time_ms);
    bool ok = script_run(host, call_model, &call, err);

    script_host_free(host);
    return ok;
}

void field_estimate_release(struct field_estimate *estimate)
{
    free(estimate->values);
    free(estimate->deviations);
    free(estimate->sensors_left_out);
    *estimate = (struct field_estimate){ .motion = { NAN, NAN } };
}
