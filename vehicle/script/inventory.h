/* Finds out what the vehicle carries, from its sensors' drivers and its autopilot, and hands out
 * the equipment report for the statuses. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/script/bindings.h"

struct inventory {
    const struct protocol_fallback *fallback;
    const struct bindings *bindings; /* names the modules that a driver may reach */

    json_t *scripts; /* the fallback's set, when it was last looked at */
    json_t *bundle;  /* the drivers that were last run */
    struct equipment equipment;
    char problems[EQUIPMENT_MAX_SENSORS][SENSOR_PROBLEM_BYTES]; /* empty for a sound driver */
    struct equipment_report report;
    bool is_wanted;
    size_t next_offset;
};

void inventory_init(struct inventory *inventory, const struct protocol_fallback *fallback,
                    const struct bindings *bindings);
void inventory_release(struct inventory *inventory);

/* Call it at every step. Notes the autopilot's camera and gimbal, and runs the drivers again if
 * their text has changed. A sensor whose driver has stopped working keeps its magnitudes, because a
 * fallback may still read them. */
void inventory_tend(struct inventory *inventory);

void inventory_hear_beacon(struct inventory *inventory, const struct mesh_beacon *beacon);

/* Adds the report's hash to a status and, if the ground has asked, as much of the text as the slot
 * has room for. Unless it is asked, a flying vehicle sends the hash only when `is_due`. */
void inventory_describe(struct inventory *inventory, const struct mesh_node *node, bool is_due,
                        struct mesh_message *message);
