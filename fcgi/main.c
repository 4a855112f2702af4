/* bandada-fcgi: serves the HTTP API, over FastCGI or as a CGI program. */
#include <grp.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/ipc/net.h"
#include "fcgi/access/audit_queue.h"
#include "fcgi/dispatch.h"
#include "fcgi/events/streams.h"
#include "fcgi/listener.h"

enum { SYSTEMD_FIRST_FD = 3 };

struct service {
    struct settings settings;
    struct clock clock;
    const char *socket;
    const char *socket_group;
};

/* Meanwhile it gives freed memory back to the system. Otherwise each thread would keep its own. */
static void wait_for_stop(const sigset_t *stop_signals)
{
    const struct timespec period = { .tv_sec = 10 };

    while (sigtimedwait(stop_signals, NULL, &period) < 0) {
        malloc_trim(0);
    }
}

static bool serve(struct service *service, struct listener_socket socket, struct error *err)
{
    sigset_t stop_signals;

    if (FCGX_Init() != 0) {
        return FAIL(err, ERROR_INTERNAL, "start_failed", "libfcgi did not start");
    }
    /* These signals are blocked in every thread, so that they reach wait_for_stop instead of
     * libfcgi's handlers. */
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGHUP);
    sigaddset(&stop_signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    json_object_seed(0); /* jansson's first use is not thread-safe */

    if (!streams_start(err)) {
        return false;
    }
    struct listener *listener = listener_start(socket, &service->clock, &service->settings, err);
    bool started = listener;

    if (started) {
        wait_for_stop(&stop_signals);
        listener_stop(listener);
    }
    streams_stop();
    audit_queue_flush();
    return started;
}

static bool give_to_group(const char *path, const char *name, struct error *err)
{
    const struct group *group = getgrnam(name);

    if (!group) {
        return FAIL(err, ERROR_INVALID, "unknown_group", "there is no group %s", name);
    }
    return chown(path, (uid_t)-1, group->gr_gid) == 0 ||
           FAIL_ERRNO(err, "cannot give %s to the group %s", path, name);
}

static bool serve_on_own_socket(struct service *service, struct error *err)
{
    int fd = net_unix_listen(service->socket, err);
    bool ok =
        fd >= 0 &&
        (!service->socket_group || give_to_group(service->socket, service->socket_group, err)) &&
        serve(service, (struct listener_socket){ fd, false }, err);

    if (fd >= 0) {
        unlink(service->socket);
    }
    return ok;
}

static bool serve_cgi_request(struct service *service)
{
    struct worker worker = { .clock = &service->clock, .settings = &service->settings };
    struct request request = { 0 };

    dispatch_prepare(&request);
    dispatch(&request, &worker);
    worker_release(&worker);
    fflush(stdout); /* the reply need not wait for the audit log */
    audit_queue_flush();
    return true;
}

/* Returns the listening socket that systemd or spawn-fcgi has passed to us, or -1. */
static int inherited_socket(void)
{
    const char *owner = getenv("LISTEN_PID");
    int64_t pid;
    int fd =
        owner && text_to_integer(owner, &pid) && pid == getpid() ? SYSTEMD_FIRST_FD : STDIN_FILENO;
    int is_listening = 0;

    getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &(socklen_t){ sizeof is_listening });
    return is_listening ? fd : -1;
}

/* A web server may pass the words of a query without "=" to a CGI program as arguments. A client
 * must not be able to set our options that way. */
static bool has_arguments_from_client(void)
{
    const char *query = getenv("QUERY_STRING");

    return query && *query && !strchr(query, '=');
}

int main(int argc, char **argv)
{
    struct service service = { settings_defaults(), .socket = DATA_FCGI_SOCKET };
    struct settings *settings = &service.settings;
    const char *clock_file = NULL;
    const struct option_row rows[] = {
        { "data", OPTION_TEXT, &settings->data, "DIR",
          .help = "the data folder (default $BANDADA_DATA)" },
        { "socket", OPTION_TEXT, &service.socket, "PATH",
          .help = "the socket to listen on, relative to DIR" },
        { "socket-group", OPTION_TEXT, &service.socket_group, "GROUP",
          .help = "the group that may use the socket, usually nginx's" },
        settings_flag(settings, "no-auth"),
        CLOCK_OPTION(clock_file),
    };
    const struct program_usage usage = {
        "bandada-fcgi",
        "Serves the HTTP API to nginx over FastCGI. It uses the socket that systemd or spawn-fcgi\n"
        "passes to it, or else opens its own. Started as a CGI program, it answers one request.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    int inherited = inherited_socket();
    bool is_cgi = inherited < 0 && getenv("REQUEST_METHOD");
    struct error err;

    settings->data = getenv("BANDADA_DATA");
    settings_parse(settings, &usage, is_cgi && has_arguments_from_client() ? 1 : argc, argv);
    if (!settings->data) {
        options_refuse(usage.name, "--data is required");
    }
    signal(SIGPIPE, SIG_IGN);
    db_expect_many_threads();
    bool ok = clock_open(&service.clock, clock_file, &err) &&
              data_folder_enter(settings->data, &err) && data_folder_share(usage.name, &err);
    if (ok && inherited >= 0) {
        ok = serve(&service, (struct listener_socket){ inherited, true }, &err);
    } else if (ok) {
        ok = is_cgi ? serve_cgi_request(&service) : serve_on_own_socket(&service, &err);
    }
    return program_status(ok, &err);
}
