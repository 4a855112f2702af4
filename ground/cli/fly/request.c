/* `bandada request`: asks the ground to fly points, paths or areas, and can wait for the values. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/ipc/client.h"
#include "core/mesh/work.h"
#include "core/mission/request.h"
#include "ground/cli/fly/request_words.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/missions/missions.h"

enum { TIMEOUT_MS = 5000, POLL_PERIOD_US = 100000, EVENTS_PER_POLL = 1000 };

/* Each flag sets one field of the request. The ground checks the values. */
static const struct flag {
    const char *name;
    const char *field;
    const char *value_name;
    const char *help;
    bool is_text;
} FLAGS[] = {
    { "protocol", "protocol", "NAME", "what the vehicles do there (default measure)", true },
    { "policy", "policy", "NAME", "the assignment policy, or swarm (default the assign setting)",
      true },
    { "name", "name", "TEXT", "the mission's name", true },
    { "priority", "priority", "N", "a mission pre-empts those of lower priority (default 0)",
      false },
    { "deadline", "deadline", "SECONDS",
      "seconds from now, or a time, after which unmeasured points are given up", false },
    { "dwell", "dwell", "SECONDS", "how long to measure at each point (default 10)", false },
    { "height", "height", "METRES",
      "the height at which to work, above the datum (default each vehicle's own)", false },
    { "height-above-ground", "heightAboveGround", "METRES",
      "the height at which to work, above the ground at each point", false },
    { "every", "every", "SECONDS",
      "measure each point again once its value is this old, until aborted", false },
    { "watch", "watch", "MAGNITUDE",
      "keep reading its field in flight, over all the points by default, until aborted", true },
    { "linger", "linger", "SECONDS", "how long vehicles stay airborne afterwards", false },
    { "replaces", "replaces", "MISSION", "abort that mission, and take its place", false },
    { "idempotency-key", "idempotencyKey", "TEXT",
      "a retry with the same key returns the same mission", true },
};

/* Each of these options may be repeated, and gives one field of the request. */
static const struct list_flag {
    const char *name;
    const char *field;
    const char *value_name;
    const char *help;
    json_t *(*read)(const struct words *words);
} LIST_FLAGS[] = {
    { "path", "paths", "'POINT...'", "work along these places; repeat the option for more paths",
      request_words_paths },
    { "area", "areas", "AREA", "work over an area: an id, a name, or 'LATITUDE,LONGITUDE...'",
      request_words_areas },
    { "param", "params", "NAME=VALUE", "a parameter for the protocol; repeat the option for more",
      request_words_params },
    { "vehicle", "vehicles", "ID", "use only this vehicle; repeat the option for more vehicles",
      request_words_vehicles },
};

static json_t *read_options(int argc, char **argv, bool *waits, bool *is_dry_run)
{
    enum { FIRST_LIST = 3, FIRST_FLAG = FIRST_LIST + COUNT_OF(LIST_FLAGS) };
    const char *values[COUNT_OF(FLAGS)] = { NULL };
    struct words lists[COUNT_OF(LIST_FLAGS)] = { 0 };
    const char *data = NULL;
    struct words points = { 0 };
    struct option_row rows[FIRST_FLAG + COUNT_OF(FLAGS)] = {
        SERVER_FOLDER_OPTION(data),
        { "wait", OPTION_SWITCH, waits, .help = "show progress, and then print the values" },
        { "dry-run", OPTION_SWITCH, is_dry_run,
          .help = "check the request and list its work, but queue nothing" },
    };
    const struct program_usage usage = {
        REQUEST_PROGRAM,
        "Asks for a flight. A point is an id, a range such as 1-10, a name, all, or\n"
        "LATITUDE,LONGITUDE (after -- if negative).",
        rows,
        COUNT_OF(rows),
        "[POINT...]",
        .operands = &points,
    };

    for (size_t i = 0; i < COUNT_OF(LIST_FLAGS); i++) {
        rows[FIRST_LIST + i] =
            (struct option_row){ LIST_FLAGS[i].name, OPTION_WORDS, &lists[i],
                                 LIST_FLAGS[i].value_name, .help = LIST_FLAGS[i].help };
    }
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        rows[FIRST_FLAG + i] = (struct option_row){ FLAGS[i].name, OPTION_TEXT, &values[i],
                                                    FLAGS[i].value_name, .help = FLAGS[i].help };
    }
    options_parse(&usage, argc, argv);

    json_t *request = json_pack("{s:o*, s:o*}", "points", request_words_points(&points), "dryRun",
                                *is_dry_run ? json_true() : NULL);
    free(points.items);
    for (size_t i = 0; i < COUNT_OF(LIST_FLAGS); i++) {
        json_attach(request, LIST_FLAGS[i].field, LIST_FLAGS[i].read(&lists[i]));
        free(lists[i].items);
    }
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if (values[i]) {
            json_attach(request, FLAGS[i].field,
                        FLAGS[i].is_text ? request_words_text(values[i])
                                         : request_words_number_or_text(values[i]));
        }
    }
    if (points.count == 0 && !json_object_get(request, "paths") &&
        !json_object_get(request, "areas") && !json_object_get(request, "watch")) {
        options_refuse(REQUEST_PROGRAM, "name at least one point, path or area, or give --watch");
    }
    server_folder_enter(data, REQUEST_PROGRAM);
    return request;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool show_progress(struct db *fleet, int64_t mission_id, int64_t *shown, struct error *err)
{
    json_t *changes = missions_changes(fleet, *shown, INT64_MAX, EVENTS_PER_POLL, err);

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const json_t *event = json_object_get(change, "event");
        *shown = json_integer_at(change, "number");
        if (json_integer_at(change, "missionId") == mission_id) {
            fprintf(
                stderr, "%6.0f s  %s\n",
                (double)(json_integer_at(event, "time") - json_integer_at(change, "requestedAt")) /
                    1000,
                text_at(event, "message"));
        }
    }
    return json_discard(changes);
}

/* Starts a line with the point's id, or with the name of an item of a path or an area. */
static void print_point(const json_t *points, const json_t *row)
{
    int64_t id = json_integer_at(row, "pointId");

    for (size_t i = 0; id > MISSION_COORDINATE_POINT_IDS && i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        if (json_integer_at(point, "pointId") == id && json_object_get(point, "path")) {
            printf("%s\t", json_text_at(point, "name"));
            return;
        }
    }
    printf("%" PRId64 "\t", id);
}

static void print_value(const json_t *points, const json_t *row, const char *magnitude)
{
    print_point(points, row);
    printf("%.7g\t%s%s%s\n", json_number_value(json_object_get(row, "value")),
           json_text_at(row, "unit"), *magnitude ? "\t" : "", magnitude);
}

/* A plain measurement has a line for each point. Any other mission has a line for each reading,
 * with its magnitude. */
static bool print_values(const json_t *mission, struct error *err)
{
    const json_t *points = json_object_get(mission, "points");
    const json_t *readings = json_object_get(mission, "measurements");
    bool is_plain = json_object_get(mission, "every") ||
                    (strcmp(json_text_at(mission, "protocol"), WORK_DEFAULT_PROTOCOL) == 0 &&
                     json_array_size(readings) <= json_array_size(points));
    size_t missing = 0;

    for (size_t i = 0; !is_plain && i < json_array_size(readings); i++) {
        const json_t *reading = json_array_get(readings, i);
        print_value(points, reading, json_text_at(reading, "magnitude"));
    }
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        if (!json_object_get(point, "time")) {
            print_point(points, point);
            printf("-\t%s\n", json_text_at(point, "reason"));
            missing++;
        } else if (!json_object_get(point, "value")) {
            print_point(points, point);
            printf("-\tdone\n");
        } else if (is_plain) {
            print_value(points, point, "");
        }
    }
    if (!is_plain) {
        fprintf(stderr, "Readings: %" PRId64 ". Shots: %" PRId64 ".\n",
                json_integer_at(mission, "measurementCount"),
                json_integer_at(mission, "shotCount"));
    }
    return !missing ||
           FAIL(err, ERROR_UNAVAILABLE, "not_measured", "%zu of %zu points were not measured",
                missing, json_array_size(points));
}

/* A watch's readings are too many to print, and it need not visit every point. */
static bool sum_up_watch(const json_t *mission, struct error *err)
{
    const json_t *points = json_object_get(mission, "points");

    fprintf(stderr, "Readings: %" PRId64 ".\n", json_integer_at(mission, "measurementCount"));
    for (size_t i = 0; i < json_array_size(points); i++) {
        if (!json_object_get(json_array_get(points, i), "reason")) {
            return true;
        }
    }
    return FAIL(err, ERROR_UNAVAILABLE, "not_measured", "the watch was given up: %s",
                json_text_at(json_array_get(points, 0), "reason"));
}

static bool follow(struct db *fleet, int64_t mission_id, struct error *err)
{
    int64_t shown;

    if (!missions_event_before(fleet, mission_id, &shown, err)) {
        return false;
    }
    for (bool is_settled = false; !is_settled;) {
        if (!missions_is_settled(fleet, mission_id, &is_settled, err)) {
            return false;
        }
        /* A measurement's event is stored just after the measurement, so wait before reading
         * events. */
        usleep(POLL_PERIOD_US);
        if (!show_progress(fleet, mission_id, &shown, err)) {
            return false;
        }
    }
    json_t *mission = missions_report(fleet, mission_id, err);
    bool ok = mission && (json_object_get(mission, "watch") ? sum_up_watch(mission, err)
                                                            : print_values(mission, err));
    if (json_object_get(mission, "every") && !json_integer_at(mission, "finishedAt")) {
        fprintf(stderr, "The mission continues until `bandada abort %" PRId64 "`.\n", mission_id);
    }

    json_decref(mission);
    return ok;
}

static int preview(json_t *request)
{
    struct error err;
    json_t *answer = ipc_call(&IPC_GROUND, "request", request, TIMEOUT_MS, &err);
    const json_t *points = json_object_get(answer, "points");

    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const json_t *seconds = json_object_get(point, "seconds");
        printf("%" PRId64 "\t%g s\t%s\n", json_integer_at(point, "pointId"),
               json_number_value(seconds ? seconds : json_object_get(answer, "dwell")),
               json_text_at(point, "name"));
    }
    if (json_integer_at(answer, "leftOut")) {
        fprintf(stderr,
                "This leaves out %" PRId64 " of the site's points, which cannot be flown. "
                "Request such a point alone to see why.\n",
                json_integer_at(answer, "leftOut"));
    }
    json_decref(request);
    return program_status(json_discard(answer), &err);
}

int command_request(int argc, char **argv)
{
    bool waits = false;
    bool is_dry_run = false;
    json_t *request = read_options(argc, argv, &waits, &is_dry_run);

    if (is_dry_run) {
        return preview(request);
    }
    struct error err;
    json_t *mission = ipc_call(&IPC_GROUND, "request", request, TIMEOUT_MS, &err);
    int64_t mission_id = json_integer_at(mission, "missionId");
    struct db *fleet = mission && waits ? db_open_fleet(DATA_FLEET_DB, &err) : NULL;

    cli_audit_record(mission, &err);
    if (mission) {
        fprintf(waits ? stderr : stdout, "Mission %" PRId64 " is %s.\n", mission_id,
                text_at(mission, "state"));
    }
    bool ok = mission && (!waits || (fleet && follow(fleet, mission_id, &err)));
    db_close(fleet);
    json_decref(mission);
    json_decref(request);
    return program_status(ok, &err);
}
