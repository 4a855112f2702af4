/* groups.c lists what could be flown in place of each outline and each cluster of outlines, and
 * budget.c picks the best that fit. Neither sees whether the allowed ground stays in one piece. So
 * if a wanted place is cut off, corridors.c marks a way to it as precious, and all is done again.
 */
#include "core/geo/simplify/simplify.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/geo/router.h"
#include "core/geo/simplify/budget.h"
#include "core/geo/simplify/corridors.h"

/* These bound the time. Where there are more points, an even sample stands for them. */
enum { MAX_ANCHORED_POINTS = 2000, MAX_ROUTED_POINTS = 250, MAX_ROUNDS = 4 };

/* A little more than the margin, because a new edge is moved outwards once it has been chosen. */
static const double ROOM_M = ZONE_MARGIN_M + 0.1;

void wanted_places_add(struct wanted_places *wanted, struct wanted_place place)
{
    wanted->list = memory_grow(wanted->list, &wanted->capacity, wanted->count + 1, sizeof place);
    wanted->list[wanted->count++] = place;
}

/* The wanted places that the outlines allow. The caller frees the list. */
static struct wanted_places sample_of(const struct wanted_places *wanted,
                                      const struct outlines *outlines, size_t most_points)
{
    struct wanted_places sample = { .cruise_height_m = wanted->cruise_height_m };
    double share = (double)most_points / (double)wanted->count;

    for (size_t i = 0; i < wanted->count; i++) {
        const struct wanted_place *place = &wanted->list[i];
        /* Every Nth point of a grid would be a few of its columns. The golden ratio avoids that. */
        if ((place->is_pad || fmod((double)i * GOLDEN_SHARE, 1) < share) &&
            outlines_leave_room(outlines, place->place, place->height_m, ZONE_MARGIN_M)) {
            wanted_places_add(&sample, *place);
        }
    }
    return sample;
}

static double worth_of_place(const struct wanted_place *place)
{
    return place->is_pad ? WORTH_OF_A_PAD_M2 : WORTH_OF_A_POINT_M2;
}

static struct worth appraise(const struct outlines *outlines, const struct wanted_places *sample)
{
    const struct outline *fence = outlines_first_fence(outlines);
    const struct box everywhere = { { -INFINITY, -INFINITY }, { INFINITY, INFINITY } };
    struct worth worth = { .ground = fence ? fence->box : everywhere };

    for (size_t i = 0; i < sample->count; i++) {
        const struct wanted_place *place = &sample->list[i];
        struct geo_offset spot = plane_project(&outlines->plane, place->place);
        worth_add(&worth, (struct anchor){ spot, place->height_m, ROOM_M, worth_of_place(place) });
        if (place->is_pad) {
            /* A vehicle does not stand exactly on its pad, so it is better with more room. */
            worth_add(&worth, (struct anchor){ spot, 0, WORTH_WIDEST_ROOM_M, WORTH_OF_A_POINT_M2 });
        }
    }
    worth_sort(&worth);
    return worth;
}

bool flown_zones_add(struct flown_zones *flown, const struct outlines *outlines,
                     struct zone_source source, struct zone shape, const struct geo_point *places,
                     struct error *err)
{
    const struct zone *drawn = &outlines->list[source.first_outline].zone;
    char *label = source.outline_count > 1
                      ? text_format("the outline round %.56s and %zu more", drawn->label,
                                    source.outline_count - 1)
                      : text_format("%s%s", source.is_as_drawn ? "" : "the simplified outline of ",
                                    drawn->label);

    text_copy(shape.label, sizeof shape.label, label);
    free(label);
    shape.is_fence = drawn->is_fence;
    if (!zones_add(&flown->zones, shape, places, err)) {
        return false;
    }
    flown->sources[flown->zones.count - 1] = source;
    return true;
}

static bool add_chosen(struct flown_zones *flown, const struct outlines *outlines,
                       const struct groups *groups, const struct version **chosen,
                       struct error *err)
{
    bool ok = true;

    *flown = (struct flown_zones){ .is_simplified = true };
    for (size_t i = 0; ok && i < groups->count; i++) {
        const struct group *group = &groups->list[i];
        const struct version *version = chosen[i];
        ok = !version ||
             flown_zones_add(flown, outlines,
                             (struct zone_source){ group->first_outline, group->outline_count,
                                                   version->is_as_drawn },
                             (struct zone){ .radius_m = version->radius_m,
                                            .top_m = group->zone.top_m,
                                            .corner_count = version->corner_count },
                             version->places, err);
    }
    return ok;
}

static bool choose_zones(const struct outlines *outlines, const struct worth *worth,
                         struct flown_zones *flown, struct error *err)
{
    const struct version *chosen[2 * OUTLINES_MAX] = { NULL };
    struct groups groups;
    bool ok = groups_build(&groups, outlines, worth, err) &&
              (budget_choose(&groups, chosen) ||
               FAIL(err, ERROR_TOO_LARGE, "too_many_corners",
                    "there are more fences than an autopilot can store, however simple they are; "
                    "vehicles must stay inside all fences at once, so use one")) &&
              add_chosen(flown, outlines, &groups, chosen, err);

    groups_release(&groups);
    return ok;
}

static bool is_allowed(const struct zones *zones, struct geo_point place, double height_m)
{
    return zones_edge_distance_m(zones, place, height_m) >= ZONE_MARGIN_M;
}

bool flown_zones_lose(const struct zones *flown, const struct outlines *outlines,
                      struct geo_point place, double height_m)
{
    return !is_allowed(flown, place, height_m) &&
           outlines_leave_room(outlines, place, height_m, ZONE_MARGIN_M);
}

struct verdict {
    double loss_m2;
    struct geo_offset home;
    struct geo_offset cut_off[MAX_ROUTED_POINTS];
    size_t cut_off_count;
};

/* Routes start at the first place that is still allowed, which is a pad if the site has one. */
static struct verdict judge(const struct zones *flown, const struct outlines *outlines,
                            const struct wanted_places *sample)
{
    struct router *router = sample->count > 1 ? router_new(flown, sample->cruise_height_m) : NULL;
    size_t stride = sample->count / MAX_ROUTED_POINTS + 1;
    struct geo_point home = GEO_NOWHERE;
    struct verdict verdict = { 0 };

    for (size_t i = 0; i < sample->count; i++) {
        const struct wanted_place *wanted = &sample->list[i];
        if (!is_allowed(flown, wanted->place, wanted->height_m)) {
            verdict.loss_m2 += worth_of_place(wanted);
        } else if (!geo_is_valid(home)) {
            home = wanted->place;
            verdict.home = plane_project(&outlines->plane, home);
        } else if ((wanted->is_pad || i % stride == 0) &&
                   isinf(router_measure(router, home, wanted->place).length_m)) {
            verdict.loss_m2 += worth_of_place(wanted) * (wanted->is_pad ? 0.5 : (double)stride);
            if (verdict.cut_off_count < COUNT_OF(verdict.cut_off)) {
                verdict.cut_off[verdict.cut_off_count++] =
                    plane_project(&outlines->plane, wanted->place);
            }
        }
    }
    router_free(router);
    return verdict;
}

double simplify_loss(const struct zones *flown, const struct outlines *outlines,
                     const struct wanted_places *wanted)
{
    struct wanted_places sample = sample_of(wanted, outlines, MAX_ANCHORED_POINTS);
    double loss_m2 = judge(flown, outlines, &sample).loss_m2;

    free(sample.list);
    return loss_m2;
}

bool simplify(const struct outlines *outlines, const struct wanted_places *wanted,
              struct flown_zones *flown, struct error *err)
{
    flown->is_simplified = !outlines_fit(outlines, &flown->zones);
    if (!flown->is_simplified) {
        return true;
    }
    struct wanted_places sample = sample_of(wanted, outlines, MAX_ANCHORED_POINTS);
    struct worth worth = appraise(outlines, &sample);
    double least_loss_m2 = INFINITY;
    struct flown_zones tried;

    for (int round = 1; choose_zones(outlines, &worth, &tried, err); round++) {
        const struct verdict verdict = judge(&tried.zones, outlines, &sample);
        if (verdict.loss_m2 < least_loss_m2) {
            least_loss_m2 = verdict.loss_m2;
            *flown = tried;
        }
        if (round == MAX_ROUNDS || verdict.cut_off_count == 0 ||
            !corridors_anchor(&worth, outlines, &tried.zones, sample.cruise_height_m, verdict.home,
                              verdict.cut_off, verdict.cut_off_count)) {
            break;
        }
    }
    free(sample.list);
    free(worth.anchors);
    return isfinite(least_loss_m2);
}
