#include "ground/record/commit.h"

#include "core/base/memory.h"
#include "sql/missions/missions.h"
#include "sql/missions/vehicles.h"

/* Whether the database objects to the data, so that trying again would only block later writes. */
static bool is_refusal(const struct error *err)
{
    return err->kind == ERROR_CONFLICT || err->kind == ERROR_NOT_FOUND ||
           err->kind == ERROR_INVALID;
}

static bool save_vehicle(struct vehicle_record *record, struct db *db, struct error *err)
{
    if (record->mission_id && !record->task_id &&
        !vehicles_ensure_task(db, record->id, record->sensor_id, record->mission_id,
                              &record->task_id, err) &&
        !is_refusal(err)) {
        return false;
    }
    return vehicles_save(db, record, err);
}

static bool run_write(struct store_work *write, struct db *db, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    write->has_failed = !db_end(db, write->run(write, db, &write->failure), &write->failure);
    if (write->has_failed && !is_refusal(&write->failure)) {
        *err = write->failure;
        return false;
    }
    return true;
}

static bool end_missions(struct commit *commit, struct db *db, struct error *err)
{
    struct mission_event event = { .time_ms = commit->time_ms };
    bool has_failed;

    while (missions_finish_one(db, event.time_ms, &event.mission_id, &has_failed, err)) {
        if (!event.mission_id) {
            return true;
        }
        event.code = has_failed ? "failed" : "done";
        event.message = has_failed ? "Failed: some points were not measured." : "Done.";
        if (!missions_add_event(db, &event, err)) {
            return false;
        }
        commit->ended_mission_ids =
            memory_grow(commit->ended_mission_ids, &commit->ended_capacity, commit->ended_count + 1,
                        sizeof *commit->ended_mission_ids);
        commit->ended_mission_ids[commit->ended_count++] = event.mission_id;
    }
    return false;
}

bool commit_run(struct commit *commit, struct db *db, struct error *err)
{
    bool ok = true;

    if (!db_begin(db, err)) {
        return false;
    }
    for (size_t i = 0; ok && i < commit->record_count; i++) {
        ok = save_vehicle(&commit->records[i], db, err);
    }
    for (struct store_work *write = commit->writes.first; ok && write; write = write->next) {
        ok = run_write(write, db, err);
    }
    return db_end(db, ok && end_missions(commit, db, err), err);
}
