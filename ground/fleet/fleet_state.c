#include "ground/fleet/fleet_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/flight/heights.h"

void fleet_state_init(struct fleet_state *fleet, const struct ground_config *config, int64_t now_ms)
{
    size_t count = (size_t)config->mesh.schedule.slot_count - 1;

    *fleet = (struct fleet_state){ config, now_ms, memory_new(count, sizeof *fleet->vehicles),
                                   count, .limits = config->limits };
}

void fleet_state_copy(struct fleet_state *copy, const struct fleet_state *fleet)
{
    fleet_state_init(copy, fleet->config, fleet->now_ms);
    memcpy(copy->vehicles, fleet->vehicles, fleet->vehicle_count * sizeof *fleet->vehicles);
    copy->limits = fleet->limits;
}

void fleet_state_release(struct fleet_state *fleet)
{
    free(fleet->vehicles);
    terrain_free(&fleet->terrain.heights);
    terrain_copy_free(&fleet->terrain.copy);
}

void fleet_state_set_lift(struct fleet_state *fleet, int32_t lift_m)
{
    fleet->limits.lift_m = lift_m;
    FOR_EACH_VEHICLE (vehicle, fleet) {
        vehicle->cruise_height_m = heights_cruise_m(&fleet->limits, vehicle->id);
    }
}

void fleet_state_set_time(struct fleet_state *fleet, int64_t now_ms)
{
    fleet->now_ms = now_ms;
}

struct fleet_vehicle *fleet_state_find(const struct fleet_state *fleet, int64_t id)
{
    return id >= 1 && id <= (int64_t)fleet->vehicle_count ? &fleet->vehicles[id - 1] : NULL;
}

struct fleet_vehicle *fleet_state_find_enrolled(const struct fleet_state *fleet, int64_t id,
                                                struct error *err)
{
    struct fleet_vehicle *vehicle = fleet_state_find(fleet, id);

    if (!vehicle || !fleet_vehicle_is_enrolled(vehicle)) {
        error_set(err, ERROR_NOT_FOUND, "unknown_drone",
                  "the ground has never heard from vehicle %" PRId64, id);
        return NULL;
    }
    return vehicle;
}

bool fleet_state_is_point_taken(const struct fleet_state *fleet, int64_t mission_id,
                                int64_t point_id)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (vehicle->work.point_id == point_id && vehicle->work.mission_id == mission_id) {
            return true;
        }
    }
    return false;
}

uint64_t fleet_state_members(const struct fleet_state *fleet, int64_t mission_id)
{
    uint64_t members = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        members |= vehicle->work.mission_id == mission_id ? fleet_vehicle_bit(vehicle) : 0;
    }
    return members;
}

uint64_t fleet_state_available(const struct fleet_state *fleet)
{
    uint64_t available = 0;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (vehicle->was_available || vehicle->work.duty == DUTY_SWARM) {
            available |= fleet_vehicle_bit(vehicle);
        }
    }
    return available;
}
