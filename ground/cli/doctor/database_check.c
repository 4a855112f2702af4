#include "ground/cli/doctor/database_check.h"

#include <string.h>
#include <sys/resource.h>

#include "core/config/data_folder.h"
#include "ground/cli/doctor/findings.h"
#include "sql/db/condition.h"
#include "sql/db/integrity.h"

/* This must wait until fleet.db is unlocked. On a busy machine, a process of low priority would
 * hold the lock for a long time. */
static void lower_priority(void)
{
    setpriority(PRIO_PROCESS, 0, PRIO_MAX - 1);
}

static const char *remedy_for(const struct error *err)
{
    if (strcmp(err->code, "database_damaged") == 0) {
        return "Stop the server. Then `bandada restore` a backup, or salvage the database.";
    }
    if (strcmp(err->code, "database_busy") == 0) {
        return "Close the program that holds the lock, such as an sqlite3 shell. Then run "
               "`bandada doctor` again.";
    }
    return "The database could not be checked. Fix the cause, and run `bandada doctor` again.";
}

void database_check_report_failure(const struct error *err)
{
    findings_fault(remedy_for(err), "%s", err->message);
}

static void report(const char *name, bool is_sound, const struct error *err)
{
    if (is_sound) {
        findings_ok("%s shows no damage", name);
    } else {
        database_check_report_failure(err);
    }
}

void database_check_run(bool is_gentle)
{
    struct error err;

    report(DATA_FLEET_DB, integrity_check_fleet(lower_priority, &err), &err);

    /* Only a full check can show that damage has been repaired. */
    is_gentle = is_gentle && !condition_is_damaged(DATA_TELEMETRY_DB);
    report(DATA_TELEMETRY_DB, integrity_check_telemetry(is_gentle, &err), &err);
}
