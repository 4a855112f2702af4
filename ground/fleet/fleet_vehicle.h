/* One vehicle, as the ground knows it. Any module may read all of it. Each part names the one file
 * that writes it, apart from fleet_vehicle_restore, which gives every part its first value. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/flight/performance.h"
#include "core/mesh/message.h"
#include "core/mission/vehicle_record.h"
#include "ground/fleet/duty.h"
#include "ground/fleet/resend_timer.h"

/* Written by fleet/fleet_vehicle.c. */
struct fleet_vehicle_work {
    enum duty duty;
    uint32_t order_id;
    uint32_t stored_order_id;   /* The latest order that a restarted ground would know of. */
    uint32_t restored_order_id; /* The stored order when the ground started. */
    int64_t point_id;           /* The point that it is flying to. 0 unless it is at work. */
    int64_t mission_id;         /* 0 outside a mission. */
    /* Its statuses belong to this task of this mission. Both are 0 outside a mission. A task is
     * made when the record is stored, so these lag behind `mission_id` until then. */
    int64_t task_id;
    int64_t task_mission_id;
    int64_t task_since_ms;      /* When its statuses began to belong to the task. 0 once stored. */
    int64_t finishing_until_ms; /* Until then it is left to finish a measurement. */
    bool has_unlisted_change;   /* A change was made that the duty table does not allow. */
    enum duty unlisted_from;    /* These two are the duties of that change. */
    enum duty unlisted_to;
};

/* Written by fleet/contact.c. */
struct fleet_vehicle_contact {
    bool is_online;
    int64_t heard_ms;
    int64_t located_ms;  /* When it was last heard with a position from its autopilot. */
    int64_t obedient_ms; /* When it was last heard to be ready and following its order. */
    int64_t measuring_since_ms;
    double link_quality; /* The share of its recent slots in which it was heard. */
    struct mesh_teleop teleop;
};

/* Written by airspace/airspace.c. */
struct fleet_vehicle_airspace {
    struct clearance clearance;
    bool is_narrowed; /* The clearance is that of a vehicle at rest, under the current zones. */
};

/* Written by checks/landing_site.c. */
struct fleet_vehicle_landing {
    struct landing_site site;
    bool is_due;         /* It may have flown, and the place where it landed is not yet known. */
    double height_m;     /* At touchdown, as far as that has been heard; or NAN. */
    int64_t airborne_ms; /* When that height was reported. 0 once it has been heard to be landed. */
};

/* Written by checks/battery.c. */
struct fleet_vehicle_battery {
    struct battery_usage usage;
    /* This run of the ground saw the pack take off full. Since then the vehicle has measured
     * nothing, and nobody has held it or flown it. */
    bool is_spent_on_one_attempt;
    bool may_be_changed; /* The vehicle was called home for a pack, or was switched off. */
    bool was_sent_early; /* A policy has sent the vehicle to have this pack changed. */
    int64_t airborne_ms; /* When the pack was last heard to be flying. */
};

/* Written by radio/uplink.c. */
struct fleet_vehicle_warning {
    const char *text; /* As of the latest status; or NULL. */
    int64_t mission_id;
};

/* Written by assign/replanning.c. */
struct fleet_vehicle_assignment {
    int64_t handed_point_id;  /* It was handed this point by a vehicle that it was blocking. */
    int64_t blocked_point_id; /* It was refused a clearance for this point. */
    int64_t blocked_since_ms; /* The times of the first and the latest refusal. */
    int64_t refused_ms;
    uint32_t replanned_order_id; /* The policy has been asked since this order ended. */
};

/* Written by assign/sharing.c. */
struct fleet_vehicle_share {
    int64_t mission_id;     /* The mission that it is to work for next, or 0. */
    bool is_spare;          /* No mission has work for it. */
    uint32_t makes_way_for; /* The vehicle of another mission that it blocks, or 0. */
    int64_t preempted_by;   /* The mission that is taking it, once an event has said so. */
};

/* Written by assign/swarm_auction.c. */
struct fleet_vehicle_auction {
    uint32_t complete_order_id; /* Under this order it has said that it has every auction point. */
};

enum service_state {
    SERVICE_UNRELEASED, /* New, or handled since it last flew: somebody may be standing over it. */
    SERVICE_RELEASED,
    SERVICE_HELD, /* By an operator. */
};

/* Written by dispatch/service.c. */
struct fleet_vehicle_service {
    enum service_state state;
    uint32_t boot_id;     /* The latest that was heard. 0 for an original-schema vehicle. */
    bool has_had_release; /* From an operator, since the ground started. */
};

/* Written by dispatch/safety.c. */
struct fleet_vehicle_safety {
    bool is_presumed_down;      /* It has been lost for so long that its airspace is free again. */
    int64_t swarm_until_ms;     /* Until then it may be flying on in a swarm without the ground. */
    uint32_t hovering_order_id; /* It has taken this order to land, and still hovers. */
    int64_t landing_retry_ms;   /* When that order is given again. */
};

/* Written by dispatch/dispatch.c. */
struct fleet_vehicle_dispatch {
    bool has_flown;          /* Since it was last parked. */
    uint32_t timed_order_id; /* It is late if it still has this order at `late_ms`. */
    int64_t late_ms;
    uint32_t reported_wait_order_id; /* An event has said that it waits to land under this order. */
};

/* Written by dispatch/zone_watch.c. */
struct fleet_vehicle_zones {
    int64_t synced_ms; /* When it last had the current zones, or did not need them. */
    bool is_reported;  /* An event has said that it lacks the zones. */
};

/* Written by dispatch/manual_control.c. */
struct fleet_vehicle_manual {
    int64_t mission_id; /* The mission that records its latest manual control session. */
    bool is_adding_session;
};

/* Written by dispatch/order_results.c. */
struct fleet_vehicle_failures {
    int streak;               /* Failures since its last measurement. */
    uint32_t latest_order_id; /* To recognise a repeated report of the same failure. */
    uint32_t latest_error_id; /* The same for an error that came after the order's measurement. */
    int64_t rest_until_ms;    /* It gets no work until then. */
    bool is_storing;          /* A receipt waits until the effects of a failure are stored. */
};

enum { FLEET_VEHICLE_MAX_GAPS = 8 };

/* The statuses between two times were not heard. */
struct history_gap {
    int64_t after_ms;
    int64_t before_ms;
};

/* Written by radio/backfill_gaps.c. */
struct fleet_vehicle_backfill {
    struct history_gap gaps[FLEET_VEHICLE_MAX_GAPS]; /* Oldest first. */
    size_t gap_count;
    int64_t progress_ms;       /* When the first gap opened, or a reply last came. */
    int64_t complete_until_ms; /* Its history has no gap before this time. */
    bool is_placing_reply;     /* The streams of a reply's samples are being looked up. */
};

/* Written by radio/track_check.c. */
struct fleet_vehicle_track {
    int64_t checked_until_ms; /* Its statuses up to this time need never be asked for again. */
    bool has_hole;            /* The history lacks the statuses that follow that time. */
    struct resend_timer timer;
};

/* Written by radio/traffic_relay.c. */
struct fleet_vehicle_traffic {
    struct geo_point last_place; /* Its last known state, as of contact.located_ms. */
    struct mesh_traffic last_traffic;
    double longest_return_s;   /* How long after that it may be in the air, if it is silent. */
    uint64_t gave_way_to;      /* A bit for each vehicle that an event has named on this leg. */
    int64_t gave_way_point_id; /* The point to which that leg leads. */
};

/* Written by radio/equipment_reports.c. */
struct fleet_vehicle_equipment {
    uint32_t hash; /* Of the stored report; 0 until there is one. */
    struct equipment carried;
    struct equipment_report incoming; /* The report that its statuses name, as far as heard. */
    bool is_storing;
};

/* Written by radio/downlink.c. */
struct fleet_vehicle_downlink {
    uint32_t sent_order_id;
    int send_count; /* Of that order. */
};

/* These follow the words "Vehicle N". */
#define FLEET_NEEDS_UPGRADE "runs version 0.1.0, and needs an upgrade before it gets work"
#define FLEET_AWAITS_SCRIPTS "waits for its scripts to arrive by radio"

/* Written by scripts/script_sender.c. */
struct fleet_vehicle_scripts {
    uint32_t admitted_label; /* Of the ground's edition when it was last given work. */
    int64_t refused_ms;      /* When it was last refused work for lack of a script; or 0. */
    bool is_stalled;         /* It has long come no nearer to having that script. */
};

struct fleet_vehicle {
    /* Written by fleet/fleet_vehicle.c. */
    uint32_t id;
    double cruise_height_m;      /* It moves with the lift; see fleet_state_set_lift. */
    int64_t sensor_id;           /* 0 until it is enrolled, which happens when it is first heard. */
    struct geo_point pad;        /* NAN until it has been seen on the ground. */
    struct geo_point pad_centre; /* Or NAN; written by fleet/pad_centre.c. */
    double pad_height_m;
    bool is_unsaved;     /* Its record has changed since it was last handed to the store. */
    bool needs_save_now; /* That change should not wait for other changes to share its commit. */
    struct fleet_vehicle_work work;

    struct mesh_status status; /* The latest; written by fleet/contact.c. Zeroed at first. */
    struct geo_point
        site_pad;            /* The site's pad for it, or NAN; written by airspace/site_zones.c. */
    bool was_available;      /* At the latest decision; written by checks/availability.c. */
    int64_t reported_ms;     /* When a status last went to the fleet topic; by radio/uplink.c. */
    bool is_storing_reading; /* Written by dispatch/reading_write.c. */
    bool is_enrolling;       /* Its enrolment is being stored; by radio/uplink.c. */
    char height_hindrance[160]; /* Empty if there is none; by checks/height_watch.c. */
    char pad_hindrance[160];    /* Likewise; by terrain/ground_checks.c. */
    double height_excess_m;     /* Of its pad-height over the terrain; also by that file. */

    struct fleet_vehicle_contact contact;
    struct fleet_vehicle_airspace airspace;
    struct fleet_vehicle_landing landing;
    struct fleet_vehicle_battery battery;
    struct fleet_vehicle_warning battery_warning;
    struct fleet_vehicle_assignment assignment;
    struct fleet_vehicle_share share;
    struct fleet_vehicle_auction auction;
    struct fleet_vehicle_service service;
    struct fleet_vehicle_safety safety;
    struct fleet_vehicle_dispatch dispatch;
    struct fleet_vehicle_zones zones;
    struct fleet_vehicle_manual manual;
    struct fleet_vehicle_failures failures;
    struct fleet_vehicle_backfill backfill;
    struct fleet_vehicle_track track;
    struct fleet_vehicle_traffic traffic;
    struct fleet_vehicle_equipment equipment;
    struct fleet_vehicle_downlink downlink;
    struct fleet_vehicle_scripts scripts;
};

void fleet_vehicle_restore(struct fleet_vehicle *vehicle, const struct vehicle_record *record,
                           const struct flight_limits *limits, int64_t now_ms);

/* Call one of these after changing a field that the record holds. The first has the record stored
 * within a second, and the second as soon as possible. */
void fleet_vehicle_mark_unsaved(struct fleet_vehicle *vehicle);
void fleet_vehicle_save_now(struct fleet_vehicle *vehicle);

/* The store takes the record with the first, and later gives it back to the second, with its task
 * filled in. The vehicle may have changed again in between. */
struct vehicle_record fleet_vehicle_begin_save(struct fleet_vehicle *vehicle);
void fleet_vehicle_confirm_save(struct fleet_vehicle *vehicle, const struct vehicle_record *saved);

/* Whether a restarted ground would know of the vehicle's order, and of the clearance for it. */
bool fleet_vehicle_is_order_stored(const struct fleet_vehicle *vehicle);

/* 0 outside a mission, and until the vehicle's task in its mission has been stored. */
int64_t fleet_vehicle_task_id(const struct fleet_vehicle *vehicle);

/* A set of vehicles has this bit for the vehicle. */
static inline uint64_t fleet_vehicle_bit(const struct fleet_vehicle *vehicle)
{
    return UINT64_C(1) << vehicle->id;
}

const struct duty_row *fleet_vehicle_duty(const struct fleet_vehicle *vehicle);
const char *fleet_vehicle_service_name(const struct fleet_vehicle *vehicle);
struct flight_place fleet_vehicle_place(const struct fleet_vehicle *vehicle);

bool fleet_vehicle_is_enrolled(const struct fleet_vehicle *vehicle);
bool fleet_vehicle_has_original_schema(const struct fleet_vehicle *vehicle);
bool fleet_vehicle_has_acknowledged_order(const struct fleet_vehicle *vehicle);

/* Whether the vehicle is at rest under its latest order, so that its next leg begins here. */
bool fleet_vehicle_is_still(const struct fleet_vehicle *vehicle);

/* Whether the vehicle has work planned, which it gets as soon as a script has arrived. */
bool fleet_vehicle_awaits_scripts(const struct fleet_vehicle *vehicle, int64_t now_ms);

/* Whether its statuses name an equipment report that the ground has not stored yet. */
bool fleet_vehicle_has_new_equipment(const struct fleet_vehicle *vehicle);

/* Whether the vehicle may be off the ground. */
bool fleet_vehicle_may_be_airborne(const struct fleet_vehicle *vehicle);

/* Whether the vehicle is being left to finish a measurement for which it has no duty any more. */
bool fleet_vehicle_is_finishing(const struct fleet_vehicle *vehicle, int64_t now_ms);

void fleet_vehicle_enrol(struct fleet_vehicle *vehicle, int64_t sensor_id);

/* These two are the only ways to change the duty. A duty that has an order gets a new order id.
 * A change that the duty table does not list is a bug. It is logged and remembered, and then made
 * all the same, because refusing it could keep a vehicle from being sent home. */
void fleet_vehicle_set_duty(struct fleet_vehicle *vehicle, enum duty duty);
void fleet_vehicle_send_to_point(struct fleet_vehicle *vehicle, int64_t point_id);

/* For a swarm vehicle, which chooses its own points. 0 is no point. */
void fleet_vehicle_set_swarm_point(struct fleet_vehicle *vehicle, int64_t point_id);

/* Keeps new work from the vehicle while it measures, until that time or its next duty. */
void fleet_vehicle_let_finish(struct fleet_vehicle *vehicle, int64_t until_ms);

/* The vehicle gets its task in the mission when its record is stored. */
void fleet_vehicle_join_mission(struct fleet_vehicle *vehicle, int64_t mission_id);

/* For a task that is stored already. Pass 0 for both ids to take the vehicle out of its mission. */
void fleet_vehicle_set_mission(struct fleet_vehicle *vehicle, int64_t mission_id, int64_t task_id);

/* A vehicle ignores order ids below its latest, which is what a restored database would give it.
 * Returns true if the vehicle's status has a higher id than the ground's, which is then adopted. */
bool fleet_vehicle_adopt_order_id(struct fleet_vehicle *vehicle);

/* For the first status since the ground started. A stop is sent before its id is stored, so the
 * last run may have used the present id for another order. If the vehicle may have such an order,
 * this gives the present order a fresh id and returns true. The clearance stays as it is. */
bool fleet_vehicle_renew_reused_order_id(struct fleet_vehicle *vehicle);

/* Whether the position in the vehicle's status can be relied on. */
bool fleet_vehicle_has_position(const struct fleet_vehicle *vehicle);

/* The autopilot returns to where it was armed, so a parked vehicle's pad is wherever it stands.
 * That place wanders with the GPS error, so it is stored only along with the next change. */
void fleet_vehicle_learn_pad(struct fleet_vehicle *vehicle);
