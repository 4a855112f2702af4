#include "vehicle/script/lua_sensors.h"

#include <math.h>
#include <string.h>

#include "core/sky/clouds.h"

/* A read ends by itself long before this, unless the system hangs on the device. */
enum { REGISTERS_DEADLINE_MS = 60000 };

static struct sensor_drivers *drivers_of(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);

    sensor_drivers_load(lua, &bindings->run.drivers, &bindings->config->sensors,
                        bindings->run.bundle);
    return &bindings->run.drivers;
}

static void raise_first_problem(lua_State *lua, size_t sensor_count)
{
    const struct sensor_drivers *drivers = drivers_of(lua);

    for (size_t i = 0; i < sensor_count; i++) {
        if (*drivers->problems[i]) {
            lua_pushstring(lua, drivers->problems[i]);
            lua_error(lua);
        }
    }
}

/* A NULL name is the main magnitude. Only a sensor that may have the magnitude can raise its
 * driver's problem, so that one broken driver does not stop the work of the others. */
static size_t check_magnitude(lua_State *lua, const char *name)
{
    const struct equipment *equipment = &drivers_of(lua)->equipment;
    const struct equipment_magnitude *found = name ? equipment_find(equipment, name) : NULL;

    if (found) {
        return (size_t)(found - equipment->magnitudes);
    }
    raise_first_problem(lua, name ? equipment->sensor_count : 1);
    if (name) {
        luaL_error(lua, "this vehicle has no sensor for %s", name);
    }
    if (equipment->magnitude_count == 0) {
        luaL_error(lua, "this vehicle has no sensor: see --sensor");
    }
    return 0;
}

static void push_description(lua_State *lua, size_t index)
{
    const struct equipment_magnitude *magnitude = &drivers_of(lua)->equipment.magnitudes[index];

    lua_newtable(lua);
    script_set_text(lua, "magnitude", magnitude->name);
    script_set_text(lua, "unit", magnitude->unit);
}

static int finish_reading(lua_State *lua, int status, lua_KContext index)
{
    struct sensor_drivers *drivers = drivers_of(lua);
    const struct equipment_magnitude *magnitude = &drivers->equipment.magnitudes[index];
    const struct calibration *calibration = &drivers->calibrations[index];
    int is_number;
    double value = lua_tonumberx(lua, -1, &is_number);

    drivers->running = NULL;
    if (status != LUA_OK && status != LUA_YIELD) {
        if (drivers->equipment.magnitude_count > 1 && lua_isstring(lua, -1)) {
            lua_pushfstring(lua, "%s: %s", magnitude->name, lua_tostring(lua, -1));
        }
        return lua_error(lua);
    }
    if (!is_number || !isfinite(value)) {
        return luaL_error(lua, "the driver's reading of %s is not a number", magnitude->name);
    }
    lua_pushnumber(lua, value * calibration->gain + calibration->offset);
    return 1;
}

/* Its second upvalue is the magnitude's index. It passes its arguments on to the driver. */
static int read_magnitude(lua_State *lua)
{
    struct sensor_drivers *drivers = drivers_of(lua);
    lua_KContext index = (lua_KContext)lua_tointeger(lua, lua_upvalueindex(2));
    int argument_count = lua_gettop(lua);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, drivers->tables[index]);
    lua_getfield(lua, -1, "read");
    lua_insert(lua, 1);
    lua_pop(lua, 1);
    drivers->running =
        &bindings_of(lua)->config->sensors.items[drivers->equipment.magnitudes[index].sensor];
    return finish_reading(lua, lua_pcallk(lua, argument_count, 1, 0, index, finish_reading), index);
}

static void push_reader(lua_State *lua, size_t index)
{
    lua_pushlightuserdata(lua, bindings_of(lua));
    lua_pushinteger(lua, (lua_Integer)index);
    lua_pushcclosure(lua, read_magnitude, 2);
}

static int vehicle_sensor(lua_State *lua)
{
    size_t index =
        check_magnitude(lua, luaL_optstring(lua, 1, bindings_of(lua)->run.tested_magnitude));

    push_description(lua, index);
    push_reader(lua, index);
    lua_setfield(lua, -2, "read");

    /* Any other fields of the driver's table show through. */
    lua_newtable(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, drivers_of(lua)->tables[index]);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    return 1;
}

static int vehicle_magnitudes(lua_State *lua)
{
    const struct equipment *equipment = &drivers_of(lua)->equipment;

    raise_first_problem(lua, equipment->sensor_count);
    lua_newtable(lua);
    for (size_t i = 0; i < equipment->magnitude_count; i++) {
        push_description(lua, i);
        script_set_text(lua, "sensor", equipment->sensors[equipment->magnitudes[i].sensor]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

/* The stack of vehicle.read: its argument, the indexes of the magnitudes, and the readings. */
enum { WANTED = 1, INDEXES, READINGS };

static size_t index_at(lua_State *lua, lua_Integer position)
{
    lua_rawgeti(lua, INDEXES, position);

    size_t index = (size_t)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return index;
}

/* The vehicle may move on while the next instrument is awaited. Where it may not report, the
 * reason takes the stamp's place, so that the reading cannot be reported as another place's. */
static void add_stamp(lua_State *lua)
{
    int reading = lua_gettop(lua);

    if (lua_getglobal(lua, "vehicle") == LUA_TTABLE) {
        lua_getfield(lua, -1, "stamp");
        lua_pcall(lua, 0, 1, 0);
        lua_setfield(lua, reading, "stamp");
    }
    lua_settop(lua, reading);
}

/* Unless `position` is 0, the value for that position is on top of the stack. */
static int continue_reading(lua_State *lua, int status, lua_KContext position)
{
    (void)status;
    for (;;) {
        if (position > 0) {
            push_description(lua, index_at(lua, position));
            lua_insert(lua, -2);
            lua_setfield(lua, -2, "value");
            add_stamp(lua);
            lua_rawseti(lua, READINGS, position);
        }
        if (++position > luaL_len(lua, INDEXES)) {
            return 1;
        }
        push_reader(lua, index_at(lua, position));
        lua_callk(lua, 0, 1, position, continue_reading);
    }
}

static void want(lua_State *lua, size_t index)
{
    lua_pushinteger(lua, (lua_Integer)index);
    lua_rawseti(lua, INDEXES, luaL_len(lua, INDEXES) + 1);
}

static int vehicle_read(lua_State *lua)
{
    const struct equipment *equipment = &drivers_of(lua)->equipment;

    lua_settop(lua, WANTED);
    lua_newtable(lua);
    if (lua_isnil(lua, WANTED)) {
        raise_first_problem(lua, equipment->sensor_count);
        for (size_t i = check_magnitude(lua, NULL); i < equipment->magnitude_count; i++) {
            want(lua, i);
        }
    } else if (lua_istable(lua, WANTED)) {
        for (lua_Integer i = 1; lua_rawgeti(lua, WANTED, i) != LUA_TNIL; i++) {
            luaL_argcheck(lua, lua_type(lua, -1) == LUA_TSTRING, 1, "a list of magnitudes' names");
            want(lua, check_magnitude(lua, lua_tostring(lua, -1)));
            lua_pop(lua, 1);
        }
    } else {
        want(lua, check_magnitude(lua, luaL_checkstring(lua, WANTED)));
    }
    lua_settop(lua, INDEXES);
    lua_newtable(lua);
    return continue_reading(lua, LUA_OK, 0);
}

/* The sensor whose driver is running, or else the first. */
static size_t present_sensor(const struct bindings *bindings)
{
    const struct sensor_config *running = bindings->run.drivers.running;

    return running ? (size_t)(running - bindings->config->sensors.items) : 0;
}

static int vehicle_instrument_line(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    struct sensor_port *port = &bindings->sensor_ports[present_sensor(bindings)];

    bindings->run.has_taken_line = true;
    lua_pushstring(lua, sensor_port_take_line(port, bindings->clock->now_ms));
    return 1;
}

struct calibration lua_sensors_pending_calibration(const struct bindings *bindings)
{
    const struct sensor_configs *sensors = &bindings->config->sensors;

    return bindings->run.has_taken_line && !bindings->run.drivers.is_loaded && sensors->count > 0
               ? sensors->items[0].calibration
               : (struct calibration){ .gain = 1 };
}

static int vehicle_instrument_lines(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);
    size_t index = present_sensor(bindings);
    const struct sensor_config *sensor = &bindings->config->sensors.items[index];
    const struct sensor_line *line;

    if (!sensor->port || sensor->bus.read) {
        return luaL_error(lua, "the sensor needs a port such as serial:/dev/ttyUSB1:9600");
    }
    lua_newtable(lua);
    for (size_t i = 0; (line = sensor_port_line(&bindings->sensor_ports[index], i)); i++) {
        lua_newtable(lua);
        script_set_text(lua, "text", line->text);
        script_set_number(lua, "age", (double)(bindings->clock->now_ms - line->heard_ms) / 1000);
        script_set_integer(lua, "number", line->number);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int check_integer(lua_State *lua, int argument, int least, int most)
{
    lua_Integer value = luaL_checkinteger(lua, argument);

    if (value < least || value > most) {
        luaL_argerror(lua, argument, lua_pushfstring(lua, "from %d to %d", least, most));
    }
    return (int)value;
}

/* The stack of vehicle.instrument_registers. */
enum { ADDRESS = 1, KIND, FIRST, COUNT, DEADLINE };

static struct register_request check_request(lua_State *lua)
{
    static const char *const kinds[] = { "holding", "input", NULL };
    struct register_request request = { .address = check_integer(lua, ADDRESS, 1, 247) };

    request.is_input = luaL_checkoption(lua, KIND, NULL, kinds) == 1;
    request.count = check_integer(lua, COUNT, 1, REGISTERS_MAX_COUNT);
    request.first = check_integer(lua, FIRST, 0, UINT16_MAX + 1 - request.count);
    return request;
}

/* A read that an earlier protocol left running is waited for, and its values are not used. */
static int await_registers(lua_State *lua, int status, lua_KContext has_asked)
{
    const struct bindings *bindings = bindings_of(lua);
    size_t index = present_sensor(bindings);
    struct sensor_port *port = &bindings->sensor_ports[index];
    const struct register_read *read = &port->registers;

    (void)status;
    if (!has_asked && !read->is_running) {
        const struct register_request request = check_request(lua);
        sensor_port_ask(port, &bindings->config->sensors.items[index].bus, &request);
        has_asked = true;
    }
    if (read->is_running) {
        return bindings->clock->now_ms < lua_tointeger(lua, DEADLINE)
                   ? lua_yieldk(lua, 0, has_asked, await_registers)
                   : luaL_error(lua, "the Modbus port is stuck");
    }
    if (!read->ok) {
        lua_pushstring(lua, read->failure.message);
        return lua_error(lua);
    }
    lua_newtable(lua);
    for (int i = 0; i < read->request.count; i++) {
        lua_pushinteger(lua, read->values[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int vehicle_instrument_registers(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);

    check_request(lua);
    if (!bindings->config->sensors.items[present_sensor(bindings)].bus.read) {
        return luaL_error(lua, "the sensor needs a port such as modbus:/dev/ttyUSB1:19200:8E1");
    }
    if (!lua_isyieldable(lua)) {
        return luaL_error(lua, "a driver cannot read registers while it is being loaded");
    }
    lua_settop(lua, COUNT);
    lua_pushinteger(lua, bindings->clock->now_ms + REGISTERS_DEADLINE_MS);
    return await_registers(lua, LUA_OK, false);
}

static int simulator_irradiance(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);

    lua_pushnumber(lua, sky_value(&bindings->config->sky, bindings->autopilot->state.place,
                                  vehicle_clock_fleet_ms(bindings->clock)));
    return 1;
}

static int simulator_sky_magnitude(lua_State *lua)
{
    const struct sky *sky = &bindings_of(lua)->config->sky;

    lua_pushstring(lua, sky_magnitude(sky));
    lua_pushstring(lua, sky_unit(sky));
    return 2;
}

static int simulator_temperature(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);
    struct mesh_position position = autopilot_position(bindings->autopilot);

    lua_pushnumber(lua, clouds_temperature_c(bindings->config->sky.seed, position.point,
                                             position.height_m,
                                             vehicle_clock_fleet_ms(bindings->clock)));
    return 1;
}

static const luaL_Reg VEHICLE_API[] = {
    { "read", vehicle_read },
    { "magnitudes", vehicle_magnitudes },
    { "sensor", vehicle_sensor },
    { "instrument_line", vehicle_instrument_line },
    { "instrument_lines", vehicle_instrument_lines },
    { "instrument_registers", vehicle_instrument_registers },
    { NULL, NULL },
};

static const luaL_Reg SIMULATOR_API[] = {
    { "irradiance", simulator_irradiance },
    { "sky_magnitude", simulator_sky_magnitude },
    { "temperature", simulator_temperature },
    { NULL, NULL },
};

void lua_sensors_open(lua_State *lua, struct bindings *bindings)
{
    lua_getglobal(lua, "vehicle");
    lua_pushlightuserdata(lua, bindings);
    luaL_setfuncs(lua, VEHICLE_API, 1);
    lua_pop(lua, 1);
    bindings_define(lua, "simulator", SIMULATOR_API, bindings);
}
