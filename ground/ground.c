#include "ground/ground.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "core/script/protocol_fallback.h"
#include "ground/airspace/layers.h"
#include "ground/airspace/zone_sync.h"
#include "ground/assign/replanning.h"
#include "ground/assign/swarm_auction.h"
#include "ground/fleet/dispatch.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/fleet/manual_control.h"
#include "ground/fleet/safety.h"
#include "ground/fleet/service.h"
#include "ground/missions/request_reader.h"
#include "ground/missions/scheduler.h"
#include "ground/radio/downlink.h"
#include "ground/radio/original_schema.h"
#include "ground/radio/uplink.h"
#include "ground/record/journal.h"
#include "ground/record/publish.h"

/* A longer gap between decisions means that this program stood still. */
enum { STALL_MS = 2000 };

static bool load_members(struct ground *ground, struct error *err)
{
    for (size_t i = 0; i < ground->member_count; i++) {
        struct member *member = &ground->members[i];
        if (!vehicles_load(ground->config.fleet, (uint32_t)i + 1, &member->record, err)) {
            return false;
        }
        member->heard_ms = member->located_ms = member->obedient_ms = member->fenced_ms =
            ground->now_ms;
        member->reorder_ms = member->late_ms = NEVER_MS;
        member->has_flown = member->record.duty != DUTY_PARKED;
    }
    return true;
}

static bool publish_undelivered_readings(struct ground *ground, struct error *err)
{
    struct mission_reading *readings;
    size_t count;
    bool ok = missions_load_undelivered(ground->config.fleet, &readings, &count, err);

    for (size_t i = 0; i < count; i++) {
        bridge_reading(ground, &readings[i]);
    }
    free(readings);
    return ok;
}

struct ground *ground_open(const struct ground_config *config, int64_t now_ms, struct error *err)
{
    struct ground *ground = memory_new(1, sizeof *ground);

    ground->config = *config;
    ground->now_ms = now_ms;
    ground->decided_ms = now_ms;
    ground->member_count = (size_t)config->mesh.schedule.slot_count - 1;
    mesh_join(&ground->node, &config->mesh, MESH_GROUND_ID, now_ms);
    planning_restart(ground);

    if ((config->policy && !request_check_policy(config, config->policy, err)) ||
        !vehicles_dismiss_above(config->fleet, (uint32_t)ground->member_count, err) ||
        !load_members(ground, err) || !fences_review(ground, err) || !turns_take(ground, err) ||
        !publish_undelivered_readings(ground, err)) {
        ground_close(ground);
        return NULL;
    }
    ground_review_scripts(ground);
    if (ground->mission.started) {
        journal_mission(ground, 0, "restarted", "The ground has been restarted, and carries on.");
    }
    ground->journal.unchecked = true;
    return ground;
}

void ground_close(struct ground *ground)
{
    if (ground) {
        open_mission_release(&ground->mission);
        zone_routers_release(&ground->fences.routers);
        planning_release(&ground->planning);
        call_release(&ground->call);
        journal_release(&ground->journal);
        mesh_leave(&ground->node);
        free(ground);
    }
}

void ground_hear(struct ground *ground, int64_t now_ms, const uint8_t *datagram, size_t length)
{
    struct mesh_message message;

    ground->now_ms = now_ms;
    if (!mesh_receive(&ground->node, now_ms, datagram, length, &message) ||
        (!message.sender_id && !plain_complete(ground, &message))) {
        return;
    }
    if (message.kind == MESH_STATUS) {
        uplink_status(ground, &message.status);
    } else if (message.kind == MESH_MEASUREMENT) {
        uplink_measurement(ground, &message.measurement);
    } else if (message.kind == MESH_FAILURE) {
        uplink_failure(ground, &message.failure);
    }
}

/* Time in which we were not listening is not the vehicles' silence. */
static void forgive_stall(struct ground *ground)
{
    int64_t gap_ms = ground->now_ms - ground->decided_ms;

    FOR_EACH_MEMBER (member, ground) {
        if (gap_ms > STALL_MS && member->heard_ms <= ground->decided_ms) {
            member->heard_ms += gap_ms - STALL_MS;
            member->located_ms += gap_ms - STALL_MS;
            member->obedient_ms += gap_ms - STALL_MS;
        }
    }
    ground->decided_ms = ground->now_ms;
}

void ground_decide(struct ground *ground, int64_t now_ms)
{
    ground->now_ms = now_ms;
    forgive_stall(ground);
    if (journal_can_store(ground)) {
        fences_review_when_due(ground);
        turns_advance(ground);
        call_review(ground);
    }
    FOR_EACH_MEMBER (member, ground) {
        by_hand_watch(ground, member);
        fences_watch(ground, member);
        safety_check(ground, member);
        airspace_narrow(ground, member);
        dispatch_member(ground, member);
        service_release_by_itself(ground, member);
    }
    journal_flush(ground);
}

void ground_transmit(struct ground *ground, int64_t now_ms)
{
    ground->now_ms = now_ms;
    if (mesh_begin_turn(&ground->node, now_ms)) {
        downlink_speak(ground);
    }
}

int64_t ground_wake_ms(const struct ground *ground, int64_t now_ms)
{
    return tdma_next_turn_ms(&ground->node.turns, now_ms);
}

json_t *ground_fleet(struct ground *ground)
{
    json_t *drones = json_array();

    FOR_EACH_MEMBER (member, ground) {
        if (member->record.sensor_id) {
            json_array_append_new(drones, bridge_describe(ground, member));
        }
    }
    return json_pack("{s:o, s:{s:s*, s:f, s:f}}", "drones", drones, "settings", "assign",
                     ground->config.policy, "endurance", ground->config.endurance_s, "reserve",
                     ground->config.limits.reserve_pct);
}

void ground_review_scripts(struct ground *ground)
{
    ground->protocols_hash =
        protocol_fallback_hash(&(struct protocol_fallback){ .folders = ground->config.scripts });
}

struct mesh_counts ground_radio_counts(const struct ground *ground)
{
    return ground->node.counts;
}

const char *ground_problem(const struct ground *ground)
{
    return ground->journal.failing ? ground->journal.failure.message : NULL;
}

void ground_all_delivered(struct ground *ground)
{
    ground->journal.readings_delivered |= ground->journal.readings_on_their_way;
    ground->journal.readings_on_their_way = false;
}
