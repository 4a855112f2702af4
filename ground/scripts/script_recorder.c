#include "ground/scripts/script_recorder.h"

#include "core/base/memory.h"
#include "sql/missions/missions.h"

enum { WRITE_DELAY_MS = 300 };

struct run_write {
    struct store_work work;
    struct recorded_run *recorded; /* Only for the loop. */
    struct flown_script script;
};

static bool store_run(struct store_work *work, struct db *db, struct error *err)
{
    return missions_add_flown_script(db, &((struct run_write *)work)->script, err);
}

/* A write fails only if it can never be stored, so the vehicle need not repeat the run either. */
static void confirm_run(struct store_work *work, const struct error *failure)
{
    struct recorded_run *recorded = ((struct run_write *)work)->recorded;

    (void)failure;
    recorded->is_stored = recorded->is_reply_due = true;
}

static void release_run(struct store_work *work)
{
    json_decref(((struct run_write *)work)->script.files);
}

static void write_run(struct script_recorder *recorder, const struct fleet_vehicle *vehicle,
                      struct recorded_run *recorded)
{
    const struct mesh_script_run *run = &recorded->run;
    struct run_write *write = memory_new(1, sizeof *write);

    *write = (struct run_write){
        .work = { .run = store_run,
                  .finish = confirm_run,
                  .release = release_run,
                  .is_pending = &recorded->is_storing,
                  .delay_ms = WRITE_DELAY_MS },
        .recorded = recorded,
        .script = { .mission_id = run->mission_id ? run->mission_id : vehicle->work.mission_id,
                    .drone_id = vehicle->id,
                    .time_ms = recorded->heard_ms,
                    .files = catalog_files(recorder->library->known, &run->bundle),
                    .is_fallback = run->is_fallback },
    };
    store_write(recorder->store, &write->work);
}

/* Manual control gets a mission of its own only once the vehicle is in the air. */
static bool awaits_manual_mission(const struct fleet_vehicle *vehicle,
                                  const struct mesh_script_run *run)
{
    return !run->mission_id && vehicle->status.mode == MODE_MANUAL &&
           (!vehicle->work.mission_id || vehicle->work.mission_id != vehicle->manual.mission_id);
}

void script_recorder_hear(struct script_recorder *recorder, const struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    const struct mesh_script_run *run = &status->scripts.run;
    struct recorded_run *recorded = &recorder->runs[vehicle->id];
    json_t *known = recorder->library->known;

    if (recorded->is_storing || (!run->serial && !status->scripts.part.is_present)) {
        return;
    }
    if (run->serial &&
        (run->serial != recorded->run.serial || status->boot_id != recorded->boot_id)) {
        recorded->boot_id = status->boot_id;
        recorded->run = *run;
        recorded->heard_ms = recorder->fleet->now_ms;
        recorded->is_stored = false;
    }
    if (status->boot_id != recorded->boot_id) {
        return;
    }
    download_start(&recorded->download, known, &recorded->run.bundle);
    download_hear_part(&recorded->download, known, &status->scripts.part);
    recorded->is_reply_due = recorded->is_stored || recorded->download.count > 0;
    if (!recorded->is_reply_due && !awaits_manual_mission(vehicle, &recorded->run) &&
        store_is_ready(recorder->store)) {
        write_run(recorder, vehicle, recorded);
    }
}

void script_recorder_send(struct script_recorder *recorder, struct mesh_node *node)
{
    FOR_EACH_VEHICLE (vehicle, recorder->fleet) {
        struct recorded_run *recorded = &recorder->runs[vehicle->id];
        if (recorded->is_reply_due) {
            const struct mesh_script_reply reply = { recorded->boot_id,
                                                     recorded->is_stored ? recorded->run.serial : 0,
                                                     download_request(&recorded->download) };
            recorded->is_reply_due = !mesh_send_whole(
                node, &(struct mesh_message){ MESH_SCRIPT_REPLY, .script_reply = reply });
        }
    }
}

void script_recorder_release(struct script_recorder *recorder)
{
    for (size_t i = 0; i < COUNT_OF(recorder->runs); i++) {
        download_release(&recorder->runs[i].download);
    }
}
