/* `bandada shots`: lists a mission's shots, or prints them as a geotag table. It reads fleet.db
 * directly, so no server needs to be running. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/formats/geotags.h"
#include "core/telemetry/times.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/missions/missions.h"
#include "sql/results/shots.h"

#define PROGRAM "bandada shots"

struct invocation {
    int64_t mission_id;
    int64_t drone_id; /* 0 for all */
    const char *format_name;
    enum geotag_format format;
    const char *first_files;
};

static double number_at(const json_t *shot, const char *part, const char *key)
{
    return json_number_value(json_object_get(json_object_get(shot, part), key));
}

static void print_shot(const json_t *shot)
{
    printf("%-24s %5" PRId64 " %5" PRId64 " %11.7f %12.7f %6.1f %6.1f %6.1f\n",
           time_to_text(json_integer_at(shot, "time")).text, json_integer_at(shot, "droneId"),
           json_integer_at(shot, "imageIndex"), number_at(shot, "position", "latitude"),
           number_at(shot, "position", "longitude"), number_at(shot, "position", "height"),
           number_at(shot, "attitude", "pitch"), number_at(shot, "attitude", "yaw"));
}

static bool print_shots(struct db *fleet, const struct invocation *invocation, struct error *err)
{
    struct geotags table = { 0 };
    struct buffer text = { 0 };
    struct shot_cursor cursor = { 0 };
    bool ok = json_discard(missions_summary(fleet, invocation->mission_id, err));

    if (ok && !invocation->format_name) {
        puts("TIME                     DRONE IMAGE    LATITUDE    LONGITUDE HEIGHT  PITCH    YAW");
    }
    while (ok && !cursor.is_at_end) {
        json_t *shots = shots_next_page(fleet, invocation->mission_id, &cursor, err);
        for (size_t i = 0; i < json_array_size(shots); i++) {
            const json_t *shot = json_array_get(shots, i);
            if (invocation->drone_id && json_integer_at(shot, "droneId") != invocation->drone_id) {
                continue;
            }
            if (invocation->format_name) {
                geotags_add(&table, shot);
            } else {
                print_shot(shot);
            }
        }
        ok = json_discard(shots);
    }
    if (ok && invocation->format_name) {
        ok = geotags_write(&table, invocation->format, invocation->first_files, &text, err);
        fputs(ok ? text.data : "", stdout);
    }
    buffer_free(&text);
    geotags_free(&table);
    return ok;
}

int command_shots(int argc, char **argv)
{
    const char *data = NULL;
    struct invocation invocation = { 0 };
    struct words operands = { 0 };
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(data),
        { "format", OPTION_TEXT, &invocation.format_name, "odm|csv",
          .help = "print OpenDroneMap's geo.txt, or a table for Pix4D and Metashape" },
        { "first", OPTION_TEXT, &invocation.first_files, "[ID:]FILE,...",
          .help = "the name of each drone's first picture, such as DSC00042.JPG" },
        { "drone", OPTION_INTEGER, &invocation.drone_id, "ID", "only this drone's shots", .min = 1,
          .max = ID_MAX },
    };
    const struct program_usage usage = {
        PROGRAM,   "Lists a mission's pictures, or prints their geotags for a photogrammetry tool.",
        rows,      COUNT_OF(rows),
        "MISSION", .operands = &operands,
    };
    struct error err;

    options_parse(&usage, argc, argv);
    if (operands.count != 1 || !text_to_integer(operands.items[0], &invocation.mission_id)) {
        options_refuse(PROGRAM, "expected one mission's id");
    }
    if (invocation.format_name ? !geotags_format_named(invocation.format_name, &invocation.format)
                               : invocation.first_files != NULL) {
        options_refuse(PROGRAM, "a geotag table needs --format odm or --format csv");
    }
    server_folder_enter(data, PROGRAM);

    struct db *fleet = db_open_fleet(DATA_FLEET_DB, &err);
    bool ok = fleet && print_shots(fleet, &invocation, &err);
    db_close(fleet);
    free((void *)operands.items);
    return program_status(ok, &err);
}
