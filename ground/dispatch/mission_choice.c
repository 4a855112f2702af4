#include "ground/dispatch/mission_choice.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "ground/missions/eligibility.h"
#include "sql/missions/queue.h"

/* So many standing requests may be open only to wait for a turn. */
enum { MOST_STANDING_IN_WAIT = 4 };

/* A vehicle may become eligible, or a slot free, without the scheduler's being told. */
enum { LOOK_AGAIN_MS = 10000 };

/* How things stand at one place in the line. */
struct walk {
    uint64_t available;
    uint64_t left;            /* The available vehicles that no mission ahead keeps. */
    uint64_t behind_standing; /* Kept by a standing request, which must give others a turn. */
    size_t room;              /* For missions that have no vehicles yet. */
    size_t standing_in_wait;
    bool has_one_without_vehicle;
    bool has_swarm;
    bool has_standing_swarm;
    bool must_look_again;
};

void mission_choice_begin(struct mission_choice *choice, const struct active_missions *missions)
{
    const struct fleet_state *fleet = missions->fleet;

    choice->separation = missions->separation;
    fleet_state_copy(&choice->fleet, fleet);
    choice->chosen = memory_new(missions->slot_count, sizeof *choice->chosen);
    choice->incumbents = memory_new(missions->slot_count, sizeof *choice->incumbents);
    FOR_EACH_ACTIVE_MISSION (active, missions) {
        if (active->progress.mission.point_count > 0) {
            choice->incumbents[choice->incumbent_count++] =
                (struct choice_incumbent){ active->progress.mission.id, active->share.kept,
                                           active->share.claimed != 0 };
        }
    }
}

static const struct choice_incumbent *find_incumbent(const struct mission_choice *choice,
                                                     int64_t id)
{
    for (size_t i = 0; i < choice->incumbent_count; i++) {
        if (choice->incumbents[i].id == id) {
            return &choice->incumbents[i];
        }
    }
    return NULL;
}

/* What the request's own terms say about a mission. */
struct prospect {
    uint64_t usable; /* The vehicles that are eligible and available. */
    bool is_swarm;
};

static bool read_prospect(const struct mission_choice *choice, const struct walk *walk, int64_t id,
                          struct prospect *prospect, struct db *db, struct error *err)
{
    struct open_mission mission;
    bool ok = queue_open_terms(db, id, &mission, err);

    if (ok && mission.id) {
        prospect->usable =
            walk->available & eligibility_vehicles(&choice->fleet, choice->separation, &mission);
        prospect->is_swarm = progress_would_swarm(choice->separation, &mission);
    }
    open_mission_release(&mission);
    return ok;
}

/* For a mission that has no vehicles yet. One mission that no vehicle can fly is opened, so that it
 * says why, and is given up in the end. */
static bool is_worth_opening(struct walk *walk, const struct queued_mission *mission,
                             struct prospect prospect)
{
    if (mission->is_paused) {
        return true;
    }
    if (!prospect.usable) {
        return !walk->has_one_without_vehicle;
    }
    if (prospect.is_swarm && walk->has_swarm) {
        return false;
    }
    if (prospect.usable & walk->left && !(prospect.is_swarm && walk->has_standing_swarm)) {
        return true;
    }
    return prospect.usable & (walk->left | walk->behind_standing) &&
           (!mission->is_standing || walk->standing_in_wait++ < MOST_STANDING_IN_WAIT);
}

/* A mission that has not been planned yet is taken to need every vehicle that it can use. */
static void take_vehicles(struct walk *walk, const struct queued_mission *mission,
                          struct prospect prospect, const struct choice_incumbent *incumbent)
{
    uint64_t kept = walk->left & (incumbent ? incumbent->kept : prospect.usable);
    bool swarms = prospect.is_swarm && prospect.usable && !mission->is_paused;

    walk->left &= ~kept;
    walk->has_one_without_vehicle |= !prospect.usable && !mission->is_paused;
    if (mission->is_standing && !mission->is_paused) {
        walk->behind_standing |= kept;
        walk->has_standing_swarm |= swarms;
    } else {
        walk->behind_standing &= ~prospect.usable;
        walk->has_swarm |= swarms;
    }
}

static bool consider(struct mission_choice *choice, struct walk *walk,
                     const struct queued_mission *mission, struct db *db, struct error *err)
{
    bool has_members = fleet_state_members(&choice->fleet, mission->id);
    struct prospect prospect = { .usable = mission->vehicles & walk->available };

    if (!has_members && walk->room == 0) {
        walk->must_look_again = true;
        return true;
    }
    if ((has_members || prospect.usable & (walk->left | walk->behind_standing)) &&
        !read_prospect(choice, walk, mission->id, &prospect, db, err)) {
        return false;
    }
    if (!has_members && !is_worth_opening(walk, mission, prospect)) {
        choice->wanted |= mission->vehicles & ~walk->left;
        walk->must_look_again |= (mission->vehicles & walk->left) != 0;
        return true;
    }
    const struct choice_incumbent *incumbent = find_incumbent(choice, mission->id);
    struct chosen_mission *chosen = &choice->chosen[choice->chosen_count++];
    *chosen = (struct chosen_mission){ mission->id, .wanted_ahead = choice->wanted };
    walk->room -= !has_members;
    take_vehicles(walk, mission, prospect, incumbent);
    /* A standing request is loaded again even if it is open: more points may be due. */
    return (incumbent && !mission->is_standing) ||
           queue_open(db, mission->id, choice->fleet.now_ms, &chosen->loaded, err);
}

bool mission_choice_make(struct mission_choice *choice, struct scheduler *scheduler,
                         struct queued_mission *queue, size_t count, struct db *db,
                         struct error *err)
{
    uint64_t available = fleet_state_available(&choice->fleet);
    struct walk walk = { available, .left = available,
                         .room = active_missions_most_in_wait(&choice->fleet) };
    size_t length;
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        const struct choice_incumbent *incumbent = find_incumbent(choice, queue[i].id);
        queue[i].has_vehicles = incumbent && incumbent->has_vehicles;
    }
    struct queued_mission *line =
        scheduler_line_up(scheduler, queue, count, choice->fleet.now_ms, &length);
    for (size_t i = 0; ok && i < length; i++) {
        ok = consider(choice, &walk, &line[i], db, err);
    }
    if (walk.must_look_again) {
        scheduler_choose_again_at(scheduler, choice->fleet.now_ms + LOOK_AGAIN_MS);
    }
    free(line);
    return ok;
}

void mission_choice_release(struct mission_choice *choice)
{
    for (size_t i = 0; i < choice->chosen_count; i++) {
        open_mission_release(&choice->chosen[i].loaded);
    }
    free(choice->chosen);
    free(choice->incumbents);
    fleet_state_release(&choice->fleet);
}
