#include "vehicle/swarm/auction.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

/* A vehicle's bids lapse when it has been silent for this long. */
enum { BID_LAPSES_MS = 10000 };

enum { BYTES_PER_BID = 3, BYTES_AROUND_BIDS = 9 };

void auction_open(struct auction *auction, uint32_t own_id, uint32_t id, size_t count)
{
    auction_release(auction);
    *auction =
        (struct auction){ own_id, id, memory_new(count, sizeof *auction->entries), .count = count };
}

void auction_release(struct auction *auction)
{
    free(auction->entries);
    *auction = (struct auction){ 0 };
}

void auction_learn_point(struct auction *auction, size_t index, const struct auction_point *point)
{
    auction->entries[index].point = *point;
    auction->known_count++;
}

bool auction_is_open(const struct auction_entry *entry)
{
    return entry->point.id && !entry->is_done;
}

bool auction_has_winner(const struct auction *auction, const struct auction_entry *entry,
                        int64_t now_ms)
{
    return entry->winner_id == auction->own_id ||
           (entry->winner_id && now_ms - auction->heard_ms[entry->winner_id] < BID_LAPSES_MS);
}

bool auction_is_finished(const struct auction *auction)
{
    for (size_t i = 0; i < auction->count; i++) {
        if (!auction->entries[i].is_done) {
            return false;
        }
    }
    return true;
}

const struct auction_entry *auction_stop(const struct auction *auction, size_t stop)
{
    return stop < auction->route_length ? &auction->entries[auction->route[stop]] : NULL;
}

void auction_take(struct auction *auction, size_t index, size_t stop, int64_t now_ms)
{
    memmove(auction->route + stop + 1, auction->route + stop,
            (auction->route_length++ - stop) * sizeof *auction->route);
    auction->route[stop] = (uint16_t)index;
    auction->entries[index].winner_id = auction->own_id;
    auction->entries[index].taken_ms = now_ms;
}

void auction_drop(struct auction *auction, size_t stop)
{
    auction->entries[auction->route[stop]].winner_id = 0;
    auction->is_committed &= stop > 0;
    memmove(auction->route + stop, auction->route + stop + 1,
            (--auction->route_length - stop) * sizeof *auction->route);
}

void auction_reverse(struct auction *auction, size_t first_stop, size_t last_stop)
{
    for (; first_stop < last_stop; first_stop++, last_stop--) {
        uint16_t index = auction->route[first_stop];
        auction->route[first_stop] = auction->route[last_stop];
        auction->route[last_stop] = index;
    }
}

void auction_set_price(struct auction *auction, size_t stop, uint16_t price)
{
    auction->entries[auction->route[stop]].price = price;
}

void auction_commit(struct auction *auction, uint16_t price)
{
    auction->is_committed = true;
    auction_set_price(auction, 0, price);
}

static void drop_if_ours(struct auction *auction, size_t index)
{
    for (size_t stop = 0; auction->entries[index].winner_id == auction->own_id; stop++) {
        if (auction->route[stop] == index) {
            auction_drop(auction, stop);
        }
    }
}

void auction_close(struct auction *auction, size_t index)
{
    drop_if_ours(auction, index);
    auction->entries[index].is_done = true;
}

static void hear_bid(struct auction *auction, uint32_t sender_id, struct mesh_bid bid,
                     int64_t now_ms)
{
    struct auction_entry *entry = &auction->entries[bid.index];

    if (!auction_has_winner(auction, entry, now_ms) || entry->winner_id == sender_id ||
        bid.price < entry->price || (bid.price == entry->price && sender_id < entry->winner_id)) {
        drop_if_ours(auction, bid.index);
        entry->winner_id = sender_id;
        entry->price = bid.price;
    }
}

void auction_hear_bids(struct auction *auction, uint32_t sender_id, const struct mesh_bids *bids,
                       int64_t now_ms)
{
    if (!bids->auction_id || bids->auction_id != auction->id ||
        bids->first + bids->count > auction->count || bids->commitment.index >= auction->count) {
        return;
    }
    auction->heard_ms[sender_id] = now_ms;
    /* The sender lists all of its bids in this range, so its earlier bids here are void. */
    for (size_t index = bids->first; index < bids->first + bids->count; index++) {
        struct auction_entry *entry = &auction->entries[index];
        entry->winner_id = entry->winner_id == sender_id ? 0 : entry->winner_id;
        if (!entry->is_done && bids_say_measured(bids, index)) {
            auction_close(auction, index);
        }
    }
    for (size_t i = 0; i < bids->held_count; i++) {
        hear_bid(auction, sender_id, bids->held[i], now_ms);
    }
    if (bids->is_committed) {
        hear_bid(auction, sender_id, bids->commitment, now_ms);
    }
}

/* Each point in the range costs one bit, which says whether it is measured. The committed point is
 * sent in every status, whatever the range. */
struct mesh_bids auction_describe(const struct auction *auction, int64_t bytes)
{
    struct mesh_bids bids = { auction->id, auction->known_count < auction->count,
                              auction->is_committed, .first = auction->next_to_announce };

    if (auction->is_committed) {
        bids.commitment =
            (struct mesh_bid){ auction->route[0], auction->entries[auction->route[0]].price };
    }
    bytes -= BYTES_AROUND_BIDS;
    for (size_t index = bids.first; index < auction->count && bids.count < MESH_MAX_BID_RANGE;
         index++, bids.count++) {
        const struct auction_entry *entry = &auction->entries[index];
        bool is_listed = entry->winner_id == auction->own_id &&
                         !(auction->is_committed && index == auction->route[0]);
        bytes -= (bids.count % 8 == 0) + (is_listed ? BYTES_PER_BID : 0);
        if (bytes < 0 || (is_listed && bids.held_count == MESH_MAX_BIDS)) {
            break;
        }
        if (is_listed) {
            bids.held[bids.held_count++] = (struct mesh_bid){ index, entry->price };
        }
        if (entry->is_done) {
            bids_mark_measured(&bids, index);
        }
    }
    return bids;
}

void auction_note_announced(struct auction *auction, const struct mesh_bids *bids)
{
    size_t next = bids->first + bids->count;

    auction->next_to_announce = next < auction->count ? next : 0;
}
