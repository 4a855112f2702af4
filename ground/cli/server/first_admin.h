/* Prints the one-time link with which an admin is created. */
#pragma once

#include "core/settings/settings.h"
#include "sql/db/db.h"

/* Creates an invitation, and prints its link. `port` is the private nginx's port, or 0 if there is
 * none. */
bool first_admin_print_link(struct db *fleet, const struct settings *settings, int64_t port,
                            struct error *err);

/* Call this when the server starts. It prints the link if there is no admin. Without a port the
 * server is probably a service, whose output goes to a log, so it only prints how to get the
 * link. */
void first_admin_announce(const struct settings *settings, int64_t port);
