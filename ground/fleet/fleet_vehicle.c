#include "ground/fleet/fleet_vehicle.h"

#include <math.h>

#include "core/flight/heights.h"
#include "ground/airspace/layers.h"
#include "ground/airspace/zone_sync.h"

static const double PAD_MOVED_M = 1;
static const double OFF_THE_SITES_PAD_M = 10;

struct member *member_find(struct ground *ground, int64_t id)
{
    return id >= 1 && id <= (int64_t)ground->member_count ? &ground->members[id - 1] : NULL;
}

double member_cruise_height_m(const struct ground *ground, const struct member *member)
{
    return heights_cruise_m(&ground->config.limits, member->record.id);
}

bool member_has_order(const struct member *member)
{
    return member->record.duty != DUTY_PARKED && member->record.duty != DUTY_FREE &&
           member->record.duty != DUTY_MANUAL;
}

bool member_is_at_work(const struct member *member)
{
    return member->record.duty == DUTY_MEASURE || member->record.duty == DUTY_SWARM;
}

bool member_acknowledged(const struct member *member)
{
    return member->status.order_id == member->record.order_id;
}

bool member_is_coming_down(const struct member *member)
{
    enum duty duty = member->record.duty;

    return duty == DUTY_LANDING || duty == DUTY_RECALLED || duty == DUTY_ALIGHTING;
}

bool member_is_still(const struct member *member)
{
    return member->online && member->status.still && member_acknowledged(member);
}

bool member_is_finishing(const struct ground *ground, const struct member *member)
{
    return ground->now_ms < member->finishing_until_ms && member->status.mode == MODE_MEASURING;
}

bool member_is_out(const struct member *member)
{
    bool is_seen_flying = member->online && member->status.ready && !member->status.landed;

    return is_seen_flying || (member->record.duty != DUTY_PARKED && !member->is_presumed_down);
}

static const char *own_hindrance(const struct member *member)
{
    const struct mesh_status *status = &member->status;

    if (!member->online) {
        return "is not in contact";
    }
    if (status->hindrance == HINDRANCE_AUTOPILOT) {
        return "has no word from its autopilot, or no position";
    }
    if (status->hindrance == HINDRANCE_PREFLIGHT_CHECK) {
        return "is being checked";
    }
    if (status->hindrance == HINDRANCE_DUPLICATE_ID) {
        return "is two vehicles: give each an id of its own";
    }
    if (status->hindrance == HINDRANCE_FAILSAFES) {
        return "has its autopilot's failsafes wrong: run bandada-vehicle check";
    }
    if (status->is_overridden ||
        (member->record.duty == DUTY_PARKED && !status->landed && !status->was_driven)) {
        return "is flown by a pilot or a failsafe";
    }
    if (isnan(status->battery_pct)) {
        return "does not know its battery's level";
    }
    return status->ready && geo_is_fix(member->record.pad) ? NULL : "is not ready";
}

static const char *site_hindrance(const struct ground *ground, const struct member *member)
{
    const struct vehicle_record *record = &member->record;

    if (record->duty == DUTY_PARKED &&
        geo_distance_m(record->pad, member->site_pad) > OFF_THE_SITES_PAD_M) {
        return "stands more than 10 m from the pad that the site has for it";
    }
    if (record->duty == DUTY_PARKED && member_has_pad_out_of_bounds(ground, member)) {
        return "stands outside the fence, in a keep-out area or within 5 m of an edge";
    }
    return fences_acknowledged(ground, member) ? NULL : "has not acknowledged the fence";
}

static const char *flying_hindrance(struct ground *ground, const struct member *member)
{
    const struct vehicle_record *record = &member->record;
    const char *hindrance = own_hindrance(member);

    hindrance = hindrance ? hindrance : site_hindrance(ground, member);
    if (hindrance) {
        return hindrance;
    }
    if (ground->config.limits.shares_heights != member->status.traffic.is_present) {
        return "does not have the ground's setting for share-heights";
    }
    if (member_cruise_height_m(ground, member) > ground->config.limits.ceiling_m) {
        return "has no height under the ceiling";
    }
    if (record->duty == DUTY_PARKED && airspace_neighbour(ground, member, record->pad)) {
        return "stands less than 15 m from where another has been in the last 10 minutes";
    }
    if (record->service != SERVICE_ON) {
        return record->service == SERVICE_HELD ? "is held by an operator"
                                               : "waits for an operator to release it";
    }
    if (record->duty == DUTY_RECALLED || record->duty == DUTY_STOPPING ||
        record->duty == DUTY_ALIGHTING) {
        return "must land first";
    }
    return NULL;
}

bool member_may_be_driven(struct ground *ground, const struct member *member)
{
    bool would_rise_into_a_leg = member->status.landed && airspace_pad_is_crossed(ground, member);

    return !flying_hindrance(ground, member) && !would_rise_into_a_leg;
}

const char *member_hindrance(struct ground *ground, const struct member *member)
{
    const char *hindrance = flying_hindrance(ground, member);

    if (!hindrance && member->record.duty == DUTY_MANUAL) {
        return "is driven by hand";
    }
    return !hindrance && ground->now_ms < member->resting_until_ms ? "rests after a failure"
                                                                   : hindrance;
}

bool member_is_available(struct ground *ground, const struct member *member)
{
    return !member_hindrance(ground, member);
}

bool member_is_chosen(const struct ground *ground, const struct member *member)
{
    return ground->mission.terms.vehicles >> member->record.id & 1;
}

bool member_may_climb(const struct ground *ground, const struct member *member)
{
    if (ground->config.limits.shares_heights) {
        return true;
    }
    for (const struct member *higher = member + 1; higher < ground->members + ground->member_count;
         higher++) {
        if (higher->was_available && member_is_chosen(ground, higher)) {
            return false;
        }
    }
    return true;
}

bool member_suits_mission(const struct ground *ground, const struct member *member)
{
    bool is_too_low = member_cruise_height_m(ground, member) < ground->mission.terms.height_m;

    return member_is_chosen(ground, member) && (!is_too_low || member_may_climb(ground, member));
}

bool member_has_pad_out_of_bounds(const struct ground *ground, const struct member *member)
{
    return zones_room_m(&ground->fences.routers.zones, member->record.pad, 0) < ZONE_MARGIN_M;
}

bool member_is_counted_on(const struct ground *ground, const struct member *member)
{
    int64_t patience_ms = member->record.duty == DUTY_PARKED ? STILL_THERE_MS : LOST_MS;

    return ground->now_ms - member->obedient_ms < patience_ms && geo_is_fix(member->record.pad) &&
           !member_has_pad_out_of_bounds(ground, member) &&
           member_cruise_height_m(ground, member) <= ground->config.limits.ceiling_m;
}

struct flight_place member_place(const struct member *member)
{
    return (struct flight_place){ member->status.position.point, member->status.position.height_m };
}

void member_set_duty(struct member *member, enum duty duty, int64_t point_id)
{
    member->record.duty = duty;
    member->record.point_id = point_id;
    if (member_has_order(member)) {
        member->record.order_id++;
    }
    member->order_sendings = 0;
    member->has_call = false;
    member->finishing_until_ms = 0;
    member->reorder_ms = member->late_ms = NEVER_MS;
    member->unsaved = true;
}

void member_set_mission(struct member *member, int64_t mission_id, int64_t task_id)
{
    /* One that is lost goes on with its flight, whose statuses may yet come. */
    if (task_id != member->record.task_id && !member->is_presumed_down) {
        member->record.task_since_ms = member->status.time_ms + 1;
    }
    member->record.mission_id = mission_id;
    member->record.task_id = task_id;
    member->unsaved = true;
}

void member_learn_pad(struct member *member)
{
    const struct mesh_status *status = &member->status;
    bool on_its_pad = geo_distance_m(member->record.pad, status->position.point) <= PAD_MOVED_M &&
                      fabs(member->record.pad_height_m - status->position.height_m) <= PAD_MOVED_M;
    bool is_placed =
        status->hindrance == HINDRANCE_NONE || status->hindrance == HINDRANCE_FAILSAFES;
    bool is_standing = member->record.duty == DUTY_PARKED || member->record.duty == DUTY_MANUAL;

    if (is_standing && status->landed && is_placed && !on_its_pad) {
        member->record.pad = status->position.point;
        member->record.pad_height_m = status->position.height_m;
        member->unsaved = true;
    }
}
