/* `bandada trial`: compares assignment policies on one scenario, without flying. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/fields.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/fleet_defaults.h"
#include "core/config/options.h"
#include "core/formats/file_name.h"
#include "core/script/bundle.h"
#include "ground/assign/trial/trial.h"
#include "ground/cli/fly/script_words.h"
#include "ground/cli/fly/sky_trial.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/missions/missions.h"
#include "sql/site/geofence.h"

enum { MAX_SCENARIO_BYTES = 4 << 20, MAX_POLICIES = 16 };

struct comparison {
    const char *scenario_file;
    int64_t mission_id;
    const char *data;
    struct words policies;
    bool as_json;
    struct script_folders folders;
    struct zone_routers routers;
};

static void read_options(struct comparison *comparison, int argc, char **argv)
{
    struct words operands = { 0 };
    const struct option_row rows[] = {
        { "policy", OPTION_WORDS, &comparison->policies, "NAME|FILE...",
          .help = "the policies to try (default first-free, nearest and fastest)" },
        { "mission", OPTION_INTEGER, &comparison->mission_id, "ID",
          "a past mission, in place of a scenario", .min = 1, .max = ID_MAX },
        { "data", OPTION_TEXT, &comparison->data, "DIR",
          .help = "the data folder with your policies (with --mission, default the running one)" },
        { "json", OPTION_SWITCH, &comparison->as_json,
          .help = "print JSON, with each vehicle's route" },
    };
    const struct program_usage usage = {
        "bandada trial",
        "Compares assignment policies on one scenario, with no servers. With --sky FILE|builtin, "
        "it\n"
        "scores policies and models under a sky instead: see `bandada trial --sky builtin --help`.",
        rows,
        COUNT_OF(rows),
        "[SCENARIO.json]",
        .operands = &operands,
    };
    struct error err;

    options_parse(&usage, argc, argv);
    size_t scenario_at = comparison->mission_id ? operands.count : 0;
    for (size_t i = 0; i < operands.count; i++) {
        scenario_at = file_name_ends_with(operands.items[i], ".json") ? i : scenario_at;
    }
    for (size_t i = 0; i < operands.count; i++) {
        if (i == scenario_at) {
            comparison->scenario_file = operands.items[i];
        } else {
            option_assign(&rows[0], operands.items[i], &err);
        }
    }
    free(operands.items);
    if (!comparison->scenario_file == !comparison->mission_id) {
        options_refuse(usage.name, "give either a scenario or --mission");
    }
}

static struct db *open_fleet(const char *data, struct error *err)
{
    char *path = text_format("%s/" DATA_FLEET_DB, data);
    bool exists = access(path, F_OK) == 0 || FAIL_ERRNO(err, "cannot open %s", path);
    struct db *fleet = exists ? db_open_fleet(path, err) : NULL;

    free(path);
    return fleet;
}

static bool check_all_reachable(const struct scenario *scenario, struct error *err)
{
    for (size_t i = 0; i < scenario->point_count; i++) {
        const struct plan_point *point = &scenario->points[i];
        bool is_reached = false;
        for (size_t j = 0; j < scenario->vehicle_count && !is_reached; j++) {
            const struct flight_model *model = &scenario->vehicles[j].model;
            struct router *router = zone_routers_at(scenario->routers, model->cruise_height_m);
            is_reached = !isinf(router_measure(router, model->pad, point->place.point).length_m);
        }
        if (!is_reached) {
            return FAIL(err, ERROR_INVALID, "unreachable_point",
                        "the fence and keep-out areas leave no route to point %" PRId64, point->id);
        }
    }
    return true;
}

static bool apply_site_zones(struct comparison *comparison, struct scenario *scenario,
                             struct error *err)
{
    struct db *fleet = open_fleet(server_folder_find(comparison->data, "bandada trial"), err);
    struct zones zones;
    bool ok = fleet && geofence_load_zones(fleet, &zones, err);

    db_close(fleet);
    if (ok) {
        zone_routers_set(&comparison->routers, &zones);
        scenario->routers = &comparison->routers;
    }
    return ok && check_all_reachable(scenario, err);
}

static json_t *load_mission(const char *data, int64_t mission_id, struct error *err)
{
    struct db *fleet = open_fleet(data, err);
    json_t *report = fleet ? missions_report(fleet, mission_id, err) : NULL;
    json_t *scenario = report ? scenario_of_mission(report, err) : NULL;

    json_decref(report);
    db_close(fleet);
    return scenario;
}

static json_t *load_file(const char *path, struct error *err)
{
    struct buffer text = { 0 };
    bool ok =
        file_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, MAX_SCENARIO_BYTES, &text, err);
    json_t *json = ok ? json_from_text(text.data, text.length, err) : NULL;

    buffer_free(&text);
    return json;
}

/* `entry` is a policy's name, or a draft as {"name", "text"}. */
static json_t *bundle_of(const struct comparison *comparison, json_t *entry, const char **name,
                         struct error *err)
{
    const char *text = NULL;
    const struct field fields[] = {
        { "name", .text = name, .limit = FIELD_NAME_BYTES },
        { "text", .text = &text, .limit = SCRIPT_MAX_BYTES },
    };

    *name = json_string_value(entry);
    if (!*name && !fields_read(entry, "draft", fields, COUNT_OF(fields), err)) {
        return NULL;
    }
    *name = *name ? *name : "draft";
    if (!text && strcmp(*name, FLEET_SWARM_POLICY) == 0) {
        error_set(err, ERROR_INVALID, "unknown_policy",
                  "a swarm needs a radio, which a trial does not simulate; use `bandada sim`");
        return NULL;
    }
    return text ? bundle_from_text(&comparison->folders, SCRIPT_POLICIES, *name, text)
                : bundle_read(&comparison->folders, SCRIPT_POLICIES, *name, err);
}

/* Returns the policies on the command line, or else the scenario's policies, or else the shipped
 * policies. */
static json_t *choose_entries(const struct comparison *comparison, json_t *scenario,
                              struct error *err)
{
    json_t *entries = script_words_read(&comparison->policies, err);
    bool ok = entries;
    json_t *own = json_object_get(scenario, "policies");
    if (ok && own && json_array_size(entries) == 0) {
        ok = (json_array_size(own) <= MAX_POLICIES && json_array_extend(entries, own) == 0) ||
             FAIL(err, ERROR_INVALID, "bad_field", "policies is a list of up to %d", MAX_POLICIES);
    }
    if (ok && json_array_size(entries) == 0) {
        json_decref(entries);
        entries = json_pack("[s, s, s, s*]", "first-free", "nearest", PLAN_DEFAULT_POLICY,
                            json_object_get(scenario, "every") ? PLAN_STANDING_POLICY : NULL);
    }
    json_object_del(scenario, "policies");
    return json_keep_if(ok, entries);
}

/* A script's error becomes that policy's result, and the other policies are still tried. */
static json_t *run_entries(const struct comparison *comparison, const struct scenario *scenario,
                           const json_t *entries, struct error *err)
{
    json_t *trials = json_array();

    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *name;
        json_t *bundle = bundle_of(comparison, json_array_get(entries, i), &name, err);
        if (!bundle) {
            return json_keep_if(false, trials);
        }
        json_t *result = trial_run(scenario, name, bundle, err);
        json_t *trial = json_pack("{s:s}", "policy", name);
        json_object_update_new(trial,
                               result ? result : json_pack("{s:o}", "error", json_from_error(err)));
        json_array_append_new(trials, trial);
        json_decref(bundle);
    }
    return trials;
}

static double number_at(const json_t *trial, const char *key)
{
    return json_number_value(json_object_get(trial, key));
}

static const char *fault_of(const json_t *trial)
{
    return json_string_value(json_object_get(json_object_get(trial, "error"), "message"));
}

static void print_table(const struct scenario *scenario, const json_t *trials)
{
    bool is_standing = !isnan(scenario->every_s);

    printf("%-20s %18s %12s %9s %17s%s\n", "policy",
           scenario->counts_return ? "last back" : "last measurement", "distance", "battery",
           "missed deadlines", is_standing ? "  oldest reading" : "");
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *trial = json_array_get(trials, i);
        printf("%-20s", json_string_value(json_object_get(trial, "policy")));
        if (fault_of(trial)) {
            printf(" %18s\n", "failed");
            continue;
        }
        printf(" %16.1f s %10.0f m %8.0f%% %17.0f", number_at(trial, "makespan"),
               number_at(trial, "distance"), number_at(trial, "battery"),
               number_at(trial, "missedDeadlines"));
        if (is_standing) {
            printf(" %13.1f s", number_at(trial, "oldestReading"));
        }
        printf("\n");
    }
}

/* Returns the exit status. */
static int report(const struct comparison *comparison, const struct scenario *scenario,
                  json_t *trials)
{
    int status = EXIT_SUCCESS;

    if (comparison->as_json) {
        char *text = json_to_text(trials);
        printf("{\"trials\":%s}\n", text);
        free(text);
    } else {
        print_table(scenario, trials);
    }
    fflush(stdout);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        if (fault_of(json_array_get(trials, i))) {
            fprintf(stderr, "bandada: %s\n", fault_of(json_array_get(trials, i)));
            status = EXIT_FAILURE;
        }
    }
    return status;
}

/* If the scenario names a mission, the mission supplies every field that the scenario leaves
 * out. */
static json_t *load_scenario(struct comparison *comparison, struct error *err)
{
    json_t *given =
        comparison->scenario_file ? load_file(comparison->scenario_file, err) : json_object();
    json_t *mission_id = json_object_get(given, "missionId");

    if (!given ||
        (mission_id && !json_to_id(mission_id, "missionId", &comparison->mission_id, err))) {
        return json_keep_if(false, given);
    }
    if (!comparison->mission_id) {
        return given;
    }
    json_object_del(given, "missionId");
    comparison->data = server_folder_find(comparison->data, "bandada trial");

    json_t *scenario = load_mission(comparison->data, comparison->mission_id, err);
    json_object_update_new(scenario, given);
    return scenario;
}

static int try_under_sky(const struct comparison *comparison, json_t *scenario)
{
    struct error err;

    if (comparison->policies.count > 0 &&
        !json_attach(scenario, "policies", script_words_read(&comparison->policies, &err))) {
        return program_status(false, &err);
    }
    return sky_trial_of_scenario(scenario, comparison->data, comparison->as_json);
}

static int try_on_model(struct comparison *comparison, json_t *json)
{
    struct scenario scenario = { 0 };
    struct error err;
    char *own = comparison->data ? text_format("%s/" DATA_LUA, comparison->data) : NULL;
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    comparison->folders = (struct script_folders){ .own = own, .shipped = shipped };

    json_t *entries = choose_entries(comparison, json, &err);
    json_t *trials = entries && scenario_read(json, &scenario, &err) &&
                             (!scenario.is_fenced || apply_site_zones(comparison, &scenario, &err))
                         ? run_entries(comparison, &scenario, entries, &err)
                         : NULL;
    int status = trials ? report(comparison, &scenario, trials) : program_status(false, &err);

    json_decref(trials);
    json_decref(entries);
    scenario_release(&scenario);
    zone_routers_release(&comparison->routers);
    free(own);
    free(shipped);
    return status;
}

int command_trial(int argc, char **argv)
{
    struct comparison comparison = { 0 };
    struct error err;

    if (sky_trial_is_asked(argc, argv)) {
        return sky_trial_command(argc, argv);
    }
    read_options(&comparison, argc, argv);

    json_t *json = load_scenario(&comparison, &err);
    int status = !json                          ? program_status(false, &err)
                 : json_object_get(json, "sky") ? try_under_sky(&comparison, json)
                                                : try_on_model(&comparison, json);
    json_decref(json);
    free(comparison.policies.items);
    return status;
}
