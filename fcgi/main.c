#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/data_folder.h"
#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/net.h"
#include "core/base/options.h"
#include "fcgi/hub.h"
#include "fcgi/pool.h"

static bool serve(int listener, const struct clock *clock, const struct settings *settings,
                  struct error *err)
{
    sigset_t stop_signals;
    int received;

    if (FCGX_Init() != 0) {
        return FAIL(err, ERROR_INTERNAL, "start_failed", "libfcgi did not start");
    }
    /* Blocked in every thread, they reach sigwait and not libfcgi's handlers. */
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    json_object_seed(0); /* jansson's first use is not safe among threads */

    struct hub *hub = hub_start(err);
    struct pool *pool = hub ? pool_start(listener, clock, settings, hub, err) : NULL;
    bool started = pool;

    if (started) {
        sigwait(&stop_signals, &received);
        pool_stop(pool);
    }
    if (hub) {
        hub_stop(hub);
    }
    return started;
}

int main(int argc, char **argv)
{
    struct settings settings = settings_defaults();
    const char *clock_file = NULL;
    bool no_auth = false;
    const struct option_row rows[] = {
        settings_flag(&settings, "data"),
        { "no-auth", OPTION_SWITCH, &no_auth, .help = "answer every user of this machine",
          .required = true },
        CLOCK_OPTION(clock_file),
    };
    const struct program_usage usage = {
        "bandada-fcgi",
        "Serves the HTTP API to nginx, over FastCGI on DIR/" DATA_FCGI_SOCKET ".",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct clock clock;
    int listener = -1;
    struct error err;

    settings_parse(&settings, &usage, argc, argv);
    bool ok = clock_open(&clock, clock_file, &err) && data_folder_enter(settings.data, &err) &&
              (listener = net_unix_listen(DATA_FCGI_SOCKET, &err)) >= 0 &&
              serve(listener, &clock, &settings, &err);
    if (listener >= 0) {
        unlink(DATA_FCGI_SOCKET);
    }
    return program_status(ok, &err);
}
