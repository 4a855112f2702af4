/* Runs one protocol script at a time, in short slices. Each order gets the newest copy of the
 * script. orders/orders.h decides when a protocol starts and stops. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/script/bindings.h"
#include "vehicle/script/sync/flown_scripts.h"

struct protocol {
    struct protocol_fallback *fallback;
    struct flown_scripts *flown;

    struct bindings bindings;
    struct script_host *host; /* NULL while no protocol is running */
    lua_State *thread;
    json_t *choice; /* the version of the scripts that the fallback chose */
    int64_t started_ms;
    int64_t deadline_ms;

    /* Work that is interrupted starts again with the same scripts, even if newer ones have come. */
    json_t *work_choice;
    uint32_t work_order_id;
    int64_t work_point_id;
};

enum protocol_outcome {
    PROTOCOL_CONTINUES, /* also returned while no protocol is running */
    PROTOCOL_FINISHED,
    PROTOCOL_FAILED,
};

/* `bindings` names the modules that scripts may reach. Its other fields must be zero. */
void protocol_init(struct protocol *protocol, struct protocol_fallback *fallback,
                   struct flown_scripts *flown, const struct bindings *bindings);
void protocol_release(struct protocol *protocol);

/* Loads the script for the flight's order. No protocol may be running. After a failure the caller
 * must call protocol_stop, as it must after any outcome but PROTOCOL_CONTINUES. */
bool protocol_start(struct protocol *protocol, const struct cleared_flight *flight,
                    bool is_swarm_order, struct error *err);

/* Resumes the script, unless it is still waiting. The protocol fails if the script raises an error,
 * takes too long, or ends without having carried out its order. */
enum protocol_outcome protocol_step(struct protocol *protocol, struct error *err);

/* Blames a failure on the script, unless the autopilot refused or ignored a request, or there was
 * no room for a report. Returns true if the protocol's next order will run another version of the
 * script. Call before protocol_stop. */
bool protocol_blame_script(struct protocol *protocol);

/* Also clears the separation's goal and cancels any request. The autopilot carries on with whatever
 * it has already accepted. It is safe to call this while no protocol is running. */
void protocol_stop(struct protocol *protocol);

/* In a preflight check, these run check.lua in place of any order. They put its reading or its
 * error in bindings.sensor_check. */
void protocol_start_sensor_check(struct protocol *protocol, const char *magnitude);
void protocol_step_sensor_check(struct protocol *protocol);

bool protocol_is_running(const struct protocol *protocol);

/* The line that the protocol's own file has got to, even while a library runs; 0 if there is none.
 * After a failure, call it before protocol_stop. */
int protocol_line(const struct protocol *protocol);

/* Whether the script has uploaded and rewound a mission, so that the autopilot's mission is its
 * own. */
bool protocol_owns_mission(const struct protocol *protocol);

/* Whether the autopilot would carry on with a flight of the protocol's, if that ended now. */
bool protocol_is_under_way(const struct protocol *protocol);

/* Whether the protocol has sent the vehicle to a height in its space that is below it. */
bool protocol_is_descending_in_space(const struct protocol *protocol);

/* Whether the order has a result, from before the protocol started or because its work is done. */
bool protocol_has_result(const struct protocol *protocol);

/* What the script says that it is doing; MODE_WAITING while no protocol is running. */
enum vehicle_mode protocol_mode(const struct protocol *protocol);
