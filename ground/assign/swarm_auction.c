#include "ground/assign/swarm_auction.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "ground/airspace/airspace.h"

enum { REVIEW_PERIOD_MS = 1000, AUCTION_ID_COUNT = 16383 };

/* Long enough for a swarm to deliver the results that it kept while the ground was away. */
enum { STALLED_AFTER_MS = 20000 };

/* A review that is this late means that the program was stopped, or its computer suspended. */
enum { STOOD_STILL_MS = 5000 };

_Static_assert((int)PLAN_MAX_POINTS <= (int)MESH_MAX_AUCTION_POINTS,
               "an auction has all of a mission's points");

void swarm_auction_close(struct swarm_auction *auction)
{
    free(auction->points);
    free(auction->entries);
    auction->points = NULL;
    auction->entries = NULL;
    auction->count = 0;
    auction->next_to_send = 0;
    auction->mission_id = 0;
    auction->review_ms = 0;
    auction->activity_ms = 0;
    auction->barred_vehicles = 0;
}

/* The id comes from the clock, so that a restarted ground does not reuse an id that the vehicles
 * still have. */
static uint32_t next_id(const struct swarm_auction *auction)
{
    uint32_t id = 1 + (uint32_t)(auction->fleet->now_ms / REVIEW_PERIOD_MS % AUCTION_ID_COUNT);

    return id == auction->id ? id % AUCTION_ID_COUNT + 1 : id;
}

static size_t count_in_reach(const struct open_mission *mission, uint64_t vehicle_bit)
{
    size_t count = 0;

    for (size_t i = 0; i < mission->point_count; i++) {
        count += !(mission->points[i].barred_vehicles & vehicle_bit);
    }
    return count;
}

static uint64_t find_candidates(const struct swarm_auction *auction,
                                const struct active_mission *active)
{
    return active->progress.vehicles.offered & fleet_state_available(auction->fleet);
}

/* Returns the bit of the candidate that the terrain lets reach the most points, or 0. */
static uint64_t find_widest_reach(const struct swarm_auction *auction,
                                  const struct active_mission *active)
{
    uint64_t candidates = auction->fleet->limits.has_terrain ? find_candidates(auction, active) : 0;
    uint64_t widest = 0;
    size_t most = 0;

    for (; candidates; candidates &= candidates - 1) {
        uint64_t bit = candidates & -candidates;
        size_t count = count_in_reach(&active->progress.mission, bit);
        if (!widest || count > most) {
            widest = bit;
            most = count;
        }
    }
    return widest;
}

static void announce_barred(struct swarm_auction *auction, const struct active_mission *active)
{
    uint64_t unnamed =
        auction->barred_vehicles & active->progress.vehicles.offered & ~auction->announced_barred;

    FOR_EACH_VEHICLE (vehicle, auction->fleet) {
        if (unnamed & fleet_vehicle_bit(vehicle)) {
            journal_mission(auction->journal, auction->mission_id, "waiting",
                            "Vehicle %u stays out of the swarm, because the terrain keeps it from "
                            "some of the points.",
                            vehicle->id);
        }
    }
    auction->announced_barred |= unnamed;
}

/* The points that are left closed wait for a later auction. */
static void open_auction(struct swarm_auction *auction, const struct active_mission *active)
{
    const struct open_mission *mission = &active->progress.mission;
    uint64_t widest = find_widest_reach(auction, active);
    double cruise_height_m = heights_cruise_m(&auction->fleet->limits, 1);

    auction->announced_barred = auction->mission_id == mission->id ? auction->announced_barred : 0;
    swarm_auction_close(auction);
    auction->id = next_id(auction);
    auction->mission_id = mission->id;
    auction->count = mission->point_count;
    auction->points = memory_new(auction->count, sizeof *auction->points);
    auction->entries = memory_new(auction->count, sizeof *auction->entries);
    auction->activity_ms = auction->fleet->now_ms;
    for (size_t i = 0; i < auction->count; i++) {
        const struct open_point *point = &mission->points[i];
        double height_m = isnan(point->height_m) ? cruise_height_m : point->height_m;
        auction->points[i] = (struct auction_point){ point->id, point->place, height_m,
                                                     .is_closed = point->barred_vehicles & widest };
        auction->barred_vehicles |= auction->points[i].is_closed ? 0 : point->barred_vehicles;
    }
    FOR_EACH_VEHICLE (vehicle, auction->fleet) {
        vehicle->auction.complete_order_id = 0;
    }
    announce_barred(auction, active);
}

struct tally {
    size_t open;    /* Auction points that are still open in the mission. */
    size_t unflown; /* Open points that no vehicle is flying to or has reported as measured. */
};

/* The auction's points and the mission's points are both in request order. */
static struct tally close_finished_points(struct swarm_auction *auction,
                                          const struct open_mission *mission)
{
    struct tally tally = { 0 };
    size_t at = 0;

    auction->barred_vehicles = 0;
    for (size_t i = 0; i < auction->count; i++) {
        struct auction_point *point = &auction->points[i];
        size_t found = at;
        while (!point->is_closed && found < mission->point_count &&
               mission->points[found].id != point->id) {
            found++;
        }
        point->is_closed |= found == mission->point_count;
        if (!point->is_closed) {
            at = found + 1;
            auction->barred_vehicles |= mission->points[found].barred_vehicles;
            tally.open++;
            tally.unflown += !auction->entries[i].is_reported_measured &&
                             !fleet_state_is_point_taken(auction->fleet, mission->id, point->id);
        }
    }
    return tally;
}

/* While the ground hears no vehicle, the swarm may be measuring and keeping its results. */
static bool may_be_at_work(const struct fleet_state *fleet, int64_t mission_id)
{
    bool hears_any = false;
    bool has_swarm_vehicle = false;

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (vehicle->contact.is_online && vehicle->work.point_id &&
            vehicle->work.mission_id == mission_id) {
            return true;
        }
        hears_any |= vehicle->contact.is_online;
        has_swarm_vehicle |= vehicle->work.duty == DUTY_SWARM;
    }
    return has_swarm_vehicle && !hears_any;
}

/* A swarm mission that has no vehicle, or is paused, keeps the auction until another needs it. */
bool swarm_auction_is_for(const struct swarm_auction *auction, int64_t mission_id)
{
    const struct active_mission *active = active_missions_find(auction->missions, mission_id);
    int64_t swarm_id = auction->sharing->swarm_id;

    return active && mission_id == (swarm_id ? swarm_id : auction->mission_id) &&
           (progress_is_swarm(&active->progress) || progress_is_between_loads(&active->progress));
}

/* A swarm mission is not planned, so nothing else notices that it has no vehicle. */
static void watch_swarms_in_wait(const struct swarm_auction *auction)
{
    FOR_EACH_ACTIVE_MISSION (active, auction->missions) {
        const struct open_mission *mission = &active->progress.mission;
        if (progress_is_swarm(&active->progress) && !mission->is_paused &&
            !swarm_auction_is_for(auction, mission->id)) {
            point_survey_cancel(&active->survey);
            replanning_wait_for_vehicles(&active->replanning);
            replanning_ask_now(&active->replanning);
        }
    }
}

void swarm_auction_review(struct swarm_auction *auction)
{
    int64_t now_ms = auction->fleet->now_ms;
    int64_t swarm_id = auction->sharing->swarm_id;

    if (auction->mission_id && !swarm_auction_is_for(auction, auction->mission_id)) {
        swarm_auction_close(auction);
    }
    watch_swarms_in_wait(auction);

    struct active_mission *active =
        active_missions_find(auction->missions, swarm_id ? swarm_id : auction->mission_id);
    if (!active || !progress_is_swarm(&active->progress) || now_ms < auction->review_ms) {
        return;
    }
    const struct progress *progress = &active->progress;
    const struct open_mission *mission = &progress->mission;
    if ((point_survey_is_under_way(&active->survey) || replanning_take_due(&active->replanning)) &&
        !point_survey_step(&active->survey)) {
        return;
    }
    if (!progress_is_swarm(progress)) {
        return; /* The mission's last point has just been given up. */
    }
    /* A ground that has stood still has not been listening, so the silence shows no stall. */
    bool has_stood_still = now_ms - auction->review_ms >= STOOD_STILL_MS;
    if (may_be_at_work(auction->fleet, mission->id) || mission->is_paused ||
        (auction->mission_id && has_stood_still)) {
        auction->activity_ms = now_ms;
        replanning_stop_waiting(&active->replanning);
    }
    /* A new auction waits until every point of this auction has been flown. It then takes in the
     * points that have fallen due since, and the points whose results were lost with a vehicle. */
    struct tally tally = close_finished_points(auction, mission);
    bool is_stalled = now_ms - auction->activity_ms >= STALLED_AFTER_MS;
    uint64_t candidates = find_candidates(auction, active);
    size_t in_reach = count_in_reach(mission, find_widest_reach(auction, active));
    bool bars_all = candidates && !(candidates & ~auction->barred_vehicles);

    if (!auction->mission_id || bars_all ||
        (tally.unflown == 0 && in_reach > 0 && (tally.open < in_reach || is_stalled))) {
        open_auction(auction, active);
    } else if (is_stalled) {
        replanning_wait_for_vehicles(&active->replanning);
    }
    auction->review_ms = now_ms + REVIEW_PERIOD_MS;
}

bool swarm_auction_bars(const struct swarm_auction *auction, const struct fleet_vehicle *vehicle)
{
    return auction->barred_vehicles & fleet_vehicle_bit(vehicle);
}

static bool has_any_open_point(const struct swarm_auction *auction)
{
    for (size_t i = 0; i < auction->count; i++) {
        if (!auction->points[i].is_closed) {
            return true;
        }
    }
    return false;
}

bool swarm_auction_admits(const struct swarm_auction *auction, const struct fleet_vehicle *vehicle)
{
    return !auction->fleet->limits.has_terrain ||
           (!swarm_auction_bars(auction, vehicle) && has_any_open_point(auction));
}

static void follow_commitment(const struct swarm_auction *auction, struct fleet_vehicle *vehicle)
{
    const struct mesh_bids *bids = &vehicle->status.bids;
    const struct auction_point *point = &auction->points[bids->commitment.index];
    const struct open_mission *mission =
        active_missions_mission(auction->missions, auction->mission_id);
    bool has_open_point =
        bids->is_committed && mission && open_mission_find_point(mission, point->id);
    int64_t point_id = has_open_point ? point->id : 0;

    if (point_id == vehicle->work.point_id || (!point_id && bids->lacks_points)) {
        return;
    }
    fleet_vehicle_set_swarm_point(vehicle, point_id);
    if (point_id) {
        airspace_follow_swarm(vehicle, point->place);
        journal_vehicle(auction->journal, vehicle, "assigned",
                        "has won point %" PRId64 ", and flies to it.", point_id);
    }
}

void swarm_auction_hear(struct swarm_auction *auction, struct fleet_vehicle *vehicle)
{
    const struct mesh_bids *bids = &vehicle->status.bids;

    if (!auction->mission_id || bids->auction_id != auction->id ||
        bids->first + bids->count > auction->count || bids->commitment.index >= auction->count) {
        bool had_no_room_for_bids =
            bids->auction_id == 0 && fleet_vehicle_has_acknowledged_order(vehicle);
        if (!had_no_room_for_bids) {
            vehicle->auction.complete_order_id = 0;
        }
        return;
    }
    vehicle->auction.complete_order_id = bids->lacks_points ? 0 : vehicle->work.order_id;
    for (size_t index = bids->first; index < bids->first + bids->count; index++) {
        struct swarm_auction_entry *entry = &auction->entries[index];
        entry->bidder_id = entry->bidder_id == vehicle->id ? 0 : entry->bidder_id;
        entry->is_reported_measured |= bids_say_measured(bids, index);
    }
    for (size_t i = 0; i < bids->held_count; i++) {
        auction->entries[bids->held[i].index].bidder_id = vehicle->id;
        auction->activity_ms = auction->fleet->now_ms;
    }
    if (vehicle->work.duty == DUTY_SWARM && vehicle->work.mission_id == auction->mission_id) {
        follow_commitment(auction, vehicle);
    }
}

void swarm_auction_note_result(struct swarm_auction *auction, int64_t mission_id)
{
    if (mission_id == auction->mission_id) {
        auction->activity_ms = auction->fleet->now_ms;
    }
}

static bool does_any_vehicle_lack_points(const struct fleet_state *fleet)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (vehicle->contact.is_online && vehicle->work.duty == DUTY_SWARM &&
            vehicle->auction.complete_order_id != vehicle->work.order_id) {
            return true;
        }
    }
    return false;
}

/* Returns how many points were sent. */
static size_t send_part(struct swarm_auction *auction, struct mesh_node *node)
{
    struct mesh_message message = { MESH_AUCTION,
                                    .auction = { auction->id, auction->mission_id, auction->count,
                                                 .first = auction->next_to_send } };
    struct mesh_auction_part *part = &message.auction;
    size_t left = auction->count - part->first;

    part->count = left < MESH_MAX_AUCTION_PART ? left : MESH_MAX_AUCTION_PART;
    memcpy(part->points, auction->points + part->first, part->count * sizeof *part->points);
    while (part->count > 0 && !mesh_fits(node, &message)) {
        part->count--;
    }
    if (part->count > 0) {
        mesh_send(node, &message);
    }
    auction->next_to_send = (part->first + part->count) % auction->count;
    return part->count;
}

void swarm_auction_send(struct swarm_auction *auction, struct mesh_node *node)
{
    size_t wanted = does_any_vehicle_lack_points(auction->fleet) ? auction->count : 1;
    size_t sent = 0;

    while (auction->mission_id && sent < wanted) {
        size_t count = send_part(auction, node);
        if (count == 0) {
            return;
        }
        sent += count;
    }
}

json_t *swarm_auction_won_points(const struct swarm_auction *auction,
                                 const struct fleet_vehicle *vehicle, size_t limit)
{
    json_t *ids = json_array();

    for (size_t i = 0;
         vehicle->contact.is_online && i < auction->count && json_array_size(ids) < limit; i++) {
        if (auction->entries[i].bidder_id == vehicle->id && !auction->points[i].is_closed) {
            json_array_append_new(ids, json_integer(auction->points[i].id));
        }
    }
    return ids;
}
