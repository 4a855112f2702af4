#include "vehicle/swarm/bidder.h"

static const struct script_limits LIMITS = { .instructions = 1000000,
                                             .memory_bytes = 4 << 20,
                                             .processor_ms = 250 };

static const char BID[] = "bid";

/* A price doubles in so many steps. Another's point is taken for this many less, which is 30%, so
 * that two do not pass it to and fro. */
enum { STEPS_AN_OCTAVE = 256, LEAST_GAIN = 130 };

enum { READ_PERIOD_MS = 5000 };
enum { LOTS_A_TURN = 96, IMPROVEMENTS_A_TURN = 4, NO_BID = UINT16_MAX };

/* Setting out asks for more than going on does. */
static const double KEEPS_DOWN_TO_PCT = -1;

struct turn {
    struct bidder *bidder;
    struct tour *tour;
    int64_t now_ms;
    lua_State *lua;
};

struct offer {
    const struct lot *lot;
    double busy_s;
    double extra_s;
    double spare_pct;
};

void bidder_release(struct bidder *bidder)
{
    script_host_free(bidder->host);
    json_decref(bidder->bundle);
    json_decref(bidder->choice);
    *bidder = (struct bidder){ 0 };
}

static void load(lua_State *lua, void *context)
{
    const struct bidder *bidder = context;

    bundle_offer_require(lua, bidder->bundle);
    bundle_run(lua, bidder->bundle, SCRIPT_PROTOCOLS, BID);
    if (!lua_isfunction(lua, -1)) {
        luaL_error(lua, "bid.lua must end with `return function(offer)`");
    }
    lua_setfield(lua, LUA_REGISTRYINDEX, BID);
}

static uint16_t ask_price(const struct turn *turn, struct offer offer)
{
    lua_State *lua = turn->lua;

    lua_getfield(lua, LUA_REGISTRYINDEX, BID);
    lua_createtable(lua, 0, 8);
    script_set_integer(lua, "vehicle_id", turn->tour->lots->own_id);
    script_set_integer(lua, "point_id", offer.lot->point.id);
    script_set_number(lua, "distance",
                      geo_distance_m(turn->tour->start.point, offer.lot->point.place));
    script_set_number(lua, "busy", fmax(offer.busy_s, 0));
    script_set_number(lua, "extra", fmax(offer.extra_s, 0));
    script_set_number(lua, "usable", turn->tour->usable_pct);
    script_set_number(lua, "spare", fmax(offer.spare_pct, 0));
    lua_call(lua, 1, 1);

    bool passes = lua_isnil(lua, -1);
    double bid = lua_tonumber(lua, -1);
    if (!passes && (lua_type(lua, -1) != LUA_TNUMBER || !(bid >= 0))) {
        luaL_error(lua, "bid.lua must return a number of 0 or more, or nil");
    }
    lua_pop(lua, 1);
    return passes ? NO_BID
                  : (uint16_t)fmin(PRICE_LEAST_BID + round(STEPS_AN_OCTAVE * log2(1 + bid)),
                                   PRICE_MOST);
}

static const struct lot *last_of(const struct tour *tour)
{
    return tour_lot(tour, tour->lots->route_length - 1);
}

static void drop_what_the_battery_will_not_do(struct tour *tour)
{
    struct lots *lots = tour->lots;

    while (lots->route_length > lots->is_committed &&
           !(tour_spare_pct(tour, tour_seconds(tour), last_of(tour)) >= KEEPS_DOWN_TO_PCT)) {
        lots_drop(lots, lots->route_length - 1);
    }
}

static void improve(const struct turn *turn)
{
    const struct lots *lots = turn->tour->lots;
    size_t movable = lots->route_length - lots->is_committed;

    for (size_t i = 0;
         movable > 1 && i < IMPROVEMENTS_A_TURN && i < movable && turn->tour->legs_left > 0; i++) {
        tour_improve(turn->tour, lots->is_committed + turn->bidder->next_to_improve++ % movable);
    }
}

static void price_route(const struct turn *turn)
{
    struct tour *tour = turn->tour;
    struct lots *lots = tour->lots;
    double seconds = tour_seconds(tour);
    double spare_pct = lots->route_length ? tour_spare_pct(tour, seconds, last_of(tour)) : 0;

    for (size_t at = lots->route_length; at-- > lots->is_committed;) {
        struct lot *lot = &lots->list[lots->route[at]];
        double saving_s = tour_saving_s(tour, at);
        lot->price =
            ask_price(turn, (struct offer){ lot, seconds - saving_s, saving_s, spare_pct });
        if (lot->price == NO_BID) {
            lots_drop(lots, at);
        }
    }
}

struct bargain {
    size_t index;
    size_t at;
    int gain; /* 0 if there is none */
};

/* Any point that nobody holds comes before any that somebody does, and the cheapest first. */
static int gain_of(const struct turn *turn, const struct lot *lot, int price)
{
    if (price == NO_BID) {
        return 0;
    }
    if (!lots_is_held(turn->tour->lots, lot, turn->now_ms)) {
        return 3 * PRICE_MOST - price;
    }
    return lot->price - price >= LEAST_GAIN ? lot->price - price : 0;
}

static bool is_for_sale(const struct turn *turn, const struct lot *lot)
{
    const struct lots *lots = turn->tour->lots;

    return lot_is_open(lot) && lot->holder_id != lots->own_id &&
           !(lots_is_held(lots, lot, turn->now_ms) && lot->price < PRICE_LEAST_BID);
}

/* A long call is gone through a part at a time. */
static struct bargain find_bargain(const struct turn *turn)
{
    struct tour *tour = turn->tour;
    const struct lots *lots = tour->lots;
    double busy_s = tour_seconds(tour);
    struct bargain best = { 0 };

    for (size_t seen = 0, tried = 0;
         seen < lots->count && tried < LOTS_A_TURN && (tour->legs_left > 0 || tried == 0); seen++) {
        size_t index = turn->bidder->next_lot++ % lots->count;
        const struct lot *lot = &lots->list[index];
        if (!is_for_sale(turn, lot)) {
            continue;
        }
        struct insertion insertion = tour_find_insertion(tour, lot);
        double spare_pct = tour_spare_pct(tour, busy_s + insertion.extra_s,
                                          insertion.at == lots->route_length ? lot : last_of(tour));
        int price =
            spare_pct >= 0
                ? ask_price(turn, (struct offer){ lot, busy_s, insertion.extra_s, spare_pct })
                : NO_BID;
        int gain = gain_of(turn, lot, price);
        best = gain > best.gain ? (struct bargain){ index, insertion.at, gain } : best;
        tried++;
    }
    return best;
}

static void bid(lua_State *lua, void *context)
{
    struct turn *turn = context;
    struct lots *lots = turn->tour->lots;

    turn->lua = lua;
    drop_what_the_battery_will_not_do(turn->tour);
    improve(turn);

    struct bargain bargain = find_bargain(turn);
    if (bargain.gain && lots->route_length < LOTS_LONGEST_ROUTE) {
        lots_take(lots, bargain.index, bargain.at, turn->now_ms);
    }
    price_route(turn);
}

static bool read_script_if_changed(struct bidder *bidder, const struct protocol_fallback *fallback,
                                   int64_t now_ms, struct error *err)
{
    json_t *choice = protocol_fallback_choose(fallback, ORDER_SWARM, err);

    if (bidder->host && json_equal(choice, bidder->choice)) {
        json_decref(choice);
        return true;
    }
    bidder_release(bidder);
    bidder->choice = choice;
    if (!choice) {
        return false;
    }
    bidder->bundle = protocol_fallback_bundle(choice);
    bidder->host = script_host_new(LIMITS, now_ms);
    return script_run(bidder->host, load, bidder, err);
}

bool bidder_take_turn(struct bidder *bidder, const struct protocol_fallback *fallback,
                      struct tour *tour, int64_t now_ms, struct error *err)
{
    if (now_ms >= bidder->read_again_ms) {
        if (!read_script_if_changed(bidder, fallback, now_ms, err)) {
            return false;
        }
        bidder->read_again_ms = now_ms + READ_PERIOD_MS;
    }
    return script_run(bidder->host, bid, &(struct turn){ bidder, tour, .now_ms = now_ms }, err);
}
