#include "ground/fleet/fleet_vehicle.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/margins.h"
#include "core/flight/heights.h"

static const double PAD_MOVED_M = 1;

/* As fleet.db and the API have them. */
static const char *const SERVICE_NAMES[] = {
    [SERVICE_UNRELEASED] = "unreleased",
    [SERVICE_RELEASED] = "released",
    [SERVICE_HELD] = "held",
};

/* An unknown name keeps the vehicle on the ground. */
static enum service_state service_from_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(SERVICE_NAMES); i++) {
        if (strcmp(name, SERVICE_NAMES[i]) == 0) {
            return (enum service_state)i;
        }
    }
    return SERVICE_HELD;
}

void fleet_vehicle_restore(struct fleet_vehicle *vehicle, const struct vehicle_record *record,
                           const struct flight_limits *limits, int64_t now_ms)
{
    bool is_enrolled = record->sensor_id != 0;
    enum duty duty = is_enrolled ? duty_from_stored_name(record->duty) : DUTY_PARKED;

    *vehicle = (struct fleet_vehicle){
        .id = record->id,
        .cruise_height_m = heights_cruise_m(limits, record->id),
        .sensor_id = record->sensor_id,
        .pad = record->pad,
        .pad_centre = record->pad_centre,
        .pad_height_m = record->pad_height_m,
        .work = { .duty = duty,
                  .order_id = record->order_id,
                  .stored_order_id = record->order_id,
                  .restored_order_id = record->order_id,
                  .point_id = record->point_id,
                  .mission_id = record->mission_id,
                  .task_id = record->task_id,
                  .task_mission_id = record->mission_id,
                  .task_since_ms = record->lacks_stint ? now_ms : 0 },
        .is_unsaved = record->lacks_stint,
        .site_pad = GEO_NOWHERE,
        .contact = { .heard_ms = now_ms, .located_ms = now_ms, .obedient_ms = now_ms },
        .airspace.clearance = record->clearance,
        .landing = { record->landing_site, .is_due = duty != DUTY_PARKED || record->is_landing_due,
                     .height_m = NAN },
        .battery.usage = record->battery,
        .equipment = { record->has_equipment ? equipment_report_write(&record->equipment).hash : 0,
                       .carried = record->equipment },
        .service = { is_enrolled ? service_from_name(record->service) : SERVICE_UNRELEASED,
                     record->boot_id },
        .dispatch.has_flown = duty != DUTY_PARKED,
        .zones.synced_ms = now_ms,
        .backfill.complete_until_ms = record->history_ms,
        .track.checked_until_ms = record->history_ms,
    };
}

struct vehicle_record fleet_vehicle_begin_save(struct fleet_vehicle *vehicle)
{
    struct vehicle_record record = {
        .id = vehicle->id,
        .sensor_id = vehicle->sensor_id,
        .pad = vehicle->pad,
        .pad_centre = vehicle->pad_centre,
        .pad_height_m = vehicle->pad_height_m,
        .mission_id = vehicle->work.mission_id,
        .task_id = fleet_vehicle_task_id(vehicle),
        .stint_task_id = vehicle->work.task_id,
        .task_since_ms = vehicle->work.task_since_ms,
        .history_ms = vehicle->track.checked_until_ms,
        .order_id = vehicle->work.order_id,
        .point_id = vehicle->work.point_id,
        .boot_id = vehicle->service.boot_id,
        .battery = vehicle->battery.usage,
        .clearance = vehicle->airspace.clearance,
        .landing_site = vehicle->landing.site,
        .is_landing_due = vehicle->landing.is_due,
    };

    text_copy(record.duty, sizeof record.duty, fleet_vehicle_duty(vehicle)->stored_name);
    text_copy(record.service, sizeof record.service, fleet_vehicle_service_name(vehicle));
    vehicle->is_unsaved = false;
    vehicle->needs_save_now = false;
    return record;
}

void fleet_vehicle_mark_unsaved(struct fleet_vehicle *vehicle)
{
    vehicle->is_unsaved = true;
}

void fleet_vehicle_save_now(struct fleet_vehicle *vehicle)
{
    vehicle->is_unsaved = true;
    vehicle->needs_save_now = true;
}

void fleet_vehicle_confirm_save(struct fleet_vehicle *vehicle, const struct vehicle_record *saved)
{
    struct fleet_vehicle_work *work = &vehicle->work;

    work->stored_order_id = saved->order_id;
    if (work->task_since_ms == saved->task_since_ms && work->task_id == saved->stint_task_id) {
        work->task_since_ms = 0;
    }
    /* The record has no task if its mission has been deleted. */
    if (work->mission_id == saved->mission_id && work->task_mission_id != work->mission_id) {
        fleet_vehicle_set_mission(vehicle, saved->task_id ? saved->mission_id : 0, saved->task_id);
    }
}

bool fleet_vehicle_is_order_stored(const struct fleet_vehicle *vehicle)
{
    return vehicle->work.stored_order_id == vehicle->work.order_id;
}

int64_t fleet_vehicle_task_id(const struct fleet_vehicle *vehicle)
{
    const struct fleet_vehicle_work *work = &vehicle->work;

    return work->task_mission_id == work->mission_id ? work->task_id : 0;
}

const struct duty_row *fleet_vehicle_duty(const struct fleet_vehicle *vehicle)
{
    return duty_row(vehicle->work.duty);
}

const char *fleet_vehicle_service_name(const struct fleet_vehicle *vehicle)
{
    return SERVICE_NAMES[vehicle->service.state];
}

struct flight_place fleet_vehicle_place(const struct fleet_vehicle *vehicle)
{
    const struct mesh_position *position = &vehicle->status.position;

    return (struct flight_place){ position->point, position->height_m };
}

bool fleet_vehicle_is_enrolled(const struct fleet_vehicle *vehicle)
{
    return vehicle->sensor_id != 0;
}

bool fleet_vehicle_has_new_equipment(const struct fleet_vehicle *vehicle)
{
    const struct fleet_vehicle_equipment *equipment = &vehicle->equipment;

    return equipment->incoming.hash && equipment->incoming.hash != equipment->hash;
}

bool fleet_vehicle_has_original_schema(const struct fleet_vehicle *vehicle)
{
    return vehicle->service.boot_id == 0;
}

bool fleet_vehicle_has_acknowledged_order(const struct fleet_vehicle *vehicle)
{
    return vehicle->status.order_id == vehicle->work.order_id;
}

bool fleet_vehicle_is_still(const struct fleet_vehicle *vehicle)
{
    return vehicle->contact.is_online && vehicle->status.still &&
           fleet_vehicle_has_acknowledged_order(vehicle);
}

bool fleet_vehicle_awaits_scripts(const struct fleet_vehicle *vehicle, int64_t now_ms)
{
    enum { OFFERED_AGAIN_WITHIN_MS = 2000 };

    return now_ms - vehicle->scripts.refused_ms < OFFERED_AGAIN_WITHIN_MS;
}

bool fleet_vehicle_may_be_airborne(const struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    bool hears_autopilot =
        status->ready || status->has_lost_position || status->hindrance == HINDRANCE_POOR_FIX;
    bool is_seen_flying = vehicle->contact.is_online && hears_autopilot && !status->landed;

    return is_seen_flying ||
           (vehicle->work.duty != DUTY_PARKED && !vehicle->safety.is_presumed_down);
}

bool fleet_vehicle_is_finishing(const struct fleet_vehicle *vehicle, int64_t now_ms)
{
    return now_ms < vehicle->work.finishing_until_ms && vehicle->status.mode == MODE_MEASURING;
}

void fleet_vehicle_enrol(struct fleet_vehicle *vehicle, int64_t sensor_id)
{
    vehicle->sensor_id = sensor_id;
}

static void note_unlisted_change(struct fleet_vehicle *vehicle, enum duty duty)
{
    struct fleet_vehicle_work *work = &vehicle->work;

    log_error("vehicle %" PRIu32 " goes from the duty '%s' to '%s', which the duty table does not "
              "list; please report this as a bug",
              vehicle->id, duty_row(work->duty)->stored_name, duty_row(duty)->stored_name);
    work->has_unlisted_change = true;
    work->unlisted_from = work->duty;
    work->unlisted_to = duty;
}

void fleet_vehicle_set_duty(struct fleet_vehicle *vehicle, enum duty duty)
{
    struct fleet_vehicle_work *work = &vehicle->work;

    if (!duty_may_follow(work->duty, duty)) {
        note_unlisted_change(vehicle, duty);
    }
    work->duty = duty;
    work->point_id = 0;
    work->finishing_until_ms = 0;
    if (duty_row(duty)->has_order) {
        work->order_id++;
        vehicle->needs_save_now = true;
    }
    vehicle->is_unsaved = true;
}

void fleet_vehicle_send_to_point(struct fleet_vehicle *vehicle, int64_t point_id)
{
    fleet_vehicle_set_duty(vehicle, DUTY_MEASURING);
    vehicle->work.point_id = point_id;
}

void fleet_vehicle_set_swarm_point(struct fleet_vehicle *vehicle, int64_t point_id)
{
    vehicle->work.point_id = point_id;
    vehicle->is_unsaved = true;
}

void fleet_vehicle_let_finish(struct fleet_vehicle *vehicle, int64_t until_ms)
{
    vehicle->work.finishing_until_ms = until_ms;
}

void fleet_vehicle_join_mission(struct fleet_vehicle *vehicle, int64_t mission_id)
{
    vehicle->work.mission_id = mission_id;
    fleet_vehicle_save_now(vehicle);
}

void fleet_vehicle_set_mission(struct fleet_vehicle *vehicle, int64_t mission_id, int64_t task_id)
{
    struct fleet_vehicle_work *work = &vehicle->work;

    /* A lost vehicle may still be flying. Its statuses belong to its old task if they ever come. */
    if (task_id != work->task_id && !vehicle->safety.is_presumed_down) {
        work->task_since_ms = vehicle->status.time_ms + 1;
    }
    work->mission_id = mission_id;
    work->task_id = task_id;
    work->task_mission_id = mission_id;
    fleet_vehicle_save_now(vehicle);
}

bool fleet_vehicle_adopt_order_id(struct fleet_vehicle *vehicle)
{
    if (vehicle->status.order_id <= vehicle->work.order_id) {
        return false;
    }
    vehicle->work.order_id = vehicle->status.order_id;
    fleet_vehicle_save_now(vehicle);
    return true;
}

bool fleet_vehicle_renew_reused_order_id(struct fleet_vehicle *vehicle)
{
    struct fleet_vehicle_work *work = &vehicle->work;

    if (vehicle->status.order_id <= work->restored_order_id) {
        return false;
    }
    work->order_id++;
    fleet_vehicle_save_now(vehicle);
    return true;
}

bool fleet_vehicle_has_position(const struct fleet_vehicle *vehicle)
{
    enum hindrance hindrance = vehicle->status.hindrance;

    return hindrance == HINDRANCE_NONE || hindrance == HINDRANCE_FAILSAFES ||
           hindrance == HINDRANCE_WARMING_UP || hindrance == HINDRANCE_OTHER_HEIGHTS ||
           hindrance == HINDRANCE_SYSTEM_ID || hindrance == HINDRANCE_PREARM ||
           hindrance == HINDRANCE_POOR_ALTITUDE || hindrance == HINDRANCE_OTHER_SPACING ||
           hindrance == HINDRANCE_TERRAIN || hindrance == HINDRANCE_PAD_HEIGHT ||
           hindrance == HINDRANCE_PLANNER_MEMORY;
}

void fleet_vehicle_learn_pad(struct fleet_vehicle *vehicle)
{
    const struct mesh_status *status = &vehicle->status;
    bool has_new_height = fabs(vehicle->pad_height_m - status->position.height_m) > PAD_MOVED_M;
    bool is_on_its_pad =
        geo_distance_m(vehicle->pad, status->position.point) <= MARGIN_PAD_SLACK_M &&
        !has_new_height;

    if (fleet_vehicle_duty(vehicle)->learns_pad && status->landed &&
        fleet_vehicle_has_position(vehicle) && !is_on_its_pad) {
        vehicle->pad = status->position.point;
        vehicle->pad_height_m = status->position.height_m;
        vehicle->is_unsaved |= has_new_height;
    }
}
