#include "core/mesh/zone_transfer.h"

#include <assert.h>
#include <string.h>

#include "core/mesh/wire.h"

static size_t count_parts(const struct zone_transfer *transfer)
{
    return transfer->length / MESH_ZONES_PART + 1;
}

struct zone_transfer zone_transfer_pack(const struct zones *zones)
{
    OCONTSOLAR__ZoneSet set = OCONTSOLAR__ZONE_SET__INIT;
    OCONTSOLAR__ZoneSet__Zone wires[ZONES_MAX];
    OCONTSOLAR__ZoneSet__Zone *wire_list[ZONES_MAX];
    int32_t numbers[2 * ZONES_MAX_CORNERS];
    struct zone_transfer transfer = { 0 };

    for (size_t i = 0; i < zones->corner_count; i++) {
        numbers[2 * i] = (int32_t)lround(zones->places[i].latitude_deg * E7_PER_DEGREE);
        numbers[2 * i + 1] = (int32_t)lround(zones->places[i].longitude_deg * E7_PER_DEGREE);
    }
    FOR_EACH_ZONE (zone, zones) {
        OCONTSOLAR__ZoneSet__Zone *wire = wire_list[set.n_zones] = &wires[set.n_zones];
        ocontsolar__zone_set__zone__init(wire);
        wire->isfence = zone->is_fence;
        wire->n_cornerse7 = 2 * zone->corner_count;
        wire->cornerse7 = numbers + 2 * zone->first_corner;
        wire->radiuscm = (uint32_t)lround(zone->radius_m * CM_PER_M);
        wire->hastop = isfinite(zone->top_m);
        wire->topcm = wire->hastop ? (int32_t)lround(zone->top_m * CM_PER_M) : 0;
        set.n_zones++;
    }
    set.zones = wire_list;
    assert(ocontsolar__zone_set__get_packed_size(&set) <= sizeof transfer.bytes);
    transfer.length = ocontsolar__zone_set__pack(&set, transfer.bytes);
    transfer.hash = wire_hash(transfer.bytes, transfer.length);
    return transfer;
}

struct mesh_zones_part zone_transfer_part(const struct zone_transfer *transfer, size_t count)
{
    struct mesh_zones_part part = { transfer->hash, count % count_parts(transfer),
                                    .whole_length = transfer->length };
    size_t left = transfer->length - part.index * MESH_ZONES_PART;

    part.length = left < MESH_ZONES_PART ? left : MESH_ZONES_PART;
    memcpy(part.bytes, transfer->bytes + part.index * MESH_ZONES_PART, part.length);
    return part;
}

static bool unpack_zone(const OCONTSOLAR__ZoneSet__Zone *wire, struct zones *zones)
{
    const struct zone zone = { wire->isfence, wire->radiuscm / CM_PER_M,
                               wire->hastop ? wire->topcm / CM_PER_M : INFINITY,
                               .corner_count = wire->n_cornerse7 / 2 };
    struct geo_point corners[ZONES_MAX_CORNERS];
    struct error err;

    if (zone.corner_count > ZONES_MAX_CORNERS) {
        return false;
    }
    for (size_t i = 0; i < zone.corner_count; i++) {
        corners[i] = (struct geo_point){ wire->cornerse7[2 * i] / E7_PER_DEGREE,
                                         wire->cornerse7[2 * i + 1] / E7_PER_DEGREE };
    }
    return zones_add(zones, zone, corners, &err);
}

static bool unpack(const struct zone_transfer *transfer, struct zones *zones)
{
    OCONTSOLAR__ZoneSet *set =
        ocontsolar__zone_set__unpack(NULL, transfer->length, transfer->bytes);
    bool ok = set;

    *zones = (struct zones){ 0 };
    for (size_t i = 0; ok && i < set->n_zones; i++) {
        ok = unpack_zone(set->zones[i], zones);
    }
    ocontsolar__zone_set__free_unpacked(set, NULL);
    return ok;
}

bool zone_transfer_add(struct zone_transfer *transfer, const struct mesh_zones_part *part,
                       struct zones *zones)
{
    if (part->zones_hash != transfer->hash || part->whole_length != transfer->length) {
        *transfer = (struct zone_transfer){ part->zones_hash, .length = part->whole_length };
    }
    memcpy(transfer->bytes + part->index * MESH_ZONES_PART, part->bytes, part->length);
    transfer->parts_held |= UINT32_C(1) << part->index;
    if (transfer->parts_held != (UINT32_C(1) << count_parts(transfer)) - 1) {
        return false;
    }
    transfer->parts_held = 0;
    return wire_hash(transfer->bytes, transfer->length) == transfer->hash &&
           unpack(transfer, zones);
}
