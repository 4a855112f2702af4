#include "ground/cli/shared/cli_audit.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/config/data_folder.h"
#include "sql/access/audit.h"

static struct buffer command_line;
static char actor[100];

void cli_audit_begin(int argc, char **argv)
{
    const struct passwd *user = getpwuid(getuid());
    const char *name = user ? user->pw_name : "";

    snprintf(actor, sizeof actor, "shell %s",
             getuid() == 0 && getenv("SUDO_USER") ? getenv("SUDO_USER") : name);
    buffer_append_text(&command_line, "bandada");
    for (int i = 1; i < argc; i++) {
        buffer_append_format(&command_line, " %s", argv[i]);
    }
}

void cli_audit_record(bool ok, const struct error *err)
{
    struct error ignored;
    struct db *fleet =
        access(DATA_FLEET_DB, F_OK) == 0 ? db_open_fleet(DATA_FLEET_DB, &ignored) : NULL;

    if (fleet || ok) {
        audit_add(fleet, &(struct audit_entry){ actor, .action = command_line.data,
                                                .refusal = ok ? NULL : err->message });
    }
    db_close(fleet);
}

struct ipc_audit cli_audit_entry(void)
{
    return (struct ipc_audit){ actor, .action = command_line.data };
}
