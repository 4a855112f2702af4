/* bandada-sky-trial: reads the body of POST /trial on standard input, runs that sky trial, and
 * prints the reply. The API server and `bandada trial` start it, so that neither has to hold a
 * vehicle or run a user's script. */
#include <malloc.h>
#include <stdlib.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/options.h"
#include "core/ipc/program_call.h"
#include "ground/sky_trial/sky_trial.h"

enum { MAX_BODY_BYTES = 32 << 20 };

/* Each estimate frees some megabytes that the next one needs again. Giving them back to the kernel
 * each time would take a sixth of the trial's time. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

static json_t *run(json_t *body, const struct settings *settings, struct trial_files files,
                   struct error *err)
{
    char *own = settings->data ? text_format("%s/" DATA_LUA, settings->data) : NULL;
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    const struct script_folders scripts = { .own = own, .shipped = shipped };
    struct trial_spec spec;
    struct trial_scene scene = { 0 };
    json_t *reply = trial_spec_read(body, &scripts, settings->field_model, &spec, err) &&
                            trial_scene_open(&scene, &spec, settings, scripts, files, err)
                        ? sky_trial_run(&scene, &spec, err)
                        : NULL;

    trial_scene_close(&scene);
    trial_spec_release(&spec);
    free(shipped);
    free(own);
    return reply;
}

int main(int argc, char **argv)
{
    struct settings settings = settings_defaults();
    struct trial_files files = { 0 };
    const struct option_row rows[] = {
        { "data", OPTION_TEXT, &settings.data, "DIR",
          .help = "the server's data folder, for its scripts, settings and site" },
        { "site", OPTION_TEXT, &files.site, "FILE", .help = "a site, in place of the folder's" },
        { "sky", OPTION_TEXT, &files.sky, "FILE", .help = "a recorded sky" },
    };
    const struct program_usage usage = {
        "bandada-sky-trial",
        "Runs the sky trial that standard input describes in JSON. `bandada trial` runs it.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    options_parse(&usage, argc, argv);
    keep_freed_memory();
    if (settings.data) {
        settings_load(&settings);
    }
    json_t *body = program_read_input(MAX_BODY_BYTES, &err);
    json_t *reply = body ? run(body, &settings, files, &err) : NULL;

    json_decref(body);
    return program_status(program_print_reply(reply, &err), &err);
}
