/* Generates nginx's configuration from the templates in nginx/. */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"
#include "core/config/data_folder.h"

#define NGINX_CONF DATA_RUN "/nginx.conf"

/* These texts are not escaped, so they must not contain a quote, a backslash, a dollar sign or a
 * line break. */
struct nginx_mount {
    const char *prefix; /* "", or a path such as "/fleet" */
    const char *www;
    const char *socket;
    const char *tile_url;  /* this field and the next two may be NULL */
    const char *cgi_data;  /* the data folder, if the socket is fcgiwrap's */
    const char *auth_path; /* for auth_request */
};

bool nginx_files_append_snippet(const struct nginx_mount *mount, struct buffer *text,
                                struct error *err);

/* Writes the configuration of the private nginx that `up` runs. The working directory must be the
 * data folder. */
bool nginx_files_write_private(int64_t port, const char *tile_url, struct error *err);
