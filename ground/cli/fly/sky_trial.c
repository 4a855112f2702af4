#include "ground/cli/fly/sky_trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/ipc/program_call.h"
#include "ground/cli/fly/request_words.h"
#include "ground/cli/fly/script_words.h"
#include "ground/cli/fly/sky_trial_report.h"

#define PROGRAM "bandada trial"

/* The child checks the ranges, so that the command and the API have the same limits. */
#define ANY_NUMBER .min = -1e15, .max = 1e15

struct sky_options {
    const char *data;
    const char *site;
    const char *sky_file;
    const char *csv;
    bool as_json;
};

bool sky_trial_is_asked(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--sky") == 0 || strncmp(argv[i], "--sky=", strlen("--sky=")) == 0) {
            return true;
        }
    }
    return false;
}

/* Turns `--model a b` into `--model a --model b`. The caller frees the array, but not its words. */
static char **repeat_list_flags(int *argc, char **argv)
{
    char **words = memory_new(2 * (size_t)*argc + 1, sizeof *words);
    char *list_flag = NULL;
    int count = 0;

    for (int i = 0; i < *argc; i++) {
        if (*argv[i] == '-') {
            list_flag = text_is_listed(argv[i], "--policy --model --patrol") ? argv[i] : NULL;
        } else if (list_flag && argv[i - 1] != list_flag) {
            words[count++] = list_flag;
        }
        words[count++] = argv[i];
    }
    *argc = count;
    return words;
}

static bool add_scripts(json_t *body, const char *key, struct words *words, struct error *err)
{
    bool ok = json_attach(body, key, script_words_read(words, err));

    free(words->items);
    return ok;
}

static json_t *read_options(struct sky_options *options, int argc, char **argv, struct error *err)
{
    struct words policies = { 0 }, patrols = { 0 }, fixed = { 0 }, models = { 0 }, params = { 0 };
    const char *sky = NULL, *magnitude = NULL, *unit = NULL;
    double vehicles = NAN, duration_s = NAN, scored_from_s = NAN, ahead_s = NAN;
    double patrol_every_s = NAN, fixed_every_s = NAN, seed = NAN;
    const struct option_row rows[] = {
        { "sky", OPTION_TEXT, &sky, "FILE|builtin|sim",
          "a recording, the built-in clouds, or the sky of the data folder's simulation",
          .required = true },
        { "sky-magnitude", OPTION_TEXT, &magnitude, "NAME",
          .help = "what the recorded values are (default irradiance)" },
        { "sky-unit", OPTION_TEXT, &unit, "UNIT", .help = "their unit (default W/m2)" },
        { "seed", OPTION_REAL, &seed, "N", "picks the built-in clouds (default 1)", ANY_NUMBER },
        { "site", OPTION_TEXT, &options->site, "FILE",
          .help = "the site (default the data folder's, or a built-in solar field)" },
        { "data", OPTION_TEXT, &options->data, "DIR",
          .help = "the data folder with your scripts, settings and site (default none)" },
        { "policy", OPTION_WORDS, &policies, "NAME|FILE...",
          .help = "policies that each fly a watch (default watch)" },
        { "patrol", OPTION_WORDS, &patrols, "NAME|FILE...",
          .help = "policies that each fly a patrol, which stops to measure at each point" },
        { "patrol-every", OPTION_REAL, &patrol_every_s, "SECONDS",
          "a patrol's `every` (default 60)", ANY_NUMBER },
        { "fixed", OPTION_WORDS, &fixed, "'POINT POINT...'",
          .help = "a set of fixed sensors, with no vehicles; repeat the option for more sets" },
        { "fixed-every", OPTION_REAL, &fixed_every_s, "SECONDS",
          "between a fixed sensor's readings (default 5)", ANY_NUMBER },
        { "param", OPTION_WORDS, &params, "NAME=VALUE", .help = "as in a request" },
        { "model", OPTION_WORDS, &models, "NAME|FILE...",
          .help = "the models to score; the policies use the first (default the server's)" },
        { "vehicles", OPTION_REAL, &vehicles, "N", "the size of the fleet (default 4)",
          ANY_NUMBER },
        { "duration", OPTION_REAL, &duration_s, "SECONDS",
          "how long to fly (default an hour, or a shorter recording's length)", ANY_NUMBER },
        { "scored-from", OPTION_REAL, &scored_from_s, "SECONDS",
          "when the scoring starts (default 600)", ANY_NUMBER },
        { "ahead", OPTION_REAL, &ahead_s, "SECONDS", "how far the forecast looks (default 60)",
          ANY_NUMBER },
        { "csv", OPTION_TEXT, &options->csv, "FILE", .help = "also write each moment's errors" },
        { "json", OPTION_SWITCH, &options->as_json,
          .help = "print JSON, with each moment's errors" },
    };
    const struct program_usage usage = {
        PROGRAM,
        "Flies each policy under a known sky, and scores each model on its readings.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    char **words = repeat_list_flags(&argc, argv);

    options_parse(&usage, argc, words);
    free(words);
    request_words_name_program(PROGRAM);
    options->sky_file = text_is_listed(sky, "builtin sim") ? NULL : sky;

    json_t *body = json_pack("{s:o}", "sky", request_words_text(basename(sky)));
    json_attach(body, "magnitude", magnitude ? request_words_text(magnitude) : NULL);
    json_attach(body, "unit", unit ? request_words_text(unit) : NULL);
    json_attach(body, "seed", json_real_unless_nan(seed));
    json_attach(body, "vehicles", json_real_unless_nan(vehicles));
    json_attach(body, "duration", json_real_unless_nan(duration_s));
    json_attach(body, "scoredFrom", json_real_unless_nan(scored_from_s));
    json_attach(body, "ahead", json_real_unless_nan(ahead_s));
    json_attach(body, "patrolEvery", json_real_unless_nan(patrol_every_s));
    json_attach(body, "fixedEvery", json_real_unless_nan(fixed_every_s));
    json_attach(body, "params", request_words_params(&params));
    json_attach(body, "fixed", request_words_place_lists(&fixed));
    free(params.items);
    free(fixed.items);

    bool ok = add_scripts(body, "policies", &policies, err);
    ok &= add_scripts(body, "patrols", &patrols, err);
    ok &= add_scripts(body, "models", &models, err);
    return json_keep_if(ok, body);
}

static json_t *call_trial(const struct sky_options *options, const json_t *body, struct error *err)
{
    const char *const flags[][2] = { { "--data", options->data },
                                     { "--site", options->site },
                                     { "--sky", options->sky_file } };
    const char *arguments[2 * COUNT_OF(flags) + 2] = { "bandada-sky-trial" };
    size_t count = 1;

    if (options->data && access(options->data, X_OK) != 0) {
        error_set_errno(err, "cannot open %s", options->data);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i][1]) {
            arguments[count++] = flags[i][0];
            arguments[count++] = flags[i][1];
        }
    }
    return program_call(&(struct program_call){ arguments, .failure_code = "bad_trial" }, body,
                        err);
}

static bool print_reply(const json_t *reply, bool as_json, struct error *err)
{
    struct buffer text = { 0 };

    if (as_json) {
        json_append_text(&text, reply);
        buffer_append_text(&text, "\n");
    } else {
        sky_trial_report_table(reply, &text);
    }
    bool ok = file_print(text.data, err);
    buffer_free(&text);
    return ok;
}

/* The file is written in place, because it may be a pipe or a device. */
static bool write_csv(const json_t *reply, const char *path, struct error *err)
{
    FILE *file = fopen(path, "we");
    struct buffer text = { 0 };

    sky_trial_report_csv(reply, &text);
    bool is_written = file && fwrite(text.data, text.length, 1, file) == 1;
    buffer_free(&text);
    return (file && fclose(file) == 0 && is_written) || FAIL_ERRNO(err, "cannot write %s", path);
}

static int run(const struct sky_options *options, const json_t *body)
{
    struct error err;
    json_t *reply = call_trial(options, body, &err);

    sky_trial_report_printed(reply, stderr);
    bool ok = reply && print_reply(reply, options->as_json, &err) &&
              (!options->csv || write_csv(reply, options->csv, &err));
    bool has_failures = reply && sky_trial_report_failures(reply, stderr);

    json_decref(reply);
    return ok && has_failures ? EXIT_FAILURE : program_status(ok, &err);
}

int sky_trial_command(int argc, char **argv)
{
    struct sky_options options = { 0 };
    struct error err;
    json_t *body = read_options(&options, argc, argv, &err);
    int status = body ? run(&options, body) : program_status(false, &err);

    json_decref(body);
    return status;
}

int sky_trial_of_scenario(const json_t *scenario, const char *data, bool as_json)
{
    return run(&(struct sky_options){ .data = data, .as_json = as_json }, scenario);
}
