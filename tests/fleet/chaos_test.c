/* Missions under faults that a seed chooses, for each kind of fleet or the one that FLEET names.
 * SEEDS=7 or SEEDS=1-3000 runs those; otherwise it runs as many as fit in 25 s. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "tests/support/rules.h"
#include "tests/support/unit.h"

enum { USUAL_RUN_MS = 8000, MOST_VEHICLES = 50, MOST_POINTS = 100, MOST_MISSIONS = 3 };
enum { USUAL_VEHICLES = 8, MANY_VEHICLES = 20 };

struct fleet_kind {
    const char *name;
    bool shares_heights;
    bool is_swarm;
    bool is_fifty; /* half of those are swarms */
};

struct scenario {
    struct random random;
    struct fleet_kind kind;
    size_t point_count;
    struct aircraft_config aircraft[MOST_VEHICLES];
    struct geo_offset points[MOST_POINTS];
    struct fleet *fleet;
    int64_t mission_ids[MOST_MISSIONS];
    int64_t mission_count;
    int64_t
        mended_ms[MOST_VEHICLES + 1]; /* when each vehicle's fault ends, and the ground's at 0 */
    int64_t short_until_ms;
    struct aircraft *driven;
    int64_t driven_until_ms;
    struct teleop_move move;
    bool may_land_astray;
    bool may_fail; /* it has met something that excuses a point */
};

static double between(struct scenario *scenario, double least, double most)
{
    return least + (most - least) * random_fraction(&scenario->random);
}

static bool one_in(struct scenario *scenario, uint32_t count)
{
    return random_below(&scenario->random, count) == 0;
}

static struct geo_offset within(struct scenario *scenario, double radius)
{
    double bearing_rad = between(scenario, 0, 2 * M_PI);
    double distance = between(scenario, 0, radius);

    return (struct geo_offset){ distance * cos(bearing_rad), distance * sin(bearing_rad) };
}

/* Pads are in a tight grid in the midst of the points, in any order: the worst place for them. */
static void choose_site(struct scenario *scenario, size_t vehicle_count)
{
    double spacing_m = between(scenario, 15.5, 30);
    double radius_m = between(scenario, 60, 350);
    uint32_t columns =
        1 + random_below(&scenario->random, 4) + (uint32_t)vehicle_count / (USUAL_VEHICLES + 1);

    for (uint32_t i = 0; i < vehicle_count; i++) {
        uint32_t other = random_below(&scenario->random, i + 1);
        uint32_t row = i / columns;
        scenario->aircraft[i] = scenario->aircraft[other];
        scenario->aircraft[other] = (struct aircraft_config){
            .pad = { spacing_m * row, spacing_m * (i % columns) },
            .pad_height_m = between(scenario, -6, 6),
            .weakness = one_in(scenario, 4) ? between(scenario, 0, 0.4) : 0,
            .clock_drift = between(scenario, -50e-6, 50e-6),
        };
    }
    for (size_t i = 0; i < scenario->point_count; i++) {
        bool is_over_a_pad = one_in(scenario, 8);
        scenario->points[i] =
            is_over_a_pad ? scenario->aircraft[random_below(&scenario->random, vehicle_count)].pad
                          : within(scenario, radius_m);
        scenario->points[i].north_m += 0.1 * (double)i; /* points at one place would be one */
    }
}

/* A star about the middle, which has bays. */
static void draw_fence(struct scenario *scenario)
{
    struct geo_offset corners[12];
    size_t count = 4 + random_below(&scenario->random, COUNT_OF(corners) - 3);

    for (size_t i = 0; i < count; i++) {
        corners[i] = plane_moved((struct geo_offset){ 30, 30 },
                                 2 * M_PI * (double)i / (double)count, between(scenario, 100, 450));
    }
    fleet_add_area(scenario->fleet,
                   (struct fleet_area){ KIND_FENCE, corners, .corner_count = count });
}

/* A circle, or a wall at any angle. */
static void draw_keep_out(struct scenario *scenario)
{
    struct geo_offset corners[4] = { within(scenario, 250) };
    double bearing_rad = between(scenario, 0, 2 * M_PI);
    double length_m = between(scenario, 20, 200);
    bool is_circle = one_in(scenario, 2);

    corners[1] = plane_moved(corners[0], bearing_rad, length_m);
    corners[2] = plane_moved(corners[1], bearing_rad + M_PI_2, between(scenario, 2, 40));
    corners[3] = plane_moved(corners[2], bearing_rad, -length_m);
    fleet_add_area(scenario->fleet,
                   (struct fleet_area){ KIND_KEEP_OUT, corners, is_circle ? 1 : 4,
                                        is_circle ? between(scenario, 5, 50) : 0,
                                        one_in(scenario, 3) ? between(scenario, 10, 90) : 0 });
}

/* Zones that ground a vehicle are no fault of the fleet's, and would only end the test early. */
static void change_zones(struct scenario *scenario)
{
    struct fleet *fleet = scenario->fleet;
    bool grounds_any = false;

    (one_in(scenario, 3) ? draw_fence : draw_keep_out)(scenario);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        grounds_any |= zones_room_m(&fleet->zones, aircraft->pad, 0) < 2 * ZONE_MARGIN_M;
    }
    if (grounds_any || one_in(scenario, 10)) {
        fleet_remove_areas(fleet);
    }
}

static void build_fleet(struct scenario *scenario, uint64_t seed)
{
    bool is_shared = scenario->kind.shares_heights;
    size_t vehicle_count =
        scenario->kind.is_fifty
            ? MOST_VEHICLES
            : 1 + random_below(&scenario->random,
                               is_shared && one_in(scenario, 8) ? MANY_VEHICLES : USUAL_VEHICLES);

    scenario->kind.is_swarm |= scenario->kind.is_fifty && seed % 2;
    scenario->point_count = vehicle_count > USUAL_VEHICLES ? 2 * vehicle_count : FLEET_POINT_COUNT;

    choose_site(scenario, vehicle_count);
    scenario->aircraft[vehicle_count - 1].keeps_parameters =
        vehicle_count > 1 && one_in(scenario, 10);
    scenario->fleet = fleet_new((struct fleet_config){
        .vehicle_count = vehicle_count,
        .seed = seed,
        .faults = { between(scenario, 0, 0.3), between(scenario, 0, 0.05),
                    between(scenario, 0, 0.05) },
        .slot_bytes = one_in(scenario, 5) && !is_shared ? 140 : 0,
        .endurance_s = one_in(scenario, 2) ? between(scenario, 550, 800) : FLEET_ENDURANCE_S,
        .limits = { one_in(scenario, 5) ? between(scenario, 40, 120) : FLEET_CEILING_M, 20 },
        .wind_m_s = within(scenario, 8),
        .aircraft = scenario->aircraft,
        .points = scenario->points,
        .point_count = scenario->point_count,
        .shares_heights = is_shared,
    });
    for (uint32_t left = one_in(scenario, 2) ? random_below(&scenario->random, 6) : 0; left > 0;
         left--) {
        change_zones(scenario);
        fleet_run_for(scenario->fleet, 3);
    }
}

static void choose_terms(struct scenario *scenario, struct buffer *json)
{
    static const char *const policies[] = { "first-free", "nearest", "fastest", "freshest" };

    buffer_append_format(json, ", \"policy\": \"%s\", \"priority\": %u",
                         scenario->kind.is_swarm && !one_in(scenario, 8)
                             ? FLEET_SWARM_POLICY
                             : policies[random_below(&scenario->random, COUNT_OF(policies))],
                         random_below(&scenario->random, 2));
    if (one_in(scenario, 3)) {
        buffer_append_format(
            json, ", \"height\": %.0f",
            between(scenario, 15,
                    one_in(scenario, 3) ? heights_top_m(&scenario->fleet->config.limits) - 1 : 39));
    }
    if (one_in(scenario, 6)) {
        buffer_append_format(json, ", \"linger\": %.0f", between(scenario, 0, 200));
    }
    if (one_in(scenario, 8)) {
        buffer_append_text(json, ", \"vehicles\": [1]");
    }
}

/* Points that zones forbid are mostly left out, since one would have it all refused. */
static void request(struct scenario *scenario)
{
    struct fleet *fleet = scenario->fleet;
    struct buffer json = { 0 };
    struct error err;

    if (scenario->mission_count == MOST_MISSIONS || !fleet->ground) {
        return;
    }
    buffer_append_text(&json, "{\"points\": [");
    for (uint32_t left = 1 + random_below(&scenario->random, scenario->point_count * 4 / 5),
                  count = 0;
         left > 0; left--) {
        uint32_t id = 1 + random_below(&scenario->random, scenario->point_count);
        if (zones_room_m(&fleet->zones, fleet_point(fleet, id), 60) >= ZONE_MARGIN_M) {
            buffer_append_format(&json, "%s%u", count++ ? "," : "", id);
        }
    }
    buffer_append_text(&json, "]");
    choose_terms(scenario, &json);
    buffer_append_text(&json, "}");
    if ((scenario->mission_ids[scenario->mission_count] =
             fleet_try_request(fleet, json.data, &err))) {
        scenario->mission_count++;
    } else if (fleet->zones.count == 0 && !strstr(err.message, "height must be")) {
        fleet_fail(fleet, "%s", err.message);
    }
    buffer_free(&json);
}

static struct aircraft *any_aircraft(struct scenario *scenario)
{
    return &scenario->fleet
                ->aircraft[random_below(&scenario->random, scenario->fleet->config.vehicle_count)];
}

/* Mostly brief, but at times for longer than any flight. */
static void mend_later(struct scenario *scenario, uint32_t id)
{
    double seconds = between(scenario, 0, one_in(scenario, 5) ? 400 : 40);

    scenario->mended_ms[id] = scenario->fleet->now_ms + (int64_t)(1000 * seconds);
}

static void partition(struct scenario *scenario)
{
    uint32_t id = any_aircraft(scenario)->id;
    struct antenna *antenna = &scenario->fleet->air.antennas[id];

    antenna->is_deaf = !one_in(scenario, 4);
    antenna->is_mute = !antenna->is_deaf || !one_in(scenario, 3);
    mend_later(scenario, id);
}

/* The fleet falls into groups that hear only those nearby. */
static void shorten_range(struct scenario *scenario)
{
    scenario->fleet->air.range_m = between(scenario, 250, 400);
    scenario->short_until_ms = scenario->fleet->now_ms + (int64_t)between(scenario, 0, 120000);
}

static void restart_vehicle(struct scenario *scenario)
{
    aircraft_boot(any_aircraft(scenario));
}

static void kill_computer(struct scenario *scenario)
{
    struct aircraft *aircraft = any_aircraft(scenario);

    aircraft_kill(aircraft);
    mend_later(scenario, aircraft->id);
}

static void cut_autopilot_cable(struct scenario *scenario)
{
    struct aircraft *aircraft = any_aircraft(scenario);

    aircraft->autopilot_unheard = true;
    aircraft->autopilot_cut_off = one_in(scenario, 2);
    mend_later(scenario, aircraft->id);
}

static void restart_ground(struct scenario *scenario)
{
    fleet_restart_ground(scenario->fleet);
}

static void kill_ground(struct scenario *scenario)
{
    fleet_kill_ground(scenario->fleet);
    mend_later(scenario, 0);
}

static void take_the_sticks(struct scenario *scenario)
{
    struct aircraft *aircraft = any_aircraft(scenario);

    if (aircraft->truth.height_m > 5 && !aircraft->is_piloted && one_in(scenario, 3)) {
        /* Nothing shows a switch to the mode that it is in. */
        aircraft_pilot_selects(aircraft, one_in(scenario, 2) || aircraft->truth.mode == COPTER_LAND
                                             ? COPTER_LOITER
                                             : COPTER_LAND);
        scenario->may_land_astray = scenario->may_fail = true;
    }
}

static void drive(struct scenario *scenario)
{
    if (!scenario->driven) {
        scenario->driven = any_aircraft(scenario);
        scenario->driven_until_ms = scenario->fleet->now_ms + (int64_t)between(scenario, 0, 150000);
    }
}

/* A driver who takes no care, and in the end vanishes. */
static void go_on_driving(struct scenario *scenario)
{
    static const char *const keys[] = { "", "", "", "T", "T", "SPACE", "SPACE", "C", "E", "R" };
    struct aircraft *aircraft = scenario->driven;
    bool is_over = scenario->fleet->now_ms >= scenario->driven_until_ms;

    if (one_in(scenario, 12)) {
        struct geo_offset stick = within(scenario, one_in(scenario, 4) ? 0 : 1);
        scenario->move = (struct teleop_move){ stick.east_m, .y = stick.north_m };
        text_copy(scenario->move.keys, sizeof scenario->move.keys,
                  stick.east_m ? keys[random_below(&scenario->random, COUNT_OF(keys))] : "");
    }
    aircraft_drive(aircraft, is_over ? NULL : &scenario->move);
    scenario->driven = is_over ? NULL : aircraft;
}

static void command_vehicles(struct scenario *scenario)
{
    static const char *const commands[] = { "hold", "recall", "land", "release" };
    const char *command = commands[random_below(&scenario->random, COUNT_OF(commands))];

    if (scenario->fleet->ground) {
        fleet_command(scenario->fleet, command, 0,
                      one_in(scenario, 4) ? 0 : any_aircraft(scenario)->id);
        scenario->may_land_astray |= strcmp(command, "land") == 0;
    }
}

static void command_mission(struct scenario *scenario)
{
    static const char *const commands[] = { "pause", "pause", "resume", "resume", "abort" };
    const char *command = commands[random_below(&scenario->random, COUNT_OF(commands))];

    if (scenario->fleet->ground && scenario->mission_count > 0) {
        fleet_command(
            scenario->fleet, command,
            scenario->mission_ids[random_below(&scenario->random, scenario->mission_count)], 0);
    }
}

static void (*const HAPPENINGS[])(struct scenario *scenario) = {
    request,         request,          partition,           partition,      partition,
    restart_vehicle, kill_computer,    cut_autopilot_cable, restart_ground, kill_ground,
    take_the_sticks, command_vehicles, command_mission,     change_zones,   drive,
    drive,           shorten_range,
};

/* Returns whether anything is still broken. */
static bool mend_what_is_due(struct scenario *scenario)
{
    struct fleet *fleet = scenario->fleet;
    bool is_broken = fleet->now_ms < scenario->short_until_ms;

    fleet->air.range_m = is_broken ? fleet->air.range_m : 0;

    if (!fleet->ground && fleet->now_ms >= scenario->mended_ms[0]) {
        fleet_restart_ground(fleet);
    }
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (fleet->now_ms < scenario->mended_ms[aircraft->id]) {
            is_broken = true;
            continue;
        }
        fleet_cut_off(fleet, aircraft->id, false);
        aircraft->autopilot_cut_off = aircraft->autopilot_unheard = false;
        if (!aircraft->vehicle) {
            aircraft_boot(aircraft);
        }
    }
    return is_broken || !fleet->ground;
}

static void run_through_faults(struct scenario *scenario)
{
    struct fleet *fleet = scenario->fleet;
    int64_t calm_ms = fleet->now_ms + (int64_t)between(scenario, 30000, 400000);
    /* In layers the ground must hear every vehicle, so range is no fault of its own there. */
    uint32_t kinds = COUNT_OF(HAPPENINGS) - !scenario->kind.shares_heights;
    uint32_t rarity = 10 + random_below(&scenario->random, 100);

    request(scenario);
    while (mend_what_is_due(scenario) || fleet->now_ms < calm_ms || scenario->driven) {
        fleet_run_until(fleet, fleet->now_ms + 1 + random_below(&scenario->random, 1000));
        if (scenario->driven) {
            go_on_driving(scenario);
        }
        if (fleet->now_ms < calm_ms && one_in(scenario, rarity)) {
            HAPPENINGS[random_below(&scenario->random, kinds)](scenario);
        }
    }
    fleet_run_for(fleet, 15);
    fleet_command(fleet, "release", 0, 0);
    for (int64_t i = 0; i < scenario->mission_count; i++) {
        fleet_command(fleet, "resume", scenario->mission_ids[i], 0);
    }
}

/* A weak pack may really be too little for a far point. */
static bool has_needless_failure(const json_t *mission)
{
    const json_t *points = json_object_get(mission, "points");

    for (size_t i = 0; i < json_array_size(points); i++) {
        const char *reason =
            json_string_value(json_object_get(json_array_get(points, i), "reason"));
        if (reason && !strstr(reason, "aborted") && !strstr(reason, "battery") &&
            !strstr(reason, "fence") && !strstr(reason, "keep-out")) {
            return true;
        }
    }
    return false;
}

static void check_the_end(struct scenario *scenario)
{
    struct fleet *fleet = scenario->fleet;
    int measured = 0;

    for (int64_t i = 0; i < scenario->mission_count; i++) {
        int64_t id = scenario->mission_ids[i];
        json_t *mission = fleet_finish(fleet, id);
        char *report = json_dumps(mission, 0);
        fingerprint_add(&fleet->message_fingerprint, fleet->now_ms, report, strlen(report));
        free(report);
        measured += (int)rules_check_report(fleet, mission);
        if (!scenario->may_fail && has_needless_failure(mission)) {
            fleet_fail(fleet, "mission %d has given up a point that could be measured", (int)id);
        }
        json_decref(mission);
    }
    while (fleet_has_any_armed(fleet)) {
        fleet_run_for(fleet, 1);
    }
    if (fleet->reading_count != measured) {
        fleet_fail(fleet, "%d readings were published for %d points", fleet->reading_count,
                   measured);
    }
    if (!scenario->may_land_astray) {
        rules_check_all_on_their_pads(fleet);
    }
}

static void run_seeds(struct fleet_kind kind)
{
    const char *only = getenv("FLEET");
    const char *chosen = getenv("SEEDS");
    char *rest = "";
    uint64_t first = chosen ? strtoull(chosen, &rest, 10) : 1;
    uint64_t last = *rest == '-' ? strtoull(rest + 1, NULL, 10) : first;
    int64_t deadline_ms = monotonic_ms() + USUAL_RUN_MS;
    double closest_m = INFINITY;
    double lowest_pct = 100;
    uint64_t seed;

    if (only ? strcmp(only, kind.name) != 0 : kind.is_fifty) {
        skip();
    }
    for (seed = first; chosen ? seed <= last : monotonic_ms() < deadline_ms; seed++) {
        struct scenario scenario = { .random = random_seeded(seed), .kind = kind };
        build_fleet(&scenario, seed);
        run_through_faults(&scenario);
        check_the_end(&scenario);
        if (getenv("FINGERPRINTS")) {
            print_message("# %s seed %" PRIu64 ": flight %016" PRIx64 ", messages %016" PRIx64 "\n",
                          kind.name, seed, scenario.fleet->flight_fingerprint,
                          scenario.fleet->message_fingerprint);
        }
        closest_m = fmin(closest_m, scenario.fleet->closest_m);
        FOR_EACH_AIRCRAFT (aircraft, scenario.fleet) {
            lowest_pct = fmin(lowest_pct, aircraft->lowest_battery_pct);
        }
        fleet_free(scenario.fleet);
    }
    assert_true(seed > first);
    print_message("# seeds %d to %d: closest %.1f m, lowest battery %.1f%%\n", (int)first,
                  (int)seed - 1, closest_m, lowest_pct);
}

TEST(the_rules_hold_in_layers)
{
    run_seeds((struct fleet_kind){ .name = "layers" });
}

TEST(the_rules_hold_where_heights_are_shared)
{
    run_seeds((struct fleet_kind){ "shared", .shares_heights = true });
}

TEST(the_rules_hold_in_a_swarm)
{
    run_seeds((struct fleet_kind){ "swarm", .shares_heights = true, .is_swarm = true });
}

TEST(the_rules_hold_for_fifty_vehicles)
{
    run_seeds((struct fleet_kind){ "fifty", .shares_heights = true, .is_fifty = true });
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
