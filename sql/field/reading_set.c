#include "sql/field/reading_set.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/field/window.h"
#include "core/telemetry/units.h"

void reading_set_add(struct reading_set *set, const struct field_reading *reading, const char *unit,
                     bool is_fixed, double votes)
{
    size_t index = 0;

    while (index < set->unit_count && strcmp(set->units[index].unit, unit) != 0) {
        index++;
    }
    if (index == READING_SET_MAX_UNITS) {
        set->other_unit_count++;
        return;
    }
    if (index == set->unit_count) {
        set->units[set->unit_count++].unit = memory_require(strdup(unit));
    }
    set->units[index].votes += votes;
    set->items = memory_grow(set->items, &set->capacity, set->count + 1, sizeof *set->items);
    set->items[set->count++] = (struct gathered_reading){ *reading, (uint8_t)index, is_fixed };
}

static double votes_of_group(const struct reading_set *set, const char *unit)
{
    struct unit_conversion conversion;
    double votes = 0;

    for (size_t i = 0; i < set->unit_count; i++) {
        if (units_find_conversion(set->units[i].unit, unit, &conversion)) {
            votes += set->units[i].votes;
        }
    }
    return votes;
}

/* Votes are sums of fractions, so equal ones may differ by rounding. */
static int compare_votes(double a, double b)
{
    return (a > b + 1e-6) - (a < b - 1e-6);
}

const char *reading_set_commonest_unit(const struct reading_set *set)
{
    const struct unit_votes *best = NULL;
    double best_group_votes = 0;

    for (const struct unit_votes *unit = set->units; unit < set->units + set->unit_count; unit++) {
        double group_votes = votes_of_group(set, unit->unit);
        int order = best ? compare_votes(group_votes, best_group_votes) : 1;
        order = order ? order : compare_votes(unit->votes, best->votes);
        /* A tie goes by the alphabet, so that the unit does not change with who spoke last. */
        if (order > 0 ||
            (order == 0 && *unit->unit && (!*best->unit || strcmp(unit->unit, best->unit) < 0))) {
            best = unit;
            best_group_votes = group_votes;
        }
    }
    return best ? best->unit : "";
}

void reading_set_convert(struct reading_set *set, const char *unit)
{
    struct unit_conversion conversions[READING_SET_MAX_UNITS] = { 0 };
    bool converts[READING_SET_MAX_UNITS] = { 0 };
    size_t kept = 0;

    for (size_t i = 0; i < set->unit_count; i++) {
        converts[i] = units_find_conversion(set->units[i].unit, unit, &conversions[i]);
    }
    for (size_t i = 0; i < set->count; i++) {
        struct gathered_reading item = set->items[i];
        const struct unit_conversion *conversion = &conversions[item.unit];
        item.reading.value = item.reading.value * conversion->scale + conversion->offset;
        if (converts[item.unit] && isfinite(item.reading.value)) {
            set->items[kept++] = item;
        }
    }
    set->other_unit_count += set->count - kept;
    set->count = kept;
}

static int compare_readings(const void *left, const void *right)
{
    return field_window_compare(&((const struct gathered_reading *)left)->reading,
                                &((const struct gathered_reading *)right)->reading);
}

void reading_set_sort(struct reading_set *set)
{
    if (set->count > 0) {
        qsort(set->items, set->count, sizeof *set->items, compare_readings);
    }
}

void reading_set_release(struct reading_set *set)
{
    for (size_t i = 0; i < set->unit_count; i++) {
        free(set->units[i].unit);
    }
    free(set->items);
    *set = (struct reading_set){ 0 };
}
