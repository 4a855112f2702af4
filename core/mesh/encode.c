/* Encodes the structs of message.h as the protobuf messages of mesh.proto. */
#include <assert.h>
#include <math.h>

#include "core/config/fleet_defaults.h"
#include "core/mesh/sample.h"
#include "core/mesh/scripts/wire.h"
#include "core/mesh/swarm_wire.h"
#include "core/mesh/work_wire.h"

static int32_t scaled(double value, double wire_units)
{
    return (int32_t)lround(value * wire_units);
}

static size_t pack(OCONTSOLAR__MMessage *envelope, const struct mesh_message *message,
                   uint8_t *datagram)
{
    OCONTSOLAR__Header header = OCONTSOLAR__HEADER__INIT;
    OCONTSOLAR__MMessage headed = *envelope;

    header.messagetype = envelope->u_case;
    headed.messageheader = &header;
    headed.senderid = message->sender_id;
    headed.stampms = (uint64_t)message->stamp_ms;
    /* Every field of a mesh_message is bounded, and the largest message is far below this size. */
    assert(ocontsolar__m_message__get_packed_size(&headed) < MESH_MAX_DATAGRAM - 16);
    return ocontsolar__m_message__pack(&headed, datagram);
}

static size_t list_intent(const struct mesh_status *status,
                          int32_t numbers[INTENT_NUMBERS_WITH_SPACE])
{
    const struct mesh_intent *intent = &status->intent;
    const struct geo_point places[] = { intent->target, intent->pad };
    size_t count = 0;

    if (intent->state == INTENT_NONE) {
        return 0;
    }
    for (size_t i = 0; i < 2; i++) {
        struct geo_offset offset = geo_is_fix(places[i]) && geo_is_fix(status->position.point)
                                       ? geo_between(status->position.point, places[i])
                                       : (struct geo_offset){ 0 };
        numbers[count++] = scaled(offset.north_m, DM_PER_M);
        numbers[count++] = scaled(offset.east_m, DM_PER_M);
    }
    numbers[count++] = scaled(intent->target_height_m, 1);
    numbers[count++] = scaled(intent->return_height_m, 1);
    numbers[count++] = (int32_t)intent->state;
    if (intent->space_radius_m > 0) {
        struct geo_offset end = geo_between(intent->target, intent->space_end);
        numbers[count++] = scaled(end.north_m, 1);
        numbers[count++] = scaled(end.east_m, 1);
        numbers[count++] = scaled(intent->space_radius_m, 1);
        numbers[count++] = scaled(intent->space_top_m, 1);
    }
    return count;
}

static size_t list_backfill(const struct mesh_status *status, int64_t *numbers)
{
    const struct mesh_backfill *backfill = &status->backfill;
    struct mesh_sample before = sample_of_status(status);
    size_t count = 0;

    before.numbers[SAMPLE_TIME_MS] = backfill->after_ms;
    for (size_t i = 0; i < backfill->count; before = backfill->samples[i++]) {
        for (size_t k = 0; k < SAMPLE_NUMBER_COUNT; k++) {
            numbers[count++] = backfill->samples[i].numbers[k] - before.numbers[k];
        }
    }
    return count;
}

static OCONTSOLAR__Stops encode_stops(const struct mesh_stops *stops, int64_t age_ms)
{
    OCONTSOLAR__Stops wire = OCONTSOLAR__STOPS__INIT;

    wire.agems = age_ms;
    wire.hold = stops->vehicles[STOP_HOLD];
    wire.recall = stops->vehicles[STOP_RECALL];
    wire.land = stops->vehicles[STOP_LAND];
    return wire;
}

/* 0 stands for unknown, so a datum at sea level is sent as a decimetre above it. */
static int32_t encode_datum(const struct mesh_status *status)
{
    int32_t altitude_dm = scaled(status->datum_altitude_m, DM_PER_M);

    return status->has_datum ? altitude_dm + (altitude_dm == 0) : 0;
}

/* The result borrows the piece's bytes. */
static OCONTSOLAR__ResultPiece wire_result_piece(const struct mesh_result_piece *piece)
{
    OCONTSOLAR__ResultPiece wire = OCONTSOLAR__RESULT_PIECE__INIT;

    wire.batchid = piece->batch_id;
    wire.wholelength = (uint32_t)piece->whole_length;
    wire.firstblock = (uint32_t)piece->first_block;
    wire.content = (ProtobufCBinaryData){ piece->length, (uint8_t *)piece->bytes };
    return wire;
}

static size_t encode_status(const struct mesh_message *message, uint8_t *datagram)
{
    const struct mesh_status *status = &message->status;
    /* The original schema has no returning or manual mode, so those are ONROUTE with a flag. */
    static const OCONTSOLAR__VehicleStatus__VehicleMode modes[] = {
        [MODE_WAITING] = OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_WAITING,
        [MODE_ONROUTE] = OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_ONROUTE,
        [MODE_MEASURING] = OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_MEASURING,
        [MODE_RETURNING] = OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_ONROUTE,
        [MODE_MANUAL] = OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_ONROUTE,
    };
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__VehicleStatus wire = OCONTSOLAR__VEHICLE_STATUS__INIT;
    OCONTSOLAR__Recap backfill = OCONTSOLAR__RECAP__INIT;
    OCONTSOLAR__Stops stops =
        encode_stops(&status->stops, message->stamp_ms - status->stops.beacon_ms);
    OCONTSOLAR__ResultPiece result_piece = wire_result_piece(&status->result_piece);
    struct traffic_wire traffic;
    struct bids_wire bids;
    int32_t intent[INTENT_NUMBERS_WITH_SPACE];
    struct script_wire scripts;
    OCONTSOLAR__ScriptRequest terrain_request;
    int32_t descent[DESCENT_NUMBERS];
    int64_t past[MESH_MAX_BACKFILL * SAMPLE_NUMBER_COUNT];

    wire.vehicleid = status->vehicle_id;
    wire.latitude = status->position.point.latitude_deg;
    wire.longitude = status->position.point.longitude_deg;
    wire.altitude = status->position.height_m;
    wire.yaw = status->yaw_rad;
    wire.batteryperc = isnan(status->battery_pct) ? WIRE_UNKNOWN_BATTERY : status->battery_pct;
    wire.batterywarning = status->battery_warning;
    wire.mode = modes[status->mode];
    wire.bootid = status->boot_id;
    wire.hindrance = status->hindrance;
    wire.scriptshash = status->scripts_hash;
    wire.zoneshash = status->zones_hash;
    wire.terrainhash = status->terrain.hash;
    wire.liftm = status->terrain.lift_m;
    wire.terrainrequest = script_wire_encode_request(&status->terrain_request, &terrain_request);
    wire.orderid = status->order_id;
    wire.layerspacingm = status->landed ? status->layer_spacing_m : 0;
    wire.padheightdm = wire.layerspacingm ? scaled(status->pad_height_m, DM_PER_M) : 0;
    wire.datumaltitudedm = encode_datum(status);
    wire.isheld = status->is_held;
    wire.flags = (status->landed ? FLAG_LANDED : 0) | (status->ready ? FLAG_READY : 0) |
                 (status->mode == MODE_RETURNING ? FLAG_RETURNING : 0) |
                 (status->mode == MODE_MANUAL ? FLAG_MANUAL : 0) |
                 (status->is_overridden ? FLAG_OVERRIDDEN : 0) | (status->still ? FLAG_STILL : 0) |
                 (status->is_fenced ? FLAG_FENCED : 0) | (status->was_driven ? FLAG_DRIVEN : 0) |
                 (status->teleop.is_keyless ? FLAG_KEYLESS : 0) |
                 (status->has_lost_position ? FLAG_POSITION_LOST : 0) |
                 (status->has_ground_time ? FLAG_HAS_GROUND_TIME : 0);
    wire.flags |= status->hears_no_vehicle ? FLAG_HEARS_NO_VEHICLE : 0;
    wire.flags |= status->needs_upgrade ? 0 : FLAG_UPGRADED;
    wire.flags |= status->has_other_scripts ? FLAG_OTHER_SCRIPTS : 0;
    script_wire_encode_status(&status->scripts, &wire, &scripts);
    wire.sealevelaltitudecm = scaled(status->position.altitude_m, CM_PER_M);
    wire.rollmrad = scaled(status->roll_rad, MRAD_PER_RAD);
    wire.pitchmrad = scaled(status->pitch_rad, MRAD_PER_RAD);
    wire.northcms = scaled(status->north_m_s, CM_PER_M);
    wire.eastcms = scaled(status->east_m_s, CM_PER_M);
    wire.downcms = scaled(status->down_m_s, CM_PER_M);
    wire.intent = intent;
    wire.n_intent = list_intent(status, intent);
    wire.descent = descent;
    wire.n_descent = descent_encode(&status->descent, status->position.point, descent);
    wire.isaside = status->is_aside;
    wire.equipmenthash = status->equipment.hash;
    wire.equipmentoffset = (uint32_t)status->equipment.offset;
    wire.equipmenttext =
        (ProtobufCBinaryData){ status->equipment.length, (uint8_t *)status->equipment.bytes };
    wire.teleopaddress = status->teleop.address;
    wire.teleopport = status->teleop.port;
    wire.relayedstops = status->stops.beacon_ms ? &stops : NULL;
    wire.resultpiece = status->result_piece.length ? &result_piece : NULL;
    if (status->traffic.is_present) {
        wire.sharedtraffic = traffic_encode(&status->traffic, status->position.point, &traffic);
    }
    if (status->bids.auction_id) {
        wire.swarmbids = bids_encode(&status->bids, &bids);
    }
    if (status->backfill.after_ms) {
        backfill.afteragems = (uint32_t)(message->stamp_ms - status->backfill.after_ms);
        backfill.numbers = past;
        backfill.n_numbers = list_backfill(status, past);
        wire.paststatuses = &backfill;
    }

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_VEHICLE_STATUS;
    envelope.vehiclestatus = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_order(const struct mesh_message *message, uint8_t *datagram)
{
    const struct mesh_order *order = &message->order;
    static const OCONTSOLAR__VehicleMission__MissionType types[] = {
        [ORDER_MEASURE] = OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_MEASURE,
        [ORDER_LAND] = OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_LAND,
        [ORDER_WAIT] = OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_WAIT,
        [ORDER_SWARM] = OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_SWARM,
    };
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__VehicleMission wire = OCONTSOLAR__VEHICLE_MISSION__INIT;
    double latitudes[MESH_MAX_ROUTE];
    double longitudes[MESH_MAX_ROUTE];
    double heights[MESH_MAX_ROUTE];
    struct work_wire work;

    for (size_t i = 0; i < order->route_length; i++) {
        latitudes[i] = order->route[i].point.latitude_deg;
        longitudes[i] = order->route[i].point.longitude_deg;
        heights[i] = order->route[i].height_m;
    }
    wire.vehicleid = order->vehicle_id;
    wire.type = types[order->kind];
    wire.n_latitude = wire.n_longitude = wire.n_altitude = order->route_length;
    wire.latitude = latitudes;
    wire.longitude = longitudes;
    wire.altitude = heights;
    wire.orderid = order->order_id;
    wire.bootid = order->boot_id;
    wire.missionid = (uint64_t)order->mission_id;
    wire.pointid = (uint64_t)order->point_id;
    wire.dwellms = (uint32_t)order->dwell_ms;
    wire.autonomys = order->autonomy_s;
    wire.endurances = order->endurance_s;
    wire.issole = order->is_only_vehicle;
    if (geo_is_fix(order->pad_aim)) {
        wire.padaimlatitudee7 = (int32_t)lround(order->pad_aim.latitude_deg * E7_PER_DEGREE);
        wire.padaimlongitudee7 = (int32_t)lround(order->pad_aim.longitude_deg * E7_PER_DEGREE);
    }
    work_encode(order, &wire, &work);

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_VEHICLE_MISSION;
    envelope.vehiclemission = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_measurement(const struct mesh_message *message, uint8_t *datagram)
{
    struct mesh_measurement measurement = message->measurement;
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__Measure wire = OCONTSOLAR__MEASURE__INIT;

    wire.vehicleid = measurement.vehicle_id;
    wire.measure_data = measurement.value;
    wire.orderid = measurement.order_id;
    wire.missionid = (uint64_t)measurement.mission_id;
    wire.pointid = (uint64_t)measurement.point_id;
    wire.timems = (uint64_t)measurement.time_ms;
    wire.latitudee7 = scaled(measurement.position.point.latitude_deg, E7_PER_DEGREE);
    wire.longitudee7 = scaled(measurement.position.point.longitude_deg, E7_PER_DEGREE);
    wire.heightcm = scaled(measurement.position.height_m, CM_PER_M);
    wire.sealevelaltitudecm = scaled(measurement.position.altitude_m, CM_PER_M);
    wire.magnitude = measurement.magnitude;
    wire.unit = measurement.unit;
    wire.samplecount = measurement.sample_count;
    wire.spread = measurement.spread;
    wire.tiltcentidegrees = (uint32_t)scaled(measurement.tilt_deg, CENTI);

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_MEASURE_DATA;
    envelope.measuredata = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_failure(const struct mesh_message *message, uint8_t *datagram)
{
    struct mesh_failure failure = message->failure;
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__OrderFailure wire = OCONTSOLAR__ORDER_FAILURE__INIT;

    wire.vehicleid = failure.vehicle_id;
    wire.orderid = failure.order_id;
    wire.reason = failure.reason;
    wire.overruled = failure.overruled;
    wire.fallsback = failure.falls_back;
    wire.pointid = (uint64_t)failure.point_id;
    wire.measuredmissionid = (uint64_t)failure.measured_mission_id;

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_ORDER_FAILURE;
    envelope.orderfailure = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_result_piece(const struct mesh_message *message, uint8_t *datagram)
{
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__ResultPiece wire = wire_result_piece(&message->result_piece);

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_RESULT_PIECE;
    envelope.resultpiece = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_batch_receipts(const struct mesh_message *message, uint8_t *datagram)
{
    const struct mesh_batch_receipts *receipts = &message->batch_receipts;
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__BatchReceipts wire = OCONTSOLAR__BATCH_RECEIPTS__INIT;
    OCONTSOLAR__BatchReceipts__Receipt items[MESH_MAX_BATCH_RECEIPTS];
    OCONTSOLAR__BatchReceipts__Receipt *list[MESH_MAX_BATCH_RECEIPTS];

    for (size_t i = 0; i < receipts->count; i++) {
        ocontsolar__batch_receipts__receipt__init(&items[i]);
        items[i].vehicleid = receipts->list[i].vehicle_id;
        items[i].batchid = receipts->list[i].batch_id;
        items[i].missingblocks = receipts->list[i].missing_blocks;
        list[i] = &items[i];
    }
    wire.n_receipts = receipts->count;
    wire.receipts = list;

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_BATCH_RECEIPTS;
    envelope.batchreceipts = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_beacon(const struct mesh_message *message, uint8_t *datagram)
{
    const struct mesh_beacon *beacon = &message->beacon;
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__GroundBeacon wire = OCONTSOLAR__GROUND_BEACON__INIT;
    OCONTSOLAR__GroundBeacon__Receipt receipts[MESH_MAX_RECEIPTS];
    OCONTSOLAR__GroundBeacon__Receipt *receipt_list[MESH_MAX_RECEIPTS];
    OCONTSOLAR__Stops stops = encode_stops(&beacon->stops, 0);
    int32_t low_dm = scaled(beacon->datum_band.low_m, DM_PER_M);
    int32_t band[DATUM_BAND_NUMBERS] = { low_dm,
                                         scaled(beacon->datum_band.high_m, DM_PER_M) - low_dm,
                                         (int32_t)beacon->datum_band.vote_count };

    for (size_t i = 0; i < beacon->receipt_count; i++) {
        ocontsolar__ground_beacon__receipt__init(&receipts[i]);
        receipts[i].vehicleid = beacon->receipts[i].vehicle_id;
        receipts[i].orderid = beacon->receipts[i].order_id;
        receipt_list[i] = &receipts[i];
    }
    wire.heardvehicles = beacon->heard_vehicles;
    wire.drivablevehicles = beacon->drivable_vehicles;
    wire.airbornevehicles = beacon->airborne_vehicles;
    wire.equipmentwanted = beacon->equipment_wanted;
    wire.badradiovehicles = beacon->bad_radio_vehicles;
    wire.lateradiovehicles = beacon->late_radio_vehicles;
    wire.haspairs = beacon->has_pairs;
    wire.heldvehicles = beacon->held_vehicles;
    wire.pendingstops = stops_are_empty(&beacon->stops) ? NULL : &stops;
    wire.n_receipts = beacon->receipt_count;
    wire.receipts = receipt_list;
    wire.slotcount = beacon->slot_count;
    wire.slotms = beacon->slot_ms;
    wire.layerspacingm = beacon->layer_spacing_m;
    wire.datumband = band;
    wire.n_datumband = beacon->datum_band.vote_count ? DATUM_BAND_NUMBERS : 0;
    wire.endurances = beacon->endurance_s == FLEET_ENDURANCE_S ? 0 : beacon->endurance_s;
    wire.heightscode = beacon->heights_code;
    wire.zoneshash = beacon->zones_hash;
    wire.terrainhash = beacon->terrain.hash;
    wire.liftm = beacon->terrain.lift_m;

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_GROUND_BEACON;
    envelope.groundbeacon = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_piece(const struct mesh_message *message, uint8_t *datagram)
{
    struct mesh_fragment piece = message->piece;
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__Piece wire = OCONTSOLAR__PIECE__INIT;

    wire.wholeid = piece.whole_id;
    wire.offset = (uint32_t)piece.offset;
    wire.wholelength = (uint32_t)piece.whole_length;
    wire.content = (ProtobufCBinaryData){ piece.length, piece.bytes };

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_MESSAGE_PIECE;
    envelope.messagepiece = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_zones(const struct mesh_message *message, uint8_t *datagram)
{
    struct mesh_zones_part part = message->zones;
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__ZonesPart wire = OCONTSOLAR__ZONES_PART__INIT;

    wire.zoneshash = part.zones_hash;
    wire.index = (uint32_t)part.index;
    wire.wholelength = (uint32_t)part.whole_length;
    wire.content = (ProtobufCBinaryData){ part.length, part.bytes };

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_ZONES_PART;
    envelope.zonespart = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_backfill_request(const struct mesh_message *message, uint8_t *datagram)
{
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__RecapRequest wire = OCONTSOLAR__RECAP_REQUEST__INIT;

    wire.vehicleid = message->backfill_request.vehicle_id;
    wire.afterms = (uint64_t)message->backfill_request.after_ms;
    wire.beforems = (uint64_t)message->backfill_request.before_ms;

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_RECAP_REQUEST;
    envelope.recaprequest = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_last_known(const struct mesh_message *message, uint8_t *datagram)
{
    const struct mesh_last_known *last_known = &message->last_known;
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    OCONTSOLAR__Absence wire = OCONTSOLAR__ABSENCE__INIT;
    struct traffic_wire traffic;

    wire.vehicleid = last_known->vehicle_id;
    wire.isguess = last_known->is_guess;
    wire.silentms = (uint32_t)last_known->silent_ms;
    wire.latitudee7 = scaled(last_known->place.latitude_deg, E7_PER_DEGREE);
    wire.longitudee7 = scaled(last_known->place.longitude_deg, E7_PER_DEGREE);
    wire.lasttraffic = traffic_encode(&last_known->traffic, last_known->place, &traffic);

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_VEHICLE_ABSENCE;
    envelope.vehicleabsence = &wire;
    return pack(&envelope, message, datagram);
}

static size_t encode_auction(const struct mesh_message *message, uint8_t *datagram)
{
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    struct auction_wire auction;

    envelope.u_case = OCONTSOLAR__M_MESSAGE__U_CALL_PART;
    envelope.callpart = auction_encode(&message->auction, &auction);
    return pack(&envelope, message, datagram);
}

static size_t encode_scripts(const struct mesh_message *message, uint8_t *datagram)
{
    OCONTSOLAR__MMessage envelope = OCONTSOLAR__M_MESSAGE__INIT;
    struct script_wire storage;

    if (message->kind == MESH_SCRIPT_OFFER) {
        envelope.u_case = OCONTSOLAR__M_MESSAGE__U_SCRIPT_OFFER;
        envelope.scriptoffer = script_wire_encode_offer(&message->script_offer, &storage);
    } else if (message->kind == MESH_SCRIPT_PART) {
        envelope.u_case = OCONTSOLAR__M_MESSAGE__U_SCRIPT_PART;
        envelope.scriptpart = script_wire_encode_part(&message->script_part, &storage);
    } else {
        envelope.u_case = OCONTSOLAR__M_MESSAGE__U_SCRIPT_REPLY;
        envelope.scriptreply = script_wire_encode_reply(&message->script_reply, &storage);
    }
    return pack(&envelope, message, datagram);
}

size_t mesh_encode(const struct mesh_message *message, uint8_t datagram[MESH_MAX_DATAGRAM])
{
    switch (message->kind) {
    case MESH_STATUS:
        return encode_status(message, datagram);
    case MESH_ORDER:
        return encode_order(message, datagram);
    case MESH_MEASUREMENT:
        return encode_measurement(message, datagram);
    case MESH_FAILURE:
        return encode_failure(message, datagram);
    case MESH_RESULT_PIECE:
        return encode_result_piece(message, datagram);
    case MESH_BATCH_RECEIPTS:
        return encode_batch_receipts(message, datagram);
    case MESH_BEACON:
        return encode_beacon(message, datagram);
    case MESH_FRAGMENT:
        return encode_piece(message, datagram);
    case MESH_ZONES:
        return encode_zones(message, datagram);
    case MESH_BACKFILL_REQUEST:
        return encode_backfill_request(message, datagram);
    case MESH_LAST_KNOWN:
        return encode_last_known(message, datagram);
    case MESH_AUCTION:
        return encode_auction(message, datagram);
    case MESH_SCRIPT_OFFER:
    case MESH_SCRIPT_PART:
    case MESH_SCRIPT_REPLY:
        return encode_scripts(message, datagram);
    }
    return 0;
}
