#include "ground/cli/server_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/settings.h"
#include "core/base/text.h"

#define BROKER_FOLDER "broker"
#define WWW_LINK DATA_RUN "/www"

enum { MAX_TEMPLATE_BYTES = 65536 };

/* Started by root, both servers would change to a user who cannot read the data folder. */
static bool is_root(void)
{
    return geteuid() == 0;
}

bool server_files_write_broker(int64_t port, struct error *err)
{
    char *text = text_format("%s"
                             "listener %" PRId64 " 127.0.0.1\n"
                             "allow_anonymous true\n"
                             "set_tcp_nodelay true\n"
                             "connection_messages false\n"
                             "max_packet_size 8388608\n"
                             "persistence true\n"
                             "autosave_interval 30\n"
                             "queue_qos0_messages true\n"
                             "persistence_location " BROKER_FOLDER "/\n"
                             "# What waits for ingest. The default drops all but 1,000 messages.\n"
                             "max_queued_messages 1000000\n"
                             "max_queued_bytes 536870912\n",
                             is_root() ? "user root\n" : "", port);
    bool ok = file_make_folder(BROKER_FOLDER, err) && file_replace(BROKER_CONF, text, err);

    free(text);
    return ok;
}

/* A list of these ends with a zeroed one. */
struct mark {
    const char *name;
    const char *value;
};

static void fill_in(const char *pattern, const struct mark *marks, struct buffer *text)
{
    while (*pattern) {
        const struct mark *mark = marks;
        while (mark->name && strncmp(pattern, mark->name, strlen(mark->name)) != 0) {
            mark++;
        }
        if (mark->name) {
            buffer_append_text(text, mark->value);
            pattern += strlen(mark->name);
        } else {
            buffer_append(text, pattern++, 1);
        }
    }
}

static bool write_from_template(const char *shipped, const char *path, const struct mark *marks,
                                struct error *err)
{
    char *pattern_path = file_beside_program(shipped);
    struct buffer pattern = { 0 };
    struct buffer text = { 0 };
    bool ok = file_read(pattern_path, MAX_TEMPLATE_BYTES, &pattern, err);

    if (ok) {
        fill_in(pattern.data, marks, &text);
        buffer_append_text(&text, "");
        ok = file_replace(path, text.data, err);
    }
    buffer_free(&text);
    buffer_free(&pattern);
    free(pattern_path);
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

bool server_files_write_nginx(int64_t port, const char *tile_url, struct error *err)
{
    char *port_text = text_format("%" PRId64, port);
    char *tile_origin = tile_url ? settings_tile_origin(tile_url) : NULL;
    const struct mark marks[] = {
        { "@TILES@", tile_origin ? tile_origin : "" },
        { "@USER@", is_root() ? "user root;" : "" },
        { "@PORT@", port_text },
        { "@PREFIX@", "" },
        { "@WWW@", WWW_LINK },
        { "@SOCKET@", DATA_FCGI_SOCKET },
        { 0 },
    };
    bool ok = link_console(err) &&
              write_from_template(SHIPPED_FOLDER "/nginx/private.conf", NGINX_CONF, marks, err) &&
              write_from_template(SHIPPED_FOLDER "/nginx/bandada.conf", DATA_RUN "/bandada.conf",
                                  marks, err);

    free(tile_origin);
    free(port_text);
    return ok;
}
