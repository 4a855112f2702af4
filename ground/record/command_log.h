/* Keeps each accepted command until fleet.db has it, so that a restart cannot undo the command or
 * lose its audit entry. The log is a ring in a small file that never grows, and has runners of its
 * own. So it still works when the disk is full, and when fleet.db is locked. One runner writes and
 * the other syncs, so that a slow sync never keeps a command out of the file. */
#pragma once

#include "ground/record/store.h"
#include "sql/access/audit.h"
#include "sql/access/command_mark.h"

enum { COMMAND_LOG_ENTRIES = 512, COMMAND_LOG_ENTRY_BYTES = 1024 };
enum { COMMAND_LOG_BYTES = COMMAND_LOG_ENTRIES * COMMAND_LOG_ENTRY_BYTES };

/* The file holds these structs as they are in memory, so the layout must never change. */
struct logged_command {
    int64_t database_id;
    int64_t number;     /* Counts the commands of that database, from 1. */
    int64_t mission_id; /* With both ids 0, the command is for every vehicle. */
    int64_t drone_id;
    char name[8];
    int64_t audit_time_ms; /* A real time. 0 if the command has no audit entry. */
    char actor[136];
    char address[64];
    char action[503];
    bool has_fleet; /* Whether the mission had the fleet. */
    char detail[256];
    uint8_t checksum[16];
};

struct command_log_job;

struct command_log {
    const struct fleet_state *fleet;
    struct store *store;

    struct logged_command *ring;
    struct command_mark mark;
    int64_t last_number;
    int64_t written_through; /* The file has the commands up to this number, or fleet.db has. */
    int64_t synced_through;
    struct command_log_job *job; /* NULL unless a write to the file is under way. */
    struct command_log_job *sync_job;
    bool must_rewrite; /* A sync has failed, and the system may have dropped what was written. */
    bool is_failing;
    int64_t retry_ms;
};

/* Reads the log. fleet.db lacks the commands whose numbers are above mark.stored_through, up to
 * last_number. The caller must carry out each of those again, and then give it to
 * command_log_store. *has_lost_commands is true if some commands may be missing. This waits, so it
 * is only for start-up. */
bool command_log_open(struct command_log *log, bool *has_lost_commands, struct error *err);

/* The runners must not be running the log's jobs, or finish them later. */
void command_log_release(struct command_log *log);

/* Returns NULL if the log does not have the command. */
const struct logged_command *command_log_find(const struct command_log *log, int64_t number);

/* Has the command's audit entry stored, after the effects that the store has been given already. */
void command_log_store(struct command_log *log, const struct logged_command *command);

/* Call this just after the command has been carried out in memory. `audit` may be NULL. Returns the
 * command's number. */
int64_t command_log_add(struct command_log *log, const char *name, int64_t mission_id,
                        int64_t drone_id, bool has_fleet, const struct audit_entry *audit);

/* Starts the next write and the next sync. Returns false if there is none, now or under way. */
bool command_log_step(struct command_log *log);

/* Whether fleet.db has the command, or the file has it while fleet.db is failing. */
bool command_log_is_settled(const struct command_log *log, int64_t number);
