/* Dynamic programming over the tree of groups. For each number of bytes, a group's best plan is one
 * of its own versions, or the best way to split those bytes between its halves.
 *
 * Only circles can use up the planner's turning points before the bytes. If the best plan does
 * that, circles are charged more and more bytes until it does not. */
#include "core/geo/simplify/budget.h"

#include <stdlib.h>

#include "core/base/memory.h"

struct plan {
    size_t bytes;
    size_t turns;
    double loss_m2;
    const struct group *group; /* these two are NULL if the plan is made of two others */
    const struct version *version;
    const struct plan *halves[2];
};

/* The plans that are worth their bytes: each takes more than the one before it, and loses less. */
struct plans {
    struct plan *list;
    size_t count;
};

/* The best plan so far for each number of bytes. A plan of 0 bytes stands for none. */
struct table {
    struct plan by_bytes[ZONES_MAX_BYTES + 1];
};

static void offer(struct table *table, struct plan plan)
{
    if (plan.bytes <= ZONES_MAX_BYTES && (table->by_bytes[plan.bytes].bytes == 0 ||
                                          plan.loss_m2 < table->by_bytes[plan.bytes].loss_m2)) {
        table->by_bytes[plan.bytes] = plan;
    }
}

static void offer_splits(struct table *table, const struct plans *first, const struct plans *second)
{
    for (size_t i = 0; i < first->count; i++) {
        const struct plan *a = &first->list[i];
        for (size_t j = 0; j < second->count; j++) {
            const struct plan *b = &second->list[j];
            offer(table, (struct plan){ a->bytes + b->bytes, a->turns + b->turns,
                                        a->loss_m2 + b->loss_m2, .halves = { a, b } });
        }
    }
}

static void offer_versions(struct table *table, const struct group *group, size_t surcharge_bytes)
{
    for (size_t i = 0; i < group->versions.count; i++) {
        const struct version *version = &group->versions.list[i];
        const struct zone zone = { .radius_m = version->radius_m,
                                   .corner_count = version->corner_count };
        size_t bytes = zone_bytes(&zone) + (zone.radius_m > 0 ? surcharge_bytes : 0);
        offer(table, (struct plan){ bytes, zone_turns(&zone), version->loss_m2, group,
                                    .version = version });
    }
}

/* Empties the table. */
static struct plans take_plans(struct table *table)
{
    struct plans plans = { 0 };
    size_t capacity = 0;
    double least_m2 = INFINITY;

    for (size_t bytes = 1; bytes <= ZONES_MAX_BYTES; bytes++) {
        struct plan *plan = &table->by_bytes[bytes];
        if (plan->bytes > 0 && plan->loss_m2 < least_m2) {
            least_m2 = plan->loss_m2;
            plans.list = memory_grow(plans.list, &capacity, plans.count + 1, sizeof *plan);
            plans.list[plans.count++] = *plan;
        }
        plan->bytes = 0;
    }
    return plans;
}

static void choose(const struct plan *whole, const struct groups *groups,
                   const struct version **chosen)
{
    const struct plan *waiting[ZONES_MAX] = { whole };

    for (size_t count = 1; count > 0;) {
        const struct plan *plan = waiting[--count];
        if (plan->version) {
            chosen[plan->group - groups->list] = plan->version;
        } else {
            waiting[count++] = plan->halves[0];
            waiting[count++] = plan->halves[1];
        }
    }
}

enum outcome { CHOSEN, TOO_MANY_BYTES, TOO_MANY_TURNS };

static enum outcome try_surcharge(const struct groups *groups, size_t surcharge_bytes,
                                  const struct version **chosen)
{
    struct table *table = memory_new(1, sizeof *table);
    /* First those of each group, and then those of more and more of the outermost groups. */
    struct plans *plans = memory_new(2 * groups->count, sizeof *plans);
    size_t count = groups->count;
    const struct plans *so_far = NULL;

    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = &groups->list[i];
        if (group->outline_count > 1) {
            offer_splits(table, &plans[group->halves[0]], &plans[group->halves[1]]);
        }
        offer_versions(table, group, surcharge_bytes);
        plans[i] = take_plans(table);
        if (!group->is_joined && so_far) {
            offer_splits(table, so_far, &plans[i]);
            plans[count] = take_plans(table);
            so_far = &plans[count++];
        } else if (!group->is_joined) {
            so_far = &plans[i];
        }
    }
    const struct plan *best = so_far && so_far->count > 0 ? &so_far->list[so_far->count - 1] : NULL;
    enum outcome outcome = best ? TOO_MANY_TURNS : TOO_MANY_BYTES;

    if (best && best->turns <= ZONES_MAX_TURNS) {
        choose(best, groups, chosen);
        outcome = CHOSEN;
    }
    for (size_t i = 0; i < count; i++) {
        free(plans[i].list);
    }
    free(plans);
    free(table);
    return outcome;
}

bool budget_choose(const struct groups *groups, const struct version **chosen)
{
    enum outcome outcome = TOO_MANY_TURNS;

    for (size_t surcharge_bytes = 0; outcome == TOO_MANY_TURNS; surcharge_bytes++) {
        outcome = try_surcharge(groups, surcharge_bytes, chosen);
    }
    return outcome == CHOSEN;
}
