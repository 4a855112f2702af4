#include "ground/assign/sharing.h"

#include <inttypes.h>
#include <math.h>

/* A vehicle that is this near the end of a measurement is left to finish it. */
enum { WORTH_FINISHING_MS = 20000, TIME_TO_REPORT_MS = 3000 };

/* A mission that standing requests have kept from measuring for this long gets a turn. */
enum { LONGEST_PASSED_OVER_MS = 120000, SHORTEST_TURN_MS = 60000 };

/* A vehicle that has not asked for a clearance for this long is not blocked any more. */
enum { BLOCK_LAPSES_MS = 10000 };

/* How things stand at one place in the line. Each set of vehicles has a bit for each id. */
struct round {
    uint64_t available;
    uint64_t busy;    /* At work on a point, for any mission. */
    uint64_t left;    /* Not kept by a mission ahead. */
    uint64_t claimed; /* Given to a mission ahead. */
    uint64_t kept_by_standing;
    uint64_t kept_for_a_while; /* By a pause, or by a point of an ordinary request. */
    uint64_t wanted_for_turn;
    const struct active_mission *turn;  /* May be NULL. */
    const struct active_mission *swarm; /* NULL until a mission has taken the auction. */
};

static int count_of(uint64_t vehicles)
{
    return __builtin_popcountll(vehicles);
}

/* Returns as many of the vehicles as `*room` allows, and takes them from it. */
static uint64_t first_of(uint64_t vehicles, int64_t *room)
{
    uint64_t first = 0;

    for (; vehicles && *room > 0; --*room) {
        first |= vehicles & -vehicles;
        vehicles &= vehicles - 1;
    }
    return first;
}

static const struct open_mission *mission_of(const struct active_mission *active)
{
    return &active->progress.mission;
}

static bool is_standing(const struct active_mission *active)
{
    return open_mission_is_standing(mission_of(active));
}

static bool would_swarm(const struct active_mission *active)
{
    return progress_would_swarm(active->progress.separation, mission_of(active));
}

static struct active_mission *employer_of(const struct sharing *sharing,
                                          const struct fleet_vehicle *vehicle)
{
    return active_missions_find(sharing->missions, vehicle->work.mission_id);
}

/* A swarm vehicle that cannot be heard may be flying to any point. */
static bool is_busy(const struct fleet_vehicle *vehicle)
{
    return fleet_vehicle_duty(vehicle)->flies_mission &&
           (vehicle->work.point_id || !vehicle->contact.is_online);
}

static bool outranks(const struct active_mission *active, const struct active_mission *other)
{
    int64_t lead = mission_of(active)->terms.priority - mission_of(other)->terms.priority;

    return lead > 0 || (lead == 0 && !is_standing(active) && is_standing(other));
}

/* Whether `active` may take a vehicle away from a point of `other`. A swarm vehicle does not stop
 * between its points, so a mission that has a better right cannot wait for that moment. */
static bool may_preempt(const struct round *round, const struct active_mission *active,
                        const struct active_mission *other)
{
    if (!other || other == active || (other == round->turn && is_standing(active))) {
        return false;
    }
    if (would_swarm(other)) {
        return active->share.place < other->share.place ||
               (active == round->turn && is_standing(other));
    }
    return outranks(active, other);
}

/* The vehicles that must finish a point of another mission before this mission can have them. */
static uint64_t busy_elsewhere(const struct sharing *sharing, const struct round *round,
                               const struct active_mission *active)
{
    uint64_t vehicles = 0;

    FOR_EACH_VEHICLE (vehicle, sharing->fleet) {
        if (is_busy(vehicle) && vehicle->work.mission_id != mission_of(active)->id &&
            !may_preempt(round, active, employer_of(sharing, vehicle))) {
            vehicles |= fleet_vehicle_bit(vehicle);
        }
    }
    return vehicles;
}

/* The mission for which the vehicle must get out of the way, or NULL. */
static struct active_mission *is_in_the_way_of(const struct sharing *sharing,
                                               const struct fleet_vehicle *vehicle)
{
    const struct fleet_vehicle *blocked =
        fleet_state_find(sharing->fleet, vehicle->share.makes_way_for);

    return blocked ? sharing_mission_of(sharing, blocked) : NULL;
}

static uint64_t making_way(const struct sharing *sharing, const struct active_mission *active)
{
    uint64_t vehicles = 0;

    FOR_EACH_VEHICLE (vehicle, sharing->fleet) {
        const struct active_mission *blocked = is_in_the_way_of(sharing, vehicle);
        if (blocked && blocked != active &&
            (blocked->share.place < active->share.place || is_standing(active))) {
            vehicles |= fleet_vehicle_bit(vehicle);
        }
    }
    return vehicles;
}

static uint64_t working_for(const struct sharing *sharing, const struct round *round,
                            const struct active_mission *active)
{
    return round->busy & fleet_state_members(sharing->fleet, mission_of(active)->id);
}

static int64_t count_free_points(const struct sharing *sharing, const struct round *round,
                                 const struct active_mission *active)
{
    return (int64_t)mission_of(active)->point_count - count_of(working_for(sharing, round, active));
}

static void keep(struct round *round, struct active_mission *active, uint64_t claimed,
                 uint64_t awaited)
{
    active->share.claimed = claimed & ~round->claimed;
    active->share.kept = claimed | awaited;
    round->claimed |= claimed;
    round->left &= ~active->share.kept;
}

static bool has_work_for(const struct active_mission *active, const struct fleet_vehicle *vehicle)
{
    return active && !vehicle->share.is_spare && progress_is_flying(&active->progress) &&
           !mission_of(active)->is_paused &&
           (would_swarm(active) || active->replanning.planned & fleet_vehicle_bit(vehicle));
}

/* A paused mission keeps its vehicles that are in the air, and a vehicle for each further point. */
static void keep_for_pause(const struct sharing *sharing, struct round *round,
                           struct active_mission *active)
{
    uint64_t members = 0;
    uint64_t unemployed = 0;

    FOR_EACH_VEHICLE (vehicle, sharing->fleet) {
        const struct active_mission *employer = employer_of(sharing, vehicle);
        if (has_work_for(sharing_mission_of(sharing, vehicle), vehicle)) {
            continue; /* It has been promised to another mission. */
        }
        if (employer == active && fleet_vehicle_duty(vehicle)->stays_airborne) {
            members |= fleet_vehicle_bit(vehicle);
        } else if (!employer || employer == active || !progress_is_flying(&employer->progress)) {
            unemployed |= fleet_vehicle_bit(vehicle);
        }
    }
    int64_t room = (int64_t)mission_of(active)->point_count - count_of(members);
    unemployed &= active->progress.vehicles.eligible & round->available & round->left;
    keep(round, active, members | first_of(unemployed, &room), 0);
    round->kept_for_a_while |= active->share.kept;
}

/* A swarm keeps a vehicle for each free point: its own vehicles first, and busy vehicles last. */
static uint64_t wanted_by_swarm(const struct sharing *sharing, const struct round *round,
                                const struct active_mission *active, uint64_t candidates)
{
    int64_t room = count_free_points(sharing, round, active);
    uint64_t own = 0;

    FOR_EACH_VEHICLE (vehicle, sharing->fleet) {
        uint64_t bit = candidates & fleet_vehicle_bit(vehicle);
        if (vehicle->work.duty == DUTY_SWARM && employer_of(sharing, vehicle) == active) {
            own |= bit;
        } else if (bit & active->progress.vehicles.offered &&
                   !point_survey_offers_vehicle(&active->survey, vehicle)) {
            candidates &= ~bit;
        }
    }
    uint64_t wanted = first_of(own, &room);
    wanted |= first_of(candidates & ~own & ~round->busy, &room);
    return wanted | first_of(candidates & ~own & round->busy, &room);
}

/* Returns false if the mission is a swarm, and must wait for the auction. */
static bool may_fly(struct round *round, const struct active_mission *active, uint64_t vehicles)
{
    if (!would_swarm(active)) {
        return true;
    }
    bool is_turn_of_other_swarm =
        round->turn && round->turn != active && is_standing(active) && would_swarm(round->turn);
    if (round->swarm || is_turn_of_other_swarm) {
        return false;
    }
    round->swarm = vehicles ? active : NULL;
    return true;
}

static void note_if_passed_over(const struct sharing *sharing, const struct round *round,
                                struct active_mission *active)
{
    struct mission_share *share = &active->share;
    bool lacks_auction =
        would_swarm(active) && round->swarm && round->swarm != active && is_standing(round->swarm);

    share->is_passed_over =
        !share->claimed && active->progress.vehicles.eligible & round->available &
                               (round->kept_by_standing | (lacks_auction ? round->left : 0));
    if (share->closed_count != active->progress.closed_count) {
        share->closed_count = active->progress.closed_count;
        share->passed_over_since_ms = 0;
    }
    if (share->is_passed_over && !share->passed_over_since_ms) {
        share->passed_over_since_ms = sharing->fleet->now_ms;
    }
}

static void offer(const struct sharing *sharing, struct round *round, struct active_mission *active)
{
    struct mission_vehicles *vehicles = &active->progress.vehicles;
    uint64_t working = working_for(sharing, round, active);
    uint64_t elsewhere = busy_elsewhere(sharing, round, active);
    bool gives_turn =
        is_standing(active) && round->turn && active->share.place < round->turn->share.place;
    uint64_t lent = gives_turn ? round->wanted_for_turn : 0;
    uint64_t in_reach = vehicles->eligible & round->left & ~lent & ~making_way(sharing, active);
    uint64_t was_offered = vehicles->offered;

    if (!may_fly(round, active, (in_reach & round->available) | working)) {
        in_reach = working = 0;
    }
    vehicles->offered = (in_reach & ~elsewhere) | (working & vehicles->eligible);
    vehicles->taken = vehicles->eligible & round->available & ~vehicles->offered;
    vehicles->kept_for_a_while = vehicles->eligible & round->kept_for_a_while;

    uint64_t wanted = in_reach & round->available & ~working;
    if (would_swarm(active)) {
        wanted = wanted_by_swarm(sharing, round, active, wanted);
        working &= ~lent;
    } else {
        wanted =
            replanning_review_offer(&active->replanning, was_offered, elsewhere,
                                    count_free_points(sharing, round, active) > 0 ? wanted : 0);
    }
    keep(round, active, working | (wanted & ~elsewhere), wanted & elsewhere);
    note_if_passed_over(sharing, round, active);
    round->kept_by_standing |= is_standing(active) ? active->share.kept : 0;
}

/* Sets vehicles aside for missions that are not open, until the scheduler has looked at those. */
static void keep_for_queue(const struct sharing *sharing, struct round *round, uint64_t wanted)
{
    wanted &= round->left & round->available;
    if (wanted && !sharing->scheduler->is_stale) {
        scheduler_invalidate(sharing->scheduler);
    }
    round->left &= ~wanted;
}

static void share_out(const struct sharing *sharing, struct round *round)
{
    FOR_EACH_ACTIVE_MISSION (active, sharing->missions) {
        progress_review_eligible(&active->progress);
        active->share.is_passed_over = false;
        if (progress_is_fleet_paused(&active->progress)) {
            keep_for_pause(sharing, round, active);
        }
    }
    FOR_EACH_ACTIVE_MISSION (active, sharing->missions) {
        const struct open_mission *mission = mission_of(active);
        keep_for_queue(sharing, round, active->share.wanted_ahead);
        if (!mission->is_paused && mission->point_count > 0) {
            offer(sharing, round, active);
        } else if (!progress_is_fleet_paused(&active->progress)) {
            /* The mission may come back with more points, or be replaced. */
            bool awaits_choice = progress_is_between_loads(&active->progress);
            keep(round, active,
                 awaits_choice ? round->left & fleet_state_members(sharing->fleet, mission->id) : 0,
                 0);
        }
    }
    keep_for_queue(sharing, round, sharing->missions->wanted_by_queue);
}

static bool takes_spare(const struct active_mission *active, const struct fleet_vehicle *vehicle)
{
    return active && progress_is_flying(&active->progress) && !mission_of(active)->is_paused &&
           progress_can_use_vehicle(&active->progress, vehicle);
}

/* A vehicle that no mission has work for waits as a spare, with its own mission if it can. */
static struct active_mission *find_home(const struct sharing *sharing, const struct round *round,
                                        const struct fleet_vehicle *vehicle)
{
    uint64_t bit = fleet_vehicle_bit(vehicle);

    if (!(round->claimed & bit) && takes_spare(employer_of(sharing, vehicle), vehicle)) {
        return employer_of(sharing, vehicle);
    }
    FOR_EACH_ACTIVE_MISSION (active, sharing->missions) {
        if (round->claimed & bit ? active->share.claimed & bit
                                 : round->left & bit && takes_spare(active, vehicle)) {
            return active;
        }
    }
    return NULL;
}

static bool is_worth_finishing(const struct sharing *sharing, const struct fleet_vehicle *vehicle,
                               const struct open_mission *mission)
{
    const struct open_point *point = open_mission_find_point(mission, vehicle->work.point_id);

    if (!point || !fleet_vehicle_has_acknowledged_order(vehicle) ||
        vehicle->status.mode != MODE_MEASURING) {
        return false;
    }
    int64_t left_ms = vehicle->contact.measuring_since_ms +
                      llround(1000 * open_mission_seconds(mission, point)) - sharing->fleet->now_ms;
    return left_ms <= WORTH_FINISHING_MS && left_ms > -TIME_TO_REPORT_MS;
}

/* One mission may take several vehicles, and several missions may each take one at the same time.
 */
static void report_preemption(const struct sharing *sharing, struct active_mission *employer,
                              struct fleet_vehicle *vehicle, int64_t taker_id)
{
    if (vehicle->share.preempted_by != taker_id && employer->share.preempted_by != taker_id) {
        employer->share.preempted_by = taker_id;
        journal_mission(sharing->journal, mission_of(employer)->id, "preempted",
                        "Preempted by mission %" PRId64 ", and goes on when a vehicle is free.",
                        taker_id);
    }
    vehicle->share.preempted_by = taker_id;
}

static void take_if_needed(const struct sharing *sharing, const struct round *round,
                           struct fleet_vehicle *vehicle)
{
    struct active_mission *employer = employer_of(sharing, vehicle);
    const struct active_mission *taker = sharing_mission_of(sharing, vehicle);

    if (!employer || !progress_is_flying(&employer->progress)) {
        return;
    }
    if (taker == employer || !has_work_for(taker, vehicle)) {
        taker = is_in_the_way_of(sharing, vehicle);
    }
    if (!taker || taker == employer) {
        vehicle->share.preempted_by = 0;
        return;
    }
    bool preempts = may_preempt(round, taker, employer);
    if (preempts && count_free_points(sharing, round, employer) + is_busy(vehicle) > 0) {
        report_preemption(sharing, employer, vehicle, mission_of(taker)->id);
    }
    if (fleet_vehicle_duty(vehicle)->flies_mission &&
        (!is_busy(vehicle) ||
         (preempts && !is_worth_finishing(sharing, vehicle, mission_of(employer))))) {
        fleet_vehicle_set_duty(vehicle, DUTY_HOLDING);
        replanning_ask_now(&employer->replanning);
    }
}

static void place_vehicle(const struct sharing *sharing, const struct round *round,
                          struct fleet_vehicle *vehicle)
{
    const struct active_mission *home = find_home(sharing, round, vehicle);
    int64_t mission_id = home ? mission_of(home)->id : 0;

    if (vehicle->share.mission_id != mission_id) {
        replanning_forget_vehicle(vehicle);
    }
    vehicle->share.mission_id = mission_id;
    vehicle->share.is_spare = !(round->claimed & fleet_vehicle_bit(vehicle));
    take_if_needed(sharing, round, vehicle);
}

static bool is_turn_over(const struct sharing *sharing, const struct round *round,
                         const struct active_mission *turn)
{
    if (!turn || mission_of(turn)->is_paused || mission_of(turn)->point_count == 0) {
        return true;
    }
    bool has_measured = !turn->share.passed_over_since_ms ||
                        turn->share.passed_over_since_ms > sharing->turn_since_ms;
    bool has_prospects = turn->share.kept ||
                         turn->progress.vehicles.taken & round->busy & ~turn->replanning.declined;
    return sharing->fleet->now_ms - sharing->turn_since_ms >= SHORTEST_TURN_MS &&
           (has_measured || !has_prospects);
}

/* The turn goes to the mission that has been passed over for longest. */
static void review_turn(struct sharing *sharing, struct round *round)
{
    int64_t now_ms = sharing->fleet->now_ms;
    int64_t since_ms = now_ms - LONGEST_PASSED_OVER_MS;
    struct active_mission *turn = active_missions_find(sharing->missions, sharing->turn_id);

    if (sharing->turn_id && is_turn_over(sharing, round, turn)) {
        sharing->next_turn_ms = now_ms + LONGEST_PASSED_OVER_MS;
        if (turn) {
            turn->share.passed_over_since_ms = 0;
        }
        turn = NULL;
    }
    if (!turn && now_ms >= sharing->next_turn_ms) {
        FOR_EACH_ACTIVE_MISSION (active, sharing->missions) {
            if (active->share.is_passed_over && active->share.passed_over_since_ms <= since_ms) {
                turn = active;
                since_ms = active->share.passed_over_since_ms;
            }
        }
        sharing->turn_since_ms = now_ms;
    }
    sharing->turn_id = turn ? mission_of(turn)->id : 0;
    round->turn = turn;
    if (turn && count_free_points(sharing, round, turn) > 0) {
        round->wanted_for_turn = turn->progress.vehicles.eligible & ~turn->replanning.declined;
    }
}

static void review_making_way(const struct fleet_state *fleet, struct fleet_vehicle *vehicle)
{
    const struct fleet_vehicle *blocked = fleet_state_find(fleet, vehicle->share.makes_way_for);

    if (blocked && (!blocked->assignment.blocked_point_id ||
                    fleet->now_ms - blocked->assignment.refused_ms >= BLOCK_LAPSES_MS)) {
        vehicle->share.makes_way_for = 0;
    }
}

void sharing_review(struct sharing *sharing)
{
    struct round round = { fleet_state_available(sharing->fleet), .left = UINT64_MAX };

    FOR_EACH_VEHICLE (vehicle, sharing->fleet) {
        const struct active_mission *employer = employer_of(sharing, vehicle);
        uint64_t busy = is_busy(vehicle) ? fleet_vehicle_bit(vehicle) : 0;
        round.busy |= busy;
        round.kept_for_a_while |= employer && !is_standing(employer) ? busy : 0;
        review_making_way(sharing->fleet, vehicle);
    }
    review_turn(sharing, &round);
    share_out(sharing, &round);
    sharing->swarm_id = round.swarm ? mission_of(round.swarm)->id : 0;
    FOR_EACH_VEHICLE (vehicle, sharing->fleet) {
        place_vehicle(sharing, &round, vehicle);
    }
}

struct active_mission *sharing_mission_of(const struct sharing *sharing,
                                          const struct fleet_vehicle *vehicle)
{
    return active_missions_find(sharing->missions, vehicle->share.mission_id);
}

void sharing_note_blocked(const struct sharing *sharing, const struct fleet_vehicle *vehicle,
                          struct fleet_vehicle *blocker)
{
    const struct active_mission *blocked = sharing_mission_of(sharing, vehicle);
    const struct active_mission *blocking = sharing_mission_of(sharing, blocker);

    if (!blocked || !blocking || blocked == blocking || blocker->share.makes_way_for) {
        return;
    }
    int64_t blocked_ms = sharing->fleet->now_ms - vehicle->assignment.blocked_since_ms;
    if (blocked->share.place < blocking->share.place ||
        (is_standing(blocking) && blocked_ms >= LONGEST_PASSED_OVER_MS)) {
        blocker->share.makes_way_for = vehicle->id;
    }
}
