/* What ground and vehicles say to each other, checked and typed. The wire form is mesh.proto. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/mesh/swarm.h"

enum {
    MESH_GROUND_ID = 200,
    MESH_MAX_DATAGRAM = 768,
    MESH_MAX_PIECE = 384,
    MESH_MAX_ROUTE = 6,
    MESH_MAX_RECEIPTS = 8,
    MESH_MAX_BACKFILL = 4,
    MESH_ZONES_PART = 40, /* fits the smallest slot, after a beacon */
    MESH_MAX_ZONES_BYTES = 1024,
};

enum vehicle_mode { MODE_WAITING, MODE_ONROUTE, MODE_MEASURING, MODE_RETURNING, MODE_MANUAL };

enum hindrance {
    HINDRANCE_NONE,
    HINDRANCE_AUTOPILOT,
    HINDRANCE_FAILSAFES,
    HINDRANCE_PREFLIGHT_CHECK,
    HINDRANCE_DUPLICATE_ID,
};

struct mesh_position {
    struct geo_point point;
    double height_m;
    double altitude_m;
};

enum intent_state {
    INTENT_NONE,    /* parked */
    INTENT_HOLDING, /* at rest in the air, or coming to rest at its target */
    INTENT_GOING,
    INTENT_UNCONTROLLED, /* flown by its autopilot or a pilot, or not yet at rest after a restart */
    INTENT_STATE_COUNT
};

/* What a vehicle tells its neighbours of where it may go. */
struct mesh_intent {
    enum intent_state state;
    struct geo_point target;
    struct geo_point pad;
    double target_height_m;
    double return_height_m;
};

/* A status as history keeps it, in whole numbers. Whether it comes live, late or from a black box,
 * the same of these gives the same sample. */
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

struct mesh_backfill_request {
    uint32_t vehicle_id;
    int64_t after_ms;
    int64_t before_ms;
};

struct mesh_backfill {
    int64_t after_ms; /* as in the request that it answers; 0 for no recap */
    struct mesh_sample samples[MESH_MAX_BACKFILL];
    size_t count;
};

struct mesh_teleop {
    uint32_t address; /* IPv4, in the host's order */
    uint16_t port;    /* 0 if it is not said */
    bool is_keyless;
};

struct mesh_status {
    uint32_t vehicle_id;
    int64_t time_ms; /* the message's stamp */
    uint32_t boot_id;
    uint32_t order_id; /* the latest accepted; 0 before the first */
    enum vehicle_mode mode;
    bool landed;              /* on the ground and disarmed */
    bool ready;               /* its autopilot answers and it can fly an order */
    enum hindrance hindrance; /* if it is not ready */
    bool
        is_overridden; /* a pilot or a failsafe has it, and it takes no order until it has landed */
    bool still;        /* at rest, and nothing that it has been told will move it */
    struct mesh_position position; /* latitude and longitude 0 without a fix */
    double roll_rad, pitch_rad, yaw_rad;
    double north_m_s, east_m_s, down_m_s;
    double battery_pct; /* NAN when unknown */
    uint32_t scripts_hash;
    uint32_t zones_hash;  /* of those that it holds */
    bool is_fenced;       /* its autopilot holds them too, and will keep to them */
    bool was_driven;      /* by hand, since its last order, so that it needs another */
    bool has_ground_time; /* by the ground itself, of late */
    struct mesh_intent intent;
    struct mesh_traffic traffic;
    struct mesh_bids bids;
    struct mesh_teleop teleop;
    struct mesh_backfill backfill;
};

/* The last is never sent: a vehicle gives it to itself. */
enum order_kind { ORDER_MEASURE, ORDER_LAND, ORDER_WAIT, ORDER_SWARM, ORDER_MANUAL };
enum { ORDER_KIND_COUNT = ORDER_MANUAL + 1 };

struct mesh_waypoint {
    struct geo_point point;
    double height_m;
};

/* Repeated until a status carries its id. A vehicle obeys only an id above its latest. */
struct mesh_order {
    uint32_t vehicle_id;
    uint32_t order_id;
    uint32_t boot_id; /* so that no order from before a restart can be replayed */
    enum order_kind kind;
    /* Ends over the point or the pad, at the height to fly. Empty to wait, and for a swarm. */
    struct mesh_waypoint route[MESH_MAX_ROUTE];
    size_t route_length;
    int64_t mission_id;
    int64_t point_id;
    int64_t dwell_ms;
    uint32_t autonomy_s; /* these three are for a swarm */
    uint32_t endurance_s;
    bool is_only_vehicle; /* the ground has never heard another vehicle */
};

/* The two results that an order can have. Each is repeated until a beacon has its receipt. */
struct mesh_measurement {
    uint32_t vehicle_id;
    uint32_t order_id;
    int64_t mission_id; /* these two as in the order; 0 for one taken by hand */
    int64_t point_id;
    int64_t time_ms;
    struct mesh_position position;
    double value;
    char magnitude[20];
    char unit[12];
    uint32_t sample_count;
    double spread;   /* their standard deviation */
    double tilt_deg; /* the most that the vehicle leant meanwhile */
};

struct mesh_failure {
    uint32_t vehicle_id;
    uint32_t order_id;
    int64_t point_id; /* that it had chosen for itself; else 0 */
    char reason[96];
    bool overruled;  /* by a pilot or a failsafe, so the order itself may be sound */
    bool falls_back; /* to another script, which may well not fail */
};

struct mesh_receipt {
    uint32_t vehicle_id;
    uint32_t order_id;
};

struct mesh_beacon {
    uint64_t heard_vehicles; /* a bit for each id */
    uint64_t drivable_vehicles;
    struct mesh_receipt receipts[MESH_MAX_RECEIPTS];
    size_t receipt_count;
    uint32_t slot_count;
    uint32_t slot_ms;
    uint32_t heights_code;
    uint32_t zones_hash;
};

struct mesh_zones_part {
    uint32_t zones_hash;
    size_t index;
    size_t whole_length;
    size_t length;
    uint8_t bytes[MESH_ZONES_PART];
};

struct mesh_piece {
    uint32_t whole_id;
    size_t offset;
    size_t whole_length;
    size_t length;
    uint8_t bytes[MESH_MAX_PIECE];
};

enum mesh_kind {
    MESH_STATUS,
    MESH_ORDER,
    MESH_MEASUREMENT,
    MESH_FAILURE,
    MESH_BEACON,
    MESH_PIECE,
    MESH_ZONES,
    MESH_BACKFILL_REQUEST,
    MESH_LAST_KNOWN,
    MESH_AUCTION,
};

struct mesh_message {
    enum mesh_kind kind;
    union {
        struct mesh_status status;
        struct mesh_order order;
        struct mesh_measurement measurement;
        struct mesh_failure failure;
        struct mesh_beacon beacon;
        struct mesh_piece piece;
        struct mesh_zones_part zones;
        struct mesh_backfill_request backfill_request;
        struct mesh_last_known last_known;
        struct mesh_auction_part auction;
    };
    uint32_t sender_id; /* these two are 0 from a node that has only the original schema */
    int64_t stamp_ms;
};

/* Returns the length of the datagram, which has room left for a seal. */
size_t mesh_encode(const struct mesh_message *message, uint8_t datagram[MESH_MAX_DATAGRAM]);

/* False for anything but a whole message whose values are in range. */
bool mesh_decode(const uint8_t *datagram, size_t length, struct mesh_message *message);

/* "WAITING", and so on, as the HTTP API spells them. */
const char *vehicle_mode_name(enum vehicle_mode mode);

/* "measure", and so on, which is also the name of the order's protocol script. */
const char *order_kind_name(enum order_kind kind);
