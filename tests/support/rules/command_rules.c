#include "tests/support/rules/command_rules.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"

/* A vehicle may still take off on an order from before its hold, until the radio gets through. */
enum { STOP_HEARD_WITHIN_MS = 30000 };

enum { STOP_RELAYED_WITHIN_MS = 15000, PATH_CHECK_PERIOD_MS = 500 };

static int64_t cycle_ms(const struct fleet *fleet)
{
    return tdma_cycle_ms(&fleet->channel.schedule);
}

static bool knows_its_hold(const struct aircraft *aircraft)
{
    return aircraft->vehicle && vehicle_status(aircraft->vehicle).is_held;
}

static void check_hold(struct fleet *fleet, const struct aircraft *aircraft)
{
    struct command_watch *watch = &fleet->command_watches[aircraft->id];

    if (!watch->is_held) {
        return;
    }
    bool is_known_on_board = knows_its_hold(aircraft);
    if (watch->is_known_only_on_board && !is_known_on_board) {
        *watch = (struct command_watch){ 0 }; /* Nothing is left that could remember the hold. */
    } else if (aircraft->truth.armed && watch->down_since_ms &&
               fleet->now_ms - watch->down_since_ms >= STOP_HEARD_WITHIN_MS) {
        fleet_fail(fleet, "vehicle %" PRIu32 " takes off without a release", aircraft->id);
    } else if (aircraft->truth.armed) {
        watch->down_since_ms = 0;
    } else if (is_known_on_board && !watch->down_since_ms) {
        watch->down_since_ms = fleet->now_ms;
    }
}

/* A vehicle that is silent, or that a person or a failsafe has taken from its work, is not sent its
 * stop first. */
static void check_stop(struct fleet *fleet, uint32_t id)
{
    struct command_watch *watch = &fleet->command_watches[id];

    if (!watch->stop_due_ms || fleet->now_ms <= watch->stop_due_ms) {
        return;
    }
    if (!fleet_reports(fleet, id, "hindrance", "not in contact") &&
        !fleet_reports(fleet, id, "hindrance", "autopilot") &&
        !fleet_reports(fleet, id, "hindrance", "coming down") &&
        !fleet_reports(fleet, id, "hindrance", "driven by hand") &&
        !fleet_reports(fleet, id, "hindrance", "pilot or a failsafe")) {
        fleet_fail(fleet, "the stop for vehicle %" PRIu32 " is not on the air within a cycle", id);
    }
    watch->stop_due_ms = 0;
}

/* A program that has never heard the ground has no clock, so it cannot use the radio. */
static bool can_listen(const struct fleet *fleet, const struct aircraft *aircraft)
{
    return aircraft->vehicle && !fleet->channel.antennas[aircraft->id].is_deaf &&
           vehicle_fleet_offset_ms(aircraft->vehicle) != VEHICLE_NO_OFFSET;
}

/* Returns a bit for each antenna that the ground reaches, directly or through other vehicles. */
static uint64_t find_reachable(struct fleet *fleet)
{
    uint32_t queue[MESH_MAX_SLOTS] = { 0 };
    size_t count = fleet->ground != NULL;
    uint64_t reached = 0;

    for (size_t i = 0; i < count; i++) {
        FOR_EACH_AIRCRAFT (aircraft, fleet) {
            if (!(reached >> aircraft->id & 1) && !fleet->channel.antennas[queue[i]].is_mute &&
                can_listen(fleet, aircraft) &&
                radio_channel_reaches(&fleet->channel, queue[i], aircraft->id)) {
                reached |= UINT64_C(1) << aircraft->id;
                queue[count++] = aircraft->id;
            }
        }
    }
    return reached;
}

static bool is_flying_a_mission(const struct aircraft *aircraft)
{
    enum vehicle_mode mode = vehicle_status(aircraft->vehicle).mode;

    /* A program that has lost its autopilot does not know that the autopilot is coming down. */
    return aircraft->truth.armed && aircraft->truth.custom_mode != COPTER_RTL &&
           aircraft->truth.custom_mode != COPTER_LAND &&
           (mode == MODE_ONROUTE || mode == MODE_MEASURING);
}

/* A hold that the ground's disk has lost cannot be passed on. */
static void check_stops_arrive(struct fleet *fleet)
{
    uint64_t reachable = find_reachable(fleet);

    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        struct command_watch *watch = &fleet->command_watches[aircraft->id];
        if (!watch->is_held || watch->is_known_only_on_board || !(reachable >> aircraft->id & 1)) {
            watch->reachable_since_ms = 0;
        } else if (!watch->reachable_since_ms) {
            watch->reachable_since_ms = fleet->now_ms;
        } else if (fleet->now_ms - watch->reachable_since_ms >= STOP_RELAYED_WITHIN_MS &&
                   is_flying_a_mission(aircraft)) {
            fleet_fail(fleet, "vehicle %" PRIu32 " has a radio path, and works on after its stop",
                       aircraft->id);
        }
    }
}

void command_rules_check(struct fleet *fleet)
{
    if (fleet->ground &&
        fleet->now_ms - fleet->beacon_ms > cycle_ms(fleet) + fleet->channel.schedule.slot_ms) {
        fleet_fail(fleet, "the ground has missed a beacon");
    }
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        check_hold(fleet, aircraft);
        check_stop(fleet, aircraft->id);
    }
    if (fleet->now_ms % PATH_CHECK_PERIOD_MS == 0) {
        check_stops_arrive(fleet);
    }
}

/* A slot holds only so much, so a stop may wait a cycle behind other stops or the zones. */
static void allow_another_cycle(struct fleet *fleet)
{
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        struct command_watch *watch = &fleet->command_watches[aircraft->id];
        if (watch->stop_due_ms) {
            watch->stop_due_ms = fleet->now_ms + cycle_ms(fleet) + fleet->channel.schedule.slot_ms;
        }
    }
}

static void hear_order(struct fleet *fleet, const struct mesh_order *order)
{
    struct command_watch *watch = &fleet->command_watches[order->vehicle_id];

    if (order->kind == ORDER_WAIT || order->kind == ORDER_LAND) {
        watch->stop_due_ms = 0;
        allow_another_cycle(fleet);
    } else if (watch->is_held) {
        fleet_fail(fleet, "vehicle %" PRIu32 " is given work without a release", order->vehicle_id);
    } else if (watch->aborted_mission_id && watch->aborted_mission_id != order->mission_id) {
        watch->stop_due_ms = 0; /* After an abort, a vehicle may go straight to the next mission. */
    }
}

void command_rules_hear_ground(struct fleet *fleet, const uint8_t *datagram, size_t length)
{
    struct mesh_message message;

    if (!mesh_decode(datagram, length, &message)) {
        fleet_fail(fleet, "the ground has sent a datagram that cannot be read");
    } else if (message.kind == MESH_BEACON) {
        fleet->beacon_ms = fleet->now_ms;
    } else if (message.kind == MESH_ORDER) {
        hear_order(fleet, &message.order);
    } else if (message.kind == MESH_ZONES) {
        allow_another_cycle(fleet);
    }
}

static bool is_at_work(const json_t *drone)
{
    return json_is_true(json_object_get(drone, "online")) &&
           (json_object_get(drone, "pointId") || json_object_get(drone, "inSwarm"));
}

/* A landing in place is not planned to leave charge for the flight home. */
static void note_interrupted_landings(struct fleet *fleet, const char *command, int64_t drone_id)
{
    bool is_stop = strcmp(command, "hold") == 0 || strcmp(command, "recall") == 0;

    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (!drone_id || drone_id == aircraft->id) {
            aircraft->may_use_half_reserve |= is_stop && aircraft->was_told_to_land;
            aircraft->was_told_to_land |= strcmp(command, "land") == 0;
        }
    }
}

void command_rules_note_command(struct fleet *fleet, const char *command, int64_t mission_id,
                                int64_t drone_id, const json_t *before)
{
    const json_t *drones = json_object_get(before, "drones");
    bool is_stop = !text_is_listed(command, "release resume");
    int64_t since_ms = fleet->beacon_ms > fleet->now_ms ? fleet->beacon_ms : fleet->now_ms;

    for (size_t i = 0; i < json_array_size(drones); i++) {
        const json_t *drone = json_array_get(drones, i);
        int64_t id = json_integer_at(drone, "droneId");
        struct command_watch *watch = &fleet->command_watches[id];
        if (mission_id ? mission_id != json_integer_at(drone, "missionId")
                       : drone_id && drone_id != id) {
            continue;
        }
        if (!is_stop) {
            *watch = mission_id ? *watch : (struct command_watch){ 0 };
            watch->stop_due_ms = 0;
        } else if (is_at_work(drone)) {
            watch->stop_due_ms = since_ms + cycle_ms(fleet);
            watch->aborted_mission_id = strcmp(command, "abort") == 0 ? mission_id : 0;
        }
        watch->is_held |= is_stop && !mission_id;
    }
    note_interrupted_landings(fleet, command, drone_id);
}

void command_rules_note_kill(struct fleet *fleet, bool is_log_behind)
{
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        struct command_watch *watch = &fleet->command_watches[aircraft->id];
        watch->stop_due_ms = 0;
        watch->is_known_only_on_board |= watch->is_held && is_log_behind;
        check_hold(fleet, aircraft);
    }
}
