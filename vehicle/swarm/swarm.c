#include "vehicle/swarm/swarm.h"

#include <inttypes.h>

/* A point must have been in the route for this many radio cycles before the vehicle flies to it. */
enum { UNCHALLENGED_CYCLES = 5 };

/* Timing a leg round zones or over terrain takes far more work than timing a straight leg. */
enum { LEGS_PER_TURN = 4000, LEGS_PER_TURN_AMONG_ZONES = 300 };

enum { BATTERY_TOO_LOW_FOR_MS = 5000, GROUND_IS_GONE_MS = 15000 };

/* A climbing vehicle commits to a point when it is this far below its crossing height. */
static const double COMMITS_BELOW_M = 9;

void swarm_release(struct swarm *swarm)
{
    bidder_release(&swarm->bidder);
    auction_release(&swarm->auction);
}

/* A failsafe can end the swarm's order at any time. So this is called before any bid is heard or
 * sent. */
static void withdraw_bids_if_left(struct swarm *swarm)
{
    if (swarm->orders->is_in_swarm) {
        return;
    }
    bidder_release(&swarm->bidder);
    while (swarm->auction.route_length > 0) {
        auction_drop(&swarm->auction, 0);
    }
}

/* Orders the vehicle to measure the point, or to wait if `entry` is NULL. */
static void give_own_order(struct swarm *swarm, const struct auction_entry *entry)
{
    struct mesh_order order = swarm->order;

    order.kind = entry ? ORDER_MEASURE : ORDER_WAIT;
    if (entry) {
        order.point_id = entry->point.id;
        order.route[order.route_length++] =
            (struct mesh_waypoint){ entry->point.place, entry->point.height_m };
        observer_note(&swarm->config->observer, "decision",
                      "won point %" PRId64 " in the auction, and flies to it", order.point_id);
    }
    orders_start_from_swarm(swarm->orders, &order);
}

void swarm_join(struct swarm *swarm, const struct mesh_order *order)
{
    swarm_release(swarm);
    swarm->order = *order;
    swarm->order.route_length = 0;
    swarm->useful_ms = swarm->clock->now_ms;
    swarm->arrived_ms = 0;
    give_own_order(swarm, NULL);
}

/* The ground must have seen the vehicle in the air, because only the ground knows whether anybody
 * is standing beside the pad. */
bool swarm_is_autonomous(const struct swarm *swarm)
{
    return swarm->orders->is_in_swarm && geofence_is_current(swarm->geofence) &&
           swarm->ground->linked_ms > swarm->on_ground_ms &&
           ground_contact_outage_ms(swarm->ground) < INT64_C(1000) * swarm->order.autonomy_s;
}

/* The id of the point that the vehicle is ordered to measure, or 0 if there is none or it is done.
 */
static int64_t ordered_point_id(const struct swarm *swarm)
{
    const struct orders *orders = swarm->orders;

    return orders->order.kind == ORDER_MEASURE && !orders->has_result ? orders->order.point_id : 0;
}

static bool is_measuring(const struct swarm *swarm)
{
    return protocol_mode(swarm->protocol) == MODE_MEASURING;
}

/* A new auction may list a point that this vehicle has already measured, or is flying to. */
static void learn_point(struct swarm *swarm, size_t index, const struct auction_point *point)
{
    struct auction *auction = &swarm->auction;

    auction_learn_point(auction, index, point);
    if (outbox_has_measurement(swarm->outbox, swarm->order.mission_id, point->id) ||
        result_queue_has_done(swarm->results, swarm->order.mission_id, point->id)) {
        auction_close(auction, index);
    } else if (point->id == ordered_point_id(swarm) && auction->route_length == 0 &&
               !auction->entries[index].is_done) {
        auction_take(auction, index, 0, swarm->clock->now_ms);
        auction_commit(auction, PRICE_FLYING);
    }
}

void swarm_hear_auction(struct swarm *swarm, const struct mesh_auction_part *part)
{
    struct auction *auction = &swarm->auction;

    if (!swarm->orders->is_in_swarm || part->mission_id != swarm->order.mission_id) {
        return;
    }
    if (part->auction_id != auction->id || part->total != auction->count) {
        auction_open(auction, swarm->config->id, part->auction_id, part->total);
    }
    for (size_t i = 0; i < part->count; i++) {
        if (!auction->entries[part->first + i].point.id) {
            learn_point(swarm, part->first + i, &part->points[i]);
        }
        if (part->points[i].is_closed) {
            auction_close(auction, part->first + i);
        }
    }
}

void swarm_hear_bids(struct swarm *swarm, uint32_t sender_id, const struct mesh_bids *bids)
{
    if (swarm->separation->allows_swarm) {
        withdraw_bids_if_left(swarm);
        auction_hear_bids(&swarm->auction, sender_id, bids, swarm->clock->now_ms);
    }
}

static struct tour make_tour(struct swarm *swarm)
{
    const struct geofence *geofence = swarm->geofence;
    struct mesh_position here = autopilot_position(swarm->autopilot);
    double cruise_m = config_cruise_height_m(swarm->config);
    const struct mesh_work *work = &swarm->order.work;
    double dwell_s = work->seconds > 0 ? work->seconds : (double)swarm->order.dwell_ms / 1000;
    /* The order's endurance also reflects this pack's earlier flights. */
    double drain_pct_s =
        fmax(gauge_drain_pct_s(&swarm->autopilot->gauge), 100.0 / swarm->order.endurance_s);

    if (!is_measuring(swarm)) {
        swarm->arrived_ms = swarm->clock->now_ms;
    }
    return (struct tour){
        .auction = &swarm->auction,
        .model = { FLIGHT_CRUISE_M_S, cruise_m, swarm->autopilot->home, drain_pct_s,
                   .router = geofence->router, .shares_heights = true,
                   .shared_return_m = config_return_height_m(swarm->config),
                   .crosses_low = flight_may_cross_low(&geofence->zones, cruise_m),
                   .pad_height_m = config_level_of_pad_m(swarm->config) },
        .terrain = { swarm->config, swarm->autopilot, &geofence->zones },
        .start = { here.point, here.height_m },
        .space = &work->space,
        .dwell_s = dwell_s,
        .dwelt_s = fmin(dwell_s, (double)(swarm->clock->now_ms - swarm->arrived_ms) / 1000),
        .usable_pct = gauge_level_pct(&swarm->autopilot->gauge) - swarm->config->limits.reserve_pct,
        .legs_left = geofence->router || swarm->config->limits.has_terrain
                         ? LEGS_PER_TURN_AMONG_ZONES
                         : LEGS_PER_TURN,
    };
}

static void close_measured_point(struct swarm *swarm)
{
    const struct orders *orders = swarm->orders;
    struct auction *auction = &swarm->auction;

    if (orders->order.kind != ORDER_MEASURE || !orders->has_result ||
        protocol_is_running(swarm->protocol)) {
        return;
    }
    for (size_t index = 0; index < auction->count; index++) {
        if (auction->entries[index].point.id == orders->order.point_id) {
            auction_close(auction, index);
        }
    }
    protocol_fallback_note_success(swarm->fallback, order_kind_name(ORDER_SWARM),
                                   swarm->bidder.choice);
    give_own_order(swarm, NULL);
}

/* True if the route is empty, some points have no bid, and the battery is too low for each of those
 * points that there was time to try. */
static bool is_battery_too_low_to_help(const struct swarm *swarm, struct tour *tour)
{
    const struct auction *auction = &swarm->auction;
    bool has_tried = false;

    if (auction->route_length > 0) {
        return false;
    }
    for (size_t i = 0; i < auction->count && (tour->legs_left > 0 || !has_tried); i++) {
        const struct auction_entry *entry = &auction->entries[i];
        if (auction_is_open(entry) && !auction_has_winner(auction, entry, swarm->clock->now_ms) &&
            tour_can_reach(tour, entry)) {
            if (tour_spare_pct(tour, tour_find_insertion(tour, entry).extra_s, entry) >= 0) {
                return false;
            }
            has_tried = true;
        }
    }
    return has_tried;
}

static const char *find_reason_to_go_home(struct swarm *swarm, struct tour *tour)
{
    int64_t now_ms = swarm->clock->now_ms;
    bool is_ground_gone = ground_contact_outage_ms(swarm->ground) >= GROUND_IS_GONE_MS;

    if (!swarm->autopilot->state.armed) {
        return NULL;
    }
    if (!is_battery_too_low_to_help(swarm, tour)) {
        swarm->useful_ms = now_ms;
    }
    /* While the link is good, the ground recalls a vehicle whose battery is low. */
    if (now_ms - swarm->useful_ms >= BATTERY_TOO_LOW_FOR_MS ||
        (ground_contact_is_lost(swarm->ground) &&
         !(tour->usable_pct >= flight_battery_to_stay_pct(&tour->model, tour->start)))) {
        return "its battery is too low for more points, and it returned by itself";
    }
    /* Another point would need room for its measurement, and then for a failure. */
    bool is_nearly_full = swarm->outbox->count + 2 >= OUTBOX_CAPACITY ||
                          !result_queue_has_room(swarm->results, RESULT_QUEUE_CAPACITY / 4);
    if (is_nearly_full && !ordered_point_id(swarm)) {
        return "its result store is full, and it returned by itself";
    }
    return is_ground_gone && auction_is_finished(&swarm->auction)
               ? "all points were measured while the link was out, so it returned by itself"
               : NULL;
}

static bool is_still_climbing(const struct swarm *swarm)
{
    const struct separation *separation = swarm->separation;

    return ordered_point_id(swarm) && !is_measuring(swarm) &&
           autopilot_position(swarm->autopilot).height_m <
               separation->progress(separation).crossing_m - COMMITS_BELOW_M;
}

/* Returns the route's first point once the other vehicles have had time to outbid it, or NULL. */
static const struct auction_entry *find_won_point(const struct swarm *swarm)
{
    const struct auction_entry *first = auction_stop(&swarm->auction, 0);
    int64_t wait_ms = UNCHALLENGED_CYCLES * config_cycle_ms(swarm->config);

    if (!first) {
        return NULL;
    }
    return swarm->auction.is_committed || swarm->clock->now_ms - first->taken_ms >= wait_ms ? first
                                                                                            : NULL;
}

static void commit(struct swarm *swarm, const struct auction_entry *won)
{
    if (ordered_point_id(swarm) != (won ? won->point.id : 0)) {
        give_own_order(swarm, won);
    }
    if (won && swarm->orders->is_in_swarm) {
        auction_commit(&swarm->auction, is_measuring(swarm) ? PRICE_MEASURING : PRICE_FLYING);
    }
}

/* The vehicle takes off for the first point that it wins, but it does not commit to that point yet.
 * It keeps bidding during the climb, and then commits to whichever point is first in its route. */
static void follow_route(struct swarm *swarm)
{
    const struct auction_entry *won = find_won_point(swarm);
    bool is_armed = swarm->autopilot->state.armed;
    bool is_under_way = !autopilot_is_on_ground(swarm->autopilot) && !is_still_climbing(swarm);

    if (is_under_way || swarm->auction.is_committed) {
        commit(swarm, won);
    } else if (!is_armed && won && !ordered_point_id(swarm)) {
        give_own_order(swarm, won);
    } else if (!is_armed && swarm->auction.route_length == 0 && ordered_point_id(swarm)) {
        give_own_order(swarm, NULL);
    }
}

static bool may_bid(const struct swarm *swarm)
{
    const struct orders *orders = swarm->orders;
    const struct auction *auction = &swarm->auction;
    enum fleet_contact contact =
        swarm->separation->fleet_contact(swarm->separation, orders_is_only_vehicle(orders));
    /* In a new auction, the point that the vehicle is flying to may not have been announced yet. */
    bool awaits_own_point = ordered_point_id(swarm) && auction->route_length == 0 &&
                            auction->known_count < auction->count;

    return auction->id && contact == FLEET_CONTACT_GOOD && !awaits_own_point &&
           !orders->is_interrupted;
}

static void bid(struct swarm *swarm, struct tour *tour)
{
    struct error err;

    /* A vehicle does not take off without the ground. With no battery to spend, it bids for
     * nothing. */
    if (!swarm->autopilot->state.armed && ground_contact_is_lost(swarm->ground)) {
        tour->usable_pct = 0;
    }
    bool has_bid =
        bidder_take_turn(&swarm->bidder, swarm->fallback, tour, swarm->clock->now_ms, &err);

    flown_scripts_note(swarm->flown_scripts, swarm->fallback, swarm->bidder.choice);
    if (has_bid) {
        follow_route(swarm);
    } else {
        bool falls_back = protocol_fallback_note_failure(
            swarm->fallback, order_kind_name(ORDER_SWARM), swarm->bidder.choice);
        orders_fail(swarm->orders, err.message, falls_back);
    }
}

void swarm_step(struct swarm *swarm)
{
    if (!swarm->separation->allows_swarm) {
        return;
    }
    if (autopilot_is_on_ground(swarm->autopilot)) {
        swarm->on_ground_ms = swarm->clock->now_ms;
    }
    if (!swarm->orders->is_in_swarm || !autopilot_has_fresh_position(swarm->autopilot) ||
        !geo_is_fix(swarm->autopilot->home)) {
        return;
    }
    close_measured_point(swarm);
    if (!swarm->orders->is_in_swarm) {
        return; /* the wait order that follows a measurement has failed to start */
    }
    struct tour tour = make_tour(swarm);
    const char *reason = find_reason_to_go_home(swarm, &tour);
    if (reason) {
        orders_go_home(swarm->orders, reason);
    } else if (may_bid(swarm)) {
        bid(swarm, &tour);
    }
}

void swarm_describe(struct swarm *swarm, const struct mesh_node *node, struct mesh_message *status)
{
    struct mesh_bids *bids = &status->status.bids;

    withdraw_bids_if_left(swarm);
    if (!swarm->auction.id) {
        return;
    }
    /* The bids are first described with an empty range, to find how much room is left for a range.
     */
    *bids = auction_describe(&swarm->auction, 0);
    *bids = auction_describe(&swarm->auction, mesh_bytes_left_after(node, status));
    if (mesh_fits(node, status)) {
        auction_note_announced(&swarm->auction, bids);
    } else {
        *bids = (struct mesh_bids){ 0 };
    }
}
