/* bandada-dry-run: reads the body of POST /dry-run on standard input, flies it, and prints the
 * reply. The API server and
 * `bandada dry-run` start it, so that a runaway protocol can harm neither. */
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/config/options.h"
#include "core/ipc/program_call.h"
#include "ground/dry_run/dry_run.h"

enum { MAX_BODY_BYTES = 4 << 20, TIME_LIMIT_S = 40, MEMORY_LIMIT_BYTES = 512 << 20 };

static volatile sig_atomic_t must_stop;

static void stop_soon(int signal_number)
{
    (void)signal_number;
    must_stop = true;
}

/* At the time limit the run ends in good order, with what it has. The limit on processor time is
 * for a run that does not. */
static void limit_resources(void)
{
    static const int signals[] = { SIGALRM, SIGINT, SIGTERM };
    const struct sigaction action = { .sa_handler = stop_soon, .sa_flags = SA_RESTART };

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &action, NULL);
    }
    alarm(TIME_LIMIT_S);
    setrlimit(RLIMIT_CPU, &(struct rlimit){ 2UL * TIME_LIMIT_S, 2UL * TIME_LIMIT_S });
#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes */
    setrlimit(RLIMIT_DATA, &(struct rlimit){ MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES });
#endif
}

static json_t *fly(json_t *body, const struct settings *settings, struct error *err)
{
    struct dry_run_spec spec;

    limit_resources();
    json_t *result = dry_run_spec_read(body, settings, &spec, err)
                         ? dry_run_fly(&spec, settings->data, &must_stop, err)
                         : NULL;
    dry_run_spec_release(&spec);
    return result;
}

int main(int argc, char **argv)
{
    struct settings settings = settings_defaults();
    const struct option_row rows[] = {
        { "data", OPTION_TEXT, &settings.data, "DIR",
          .help = "the server's data folder, for its scripts, settings and site" },
    };
    const struct program_usage usage = {
        "bandada-dry-run",
        "Flies the dry run that standard input describes in JSON. `bandada dry-run` runs it.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    options_parse(&usage, argc, argv);
    if (settings.data) {
        settings_load(&settings);
    }
    json_t *body = program_read_input(MAX_BODY_BYTES, &err);
    json_t *reply = body ? fly(body, &settings, &err) : NULL;

    json_decref(body);
    return program_status(program_print_reply(reply, &err), &err);
}
