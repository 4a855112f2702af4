#include "core/mesh/swarm_wire.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/json.h"
#include "core/geo/plane.h"

enum {
    STATUS_AGE_BITS = 4,
    STATUS_AGE_MASK = (1 << STATUS_AGE_BITS) - 1,
    FURTHEST_DM = 1000000,
    HIGHEST_M = 1000
};

/* Returns how many numbers it wrote: 2, or 0 for a place that is unknown or too far away. */
static size_t list_place(const struct plane *plane, struct geo_point place, int32_t numbers[2])
{
    struct geo_offset offset = plane_project(plane, place);

    if (!geo_is_fix(place) || !(hypot(offset.north_m, offset.east_m) * DM_PER_M < FURTHEST_DM)) {
        return 0;
    }
    numbers[0] = (int32_t)lround(offset.north_m * DM_PER_M);
    numbers[1] = (int32_t)lround(offset.east_m * DM_PER_M);
    return 2;
}

static struct geo_point read_place(const struct plane *plane, const int32_t *numbers, size_t count)
{
    if (count != 2 || llabs(numbers[0]) > FURTHEST_DM || llabs(numbers[1]) > FURTHEST_DM) {
        return GEO_NOWHERE;
    }
    return plane_place(plane, (struct geo_offset){ numbers[0] / DM_PER_M, numbers[1] / DM_PER_M });
}

/* 0 stands for no limit, so a top at the datum is sent as a metre above it. */
static int32_t encode_top(double high_m)
{
    int32_t top_m = (int32_t)ceil(fmax(high_m, -HIGHEST_M));

    return top_m + (top_m == 0);
}

OCONTSOLAR__Traffic *traffic_encode(const struct mesh_traffic *traffic, struct geo_point here,
                                    struct traffic_wire *storage)
{
    const struct plane plane = plane_at(here);
    const struct claim *claim = &traffic->claim;
    OCONTSOLAR__Traffic *wire = &storage->wire;

    *storage = (struct traffic_wire){ .wire = OCONTSOLAR__TRAFFIC__INIT };
    wire->stance = traffic->state;
    wire->head = storage->head;
    wire->pad = storage->pad;
    wire->wish = storage->requested;
    if (traffic->state != TRAFFIC_PARKED) {
        wire->n_head = list_place(&plane, claim->head, storage->head);
        wire->n_pad = list_place(&plane, traffic->pad, storage->pad);
        wire->lowm = (int32_t)floor(fmax(claim->low_m, -HIGHEST_M));
        wire->highm = claim->high_m < HIGHEST_M ? encode_top(claim->high_m) : 0;
    }
    wire->n_wish =
        traffic->priority ? list_place(&plane, traffic->requested, storage->requested) : 0;
    wire->rank = traffic->priority;
    wire->giveswayto = traffic->gives_way_to;
    for (size_t i = 0; i < traffic->vehicle_count; i++) {
        storage->status_ages[i / 2] |= traffic->status_ages[i + 1] << (i % 2 * STATUS_AGE_BITS);
    }
    wire->lags = (ProtobufCBinaryData){ (traffic->vehicle_count + 1) / 2, storage->status_ages };
    return wire;
}

bool traffic_decode(const OCONTSOLAR__Traffic *wire, struct geo_point here,
                    struct mesh_traffic *traffic)
{
    const struct plane plane = plane_at(here);
    struct geo_point head = read_place(&plane, wire->head, wire->n_head);
    struct geo_point requested = read_place(&plane, wire->wish, wire->n_wish);

    *traffic = (struct mesh_traffic){
        .is_present = true,
        /* An unknown state, from a later version, is treated as the state that needs the most
         * space. */
        .state = wire->stance < TRAFFIC_STATE_COUNT ? wire->stance : TRAFFIC_UNCONTROLLED,
        .claim = { geo_is_fix(head) ? head : here, wire->lowm,
                   wire->highm ? (double)wire->highm : INFINITY },
        .pad = read_place(&plane, wire->pad, wire->n_pad),
        .requested = requested,
        .priority = geo_is_fix(requested) ? wire->rank : 0,
        .gives_way_to = wire->giveswayto,
    };
    memset(traffic->status_ages, MESH_STATUS_AGE_UNKNOWN, sizeof traffic->status_ages);
    for (size_t i = 0; i < 2 * wire->lags.len && i + 1 < MESH_MAX_SLOTS; i++) {
        traffic->status_ages[i + 1] =
            (wire->lags.data[i / 2] >> (i % 2 * STATUS_AGE_BITS)) & STATUS_AGE_MASK;
        traffic->vehicle_count++;
    }
    return wire->giveswayto < MESH_MAX_SLOTS;
}

OCONTSOLAR__Bids *bids_encode(const struct mesh_bids *bids, struct bids_wire *storage)
{
    OCONTSOLAR__Bids *wire = &storage->wire;
    size_t length = sizeof bids->measured;
    size_t before = bids->first;

    *storage = (struct bids_wire){ .wire = OCONTSOLAR__BIDS__INIT };
    wire->callid = bids->auction_id;
    wire->lackspoints = bids->lacks_points;
    wire->flyingto = bids->is_committed ? bids->commitment.index + 1 : 0;
    wire->ismeasuring = bids->is_committed && bids->commitment.price == PRICE_MEASURING;
    wire->first = (uint32_t)bids->first;
    wire->count = (uint32_t)bids->count;
    while (length > 0 && bids->measured[length - 1] == 0) {
        length--;
    }
    memcpy(storage->measured, bids->measured, length);
    wire->measured = (ProtobufCBinaryData){ length, storage->measured };
    wire->holdings = storage->held;
    for (size_t i = 0; i < bids->held_count; before = bids->held[i++].index) {
        storage->held[wire->n_holdings++] = (uint32_t)(bids->held[i].index - before);
        storage->held[wire->n_holdings++] = bids->held[i].price;
    }
    return wire;
}

bool bids_decode(const OCONTSOLAR__Bids *wire, struct mesh_bids *bids)
{
    uint64_t index = wire->first;
    uint64_t end = index + wire->count;

    if (end > MESH_MAX_AUCTION_POINTS || wire->count > MESH_MAX_BID_RANGE ||
        wire->flyingto > MESH_MAX_AUCTION_POINTS || wire->measured.len > sizeof bids->measured ||
        wire->n_holdings / 2 > MESH_MAX_BIDS) {
        return false;
    }
    *bids = (struct mesh_bids){
        .auction_id = wire->callid,
        .lacks_points = wire->lackspoints,
        .is_committed = wire->flyingto > 0,
        .commitment = { wire->flyingto ? wire->flyingto - 1 : 0,
                        wire->ismeasuring ? PRICE_MEASURING : PRICE_FLYING },
        .first = wire->first,
        .count = wire->count,
        .held_count = wire->n_holdings / 2,
    };
    if (wire->measured.len > 0) {
        memcpy(bids->measured, wire->measured.data, wire->measured.len);
    }
    for (size_t i = 0; i < bids->held_count; i++) {
        index += wire->holdings[2 * i];
        if (index >= end || wire->holdings[2 * i + 1] > PRICE_MAX) {
            return false;
        }
        bids->held[i] = (struct mesh_bid){ index, wire->holdings[2 * i + 1] };
    }
    return true;
}

OCONTSOLAR__CallPart *auction_encode(const struct mesh_auction_part *part,
                                     struct auction_wire *storage)
{
    OCONTSOLAR__CallPart *wire = &storage->wire;
    int64_t before[AUCTION_POINT_NUMBERS] = { 0 };

    *storage = (struct auction_wire){ .wire = OCONTSOLAR__CALL_PART__INIT };
    wire->callid = part->auction_id;
    wire->missionid = (uint64_t)part->mission_id;
    wire->total = (uint32_t)part->total;
    wire->first = (uint32_t)part->first;
    wire->numbers = storage->numbers;
    for (size_t i = 0; i < part->count; i++) {
        const struct auction_point *point = &part->points[i];
        const int64_t numbers[] = { point->id, llround(point->place.latitude_deg * E7_PER_DEGREE),
                                    llround(point->place.longitude_deg * E7_PER_DEGREE),
                                    llround(point->height_m * DM_PER_M) };
        for (size_t k = 0; k < AUCTION_POINT_NUMBERS; k++) {
            storage->numbers[wire->n_numbers++] = numbers[k] - before[k];
            before[k] = numbers[k];
        }
        wire->closed |= (uint32_t)point->is_closed << i;
    }
    return wire;
}

bool auction_decode(const OCONTSOLAR__CallPart *wire, struct mesh_auction_part *part)
{
    int64_t numbers[AUCTION_POINT_NUMBERS] = { 0 };
    bool ok = true;

    *part =
        (struct mesh_auction_part){ wire->callid, (int64_t)wire->missionid, wire->total,
                                    wire->first, .count = wire->n_numbers / AUCTION_POINT_NUMBERS };
    if (!part->auction_id || wire->missionid > ID_MAX || part->total > MESH_MAX_AUCTION_POINTS ||
        part->count > MESH_MAX_AUCTION_PART || (uint64_t)part->first + part->count > part->total) {
        return false;
    }
    for (size_t i = 0; ok && i < part->count; i++) {
        struct auction_point *point = &part->points[i];
        for (size_t k = 0; k < AUCTION_POINT_NUMBERS; k++) {
            int64_t difference = wire->numbers[i * AUCTION_POINT_NUMBERS + k];
            ok = ok && difference >= -ID_MAX && difference <= ID_MAX;
            numbers[k] += ok ? difference : 0;
        }
        *point = (struct auction_point){
            numbers[0],
            { (double)numbers[1] / E7_PER_DEGREE, (double)numbers[2] / E7_PER_DEGREE },
            (double)numbers[3] / DM_PER_M,
            wire->closed >> i & 1,
        };
        ok = ok && point->id > 0 && point->id <= ID_MAX && geo_is_valid(point->place) &&
             fabs(point->height_m) < HIGHEST_M;
    }
    return ok;
}
