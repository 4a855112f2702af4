/* Decides when the policy is asked for a plan, keeps the latest plan, and says which point each
 * vehicle should fly to next. It also gives a mission up when nothing is being flown for too long.
 */
#pragma once

#include "ground/assign/fleet_snapshot.h"
#include "ground/assign/policy_fallback.h"
#include "ground/assign/policy_history.h"

struct replanning {
    const struct fleet_state *fleet;
    const struct store *store;
    struct journal *journal;
    const struct availability *availability;
    const struct battery *battery;
    struct progress *progress;
    struct point_survey *survey;
    const struct fleet_snapshot_sources *snapshot;
    struct policy_fallback *fallback;
    struct policy_history *history;

    int64_t due_ms; /* When to ask the policy next. */
    bool is_answer_owed;
    int64_t asked_mission_id; /* 0 if the answer that is owed is not wanted any more. */
    size_t offered_count;     /* How many points the policy was offered. */
    struct plan latest;       /* The latest plan that did not fail. */
    bool has_unplanned_points;
    int64_t field_late_until_ms; /* Until then, the policy does not wait for the estimator. */
    int64_t idle_since_ms;       /* Since when the policy has left every vehicle without a point. */
    int64_t
        kept_since_ms; /* When the idle fleet began to wait for a vehicle that is changing packs. */
    bool is_waiting;   /* An event has said that no vehicle can be used. */
    int64_t waiting_since_ms; /* The time of that event. */
    uint64_t unequipped;      /* The vehicles that were then known to lack equipment. */

    /* Each set of vehicles has a bit for each id. */
    uint64_t
        asked_free;   /* On offer and without a point of this mission, when the policy was asked. */
    uint64_t planned; /* The latest plan has work for these. */
    uint64_t
        declined;    /* The policy has left these without work, so other missions may have them. */
    uint64_t wanted; /* As replanning_review_offer last returned. */
};

/* Forgets the plan, and asks for a new plan at once. Call this before anything else, and whenever
 * a mission opens or resumes or the zones change. */
void replanning_restart(struct replanning *replanning);
void replanning_release(struct replanning *replanning);

/* These are ground_wants_plan and ground_take_plan: see ground.h. */
bool replanning_make_request(struct replanning *replanning, struct plan_request *request);
void replanning_take_plan(struct replanning *replanning, const struct plan *plan);

/* Call this in each round, once the mission's offered vehicles are set. `elsewhere` are finishing a
 * point of another mission. Returns those of the candidates that the policy has not declined. */
uint64_t replanning_review_offer(struct replanning *replanning, uint64_t was_offered,
                                 uint64_t elsewhere, uint64_t candidates);

/* The policy has the first pick of the vehicles again, and is asked at once. */
void replanning_note_new_points(struct replanning *replanning);

/* For a vehicle that passes from one mission to another. */
void replanning_forget_vehicle(struct fleet_vehicle *vehicle);

/* Asks the policy at once, or in a few seconds unless something asks sooner. */
void replanning_ask_now(struct replanning *replanning);
void replanning_ask_soon(struct replanning *replanning);

/* Asks soon, unless the latest plan covers every point and is being flown. */
void replanning_ask_soon_if_incomplete(struct replanning *replanning);

/* For a vehicle whose order has just ended. Asks the policy once for that order, and returns true
 * until the answer has come. */
bool replanning_ask_after_order(struct replanning *replanning, struct fleet_vehicle *vehicle);

/* For a swarm, which has no policy to ask. Returns true once each time that a plan falls due. */
bool replanning_take_due(struct replanning *replanning);

/* The point that the vehicle was handed, or else its next point in the plan that is open and not
 * taken. Returns NULL if it has neither. */
const struct open_point *replanning_next_point(struct replanning *replanning,
                                               struct fleet_vehicle *vehicle);

/* For a vehicle that has no next point. Returns true, once, if its route ends with a fresh pack. */
bool replanning_take_pack_change(struct replanning *replanning,
                                 const struct fleet_vehicle *vehicle);

/* A watch's point is open again at once, so it must be struck from the plan. */
void replanning_note_measured(struct replanning *replanning, int64_t point_id);

/* Notes that the vehicle has been sent to a point. */
void replanning_note_departure(struct replanning *replanning, struct fleet_vehicle *vehicle);

/* Notes that the vehicle was refused a clearance for the point. The point is handed to `taker`,
 * unless that is NULL. */
void replanning_note_refusal(struct replanning *replanning, struct fleet_vehicle *vehicle,
                             int64_t point_id, struct fleet_vehicle *taker);

/* Call this while no vehicle can be used. It adds one event that says why, and another if a vehicle
 * turns out to lack equipment. It gives the mission up if the wait goes on for too long. */
void replanning_wait_for_vehicles(struct replanning *replanning);
void replanning_stop_waiting(struct replanning *replanning);
