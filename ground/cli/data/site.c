/* `bandada site`: shows and changes the site. It works directly on fleet.db, so no server needs to
 * be running. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/site/files/files.h"
#include "core/site/files/human_numbers.h"
#include "core/site/site_json.h"
#include "ground/cli/data/site_report.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/site/site.h"
#include "sql/site/terrain.h"

#define PROGRAM "bandada site"

static const char SUMMARY[] =
    "Shows or changes the site. `bandada import` reads one from a file.\n\n"
    "  (nothing)              show the terrain, elevation, pads and areas; set --elevation\n"
    "  flat                   declare that the ground is flat, so real vehicles may fly\n"
    "  points                 list the points\n"
    "  point [ID]             add a point, or change point ID: --at, --name, and\n"
    "                         --height or --height-above-ground\n"
    "  pad VEHICLE            set a vehicle's pad: --at\n"
    "  area [ID]              add an area, or change area ID: --kind, --name, --top, and\n"
    "                         either --at for each corner, or one --at and --radius\n"
    "  grid AREA              cover an area with points: --spacing, --bearing, --height,\n"
    "                         --height-above-ground, --prefix, --dry-run\n"
    "  remove point|pad|area ID|all\n"
    "  remove terrain|flat    remove the elevation model, or the declaration\n"
    "  export                 print the site as a file: --format\n\n"
    "Give `none` to remove a height, a top or the elevation.";

/* Each option sets the API's field of the same name, unless its row ends with another. The first
 * TEXT_FIELDS are text, and the rest are numbers. */
static const char *const FIELDS[][4] = {
    { "name", "TEXT", "the name of a point or an area" },
    { "kind", "KIND", "area, fence or keep-out" },
    { "prefix", "TEXT", "the start of a grid's point names (default the area's name)" },
    { "height", "METRES", "the height at which to work, above the datum" },
    { "height-above-ground", "METRES", "the height at which to work, above the ground there",
      "heightAboveGround" },
    { "radius", "METRES", "the radius of a circular area" },
    { "top", "METRES", "the height above which vehicles may cross a keep-out area" },
    { "spacing", "METRES", "the distance between a grid's points" },
    { "bearing", "DEGREES", "the direction of a grid's columns" },
    { "elevation", "METRES", "the altitude of the site's datum above sea level" },
};

enum { TEXT_FIELDS = 3, OTHER_ROWS = 4 };

struct invocation {
    struct words operands;
    struct words places;
    const char *format;
    bool is_dry_run;
    json_t *fields;
    struct db *fleet;
};

static int64_t id_at(const struct invocation *invocation, size_t index)
{
    const char *text = index < invocation->operands.count ? invocation->operands.items[index] : "";
    int64_t id;

    if (!text_to_integer(text, &id) || id < 1 || id > ID_MAX) {
        options_refuse(PROGRAM, "%s needs an id, not '%s'", invocation->operands.items[0], text);
    }
    return id;
}

static json_t *parse_place(const char *text)
{
    char *latitude = text_format("%s", text);
    char *longitude = strchr(latitude, ',');
    struct geo_point place;

    if (longitude) {
        *longitude++ = '\0';
    }
    /* "37,5" is refused, because it is more likely one number with a decimal comma than two whole
     * degrees. */
    if (!longitude || strchr(longitude, ',') || !text[strspn(text, "-0123456789,")] ||
        !human_number_parse_degrees(latitude, true, &place.latitude_deg) ||
        !human_number_parse_degrees(longitude, false, &place.longitude_deg)) {
        options_refuse(PROGRAM, "--at takes LATITUDE,LONGITUDE in degrees, not '%s'", text);
    }
    free(latitude);
    return json_pack("{s:f, s:f}", "latitude", place.latitude_deg, "longitude",
                     place.longitude_deg);
}

static json_t *parse_field(size_t index, const char *text)
{
    double number;

    if (index < TEXT_FIELDS) {
        return json_string(text);
    }
    if (strcmp(text, "none") == 0) {
        return json_null();
    }
    return human_number_parse(text, &number) ? json_real(number) : NULL;
}

static json_t *gather_fields(const char *const *values, const struct words *places)
{
    json_t *fields = json_object();
    json_t *corners = json_array();

    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        const char *key = FIELDS[i][3] ? FIELDS[i][3] : FIELDS[i][0];
        if (values[i] && !json_attach(fields, key, parse_field(i, values[i]))) {
            options_refuse(PROGRAM, "--%s takes %s, not '%s'", FIELDS[i][0],
                           i < TEXT_FIELDS ? "UTF-8 text" : "a number", values[i]);
        }
    }
    for (size_t i = 0; i < places->count; i++) {
        json_array_append_new(corners, parse_place(places->items[i]));
    }
    if (places->count == 1) {
        json_object_update(fields, json_array_get(corners, 0));
    }
    json_attach(fields, "corners", json_keep_if(places->count > 1, corners));
    return fields;
}

static void print_ground(const json_t *summary)
{
    const json_t *terrain = json_object_get(summary, "terrain");

    if (json_is_object(terrain)) {
        site_report_print_terrain(terrain);
    } else if (json_is_true(json_object_get(summary, "flat"))) {
        printf("terrain      flat, as declared\n");
    } else {
        printf("terrain      unknown: import an elevation model, or run `bandada site flat`\n");
    }
}

static bool show(struct invocation *invocation, struct site *site, struct error *err)
{
    json_t *summary = site_change(invocation->fleet, invocation->fields, err);
    bool ok = summary && site_load(invocation->fleet, false, site, err);

    if (ok) {
        print_ground(summary);
        site_report_print(site, 0);
        printf("%" PRId64 " points\n", json_integer_at(summary, "pointCount"));
    }
    json_decref(summary);
    return ok;
}

static bool declare_flat(struct invocation *invocation, struct site *site, struct error *err)
{
    json_attach(invocation->fields, "flat", json_true());
    return show(invocation, site, err);
}

static bool list_points(struct invocation *invocation, struct site *site, struct error *err)
{
    bool ok = points_load(invocation->fleet, 0, site, err);

    site_report_print(site, SIZE_MAX);
    return ok;
}

static bool put_part(struct invocation *invocation, struct site *site, struct error *err)
{
    enum site_kind kind = site_kind_named(invocation->operands.items[0]);
    json_t *part = invocation->operands.count > 1 || kind == KIND_PAD
                       ? site_part_change(invocation->fleet, kind, id_at(invocation, 1),
                                          invocation->fields, err)
                       : site_part_add(invocation->fleet, kind, invocation->fields, err);
    const json_t *notes = json_object_get(part, "notes");

    for (size_t i = 0; i < json_array_size(notes); i++) {
        site_note(site, "%s", json_string_value(json_array_get(notes, i)));
    }
    json_object_del(part, "notes");
    bool ok = part && site_add_json(site, kind, part, err);
    site_report_print(site, 1);
    site_report_print_remarks(site);
    json_decref(part);
    return ok;
}

static bool lay_grid(struct invocation *invocation, struct site *site, struct error *err)
{
    json_attach(invocation->fields, "areaId", json_integer(id_at(invocation, 1)));
    return site_plan_grid(invocation->fleet, invocation->fields, site, err) &&
           site_report_store(site, invocation->is_dry_run, err);
}

static bool remove_part(struct invocation *invocation, struct site *site, struct error *err)
{
    const char *const *words = invocation->operands.items;

    (void)site;
    if (invocation->operands.count == 2 && text_is_listed(words[1], "terrain flat")) {
        return strcmp(words[1], "terrain") == 0
                   ? terrain_remove(invocation->fleet, err)
                   : terrain_declare_flat(invocation->fleet, false, err);
    }
    if (invocation->operands.count < 3 || !text_is_listed(words[1], "point pad area")) {
        options_refuse(
            PROGRAM,
            "say what to remove: point, pad or area, and an id or 'all'; or terrain or flat");
    }
    return site_part_remove(invocation->fleet, site_kind_named(words[1]),
                            strcmp(words[2], "all") == 0 ? 0 : id_at(invocation, 2), err);
}

static bool export(struct invocation *invocation, struct site *site, struct error *err)
{
    const struct site_format *format = site_format_named(invocation->format, err);
    struct buffer text = { 0 };
    bool ok = format && site_load(invocation->fleet, true, site, err);

    if (ok) {
        format->write(site, &text);
        ok = file_print(text.data, err);
    }
    buffer_free(&text);
    return ok;
}

static const struct action {
    const char *name;
    bool (*run)(struct invocation *invocation, struct site *site, struct error *err);
    size_t max_operands;
    bool takes_fields;
} ACTIONS[] = {
    { "", show, 0, true },
    { "flat", declare_flat, 1, true },
    { "points", list_points, 1, false },
    { "point", put_part, 2, true },
    { "pad", put_part, 2, true },
    { "area", put_part, 2, true },
    { "grid", lay_grid, 2, true },
    { "remove", remove_part, 3, false },
    { "export", export, 1, false },
};

static const struct action *find_action(const struct invocation *invocation)
{
    const char *name = invocation->operands.count ? invocation->operands.items[0] : "";

    for (const struct action *action = ACTIONS; action < ACTIONS + COUNT_OF(ACTIONS); action++) {
        if (strcmp(name, action->name) != 0) {
            continue;
        }
        if (invocation->operands.count > action->max_operands ||
            (json_object_size(invocation->fields) > 0 && !action->takes_fields) ||
            (invocation->is_dry_run && action->run != lay_grid)) {
            options_refuse(PROGRAM, "'%s' does not take all those arguments and options", name);
        }
        return action;
    }
    options_refuse(PROGRAM, "unknown action '%s'", name);
}

int command_site(int argc, char **argv)
{
    const char *data = NULL;
    const char *values[COUNT_OF(FIELDS)] = { 0 };
    struct invocation invocation = { 0 };
    struct option_row rows[OTHER_ROWS + COUNT_OF(FIELDS)] = {
        SERVER_FOLDER_OPTION(data),
        { "format", OPTION_TEXT, &invocation.format, "FORMAT",
          .help = "geojson (the default), kml, csv or plan" },
        { "dry-run", OPTION_SWITCH, &invocation.is_dry_run,
          .help = "show a grid, and store nothing" },
        { "at", OPTION_WORDS, &invocation.places, "LAT,LON",
          .help = "a position, or one corner of an area" },
    };
    const struct program_usage usage = { PROGRAM,    SUMMARY,
                                         rows,       COUNT_OF(rows),
                                         "[ACTION]", .operands = &invocation.operands };
    struct site site = { 0 };
    struct error err;

    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        rows[OTHER_ROWS + i] = (struct option_row){ FIELDS[i][0], OPTION_TEXT, (void *)&values[i],
                                                    FIELDS[i][1], .help = FIELDS[i][2] };
    }
    options_parse(&usage, argc, argv);
    invocation.fields = gather_fields(values, &invocation.places);

    const struct action *action = find_action(&invocation);
    server_folder_enter(data, PROGRAM);
    bool ok = (invocation.fleet = db_open_fleet(DATA_FLEET_DB, &err)) &&
              action->run(&invocation, &site, &err);
    if (action->takes_fields ? json_object_size(invocation.fields) > 0 && !invocation.is_dry_run
                             : action->run == remove_part) {
        cli_audit_record(ok, &err);
    }
    site_free(&site);
    db_close(invocation.fleet);
    json_decref(invocation.fields);
    free((void *)invocation.places.items);
    free((void *)invocation.operands.items);
    return program_status(ok, &err);
}
