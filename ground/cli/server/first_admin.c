#include "ground/cli/server/first_admin.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/log.h"
#include "core/config/data_folder.h"
#include "sql/access/users.h"

bool first_admin_print_link(struct db *fleet, const struct settings *settings, int64_t port,
                            struct error *err)
{
    const char *url = settings->url;
    struct secret code;

    if (!users_invite(fleet, &code, err)) {
        return false;
    }
    printf("To make an admin, open this link. It works once, within a day.\n");
    if (url) {
        printf("%s%s", url, url[strlen(url) - 1] == '/' ? "" : "/");
    } else if (port) {
        printf("http://127.0.0.1:%" PRId64 "/", port);
    } else {
        printf("Put the console's address in place of URL, or set url in " SETTINGS_FILE ".\nURL/");
    }
    /* The code comes after the #, so the browser does not put it in a request that a server could
     * log. */
    printf("#/welcome/%s\n", code.text);
    return true;
}

void first_admin_announce(const struct settings *settings, int64_t port)
{
    struct error err;
    struct db *fleet = db_open_fleet(DATA_FLEET_DB, &err);
    int64_t count = 0;
    bool ok = fleet && users_count_admins(fleet, &count, &err);

    if (ok && count == 0 && port) {
        ok = first_admin_print_link(fleet, settings, port, &err);
    } else if (ok && count == 0) {
        printf("There is no admin yet: `bandada user invite` prints a link that makes one.\n");
    }
    if (!ok) {
        log_warning("%s", err.message);
    }
    db_close(fleet);
}
