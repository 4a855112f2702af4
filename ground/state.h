/* What the files of the ground's state machine share. */
#pragma once

#include "core/geo/zone_routers.h"
#include "core/mesh/zone_transfer.h"
#include "ground/ground.h"
#include "sql/missions/missions.h"
#include "sql/missions/queue.h"
#include "sql/missions/vehicles.h"

/* A vehicle is not counted on after this long. */
enum { LOST_MS = 120000 };

/* One that falls silent on the ground, as for a change of packs, is taken to stand there for this
 * long, and then to have been carried off. */
enum { STILL_THERE_MS = 10 * 60000 };

#define NEVER_MS INT64_MAX

enum { MOST_GAPS = 8 };

/* Statuses that were not heard, between two that were. */
struct gap {
    int64_t after_ms;
    int64_t before_ms;
};

/* A vehicle, as the ground knows it. */
struct member {
    struct vehicle_record record;
    bool unsaved; /* the record has changed since it was stored */

    bool online;
    int64_t heard_ms;
    int64_t located_ms;         /* when it was last heard with word from its autopilot */
    int64_t obedient_ms;        /* when it was last heard ready, and doing as it was told */
    struct mesh_status status;  /* the latest; vehicle_id is 0 before the first */
    int64_t announced_ms;       /* when its status last went to the fleet topic */
    double link_quality;        /* the share of its recent turns in which it was heard */
    struct gap gaps[MOST_GAPS]; /* oldest first */
    size_t gap_count;
    int64_t backfilled_ms; /* when those last shrank */
    struct mesh_teleop teleop;
    int64_t manual_mission_id; /* that its present spell by hand is recorded in */
    int measured_on_this_pack;
    bool is_narrowed;  /* its clearance is that of a vehicle at rest, under the present zones */
    int64_t fenced_ms; /* when it was last known to have those */
    bool said_unfenced;
    struct geo_point site_pad; /* where the site would have it stand; NAN if anywhere */
    bool is_presumed_down;     /* lost for so long that its airspace is given to others */

    int order_sendings;       /* of its present order */
    int64_t reorder_ms;       /* when to try a failed landing again */
    int64_t resting_until_ms; /* gets no work until then, after a failure */
    int straight_failures;
    uint32_t failed_order_id; /* to know a repeat of its failure */
    int64_t measuring_since_ms;
    int64_t finishing_until_ms; /* it is left alone until then, while it measures */
    int64_t late_ms; /* when the policy is asked again, if it has not measured its point */
    bool was_available;
    uint32_t replanned_for_order; /* the policy has been told that this order is over */
    uint32_t said_holding_for_order;
    int64_t handed_point_id;  /* by a vehicle in whose way it is */
    int64_t blocked_point_id; /* an event has said that its way there is not clear */

    struct geo_point last_place; /* these two as of located_ms, where heights are shared */
    struct mesh_traffic last_traffic;
    uint64_t gave_way_to; /* a bit for each that an event has named, on its way to this: */
    int64_t gave_way_point_id;
    int64_t swarm_until_ms; /* it may fly on as one of a swarm until then */
    bool has_flown;         /* since it was last parked */
    bool has_call;          /* all of the present one */
};

struct journal {
    struct mission_event *events; /* own their messages */
    size_t event_count;
    size_t event_capacity;
    bool unchecked;             /* a mission may have been left ready to finish */
    int64_t retry_ms;           /* the database is left alone until then, after it has failed */
    bool readings_on_their_way; /* to the broker */
    bool readings_delivered;    /* and fleet.db does not say so yet */
    bool failing;
    struct error failure;
};

enum script_rank { SCRIPT_FILE, SCRIPT_EARLIER, SCRIPT_DEFAULT };

/* The bundles of the open mission's policy. */
struct policy_scripts {
    int64_t mission_id;
    json_t *asked; /* of the latest request */
    enum script_rank rank;
    json_t *conditions; /* of that request */
    json_t *recorded;   /* in the store, as the latest to decide this mission */
    json_t *faulty;     /* a list */
};

struct planning {
    int64_t due_ms; /* when to ask the policy next */
    bool is_answer_owed;
    int64_t asked_mission_id; /* 0 once that answer is no longer wanted */
    size_t offered_count;     /* of points, then */
    struct plan latest;       /* that did not fail */
    bool left_points_out;
    struct policy_scripts scripts;
    bool said_waiting;         /* an event has said that no vehicle can be used */
    int64_t stranded_since_ms; /* and when */
    int64_t idle_since_ms;     /* since when every vehicle has been left without a point */
};

/* The site's fence and keep-out areas. */
struct fences {
    int64_t revision;
    int64_t review_ms;
    struct zone_routers routers;
    struct zone_transfer transfer; /* its hash is 0 if the site has never had any */
    size_t parts_sent;
};

/* The points that a swarm has been asked to bid for. */
struct call {
    uint32_t id;
    int64_t mission_id;           /* 0 when there is none */
    struct auction_point *points; /* in request order */
    struct call_entry {
        uint32_t holder_id;
        bool is_said_measured;
    } * entries;
    size_t count;
    size_t next_to_send;
    int64_t review_ms;
    int64_t progress_ms; /* when a vehicle last held a point, or a result came */
};

struct ground {
    struct ground_config config;
    int64_t now_ms;
    int64_t decided_ms;

    struct member members[MESH_MAX_SLOTS - 1];
    size_t member_count;

    struct open_mission mission;
    bool queue_changed; /* it may be another mission's turn */
    struct queue_turn turn;
    int64_t linger_until_ms;
    uint32_t protocols_hash; /* of those in its own folders */
    struct fences fences;
    struct planning planning;
    struct call call;
    struct journal journal;

    struct mesh_node node;
    struct mesh_beacon beacon; /* gathers receipts until our slot */
    size_t next_to_backfill;
    size_t next_absentee;
    int64_t absentee_ms;     /* when to tell of the next */
    size_t next_to_order[3]; /* in each of the downlink's rounds */
    bool zones_go_first;
};

#define FOR_EACH_MEMBER(each, ground)                                                              \
    for (struct member * (each) = (ground)->members;                                               \
         (each) < (ground)->members + (ground)->member_count; (each)++)
