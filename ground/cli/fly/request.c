/* `bandada request`: asks the ground to measure some points, and can wait for the values. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/ipc/client.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/missions/missions.h"

#define PROGRAM "bandada request"

enum { TIMEOUT_MS = 5000, POLL_PERIOD_US = 100000, EVENTS_PER_POLL = 1000 };

/* Each flag sets one field of the request. The ground checks the values. */
static const struct flag {
    const char *name;
    const char *field;
    const char *value_name;
    const char *help;
    bool is_text;
} FLAGS[] = {
    { "policy", "policy", "NAME", "the assignment policy, or swarm (default the assign setting)",
      true },
    { "name", "name", "TEXT", "the mission's name", true },
    { "priority", "priority", "N", "a mission pre-empts those of lower priority (default 0)",
      false },
    { "deadline", "deadline", "SECONDS",
      "seconds from now, or a time, after which unmeasured points are given up", false },
    { "dwell", "dwell", "SECONDS", "how long to measure at each point (default 10)", false },
    { "height", "height", "METRES", "the height at which to measure (default each vehicle's own)",
      false },
    { "every", "every", "SECONDS",
      "measure each point again once its value is this old, until aborted", false },
    { "linger", "linger", "SECONDS", "how long vehicles stay airborne afterwards", false },
    { "replaces", "replaces", "MISSION", "abort that mission, and take its place", false },
    { "idempotency-key", "idempotencyKey", "TEXT",
      "a retry with the same key returns the same mission", true },
};

static json_t *text_value(const char *word)
{
    json_t *text = json_string(word);

    if (!text) {
        options_refuse(PROGRAM, "an argument is not UTF-8");
    }
    return text;
}

static json_t *number_or_text(const char *word)
{
    int64_t integer;
    double real;

    if (text_to_integer(word, &integer)) {
        return json_integer(integer);
    }
    return text_to_real(word, &real) ? json_real(real) : text_value(word);
}

static json_t *read_point(const char *word)
{
    char *rest;
    int64_t id;
    double latitude = strtod(word, &rest);
    double longitude;

    if (text_to_integer(word, &id)) {
        return json_integer(id);
    }
    /* "1,2" is refused, because it was probably meant as two point ids. */
    if (rest == word || *rest != ',' || !strchr(word, '.') || !isfinite(latitude) ||
        !text_to_real(rest + 1, &longitude)) {
        options_refuse(
            PROGRAM,
            "'%s' is neither a point's id nor LATITUDE,LONGITUDE; put spaces between points", word);
    }
    return json_pack("{s:f, s:f}", "latitude", latitude, "longitude", longitude);
}

static json_t *list_of(struct words *words, json_t *(*read)(const char *word))
{
    json_t *list = json_array();

    for (size_t i = 0; i < words->count; i++) {
        json_array_append_new(list, read(words->items[i]));
    }
    free(words->items);
    return list;
}

static json_t *read_options(int argc, char **argv, bool *waits)
{
    const char *values[COUNT_OF(FLAGS)] = { NULL };
    const char *data = NULL;
    struct words points = { 0 };
    struct words vehicles = { 0 };
    struct option_row rows[3 + COUNT_OF(FLAGS)] = {
        SERVER_FOLDER_OPTION(data),
        { "wait", OPTION_SWITCH, waits, .help = "show progress, and then print the values" },
        { "vehicle", OPTION_WORDS, &vehicles, "ID",
          .help = "use only this vehicle; repeat the option for more vehicles" },
    };
    const struct program_usage usage = {
        PROGRAM,
        "Asks for measurements. A point is an id, or LATITUDE,LONGITUDE (after -- if negative).",
        rows,
        COUNT_OF(rows),
        "POINT...",
        .operands = &points,
    };

    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        rows[3 + i] = (struct option_row){ FLAGS[i].name, OPTION_TEXT, &values[i],
                                           FLAGS[i].value_name, .help = FLAGS[i].help };
    }
    options_parse(&usage, argc, argv);
    if (points.count == 0) {
        options_refuse(PROGRAM, "name at least one point");
    }
    server_folder_enter(data, PROGRAM);

    json_t *request = json_pack("{s:o}", "points", list_of(&points, read_point));
    json_attach(request, "vehicles", vehicles.count ? list_of(&vehicles, number_or_text) : NULL);
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if (values[i]) {
            json_attach(request, FLAGS[i].field,
                        FLAGS[i].is_text ? text_value(values[i]) : number_or_text(values[i]));
        }
    }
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

static bool print_values(const json_t *mission, struct error *err)
{
    const json_t *points = json_object_get(mission, "points");
    size_t missing = 0;

    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        printf("%" PRId64 "\t", json_integer_at(point, "pointId"));
        if (json_object_get(point, "value")) {
            printf("%.7g\t%s\n", json_number_value(json_object_get(point, "value")),
                   text_at(point, "unit"));
        } else if (json_object_get(point, "time")) {
            printf("-\tdone\n");
        } else {
            printf("-\t%s\n", text_at(point, "reason") ? text_at(point, "reason") : "");
            missing++;
        }
    }
    return !missing ||
           FAIL(err, ERROR_UNAVAILABLE, "not_measured", "%zu of %zu points were not measured",
                missing, json_array_size(points));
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
    bool ok = mission && print_values(mission, err);
    if (json_object_get(mission, "every") && !json_integer_at(mission, "finishedAt")) {
        fprintf(stderr, "The mission continues until `bandada abort %" PRId64 "`.\n", mission_id);
    }

    json_decref(mission);
    return ok;
}

int command_request(int argc, char **argv)
{
    bool waits = false;
    json_t *request = read_options(argc, argv, &waits);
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
