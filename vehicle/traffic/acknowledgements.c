#include "vehicle/traffic/acknowledgements.h"

/* Acknowledgements are steady if the latest is under FRESH_MS old, and they have been arriving for
 * SETTLING_MS with no gap as long as BREAK_MS. */
enum { FRESH_MS = 1500, BREAK_MS = 4000, SETTLING_MS = 2500 };

/* The ground says that it hears a vehicle for 3 s after it last did, and may be a second late. */
enum { GROUND_DELAY_MS = 4000 };

/* A neighbour's silence that has lasted this long is not the first sign of this radio failing. */
enum { LONG_SILENT_MS = 20000 };

void acknowledgements_init(struct acknowledgements *acks, const struct vehicle_config *config,
                           const struct vehicle_clock *clock, const struct neighbours *neighbours)
{
    *acks = (struct acknowledgements){ config, clock, neighbours, .latest_ms = clock->now_ms };
}

static int64_t cycle_at(const struct acknowledgements *acks, int64_t fleet_ms)
{
    return fleet_ms / config_cycle_ms(acks->config);
}

static void note_acknowledgement(struct acknowledgements *acks)
{
    int64_t now_ms = acks->clock->now_ms;

    if (!acks->unbroken_since_ms || now_ms - acks->latest_ms >= BREAK_MS) {
        acks->unbroken_since_ms = now_ms;
    }
    acks->latest_ms = now_ms;
}

void acknowledgements_hear_ground(struct acknowledgements *acks)
{
    note_acknowledgement(acks);
    acks->ground_acked_cycle =
        cycle_at(acks, vehicle_clock_fleet_ms(acks->clock) - GROUND_DELAY_MS);
}

void acknowledgements_hear_status(struct acknowledgements *acks, const struct mesh_status *status)
{
    struct acknowledgement *ack = &acks->by_id[status->vehicle_id];
    int age = status->traffic.status_ages[acks->config->id];
    int64_t now_ms = acks->clock->now_ms;

    if (now_ms - ack->heard_ms >= ACKNOWLEDGEMENTS_TIMEOUT_MS) {
        ack->waiting_since_ms = now_ms;
    }
    ack->heard_ms = now_ms;
    ack->heard_cycle = cycle_at(acks, status->time_ms);
    if (age != MESH_STATUS_AGE_UNKNOWN && ack->heard_cycle - age > ack->acked_cycle) {
        ack->acked_cycle = ack->heard_cycle - age;
        ack->waiting_since_ms = now_ms;
        note_acknowledgement(acks);
    }
}

void acknowledgements_describe(const struct acknowledgements *acks, struct mesh_status *status)
{
    struct mesh_traffic *traffic = &status->traffic;
    int64_t cycle = cycle_at(acks, status->time_ms);

    traffic->vehicle_count = (size_t)acks->config->mesh.schedule.slot_count - 1;
    for (size_t id = 1; id <= traffic->vehicle_count; id++) {
        int64_t age = cycle - acks->by_id[id].heard_cycle;
        traffic->status_ages[id] =
            age >= 0 && age < MESH_STATUS_AGE_UNKNOWN ? age : MESH_STATUS_AGE_UNKNOWN;
    }
}

int64_t acknowledgements_missing_ms(const struct acknowledgements *acks, bool is_only_vehicle)
{
    bool is_alone = is_only_vehicle && !neighbours_next(acks->neighbours, NULL);

    return is_alone ? 0 : acks->clock->now_ms - acks->latest_ms;
}

bool acknowledgements_are_steady(const struct acknowledgements *acks, bool is_only_vehicle)
{
    return acknowledgements_missing_ms(acks, is_only_vehicle) < FRESH_MS &&
           acks->unbroken_since_ms && acks->clock->now_ms - acks->unbroken_since_ms >= SETTLING_MS;
}

/* A neighbour that is not awaited, or has recently timed out, is skipped only if another node has
 * acknowledged the cycle. That shows that the fault is in the neighbour's radio, and not in this
 * vehicle's. */
bool acknowledgements_cover(const struct acknowledgements *acks, int64_t cycle, uint64_t awaited,
                            bool is_only_vehicle)
{
    int64_t now_ms = acks->clock->now_ms;
    bool needs_proof = false;
    bool has_proof = acks->ground_acked_cycle >= cycle;

    FOR_EACH_NEIGHBOUR (other, acks->neighbours) {
        const struct acknowledgement *ack = &acks->by_id[other->id];
        if (ack->acked_cycle >= cycle) {
            has_proof = true;
        } else if ((awaited >> other->id & 1) &&
                   now_ms - ack->waiting_since_ms < ACKNOWLEDGEMENTS_TIMEOUT_MS) {
            return false;
        } else {
            needs_proof |= now_ms - ack->heard_ms < LONG_SILENT_MS;
        }
    }
    return acknowledgements_are_steady(acks, is_only_vehicle) && (has_proof || !needs_proof);
}
