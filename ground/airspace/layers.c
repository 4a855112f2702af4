#include "ground/airspace/layers.h"

#include "core/base/memory.h"
#include "ground/airspace/zone_sync.h"
#include "ground/fleet/fleet_vehicle.h"

/* 5 m between aircraft, and as much again for overshoot, gusts and their two GPS errors. */
static const double COLUMN_RADIUS_M = 10;

/* Pads that were paced out 15 m apart must pass. */
static const double PADS_APART_M = 14;

/* A clearance that is right to within this is not worth storing again. */
static const double SAME_PLACE_M = 1;

static const double AT_ITS_HEIGHT_M = 2;
static const double OVER_ITS_PAD_M = 3;
static const double OVER_THE_PARKED_M = 10;

static bool is_layered(const struct ground *ground)
{
    return !ground->config.limits.shares_heights;
}

static bool is_near_triangle(struct geo_point column, struct geo_point a, struct geo_point b,
                             struct geo_point c)
{
    return geo_is_fix(column) &&
           geo_distance_to_triangle_m(column, (struct geo_point[]){ a, b, c }) < COLUMN_RADIUS_M;
}

/* The ways home from all the places on a leg sweep out a triangle. */
static bool touches(const struct clearance *clearance, struct geo_point pad,
                    struct geo_point column)
{
    if (clearance->detours.is_drawn &&
        outline_is_within(&clearance->detours, geo_between(pad, column), COLUMN_RADIUS_M)) {
        return true;
    }
    if (clearance->via_pad) {
        return is_near_triangle(column, clearance->from, pad, pad) ||
               is_near_triangle(column, clearance->to, pad, pad);
    }
    return is_near_triangle(column, clearance->from, clearance->to, pad);
}

static bool touches_columns_of(const struct clearance *wanted, struct geo_point pad,
                               const struct vehicle_record *other)
{
    return touches(wanted, pad, other->pad) || touches(wanted, pad, other->clearance.spot) ||
           (other->clearance.dips && touches(wanted, pad, other->clearance.to));
}

/* A return from above its own height stays up there, so that needs the whole sky. */
static struct member *higher_in_the_way(struct ground *ground, const struct member *member,
                                        const struct clearance *wanted)
{
    FOR_EACH_MEMBER (other, ground) {
        if (is_layered(ground) && other > member && member_is_out(other) &&
            (wanted->is_above || touches_columns_of(wanted, member->record.pad, &other->record))) {
            return other;
        }
    }
    return NULL;
}

static struct member *lower_in_the_way(struct ground *ground, const struct member *member,
                                       struct geo_point column)
{
    FOR_EACH_MEMBER (other, ground) {
        if (is_layered(ground) && other < member && member_is_out(other) &&
            (other->record.clearance.is_above ||
             touches(&other->record.clearance, other->record.pad, column))) {
            return other;
        }
    }
    return NULL;
}

struct member *airspace_neighbour(struct ground *ground, const struct member *member,
                                  struct geo_point place)
{
    const struct plane plane = plane_at(place);
    const struct geo_offset here = { 0 };

    FOR_EACH_MEMBER (other, ground) {
        const struct vehicle_record *record = &other->record;
        bool has_spot = is_layered(ground) || record->duty == DUTY_ALIGHTING;
        double distance_m = fmin(
            plane_distance_m(here, plane_project(&plane, record->pad)),
            has_spot ? plane_distance_m(here, plane_project(&plane, record->clearance.spot)) : NAN);
        bool is_there = ground->now_ms - other->heard_ms < STILL_THERE_MS || member_is_out(other);
        if (other != member && is_there && distance_m < PADS_APART_M) {
            return other;
        }
    }
    return NULL;
}

double airspace_floor_m(struct ground *ground)
{
    double floor_m = FLEET_LOWEST_MEASURING_M;

    FOR_EACH_MEMBER (member, ground) {
        floor_m = fmax(floor_m, round(member->record.pad_height_m) + OVER_THE_PARKED_M);
    }
    return floor_m;
}

static struct outline detours_of(const struct ground *ground, const struct member *member,
                                 const struct clearance *clearance)
{
    const struct zone_routers *routers = &ground->fences.routers;
    double height_m = member_cruise_height_m(ground, member);
    struct router *router = zone_routers_at(routers, height_m);
    struct geo_point pad = member->record.pad;
    struct geo_point here = member->status.position.point;
    const struct geo_point places[] = { pad, clearance->from, clearance->to,
                                        router_way_out(router, geo_is_fix(here) ? here : pad) };
    const struct geo_point way_in[] = { pad, pad, clearance->from };
    const struct geo_point way_out[] = { pad, pad, clearance->to };

    if (!router || !is_layered(ground) ||
        (clearance->via_pad ? outline_is_needless(&routers->zones, height_m, way_in) &&
                                  outline_is_needless(&routers->zones, height_m, way_out)
                            : outline_is_needless(&routers->zones, height_m, places))) {
        return (struct outline){ 0 };
    }
    return outline_draw(&routers->zones, height_m, places, COUNT_OF(places));
}

static void grant(struct member *member, struct clearance clearance)
{
    member->record.clearance = clearance;
    member->is_narrowed = false;
    member->unsaved = true;
}

static struct clearance needed_at_rest(const struct ground *ground, const struct member *member)
{
    const struct mesh_position *here = &member->status.position;
    double rise_m = here->height_m - member_cruise_height_m(ground, member);
    bool is_low = rise_m < -AT_ITS_HEIGHT_M &&
                  geo_distance_m(here->point, member->record.pad) > OVER_ITS_PAD_M;

    if (member->record.duty == DUTY_PARKED) {
        return (struct clearance){ member->record.pad, member->record.pad, .spot = GEO_NOWHERE };
    }
    return (struct clearance){ here->point, here->point, .spot = is_low ? here->point : GEO_NOWHERE,
                               .is_above = rise_m > AT_ITS_HEIGHT_M };
}

struct member *airspace_grant_leg(struct ground *ground, struct member *member,
                                  struct flight_place to)
{
    const struct vehicle_record *record = &member->record;
    struct clearance wanted = needed_at_rest(ground, member);
    struct member *blocker =
        record->duty == DUTY_PARKED ? lower_in_the_way(ground, member, record->pad) : NULL;

    wanted.to = to.point;
    wanted.dips = to.height_m < member_cruise_height_m(ground, member);
    wanted.is_above |= to.height_m > member_cruise_height_m(ground, member);
    wanted.detours = detours_of(ground, member, &wanted);
    if (higher_in_the_way(ground, member, &wanted)) {
        wanted.via_pad = true;
        wanted.detours = detours_of(ground, member, &wanted);
    }
    if (!blocker && wanted.dips) {
        blocker = lower_in_the_way(ground, member, to.point);
    }
    blocker = blocker ? blocker : higher_in_the_way(ground, member, &wanted);
    if (!blocker) {
        grant(member, wanted);
    }
    return blocker;
}

struct member *airspace_grant_spot(struct ground *ground, struct member *member)
{
    struct clearance wanted = needed_at_rest(ground, member);
    struct member *blocker = lower_in_the_way(ground, member, wanted.to);

    wanted.spot = wanted.to;
    wanted.detours = member->record.clearance.detours;
    if (!blocker) {
        grant(member, wanted);
    }
    return blocker;
}

/* So that the order does not lead there again, if it must be repeated. */
static void forget_passed_pad(struct member *member)
{
    struct clearance rest = member->record.clearance;

    if (rest.via_pad && member->record.duty == DUTY_MEASURE && member_acknowledged(member) &&
        geo_distance_m(member->status.position.point, member->record.pad) < OVER_ITS_PAD_M) {
        rest.from = member->record.pad;
        rest.via_pad = false;
        grant(member, rest);
    }
}

void airspace_narrow(struct ground *ground, struct member *member)
{
    const struct vehicle_record *record = &member->record;
    const struct clearance *held = &record->clearance;
    bool is_between_orders =
        record->duty == DUTY_FREE || record->duty == DUTY_SPARE || record->duty == DUTY_STOPPING;

    forget_passed_pad(member);
    if (record->duty == DUTY_PARKED ? !geo_is_fix(record->pad)
                                    : !is_between_orders || !member_is_still(member) ||
                                          !fences_acknowledged(ground, member)) {
        return;
    }
    struct clearance needed = needed_at_rest(ground, member);
    bool is_the_same = geo_distance_m(held->from, needed.from) < SAME_PLACE_M &&
                       geo_distance_m(held->to, needed.to) < SAME_PLACE_M &&
                       geo_is_fix(held->spot) == geo_is_fix(needed.spot) && !held->dips &&
                       held->is_above == needed.is_above;
    if (is_the_same && member->is_narrowed) {
        return;
    }
    if (record->duty != DUTY_PARKED) {
        needed.detours = detours_of(ground, member, &needed);
    }
    grant(member, needed);
    member->is_narrowed = true;
}

void airspace_widen(struct ground *ground, struct member *member)
{
    struct clearance wider = member->record.clearance;

    if (member->record.duty != DUTY_PARKED) {
        struct outline detours = detours_of(ground, member, &wider);
        wider.detours = outline_union(&wider.detours, &detours);
        grant(member, wider);
    }
}

bool airspace_pad_is_crossed(struct ground *ground, const struct member *member)
{
    return lower_in_the_way(ground, member, member->record.pad);
}

void airspace_follow(struct ground *ground, struct member *member)
{
    const struct clearance *held = &member->record.clearance;
    const struct mesh_intent *intent = &member->status.intent;
    struct clearance needed = needed_at_rest(ground, member);

    needed.to = intent->state == INTENT_NONE ? needed.to : intent->target;
    needed.dips = geo_is_fix(needed.spot);
    if (!(geo_distance_m(held->from, needed.from) < SAME_PLACE_M &&
          geo_distance_m(held->to, needed.to) < SAME_PLACE_M) ||
        held->dips != needed.dips || held->is_above != needed.is_above) {
        needed.detours = detours_of(ground, member, &needed);
        grant(member, needed);
    }
}
