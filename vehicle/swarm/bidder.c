#include "vehicle/swarm/bidder.h"

static const struct script_limits LIMITS = { .instructions = 1000000,
                                             .memory_bytes = 4 << 20,
                                             .processor_ms = 250 };

static const char BID[] = "bid";

/* On the radio a price is logarithmic: it rises by STEPS_PER_DOUBLING when the script's bid
 * doubles. Another vehicle's point is taken only for a price that is lower by LEAST_GAIN, which is
 * 30% of the bid. That stops two vehicles from passing a point back and forth. */
enum { STEPS_PER_DOUBLING = 256, LEAST_GAIN = 130 };

enum { POINTS_PER_TURN = 96, IMPROVEMENTS_PER_TURN = 4, NO_BID = UINT16_MAX };

/* A point is added only if the spare battery stays at 0 or more, but it is kept down to this. The
 * gap stops a point from being added and dropped over and over. */
static const double KEEPS_DOWN_TO_PCT = -1;

struct turn {
    struct bidder *bidder;
    struct tour *tour;
    int64_t now_ms;
    lua_State *lua;
};

/* What bid.lua is told about one point. */
struct offer {
    const struct auction_entry *entry;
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
    script_set_integer(lua, "vehicle_id", turn->tour->auction->own_id);
    script_set_integer(lua, "point_id", offer.entry->point.id);
    script_set_number(lua, "distance",
                      geo_distance_m(turn->tour->start.point, offer.entry->point.place));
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
                  : (uint16_t)fmin(PRICE_LEAST_BID + round(STEPS_PER_DOUBLING * log2(1 + bid)),
                                   PRICE_MAX);
}

static const struct auction_entry *last_of(const struct tour *tour)
{
    return auction_stop(tour->auction, tour->auction->route_length - 1);
}

static void trim_route_to_battery(struct tour *tour)
{
    struct auction *auction = tour->auction;

    while (auction->route_length > auction->is_committed &&
           !(tour_spare_pct(tour, tour_seconds(tour), last_of(tour)) >= KEEPS_DOWN_TO_PCT)) {
        auction_drop(auction, auction->route_length - 1);
    }
}

static void improve(const struct turn *turn)
{
    const struct auction *auction = turn->tour->auction;
    size_t movable = auction->route_length - auction->is_committed;

    for (size_t i = 0;
         movable > 1 && i < IMPROVEMENTS_PER_TURN && i < movable && turn->tour->legs_left > 0;
         i++) {
        tour_improve(turn->tour, auction->is_committed + turn->bidder->next_to_improve++ % movable);
    }
}

static void price_route(const struct turn *turn)
{
    struct tour *tour = turn->tour;
    struct auction *auction = tour->auction;
    double seconds = tour_seconds(tour);
    double spare_pct = auction->route_length ? tour_spare_pct(tour, seconds, last_of(tour)) : 0;

    for (size_t stop = auction->route_length; stop-- > auction->is_committed;) {
        const struct auction_entry *entry = auction_stop(auction, stop);
        double saving_s = tour_saving_s(tour, stop);
        uint16_t price =
            ask_price(turn, (struct offer){ entry, seconds - saving_s, saving_s, spare_pct });
        auction_set_price(auction, stop, price);
        if (price == NO_BID) {
            auction_drop(auction, stop);
        }
    }
}

struct candidate {
    size_t index;
    size_t stop;
    int gain; /* 0 if no point is worth taking */
};

/* Ranks the candidates. A point with no bid comes before any point that another vehicle is winning.
 * Among points with no bid, the cheapest comes first. */
static int gain_of(const struct turn *turn, const struct auction_entry *entry, int price)
{
    if (price == NO_BID) {
        return 0;
    }
    if (!auction_has_winner(turn->tour->auction, entry, turn->now_ms)) {
        return 3 * PRICE_MAX - price;
    }
    return entry->price - price >= LEAST_GAIN ? entry->price - price : 0;
}

/* A point is not available while another vehicle is flying to it or measuring it. */
static bool is_available(const struct turn *turn, const struct auction_entry *entry)
{
    const struct auction *auction = turn->tour->auction;

    return auction_is_open(entry) && entry->winner_id != auction->own_id &&
           !(auction_has_winner(auction, entry, turn->now_ms) && entry->price < PRICE_LEAST_BID);
}

/* Each turn tries a limited number of points, and the next turn carries on from there. */
static struct candidate find_best_candidate(const struct turn *turn)
{
    struct tour *tour = turn->tour;
    const struct auction *auction = tour->auction;
    double busy_s = tour_seconds(tour);
    struct candidate best = { 0 };

    for (size_t seen = 0, tried = 0;
         seen < auction->count && tried < POINTS_PER_TURN && (tour->legs_left > 0 || tried == 0);
         seen++) {
        size_t index = turn->bidder->next_to_try++ % auction->count;
        const struct auction_entry *entry = &auction->entries[index];
        if (!is_available(turn, entry)) {
            continue;
        }
        tried++;
        if (!tour_can_reach(tour, entry)) {
            continue;
        }
        struct insertion insertion = tour_find_insertion(tour, entry);
        double spare_pct =
            tour_spare_pct(tour, busy_s + insertion.extra_s,
                           insertion.stop == auction->route_length ? entry : last_of(tour));
        int price =
            spare_pct >= 0
                ? ask_price(turn, (struct offer){ entry, busy_s, insertion.extra_s, spare_pct })
                : NO_BID;
        int gain = gain_of(turn, entry, price);
        best = gain > best.gain ? (struct candidate){ index, insertion.stop, gain } : best;
    }
    return best;
}

static void bid(lua_State *lua, void *context)
{
    struct turn *turn = context;
    struct auction *auction = turn->tour->auction;

    turn->lua = lua;
    trim_route_to_battery(turn->tour);
    improve(turn);

    struct candidate candidate = find_best_candidate(turn);
    if (candidate.gain && auction->route_length < AUCTION_LONGEST_ROUTE) {
        auction_take(auction, candidate.index, candidate.stop, turn->now_ms);
    }
    price_route(turn);
}

static bool load_script_if_changed(struct bidder *bidder, const struct protocol_fallback *fallback,
                                   int64_t now_ms, struct error *err)
{
    json_t *choice = protocol_fallback_choose(fallback, "bid", err);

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
    return load_script_if_changed(bidder, fallback, now_ms, err) &&
           script_run(bidder->host, bid, &(struct turn){ bidder, tour, .now_ms = now_ms }, err);
}
