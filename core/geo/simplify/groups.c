#include "core/geo/simplify/groups.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/geo/simplify/reducer.h"

/* These bound the time. A group is tried with its nearest neighbours only, and where there are many
 * shapes, none of them could have many corners in the end. */
enum { NEIGHBOURS = 8, HULL_CORNERS = 32, FEW_CORNERS = 12, CIRCLE_CORNERS = 16 };

/* Even a wall that was drawn with no thickness has a hull with an inside. */
static const double HULL_PADDING_M = 0.3;

/* Takes over the spots. */
static struct loop hull_of(struct geo_offset *spots, size_t count)
{
    struct loop hull = { memory_new(count + 1, sizeof *spots), .capacity = count + 1 };

    hull.count = plane_convex_hull(spots, count, hull.corners);
    free(spots);
    return hull;
}

static struct loop hull_of_outline(const struct outline *outline, double stretch)
{
    int sides = outline->zone.radius_m > 0 ? CIRCLE_CORNERS : 4;
    double reach_m =
        fmax(outline->zone.radius_m * (1 + stretch), HULL_PADDING_M) / cos(M_PI / sides);
    size_t count = outline->zone.corner_count * (size_t)sides;
    struct geo_offset *spots = memory_new(count, sizeof *spots);

    for (size_t i = 0; i < count; i++) {
        spots[i] = plane_moved(outline->corners[i / (size_t)sides],
                               2 * M_PI * (double)(i % (size_t)sides) / sides, reach_m);
    }
    return hull_of(spots, count);
}

static struct loop hull_of_both(const struct loop *a, const struct loop *b)
{
    struct geo_offset *spots = memory_new(a->count + b->count, sizeof *spots);

    memcpy(spots, a->corners, a->count * sizeof *spots);
    memcpy(spots + a->count, b->corners, b->count * sizeof *spots);
    return hull_of(spots, a->count + b->count);
}

static void set_hull(struct group *group, struct loop hull, const struct worth *worth)
{
    if (hull.count > HULL_CORNERS) {
        struct reducer reducer = reducer_start(&hull, &group->zone, worth);
        while (reducer.count > HULL_CORNERS && reducer_step(&reducer)) {
        }
        reducer_list(&reducer, hull.corners);
        hull.count = reducer.count;
        reducer_release(&reducer);
    }
    group->hull = hull;
    group->box = box_round(hull.corners, hull.count, 0);
}

static double loss_by_hull(const struct loop *hull, double top_m, const struct worth *worth)
{
    return worth_of_ring(worth, hull->corners, hull->count, 1, top_m);
}

static bool add_versions(struct group *group, const struct outline *outline,
                         const struct version_context *context, size_t most_corners,
                         struct error *err)
{
    struct loop loop = { 0 };

    versions_add_as_drawn(&group->versions, context, outline);
    if (outline->zone.radius_m > 0) {
        return true;
    }
    bool ok = untangle(outline, context->worth, &loop, err);
    if (ok) {
        versions_add_simpler(&group->versions, context, &group->zone, &loop, most_corners);
    }
    free(loop.corners);
    if (ok && !group->zone.is_fence && !group->versions.list[0].is_as_drawn) {
        versions_add_simpler(&group->versions, context, &group->zone, &group->hull, FEW_CORNERS);
    }
    return ok && (group->versions.count > 0 ||
                  FAIL(err, ERROR_INVALID, "bad_area", "%s is too narrow everywhere to fly in",
                       outline->zone.label));
}

/* An outline that is covered is marked as unneeded, so that it covers no other in turn. */
static void find_unneeded(const struct outlines *outlines, bool *is_unneeded)
{
    for (size_t i = 0; i < outlines->count; i++) {
        for (size_t j = 0; j < outlines->count && !outlines->list[i].zone.is_fence; j++) {
            if (j != i && !is_unneeded[j] &&
                outline_covers(&outlines->list[j], &outlines->list[i])) {
                is_unneeded[i] = true;
                break;
            }
        }
    }
}

static size_t most_corners_for(const struct zone *zone, size_t keep_out_corners)
{
    double share = zone->is_fence ? 1 : 4 * (double)zone->corner_count / (double)keep_out_corners;

    return (size_t)fmax(fmin(share, 1) * ZONES_MAX_CORNERS, FEW_CORNERS);
}

static bool add_outlines(struct groups *groups, const struct outlines *outlines,
                         const struct version_context *context, struct error *err)
{
    bool is_unneeded[OUTLINES_MAX] = { false };
    size_t keep_out_corners = 0;
    bool ok = true;

    find_unneeded(outlines, is_unneeded);
    for (size_t i = 0; i < outlines->count; i++) {
        const struct zone *zone = &outlines->list[i].zone;
        keep_out_corners += zone->is_fence || is_unneeded[i] ? 0 : zone->corner_count;
    }
    for (size_t i = 0; ok && i < outlines->count; i++) {
        const struct outline *outline = &outlines->list[i];
        if (is_unneeded[i]) {
            continue;
        }
        struct group *group = &groups->list[groups->count++];
        *group = (struct group){ outline->zone, i, .outline_count = 1 };
        if (!outline->zone.is_fence) {
            set_hull(group, hull_of_outline(outline, context->stretch), context->worth);
            group->loss_m2 = worth_of_zone(context->worth, &outline->zone, outline->corners);
        }
        ok = add_versions(group, outline, context,
                          most_corners_for(&outline->zone, keep_out_corners), err);
    }
    return ok;
}

static void offer_pairs(const struct groups *groups, size_t index, const struct worth *worth,
                        struct cost_queue *pairs)
{
    const struct group *group = &groups->list[index];
    struct cost_queue nearest = { 0 };
    struct cost_queue_entry entry;

    for (size_t i = 0; i < groups->count; i++) {
        const struct group *other = &groups->list[i];
        if (i != index && !other->is_joined && !other->zone.is_fence) {
            cost_queue_add(&nearest, (struct cost_queue_entry){
                                         boxes_gap_m2(&group->box, &other->box), index, i });
        }
    }
    for (int i = 0; i < NEIGHBOURS && cost_queue_take(&nearest, &entry); i++) {
        const struct group *other = &groups->list[entry.second];
        struct loop hull = hull_of_both(&group->hull, &other->hull);
        entry.cost = loss_by_hull(&hull, fmax(group->zone.top_m, other->zone.top_m), worth) -
                     group->loss_m2 - other->loss_m2;
        cost_queue_add(pairs, entry);
        free(hull.corners);
    }
    free(nearest.entries);
}

static void join(struct groups *groups, size_t first, size_t second,
                 const struct version_context *context)
{
    struct group *a = &groups->list[first];
    struct group *b = &groups->list[second];
    struct group *both = &groups->list[groups->count++];

    *both = (struct group){
        .zone.top_m = fmax(a->zone.top_m, b->zone.top_m),
        .first_outline = a->first_outline < b->first_outline ? a->first_outline : b->first_outline,
        .outline_count = a->outline_count + b->outline_count,
        .halves = { first, second },
    };
    a->is_joined = b->is_joined = true;
    set_hull(both, hull_of_both(&a->hull, &b->hull), context->worth);
    both->loss_m2 = loss_by_hull(&both->hull, both->zone.top_m, context->worth);
    versions_add_simpler(&both->versions, context, &both->zone, &both->hull, FEW_CORNERS);
}

static void join_all(struct groups *groups, const struct version_context *context)
{
    struct cost_queue pairs = { 0 };
    struct cost_queue_entry pair;

    for (size_t i = 0; i < groups->count; i++) {
        if (!groups->list[i].zone.is_fence) {
            offer_pairs(groups, i, context->worth, &pairs);
        }
    }
    while (cost_queue_take(&pairs, &pair)) {
        if (!groups->list[pair.first].is_joined && !groups->list[pair.second].is_joined) {
            join(groups, pair.first, pair.second, context);
            offer_pairs(groups, groups->count - 1, context->worth, &pairs);
        }
    }
    free(pairs.entries);
}

/* A degree of longitude is not equally long all over the site, and the flown zones have a plane of
 * their own. That bends no polygon, but it stretches a circle. */
static double stretch_of(const struct outlines *outlines, const struct worth *worth)
{
    struct box box = BOX_EMPTY;

    for (size_t i = 0; i < outlines->count; i++) {
        if (boxes_meet(&outlines->list[i].box, &worth->ground)) {
            box = box_with(box_with(box, outlines->list[i].box.least), outlines->list[i].box.most);
        }
    }
    box = box_with(box, (struct geo_offset){ 0 });

    double south_m = geo_degree_at(plane_place(&outlines->plane, box.least).latitude_deg).east_m;
    double north_m = geo_degree_at(plane_place(&outlines->plane, box.most).latitude_deg).east_m;
    return fmin(fabs(south_m - north_m) / outlines->plane.degree.east_m, 1);
}

bool groups_build(struct groups *groups, const struct outlines *outlines, const struct worth *worth,
                  struct error *err)
{
    const struct version_context context = { &outlines->plane, worth, stretch_of(outlines, worth) };

    *groups = (struct groups){ memory_new(2 * outlines->count, sizeof *groups->list), 0 };
    if (!add_outlines(groups, outlines, &context, err)) {
        return false;
    }
    join_all(groups, &context);
    return true;
}

void groups_release(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        versions_release(&groups->list[i].versions);
        free(groups->list[i].hull.corners);
    }
    free(groups->list);
}
