/* `bandada dry-run`: flies a protocol on the simulator, with no servers, and sums up the flight. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/options.h"
#include "core/ipc/program_call.h"
#include "core/script/files.h"
#include "ground/cli/fly/dry_run_report.h"
#include "ground/cli/fly/request_words.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"

#define PROGRAM "bandada dry-run"

struct dry_run_options {
    const char *protocol; /* a name or a file */
    const char *data;
    bool as_json;
};

static json_t *read_options(struct dry_run_options *options, int argc, char **argv)
{
    struct words operands = { 0 }, params = { 0 }, paths = { 0 }, areas = { 0 };
    const char *sample = NULL, *pad = NULL;
    double dwell_s = NAN, height_m = NAN, wind_m_s = NAN;
    bool shares_heights = false;
    const struct option_row rows[] = {
        { "param", OPTION_WORDS, &params, "NAME=VALUE",
          .help = "one of the protocol's parameters; repeat the option for more" },
        { "sample", OPTION_TEXT, &sample, "point|path|area",
          .help = "the work, over open ground (default what suits the protocol)" },
        { "path", OPTION_WORDS, &paths, "'POINT POINT...'", .help = "a path over your site" },
        { "area", OPTION_WORDS, &areas, "ID|NAME", .help = "an area of your site" },
        { "dwell", OPTION_REAL, &dwell_s, "SECONDS", "as in a request", .max = 1e6 },
        { "height", OPTION_REAL, &height_m, "METRES", "as in a request", .max = 1e6 },
        { "pad", OPTION_TEXT, &pad, "LAT,LON",
          .help = "where the vehicle starts (default the site's first pad)" },
        { "wind", OPTION_REAL, &wind_m_s, "M/S", "a steady wind from the west", .max = 1e6 },
        { "share-heights", OPTION_SWITCH, &shares_heights,
          .help = "fly as a fleet that shares heights does" },
        { "data", OPTION_TEXT, &options->data, "DIR",
          .help = "the data folder with your scripts, settings and site (default none)" },
        { "json", OPTION_SWITCH, &options->as_json,
          .help = "print JSON, with the track and every reading" },
    };
    const struct program_usage usage = {
        PROGRAM,
        "Flies a protocol on the simulator, with no servers. Name a protocol, or give its file.",
        rows,
        COUNT_OF(rows),
        "NAME|FILE [POINT...]",
        .operands = &operands,
    };

    options_parse(&usage, argc, argv);
    if (operands.count == 0) {
        options_refuse(PROGRAM, "name a protocol, or give its file");
    }
    options->protocol = operands.items[0];
    memmove(operands.items, operands.items + 1, --operands.count * sizeof *operands.items);

    json_t *body = json_object();
    request_words_name_program(PROGRAM);
    json_attach(body, "points", request_words_points(&operands));
    json_attach(body, "paths", request_words_paths(&paths));
    json_attach(body, "areas", request_words_areas(&areas));
    json_attach(body, "params", request_words_params(&params));
    json_attach(body, "sample", sample ? request_words_text(sample) : NULL);
    json_attach(body, "pad", pad ? request_words_coordinates(pad) : NULL);
    json_attach(body, "dwell", json_real_unless_nan(dwell_s));
    json_attach(body, "height", json_real_unless_nan(height_m));
    json_attach(body, "wind", json_real_unless_nan(wind_m_s));
    json_attach(body, "shareHeights", shares_heights ? json_true() : NULL);
    free(operands.items);
    free(paths.items);
    free(areas.items);
    free(params.items);
    return body;
}

/* A word with a dot or a slash is a file, whose name is then the protocol's name. */
static bool add_protocol(json_t *body, const char *word, struct error *err)
{
    if (!strpbrk(word, "./")) {
        return script_check_name(word, err) && json_attach(body, "protocol", json_string(word));
    }
    const char *file = basename(word);
    char *name = text_format("%.*s", (int)strcspn(file, "."), file);
    struct buffer text = { 0 };
    bool ok = file_read(word, SCRIPT_MAX_BYTES, &text, err) && script_check_name(name, err) &&
              script_clean_text(&text, name, err);

    if (ok) {
        json_attach(body, "protocol", json_string(name));
        json_attach(body, "text", json_string(text.length ? text.data : ""));
    }
    buffer_free(&text);
    free(name);
    return ok;
}

static json_t *fly(const char *data, const json_t *body, struct error *err)
{
    const char *const arguments[] = { "bandada-dry-run", data ? "--data" : NULL, ".", NULL };

    if (data) {
        server_folder_enter(data, PROGRAM);
    }
    return program_call(&(struct program_call){ arguments, .failure_code = "bad_dry_run" }, body,
                        err);
}

static bool print_result(const json_t *result, bool as_json, struct error *err)
{
    struct buffer text = { 0 };

    if (as_json) {
        json_append_text(&text, result);
        buffer_append_text(&text, "\n");
    } else {
        dry_run_report_write(result, &text);
    }
    bool ok = text.length == 0 || file_print(text.data, err);
    buffer_free(&text);
    return ok;
}

int command_dry_run(int argc, char **argv)
{
    struct dry_run_options options = { 0 };
    json_t *body = read_options(&options, argc, argv);
    struct error err;
    json_t *result =
        add_protocol(body, options.protocol, &err) ? fly(options.data, body, &err) : NULL;
    bool ok =
        result && print_result(result, options.as_json, &err) && dry_run_report_check(result, &err);

    json_decref(result);
    json_decref(body);
    return program_status(ok, &err);
}
