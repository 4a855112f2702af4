#include "tests/support/hazards/double_failures.h"

#include "core/flight/heights.h"

enum { STEPS_BETWEEN_JAMS = 1500, RETURN_MS = 300000, RESTART_MS = 2000 };

/* docs/swarm.md says why a dead computer within this time of another failure is not survived. */
enum { NOTICED_WITHIN_MS = 10000 };

struct double_failures double_failures_start(struct fleet *fleet)
{
    return (struct double_failures){ fleet, .random = random_seeded(fleet->config.seed ^ 0xd0b1e) };
}

static int64_t some_time_from_now(struct double_failures *failures, uint32_t most_ms)
{
    return failures->fleet->now_ms + random_below(&failures->random, most_ms);
}

static bool has_recent_failure(const struct double_failures *failures)
{
    const struct fleet *fleet = failures->fleet;

    for (size_t id = 1; id <= fleet->config.vehicle_count; id++) {
        if (fleet->now_ms - failures->computer_failed_ms[id] < NOTICED_WITHIN_MS ||
            fleet->now_ms - failures->radio_failed_ms[id] < NOTICED_WITHIN_MS) {
            return true;
        }
    }
    return false;
}

static void fail_any_vehicle(struct double_failures *failures, int64_t *repair_ms)
{
    struct fleet *fleet = failures->fleet;
    uint32_t id = 1 + random_below(&failures->random, (uint32_t)fleet->config.vehicle_count);

    if (random_below(&failures->random, 2)) {
        aircraft_kill(&fleet->aircraft[id - 1]);
    } else {
        fleet_cut_off(fleet, id, true);
    }
    repair_ms[id] = some_time_from_now(failures, 150000);
}

static void jam(struct double_failures *failures, int64_t *repair_ms)
{
    int64_t until_ms = some_time_from_now(failures, 120000);

    FOR_EACH_AIRCRAFT (aircraft, failures->fleet) {
        fleet_cut_off(failures->fleet, aircraft->id, true);
        repair_ms[aircraft->id] = until_ms;
    }
}

void double_failures_inject(struct double_failures *failures, int64_t *repair_ms)
{
    if (!failures->fleet->config.shares_heights) {
        return;
    }
    if (failures->second_due_ms && failures->fleet->now_ms >= failures->second_due_ms) {
        failures->second_due_ms = 0;
        fail_any_vehicle(failures, repair_ms);
    }
    uint32_t draw = random_below(&failures->random, STEPS_BETWEEN_JAMS);

    if (draw == 0 && !has_recent_failure(failures)) {
        jam(failures, repair_ms);
    } else if (draw == 1 && !has_recent_failure(failures)) {
        fail_any_vehicle(failures, repair_ms);
        failures->second_due_ms = some_time_from_now(failures, 40000) + NOTICED_WITHIN_MS;
    }
}

static void note_failures(struct double_failures *failures, const struct aircraft *aircraft)
{
    const struct fleet *fleet = failures->fleet;
    const struct antenna *antenna = &fleet->channel.antennas[aircraft->id];

    if (!aircraft->vehicle || aircraft->autopilot_unheard ||
        fleet->now_ms - aircraft->booted_ms < RESTART_MS) {
        failures->computer_failed_ms[aircraft->id] = fleet->now_ms;
    }
    if (antenna->is_deaf || antenna->is_mute ||
        !radio_channel_reaches(&fleet->channel, 0, aircraft->id)) {
        failures->radio_failed_ms[aircraft->id] = fleet->now_ms;
    }
}

bool double_failures_force_landing(struct double_failures *failures)
{
    struct fleet *fleet = failures->fleet;

    failures->radio_failed_ms[0] = fleet->ground ? failures->radio_failed_ms[0] : fleet->now_ms;

    int count = fleet->now_ms - failures->radio_failed_ms[0] < RETURN_MS;
    bool has_no_return = false;

    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (aircraft->truth.armed) {
            note_failures(failures, aircraft);
        }
        int own = (fleet->now_ms - failures->computer_failed_ms[aircraft->id] < RETURN_MS) +
                  (fleet->now_ms - failures->radio_failed_ms[aircraft->id] < RETURN_MS);
        has_no_return |= own && !heights_has_return(&fleet->config.limits, aircraft->id);
        count += own;
    }
    return fleet->config.shares_heights && (has_no_return || count >= 2);
}
