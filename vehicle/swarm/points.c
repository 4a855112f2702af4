#include "vehicle/swarm/points.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

/* The points of one that has been silent for this long are anybody's. */
enum { HOLDING_LAPSES_MS = 10000 };

enum { BYTES_A_HOLDING = 3, BYTES_AROUND_HOLDINGS = 9 };

void lots_open(struct lots *lots, uint32_t own_id, uint32_t auction_id, size_t count)
{
    lots_release(lots);
    *lots =
        (struct lots){ own_id, auction_id, memory_new(count, sizeof *lots->list), .count = count };
}

void lots_release(struct lots *lots)
{
    free(lots->list);
    *lots = (struct lots){ 0 };
}

bool lot_is_open(const struct lot *lot)
{
    return lot->point.id && !lot->is_done;
}

bool lots_is_held(const struct lots *lots, const struct lot *lot, int64_t now_ms)
{
    return lot->holder_id == lots->own_id ||
           (lot->holder_id && now_ms - lots->heard_ms[lot->holder_id] < HOLDING_LAPSES_MS);
}

bool lots_are_all_done(const struct lots *lots)
{
    for (size_t i = 0; i < lots->count; i++) {
        if (!lots->list[i].is_done) {
            return false;
        }
    }
    return true;
}

void lots_take(struct lots *lots, size_t index, size_t at, int64_t now_ms)
{
    memmove(lots->route + at + 1, lots->route + at,
            (lots->route_length++ - at) * sizeof *lots->route);
    lots->route[at] = (uint16_t)index;
    lots->list[index].holder_id = lots->own_id;
    lots->list[index].taken_ms = now_ms;
}

void lots_drop(struct lots *lots, size_t at)
{
    lots->list[lots->route[at]].holder_id = 0;
    lots->is_committed &= at > 0;
    memmove(lots->route + at, lots->route + at + 1,
            (--lots->route_length - at) * sizeof *lots->route);
}

static void drop_if_ours(struct lots *lots, size_t index)
{
    for (size_t at = 0; lots->list[index].holder_id == lots->own_id; at++) {
        if (lots->route[at] == index) {
            lots_drop(lots, at);
        }
    }
}

void lots_close(struct lots *lots, size_t index)
{
    drop_if_ours(lots, index);
    lots->list[index].is_done = true;
}

static void weigh(struct lots *lots, uint32_t sender_id, struct mesh_bid holding, int64_t now_ms)
{
    struct lot *lot = &lots->list[holding.index];

    if (!lots_is_held(lots, lot, now_ms) || lot->holder_id == sender_id ||
        holding.price < lot->price || (holding.price == lot->price && sender_id < lot->holder_id)) {
        drop_if_ours(lots, holding.index);
        lot->holder_id = sender_id;
        lot->price = holding.price;
    }
}

void lots_hear(struct lots *lots, uint32_t sender_id, const struct mesh_bids *bids, int64_t now_ms)
{
    if (!bids->auction_id || bids->auction_id != lots->auction_id ||
        bids->first + bids->count > lots->count || bids->commitment.index >= lots->count) {
        return;
    }
    lots->heard_ms[sender_id] = now_ms;
    for (size_t index = bids->first; index < bids->first + bids->count; index++) {
        struct lot *lot = &lots->list[index];
        lot->holder_id = lot->holder_id == sender_id ? 0 : lot->holder_id;
        if (!lot->is_done && bids_say_measured(bids, index)) {
            lots_close(lots, index);
        }
    }
    for (size_t i = 0; i < bids->held_count; i++) {
        weigh(lots, sender_id, bids->held[i], now_ms);
    }
    if (bids->is_committed) {
        weigh(lots, sender_id, bids->commitment, now_ms);
    }
}

struct mesh_bids lots_describe(const struct lots *lots, size_t first, int64_t bytes)
{
    struct mesh_bids bids = { lots->auction_id, lots->known_count < lots->count, lots->is_committed,
                              .first = first };

    if (lots->is_committed) {
        bids.commitment = (struct mesh_bid){ lots->route[0], lots->list[lots->route[0]].price };
    }
    bytes -= BYTES_AROUND_HOLDINGS;
    for (size_t index = first; index < lots->count && bids.count < MESH_MAX_BID_RANGE;
         index++, bids.count++) {
        const struct lot *lot = &lots->list[index];
        bool is_listed =
            lot->holder_id == lots->own_id && !(lots->is_committed && index == lots->route[0]);
        bytes -= (bids.count % 8 == 0) + (is_listed ? BYTES_A_HOLDING : 0);
        if (bytes < 0 || (is_listed && bids.held_count == MESH_MAX_BIDS)) {
            break;
        }
        if (is_listed) {
            bids.held[bids.held_count++] = (struct mesh_bid){ index, lot->price };
        }
        if (lot->is_done) {
            bids_mark_measured(&bids, index);
        }
    }
    return bids;
}
