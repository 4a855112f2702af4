/* `bandada doctor`: checks an installation, and says how to fix what is wrong. */
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/ipc/client.h"
#include "core/mesh/key.h"
#include "ground/cli/doctor/broker_check.h"
#include "ground/cli/doctor/database_check.h"
#include "ground/cli/doctor/findings.h"
#include "ground/cli/doctor/nginx_check.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/access/users.h"
#include "sql/site/terrain.h"

enum { CALL_TIMEOUT_MS = 2000, OPEN_FOLDERS = 16, LOW_DISK_MB = 500 };

static void check_settings(const struct settings *settings)
{
    const char *const files[] = { settings->mbtiles, settings->mqtt_ca,
                                  settings->broker_certificate, settings->broker_certificate_key };

    if (access(SETTINGS_FILE, R_OK) == 0 || errno == ENOENT) {
        findings_ok("the settings can be read");
    } else {
        findings_fault("Let the data folder's owner read the file.",
                       "the server cannot read " SETTINGS_FILE);
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] && access(files[i], R_OK) != 0) {
            findings_fault("Correct the path, which is relative to the data folder, or let the "
                           "folder's owner read the file.",
                           "the settings name %s, which cannot be read", files[i]);
        }
    }
    if (settings->broker_listen && !settings->broker_certificate) {
        findings_warning("Set broker-certificate and broker-certificate-key.",
                         "drones' passwords cross the network unencrypted");
    }
    if (settings->nginx_users && !settings->admin_groups && !settings->operator_groups &&
        !settings->viewer_groups) {
        findings_fault("Set admin-groups, operator-groups or viewer-groups.",
                       "nginx's users get no role");
    }
}

static int check_ownership(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)walk;
    if (type != FTW_SL && status->st_uid != geteuid() && access(path, R_OK | W_OK) != 0) {
        findings_fault("Use chown to give the file to the data folder's owner.",
                       "the server cannot write %s", path);
    }
    return 0;
}

static void check_permissions(const struct settings *settings)
{
    const char *const secrets[] = { MESH_KEY_FILE, DATA_BROKER_KEY,
                                    settings->mqtt_password ? SETTINGS_FILE : "" };
    int faults_before = findings_fault_count();
    struct stat status;
    struct statvfs disk;

    if (stat(".", &status) == 0 && (status.st_mode & S_IRWXO)) {
        findings_fault("Remove their access: chmod o= DIR",
                       "every user of this machine can read the data folder");
    }
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        if (stat(secrets[i], &status) == 0 && (status.st_mode & S_IRWXO)) {
            findings_fault("Remove their access: chmod o= FILE",
                           "%s holds a secret, and is open to every user", secrets[i]);
        }
    }
    nftw(".", check_ownership, OPEN_FOLDERS, FTW_PHYS);
    if (findings_fault_count() == faults_before) {
        findings_ok("the data folder's owner and permissions are right");
    }
    if (statvfs(".", &disk) == 0 && (disk.f_bavail * disk.f_frsize) >> 20 < LOW_DISK_MB) {
        findings_warning("Free some space, or set retention-mb.",
                         "under %d MB of the disk are free", LOW_DISK_MB);
    }
}

/* Returns false if another program has fleet.db locked. */
static bool check_users(const struct settings *settings)
{
    struct error err;
    struct db *fleet = db_open_fleet(DATA_FLEET_DB, &err);
    bool is_locked = false;
    int64_t count;

    if (!fleet || !users_count_admins(fleet, &count, &err)) {
        is_locked = text_is_listed(err.code, "database_busy");
        if (is_locked) {
            database_check_report_failure(&err);
        } else if (!text_is_listed(err.code, "database_damaged database_missing")) {
            /* The check of the databases reports those two. */
            findings_fault("Use the version of Bandada that wrote the database, or `bandada "
                           "restore` a backup.",
                           "%s", err.message);
        }
    } else if (count == 0 && !settings->nginx_users) {
        findings_warning("`bandada user invite` prints a link that creates an admin.",
                         "there is no admin");
    }
    db_close(fleet);
    return !is_locked;
}

/* The other checks report a fleet.db that cannot be read. */
static void check_terrain(const struct settings *settings)
{
    struct error err;
    struct terrain_status status;
    struct db *fleet = settings->no_ground ? NULL : db_open_fleet(DATA_FLEET_DB, &err);

    if (fleet && terrain_load_status(fleet, &status, &err) && !status.has_terrain &&
        !status.is_flat) {
        findings_warning(
            "Import an elevation model, or run `bandada site flat` if the ground is level.",
            "the site's terrain is unknown, so no real vehicle will be launched");
    }
    db_close(fleet);
}

static void check_session(const json_t *status)
{
    static const char remedy[] =
        "The broker must keep sessions across its restarts, and must not let them expire. For "
        "mosquitto, add `bandada broker-conf settings` to its configuration.";
    time_t lost_at = (time_t)(json_integer_at(status, "sessionLostAt") / 1000);
    char when[32];

    strftime(when, sizeof when, "%Y-%m-%d %H:%M UTC", gmtime(&lost_at));
    if (*json_text_at(status, "sessionProblem")) {
        findings_fault(remedy, "%s: %s", when, json_text_at(status, "sessionProblem"));
    } else if (lost_at) {
        findings_warning(remedy, "the broker last dropped ingest's session on %s", when);
    }
}

static bool answers(const struct ipc_peer *peer)
{
    struct error err;
    json_t *status = ipc_call(peer, "status", NULL, CALL_TIMEOUT_MS, &err);
    bool has_answered = status != NULL;

    json_decref(status);
    return has_answered;
}

static void check_program(const struct ipc_peer *peer)
{
    struct error err;
    json_t *status = ipc_call(peer, "status", NULL, CALL_TIMEOUT_MS, &err);

    if (!status && answers(peer == &IPC_INGEST ? &IPC_FIELD : &IPC_INGEST)) {
        findings_fault("The server is running, but this program does not answer. Fix any other "
                       "fault first. The server's log says more: `journalctl -u bandada`.",
                       "%s", err.message);
    } else if (!status) {
        findings_fault("Start the server: systemctl start bandada, or `bandada up`. If it will not "
                       "start, `journalctl -u bandada` says why.",
                       "%s", err.message);
    } else if (*json_text_at(status, "problem")) {
        findings_fault("The program recovers by itself once the cause is fixed.", "bandada-%s: %s",
                       peer->name, json_text_at(status, "problem"));
    } else {
        findings_ok("bandada-%s is working", peer->name);
    }
    check_session(status);
    json_decref(status);
}

/* The rule is that of /health. A program that has crashed leaves its socket behind, and `bandada
 * up` lists one that it is about to restart. */
static bool is_meant_to_run(const struct ipc_peer *peer)
{
    struct error err;

    if (access(peer->path, F_OK) == 0) {
        return true;
    }
    json_t *children = ipc_call(&IPC_UP, "children", NULL, CALL_TIMEOUT_MS, &err);
    bool is_listed = json_object_get(children, peer->name) != NULL;

    json_decref(children);
    return is_listed;
}

/* If the whole server is down, the check of ingest has said so. */
static void check_optional_program(const struct ipc_peer *peer)
{
    if (is_meant_to_run(peer)) {
        check_program(peer);
    } else if (answers(&IPC_INGEST)) {
        findings_ok("the server runs without bandada-%s", peer->name);
    }
}

static bool has_private_nginx(const char *data)
{
    char *path = text_format("%s/" DATA_RUN "/nginx.pid", data);
    bool has = access(path, F_OK) == 0;

    free(path);
    return has;
}

int command_doctor(int argc, char **argv)
{
    struct settings settings = settings_defaults();
    const char *configuration = NULL;
    bool is_background = false;
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(settings.data),
        { "nginx-conf", OPTION_TEXT, &configuration, "FILE",
          .help = "nginx's main configuration file, if it is not the default" },
        { "background", OPTION_SWITCH, &is_background,
          .help = "only check the databases, gently, as the server does every day" },
    };
    const struct program_usage usage = {
        "bandada doctor",
        "Checks an installation, and says how to fix what is wrong. Exits with 1 if a check fails.",
        rows,
        .row_count = COUNT_OF(rows),
    };

    options_parse(&usage, argc, argv);
    settings.data = server_folder_find(settings.data, usage.name);
    if (is_background) {
        server_folder_enter(settings.data, usage.name);
        database_check_run(true);
        return findings_fault_count() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    settings_load(&settings);
    if (configuration || !has_private_nginx(settings.data)) {
        nginx_check_run(&settings, configuration);
    }
    server_folder_enter(settings.data, usage.name);
    check_settings(&settings);
    check_permissions(&settings);
    check_program(&IPC_INGEST);
    check_optional_program(&IPC_FIELD);
    check_optional_program(&IPC_GROUND);
    /* The private broker is not checked: we write its configuration, and ingest's status has
     * already shown whether it answers. */
    if (settings.mqtt_host) {
        broker_check_run(&settings);
    }
    /* The databases come last, because their check can take long and lowers our priority. It would
     * wait another minute for a lock that has already been reported. */
    if (check_users(&settings)) {
        check_terrain(&settings);
        database_check_run(false);
    }
    return findings_fault_count() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
