#include "ground/cli/data/import_terrain.h"

#include <stdio.h>

#include "core/config/data_folder.h"
#include "ground/cli/data/site_report.h"
#include "sql/site/terrain_import.h"

bool import_terrain(const struct elevation_model *model, bool is_dry_run, struct error *err)
{
    struct db *fleet = db_open_fleet(DATA_FLEET_DB, err);
    json_t *report = fleet ? terrain_import(fleet, model, is_dry_run, err) : NULL;
    const json_t *notes = json_object_get(report, "notes");

    if (report) {
        site_report_print_terrain(json_object_get(report, "terrain"));
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        printf("note: %s\n", json_string_value(json_array_get(notes, i)));
    }
    if (report && is_dry_run) {
        printf("This was a dry run, which stores nothing.\n");
    }
    db_close(fleet);
    return json_discard(report);
}
