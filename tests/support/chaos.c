#include "tests/support/chaos.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "tests/support/hazards/batteries.h"
#include "tests/support/hazards/crew.h"
#include "tests/support/hazards/jobs.h"
#include "tests/support/hazards/relief_requests.h"
#include "tests/support/trace.h"

enum { USUAL_VEHICLES = 8, MANY_VEHICLES = 20 };

/* One seed in so many flies in layers on pairs of radios. */
enum { PAIRS_EVERY = 6 };

double chaos_between(struct chaos *chaos, double least, double most)
{
    return least + (most - least) * random_fraction(&chaos->random);
}

bool chaos_one_in(struct chaos *chaos, uint32_t count)
{
    return random_below(&chaos->random, count) == 0;
}

struct geo_offset chaos_offset_within(struct chaos *chaos, double radius)
{
    double bearing_rad = chaos_between(chaos, 0, 2 * M_PI);
    double distance = chaos_between(chaos, 0, radius);

    return (struct geo_offset){ distance * cos(bearing_rad), distance * sin(bearing_rad) };
}

/* The pads are shuffled in a tight grid among the points, which is the hardest layout. */
static void choose_site(struct chaos *chaos, size_t vehicle_count)
{
    double spacing_m = chaos_between(chaos, 15.5, 30);
    double radius_m = chaos_between(chaos, 60, 350);
    uint32_t columns =
        1 + random_below(&chaos->random, 4) + (uint32_t)vehicle_count / (USUAL_VEHICLES + 1);

    for (uint32_t i = 0; i < vehicle_count; i++) {
        uint32_t other = random_below(&chaos->random, i + 1);
        uint32_t row = i / columns;
        chaos->aircraft[i] = chaos->aircraft[other];
        chaos->aircraft[other] = (struct aircraft_config){
            .pad = { spacing_m * row, spacing_m * (i % columns) },
            .pad_height_m = chaos_between(chaos, -6, 6),
            .capacity_loss = chaos_one_in(chaos, 4) ? chaos_between(chaos, 0, 0.4) : 0,
            .clock_drift = chaos_between(chaos, -50e-6, 50e-6),
            .has_camera = true,
        };
    }
    for (size_t i = 0; i < chaos->point_count; i++) {
        bool is_over_a_pad = chaos_one_in(chaos, 8);
        chaos->points[i] = is_over_a_pad
                               ? chaos->aircraft[random_below(&chaos->random, vehicle_count)].pad
                               : chaos_offset_within(chaos, radius_m);
        chaos->points[i].north_m += 0.1 * (double)i; /* keeps the points distinct */
    }
}

static void choose_batteries(struct chaos *chaos, size_t vehicle_count, uint64_t seed)
{
    for (size_t i = 0; i < vehicle_count; i++) {
        struct aircraft_config *aircraft = &chaos->aircraft[i];
        aircraft->battery = batteries_choose(seed, i, aircraft->capacity_loss > 0);
    }
}

/* The fence is a star around the pads, so that it has concave corners. */
static void draw_fence(struct chaos *chaos)
{
    struct geo_offset corners[12];
    size_t count = 4 + random_below(&chaos->random, COUNT_OF(corners) - 3);

    for (size_t i = 0; i < count; i++) {
        corners[i] =
            plane_moved((struct geo_offset){ 30, 30 }, 2 * M_PI * (double)i / (double)count,
                        chaos_between(chaos, 100, 450));
    }
    fleet_add_area(chaos->fleet, (struct fleet_area){ KIND_FENCE, corners, .corner_count = count });
}

/* The area is a circle, or a wall at any angle. */
static void draw_keep_out(struct chaos *chaos)
{
    struct geo_offset corners[4] = { chaos_offset_within(chaos, 250) };
    double bearing_rad = chaos_between(chaos, 0, 2 * M_PI);
    double length_m = chaos_between(chaos, 20, 200);
    bool is_circle = chaos_one_in(chaos, 2);

    corners[1] = plane_moved(corners[0], bearing_rad, length_m);
    corners[2] = plane_moved(corners[1], bearing_rad + M_PI_2, chaos_between(chaos, 2, 40));
    corners[3] = plane_moved(corners[2], bearing_rad, -length_m);
    fleet_add_area(chaos->fleet, (struct fleet_area){
                                     KIND_KEEP_OUT, corners, is_circle ? 1 : 4,
                                     is_circle ? chaos_between(chaos, 5, 50) : 0,
                                     chaos_one_in(chaos, 3) ? chaos_between(chaos, 10, 90) : 0 });
}

/* Zones that cover a pad are removed again: they would only keep a vehicle on the ground. */
void chaos_change_zones(struct chaos *chaos)
{
    struct fleet *fleet = chaos->fleet;
    bool covers_a_pad = false;

    (chaos_one_in(chaos, 3) ? draw_fence : draw_keep_out)(chaos);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        covers_a_pad |= zones_edge_distance_m(&fleet->zones, aircraft->pad, 0) < 2 * ZONE_MARGIN_M;
    }
    if (covers_a_pad || chaos_one_in(chaos, 10)) {
        fleet_remove_areas(fleet);
    }
}

static void tend_each_second(void *context)
{
    struct chaos *chaos = context;

    altimeters_tend(&chaos->altimeters);
    relief_tend(&chaos->relief);
    crew_tend(chaos->fleet);
    trace_print(chaos->fleet);
}

void chaos_start(struct chaos *chaos, struct chaos_fleet_kind kind, uint64_t seed)
{
    *chaos = (struct chaos){ .random = random_seeded(seed), .kind = kind };

    bool is_shared = chaos->kind.shares_heights;
    size_t vehicle_count =
        chaos->kind.is_fifty ? CHAOS_MOST_VEHICLES
                             : 1 + random_below(&chaos->random, is_shared && chaos_one_in(chaos, 8)
                                                                    ? MANY_VEHICLES
                                                                    : USUAL_VEHICLES);

    chaos->kind.is_swarm |= chaos->kind.is_fifty && seed % 2;
    chaos->point_count = vehicle_count > USUAL_VEHICLES ? 2 * vehicle_count : FLEET_POINT_COUNT;

    choose_site(chaos, vehicle_count);
    choose_batteries(chaos, vehicle_count, seed);
    for (size_t i = seed % 3; i < vehicle_count; i += 3) {
        chaos->aircraft[i].bad_disk_seed = 1 + seed + i;
    }
    chaos->aircraft[vehicle_count - 1].keeps_parameters =
        vehicle_count > 1 && chaos_one_in(chaos, 10);
    for (size_t i = 0; i < vehicle_count; i++) {
        chaos->aircraft[i].avionics = avionics_choose(seed, i);
    }
    chaos->altimeters = altimeters_choose(seed, chaos->aircraft, vehicle_count);

    bool has_pairs = seed % PAIRS_EVERY == 2 && !is_shared;
    struct fleet_config config = {
        .vehicle_count = vehicle_count,
        .seed = seed,
        .faults = { chaos_between(chaos, 0, 0.3), chaos_between(chaos, 0, 0.05),
                    chaos_between(chaos, 0, 0.05) },
        .slot_bytes = chaos_one_in(chaos, 5) && !is_shared && !has_pairs ? 140 : 0,
        .radios = has_pairs ? RADIOS_PAIRS : RADIOS_SHARED,
        .endurance_s = chaos_one_in(chaos, 2) ? chaos_between(chaos, 550, 800) : FLEET_ENDURANCE_S,
        .limits = { chaos_one_in(chaos, 5) ? chaos_between(chaos, 40, 120) : FLEET_CEILING_M, 20 },
        .wind_m_s = chaos_offset_within(chaos, 8),
        .gps_error_share = seed % 5 ? 1 : 0,
        .aircraft = chaos->aircraft,
        .points = chaos->points,
        .point_count = chaos->point_count,
        .shares_heights = is_shared,
        .layer_spacing_m = seed % 4 ? FLEET_LAYER_SPACING_M : FLEET_NARROWEST_SPACING_M,
    };

    relief_choose(&chaos->relief, &config);
    chaos->fleet = fleet_new(config);
    relief_start(&chaos->relief, chaos->fleet);
    scratch_write(&chaos->fleet->scripts, "protocols/circle.lua", JOBS_CIRCLE);
    altimeters_start(&chaos->altimeters, chaos->fleet);
    chaos->fleet->each_second = tend_each_second;
    chaos->fleet->each_second_context = chaos;
    for (uint32_t left = chaos_one_in(chaos, 2) ? random_below(&chaos->random, 6) : 0; left > 0;
         left--) {
        chaos_change_zones(chaos);
        fleet_run_for(chaos->fleet, 3);
    }
}

/* Vehicle 1 is always among them, because it is the only vehicle that is sure to be able to fly. */
static void choose_vehicles(struct chaos *chaos, struct buffer *json)
{
    buffer_append_text(json, ", \"vehicles\": [1");
    for (size_t id = 2; id <= chaos->fleet->config.vehicle_count; id++) {
        if (chaos_one_in(chaos, 2)) {
            buffer_append_format(json, ",%zu", id);
        }
    }
    buffer_append_text(json, "]");
}

static void choose_options(struct chaos *chaos, struct buffer *json)
{
    static const char *const policies[] = { "first-free", "nearest", "fastest", "freshest" };

    buffer_append_format(json, ", \"policy\": \"%s\", \"priority\": %u",
                         chaos->kind.is_swarm && !chaos_one_in(chaos, 4)
                             ? FLEET_SWARM_POLICY
                             : policies[random_below(&chaos->random, COUNT_OF(policies))],
                         random_below(&chaos->random, 2));
    if (chaos_one_in(chaos, 3)) {
        buffer_append_format(json, ", \"height\": %.0f",
                             chaos_between(chaos, 15,
                                           chaos_one_in(chaos, 3)
                                               ? heights_top_m(&chaos->fleet->config.limits) - 1
                                               : 39));
    }
    if (chaos_one_in(chaos, 6)) {
        buffer_append_format(json, ", \"linger\": %.0f", chaos_between(chaos, 0, 200));
    }
    if (chaos_one_in(chaos, 8)) {
        buffer_append_text(json, ", \"vehicles\": [1]");
    } else if (chaos_one_in(chaos, 3)) {
        choose_vehicles(chaos, json);
    }
}

static bool is_over_a_needed_pad(struct fleet *fleet, struct geo_point place)
{
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (heights_expects_landings(&fleet->config.limits) &&
            geo_distance_m(aircraft->pad, place) < 15) {
            return true;
        }
    }
    return false;
}

/* Work that moves often meets a zone or a pad. If it is refused, the plain request is made. */
static int64_t request_some_job(struct chaos *chaos, const char *request, struct error *err)
{
    char *job = jobs_vary_request(chaos->fleet, request, (uint64_t)chaos->mission_count);
    bool is_disk_sound = ground_disk_fault(&chaos->fleet->disk) == DISK_SOUND;
    int64_t id = job ? relief_try_request(&chaos->relief, job, err) : 0;
    bool is_too_long = job && !id && strcmp(err->code, "out_of_range") == 0 &&
                       chaos->fleet->config.endurance_s < FLEET_ENDURANCE_S;

    if (job && !id && !is_too_long && is_disk_sound && chaos->fleet->zones.count == 0 &&
        strcmp(err->code, "unreachable_point") != 0 && !strstr(err->message, "height") &&
        !strstr(err->message, "swarm") && !strstr(job, "[]") &&
        !relief_is_blamed(&chaos->relief, err->message)) {
        fleet_fail(chaos->fleet, "%s: %s", job, err->message);
    }
    free(job);
    return id ? id : relief_try_request(&chaos->relief, request, err);
}

/* A watch without a deadline is aborted when the other missions have ended. */
static void request_watch(struct chaos *chaos)
{
    struct buffer json = { 0 };
    struct error err;

    buffer_append_text(&json, "{\"watch\": \"irradiance\"");
    if (chaos_one_in(chaos, 4)) {
        buffer_append_format(&json, ", \"deadline\": %.0f", chaos_between(chaos, 100, 600));
    }
    if (chaos_one_in(chaos, 5)) {
        buffer_append_format(&json, ", \"height\": %.0f", chaos_between(chaos, 25, 39));
    }
    if (chaos_one_in(chaos, 5)) {
        choose_vehicles(chaos, &json);
    }
    buffer_append_format(&json, ", \"priority\": %d}", chaos_one_in(chaos, 4));
    if ((chaos->mission_ids[0] = relief_try_request(&chaos->relief, json.data, &err))) {
        chaos->mission_count++;
    } else if (chaos->fleet->zones.count == 0 && !relief_is_blamed(&chaos->relief, err.message) &&
               ground_disk_fault(&chaos->fleet->disk) == DISK_SOUND) {
        fleet_fail(chaos->fleet, "%s", err.message);
    }
    buffer_free(&json);
}

/* Most points that the zones forbid are left out, because one such point fails the request. */
void chaos_request_mission(struct chaos *chaos)
{
    struct fleet *fleet = chaos->fleet;
    struct buffer json = { 0 };
    struct error err;

    if (chaos->mission_count == CHAOS_MOST_MISSIONS || !fleet->ground) {
        return;
    }
    if (chaos->kind.has_watch && chaos->mission_count == 0) {
        request_watch(chaos);
        return;
    }
    bool is_disk_sound = ground_disk_fault(&fleet->disk) == DISK_SOUND;
    /* A small mission leaves vehicles for other missions. */
    size_t most_points = chaos_one_in(chaos, 2) ? 3 : chaos->point_count * 4 / 5;
    buffer_append_text(&json, "{\"points\": [");
    for (uint32_t left = 1 + random_below(&chaos->random, most_points), count = 0; left > 0;
         left--) {
        uint32_t id = 1 + random_below(&chaos->random, chaos->point_count);
        if (zones_edge_distance_m(&fleet->zones, fleet_point(fleet, id), 60) >= ZONE_MARGIN_M &&
            !is_over_a_needed_pad(fleet, fleet_point(fleet, id))) {
            buffer_append_format(&json, "%s%u", count++ ? "," : "", id);
        }
    }
    buffer_append_text(&json, "]");
    choose_options(chaos, &json);
    buffer_append_text(&json, "}");
    if ((chaos->mission_ids[chaos->mission_count] = request_some_job(chaos, json.data, &err))) {
        chaos->mission_count++;
    } else if (is_disk_sound && fleet->zones.count == 0 && !strstr(err.message, "height must be") &&
               !strstr(err.message, "emergency landing") && !strstr(json.data, "[]") &&
               !relief_is_blamed(&chaos->relief, err.message) &&
               !(chaos->relief.is_hilly && strstr(err.message, "above the pad of"))) {
        fleet_fail(fleet, "%s", err.message);
    }
    buffer_free(&json);
}
