#include "vehicle/swarm/swarm.h"

#include <inttypes.h>

#include "core/flight/heights.h"
#include "vehicle/safety/failsafe.h"
#include "vehicle/state.h"

/* For how many cycles a point must have been ours before we fly to it. */
enum { UNCHALLENGED_CYCLES = 5 };

/* A way round zones takes far longer to work out than a straight one. */
enum { LEGS_A_TURN = 4000, LEGS_A_TURN_AMONG_ZONES = 300 };

enum { TOO_LOW_FOR_MS = 5000, GROUND_IS_GONE_MS = 15000 };

/* Until this far below its crossing height, a vehicle that has taken off may yet change its mind.
 */
static const double DECIDES_BELOW_M = 9;

static void give_itself(struct vehicle *vehicle, const struct lot *lot)
{
    struct mesh_order order = vehicle->swarm.order;

    order.kind = lot ? ORDER_MEASURE : ORDER_WAIT;
    if (lot) {
        order.point_id = lot->point.id;
        order.route[order.route_length++] =
            (struct mesh_waypoint){ lot->point.place, lot->point.height_m };
        vehicle_note(vehicle, "decision", "it flies to point %" PRId64 ", which it has won",
                     order.point_id);
    }
    failsafe_replace_order(vehicle, &order);
}

void swarm_enlist(struct vehicle *vehicle, const struct mesh_order *order)
{
    vehicle->swarm = (struct swarm){ .is_enlisted = true,
                                     .order = *order,
                                     .useful_ms = vehicle->now_ms,
                                     .parked_ms = vehicle->swarm.parked_ms };
    vehicle->swarm.order.route_length = 0;
    give_itself(vehicle, NULL);
}

void swarm_leave(struct vehicle *vehicle)
{
    struct swarm *swarm = &vehicle->swarm;

    swarm->is_enlisted = false;
    bidder_release(&swarm->bidder);
    while (swarm->lots.route_length > 0) {
        lots_drop(&swarm->lots, 0);
    }
}

void swarm_dismiss(struct vehicle *vehicle)
{
    swarm_leave(vehicle);
    lots_release(&vehicle->swarm.lots);
}

static int64_t unlinked_ms(const struct vehicle *vehicle)
{
    return vehicle->now_ms - vehicle->linked_ms;
}

/* Not if it has taken off unseen: only the ground knows who may be standing beside it. */
bool swarm_may_go_on(const struct vehicle *vehicle)
{
    return vehicle->swarm.is_enlisted && fence_is_current(vehicle) &&
           vehicle->linked_ms > vehicle->swarm.parked_ms &&
           unlinked_ms(vehicle) < INT64_C(1000) * vehicle->swarm.order.autonomy_s;
}

/* The point that its present order is for, if that is not yet measured; else 0. */
static int64_t point_in_hand(const struct vehicle *vehicle)
{
    return vehicle->order.kind == ORDER_MEASURE && !vehicle->has_result ? vehicle->order.point_id
                                                                        : 0;
}

static bool is_in_outbox(const struct vehicle *vehicle, int64_t point_id)
{
    for (size_t i = 0; i < vehicle->outbox.count; i++) {
        const struct mesh_message *result = &vehicle->outbox.results[i];
        if (result->kind == MESH_MEASUREMENT && result->measurement.point_id == point_id &&
            result->measurement.mission_id == vehicle->swarm.order.mission_id) {
            return true;
        }
    }
    return false;
}

static void learn_point(struct vehicle *vehicle, size_t index, const struct auction_point *point)
{
    struct lots *lots = &vehicle->swarm.lots;

    lots->list[index].point = *point;
    lots->known_count++;
    if (is_in_outbox(vehicle, point->id)) {
        lots_close(lots, index);
    } else if (point->id == point_in_hand(vehicle) && lots->route_length == 0 &&
               !lots->list[index].is_done) {
        lots_take(lots, index, 0, vehicle->now_ms);
        lots->list[index].price = PRICE_FLYING;
        lots->is_committed = true;
    }
}

void swarm_hear_call(struct vehicle *vehicle, const struct mesh_auction_part *part)
{
    struct swarm *swarm = &vehicle->swarm;
    struct lots *lots = &swarm->lots;

    if (!swarm->is_enlisted || part->mission_id != swarm->order.mission_id) {
        return;
    }
    if (part->auction_id != lots->auction_id || part->total != lots->count) {
        lots_open(lots, vehicle->config.id, part->auction_id, part->total);
        swarm->next_to_say = 0;
    }
    for (size_t i = 0; i < part->count; i++) {
        if (!lots->list[part->first + i].point.id) {
            learn_point(vehicle, part->first + i, &part->points[i]);
        }
        if (part->points[i].is_closed) {
            lots_close(lots, part->first + i);
        }
    }
}

void swarm_hear_bids(struct vehicle *vehicle, uint32_t sender_id, const struct mesh_bids *bids)
{
    lots_hear(&vehicle->swarm.lots, sender_id, bids, vehicle->now_ms);
}

/* A weak pack is judged as it is; a strong one gets no credit. */
static double drain_pct_s(struct vehicle *vehicle)
{
    struct swarm *swarm = &vehicle->swarm;
    const struct flight_state *state = &vehicle->autopilot.state;

    if (!state->armed || !swarm->launch_ms) {
        swarm->launch_ms = vehicle->now_ms;
        swarm->launch_pct = state->battery_pct;
    }
    double used_pct = swarm->launch_pct - state->battery_pct;
    double flown_s = (double)(vehicle->now_ms - swarm->launch_ms) / 1000;
    return flight_drain_pct_s(swarm->order.endurance_s, used_pct, flown_s);
}

static struct tour survey(struct vehicle *vehicle)
{
    const struct vehicle_config *config = &vehicle->config;
    struct swarm *swarm = &vehicle->swarm;
    struct mesh_position here = vehicle_position(vehicle);
    double cruise_m = vehicle_own_height_m(vehicle);
    double dwell_s = (double)swarm->order.dwell_ms / 1000;

    if (vehicle->mode != MODE_MEASURING) {
        swarm->arrived_ms = vehicle->now_ms;
    }
    return (struct tour){
        .lots = &swarm->lots,
        .model = { FLIGHT_CRUISE_M_S, cruise_m, vehicle->autopilot.home, drain_pct_s(vehicle),
                   .router = vehicle->fence.router,
                   .shared_return_m =
                       heights_return_m(&config->limits, &config->mesh.schedule, config->id),
                   .crosses_low = flight_may_cross_low(&vehicle->fence.zones, cruise_m) },
        .start = { here.point, here.height_m },
        .dwell_s = dwell_s,
        .dwelt_s = fmin(dwell_s, (double)(vehicle->now_ms - swarm->arrived_ms) / 1000),
        .usable_pct = vehicle->autopilot.state.battery_pct - config->limits.reserve_pct,
        .legs_left = vehicle->fence.router ? LEGS_A_TURN_AMONG_ZONES : LEGS_A_TURN,
    };
}

static void close_what_it_has_measured(struct vehicle *vehicle)
{
    struct lots *lots = &vehicle->swarm.lots;

    if (vehicle->order.kind != ORDER_MEASURE || !vehicle->has_result || vehicle->protocol.host) {
        return;
    }
    for (size_t index = 0; index < lots->count; index++) {
        if (lots->list[index].point.id == vehicle->order.point_id) {
            lots_close(lots, index);
        }
    }
    protocol_fallback_note_success(&vehicle->fallback, ORDER_SWARM, vehicle->swarm.bidder.choice);
    give_itself(vehicle, NULL);
}

/* There are points that nobody holds, and its battery would do for none of those that it has tried.
 */
static bool is_too_low_to_help(struct vehicle *vehicle, struct tour *tour)
{
    const struct lots *lots = tour->lots;
    bool has_any = false;

    for (size_t i = 0;
         i < lots->count && lots->route_length == 0 && (tour->legs_left > 0 || !has_any); i++) {
        const struct lot *lot = &lots->list[i];
        if (lot_is_open(lot) && !lots_is_held(lots, lot, vehicle->now_ms)) {
            if (tour_spare_pct(tour, tour_find_insertion(tour, lot).extra_s, lot) >= 0) {
                return false;
            }
            has_any = true;
        }
    }
    return has_any;
}

static const char *find_reason_to_leave(struct vehicle *vehicle, struct tour *tour)
{
    struct swarm *swarm = &vehicle->swarm;
    bool is_cut_off = unlinked_ms(vehicle) >= GROUND_IS_GONE_MS;

    if (!vehicle->autopilot.state.armed) {
        return NULL;
    }
    if (!is_too_low_to_help(vehicle, tour)) {
        swarm->useful_ms = vehicle->now_ms;
    }
    if (vehicle->now_ms - swarm->useful_ms >= TOO_LOW_FOR_MS ||
        (unlinked_ms(vehicle) >= LINK_LOST_AFTER_MS &&
         !(tour->usable_pct >= flight_staying_pct(&tour->model, tour->start)))) {
        return "its battery will do for no more points, and it returned by itself";
    }
    if (vehicle->outbox.count + 2 >= OUTBOX_CAPACITY && !point_in_hand(vehicle)) {
        return "it can keep no more results, and returned by itself";
    }
    return is_cut_off && lots_are_all_done(&swarm->lots)
               ? "the swarm had no more to do without the ground, and it returned by itself"
               : NULL;
}

static bool is_undecided(const struct vehicle *vehicle)
{
    return point_in_hand(vehicle) && vehicle->mode != MODE_MEASURING &&
           vehicle_position(vehicle).height_m < vehicle->steering.crossing_m - DECIDES_BELOW_M;
}

/* The first of its route, once the others have had time to outbid it; or NULL. */
static struct lot *find_won(const struct vehicle *vehicle)
{
    const struct lots *lots = &vehicle->swarm.lots;
    struct lot *first = lots->route_length ? &lots->list[lots->route[0]] : NULL;
    int64_t trial_ms = UNCHALLENGED_CYCLES * tdma_cycle_ms(&vehicle->config.mesh.schedule);

    return first && (lots->is_committed || vehicle->now_ms - first->taken_ms >= trial_ms) ? first
                                                                                          : NULL;
}

static void commit(struct vehicle *vehicle, struct lot *won)
{
    if (point_in_hand(vehicle) != (won ? won->point.id : 0)) {
        give_itself(vehicle, won);
    }
    if (won && vehicle->swarm.is_enlisted) {
        vehicle->swarm.lots.is_committed = true;
        won->price = vehicle->mode == MODE_MEASURING ? PRICE_MEASURING : PRICE_FLYING;
    }
}

/* It takes off for whichever point comes first, and uses the climb to go on bargaining. */
static void follow_route(struct vehicle *vehicle)
{
    const struct lots *lots = &vehicle->swarm.lots;
    const struct flight_state *state = &vehicle->autopilot.state;
    struct lot *won = find_won(vehicle);
    bool is_under_way = state->landed_state != MAV_LANDED_STATE_ON_GROUND && !is_undecided(vehicle);

    if (is_under_way || lots->is_committed) {
        commit(vehicle, won);
    } else if (!state->armed && won && !point_in_hand(vehicle)) {
        give_itself(vehicle, won);
    } else if (!state->armed && lots->route_length == 0 && point_in_hand(vehicle)) {
        give_itself(vehicle, NULL);
    }
}

static void bargain(struct vehicle *vehicle, struct tour *tour)
{
    struct swarm *swarm = &vehicle->swarm;
    struct error err;

    if (!vehicle->autopilot.state.armed && unlinked_ms(vehicle) >= LINK_LOST_AFTER_MS) {
        tour->usable_pct = 0;
    }
    if (bidder_take_turn(&swarm->bidder, &vehicle->fallback, tour, vehicle->now_ms, &err)) {
        follow_route(vehicle);
    } else {
        failsafe_give_up_order(
            vehicle, err.message,
            protocol_fallback_note_failure(&vehicle->fallback, ORDER_SWARM, swarm->bidder.choice));
    }
}

void swarm_think(struct vehicle *vehicle)
{
    const struct lots *lots = &vehicle->swarm.lots;

    if (vehicle->autopilot.state.landed_state == MAV_LANDED_STATE_ON_GROUND) {
        vehicle->swarm.parked_ms = vehicle->now_ms;
    }
    if (!vehicle->swarm.is_enlisted || !autopilot_is_followed(&vehicle->autopilot) ||
        !geo_is_fix(vehicle->autopilot.home)) {
        return;
    }
    close_what_it_has_measured(vehicle);

    struct tour tour = survey(vehicle);
    const char *reason = vehicle->swarm.is_enlisted ? find_reason_to_leave(vehicle, &tour) : NULL;
    /* After a new call, the point that it is flying to may be in a part that is yet to come. */
    bool may_have_its_point =
        point_in_hand(vehicle) && lots->route_length == 0 && lots->known_count < lots->count;
    if (reason) {
        failsafe_go_home(vehicle, reason);
    } else if (vehicle->swarm.is_enlisted && lots->auction_id && company_is_present(vehicle) &&
               !may_have_its_point && !vehicle->is_interrupted) {
        bargain(vehicle, &tour);
    }
}

void swarm_describe(struct vehicle *vehicle, struct mesh_message *status)
{
    struct swarm *swarm = &vehicle->swarm;
    struct mesh_bids *bids = &status->status.bids;

    if (!swarm->lots.auction_id) {
        return;
    }
    /* First with an empty range, to see what room that leaves. */
    *bids = lots_describe(&swarm->lots, swarm->next_to_say, 0);
    *bids =
        lots_describe(&swarm->lots, swarm->next_to_say, mesh_room_after(&vehicle->node, status));
    if (!mesh_fits(&vehicle->node, status)) {
        *bids = (struct mesh_bids){ 0 };
        return;
    }
    swarm->next_to_say += bids->count;
    swarm->next_to_say = swarm->next_to_say < swarm->lots.count ? swarm->next_to_say : 0;
}
