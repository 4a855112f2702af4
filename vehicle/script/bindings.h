/* What the Lua API's functions share: the modules that a protocol may reach, and the state of the
 * running protocol. The lua_*.c files and protocol.c write this state, and nothing else does.
 *
 * The API's functions are the guards, because a script has no other way to reach the aircraft.
 * lua/api/protocols.lua describes the same functions to editors. */
#pragma once

#include <jansson.h>

#include "core/script/values.h"
#include "vehicle/manual/manual.h"
#include "vehicle/manual/outputs.h"
#include "vehicle/radio/outbox.h"
#include "vehicle/radio/result_queue.h"
#include "vehicle/script/sensor_drivers.h"
#include "vehicle/sensors/sensor_port.h"

/* What the running protocol has reported. See reports.h. */
struct run_reports {
    uint32_t reading_count;
    uint32_t shot_count;
    struct mesh_reading first;
    bool holds_first;   /* it is not queued yet, because it may turn out to be the only reading */
    bool is_tilt_spent; /* the greatest tilt has been reported, and starts again after this slice */
    bool lacks_room;    /* the latest report was refused for that */
};

struct run_camera {
    bool has_shot;   /* the protocol has asked for a picture */
    bool has_failed; /* its latest call failed by the aircraft's fault */
};

/* The work that the camera's pictures belong to. It outlasts its protocol for as long as a picture
 * is on its way. */
struct shot_owner {
    int64_t mission_id; /* 0 while pictures belong to nothing */
    int64_t point_id;
};

/* Zeroed while no protocol is running. */
struct protocol_run {
    const char *name; /* of the script, without ".lua" */
    json_t *bundle;   /* the script and everything that it requires */
    json_t *params;   /* an object */
    struct cleared_flight flight;
    bool has_reached_space; /* the vehicle has been where the order's work is */
    bool reports_en_route;  /* readings may come from outside the space */
    bool is_swarm_order;    /* the vehicle chose the point itself */
    enum vehicle_mode mode; /* what the vehicle reports that it is doing */
    int64_t sleep_until_ms;
    bool awaits_input;             /* it is in manual.next_event */
    struct sensor_drivers drivers; /* loaded when the script first uses a sensor */
    bool has_taken_line;           /* from vehicle.instrument_line */
    const char *tested_magnitude;  /* in a preflight check, this stands in for the main magnitude */
    double tilt_deg;               /* the greatest tilt while measuring */
    struct run_reports reports;
    struct run_camera camera;
};

/* The outcome of the sensor test in a preflight check. */
struct sensor_check {
    bool works;
    char finding[320]; /* the reading or the error; empty until there is either */
};

struct bindings {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    struct autopilot *autopilot;
    struct separation *separation;
    const struct envelope *envelope;
    struct outbox *outbox;
    struct result_queue *results;
    struct sensor_port *sensor_ports; /* one for each of the config's sensors */
    struct manual *manual;
    struct manual_input *input;
    struct manual_outputs *outputs;

    struct protocol_run run;
    struct guided_path path; /* the running protocol's latest */
    struct shot_owner shot_owner;
    struct sensor_check sensor_check;
};

/* Defines a global table of functions, each of which can call bindings_of. */
void bindings_define(lua_State *lua, const char *name, const luaL_Reg *functions,
                     struct bindings *bindings);
struct bindings *bindings_of(lua_State *lua);

/* Raises `refusal` as a Lua error, unless it is NULL. */
void bindings_raise_if(lua_State *lua, const char *refusal);
