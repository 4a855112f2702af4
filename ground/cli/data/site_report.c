#include "ground/cli/data/site_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/config/data_folder.h"
#include "sql/site/site.h"

enum { POINTS_PREVIEWED = 10 };

static void end_line(const char *words, double metres)
{
    if (metres) {
        printf("%s %g m", words, metres);
    }
    printf("\n");
}

static void print_point(const struct site_point *point)
{
    printf("point %-6" PRId64 " %11.7f %12.7f  %s", point->id, point->place.latitude_deg,
           point->place.longitude_deg, point->name);
    if (point->height_above_ground_m) {
        printf(", %g m above the ground", point->height_above_ground_m);
    }
    end_line(", at", point->height_m);
}

static void print_area(const struct site_area *area)
{
    printf("area  %-6" PRId64 " %-8s  %s: ", area->id, site_kind_name(area->kind), area->name);
    if (area->radius_m) {
        printf("%g m round %.7f, %.7f", area->radius_m, area->shape.corners->latitude_deg,
               area->shape.corners->longitude_deg);
    } else {
        printf("%zu corners", shape_ring_at(&area->shape, area->shape.corners).count);
    }
    end_line(", up to", area->top_m);
}

void site_report_print(const struct site *site, size_t max_points)
{
    if (site->has_elevation) {
        printf("elevation    %g m\n", site->elevation_m);
    }
    for (const struct site_point *pad = site->pads; pad < site->pads + site->pad_count; pad++) {
        printf("pad   %-6" PRId64 " %11.7f %12.7f\n", pad->id, pad->place.latitude_deg,
               pad->place.longitude_deg);
    }
    for (size_t i = 0; i < site->area_count; i++) {
        print_area(&site->areas[i]);
    }
    for (size_t i = 0; i < site->point_count && i < max_points; i++) {
        print_point(&site->points[i]);
    }
    if (site->point_count > max_points) {
        printf("and %zu more points\n", site->point_count - max_points);
    }
}

void site_report_print_terrain(const json_t *terrain)
{
    const char *name = "";
    struct geo_point south_west = GEO_NOWHERE;
    struct geo_point north_east = GEO_NOWHERE;
    double cell_m = NAN;
    double lowest_m = NAN;
    double highest_m = NAN;

    json_unpack((json_t *)terrain, "{s:s, s:F, s:F, s:F, s:F, s:F, s:F, s:F}", "name", &name,
                "south", &south_west.latitude_deg, "west", &south_west.longitude_deg, "north",
                &north_east.latitude_deg, "east", &north_east.longitude_deg, "cell", &cell_m,
                "lowest", &lowest_m, "highest", &highest_m);

    struct geo_offset size = geo_between(south_west, north_east);
    printf(
        "terrain      %s: %.1f by %.1f km in cells of %g m, from %.0f to %.0f m above sea level\n",
        name, size.east_m / 1000, size.north_m / 1000, cell_m, lowest_m, highest_m);
}

void site_report_print_remarks(const struct site *site)
{
    for (size_t i = 0; i < site->skips.count; i++) {
        const struct site_remark *skip = &site->skips.items[i];
        if (skip->line) {
            printf("skipped: line %zu: %s\n", skip->line, skip->text);
        } else {
            printf("skipped: %s\n", skip->text);
        }
    }
    for (size_t i = 0; i < site->notes.count; i++) {
        printf("note: %s\n", site->notes.items[i].text);
    }
}

bool site_report_store(struct site *site, bool is_dry_run, struct error *err)
{
    struct db *fleet = db_open_fleet(DATA_FLEET_DB, err);
    struct site_changes changes = { 0 };
    bool ok = fleet && site_store(fleet, site, is_dry_run, &changes, err);

    if (ok) {
        site_report_print(site, POINTS_PREVIEWED);
        site_report_print_remarks(site);
        printf("points %zu, areas %zu, pads %zu: %" PRId64 " added, %" PRId64 " changed%s\n",
               site->point_count, site->area_count, site->pad_count, changes.added, changes.changed,
               is_dry_run ? " in a dry run, which stores nothing" : "");
    }
    db_close(fleet);
    return ok;
}
