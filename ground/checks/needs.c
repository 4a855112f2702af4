#include "ground/checks/needs.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"

enum { MOST_VEHICLES_NAMED = 4 };

struct equipment_lack needs_lack(const struct fleet_vehicle *vehicle,
                                 const struct protocol_needs *needs)
{
    static const struct equipment one_sensor = { .sensor_count = 1 };
    static const struct equipment nothing;
    const struct fleet_vehicle_equipment *known = &vehicle->equipment;

    if (known->hash) {
        return equipment_lack(&known->carried, needs);
    }
    const struct equipment *assumed = known->incoming.hash ? &nothing : &one_sensor;
    return *equipment_lack(assumed, needs).text
               ? (struct equipment_lack){ "has not reported its equipment" }
               : (struct equipment_lack){ "" };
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

uint64_t needs_unequipped(const struct fleet_state *fleet, const struct mission_terms *terms)
{
    uint64_t unequipped = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        unequipped |= *certain_lack(vehicle, &terms->needs).text ? fleet_vehicle_bit(vehicle) : 0;
    }
    return unequipped & terms->vehicles;
}

static bool is_of_request(const struct fleet_vehicle *vehicle, const struct mission_terms *terms)
{
    return terms->vehicles == MISSION_ANY_VEHICLE ? fleet_vehicle_is_enrolled(vehicle)
                                                  : terms->vehicles >> vehicle->id & 1;
}

/* Lists the request's vehicles that certainly lack something. Returns whether any is left. */
static bool list_lacks(const struct fleet_state *fleet, const struct mission_terms *terms,
                       struct buffer *list)
{
    size_t count = 0;
    bool is_any_left = false;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (!is_of_request(vehicle, terms)) {
            continue;
        }
        struct equipment_lack lack = certain_lack(vehicle, &terms->needs);
        if (!*lack.text) {
            is_any_left = true;
        } else if (++count <= MOST_VEHICLES_NAMED) {
            buffer_append_format(list, "%svehicle %" PRIu32 " %s", count > 1 ? ", " : "",
                                 vehicle->id, lack.text);
        }
    }
    if (count > MOST_VEHICLES_NAMED) {
        buffer_append_format(list, ", and %zu more lack something", count - MOST_VEHICLES_NAMED);
    }
    return is_any_left;
}

bool needs_check_fleet(const struct fleet_state *fleet, const struct mission_terms *terms,
                       struct error *err)
{
    struct buffer lacks = { 0 };
    bool ok = list_lacks(fleet, terms, &lacks) || lacks.length == 0 ||
              FAIL(err, ERROR_INVALID, "no_equipment", "no vehicle%s can fly %s: %s",
                   terms->vehicles == MISSION_ANY_VEHICLE ? "" : " of this request",
                   work_protocol(&terms->work), lacks.data);

    buffer_free(&lacks);
    return ok;
}

char *needs_describe_passed_over(const struct fleet_state *fleet, const struct mission_terms *terms)
{
    struct buffer lacks = { 0 };

    list_lacks(fleet, terms, &lacks);

    char *message = lacks.length ? text_format("Passed over: %s.", lacks.data) : NULL;
    buffer_free(&lacks);
    return message;
}

/* A protocol that names no magnitude may read any. */
static bool may_read(const struct protocol_needs *needs, const char *magnitude)
{
    for (size_t i = 0; i < needs->magnitude_count; i++) {
        if (strcmp(needs->magnitudes[i], magnitude) == 0) {
            return true;
        }
    }
    return needs->sensor && needs->magnitude_count == 0;
}

static char *compare_units(const struct fleet_vehicle *vehicle, const struct fleet_vehicle *other,
                           const struct protocol_needs *needs)
{
    const struct equipment *carried = &vehicle->equipment.carried;

    for (size_t i = 0; i < carried->magnitude_count; i++) {
        const struct equipment_magnitude *own = &carried->magnitudes[i];
        const struct equipment_magnitude *namesake =
            equipment_find(&other->equipment.carried, own->name);
        if (namesake && strcmp(namesake->unit, own->unit) != 0 && may_read(needs, own->name)) {
            return text_format("Vehicle %" PRIu32 " reads %s in %s, but vehicle %" PRIu32
                               " reads it in %s. Units are not converted.",
                               vehicle->id, own->name, own->unit, other->id, namesake->unit);
        }
    }
    return NULL;
}

char *needs_describe_mixed_units(const struct fleet_state *fleet, const struct mission_terms *terms)
{
    char *message = NULL;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        FOR_EACH_VEHICLE (other, fleet) {
            if (!message && vehicle->id < other->id && is_of_request(vehicle, terms) &&
                is_of_request(other, terms)) {
                message = compare_units(vehicle, other, &terms->needs);
            }
        }
    }
    return message;
}
