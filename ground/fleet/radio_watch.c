#include "ground/fleet/radio_watch.h"

#include "ground/fleet/contact.h"

/* A vehicle's clock runs behind by the beacons' delay, so the age of a status counts the delay in
 * both directions. One late status means only that a program has stalled. */
enum { LATE_AGE_MS = PAIRS_CROSSING_MS, LATE_FOR_MS = 2000, LATE_REMEMBERED_MS = 30000 };

/* A queue in a radio that is too slow starts to grow only once the vehicle transmits. */
enum { TIMED_FOR_MS = 5000 };

enum { CROSSED_REMEMBERED_MS = 5000 };

static bool has_pairs(const struct radio_watch *watch)
{
    return watch->fleet->config->pairs.count > 1;
}

static bool may_queue(const struct radio_watch *watch)
{
    return has_pairs(watch) || watch->fleet->config->mesh.schedule.is_slow;
}

static void note_age(struct watched_radio *radio, int64_t now_ms, int64_t age_ms)
{
    if (age_ms < LATE_AGE_MS) {
        radio->late_since_ms = 0;
    } else if (!radio->late_since_ms) {
        radio->late_since_ms = now_ms;
    } else if (now_ms - radio->late_since_ms >= LATE_FOR_MS) {
        radio->late_until_ms = now_ms + LATE_REMEMBERED_MS;
    }
}

/* Pairs that have the same NETID hear each other. */
static void note_crossing(struct radio_watch *watch, size_t index, uint32_t id)
{
    int64_t now_ms = watch->fleet->now_ms;
    const struct watched_radio *radio = &watch->radios[index];
    struct watched_vehicle *vehicle = &watch->vehicles[id];
    bool has_two_vehicles =
        radio->vehicle_id != id && now_ms - radio->heard_ms < CROSSED_REMEMBERED_MS;
    bool has_two_radios =
        vehicle->radio != index && now_ms - vehicle->heard_ms < CROSSED_REMEMBERED_MS;

    if (has_two_vehicles || has_two_radios) {
        vehicle->crossed_until_ms = now_ms + CROSSED_REMEMBERED_MS;
    }
}

void radio_watch_hear(struct radio_watch *watch, size_t radio, const struct mesh_message *status)
{
    int64_t now_ms = watch->fleet->now_ms;
    uint32_t id = status->sender_id;

    if (has_pairs(watch)) {
        note_crossing(watch, radio, id);
    }
    if (may_queue(watch)) {
        note_age(&watch->radios[radio], now_ms, now_ms - status->stamp_ms);
    }
    if (now_ms - watch->vehicles[id].heard_ms >= CONTACT_SILENT_MS) {
        watch->vehicles[id].contact_since_ms = now_ms;
    }
    watch->radios[radio].vehicle_id = id;
    watch->radios[radio].heard_ms = watch->vehicles[id].heard_ms = now_ms;
    watch->vehicles[id].radio = radio;
}

/* With one radio the ground repeats nothing, so the vehicles must hear each other. A vehicle in the
 * air is not judged, because it needs a moment to hear a vehicle that has just been switched on. */
static bool is_cut_off_from_others(const struct radio_watch *watch,
                                   const struct fleet_vehicle *vehicle)
{
    if (has_pairs(watch) || !vehicle->status.landed || !vehicle->status.hears_no_vehicle) {
        return false;
    }
    FOR_EACH_VEHICLE (other, watch->fleet) {
        if (other != vehicle && other->contact.is_online &&
            !fleet_vehicle_has_original_schema(other)) {
            return true;
        }
    }
    return false;
}

const char *radio_watch_hindrance(const struct radio_watch *watch,
                                  const struct fleet_vehicle *vehicle)
{
    const struct watched_vehicle *watched = &watch->vehicles[vehicle->id];

    if (!vehicle->contact.is_online || !watched->heard_ms) {
        return NULL;
    }
    if (watch->fleet->now_ms < watched->crossed_until_ms) {
        return "shares a radio or an id with another vehicle: give each pair of radios its own "
               "NETID, and each vehicle its own id";
    }
    if (radio_watch_is_late(watch, watched->radio)) {
        return "has a radio that is over half a second late: raise the radio's air speed or duty "
               "cycle, or raise slot-ms";
    }
    if (is_cut_off_from_others(watch, vehicle)) {
        return "hears no other vehicle, so the radio is not a shared channel: give each vehicle "
               "its own pair of radios, and list them in the ground's radio setting";
    }
    if (may_queue(watch) && vehicle->status.landed &&
        watched->heard_ms - watched->contact_since_ms < TIMED_FOR_MS) {
        return "has just come into contact: wait 5 s, while the ground times its radio";
    }
    return NULL;
}

bool radio_watch_is_late(const struct radio_watch *watch, size_t radio)
{
    return watch->fleet->now_ms < watch->radios[radio].late_until_ms;
}

bool radio_watch_is_vehicle_late(const struct radio_watch *watch, uint32_t id)
{
    return watch->vehicles[id].heard_ms && radio_watch_is_late(watch, watch->vehicles[id].radio);
}

uint32_t radio_watch_vehicle_id(const struct radio_watch *watch, size_t radio)
{
    const struct watched_radio *watched = &watch->radios[radio];

    return watch->fleet->now_ms - watched->heard_ms < CONTACT_SILENT_MS ? watched->vehicle_id : 0;
}
