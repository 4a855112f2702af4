/* The messages between the ground and the vehicles, as checked C structs. mesh.proto defines the
 * wire format; encode.c and decode.c convert between the two. A message owns no memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/equipment/report.h"
#include "core/mesh/descent.h"
#include "core/mesh/scripts/messages.h"
#include "core/mesh/stops.h"
#include "core/mesh/swarm.h"
#include "core/mesh/work.h"

enum {
    MESH_GROUND_ID = 200,
    MESH_MAX_DATAGRAM = 768,
    MESH_MAX_FRAGMENT = 384,
    MESH_MAX_ROUTE = 6,
    MESH_MAX_RECEIPTS = 8,
    MESH_MAX_BACKFILL = 4,
    MESH_ZONES_PART = 40, /* bytes; fits in the smallest slot together with a beacon */
    MESH_MAX_ZONES_BYTES = 1080,
    MESH_MAX_BATCH = 512, /* bytes of results; see core/results/batch.h */
    MESH_BATCH_BLOCK = 8,
    MESH_MAX_RESULT_PIECE = 160,
    MESH_MAX_BATCH_RECEIPTS = 24,
};

enum vehicle_mode { MODE_WAITING, MODE_ONROUTE, MODE_MEASURING, MODE_RETURNING, MODE_MANUAL };

/* Why a vehicle is not ready to fly. */
enum hindrance {
    HINDRANCE_NONE,
    HINDRANCE_AUTOPILOT,
    HINDRANCE_FAILSAFES,
    HINDRANCE_PREFLIGHT_CHECK,
    HINDRANCE_DUPLICATE_ID,
    HINDRANCE_POOR_FIX,
    HINDRANCE_ESTIMATOR,
    HINDRANCE_POOR_ALTITUDE,
    HINDRANCE_WARMING_UP,
    HINDRANCE_OTHER_HEIGHTS,
    HINDRANCE_FIRMWARE,
    HINDRANCE_SIGNED_LINK,
    HINDRANCE_SYSTEM_ID,
    HINDRANCE_PREARM,
    HINDRANCE_OTHER_SPACING,
    HINDRANCE_TERRAIN,
    HINDRANCE_PAD_HEIGHT,
    HINDRANCE_PLANNER_MEMORY,
    HINDRANCE_COUNT
};

/* With these hindrances the autopilot's messages do not arrive, so the position is not current. */
bool hindrance_hides_position(enum hindrance hindrance);

/* Why a battery's level is unknown, or lower than the autopilot's own percentage. */
enum battery_warning {
    BATTERY_WARNING_NONE,
    BATTERY_WARNING_NO_VOLTAGE,
    BATTERY_WARNING_WRONG_PACK,
    BATTERY_WARNING_UNNAMED_PACK,
    BATTERY_WARNING_NOT_FULL,
    BATTERY_WARNING_NO_CURRENT,
    BATTERY_WARNING_LITTLE_CURRENT,
    BATTERY_WARNING_LOW_VOLTAGE,
    BATTERY_WARNING_NO_RECORD,
    BATTERY_WARNING_COUNT
};

struct mesh_position {
    struct geo_point point;
    double height_m;
    double altitude_m;
};

enum intent_state {
    INTENT_NONE,    /* the vehicle is parked */
    INTENT_HOLDING, /* hovering, or stopping at its target */
    INTENT_GOING,
    /* A failsafe or a pilot is flying the vehicle, or it has not stopped yet after a restart. */
    INTENT_UNCONTROLLED,
    INTENT_STATE_COUNT
};

/* Where a vehicle may fly next, broadcast so that its neighbours can keep away. Used in layers;
 * with shared heights, struct mesh_traffic replaces it. */
struct mesh_intent {
    enum intent_state state;
    struct geo_point target;
    struct geo_point pad;
    double target_height_m;
    double return_height_m;
    /* For work that moves: the vehicle stays within the radius of the line from `target` to
     * `space_end`, between target_height_m and the top. The radius is 0 for any other order. */
    double space_radius_m;
    struct geo_point space_end;
    double space_top_m;
};

/* A sample is a status reduced to the integers that the history stores. A status therefore gives
 * the same sample whether it arrives live, by backfill or from a black box. */
enum sample_number {
    SAMPLE_TIME_MS,
    SAMPLE_LATITUDE_E7,
    SAMPLE_LONGITUDE_E7,
    SAMPLE_HEIGHT_CM,
    SAMPLE_ALTITUDE_CM,
    SAMPLE_ROLL_MRAD,
    SAMPLE_PITCH_MRAD,
    SAMPLE_YAW_MRAD,
    SAMPLE_NORTH_CM_S,
    SAMPLE_EAST_CM_S,
    SAMPLE_DOWN_CM_S,
    SAMPLE_BATTERY_PCT, /* -1 when unknown */
    SAMPLE_MODE,
    SAMPLE_NUMBER_COUNT
};

struct mesh_sample {
    int64_t numbers[SAMPLE_NUMBER_COUNT];
};

/* Asks a vehicle for the statuses between two times, which the ground missed. */
struct mesh_backfill_request {
    uint32_t vehicle_id;
    int64_t after_ms;
    int64_t before_ms;
};

struct mesh_backfill {
    int64_t after_ms; /* copied from the request; 0 if the status carries no backfill */
    struct mesh_sample samples[MESH_MAX_BACKFILL];
    size_t count;
};

/* Where the vehicle listens for manual controllers. */
struct mesh_teleop {
    uint32_t address; /* IPv4, in host byte order */
    uint16_t port;    /* 0 if this status does not carry the address */
    bool is_keyless;
};

/* Whole blocks of a batch of results. Only a batch's last block may be short. */
struct mesh_result_piece {
    uint32_t batch_id;
    size_t whole_length;
    size_t first_block;
    size_t length; /* 0 in a status that carries no piece */
    uint8_t bytes[MESH_MAX_RESULT_PIECE];
};

struct mesh_batch_receipt {
    uint32_t vehicle_id;
    uint32_t batch_id;
    uint64_t missing_blocks; /* 0 once the batch is stored */
};

struct mesh_batch_receipts {
    struct mesh_batch_receipt list[MESH_MAX_BATCH_RECEIPTS];
    size_t count;
};

/* The terrain's copy and the lift that a fleet flies by. Both are 0 on a site without terrain. */
struct mesh_terrain {
    uint32_t hash; /* see terrain_copy.h */
    int32_t lift_m;
};

struct mesh_status {
    uint32_t vehicle_id;
    int64_t time_ms; /* the message's timestamp */
    uint32_t boot_id;
    uint32_t order_id; /* the latest order accepted; 0 before the first */
    enum vehicle_mode mode;
    bool landed;              /* on the ground and disarmed */
    bool ready;               /* the autopilot answers, and the vehicle can fly an order */
    enum hindrance hindrance; /* the reason, if the vehicle is not ready */
    /* A pilot or a failsafe is in control. The vehicle accepts no order until it has landed. */
    bool is_overridden;
    bool still; /* at rest, with no command pending that would move the vehicle */
    struct mesh_position position; /* latitude and longitude 0 without a fix */
    /* The autopilot is heard, so the height is good, but the place is stale or a guess. The
     * hindrance is then HINDRANCE_AUTOPILOT. */
    bool has_lost_position;
    double roll_rad, pitch_rad, yaw_rad;
    double north_m_s, east_m_s, down_m_s;
    double battery_pct; /* NAN when unknown */
    enum battery_warning battery_warning;
    bool needs_upgrade;       /* it runs version 0.1.0 */
    uint32_t scripts_hash;    /* the label of the ground's scripts that it holds */
    bool has_other_scripts;   /* it would run a script of its own, or a fallback, in their place */
    uint32_t zones_hash;      /* of the zones that the vehicle holds */
    bool is_fenced;           /* the autopilot also holds those zones, and enforces them */
    bool was_driven;          /* flown manually since its last order, so it needs a new order */
    bool has_ground_time;     /* the clock was recently set from the ground's own beacon */
    bool is_held;             /* a beacon has said so; this reminds a ground that has restarted */
    uint32_t layer_spacing_m; /* sent only while landed */
    bool has_pad_height;      /* only while landed */
    double pad_height_m;
    bool has_datum;
    double datum_altitude_m; /* as this vehicle estimates it; see core/flight/datum.h */
    bool hears_no_vehicle;   /* its serial radio has yet to prove that it is a shared channel */
    bool is_aside; /* in layers, it has suspended its order for a vehicle that comes down */
    struct mesh_descent descent;
    struct mesh_intent intent;
    struct mesh_traffic traffic;
    struct mesh_bids bids;
    struct mesh_stops stops;
    struct mesh_teleop teleop;
    struct equipment_part equipment;
    struct mesh_backfill backfill;
    struct mesh_result_piece result_piece;
    struct mesh_script_status scripts;
    struct mesh_terrain terrain; /* in flight, most statuses leave it out */
    struct mesh_script_request terrain_request;
};

/* ORDER_MANUAL is never sent by radio: a vehicle starts that order itself. */
enum order_kind { ORDER_MEASURE, ORDER_LAND, ORDER_WAIT, ORDER_SWARM, ORDER_MANUAL };
enum { ORDER_KIND_COUNT = ORDER_MANUAL + 1 };

struct mesh_waypoint {
    struct geo_point point;
    double height_m;
};

/* The ground repeats an order until the vehicle's status carries the order's id. A vehicle obeys an
 * order only if its id is higher than that of the last order it accepted. */
struct mesh_order {
    uint32_t vehicle_id;
    uint32_t order_id;
    uint32_t boot_id; /* prevents the replay of an order from before a restart */
    enum order_kind kind;
    /* The route ends above the point or the pad, at the height to fly. It is empty for ORDER_WAIT
     * and ORDER_SWARM. */
    struct mesh_waypoint route[MESH_MAX_ROUTE];
    size_t route_length;
    int64_t mission_id;
    int64_t point_id;
    int64_t dwell_ms;
    uint32_t autonomy_s; /* this field and the next two are for ORDER_SWARM */
    uint32_t endurance_s;
    bool is_only_vehicle;  /* the ground has never heard another vehicle */
    struct mesh_work work; /* for ORDER_MEASURE; in ORDER_SWARM, for every point of the mission */
    struct geo_point pad_aim; /* where to land if it steers home by itself, unless that is no fix */
};

/* A single measurement is the only reading of its order, and also says that the order is done. The
 * vehicle repeats a single measurement or a failure until a beacon carries its receipt. */
struct mesh_measurement {
    uint32_t vehicle_id;
    uint32_t order_id;
    /* Both ids are copied from the order. They are 0 for a measurement under manual control. */
    int64_t mission_id;
    int64_t point_id;
    int64_t time_ms;
    struct mesh_position position;
    double value;
    char magnitude[20];
    char unit[12];
    uint32_t sample_count;
    double spread;   /* the standard deviation of the samples */
    double tilt_deg; /* the vehicle's greatest tilt while it measured */
};

struct mesh_failure {
    uint32_t vehicle_id;
    uint32_t order_id;
    int64_t point_id; /* the point that the vehicle had won in a swarm; otherwise 0 */
    char reason[96];
    bool overruled;  /* A pilot or a failsafe took over, so the order itself may be valid. */
    bool falls_back; /* the next order runs a fallback script, which may succeed */
    /* 0 unless the point counts as measured all the same. `point_id` is then set, and `order_id` is
     * only for the receipt. */
    int64_t measured_mission_id;
};

/* Tells a vehicle that the ground has stored the result of an order. */
struct mesh_receipt {
    uint32_t vehicle_id;
    uint32_t order_id;
};

/* Where a vehicle's estimate of the datum's altitude must lie. See core/flight/datum.h. */
struct datum_band {
    size_t vote_count; /* the estimates that it was found from; with none, there is no band */
    double low_m;
    double high_m;
    bool lacks_majority; /* not sent by radio */
};

/* The ground broadcasts a beacon in every radio cycle. */
struct mesh_beacon {
    uint64_t heard_vehicles; /* bit N is set while the ground hears vehicle N */
    uint64_t drivable_vehicles;
    uint64_t held_vehicles; /* by an operator's hold, recall or land */
    struct mesh_stops stops;
    uint64_t airborne_vehicles;
    uint64_t equipment_wanted;    /* from these vehicles */
    uint64_t bad_radio_vehicles;  /* their radios keep them from work */
    uint64_t late_radio_vehicles; /* they leave out every second turn, so that the queue drains */
    bool has_pairs; /* the ground has a radio for each vehicle, and repeats the statuses */
    struct mesh_receipt receipts[MESH_MAX_RECEIPTS];
    size_t receipt_count;
    uint32_t slot_count;
    uint32_t slot_ms;
    uint32_t heights_code;
    struct datum_band datum_band;
    uint32_t endurance_s;
    uint32_t layer_spacing_m;
    uint32_t zones_hash;
    struct mesh_terrain terrain;
};

struct mesh_zones_part {
    uint32_t zones_hash;
    size_t index;
    size_t whole_length;
    size_t length;
    uint8_t bytes[MESH_ZONES_PART];
};

/* One fragment of a message that is too long for a slot. */
struct mesh_fragment {
    uint32_t whole_id;
    size_t offset;
    size_t whole_length;
    size_t length;
    uint8_t bytes[MESH_MAX_FRAGMENT];
};

enum mesh_kind {
    MESH_STATUS,
    MESH_ORDER,
    MESH_MEASUREMENT,
    MESH_FAILURE,
    MESH_BEACON,
    MESH_FRAGMENT,
    MESH_ZONES,
    MESH_BACKFILL_REQUEST,
    MESH_LAST_KNOWN,
    MESH_AUCTION,
    MESH_RESULT_PIECE,
    MESH_BATCH_RECEIPTS,
    MESH_SCRIPT_OFFER,
    MESH_SCRIPT_PART,
    MESH_SCRIPT_REPLY,
};

struct mesh_message {
    enum mesh_kind kind;
    union {
        struct mesh_status status;
        struct mesh_order order;
        struct mesh_measurement measurement;
        struct mesh_failure failure;
        struct mesh_beacon beacon;
        struct mesh_fragment piece;
        struct mesh_zones_part zones;
        struct mesh_backfill_request backfill_request;
        struct mesh_last_known last_known;
        struct mesh_auction_part auction;
        struct mesh_result_piece result_piece;
        struct mesh_batch_receipts batch_receipts;
        struct mesh_script_offer script_offer;
        struct mesh_script_part script_part;
        struct mesh_script_reply script_reply;
    };
    /* The sender and the timestamp are 0 in a message from an original-schema vehicle. */
    uint32_t sender_id;
    int64_t stamp_ms;
};

/* Returns the length of the datagram, which leaves space for an authentication tag. */
size_t mesh_encode(const struct mesh_message *message, uint8_t datagram[MESH_MAX_DATAGRAM]);

/* Returns false unless the datagram is a complete message with every value in range. */
bool mesh_decode(const uint8_t *datagram, size_t length, struct mesh_message *message);

/* Whether the status says where the vehicle is, and not merely where it was last thought to be. */
bool mesh_status_is_located(const struct mesh_status *status);

/* Returns "WAITING", and so on, as the HTTP API spells the modes. */
const char *vehicle_mode_name(enum vehicle_mode mode);

/* Returns "measure", and so on, which is the name of the usual script for such an order. */
const char *order_kind_name(enum order_kind kind);

/* The name of the protocol that flies the order. It may point into the order. */
const char *order_script_name(const struct mesh_order *order);
