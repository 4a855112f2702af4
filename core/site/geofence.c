#include "core/site/geofence.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/config/fleet_defaults.h"
#include "core/geo/router.h"
#include "core/site/site_json.h"

enum { MAX_NAMED = 10, MAX_ROUTED = 2000, SAMPLES_ACROSS = 150 };

static const double MUCH_LOST_SHARE = 0.2;

/* A point with no height is measured at a cruise height. The ground's own height is not known here,
 * which matters only for a point over a keep-out area that has a top. */
static double height_of(const struct site_point *point)
{
    double height_m = point->height_m + point->height_above_ground_m;

    return height_m ? height_m : FLEET_LOWEST_HEIGHT_M;
}

void site_want_places(const struct site *site, struct wanted_places *wanted)
{
    wanted->cruise_height_m = FLEET_LOWEST_HEIGHT_M;
    for (size_t i = 0; i < site->pad_count; i++) {
        wanted_places_add(wanted, (struct wanted_place){ site->pads[i].place, 0, true });
    }
    for (size_t i = 0; i < site->point_count; i++) {
        const struct site_point *point = &site->points[i];
        wanted_places_add(wanted, (struct wanted_place){ point->place, height_of(point), false });
    }
}

static json_t *zone_to_json(const struct flown_zones *flown, size_t index)
{
    const struct zone *zone = &flown->zones.list[index];
    struct site_area area = { .kind = zone->is_fence ? KIND_FENCE : KIND_KEEP_OUT,
                              .radius_m = zone->radius_m,
                              .top_m = isfinite(zone->top_m) ? zone->top_m : 0 };
    struct error err;

    for (size_t i = 0; i < zone->corner_count; i++) {
        shape_add_corner(&area.shape, flown->zones.places[zone->first_corner + i], 0, &err);
    }
    shape_end_ring(&area.shape);

    json_t *described = area_to_json(&area);
    json_object_del(described, "areaId");
    json_attach(described, "asDrawn", json_boolean(flown->sources[index].is_as_drawn));
    free(area.shape.corners);
    return described;
}

json_t *site_geofence_to_json(const struct site_geofence *geofence)
{
    json_t *zones = geofence->flown.is_simplified ? json_array() : json_null();

    for (size_t i = 0; geofence->flown.is_simplified && i < geofence->flown.zones.count; i++) {
        json_array_append_new(zones, zone_to_json(&geofence->flown, i));
    }
    return zones;
}

/* The first few names of a list that may be long. */
struct names {
    struct buffer text;
    size_t count;
};

static void add_name(struct names *names, const char *name)
{
    if (names->count <= MAX_NAMED) {
        buffer_append_format(&names->text, "%s%.96s", names->count ? ", " : "",
                             names->count < MAX_NAMED ? name : "...");
    }
    names->count++;
}

static void note_names(struct site *with_notes, const char *what, struct names *names)
{
    if (names->count > 0) {
        site_note(with_notes, "%s (%zu): %s", what, names->count, names->text.data);
    }
    buffer_free(&names->text);
}

/* The ground that is sampled: round the first fence, or else round all the flown zones. */
static struct box extent_of(const struct site_geofence *geofence)
{
    const struct zones *zones = &geofence->flown.zones;
    const struct outline *fence = outlines_first_fence(&geofence->outlines);
    struct box box = BOX_EMPTY;

    if (fence) {
        return fence->box;
    }
    FOR_EACH_ZONE (zone, zones) {
        for (size_t i = 0; i < zone->corner_count; i++) {
            struct geo_offset spot =
                plane_project(&geofence->outlines.plane, zones->places[zone->first_corner + i]);
            const struct box round = box_round(&spot, 1, zone->radius_m + ZONE_MARGIN_M);
            box = box_with(box_with(box, round.least), round.most);
        }
    }
    return box;
}

static void note_ground_lost(struct site *with_notes, const struct site_geofence *geofence)
{
    const struct box box = extent_of(geofence);
    const struct geo_offset size = plane_between(box.least, box.most);
    const int sample_count = SAMPLES_ACROSS * SAMPLES_ACROSS;
    double allowed = 0;
    double lost = 0;

    /* Fibonacci's lattice, which no straight edge lines up with. */
    for (int i = 0; i < sample_count; i++) {
        const struct geo_offset spot = {
            box.least.north_m + size.north_m * (i + 0.5) / sample_count,
            box.least.east_m + size.east_m * fmod(i * GOLDEN_SHARE, 1)
        };
        struct geo_point place = plane_place(&geofence->outlines.plane, spot);
        if (outlines_leave_room(&geofence->outlines, place, 0, ZONE_MARGIN_M)) {
            allowed++;
            lost += zones_edge_distance_m(&geofence->flown.zones, place, 0) < ZONE_MARGIN_M;
        }
    }
    double lost_ha = lost / sample_count * size.north_m * size.east_m / 1e4;
    if (outlines_first_fence(&geofence->outlines)) {
        site_note(with_notes,
                  "the simpler zones give up about %.2f hectares, %.1f%% of the flyable ground",
                  lost_ha, 100 * lost / fmax(allowed, 1));
    } else {
        site_note(with_notes, "the simpler zones give up about %.2f hectares", lost_ha);
    }
    if (lost > MUCH_LOST_SHARE * allowed) {
        site_note(with_notes,
                  "to lose less, fence only the part of the site where you will fly next, "
                  "because keep-out areas outside the fence cost nothing");
    }
}

void site_note_simplification(struct site *with_notes, const struct site_geofence *geofence)
{
    const struct flown_zones *flown = &geofence->flown;
    struct names changed = { 0 };
    size_t used_count = 0;

    if (!flown->is_simplified) {
        return;
    }
    site_note(
        with_notes,
        "an autopilot cannot take the fence and keep-out areas as they are drawn (shapes: %zu, "
        "corners: %zu), so vehicles get simpler zones that err on the safe side (shapes: %zu, "
        "corners: %zu)",
        geofence->outlines.count, geofence->outlines.corner_count, flown->zones.count,
        flown->zones.corner_count);
    for (size_t i = 0; i < flown->zones.count; i++) {
        used_count += flown->sources[i].outline_count;
        if (!flown->sources[i].is_as_drawn) {
            add_name(&changed, flown->zones.list[i].label);
        }
    }
    note_names(with_notes, "zones that differ from what was drawn", &changed);
    if (used_count < geofence->outlines.count) {
        site_note(
            with_notes,
            "keep-out areas that need no zone, being outside the fence or inside another: %zu",
            geofence->outlines.count - used_count);
    }
    note_ground_lost(with_notes, geofence);
}

void site_note_losses(struct site *with_notes, const struct site *site,
                      const struct site_geofence *geofence)
{
    const struct zones *zones = &geofence->flown.zones;
    struct geo_point home = GEO_NOWHERE;
    struct names lost = { 0 };
    struct names cut_off = { 0 };

    if (!geofence->flown.is_simplified) {
        return;
    }
    for (size_t i = site->pad_count; i-- > 0;) {
        const struct site_point *pad = &site->pads[i];
        home = zones_edge_distance_m(zones, pad->place, 0) >= ZONE_MARGIN_M ? pad->place : home;
        if (flown_zones_lose(zones, &geofence->outlines, pad->place, 0)) {
            site_note(with_notes, "the simpler zones forbid the pad of vehicle %" PRId64, pad->id);
        }
    }
    struct router *router = geo_is_fix(home) ? router_new(zones, FLEET_LOWEST_HEIGHT_M) : NULL;
    for (size_t i = 0; i < site->point_count; i++) {
        const struct site_point *point = &site->points[i];
        if (flown_zones_lose(zones, &geofence->outlines, point->place, height_of(point))) {
            add_name(&lost, point->name ? point->name : "?");
        } else if (router && i < MAX_ROUTED &&
                   zones_edge_distance_m(zones, point->place, 0) >= ZONE_MARGIN_M &&
                   isinf(router_measure(router, home, point->place).length_m)) {
            add_name(&cut_off, point->name ? point->name : "?");
        }
    }
    router_free(router);
    note_names(with_notes, "points that only the simpler zones forbid", &lost);
    note_names(with_notes, "points that no route leads to from the pads", &cut_off);
}
