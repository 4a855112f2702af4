#include "ground/cli/server/nginx_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/settings/settings.h"

#define WWW_LINK DATA_RUN "/www"

enum { MAX_TEMPLATE_BYTES = 65536 };

/* A list of these ends with a zeroed one. */
struct mark {
    const char *name;
    const char *value; /* NULL for nothing */
    bool is_template;  /* the value names one */
};

// NOLINTNEXTLINE(misc-no-recursion): only the snippet has other templates in it
static bool fill_in(const char *name, const struct mark *marks, struct buffer *text,
                    struct error *err)
{
    char *relative = text_format(SHIPPED_FOLDER "/nginx/%s", name);
    char *path = file_beside_program(relative);
    struct buffer pattern = { 0 };
    bool ok = file_read(path, MAX_TEMPLATE_BYTES, &pattern, err);

    for (const char *next = pattern.data; ok && *next;) {
        const struct mark *mark = marks;
        while (mark->name && strncmp(next, mark->name, strlen(mark->name)) != 0) {
            mark++;
        }
        if (!mark->name) {
            buffer_append(text, next, 1);
        } else if (mark->value && mark->is_template) {
            ok = fill_in(mark->value, marks, text, err);
        } else if (mark->value) {
            buffer_append_text(text, mark->value);
        }
        next += mark->name ? strlen(mark->name) : 1;
    }
    buffer_free(&pattern);
    free(path);
    free(relative);
    return ok;
}

bool nginx_files_append_snippet(const struct nginx_mount *mount, struct buffer *text,
                                struct error *err)
{
    char *tile_origin = mount->tile_url ? settings_tile_origin(mount->tile_url) : NULL;
    char *program = file_beside_program("bandada-fcgi");
    const struct mark marks[] = {
        { "@TILES@", .value = tile_origin },
        { "@PREFIX@", .value = mount->prefix },
        { "@WWW@", .value = mount->www },
        { "@SOCKET@", .value = mount->socket },
        { "@PROGRAM@", .value = program },
        { "@DATA@", .value = mount->cgi_data },
        { "@AUTH_PATH@", .value = mount->auth_path },
        { "@REDIRECT@", *mount->prefix ? "redirect.conf" : NULL, true },
        { "@CGI@", mount->cgi_data ? "cgi.conf" : NULL, true },
        { "@AUTH_REQUEST@", mount->auth_path ? "auth-request.conf" : NULL, true },
        { 0 },
    };
    bool ok = fill_in("bandada.conf", marks, text, err);

    free(program);
    free(tile_origin);
    return ok;
}

/* Through a link, the console's real path never has to be escaped for nginx. */
static bool link_console(struct error *err)
{
    char *console = file_beside_program(SHIPPED_FOLDER "/www");

    unlink(WWW_LINK);
    bool ok = symlink(console, WWW_LINK) == 0 || FAIL_ERRNO(err, "cannot create " WWW_LINK);
    free(console);
    return ok;
}

bool nginx_files_write_private(int64_t port, const char *tile_url, struct error *err)
{
    const struct nginx_mount mount = { "", WWW_LINK, DATA_FCGI_SOCKET, .tile_url = tile_url };
    char *port_text = text_format("%" PRId64, port);
    /* Started by root, it would change to a user who cannot read the data folder. */
    const struct mark marks[] = {
        { "@USER@", .value = geteuid() == 0 ? "user root;" : NULL },
        { "@PORT@", .value = port_text },
        { 0 },
    };
    struct buffer server = { 0 };
    struct buffer snippet = { 0 };
    bool ok = link_console(err) && fill_in("private.conf", marks, &server, err) &&
              file_replace(NGINX_CONF, server.data, err) &&
              nginx_files_append_snippet(&mount, &snippet, err) &&
              file_replace(DATA_RUN "/bandada.conf", snippet.data, err);

    buffer_free(&snippet);
    buffer_free(&server);
    free(port_text);
    return ok;
}
