#include "tests/support/rules/rules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/flight/heights.h"
#include "tests/support/rules/descent_rules.h"
#include "tests/support/rules/terrain_rules.h"

static const double SEPARATION_M = 5;
static const double HEIGHT_ERROR_M = 0.5;
static const double LEAST_METRES_PER_DEGREE = 110000;

/* This covers the 30 s hold, and the slowest return across any site of the tests. */
enum { DOWN_WITHOUT_LINK_MS = 300000 };

/* With shared heights, a return may also wait while a lower vehicle crosses such a site. */
enum { WAIT_FOR_LOWER_RETURN_MS = 120000 };

static void check_separation(struct fleet *fleet, const struct aircraft *a,
                             const struct aircraft *b)
{
    double rise_m = a->truth.altitude_m - b->truth.altitude_m;

    if (descent_rules_excuse(fleet, a, b) || !(a->truth.armed || b->truth.armed) ||
        fabs(rise_m) >= fleet->closest_m ||
        fabs(a->truth.place.latitude_deg - b->truth.place.latitude_deg) * LEAST_METRES_PER_DEGREE >=
            fleet->closest_m) {
        return;
    }
    fleet->closest_m =
        fmin(fleet->closest_m, hypot(rise_m, geo_distance_m(a->truth.place, b->truth.place)));
    if (fleet->closest_m < SEPARATION_M) {
        fleet_fail(fleet,
                   "vehicles %" PRIu32 " and %" PRIu32
                   " are less than 5 m apart, at %.0f m, in %s and %s",
                   a->id, b->id, a->truth.altitude_m - FLEET_DATUM_M,
                   copter_mode_name(a->truth.custom_mode), copter_mode_name(b->truth.custom_mode));
    }
}

/* Only the timetable for returns takes a vehicle above the shared heights in GUIDED. */
static bool is_waiting_to_return(const struct fleet *fleet, const struct aircraft *aircraft)
{
    const struct flight_limits *limits = &fleet->config.limits;

    return limits->shares_heights && aircraft->truth.custom_mode == COPTER_GUIDED &&
           aircraft->truth.altitude_m - FLEET_DATUM_M - aircraft_height_error_m(aircraft) >
               heights_top_m(limits) + SEPARATION_M;
}

/* When a barometer is corrected, the aircraft takes a few seconds to sink to its new height. */
static double fading_height_error_m(const struct fleet *fleet, struct aircraft *aircraft)
{
    const double fading_m_s = 0.1;
    double faded_m = fading_m_s * (double)(fleet->now_ms - aircraft->height_error_ms) / 1000;

    aircraft->height_error_ms = fleet->now_ms;
    aircraft->fading_height_error_m =
        fmax(aircraft->fading_height_error_m - faded_m, fmax(aircraft_height_error_m(aircraft), 0));
    return aircraft->fading_height_error_m;
}

static void check_flight(struct fleet *fleet, struct aircraft *aircraft)
{
    const struct antenna *antenna = &fleet->channel.antennas[aircraft->id];
    const struct flight_limits *limits = &fleet->config.limits;
    bool is_linked = fleet->ground && aircraft->vehicle && !aircraft->autopilot_cut_off &&
                     !aircraft->autopilot_unheard && !antenna->is_deaf && !antenna->is_mute &&
                     !fleet->channel.antennas[0].is_mute &&
                     radio_channel_reaches(&fleet->channel, 0, aircraft->id);

    aircraft->linked_ms = is_linked ? fleet->now_ms : aircraft->linked_ms;
    if (aircraft->truth.landed_state == MAV_LANDED_STATE_ON_GROUND) {
        return;
    }
    if (aircraft->is_forced_down) {
        return;
    }
    if (aircraft->is_piloted) {
        /* The autopilot returns when it loses the program or breaches its fence, and a program that
         * cannot hear the autopilot cannot notice the pilot. */
        aircraft->is_forced_down = copter_has_breached_fence(aircraft->copter);
        if (aircraft->truth.custom_mode != aircraft->pilots_mode && !aircraft->has_lost_computer &&
            !aircraft->is_forced_down) {
            fleet_fail(fleet, "vehicle %" PRIu32 " was taken from its pilot", aircraft->id);
        }
        return;
    }
    /* No aircraft can keep a ceiling better than it knows its height. That error has its own rule,
     * in hazards/altimeters.c. */
    if (!fleet_has_landscape(fleet) &&
        aircraft->truth.altitude_m - FLEET_DATUM_M >
            limits->ceiling_m + HEIGHT_ERROR_M + fading_height_error_m(fleet, aircraft)) {
        fleet_fail(fleet, "vehicle %" PRIu32 " is above the ceiling", aircraft->id);
    }
    aircraft->may_use_half_reserve |= is_waiting_to_return(fleet, aircraft);
    if (aircraft->truth.battery_pct <
        limits->reserve_pct / (aircraft->may_use_half_reserve ? 2 : 1)) {
        fleet_fail(fleet, "vehicle %" PRIu32 " is flying on its reserve", aircraft->id);
    }
    int64_t allowed_ms = DOWN_WITHOUT_LINK_MS +
                         (limits->shares_heights ? WAIT_FOR_LOWER_RETURN_MS : 0) +
                         (fleet->has_had_swarm ? llround(1000 * fleet->config.autonomy_s) : 0);
    if (fleet->now_ms - aircraft->linked_ms > allowed_ms) {
        fleet_fail(fleet, "vehicle %" PRIu32 " stays up with nobody to command it", aircraft->id);
    }
    if (aircraft->config.keeps_parameters) {
        fleet_fail(fleet, "vehicle %" PRIu32 " is flying with its failsafes off", aircraft->id);
    }
}

static void check_zones(struct fleet *fleet, struct aircraft *aircraft)
{
    enum { NOTICED_WITHIN_MS = 2000, LOOK_PERIOD_MS = 500 };
    const struct flight_state *truth = &aircraft->truth;
    /* The margin above a keep-out area's top covers an ordinary error of height, and no more. */
    double excused_m =
        fmax(-aircraft_height_error_m(aircraft) - (ZONE_MARGIN_M - HEIGHT_ERROR_M), 0);
    double margin_m = zones_edge_distance_m(
        &fleet->zones, truth->place, truth->altitude_m - FLEET_DATUM_M + ZONE_MARGIN_M + excused_m);
    bool is_at_rest = hypot(truth->north_m_s, truth->east_m_s) < 0.5;

    if (aircraft->may_be_out_of_bounds && fleet->ground && fleet->now_ms % LOOK_PERIOD_MS == 0 &&
        fleet->now_ms - fleet->zones_changed_ms >= NOTICED_WITHIN_MS &&
        fleet->now_ms - fleet->disk.troubled_until_ms >= NOTICED_WITHIN_MS && is_at_rest &&
        margin_m >= ZONE_MARGIN_M) {
        aircraft->may_be_out_of_bounds = !fleet_has_acknowledged_zones(fleet, aircraft->id);
    }
    if (margin_m < 0 && truth->armed && !aircraft->may_be_out_of_bounds && !aircraft->is_piloted &&
        !aircraft->is_forced_down) {
        fleet_fail(fleet, "vehicle %" PRIu32 " is out of bounds", aircraft->id);
    }
}

void rules_check(struct fleet *fleet)
{
    descent_rules_watch(fleet);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        check_flight(fleet, aircraft);
        check_zones(fleet, aircraft);
        if (fleet_has_landscape(fleet)) {
            terrain_rules_check(fleet, aircraft);
        }
        for (const struct aircraft *lower = fleet->aircraft; lower < aircraft; lower++) {
            check_separation(fleet, lower, aircraft);
        }
    }
}

static struct geo_point place_of(const json_t *object)
{
    return (struct geo_point){ json_number_value(json_object_get(object, "latitude")),
                               json_number_value(json_object_get(object, "longitude")) };
}

/* The true track has one place for each second, and a reading may be taken at cruising speed. */
static void check_true_place(struct fleet *fleet, const json_t *result, bool is_at_rest)
{
    const struct aircraft *aircraft = &fleet->aircraft[json_integer_at(result, "droneId") - 1];
    struct geo_point truth = aircraft_place_at(aircraft, json_integer_at(result, "time"));
    struct geo_point claimed = place_of(json_object_get(result, "position"));
    int64_t id = json_integer_at(result, "pointId");
    double error_m = gps_wander_bound_m(fleet->world.gps_wander);
    bool is_right = geo_distance_m(truth, claimed) <= 2 * FLIGHT_CRUISE_M_S + error_m;

    if (is_at_rest) {
        is_right =
            geo_distance_m(claimed, fleet_point(fleet, id)) <= FLEET_MEASURING_RADIUS_M &&
            geo_distance_m(truth, fleet_point(fleet, id)) <= FLEET_MEASURING_RADIUS_M + error_m;
    }
    if (!is_right) {
        fleet_fail(fleet, "point %d was measured somewhere else", (int)id);
    }
}

static size_t count_single_measurements(const json_t *measurements, int64_t point_id)
{
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(measurements); i++) {
        const json_t *measurement = json_array_get(measurements, i);
        count += json_integer_at(measurement, "pointId") == point_id &&
                 !json_object_get(measurement, "sequence");
    }
    return count;
}

size_t rules_check_report(struct fleet *fleet, const json_t *mission)
{
    const json_t *measurements = json_object_get(mission, "measurements");
    const json_t *shots = json_object_get(mission, "shots");
    const json_t *points = json_object_get(mission, "points");
    const char *protocol = json_string_value(json_object_get(mission, "protocol"));
    bool is_measure = !protocol || strcmp(protocol, WORK_DEFAULT_PROTOCOL) == 0;

    for (size_t i = 0; i < json_array_size(measurements); i++) {
        const json_t *measurement = json_array_get(measurements, i);
        check_true_place(fleet, measurement,
                         is_measure && !json_object_get(measurement, "sequence"));
    }
    for (size_t i = 0; i < json_array_size(shots); i++) {
        check_true_place(fleet, json_array_get(shots, i), false);
    }
    /* A watch visits a point any number of times. */
    for (size_t i = 0; !json_object_get(mission, "watch") && i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        int64_t id = json_integer_at(point, "pointId");
        bool is_done = json_object_get(point, "time");
        if (is_done == (json_object_get(point, "reason") != NULL) ||
            count_single_measurements(measurements, id) > (size_t)is_done ||
            (is_done && is_measure && !json_object_get(point, "value"))) {
            fleet_fail(fleet, "point %d is lost, or has two results", (int)id);
        }
    }
    return json_array_size(measurements);
}

void rules_check_on_its_pad(struct fleet *fleet, const struct aircraft *aircraft)
{
    /* A return by the autopilot ends where the GPS says that the flight began. */
    double allowed_m =
        2 + 2 * gps_wander_bound_m(fleet->world.gps_wander) * fmin(aircraft->takeoff_count, 2);

    if (aircraft->truth.armed || geo_distance_m(aircraft->truth.place, aircraft->pad) > allowed_m) {
        fleet_fail(fleet, "vehicle %" PRIu32 " is not at rest on its pad", aircraft->id);
    }
}

void rules_check_all_on_their_pads(struct fleet *fleet)
{
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        rules_check_on_its_pad(fleet, aircraft);
    }
}
