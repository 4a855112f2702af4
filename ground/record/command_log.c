#include "ground/record/command_log.h"

#include <sodium.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { RETRY_PERIOD_MS = 1000 };

_Static_assert(sizeof(struct logged_command) == COMMAND_LOG_ENTRY_BYTES, "the file's layout");

static size_t slot_of(int64_t number)
{
    return (size_t)((uint64_t)number % COMMAND_LOG_ENTRIES);
}

static void compute_checksum(const struct logged_command *command, uint8_t *checksum)
{
    crypto_generichash(checksum, sizeof command->checksum, (const uint8_t *)command,
                       offsetof(struct logged_command, checksum), NULL, 0);
}

static bool is_intact(const struct logged_command *command)
{
    uint8_t checksum[sizeof command->checksum];

    compute_checksum(command, checksum);
    return memcmp(checksum, command->checksum, sizeof checksum) == 0;
}

static bool is_damaged(const struct logged_command *command)
{
    return !is_intact(command) && !sodium_is_zero((const uint8_t *)command, sizeof *command);
}

const struct logged_command *command_log_find(const struct command_log *log, int64_t number)
{
    const struct logged_command *command = &log->ring[slot_of(number)];
    bool matches = command->number == number && command->database_id == log->mark.database_id;

    return matches && is_intact(command) ? command : NULL;
}

static struct audit_entry audit_entry_of(const struct logged_command *command)
{
    return (struct audit_entry){ command->actor, *command->address ? command->address : NULL,
                                 command->action, command->detail,
                                 .time_ms = command->audit_time_ms };
}

struct command_write {
    struct store_work work;
    struct command_log *log;
    struct logged_command command;
};

/* The command's effects were handed to the store first, so they are in this commit or before it. */
static bool store_command(struct store_work *work, struct db *db, struct error *err)
{
    const struct logged_command *command = &((struct command_write *)work)->command;
    const struct audit_entry entry = audit_entry_of(command);

    return (!command->audit_time_ms || audit_store(db, &entry, err)) &&
           command_mark_advance(db, command->number, err);
}

static void note_stored(struct store_work *work, const struct error *failure)
{
    struct command_write *write = (struct command_write *)work;

    if (!failure) {
        write->log->mark.stored_through = write->command.number;
    }
}

/* Commands are counted apart from other writes, so that events cannot crowd them out. */
void command_log_store(struct command_log *log, const struct logged_command *command)
{
    enum { MAX_UNSTORED_COMMANDS = 10000 };

    if (store_is_full(log->store) &&
        command->number - log->mark.stored_through > MAX_UNSTORED_COMMANDS) {
        const struct audit_entry entry = audit_entry_of(command);
        audit_add(NULL, &entry);
        return;
    }
    struct command_write *write = memory_new(1, sizeof *write);
    *write = (struct command_write){
        .work = { .run = store_command, .finish = note_stored, .is_small = true },
        .log = log,
        .command = *command,
    };
    store_write(log->store, &write->work);
}

bool command_log_open(struct command_log *log, bool *has_lost_commands, struct error *err)
{
    const struct ground_config *config = log->fleet->config;
    const struct ground_log_file *file = &config->command_log;
    struct error why;

    log->ring = memory_new(COMMAND_LOG_ENTRIES, sizeof *log->ring);
    if (!command_mark_load(config->db, &log->mark, err)) {
        return false;
    }
    *has_lost_commands = !file->read(file->context, log->ring, COMMAND_LOG_BYTES, &why);
    if (*has_lost_commands) {
        log_error("%s", why.message);
    }
    log->last_number = log->mark.stored_through;
    for (size_t slot = 0; slot < COMMAND_LOG_ENTRIES; slot++) {
        int64_t number = log->ring[slot].number;
        if (number > log->last_number && command_log_find(log, number)) {
            log->last_number = number;
        }
    }
    log->written_through = log->last_number;
    /* The last run may have ended between a write and its sync. */
    log->synced_through = log->mark.stored_through;
    /* A power cut can tear the entry that was being written. */
    *has_lost_commands |= is_damaged(&log->ring[slot_of(log->last_number + 1)]);
    for (int64_t number = log->mark.stored_through + 1; number <= log->last_number; number++) {
        *has_lost_commands |= !command_log_find(log, number);
    }
    return true;
}

int64_t command_log_add(struct command_log *log, const char *name, int64_t mission_id,
                        int64_t drone_id, bool has_fleet, const struct audit_entry *audit)
{
    struct logged_command *command = &log->ring[slot_of(++log->last_number)];

    *command = (struct logged_command){
        .database_id = log->mark.database_id,
        .number = log->last_number,
        .mission_id = mission_id,
        .drone_id = drone_id,
        .has_fleet = has_fleet,
    };
    text_copy(command->name, sizeof command->name, name);
    if (audit) {
        command->audit_time_ms = audit->time_ms;
        audit_copy_text(command->actor, sizeof command->actor, audit->actor);
        audit_copy_text(command->address, sizeof command->address, audit->address);
        audit_copy_text(command->action, sizeof command->action, audit->action);
        audit_copy_text(command->detail, sizeof command->detail, audit->detail);
    }
    compute_checksum(command, command->checksum);
    command_log_store(log, command);
    return command->number;
}

/* Either syncs the file, or writes commands that are next to each other in it. */
struct command_log_job {
    struct job job;
    struct command_log *log;
    struct ground_log_file file;
    bool ok;
    struct error err;
    int64_t last_number;
    size_t count;
    struct logged_command commands[];
};

static void write_commands(struct job *base)
{
    struct command_log_job *job = (struct command_log_job *)base;

    job->ok =
        job->file.write(job->file.context,
                        slot_of(job->last_number - (int64_t)job->count + 1) * sizeof *job->commands,
                        job->commands, job->count * sizeof *job->commands, &job->err);
}

static void sync_commands(struct job *base)
{
    struct command_log_job *job = (struct command_log_job *)base;

    job->ok = job->file.sync(job->file.context, &job->err);
}

static void note_failure(struct command_log *log, const struct error *err)
{
    if (!log->is_failing) {
        log_error("%s; trying again", err->message);
    }
    log->is_failing = true;
    log->retry_ms = log->fleet->now_ms + ground_config_real_ms(log->fleet->config, RETRY_PERIOD_MS);
}

static void finish_writing(struct job *base)
{
    struct command_log_job *job = (struct command_log_job *)base;
    struct command_log *log = job->log;

    if (job->ok) {
        log->written_through = job->last_number;
    } else {
        note_failure(log, &job->err);
    }
    log->job = NULL;
    free(job);
}

static void finish_syncing(struct job *base)
{
    struct command_log_job *job = (struct command_log_job *)base;
    struct command_log *log = job->log;

    if (job->ok) {
        log->synced_through = job->last_number;
        log->is_failing = false;
    } else {
        log->must_rewrite = true;
        note_failure(log, &job->err);
    }
    log->sync_job = NULL;
    free(job);
}

static void start_sync(struct command_log *log)
{
    const struct ground_config *config = log->fleet->config;

    log->sync_job = memory_new(1, sizeof *log->sync_job);
    *log->sync_job = (struct command_log_job){
        .job = { .run = sync_commands, .finish = finish_syncing },
        .log = log,
        .file = config->command_log,
        .last_number = log->written_through,
    };
    job_submit(&config->command_sync_runner, &log->sync_job->job);
}

static void start_write(struct command_log *log)
{
    const struct ground_config *config = log->fleet->config;
    int64_t first = log->written_through + 1;

    if (first <= log->last_number - COMMAND_LOG_ENTRIES) {
        first = log->last_number - COMMAND_LOG_ENTRIES + 1;
    }
    size_t count = (size_t)(log->last_number - first + 1);
    if (count > COMMAND_LOG_ENTRIES - slot_of(first)) {
        count = COMMAND_LOG_ENTRIES - slot_of(first);
    }
    log->job = memory_new(1, sizeof *log->job + count * sizeof *log->ring);
    *log->job = (struct command_log_job){
        .job = { .run = write_commands, .finish = finish_writing },
        .log = log,
        .file = config->command_log,
        .last_number = first + (int64_t)count - 1,
        .count = count,
    };
    memcpy(log->job->commands, &log->ring[slot_of(first)], count * sizeof *log->ring);
    job_submit(&config->command_log_runner, &log->job->job);
}

bool command_log_step(struct command_log *log)
{
    if (log->must_rewrite && !log->job) {
        log->must_rewrite = false;
        log->written_through = log->synced_through;
    }
    if (!log->sync_job && !log->must_rewrite && log->synced_through < log->written_through) {
        start_sync(log);
    }
    if (!log->job && log->written_through < log->last_number &&
        log->fleet->now_ms >= log->retry_ms) {
        start_write(log);
    }
    return log->job || log->sync_job;
}

bool command_log_is_settled(const struct command_log *log, int64_t number)
{
    return number <= log->mark.stored_through ||
           (number <= log->synced_through && store_problem(log->store));
}

void command_log_release(struct command_log *log)
{
    free(log->job);
    free(log->sync_job);
    free(log->ring);
}
