/* `bandada nginx-conf`: prints the snippet that mounts Bandada in the user's own nginx. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/settings/settings.h"
#include "ground/cli/server/nginx_files.h"
#include "ground/cli/shared/commands.h"

#define PROGRAM "bandada nginx-conf"
#define INSTALLED_SOCKET "/run/bandada-fcgi.sock"
#define FCGIWRAP_SOCKET "/run/fcgiwrap.socket"

static bool check_url_path(const char *path, struct error *err)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_~-.";

    return (*path == '/' && !path[strspn(path, letters)] && !strstr(path, "//") &&
            !strstr(path, "/.")) ||
           FAIL(err, ERROR_INVALID, "bad_option",
                "must be like /fleet, using only letters, digits and _ ~ - .");
}

static const char *require_quotable(const char *path)
{
    if (strpbrk(path, "\"\\$\r\n")) {
        options_refuse(
            PROGRAM,
            "the path %s has a character that nginx cannot be given: move it, or link to it", path);
    }
    return path;
}

static bool resolve(const char *path, char resolved[PATH_MAX], struct error *err)
{
    return realpath(path, resolved) || FAIL_ERRNO(err, "cannot find %s", path);
}

int command_nginx_conf(int argc, char **argv)
{
    struct settings settings = settings_defaults();
    struct nginx_mount mount = { .prefix = "/" };
    bool is_cgi = false;
    const struct option_row rows[] = {
        { "prefix", OPTION_TEXT, &mount.prefix, "PATH",
          "the URL path under which Bandada is served", .check = check_url_path },
        { "data", OPTION_TEXT, &settings.data, "DIR",
          .help = "the data folder (default the installed server's)" },
        { "socket", OPTION_TEXT, &mount.socket, "PATH",
          .help = "bandada-fcgi's socket, if it is not the default" },
        { "cgi", OPTION_SWITCH, &is_cgi,
          .help = "run bandada-fcgi through fcgiwrap; --socket is then fcgiwrap's" },
        { "auth-request", OPTION_TEXT, &mount.auth_path, "PATH",
          "the nginx location that checks your website's own sign-in", .check = check_url_path },
    };
    const struct program_usage usage = {
        PROGRAM,
        "Prints the snippet to include in a server block of your nginx.",
        rows,
        .row_count = COUNT_OF(rows),
    };
    char data[PATH_MAX] = DATA_INSTALLED;
    char www[PATH_MAX];
    struct buffer text = { 0 };
    struct error err;

    options_parse(&usage, argc, argv);
    char *shipped = file_beside_program(SHIPPED_FOLDER "/www");
    bool ok = resolve(shipped, www, &err) && (!settings.data || resolve(settings.data, data, &err));
    char *own_socket = strcmp(data, DATA_INSTALLED) == 0
                           ? text_format(INSTALLED_SOCKET)
                           : text_format("%s/" DATA_FCGI_SOCKET, data);
    const char *usual_socket = is_cgi ? FCGIWRAP_SOCKET : own_socket;
    size_t length = strlen(mount.prefix);
    char *prefix =
        text_format("%.*s", (int)length - (mount.prefix[length - 1] == '/'), mount.prefix);

    settings.data = data;
    settings_load(&settings);
    if (ok) {
        mount = (struct nginx_mount){ prefix,
                                      require_quotable(www),
                                      require_quotable(mount.socket ? mount.socket : usual_socket),
                                      settings.tile_url,
                                      is_cgi ? require_quotable(data) : NULL,
                                      mount.auth_path };
        ok = nginx_files_append_snippet(&mount, &text, &err) && file_print(text.data, &err);
    }
    buffer_free(&text);
    free(prefix);
    free(own_socket);
    free(shipped);
    return program_status(ok, &err);
}
