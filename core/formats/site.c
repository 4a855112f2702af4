#include "core/formats/site.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/formats/site_csv.h"

/* Enough to show what kind of thing was left out. */
enum { MAX_SKIPS = 1000 };

void site_add_point(struct site *site, const struct site_point *point)
{
    site->points =
        memory_grow(site->points, &site->point_capacity, site->point_count + 1, sizeof *point);
    site->points[site->point_count++] = *point;
}

void site_add_skip(struct site *site, size_t line, const char *reason)
{
    if (site->skip_count < MAX_SKIPS) {
        site->skips = memory_grow(site->skips, &site->skip_capacity, site->skip_count + 1,
                                  sizeof *site->skips);
        site->skips[site->skip_count++] = (struct site_skip){ line, reason };
    }
}

void site_free(struct site *site)
{
    for (size_t i = 0; i < site->point_count; i++) {
        free(site->points[i].name);
    }
    free(site->points);
    free(site->skips);
    *site = (struct site){ 0 };
}

static int compare_ids(const void *left, const void *right)
{
    const struct site_point *a = left;
    const struct site_point *b = right;

    if (a->id != b->id) {
        return a->id < b->id ? -1 : 1;
    }
    return (a->line > b->line) - (a->line < b->line);
}

static bool check_ids_differ(const struct site *site, struct error *err)
{
    struct site_point *sorted = memory_new(site->point_count, sizeof *sorted);
    bool ok = true;

    memcpy(sorted, site->points, site->point_count * sizeof *sorted);
    qsort(sorted, site->point_count, sizeof *sorted, compare_ids);
    for (size_t i = 1; ok && i < site->point_count; i++) {
        ok = !sorted[i].id || sorted[i].id != sorted[i - 1].id ||
             FAIL(err, ERROR_INVALID, "bad_site", "line %zu: id %" PRId64 " is also on line %zu",
                  sorted[i].line, sorted[i].id, sorted[i - 1].line);
    }
    free(sorted);
    return ok;
}

static bool is_csv_name(const char *file_name)
{
    static const char *const endings[] = { ".csv", ".tsv", ".txt" };
    const char *ending = strrchr(basename(file_name), '.');

    for (size_t i = 0; ending && i < COUNT_OF(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0) {
            return true;
        }
    }
    return !ending;
}

bool site_read(const char *file_name, const char *bytes, size_t length, struct site *site,
               struct error *err)
{
    if (!is_csv_name(file_name)) {
        return FAIL(err, ERROR_INVALID, "unknown_format",
                    "points are read from CSV (.csv, .tsv or .txt), and '%s' is none of those",
                    file_name);
    }
    if (!site_csv_read(bytes, length, site, err)) {
        return false;
    }
    if (site->point_count == 0) {
        return FAIL(err, ERROR_INVALID, "bad_site", "the file has no points");
    }
    return check_ids_differ(site, err);
}
