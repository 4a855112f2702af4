#include "ground/assign/swarm_auction.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "ground/assign/replanning.h"
#include "ground/fleet/fleet_vehicle.h"
#include "ground/missions/progress.h"
#include "ground/record/journal.h"

enum { REVIEW_PERIOD_MS = 1000, CALL_IDS = 16383 };

/* For results that a swarm has kept while the ground was away. */
enum { DELIVERED_WITHIN_MS = 20000 };

_Static_assert((int)PLAN_MAX_POINTS <= (int)MESH_MAX_AUCTION_POINTS,
               "a call has all of a mission's points");

bool call_is_open(const struct ground *ground)
{
    const struct open_mission *mission = &ground->mission;

    return mission->started && ground->config.limits.shares_heights &&
           strcmp(mission->policy, FLEET_SWARM_POLICY) == 0;
}

void call_release(struct call *call)
{
    free(call->points);
    free(call->entries);
    *call = (struct call){ .id = call->id };
}

/* A restarted ground must not use an id that the vehicles still have. */
static uint32_t next_id(const struct ground *ground)
{
    uint32_t id = 1 + (uint32_t)(ground->now_ms / REVIEW_PERIOD_MS % CALL_IDS);

    return id == ground->call.id ? id % CALL_IDS + 1 : id;
}

static void make_call(struct ground *ground)
{
    const struct open_mission *mission = &ground->mission;
    struct call *call = &ground->call;
    uint32_t id = next_id(ground);

    call_release(call);
    *call = (struct call){ id,
                           mission->id,
                           memory_new(mission->point_count, sizeof *call->points),
                           memory_new(mission->point_count, sizeof *call->entries),
                           mission->point_count,
                           .progress_ms = ground->now_ms };
    for (size_t i = 0; i < call->count; i++) {
        const struct open_point *point = &mission->points[i];
        call->points[i] =
            (struct auction_point){ point->id, point->place,
                                    .height_m = isnan(point->height_m)
                                                    ? heights_cruise_m(&ground->config.limits, 1)
                                                    : point->height_m };
    }
    FOR_EACH_MEMBER (member, ground) {
        member->has_call = false;
    }
}

struct tally {
    size_t called;  /* of the mission's open points */
    size_t unflown; /* of those: no vehicle has it in hand, or says that it is measured */
};

static struct tally close_what_is_over(struct ground *ground)
{
    const struct open_mission *mission = &ground->mission;
    struct call *call = &ground->call;
    struct tally tally = { 0 };
    size_t at = 0;

    for (size_t i = 0; i < call->count; i++) {
        struct auction_point *point = &call->points[i];
        size_t found = at;
        while (!point->is_closed && found < mission->point_count &&
               mission->points[found].id != point->id) {
            found++;
        }
        point->is_closed |= found == mission->point_count;
        if (!point->is_closed) {
            at = found + 1;
            tally.called++;
            tally.unflown +=
                !call->entries[i].is_said_measured && !progress_point_is_taken(ground, point->id);
        }
    }
    return tally;
}

/* While we hear nobody, the swarm may be measuring, or keeping its results for us. */
static bool may_be_at_work(struct ground *ground)
{
    bool hears_any = false;
    bool has_enlisted = false;

    FOR_EACH_MEMBER (member, ground) {
        if (member->online && member->record.point_id) {
            return true;
        }
        hears_any |= member->online;
        has_enlisted |= member->record.duty == DUTY_SWARM;
    }
    return has_enlisted && !hears_any;
}

void call_review(struct ground *ground)
{
    struct call *call = &ground->call;

    if (call->mission_id && (!call_is_open(ground) || call->mission_id != ground->mission.id)) {
        call_release(call);
    }
    if (!call_is_open(ground) || ground->now_ms < call->review_ms) {
        return;
    }
    if (ground->planning.due_ms <= ground->now_ms) {
        ground->planning.due_ms = NEVER_MS;
        progress_give_up_unreachable(ground);
    }
    if (!call_is_open(ground)) {
        return;
    }
    if (may_be_at_work(ground) || ground->mission.paused) {
        call->progress_ms = ground->now_ms;
        ground->planning.said_waiting = false;
    }
    /* Points that have fallen due wait for those before them. Those whose results went down with a
     * vehicle are called again. */
    struct tally tally = close_what_is_over(ground);
    bool is_stalled = ground->now_ms - call->progress_ms >= DELIVERED_WITHIN_MS;
    if (!call->mission_id ||
        (tally.unflown == 0 && (tally.called < ground->mission.point_count || is_stalled))) {
        make_call(ground);
    } else if (is_stalled) {
        planning_wait_for_vehicles(ground);
    }
    call->review_ms = ground->now_ms + REVIEW_PERIOD_MS;
}

static void follow_commitment(struct ground *ground, struct member *member)
{
    const struct mesh_bids *bids = &member->status.bids;
    const struct auction_point *point = &ground->call.points[bids->commitment.index];
    int64_t point_id = bids->is_committed && progress_find_point(ground, point->id) ? point->id : 0;

    if (point_id == member->record.point_id || (!point_id && bids->lacks_points)) {
        return;
    }
    member->record.point_id = point_id;
    member->unsaved = true;
    if (point_id) {
        member->record.clearance.from = member->status.position.point;
        member->record.clearance.to = point->place;
        journal_member(ground, member, "assigned", "has won point %" PRId64 ", and flies to it.",
                       point_id);
    }
}

void call_hear(struct ground *ground, struct member *member)
{
    const struct mesh_bids *bids = &member->status.bids;
    struct call *call = &ground->call;
    uint32_t id = member->record.id;

    if (!call->mission_id || bids->auction_id != call->id ||
        bids->first + bids->count > call->count || bids->commitment.index >= call->count) {
        bool had_no_room_for_bids = bids->auction_id == 0 && member_acknowledged(member);
        member->has_call = member->has_call && had_no_room_for_bids;
        return;
    }
    member->has_call = !bids->lacks_points;
    for (size_t index = bids->first; index < bids->first + bids->count; index++) {
        struct call_entry *entry = &call->entries[index];
        entry->holder_id = entry->holder_id == id ? 0 : entry->holder_id;
        entry->is_said_measured |= bids_say_measured(bids, index);
    }
    for (size_t i = 0; i < bids->held_count; i++) {
        call->entries[bids->held[i].index].holder_id = id;
        call->progress_ms = ground->now_ms;
    }
    if (member->record.duty == DUTY_SWARM) {
        follow_commitment(ground, member);
    }
}

void call_note_result(struct ground *ground)
{
    ground->call.progress_ms = ground->now_ms;
}

static bool does_anyone_lack_it(struct ground *ground)
{
    FOR_EACH_MEMBER (member, ground) {
        if (member->online && member->record.duty == DUTY_SWARM && !member->has_call) {
            return true;
        }
    }
    return false;
}

/* Returns how many points have gone. */
static size_t send_part(struct ground *ground)
{
    struct call *call = &ground->call;
    struct mesh_message message = { MESH_AUCTION,
                                    .auction = { call->id, call->mission_id, call->count,
                                                 .first = call->next_to_send } };
    struct mesh_auction_part *part = &message.auction;
    size_t left = call->count - part->first;

    part->count = left < MESH_MAX_AUCTION_PART ? left : MESH_MAX_AUCTION_PART;
    memcpy(part->points, call->points + part->first, part->count * sizeof *part->points);
    while (part->count > 0 && !mesh_fits(&ground->node, &message)) {
        part->count--;
    }
    if (part->count > 0) {
        mesh_send(&ground->node, &message);
    }
    call->next_to_send = (part->first + part->count) % call->count;
    return part->count;
}

void call_send(struct ground *ground)
{
    size_t wanted = does_anyone_lack_it(ground) ? ground->call.count : 1;

    for (size_t sent = 0, more = 1; ground->call.mission_id && more > 0 && sent < wanted;
         sent += more) {
        more = send_part(ground);
    }
}

json_t *call_holdings(const struct ground *ground, const struct member *member, size_t most)
{
    const struct call *call = &ground->call;
    json_t *ids = json_array();

    for (size_t i = 0; member->online && i < call->count && json_array_size(ids) < most; i++) {
        if (call->entries[i].holder_id == member->record.id && !call->points[i].is_closed) {
            json_array_append_new(ids, json_integer(call->points[i].id));
        }
    }
    return ids;
}
