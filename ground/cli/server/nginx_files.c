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

/* A list of placeholders ends with a zeroed row. */
struct placeholder {
    const char *name;
    const char *value; /* NULL removes the placeholder */
    bool is_template;  /* `value` is the name of a template to insert */
};

// NOLINTNEXTLINE(misc-no-recursion): only the snippet includes other templates
static bool expand_template(const char *name, const struct placeholder *placeholders,
                            struct buffer *text, struct error *err)
{
    char *relative = text_format(SHIPPED_FOLDER "/nginx/%s", name);
    char *path = file_beside_program(relative);
    struct buffer pattern = { 0 };
    bool ok = file_read(path, MAX_TEMPLATE_BYTES, &pattern, err);

    for (const char *next = pattern.data; ok && *next;) {
        const struct placeholder *placeholder = placeholders;
        while (placeholder->name &&
               strncmp(next, placeholder->name, strlen(placeholder->name)) != 0) {
            placeholder++;
        }
        if (!placeholder->name) {
            buffer_append(text, next, 1);
        } else if (placeholder->value && placeholder->is_template) {
            ok = expand_template(placeholder->value, placeholders, text, err);
        } else if (placeholder->value) {
            buffer_append_text(text, placeholder->value);
        }
        next += placeholder->name ? strlen(placeholder->name) : 1;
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
    const struct placeholder placeholders[] = {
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
    bool ok = expand_template("bandada.conf", placeholders, text, err);

    free(program);
    free(tile_origin);
    return ok;
}

/* nginx is given a symbolic link, so that the console's real path never needs escaping. */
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
    /* If root starts nginx, its workers change by default to a user who cannot read the data
     * folder. */
    const struct placeholder placeholders[] = {
        { "@USER@", .value = geteuid() == 0 ? "user root;" : NULL },
        { "@PORT@", .value = port_text },
        { 0 },
    };
    struct buffer server = { 0 };
    struct buffer snippet = { 0 };
    bool ok = link_console(err) && expand_template("private.conf", placeholders, &server, err) &&
              file_replace(NGINX_CONF, server.data, err) &&
              nginx_files_append_snippet(&mount, &snippet, err) &&
              file_replace(DATA_RUN "/bandada.conf", snippet.data, err);

    buffer_free(&snippet);
    buffer_free(&server);
    free(port_text);
    return ok;
}
