#include "ground/cli/doctor/nginx_check.h"

#include <grp.h>
#include <pwd.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "ground/cli/doctor/findings.h"
#include "ground/cli/server/probe.h"
#include "ground/cli/server/supervisor.h"
#include "ground/cli/shared/run_program.h"

#define REPRINT                                                                                    \
    "Print the snippet with `bandada nginx-conf`, include it in a server block, and reload nginx."

enum { MAX_DUMP_BYTES = 64 << 20 };

static bool dump_configuration(const char *configuration, struct buffer *text, struct error *err)
{
    const char *const arguments[] = { "nginx", "-qT", configuration ? "-c" : NULL, configuration,
                                      NULL };
    int output = memfd_create("nginx", MFD_CLOEXEC);
    char *path = text_format("/proc/self/fd/%d", output);

    supervisor_extend_path();
    bool ok = run_program(arguments, -1, output, err) && file_read(path, MAX_DUMP_BYTES, text, err);
    free(path);
    close(output);
    return ok;
}

/* Returns the first group of the first match, which the caller frees, or NULL. */
static char *find(const char *text, const char *pattern)
{
    regex_t compiled;
    regmatch_t groups[2];

    regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE);
    bool found = regexec(&compiled, text, 2, groups, 0) == 0;
    regfree(&compiled);
    return found ? strndup(text + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so))
                 : NULL;
}

/* Tests the access as nginx's worker user. If we are not root, it tests as ourselves, because nginx
 * changes its user only when root starts it. */
static bool can_access(const char *user_name, const char *path, int mode)
{
    const struct passwd *user = getpwnam(user_name);
    pid_t child = fork();
    int status = -1;

    if (child == 0) {
        bool is_worker = geteuid() != 0 || (user && initgroups(user_name, user->pw_gid) == 0 &&
                                            setgid(user->pw_gid) == 0 && setuid(user->pw_uid) == 0);
        _exit(is_worker && access(path, mode) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    waitpid(child, &status, 0);
    return status == 0;
}

static void check_worker_access(const char *user, const char *socket, const char *www)
{
    if (!probe_socket(socket)) {
        findings_fault("Start bandada-fcgi: systemctl enable --now bandada-fcgi.socket",
                       "nothing listens on %s", socket);
    } else if (!can_access(user, socket, R_OK | W_OK)) {
        findings_fault(
            "Put the socket outside the data folder and give it nginx's group: SocketGroup= in "
            "`systemctl edit bandada-fcgi.socket`, or --socket and --socket-group.",
            "nginx's user, %s, cannot use %s", user, socket);
    } else {
        findings_ok("nginx can reach %s", socket);
    }
    if (!can_access(user, www, R_OK | X_OK)) {
        findings_fault("Install Bandada where nginx can read it. " REPRINT,
                       "nginx's user, %s, cannot read %s", user, www);
    }
}

static void check_snippet_matches_settings(const struct settings *settings, const char *snippet)
{
    char *tiles = settings->tile_url ? settings_tile_origin(settings->tile_url) : NULL;

    if (tiles && !strstr(snippet, tiles)) {
        findings_fault(REPRINT, "the snippet's security policy does not allow tile-url");
    }
    if (settings->nginx_users && !strstr(snippet, "BANDADA_USER")) {
        findings_fault("Print the snippet with --auth-request.",
                       "nginx-users is on, and nginx passes no user");
    }
    free(tiles);
}

void nginx_check_run(const struct settings *settings, const char *configuration)
{
    struct buffer text = { 0 };
    struct error err;

    if (!dump_configuration(configuration, &text, &err)) {
        findings_fault("Fix what `nginx -t` reports. You may need root to read nginx's files.",
                       "nginx's configuration: %s", err.message);
        buffer_free(&text);
        return;
    }
    const char *snippet = strstr(text.data, "# Bandada's console and API");
    char *user = find(text.data, "^[ \t]*user[ \t]+([^ \t;]+)");
    char *prefix = snippet ? find(snippet, "^location \\^~ ([^ ]+)") : NULL;
    char *socket = snippet ? find(snippet, "fastcgi_pass \"unix:([^\"]+)") : NULL;
    char *www = snippet ? find(snippet, "alias \"([^\"]+)") : NULL;

    if (prefix && socket && www) {
        findings_ok("nginx's configuration has Bandada at %s", prefix);
        check_worker_access(user ? user : "nobody", socket, www);
        check_snippet_matches_settings(settings, snippet);
    } else {
        findings_fault(REPRINT, "nginx's configuration does not include Bandada");
    }
    free(www);
    free(socket);
    free(prefix);
    free(user);
    buffer_free(&text);
}
