#include "ground/assign/policy/lua_field.h"

#include "core/script/json_values.h"
#include "ground/assign/policy/lua_input.h"

/* An estimate is made outside the policy's own budget, so a call is priced to allow a few dozen. */
enum { INSTRUCTIONS_PER_ESTIMATE = 5000000, FURTHEST_AHEAD_S = 300 };

/* Sets `points` and `by_id` in the table on top of the stack. */
static void set_points(lua_State *lua, const struct plan_field *field, const json_t *estimate)
{
    const json_t *values = json_object_get(estimate, "values");
    const json_t *deviations = json_object_get(estimate, "sds");
    lua_Integer count = 0;

    lua_newtable(lua);
    lua_newtable(lua);
    for (size_t i = 0; i < field->count; i++) {
        const json_t *value = json_array_get(values, i);
        const json_t *deviation = json_array_get(deviations, i);
        if (!json_is_number(value) || !json_is_number(deviation)) {
            continue;
        }
        lua_createtable(lua, 0, 6);
        script_set_integer(lua, "id", field->ids[i]);
        script_set_integer(lua, "pointId", field->ids[i]);
        script_set_place(lua, field->places[i]);
        script_set_number(lua, "value", json_number_value(value));
        script_set_number(lua, "sd", json_number_value(deviation));
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -4, ++count);
        lua_rawseti(lua, -2, field->ids[i]);
    }
    lua_setfield(lua, -3, "by_id");
    lua_setfield(lua, -2, "points");
}

/* A failure is not raised, because a policy should keep the fleet flying without an estimate. */
int lua_field_estimate(lua_State *lua)
{
    const struct plan_request *request = lua_input_request(lua);
    const char *magnitude = luaL_optstring(lua, 1, request->watch);
    double ahead_s = luaL_optnumber(lua, 2, 0);
    struct error err;

    luaL_argcheck(lua, magnitude, 1, "name a magnitude, since this mission is not a watch");
    luaL_argcheck(lua, ahead_s >= 0 && ahead_s <= FURTHEST_AHEAD_S, 2, "from 0 to 300 seconds");
    script_charge(lua, INSTRUCTIONS_PER_ESTIMATE);

    const struct plan_field *field = &request->field;
    json_t *estimate = field->source.estimate(field->source.context, magnitude, ahead_s,
                                              field->places, field->count, &err);
    int64_t made_ms = json_integer_at(estimate, "time");

    lua_newtable(lua);
    script_set_number(lua, "time", (double)(made_ms ? made_ms : request->time_ms) / 1000);
    script_set_number(lua, "ahead", ahead_s);
    script_set_text(lua, "magnitude", magnitude);
    script_set_text(lua, "unit", json_string_value(json_object_get(estimate, "unit")));
    script_set_boolean(lua, "stale", !json_is_false(json_object_get(estimate, "stale")));
    script_set_text(lua, "error", estimate ? NULL : err.message);
    script_push_json(lua, json_object_get(estimate, "motion"));
    lua_setfield(lua, -2, "motion");
    set_points(lua, field, estimate);
    json_decref(estimate);
    return 1;
}
