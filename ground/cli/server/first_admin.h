/* The one-time link that makes an admin. */
#pragma once

#include "core/settings/settings.h"
#include "sql/db/db.h"

/* `port` is that of our own nginx, or 0. */
bool first_admin_print_link(struct db *fleet, const struct settings *settings, int64_t port,
                            struct error *err);

/* For the start of a server that has no admin. Without a port it is most likely a service, whose
 * output is a log, so it only says how to get the link. */
void first_admin_announce(const struct settings *settings, int64_t port);
