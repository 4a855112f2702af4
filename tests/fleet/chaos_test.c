/* Flies missions under faults that a seed chooses, and checks the safety rules throughout.
 *
 *   SEEDS=7 or SEEDS=1-3000  runs these seeds, in place of the list below
 *   FLEET=swarm              runs one kind of fleet: layers, shared, swarm or fifty
 *   PROTOCOL=transect        gives every request that protocol, in place of a random one
 *   WATCH=1                  makes the first mission of each seed a watch
 *   HILLS=1 or HILLS=0       gives hills to every seed or to none, and not to a third of them
 *   TRACE=1,3                prints the true state of these vehicles every second
 *   FINGERPRINTS=1           prints a hash of all that each seed did, to compare two builds */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "tests/support/faults.h"
#include "tests/support/flights.h"
#include "tests/support/hazards/relief_requests.h"

/* The seeds that run unless SEEDS is set. "fifty" is slow, and runs only if FLEET names it. */
static const struct {
    const char *fleet;
    uint64_t first;
    uint64_t last;
} SEED_LIST[] = {
    { "layers", 1, 8 },
    { "shared", 1, 4 },
    { "swarm", 1, 4 },
    { "fifty", 1, 2 },
    { "shared", 3100733, 3100733 },
    { "shared", 3510143, 3510143 },
    { "shared", 3600231, 3600231 },
    { "shared", 3600331, 3600331 },
    { "layers", 3700405, 3700405 },
    { "shared", 3700325, 3700325 },
    { "swarm", 3100836, 3100836 },
};

/* A swarm vehicle whose packs are too weak for the points turns back before it commits to one. */
static bool has_turned_back_often(const json_t *mission)
{
    enum { OFTEN = 10 };
    const json_t *events = json_object_get(mission, "events");
    int count = 0;

    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *message =
            json_string_value(json_object_get(json_array_get(events, i), "message"));
        count += strstr(message, "too low for more points") != NULL;
    }
    return count >= OFTEN;
}

/* A battery is a valid reason too: a weak pack may really be too small for a far point. And a pad
 * that turns out to be higher than its setting raises the lowest height for measuring, as does a
 * vehicle that has landed on a hill under the work. */
static bool is_valid_reason(const struct chaos *chaos, const json_t *mission, const char *reason)
{
    return strstr(reason, "aborted") || strstr(reason, "battery") || strstr(reason, "fence") ||
           strstr(reason, "keep-out") || strstr(reason, "emergency landing") ||
           ((strstr(reason, "vehicles measure from") || strstr(reason, "vehicles work from")) &&
            chaos->altimeters.misplaced_id) ||
           (strstr(reason, "above the pad of") && chaos->relief.is_hilly) ||
           (strstr(reason, "deadline") && json_integer_at(mission, "measurementCount") == 0) ||
           (strstr(reason, "no vehicle could be used") && has_turned_back_often(mission));
}

static bool has_needless_failure(const struct chaos *chaos, const json_t *mission)
{
    const json_t *points = json_object_get(mission, "points");

    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const char *reason = json_string_value(json_object_get(point, "reason"));
        if (reason && !is_valid_reason(chaos, mission, reason) &&
            !(relief_is_blamed(&chaos->relief, reason) &&
              relief_may_bar(&chaos->relief, mission, point))) {
            return true;
        }
    }
    return false;
}

/* A vehicle that an operator has landed beside the edge of a zone must not take off again. */
static bool has_vehicle_landed_by_an_edge(struct fleet *fleet, struct fault_excuses excuses)
{
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (excuses.may_land_off_pad && !aircraft->truth.armed &&
            zones_edge_distance_m(&fleet->zones, aircraft->truth.place, 0) < ZONE_MARGIN_M) {
            return true;
        }
    }
    return false;
}

static void check_audit_log(struct fleet *fleet)
{
    struct error err;
    json_t *entries = audit_list(fleet->db, &(struct list_filter){ .limit = INT64_MAX }, &err);
    int missing = fleet->accepted_command_count - (int)json_array_size(entries);

    json_decref(entries);
    if (missing < 0 || missing > fleet->lost_command_count) {
        fleet_fail(fleet, "the audit log lacks %d of %d commands", missing,
                   fleet->accepted_command_count);
    }
}

static void count_results(json_t *results_by_protocol, const json_t *mission)
{
    const char *protocol = json_string_value(json_object_get(mission, "protocol"));
    size_t count = json_array_size(json_object_get(mission, "measurements")) +
                   json_array_size(json_object_get(mission, "shots"));

    json_object_set_new(
        results_by_protocol, protocol,
        json_integer(json_integer_at(results_by_protocol, protocol) + (json_int_t)count));
}

/* The watch must let the other missions end, and must then read again. */
static void end_watch(const struct chaos *chaos, struct fault_excuses excuses)
{
    enum { LONGEST_WAIT_S = 900, PERIOD_S = 10, READINGS_WANTED = 60 };
    struct fleet *fleet = chaos->fleet;
    int64_t id = chaos->mission_ids[0];

    for (int64_t i = 1; i < chaos->mission_count; i++) {
        json_decref(fleet_finish(fleet, chaos->mission_ids[i]));
    }
    int64_t wanted = fleet_summary_of(fleet, id, "measurementCount") + READINGS_WANTED;
    for (int waited_s = 0; !fleet_has_finished(fleet, id); waited_s += PERIOD_S) {
        bool has_read = fleet_summary_of(fleet, id, "measurementCount") >= wanted;
        if (has_read || waited_s == LONGEST_WAIT_S) {
            if (!has_read && !excuses.may_fail_points &&
                !has_vehicle_landed_by_an_edge(fleet, excuses)) {
                fleet_fail(fleet, "the watch has stopped reading");
            }
            fleet_command(fleet, "abort", id, 0);
        }
        fleet_run_for(fleet, PERIOD_S);
    }
}

static void check_outcome(const struct chaos *chaos, struct fault_excuses excuses,
                          json_t *results_by_protocol)
{
    struct fleet *fleet = chaos->fleet;

    if (chaos->kind.has_watch && chaos->mission_count > 0) {
        end_watch(chaos, excuses);
    }
    for (int64_t i = 0; i < chaos->mission_count; i++) {
        int64_t id = chaos->mission_ids[i];
        json_t *mission = fleet_finish(fleet, id);
        char *report = json_dumps(mission, 0);
        fingerprint_add_json(&fleet->message_fingerprint, fleet->now_ms, report);
        free(report);
        rules_check_report(fleet, mission);
        count_results(results_by_protocol, mission);
        if (!excuses.may_fail_points && has_needless_failure(chaos, mission) &&
            !has_vehicle_landed_by_an_edge(fleet, excuses)) {
            fleet_fail(fleet, "mission %d has given up a point that could be measured", (int)id);
        }
        json_decref(mission);
    }
    while (fleet_has_any_armed(fleet)) {
        fleet_run_for(fleet, 1);
    }
    fleet_check_results(fleet);
    check_audit_log(fleet);
    if (!excuses.may_land_off_pad) {
        rules_check_all_on_their_pads(fleet);
    }
}

static void run_seeds(struct chaos_fleet_kind kind, uint64_t first, uint64_t last)
{
    double closest_m = INFINITY;
    double lowest_pct = 100;
    json_t *results_by_protocol = json_object();

    assert_true(first <= last);
    for (uint64_t seed = first; seed <= last; seed++) {
        struct chaos chaos;
        chaos_start(&chaos, kind, seed);
        check_outcome(&chaos, faults_inject(&chaos), results_by_protocol);
        if (getenv("FINGERPRINTS")) {
            print_message("# %s seed %" PRIu64 ": flight %016" PRIx64 ", messages %016" PRIx64 "\n",
                          kind.name, seed, chaos.fleet->flight_fingerprint,
                          chaos.fleet->message_fingerprint);
        }
        if (chaos.relief.is_hilly) {
            print_message("# hilly seed %" PRIu64 ": from %.1f m to %.1f m above the ground\n",
                          seed, chaos.fleet->least_above_ground_m,
                          chaos.fleet->greatest_above_ground_m);
        }
        closest_m = fmin(closest_m, chaos.fleet->closest_m);
        FOR_EACH_AIRCRAFT (aircraft, chaos.fleet) {
            lowest_pct = fmin(lowest_pct, aircraft->lowest_battery_pct);
        }
        fleet_free(chaos.fleet);
    }
    print_message("# seeds %d to %d: closest %.1f m, lowest battery %.1f%%\n", (int)first,
                  (int)last, closest_m, lowest_pct);

    char *results = json_to_text(results_by_protocol);
    print_message("# results by protocol: %s\n", results);
    free(results);
    json_decref(results_by_protocol);
}

static bool is_listed(const char *fleet)
{
    for (size_t i = 0; i < COUNT_OF(SEED_LIST); i++) {
        if (strcmp(SEED_LIST[i].fleet, fleet) == 0) {
            return true;
        }
    }
    return false;
}

static void run_fleet(struct chaos_fleet_kind kind)
{
    const char *chosen_fleet = getenv("FLEET");
    const char *chosen_seeds = getenv("SEEDS");

    if (chosen_fleet && !is_listed(chosen_fleet)) {
        fail_msg("there is no fleet called %s", chosen_fleet);
    }
    if (chosen_fleet ? strcmp(chosen_fleet, kind.name) != 0 : kind.is_fifty) {
        skip();
    }
    kind.has_watch = getenv("WATCH") != NULL;
    if (chosen_seeds) {
        char *rest;
        uint64_t first = strtoull(chosen_seeds, &rest, 10);
        run_seeds(kind, first, *rest == '-' ? strtoull(rest + 1, NULL, 10) : first);
        return;
    }
    assert_true(is_listed(kind.name));
    for (size_t i = 0; i < COUNT_OF(SEED_LIST); i++) {
        if (strcmp(SEED_LIST[i].fleet, kind.name) == 0) {
            run_seeds(kind, SEED_LIST[i].first, SEED_LIST[i].last);
        }
    }
}

TEST(the_rules_hold_in_layers)
{
    run_fleet((struct chaos_fleet_kind){ .name = "layers" });
}

TEST(the_rules_hold_where_heights_are_shared)
{
    run_fleet((struct chaos_fleet_kind){ "shared", .shares_heights = true });
}

TEST(the_rules_hold_in_a_swarm)
{
    run_fleet((struct chaos_fleet_kind){ "swarm", .shares_heights = true, .is_swarm = true });
}

TEST(the_rules_hold_for_fifty_vehicles)
{
    run_fleet((struct chaos_fleet_kind){ "fifty", .shares_heights = true, .is_fifty = true });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rules_hold_in_layers),
        cmocka_unit_test(the_rules_hold_where_heights_are_shared),
        cmocka_unit_test(the_rules_hold_in_a_swarm),
        cmocka_unit_test(the_rules_hold_for_fifty_vehicles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
