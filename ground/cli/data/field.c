/* `bandada field`: prints the running server's estimate of the field, as GET /field gives it. */
#include <stdlib.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/config/options.h"
#include "core/field/client.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"

enum { MAGNITUDE, AHEAD, TIME, GRID, MODEL, FORMAT, PARAMETERS };

static json_t *collect_parameters(const struct program_usage *usage, const char *const *values)
{
    json_t *parameters = json_object();

    for (size_t i = 0; i < PARAMETERS; i++) {
        const char *name = usage->rows[i].name;
        const char *value = values[i];
        if (value && !json_attach(parameters, name, json_string(value))) {
            json_decref(parameters);
            options_refuse(usage->name, "--%s is not UTF-8 text", name);
        }
    }
    return parameters;
}

int command_field(int argc, char **argv)
{
    const char *values[PARAMETERS] = { 0 };
    const char *data = NULL;
    const struct option_row rows[] = {
        [MAGNITUDE] = { "magnitude", OPTION_TEXT, &values[MAGNITUDE], "NAME",
                        .help = "what to estimate (default the site's usual magnitude)" },
        [AHEAD] = { "ahead", OPTION_TEXT, &values[AHEAD], "SECONDS",
                    .help = "forecast this far ahead, up to 300" },
        [TIME] = { "time", OPTION_TEXT, &values[TIME], "TIME",
                   .help = "use only the readings up to this time, in UNIX time or RFC 3339" },
        [GRID] = { "grid", OPTION_TEXT, &values[GRID], "METRES",
                   .help = "estimate on a grid of this spacing; auto picks a spacing" },
        [MODEL] = { "model", OPTION_TEXT, &values[MODEL], "NAME",
                    .help = "try this model instead of the server's" },
        [FORMAT] = { "format", OPTION_TEXT, &values[FORMAT], "FORMAT",
                     .help = "json, csv or geojson (default json)" },
        SERVER_FOLDER_OPTION(data),
    };
    const struct program_usage usage = {
        "bandada field",
        "Prints the running server's estimate at every point of the site, or on a grid.",
        rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    options_parse(&usage, argc, argv);
    server_folder_enter(data, usage.name);

    json_t *parameters = collect_parameters(&usage, values);
    char *body = field_client_read(parameters, &err);
    json_decref(parameters);
    if (!body && err.kind == ERROR_INVALID) {
        options_refuse(usage.name, "%s", err.message);
    }
    bool ok = body && file_print(body, &err);
    free(body);
    return program_status(ok, &err);
}
