#include "vehicle/script/inventory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "vehicle/script/lua_sensors.h"
#include "vehicle/script/lua_vehicle.h"

/* Those of a protocol, which loads the same drivers. */
static const struct script_limits LIMITS = { .instructions = 1000000,
                                             .memory_bytes = 4 << 20,
                                             .processor_ms = 250 };

static void load_drivers(lua_State *lua, void *context)
{
    struct bindings *bindings = context;

    bundle_offer_require(lua, bindings->run.bundle);
    lua_vehicle_open(lua, bindings);
    lua_sensors_open(lua, bindings);
    sensor_drivers_load(lua, &bindings->run.drivers, &bindings->config->sensors,
                        bindings->run.bundle);
}

static void copy_magnitudes(struct equipment *to, const struct equipment *from, size_t sensor)
{
    for (size_t i = 0; i < from->magnitude_count; i++) {
        const struct equipment_magnitude *magnitude = &from->magnitudes[i];
        if (magnitude->sensor == sensor && to->magnitude_count < EQUIPMENT_MAX_MAGNITUDES &&
            !equipment_find(to, magnitude->name)) {
            to->magnitudes[to->magnitude_count++] = *magnitude;
        }
    }
}

/* `failure` is NULL unless the whole run has failed. */
static void take_drivers(struct inventory *inventory, const struct sensor_drivers *drivers,
                         const struct error *failure)
{
    const struct sensor_configs *sensors = &inventory->bindings->config->sensors;
    struct equipment found = { .sensor_count = sensors->count,
                               .camera = inventory->equipment.camera };

    for (size_t i = 0; i < sensors->count; i++) {
        char *problem = inventory->problems[i];
        text_copy(problem, SENSOR_PROBLEM_BYTES, failure ? failure->message : drivers->problems[i]);
        text_copy(found.sensors[i], sizeof found.sensors[i], sensors->items[i].name);
        copy_magnitudes(&found, *problem ? &inventory->equipment : &drivers->equipment, i);
        if (*problem && !inventory->bindings->config->is_preflight_check) {
            log_warning("%s", problem);
        }
    }
    inventory->equipment = found;
    inventory->report = equipment_report_write(&found);
}

static void review_drivers(struct inventory *inventory)
{
    json_t *bundle = protocol_fallback_drivers(inventory->fallback);
    bool is_new = !json_equal(bundle, inventory->bundle);
    struct error err;

    json_decref(inventory->scripts);
    inventory->scripts = json_incref(inventory->fallback->current);
    json_decref(inventory->bundle);
    inventory->bundle = bundle;
    if (is_new) {
        struct bindings *bindings = memory_new(1, sizeof *bindings);
        struct script_host *host = script_host_new(LIMITS, 0);
        *bindings = *inventory->bindings;
        bindings->run =
            (struct protocol_run){ .name = "", .bundle = bundle, .flight.order.kind = ORDER_WAIT };

        bool ok = script_run(host, load_drivers, bindings, &err);
        take_drivers(inventory, &bindings->run.drivers, ok ? NULL : &err);
        script_host_free(host);
        free(bindings);
    }
}

void inventory_init(struct inventory *inventory, const struct protocol_fallback *fallback,
                    const struct bindings *bindings)
{
    *inventory = (struct inventory){ fallback, bindings, .equipment.camera.is_searching = true };
    review_drivers(inventory);
}

void inventory_release(struct inventory *inventory)
{
    json_decref(inventory->scripts);
    json_decref(inventory->bundle);
}

void inventory_tend(struct inventory *inventory)
{
    const struct autopilot *autopilot = inventory->bindings->autopilot;
    struct equipment_camera *known = &inventory->equipment.camera;
    const struct equipment_camera found = { autopilot_has_camera(autopilot),
                                            autopilot_has_gimbal(autopilot),
                                            .is_searching = !autopilot_knows_payload(autopilot) };

    if (inventory->scripts != inventory->fallback->current) {
        review_drivers(inventory);
    }
    if (memcmp(known, &found, sizeof found) != 0) {
        *known = found;
        inventory->report = equipment_report_write(&inventory->equipment);
    }
}

void inventory_hear_beacon(struct inventory *inventory, const struct mesh_beacon *beacon)
{
    inventory->is_wanted = beacon->equipment_wanted >> inventory->bindings->config->id & 1;
}

void inventory_describe(struct inventory *inventory, const struct mesh_node *node, bool is_due,
                        struct mesh_message *message)
{
    struct equipment_part *part = &message->status.equipment;

    if (inventory->is_wanted) {
        *part = equipment_report_part(&inventory->report, inventory->next_offset);

        int64_t length = (int64_t)part->length;
        int64_t room = length + mesh_bytes_left_after(node, message);
        part->length = (size_t)(room < 0 ? 0 : room < length ? room : length);
        inventory->next_offset = part->offset + part->length;
    }
    if (part->length == 0 && (is_due || message->status.landed)) {
        *part = (struct equipment_part){ .hash = inventory->report.hash };
    }
    if (part->hash && !mesh_fits(node, message)) {
        *part = (struct equipment_part){ 0 };
    }
}
