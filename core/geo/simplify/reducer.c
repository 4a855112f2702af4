/* There are two kinds of step. A corner that is a notch in the forbidden side is dropped. An edge
 * is replaced by the spot where its two neighbours meet, if that spot is on the allowed side. */
#include "core/geo/simplify/reducer.h"

#include <stdlib.h>

#include "core/base/memory.h"

enum step_kind { DROP_CORNER, MERGE_EDGE, STEP_KINDS };

static const double TOUCHING_M = 1e-7;

/* A step that the loop itself is in the way of is tried again later, until it costs this much. */
static const double HOPELESS_M2 = 1e16;

/* Edges that meet further away than this are as good as parallel. */
static const double LONGEST_EXTENSION_M = 20000;

struct reducer_corner {
    struct geo_offset spot;
    size_t before;
    size_t after;
    size_t revision; /* rises when the steps at this corner change */
};

/* The ground that a step gives up. The loop runs along its first `old_count` corners. */
struct step {
    struct geo_offset triangle[3];
    size_t old_count;
    size_t from; /* the step changes the loop between these two corners */
    size_t to;
};

static bool plan_step(const struct reducer *reducer, size_t at, enum step_kind kind,
                      struct step *step)
{
    const struct reducer_corner *corners = reducer->corners;
    size_t before = corners[at].before;
    size_t after = corners[at].after;
    struct geo_offset a = corners[before].spot;
    struct geo_offset b = corners[at].spot;
    struct geo_offset c = corners[after].spot;
    struct geo_offset d = corners[corners[after].after].spot;

    if (kind == DROP_CORNER) {
        *step = (struct step){ { a, b, c }, 3, before, after };
        return plane_turn(a, b, c) <= 0 || plane_distance_to_segment_m(b, a, c) < TOUCHING_M;
    }
    double share = plane_meeting_share(a, b, c, d);
    struct geo_offset meeting = plane_along(a, b, share);

    *step = (struct step){ { b, c, meeting }, 2, before, corners[after].after };
    return share > 0 && plane_meeting_share(d, c, a, b) > 0 && plane_turn(b, meeting, c) > 0 &&
           plane_distance_m(b, meeting) < LONGEST_EXTENSION_M;
}

static double cost_of(const struct reducer *reducer, const struct step *step)
{
    return worth_of_ring(reducer->worth, step->triangle, 3, step->old_count, reducer->top_m);
}

static void offer_steps(struct reducer *reducer, size_t at)
{
    size_t revision = ++reducer->corners[at].revision;
    struct step step;

    for (enum step_kind kind = 0; kind < STEP_KINDS; kind++) {
        if (plan_step(reducer, at, kind, &step)) {
            cost_queue_add(&reducer->steps,
                           (struct cost_queue_entry){ cost_of(reducer, &step),
                                                      at * STEP_KINDS + kind, revision });
        }
    }
}

struct reducer reducer_start(const struct loop *loop, const struct zone *zone,
                             const struct worth *worth)
{
    size_t count = loop->count;
    struct reducer reducer = { worth, zone->is_fence, zone->top_m, count,
                               .corners = memory_new(count, sizeof *reducer.corners) };

    for (size_t i = 0; i < count; i++) {
        reducer.corners[i] = (struct reducer_corner){ loop->corners[i], (i + count - 1) % count,
                                                      (i + 1) % count, 0 };
    }
    for (size_t i = 0; i < count; i++) {
        offer_steps(&reducer, i);
    }
    return reducer;
}

void reducer_release(struct reducer *reducer)
{
    free(reducer->corners);
    free(reducer->steps.entries);
}

static bool touches_triangle(const struct geo_offset triangle[3], struct geo_offset a,
                             struct geo_offset b)
{
    return plane_gap_to_ring_m(a, b, triangle, 3) < TOUCHING_M;
}

/* The two edges that adjoin the step touch it by right, so only their far ends are tested. */
static bool is_blocked(const struct reducer *reducer, const struct step *step)
{
    const struct box box = box_round(step->triangle, 3, TOUCHING_M);
    const struct reducer_corner *corners = reducer->corners;
    bool adjoins = step->old_count == 3;

    for (size_t at = step->to; at != step->from; at = corners[at].after) {
        struct geo_offset a = corners[at].spot;
        struct geo_offset b = corners[corners[at].after].spot;
        if (box_may_meet(&box, a, b) &&
            touches_triangle(step->triangle, adjoins && at == step->to ? b : a,
                             adjoins && corners[at].after == step->from ? a : b)) {
            return true;
        }
    }
    return false;
}

/* Drops the corners between two corners. */
static void join(struct reducer *reducer, size_t from, size_t to)
{
    struct reducer_corner *corners = reducer->corners;

    for (size_t at = corners[from].after; at != to; at = corners[at].after) {
        corners[at].revision++;
        reducer->count--;
    }
    corners[from].after = to;
    corners[to].before = from;
    reducer->first = from;

    size_t at = corners[corners[from].before].before;
    for (int i = 0; i < 4; i++, at = corners[at].after) {
        offer_steps(reducer, at);
    }
}

bool reducer_step(struct reducer *reducer)
{
    struct cost_queue_entry entry;
    struct step step;

    while (reducer->count > 3 && cost_queue_take(&reducer->steps, &entry)) {
        size_t at = entry.first / STEP_KINDS;
        enum step_kind kind = entry.first % STEP_KINDS;
        if (entry.second != reducer->corners[at].revision || !plan_step(reducer, at, kind, &step)) {
            continue;
        }
        if (is_blocked(reducer, &step)) {
            entry.cost = 4 * entry.cost + 1;
            if (entry.cost < HOPELESS_M2) {
                cost_queue_add(&reducer->steps, entry);
            }
            continue;
        }
        reducer->loss_m2 += cost_of(reducer, &step);
        if (kind == MERGE_EDGE) {
            reducer->corners[at].spot = step.triangle[2];
        }
        join(reducer, kind == MERGE_EDGE ? at : step.from, step.to);
        return true;
    }
    return false;
}

void reducer_list(const struct reducer *reducer, struct geo_offset *corners)
{
    size_t at = reducer->first;

    for (size_t i = 0; i < reducer->count; i++, at = reducer->corners[at].after) {
        corners[i] = reducer->corners[at].spot;
    }
}

/* Whether a straight line from the first corner to corner `last` cuts off allowed ground, and
 * leaves a loop that still runs the same way round. */
static bool can_cut(const struct reducer *reducer, const struct geo_offset *ring, size_t last)
{
    size_t count = reducer->count;
    double pocket_m2 = plane_ring_area_m2(ring, last + 1);
    double rest_m2 = plane_ring_area_m2(ring, count) - pocket_m2;

    if (pocket_m2 >= 0 || (rest_m2 < 0) != reducer->is_fence) {
        return false;
    }
    for (size_t i = 1; i + 1 < count; i++) {
        struct geo_offset a = ring[i == last ? i + 1 : i];
        struct geo_offset b = ring[i + 1 == last ? i : i + 1];
        if (plane_gap_m(ring[0], ring[last], a, b) < TOUCHING_M) {
            return false;
        }
    }
    return true;
}

static size_t corner_number(const struct reducer *reducer, size_t index)
{
    size_t at = reducer->first;

    for (size_t i = 0; i < index; i++) {
        at = reducer->corners[at].after;
    }
    return at;
}

bool reducer_cut_off(struct reducer *reducer, size_t index)
{
    struct geo_offset twice[2 * REDUCER_MAX_CUT_CORNERS] = { 0 };
    size_t count = reducer->count;
    struct cost_queue_entry best = { INFINITY, 0, 0 };

    reducer_list(reducer, twice);
    reducer_list(reducer, twice + count);
    for (size_t first = 0; first < count; first++) {
        size_t to_index = (index + count - first) % count;
        for (size_t last = to_index < 2 ? 2 : to_index; last + 2 <= count; last++) {
            /* The area alone rules most cuts out, and is much quicker to find. */
            if (-plane_ring_area_m2(twice + first, last + 1) >= best.cost ||
                !can_cut(reducer, twice + first, last)) {
                continue;
            }
            double cost_m2 =
                worth_of_ring(reducer->worth, twice + first, last + 1, last + 1, reducer->top_m);
            best = cost_m2 < best.cost ? (struct cost_queue_entry){ cost_m2, first, first + last }
                                       : best;
        }
    }
    if (isinf(best.cost)) {
        return false;
    }
    reducer->loss_m2 += best.cost;
    join(reducer, corner_number(reducer, best.first), corner_number(reducer, best.second));
    return true;
}
