#include "ground/operator/mission_commands.h"

#include "core/base/memory.h"

enum change { CHANGE_PAUSE, CHANGE_RESUME, CHANGE_ABORT };

static const struct mission_event EVENTS[] = {
    [CHANGE_PAUSE] = { .code = "paused", .message = "Paused by an operator." },
    [CHANGE_RESUME] = { .code = "resumed", .message = "Resumed by an operator." },
    [CHANGE_ABORT] = { .code = "aborted", .message = "Aborted by an operator." },
};

struct change_write {
    struct store_work work;
    struct live_missions *live_missions;
    enum change change;
    int64_t time_ms;
    bool has_fleet;
    json_t *summary;
};

static bool apply_change(const struct change_write *write, struct db *db, struct error *err)
{
    int64_t mission_id = write->work.mission_id;

    if (write->change == CHANGE_ABORT) {
        return missions_abort(db, mission_id, write->time_ms, err);
    }
    return write->change == CHANGE_PAUSE ? missions_pause(db, mission_id, write->has_fleet, err)
                                         : missions_resume(db, mission_id, err);
}

static bool store_change(struct store_work *work, struct db *db, struct error *err)
{
    struct change_write *write = (struct change_write *)work;
    struct mission_event event = EVENTS[write->change];

    event.mission_id = work->mission_id;
    event.time_ms = write->time_ms;
    if (!apply_change(write, db, err) || !missions_add_event(db, &event, err)) {
        return false;
    }
    json_decref(write->summary);
    write->summary = missions_summary(db, work->mission_id, err);
    return write->summary;
}

static void take_summary(struct store_work *work, const struct error *failure)
{
    const struct change_write *write = (struct change_write *)work;

    if (!failure) {
        live_missions_take_summary(write->live_missions, write->summary);
    }
}

static void release_change(struct store_work *work)
{
    json_decref(((struct change_write *)work)->summary);
}

static void record(const struct mission_commands *commands, int64_t mission_id, enum change change,
                   bool has_fleet)
{
    struct change_write *write = memory_new(1, sizeof *write);

    *write = (struct change_write){
        .work = { .run = store_change,
                  .finish = take_summary,
                  .release = release_change,
                  .mission_id = mission_id,
                  .is_mission_change = true },
        .live_missions = commands->live_missions,
        .change = change,
        .time_ms = commands->fleet->now_ms,
        .has_fleet = has_fleet,
    };
    store_write(commands->store, &write->work);
    journal_log(mission_id, EVENTS[change].message);
    scheduler_invalidate(commands->scheduler);
}

static void set_paused(const struct mission_commands *commands, int64_t mission_id, bool is_paused,
                       bool has_fleet)
{
    struct active_mission *active = active_missions_find(commands->missions, mission_id);

    record(commands, mission_id, is_paused ? CHANGE_PAUSE : CHANGE_RESUME, has_fleet);
    live_missions_set_paused(commands->live_missions, mission_id, is_paused, has_fleet);
    if (active) {
        progress_set_paused(&active->progress, is_paused, has_fleet);
        replanning_restart(&active->replanning);
    }
}

/* Such a vehicle flies on under its last order until it is given the next mission's work. */
static bool has_leftover_work(const struct active_missions *missions,
                              const struct fleet_vehicle *vehicle)
{
    const struct open_mission *own = active_missions_mission(missions, vehicle->work.mission_id);

    return own ? own->point_count == 0 : vehicle->work.duty == DUTY_IDLE;
}

/* The vehicles stop at once, because choosing their next work needs the disk. A vehicle that is
 * being left to finish a measurement is at rest already. */
static void stop_vehicles(const struct mission_commands *commands, int64_t mission_id)
{
    FOR_EACH_VEHICLE (vehicle, commands->fleet) {
        if ((vehicle->work.mission_id == mission_id ||
             has_leftover_work(commands->missions, vehicle)) &&
            fleet_vehicle_duty(vehicle)->stops_when_held &&
            !fleet_vehicle_is_finishing(vehicle, commands->fleet->now_ms)) {
            fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
        }
    }
}

void mission_commands_pause(const struct mission_commands *commands,
                            const struct live_mission *mission, bool has_fleet)
{
    const struct active_mission *active = active_missions_find(commands->missions, mission->id);

    if (!mission->is_paused) {
        set_paused(commands, mission->id, true, has_fleet);
    }
    /* The dispatcher stops the vehicles that a paused mission keeps. */
    if (!active || !progress_is_fleet_paused(&active->progress)) {
        stop_vehicles(commands, mission->id);
    }
}

void mission_commands_resume(const struct mission_commands *commands,
                             const struct live_mission *mission, bool has_fleet)
{
    if (mission->is_paused) {
        set_paused(commands, mission->id, false, has_fleet);
    }
}

void mission_commands_abort(const struct mission_commands *commands,
                            const struct live_mission *mission, bool has_fleet)
{
    const struct fleet_state *fleet = commands->fleet;
    struct active_mission *active = active_missions_find(commands->missions, mission->id);

    record(commands, mission->id, CHANGE_ABORT, has_fleet);
    live_missions_note_abort(commands->live_missions, mission->id, fleet->now_ms);
    stop_vehicles(commands, mission->id);
    scheduler_linger(commands->scheduler, fleet_state_members(fleet, mission->id), fleet->now_ms,
                     0);
    if (active) {
        progress_set_paused(&active->progress, false, false);
        progress_drop_mission(&active->progress, 0);
    }
}
