/* Decodes the protobuf messages of mesh.proto into the structs of message.h, checking each
 * value. */
#include <math.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/config/fleet_defaults.h"
#include "core/mesh/sample.h"
#include "core/mesh/scripts/wire.h"
#include "core/mesh/swarm_wire.h"
#include "core/mesh/work_wire.h"

static const double MAX_HEIGHT_M = 100000;
static const double MAX_REACH_M = 100000;
static const int64_t MAX_CLOCK_ERROR_MS = 10000;

/* Ids and times are limited to ID_MAX, because they end up in JSON and in signed arithmetic. */
static bool read_id_or_time(uint64_t wire, int64_t *value)
{
    *value = (int64_t)wire;
    return wire <= ID_MAX;
}

static uint32_t decode_spacing(uint32_t wire)
{
    return wire ? wire : FLEET_NARROWEST_SPACING_M;
}

static bool is_lift(int32_t lift_m)
{
    return lift_m >= -FLEET_GREATEST_LIFT_M && lift_m <= FLEET_GREATEST_LIFT_M;
}

static bool decode_mode(const OCONTSOLAR__VehicleStatus *wire, enum vehicle_mode *mode)
{
    switch (wire->mode) {
    case OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_WAITING:
        *mode = MODE_WAITING;
        return true;
    case OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_ONROUTE:
        *mode = wire->flags & FLAG_RETURNING ? MODE_RETURNING : MODE_ONROUTE;
        *mode = wire->flags & FLAG_MANUAL ? MODE_MANUAL : *mode;
        return true;
    case OCONTSOLAR__VEHICLE_STATUS__VEHICLE_MODE__MODE_MEASURING:
        *mode = MODE_MEASURING;
        return true;
    default:
        return false;
    }
}

/* An intent that we cannot understand, perhaps from a later version, counts as no intent. */
static struct mesh_intent decode_intent(const OCONTSOLAR__VehicleStatus *wire,
                                        struct geo_point here)
{
    const int32_t *numbers = wire->intent;

    if (wire->n_intent < INTENT_NUMBERS || numbers[6] < 0 || numbers[6] >= INTENT_STATE_COUNT) {
        return (struct mesh_intent){ .state = INTENT_NONE };
    }
    for (size_t i = 0; i < wire->n_intent && i < INTENT_NUMBERS_WITH_SPACE; i++) {
        if (fabs((double)numbers[i]) > MAX_REACH_M * DM_PER_M) {
            return (struct mesh_intent){ .state = INTENT_NONE };
        }
    }
    struct mesh_intent intent = {
        .target =
            geo_moved(here, (struct geo_offset){ numbers[0] / DM_PER_M, numbers[1] / DM_PER_M }),
        .pad = geo_moved(here, (struct geo_offset){ numbers[2] / DM_PER_M, numbers[3] / DM_PER_M }),
        .target_height_m = numbers[4],
        .return_height_m = numbers[5],
        .state = (enum intent_state)numbers[6],
    };
    if (wire->n_intent >= INTENT_NUMBERS_WITH_SPACE && numbers[9] > 0) {
        intent.space_end = geo_moved(intent.target, (struct geo_offset){ numbers[7], numbers[8] });
        intent.space_radius_m = numbers[9];
        intent.space_top_m = numbers[10];
    }
    return intent;
}

static bool decode_backfill(const OCONTSOLAR__Recap *wire, struct mesh_status *status)
{
    struct mesh_backfill *backfill = &status->backfill;
    struct mesh_sample sample = sample_of_status(status);
    struct mesh_status past;

    backfill->after_ms = sample.numbers[SAMPLE_TIME_MS] = status->time_ms - wire->afteragems;
    backfill->count = wire->n_numbers / SAMPLE_NUMBER_COUNT;
    for (size_t i = 0; i < backfill->count && i < MESH_MAX_BACKFILL; i++) {
        for (size_t k = 0; k < SAMPLE_NUMBER_COUNT; k++) {
            int64_t difference = wire->numbers[i * SAMPLE_NUMBER_COUNT + k];
            if (difference < -(int64_t)UINT32_MAX || difference > UINT32_MAX) {
                return false;
            }
            sample.numbers[k] += difference;
        }
        backfill->samples[i] = sample;
        if (!sample_to_status(&sample, &past)) {
            return false;
        }
    }
    return backfill->count <= MESH_MAX_BACKFILL;
}

static bool decode_stops(const OCONTSOLAR__Stops *wire, int64_t stamp_ms, struct mesh_stops *stops)
{
    if (wire->agems < -MAX_CLOCK_ERROR_MS || wire->agems > stamp_ms) {
        return false;
    }
    *stops = (struct mesh_stops){
        stamp_ms - wire->agems,
        { [STOP_HOLD] = wire->hold, [STOP_RECALL] = wire->recall, [STOP_LAND] = wire->land },
    };
    return true;
}

static bool decode_result_piece(const OCONTSOLAR__ResultPiece *wire,
                                struct mesh_result_piece *piece)
{
    uint64_t end = (uint64_t)wire->firstblock * MESH_BATCH_BLOCK + wire->content.len;

    if (wire->content.len == 0 || wire->content.len > MESH_MAX_RESULT_PIECE ||
        wire->wholelength > MESH_MAX_BATCH || end > wire->wholelength ||
        (end < wire->wholelength && end % MESH_BATCH_BLOCK != 0)) {
        return false;
    }
    *piece = (struct mesh_result_piece){ wire->batchid, wire->wholelength, wire->firstblock,
                                         .length = wire->content.len };
    memcpy(piece->bytes, wire->content.data, piece->length);
    return true;
}

static bool decode_equipment(const OCONTSOLAR__VehicleStatus *wire, struct equipment_part *part)
{
    *part = (struct equipment_part){ wire->equipmenthash, wire->equipmentoffset,
                                     .length = wire->equipmenttext.len };
    if (part->length > sizeof part->bytes || part->offset >= EQUIPMENT_REPORT_BYTES) {
        return false;
    }
    if (part->length > 0) {
        memcpy(part->bytes, wire->equipmenttext.data, part->length);
    }
    return true;
}

static bool decode_status(const OCONTSOLAR__VehicleStatus *wire, int64_t stamp_ms,
                          struct mesh_status *status)
{
    bool battery_known = wire->batteryperc >= 0 && wire->batteryperc <= 100;

    *status = (struct mesh_status){
        .vehicle_id = wire->vehicleid,
        .time_ms = stamp_ms,
        .layer_spacing_m = decode_spacing(wire->layerspacingm),
        .has_pad_height = wire->layerspacingm != 0,
        .pad_height_m = wire->padheightdm / DM_PER_M,
        .has_datum = wire->datumaltitudedm != 0,
        .datum_altitude_m = wire->datumaltitudedm / DM_PER_M,
        .is_held = wire->isheld,
        .is_aside = wire->isaside,
        .was_driven = wire->flags & FLAG_DRIVEN,
        .has_ground_time = wire->flags & FLAG_HAS_GROUND_TIME,
        .teleop = { wire->teleopaddress, (uint16_t)wire->teleopport, wire->flags & FLAG_KEYLESS },
        .order_id = wire->orderid,
        .boot_id = wire->bootid,
        .scripts_hash = wire->scriptshash,
        .has_other_scripts = wire->flags & FLAG_OTHER_SCRIPTS,
        .needs_upgrade = wire->bootid && !(wire->flags & FLAG_UPGRADED),
        .zones_hash = wire->zoneshash,
        .terrain = { wire->terrainhash, wire->liftm },
        .terrain_request = script_wire_decode_request(wire->terrainrequest),
        .hears_no_vehicle = wire->flags & FLAG_HEARS_NO_VEHICLE,
        .is_fenced = wire->flags & FLAG_FENCED,
        .hindrance = wire->hindrance < HINDRANCE_COUNT ? wire->hindrance : HINDRANCE_NONE,
        .has_lost_position = wire->flags & FLAG_POSITION_LOST,
        .is_overridden = wire->flags & FLAG_OVERRIDDEN,
        .still = wire->flags & FLAG_STILL,
        .landed = wire->flags & FLAG_LANDED,
        .ready = wire->flags & FLAG_READY,
        .position.point = { wire->latitude, wire->longitude },
        .position.height_m = wire->altitude,
        .position.altitude_m = wire->sealevelaltitudecm / CM_PER_M,
        .roll_rad = wire->rollmrad / MRAD_PER_RAD,
        .pitch_rad = wire->pitchmrad / MRAD_PER_RAD,
        .yaw_rad = wire->yaw,
        .north_m_s = wire->northcms / CM_PER_M,
        .east_m_s = wire->eastcms / CM_PER_M,
        .down_m_s = wire->downcms / CM_PER_M,
        .battery_pct = battery_known ? wire->batteryperc : NAN,
        .battery_warning = wire->batterywarning < BATTERY_WARNING_COUNT ? wire->batterywarning
                                                                        : BATTERY_WARNING_NONE,
    };
    bool ok = decode_mode(wire, &status->mode) && geo_is_valid(status->position.point) &&
              fabs(wire->altitude) < MAX_HEIGHT_M && fabs(wire->yaw) <= 360 && is_lift(wire->liftm);
    if (ok) {
        status->intent = decode_intent(wire, status->position.point);
    }
    return ok && script_wire_decode_status(wire, &status->scripts) &&
           (!wire->sharedtraffic ||
            traffic_decode(wire->sharedtraffic, status->position.point, &status->traffic)) &&
           descent_decode(wire->descent, wire->n_descent, status->position.point,
                          &status->descent) &&
           decode_equipment(wire, &status->equipment) &&
           (!wire->relayedstops || decode_stops(wire->relayedstops, stamp_ms, &status->stops)) &&
           (!wire->resultpiece || decode_result_piece(wire->resultpiece, &status->result_piece)) &&
           (!wire->swarmbids || bids_decode(wire->swarmbids, &status->bids)) &&
           (!wire->paststatuses || decode_backfill(wire->paststatuses, status));
}

static bool decode_order_kind(const OCONTSOLAR__VehicleMission *wire, enum order_kind *kind)
{
    switch (wire->type) {
    case OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_MEASURE:
        *kind = ORDER_MEASURE;
        return true;
    case OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_LAND:
        *kind = ORDER_LAND;
        return true;
    case OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_WAIT:
        *kind = ORDER_WAIT;
        return true;
    case OCONTSOLAR__VEHICLE_MISSION__MISSION_TYPE__TYPE_SWARM:
        *kind = ORDER_SWARM;
        return true;
    default:
        return false;
    }
}

static bool decode_route(const OCONTSOLAR__VehicleMission *wire, struct mesh_order *order)
{
    size_t length = wire->n_latitude;

    if (length > MESH_MAX_ROUTE || wire->n_longitude != length || wire->n_altitude != length) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        order->route[i].point = (struct geo_point){ wire->latitude[i], wire->longitude[i] };
        order->route[i].height_m = wire->altitude[i];
        if (!geo_is_valid(order->route[i].point) || !isfinite(wire->altitude[i])) {
            return false;
        }
    }
    order->route_length = length;
    return length > 0 || order->kind == ORDER_WAIT || order->kind == ORDER_SWARM;
}

static bool decode_order(const OCONTSOLAR__VehicleMission *wire, struct mesh_order *order)
{
    *order = (struct mesh_order){
        .vehicle_id = wire->vehicleid,
        .order_id = wire->orderid,
        .boot_id = wire->bootid,
        .dwell_ms = wire->dwellms,
        .autonomy_s = wire->autonomys,
        .endurance_s = wire->endurances,
        .is_only_vehicle = wire->issole,
        .pad_aim = { wire->padaimlatitudee7 / E7_PER_DEGREE,
                     wire->padaimlongitudee7 / E7_PER_DEGREE },
    };
    return geo_is_valid(order->pad_aim) && decode_order_kind(wire, &order->kind) &&
           decode_route(wire, order) && work_decode(wire, order) &&
           read_id_or_time(wire->missionid, &order->mission_id) &&
           read_id_or_time(wire->pointid, &order->point_id);
}

static bool decode_measurement(const OCONTSOLAR__Measure *wire,
                               struct mesh_measurement *measurement)
{
    *measurement = (struct mesh_measurement){
        .vehicle_id = wire->vehicleid,
        .order_id = wire->orderid,
        .position.point = { wire->latitudee7 / E7_PER_DEGREE, wire->longitudee7 / E7_PER_DEGREE },
        .position.height_m = wire->heightcm / CM_PER_M,
        .position.altitude_m = wire->sealevelaltitudecm / CM_PER_M,
        .value = wire->measure_data,
        .sample_count = wire->samplecount,
        .spread = wire->spread,
        .tilt_deg = wire->tiltcentidegrees / CENTI,
    };
    text_copy(measurement->magnitude, sizeof measurement->magnitude, wire->magnitude);
    text_copy(measurement->unit, sizeof measurement->unit, wire->unit);
    return read_id_or_time(wire->missionid, &measurement->mission_id) &&
           read_id_or_time(wire->pointid, &measurement->point_id) &&
           read_id_or_time(wire->timems, &measurement->time_ms) &&
           geo_is_valid(measurement->position.point) && isfinite(measurement->value) &&
           isfinite(measurement->spread);
}

static bool decode_failure(const OCONTSOLAR__OrderFailure *wire, struct mesh_failure *failure)
{
    *failure = (struct mesh_failure){ .vehicle_id = wire->vehicleid,
                                      .order_id = wire->orderid,
                                      .overruled = wire->overruled,
                                      .falls_back = wire->fallsback };
    text_copy(failure->reason, sizeof failure->reason, wire->reason);
    return read_id_or_time(wire->pointid, &failure->point_id) &&
           read_id_or_time(wire->measuredmissionid, &failure->measured_mission_id);
}

static bool decode_batch_receipts(const OCONTSOLAR__BatchReceipts *wire,
                                  struct mesh_batch_receipts *receipts)
{
    if (wire->n_receipts > MESH_MAX_BATCH_RECEIPTS) {
        return false;
    }
    for (receipts->count = 0; receipts->count < wire->n_receipts; receipts->count++) {
        const OCONTSOLAR__BatchReceipts__Receipt *item = wire->receipts[receipts->count];
        receipts->list[receipts->count] =
            (struct mesh_batch_receipt){ item->vehicleid, item->batchid, item->missingblocks };
    }
    return true;
}

static struct datum_band decode_datum_band(const OCONTSOLAR__GroundBeacon *wire)
{
    const int32_t *numbers = wire->datumband;

    if (wire->n_datumband < DATUM_BAND_NUMBERS || numbers[1] < 0 || numbers[2] < 0) {
        return (struct datum_band){ 0 };
    }
    return (struct datum_band){ (size_t)numbers[2], numbers[0] / DM_PER_M,
                                ((double)numbers[0] + numbers[1]) / DM_PER_M, false };
}

static bool decode_beacon(const OCONTSOLAR__GroundBeacon *wire, int64_t stamp_ms,
                          struct mesh_beacon *beacon)
{
    if (wire->n_receipts > MESH_MAX_RECEIPTS || !is_lift(wire->liftm)) {
        return false;
    }
    *beacon = (struct mesh_beacon){ .heard_vehicles = wire->heardvehicles,
                                    .drivable_vehicles = wire->drivablevehicles,
                                    .held_vehicles = wire->heldvehicles,
                                    .airborne_vehicles = wire->airbornevehicles,
                                    .equipment_wanted = wire->equipmentwanted,
                                    .bad_radio_vehicles = wire->badradiovehicles,
                                    .late_radio_vehicles = wire->lateradiovehicles,
                                    .has_pairs = wire->haspairs,
                                    .receipt_count = wire->n_receipts,
                                    .slot_count = wire->slotcount,
                                    .slot_ms = wire->slotms,
                                    .heights_code = wire->heightscode,
                                    .datum_band = decode_datum_band(wire),
                                    .endurance_s =
                                        wire->endurances ? wire->endurances : FLEET_ENDURANCE_S,
                                    .layer_spacing_m = decode_spacing(wire->layerspacingm),
                                    .zones_hash = wire->zoneshash,
                                    .terrain = { wire->terrainhash, wire->liftm } };
    for (size_t i = 0; i < wire->n_receipts; i++) {
        beacon->receipts[i].vehicle_id = wire->receipts[i]->vehicleid;
        beacon->receipts[i].order_id = wire->receipts[i]->orderid;
    }
    beacon->stops.beacon_ms = stamp_ms;
    return !wire->pendingstops || decode_stops(wire->pendingstops, stamp_ms, &beacon->stops);
}

static bool decode_piece(const OCONTSOLAR__Piece *wire, struct mesh_fragment *piece)
{
    if (wire->content.len == 0 || wire->content.len > MESH_MAX_FRAGMENT ||
        wire->wholelength > MESH_MAX_DATAGRAM) {
        return false;
    }
    *piece = (struct mesh_fragment){ wire->wholeid, wire->offset, wire->wholelength,
                                     .length = wire->content.len };
    memcpy(piece->bytes, wire->content.data, piece->length);
    return true;
}

static bool decode_zones(const OCONTSOLAR__ZonesPart *wire, struct mesh_zones_part *part)
{
    *part = (struct mesh_zones_part){ wire->zoneshash, wire->index, wire->wholelength,
                                      .length = wire->content.len };
    if (part->length > MESH_ZONES_PART || part->whole_length > MESH_MAX_ZONES_BYTES ||
        (uint64_t)part->index * MESH_ZONES_PART + part->length > part->whole_length) {
        return false;
    }
    if (part->length > 0) {
        memcpy(part->bytes, wire->content.data, part->length);
    }
    return true;
}

static bool decode_backfill_request(const OCONTSOLAR__RecapRequest *wire,
                                    struct mesh_backfill_request *request)
{
    request->vehicle_id = wire->vehicleid;
    return read_id_or_time(wire->afterms, &request->after_ms) &&
           read_id_or_time(wire->beforems, &request->before_ms);
}

static bool decode_last_known(const OCONTSOLAR__Absence *wire, struct mesh_last_known *last_known)
{
    *last_known = (struct mesh_last_known){ wire->vehicleid, wire->silentms,
                                            .place = { wire->latitudee7 / E7_PER_DEGREE,
                                                       wire->longitudee7 / E7_PER_DEGREE },
                                            .is_guess = wire->isguess };
    return geo_is_valid(last_known->place) && wire->lasttraffic &&
           traffic_decode(wire->lasttraffic, last_known->place, &last_known->traffic);
}

static bool decode_envelope(const OCONTSOLAR__MMessage *envelope, struct mesh_message *message)
{
    switch (envelope->u_case) {
    case OCONTSOLAR__M_MESSAGE__U_VEHICLE_STATUS:
        message->kind = MESH_STATUS;
        return decode_status(envelope->vehiclestatus, message->stamp_ms, &message->status);
    case OCONTSOLAR__M_MESSAGE__U_VEHICLE_MISSION:
        message->kind = MESH_ORDER;
        return decode_order(envelope->vehiclemission, &message->order);
    case OCONTSOLAR__M_MESSAGE__U_MEASURE_DATA:
        message->kind = MESH_MEASUREMENT;
        return decode_measurement(envelope->measuredata, &message->measurement);
    case OCONTSOLAR__M_MESSAGE__U_ORDER_FAILURE:
        message->kind = MESH_FAILURE;
        return decode_failure(envelope->orderfailure, &message->failure);
    case OCONTSOLAR__M_MESSAGE__U_RESULT_PIECE:
        message->kind = MESH_RESULT_PIECE;
        return decode_result_piece(envelope->resultpiece, &message->result_piece);
    case OCONTSOLAR__M_MESSAGE__U_BATCH_RECEIPTS:
        message->kind = MESH_BATCH_RECEIPTS;
        return decode_batch_receipts(envelope->batchreceipts, &message->batch_receipts);
    case OCONTSOLAR__M_MESSAGE__U_GROUND_BEACON:
        message->kind = MESH_BEACON;
        return decode_beacon(envelope->groundbeacon, message->stamp_ms, &message->beacon);
    case OCONTSOLAR__M_MESSAGE__U_MESSAGE_PIECE:
        message->kind = MESH_FRAGMENT;
        return decode_piece(envelope->messagepiece, &message->piece);
    case OCONTSOLAR__M_MESSAGE__U_ZONES_PART:
        message->kind = MESH_ZONES;
        return decode_zones(envelope->zonespart, &message->zones);
    case OCONTSOLAR__M_MESSAGE__U_RECAP_REQUEST:
        message->kind = MESH_BACKFILL_REQUEST;
        return decode_backfill_request(envelope->recaprequest, &message->backfill_request);
    case OCONTSOLAR__M_MESSAGE__U_VEHICLE_ABSENCE:
        message->kind = MESH_LAST_KNOWN;
        return decode_last_known(envelope->vehicleabsence, &message->last_known);
    case OCONTSOLAR__M_MESSAGE__U_CALL_PART:
        message->kind = MESH_AUCTION;
        return auction_decode(envelope->callpart, &message->auction);
    case OCONTSOLAR__M_MESSAGE__U_SCRIPT_OFFER:
        message->kind = MESH_SCRIPT_OFFER;
        return script_wire_decode_offer(envelope->scriptoffer, &message->script_offer);
    case OCONTSOLAR__M_MESSAGE__U_SCRIPT_PART:
        message->kind = MESH_SCRIPT_PART;
        return script_wire_decode_part(envelope->scriptpart, &message->script_part);
    case OCONTSOLAR__M_MESSAGE__U_SCRIPT_REPLY:
        message->kind = MESH_SCRIPT_REPLY;
        message->script_reply = script_wire_decode_reply(envelope->scriptreply);
        return true;
    default:
        return false;
    }
}

bool mesh_decode(const uint8_t *datagram, size_t length, struct mesh_message *message)
{
    OCONTSOLAR__MMessage *envelope = ocontsolar__m_message__unpack(NULL, length, datagram);

    if (!envelope) {
        return false;
    }
    bool ok = read_id_or_time(envelope->stampms, &message->stamp_ms) &&
              decode_envelope(envelope, message);
    message->sender_id = envelope->senderid;

    ocontsolar__m_message__free_unpacked(envelope, NULL);
    return ok;
}
