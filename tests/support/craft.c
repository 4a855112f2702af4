#include "tests/support/craft.h"

#include <math.h>

#include "tests/support/fleet.h"

enum { PILOT_SYSTEM = 255 };

static void speak(void *context, const uint8_t *bytes, size_t length)
{
    struct craft *craft = context;

    fleet_transmit(craft->fleet, craft->id, bytes, length);
}

static void queue_bytes(void *queue, const uint8_t *bytes, size_t length)
{
    buffer_append(queue, bytes, length);
}

static void write_disk(void *disk, const char *text)
{
    ((struct buffer *)disk)->length = 0;
    buffer_append_text(disk, text);
}

static int64_t own_time_ms(const struct craft *craft)
{
    return craft->boot_date_ms + llround((double)(craft->fleet->now_ms - craft->booted_ms) *
                                         (1 + craft->config.clock_drift));
}

void craft_kill(struct craft *craft)
{
    vehicle_free(craft->vehicle);
    craft->vehicle = NULL;
    craft->wake_ms = INT64_MAX;
}

void craft_boot(struct craft *craft)
{
    struct fleet *fleet = craft->fleet;
    const struct vehicle_config config = {
        .id = craft->config.claimed_id ? craft->config.claimed_id : craft->id,
        .boot_id = 1 + random_below(&fleet->random, INT32_MAX),
        .mesh = { fleet->air.schedule, FLEET_KEY, .air = { speak, craft } },
        .autopilot = { queue_bytes, &craft->to_copter },
        .store = { write_disk, &craft->disk, craft->disk.data },
        .scripts = fleet_script_folders(fleet),
        .limits = fleet->config.limits,
        .pad_height_m = craft->config.pad_height_m,
        .sets_parameters = !craft->config.keeps_parameters,
        .sensor = craft->config.has_no_sensor ? NULL : "sky",
        .sensor_gain = 1,
    };

    craft_kill(craft);
    craft->booted_ms = craft->wake_ms = craft->linked_ms = fleet->now_ms;
    craft->boot_date_ms =
        60000 + (int64_t)(random_fraction(&fleet->random) * 2 * (double)fleet->now_ms);
    craft->vehicle = vehicle_new(&config, own_time_ms(craft));
}

void craft_build(struct craft *craft, struct fleet *fleet, uint32_t id, struct craft_config config)
{
    *craft = (struct craft){ fleet, id, config, geo_moved(FLEET_ORIGIN, config.pad),
                             .lowest_battery_pct = 100 };
    craft->copter = copter_new(
        &(struct copter_config){ .system_id = (uint8_t)id,
                                 .pad = craft->pad,
                                 .pad_altitude_m = FLEET_DATUM_M + config.pad_height_m,
                                 .endurance_s = fleet->config.endurance_s * (1 - config.weakness),
                                 .wire = { queue_bytes, &craft->to_vehicle },
                                 .wind_m_s = fleet->config.wind_m_s },
        fleet->now_ms);
    craft->truth = copter_truth(craft->copter);
    craft_boot(craft);
}

void craft_release(struct craft *craft)
{
    craft_kill(craft);
    copter_free(craft->copter);
    buffer_free(&craft->disk);
    buffer_free(&craft->to_copter);
    buffer_free(&craft->to_vehicle);
}

void craft_pilot_selects(struct craft *craft, enum copter_mode mode)
{
    struct mavlink_writer writer = { .wire = { queue_bytes, &craft->to_copter },
                                     .self = { PILOT_SYSTEM, 1 } };
    const struct mavlink_command_long command = { .command = MAV_CMD_DO_SET_MODE,
                                                  .param1 = 1,
                                                  .param2 = (float)mode,
                                                  .target_system = (uint8_t)craft->id };

    mavlink_send(&writer,
                 &(struct mavlink_message){ MAVLINK_COMMAND_LONG, .as.command_long = command });
    craft->pilots_mode = mode;
}

void craft_think(struct craft *craft)
{
    int64_t own_ms = own_time_ms(craft);

    vehicle_step(craft->vehicle, own_ms);
    craft->wake_ms = craft->fleet->now_ms + vehicle_wake_ms(craft->vehicle, own_ms) - own_ms;
}

void craft_hear(struct craft *craft, const uint8_t *datagram, size_t length)
{
    if (craft->vehicle) {
        vehicle_hear_radio(craft->vehicle, own_time_ms(craft), datagram, length);
    }
}

void craft_drive(struct craft *craft, const struct teleop_move *move)
{
    if (craft->vehicle) {
        vehicle_hear_move(craft->vehicle, own_time_ms(craft), move);
    }
}

static void observe(struct craft *craft)
{
    bool was_flying = craft->truth.landed_state != MAV_LANDED_STATE_ON_GROUND;

    craft->truth = copter_truth(craft->copter);
    if (craft->fleet->air.range_m > 0) {
        craft->fleet->air.antennas[craft->id].place = geo_between(FLEET_ORIGIN, craft->truth.place);
    }
    craft->was_unattended |=
        !craft->vehicle || craft->autopilot_cut_off || craft->autopilot_unheard;
    craft->is_piloted |= craft->truth.mode == craft->pilots_mode && was_flying;
    craft->lowest_battery_pct = fmin(craft->lowest_battery_pct, craft->truth.battery_pct);
    if (craft->truth.landed_state != MAV_LANDED_STATE_ON_GROUND && !was_flying) {
        craft->takeoff_count++;
        craft->is_piloted = craft->was_unattended = false;
        craft->pilots_mode = COPTER_STABILIZE;
    }
}

void craft_fly(struct craft *craft)
{
    copter_advance(craft->copter, craft->fleet->now_ms);
    fingerprint_add(&craft->fleet->flight_fingerprint, craft->fleet->now_ms, craft->to_copter.data,
                    craft->to_copter.length);
    if (!craft->autopilot_cut_off) {
        copter_hear(craft->copter, (const uint8_t *)craft->to_copter.data, craft->to_copter.length);
    }
    craft->to_copter.length = 0;
    if (craft->vehicle && !craft->autopilot_cut_off && !craft->autopilot_unheard &&
        craft->to_vehicle.length > 0) {
        vehicle_hear_autopilot(craft->vehicle, own_time_ms(craft),
                               (const uint8_t *)craft->to_vehicle.data, craft->to_vehicle.length);
        craft_think(craft);
    }
    craft->to_vehicle.length = 0;
    observe(craft);
}
