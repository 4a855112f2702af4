#include "vehicle/traffic/acknowledgements.h"

#include "vehicle/state.h"

enum { ANSWER_LASTS_MS = 1500, BREAK_MS = 4000, SETTLING_MS = 2500 };

/* The ground says that it hears a vehicle for 3 s after it last did, and may be a second late. */
enum { GROUND_LAGS_MS = 4000 };

/* After this long, a neighbour's silence is not the beginning of our own. */
enum { LONG_SILENT_MS = 20000 };

int64_t company_cycle(const struct vehicle *vehicle, int64_t fleet_ms)
{
    return fleet_ms / tdma_cycle_ms(&vehicle->config.mesh.schedule);
}

static void note_answer(struct vehicle *vehicle)
{
    struct company *company = &vehicle->company;

    if (!company->since_ms || vehicle->now_ms - company->answered_ms >= BREAK_MS) {
        company->since_ms = vehicle->now_ms;
    }
    company->answered_ms = vehicle->now_ms;
}

void company_hear_ground(struct vehicle *vehicle)
{
    note_answer(vehicle);
    vehicle->company.ground_cycle =
        company_cycle(vehicle, vehicle_fleet_ms(vehicle) - GROUND_LAGS_MS);
}

void company_hear(struct vehicle *vehicle, const struct mesh_status *status)
{
    struct companion *companion = &vehicle->company.companions[status->vehicle_id];
    int lag = status->traffic.status_ages[vehicle->config.id];

    if (vehicle->now_ms - companion->heard_ms >= COMPANY_PATIENCE_MS) {
        companion->awaited_ms = vehicle->now_ms;
    }
    companion->heard_ms = vehicle->now_ms;
    companion->heard_cycle = company_cycle(vehicle, status->time_ms);
    if (lag != MESH_STATUS_AGE_UNKNOWN && companion->heard_cycle - lag > companion->acked_cycle) {
        companion->acked_cycle = companion->heard_cycle - lag;
        companion->awaited_ms = vehicle->now_ms;
        note_answer(vehicle);
    }
}

void company_describe(const struct vehicle *vehicle, int64_t cycle, struct mesh_traffic *traffic)
{
    traffic->vehicle_count = (size_t)vehicle->config.mesh.schedule.slot_count - 1;
    for (size_t id = 1; id <= traffic->vehicle_count; id++) {
        int64_t lag = cycle - vehicle->company.companions[id].heard_cycle;
        traffic->status_ages[id] =
            lag >= 0 && lag < MESH_STATUS_AGE_UNKNOWN ? lag : MESH_STATUS_AGE_UNKNOWN;
    }
}

int64_t company_missed_ms(const struct vehicle *vehicle)
{
    bool is_only_vehicle = vehicle->swarm.is_enlisted && vehicle->swarm.order.is_only_vehicle &&
                           !neighbours_next(vehicle, NULL);

    return is_only_vehicle ? 0 : vehicle->now_ms - vehicle->company.answered_ms;
}

bool company_is_present(const struct vehicle *vehicle)
{
    int64_t since_ms = vehicle->company.since_ms;

    return company_missed_ms(vehicle) < ANSWER_LASTS_MS && since_ms &&
           vehicle->now_ms - since_ms >= SETTLING_MS;
}

/* A neighbour is passed over only if somebody shows that the fault is not ours. */
bool company_has_seen(const struct vehicle *vehicle, int64_t cycle)
{
    bool needs_witness = false;
    bool has_witness = vehicle->company.ground_cycle >= cycle;

    FOR_EACH_NEIGHBOUR (other, vehicle) {
        const struct companion *companion = &vehicle->company.companions[other->id];
        if (companion->acked_cycle >= cycle) {
            has_witness = true;
        } else if (vehicle->now_ms - companion->awaited_ms < COMPANY_PATIENCE_MS) {
            return false;
        } else {
            needs_witness |= vehicle->now_ms - companion->heard_ms < LONG_SILENT_MS;
        }
    }
    return company_is_present(vehicle) && (has_witness || !needs_witness);
}
