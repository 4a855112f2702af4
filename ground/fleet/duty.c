#include "ground/fleet/duty.h"

#include <string.h>

#define TO(duty) (1U << DUTY_##duty)

/* Any duty can end in a hold or a recall. That includes DUTY_PARKED, because a vehicle can turn out
 * to be in the air without the ground having sent it. */
#define TO_SAFETY (TO(HOLDING) | TO(RECALLED))

#define TO_WORK (TO(MEASURING) | TO(SWARM))

static const struct duty_row DUTIES[DUTY_COUNT] = {
    [DUTY_PARKED] = {
        .stored_name = "parked",
        .can_take_work = true,
        .is_at_or_bound_for_pad = true,
        .learns_pad = true,
        .next_duties = TO_SAFETY | TO_WORK | TO(MANUAL) | TO(PARKED),
    },
    [DUTY_MEASURING] = {
        .stored_name = "measure",
        .has_order = true,
        .order_kind = ORDER_MEASURE,
        .takes_new_airspace = true,
        .flies_mission = true,
        .stays_airborne = true,
        .stops_when_held = true,
        .is_battery_watched = true,
        .next_duties = TO_SAFETY | TO(IDLE) | TO(WAITING_TO_LAND) | TO(MANUAL),
    },
    [DUTY_IDLE] = {
        .stored_name = "free",
        .is_between_points = true,
        .can_take_work = true,
        .stays_airborne = true,
        .hovers = true,
        .stops_when_held = true,
        .is_battery_watched = true,
        .parks_when_landed = true,
        .next_duties = TO_SAFETY | TO_WORK | TO(RETURNING) | TO(WAITING_TO_LAND) | TO(MANUAL) |
                       TO(PARKED),
    },
    [DUTY_HOLDING] = {
        .stored_name = "spare",
        .has_order = true,
        .order_kind = ORDER_WAIT,
        .is_between_points = true,
        .can_take_work = true,
        .stays_airborne = true,
        .hovers = true,
        .is_battery_watched = true,
        .parks_when_landed = true,
        .next_duties = TO_SAFETY | TO_WORK | TO(RETURNING) | TO(WAITING_TO_LAND) | TO(MANUAL) |
                       TO(PARKED),
    },
    [DUTY_RETURNING] = {
        .stored_name = "landing",
        .has_order = true,
        .order_kind = ORDER_LAND,
        .can_take_work = true,
        .is_at_or_bound_for_pad = true,
        .is_coming_down = true,
        .is_going_home = true,
        .parks_when_landed = true,
        .next_duties = TO_SAFETY | TO_WORK | TO(RETURNING) | TO(WAITING_TO_LAND) | TO(MANUAL) |
                       TO(PARKED),
    },
    [DUTY_RECALLED] = {
        .stored_name = "recalled",
        .has_order = true,
        .order_kind = ORDER_LAND,
        .is_coming_down = true,
        .is_going_home = true,
        .must_land = true,
        .parks_when_landed = true,
        .next_duties = TO_SAFETY | TO(WAITING_TO_LAND) | TO(PARKED),
    },
    [DUTY_WAITING_TO_LAND] = {
        .stored_name = "stopping",
        .has_order = true,
        .order_kind = ORDER_WAIT,
        .stays_airborne = true,
        .must_land = true,
        .hovers = true,
        .parks_when_landed = true,
        .next_duties = TO_SAFETY | TO(LANDING_IN_PLACE) | TO(PARKED),
    },
    [DUTY_LANDING_IN_PLACE] = {
        .stored_name = "alighting",
        .has_order = true,
        .order_kind = ORDER_LAND,
        .takes_new_airspace = true,
        .is_coming_down = true,
        .must_land = true,
        .parks_when_landed = true,
        .next_duties = TO_SAFETY | TO(LANDING_IN_PLACE) | TO(PARKED),
    },
    [DUTY_MANUAL] = {
        .stored_name = "manual",
        .stays_airborne = true,
        .is_battery_watched = true,
        .learns_pad = true,
        .next_duties = TO_SAFETY | TO(WAITING_TO_LAND),
    },
    [DUTY_SWARM] = {
        .stored_name = "swarm",
        .has_order = true,
        .order_kind = ORDER_SWARM,
        .takes_new_airspace = true,
        .flies_mission = true,
        .stays_airborne = true,
        .stops_when_held = true,
        .is_battery_watched = true,
        .next_duties = TO_SAFETY | TO(WAITING_TO_LAND) | TO(MANUAL),
    },
};

const struct duty_row *duty_row(enum duty duty)
{
    return &DUTIES[duty];
}

enum duty duty_from_stored_name(const char *name)
{
    for (int duty = 0; duty < DUTY_COUNT; duty++) {
        if (strcmp(name, DUTIES[duty].stored_name) == 0) {
            return (enum duty)duty;
        }
    }
    return DUTY_RECALLED;
}

bool duty_may_follow(enum duty from, enum duty to)
{
    return DUTIES[from].next_duties >> to & 1;
}
