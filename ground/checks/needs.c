#include "ground/checks/needs.h"

#include <inttypes.h>

#include "core/base/buffer.h"
#include "core/mission/request.h"

enum { MOST_VEHICLES_NAMED = 4 };

struct equipment_lack needs_lack(const struct fleet_vehicle *vehicle,
                                 const struct protocol_needs *needs)
{
    static const struct equipment one_sensor = { .sensor_count = 1 };
    static const struct equipment nothing;
    const struct fleet_vehicle_equipment *known = &vehicle->equipment;
    bool is_awaited = !known->hash && known->incoming.hash;

    if (is_awaited && *equipment_lack(&nothing, needs).text) {
        return (struct equipment_lack){ "has yet to report its equipment" };
    }
    return equipment_lack(known->hash ? &known->carried : &one_sensor, needs);
}

/* Empty if the vehicle meets the needs, or may yet turn out to. */
static struct equipment_lack certain_lack(const struct fleet_vehicle *vehicle,
                                          const struct protocol_needs *needs)
{
    struct equipment hoped = vehicle->equipment.carried;

    if (!vehicle->equipment.hash || fleet_vehicle_has_new_equipment(vehicle)) {
        return (struct equipment_lack){ "" };
    }
    hoped.camera.has_camera |= hoped.camera.is_searching;
    hoped.camera.has_gimbal |= hoped.camera.is_searching;
    return equipment_lack(&hoped, needs);
}

bool needs_check_fleet(const struct fleet_state *fleet, const struct protocol_needs *needs,
                       uint64_t vehicles, const char *protocol, struct error *err)
{
    struct buffer reasons = { 0 };
    size_t count = 0;
    bool is_named = vehicles != MISSION_ANY_VEHICLE;
    bool is_possible = false;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (is_named ? vehicles >> vehicle->id & 1 : fleet_vehicle_is_enrolled(vehicle)) {
            struct equipment_lack lack = certain_lack(vehicle, needs);
            is_possible |= !*lack.text;
            if (++count <= MOST_VEHICLES_NAMED) {
                buffer_append_format(&reasons, "%svehicle %" PRIu32 " %s", count > 1 ? ", " : "",
                                     vehicle->id, lack.text);
            }
        }
    }
    bool ok = is_possible || count == 0 ||
              FAIL(err, ERROR_INVALID, "no_equipment", "no vehicle%s can fly %s: %s%s",
                   is_named ? " of this request" : "", protocol, reasons.data,
                   count > MOST_VEHICLES_NAMED ? ", and so on" : "");
    buffer_free(&reasons);
    return ok;
}
