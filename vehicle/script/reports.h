/* Takes what the running protocol reports, and queues it for the ground. An order whose only
 * reading comes just as its protocol returns has a single measurement, which goes to the outbox.
 * All other results go to the result queue. */
#pragma once

#include "vehicle/script/bindings.h"

/* The time, place and tilt of a reading. Only C makes these, so a script cannot invent a place. */
struct reading_stamp {
    int64_t time_ms;
    struct mesh_position position;
    double tilt_deg;
};

/* Whether the vehicle is near enough to the space of its order for work to report. */
bool reports_is_in_place(const struct bindings *bindings);

/* Raises a Lua error unless the running order may report from where the vehicle is. */
void reports_check_place(lua_State *lua, const struct bindings *bindings);

/* Raises a Lua error unless the position is recent enough for a reading from a moving vehicle. The
 * error has these words if the position is only late. */
#define REPORTS_STALE_PLACE "the autopilot's position is out of date"
void reports_check_moving_place(lua_State *lua, const struct bindings *bindings);

/* Whether this many more readings or shots can be kept until the ground has stored them. */
bool reports_has_room(const struct bindings *bindings, size_t count);

/* The same, but raises a Lua error. The order's failure is then not blamed on the script. */
void reports_check_room(lua_State *lua, struct bindings *bindings, size_t count);

/* The caller checks for room first. The reading's sequence is filled in. A shot goes to the shot
 * owner, and needs an attitude within a full turn. */
void reports_add_reading(struct bindings *bindings, const struct mesh_reading *reading);
void reports_add_shot(struct bindings *bindings, const struct mesh_shot *shot);

/* Call after each slice of the script, unless reports_finish is called. */
void reports_flush(struct bindings *bindings);

/* Tells the ground that the order's work is done. */
void reports_finish(struct bindings *bindings);
