/* Keeps vehicles apart. Each has a height of its own, so two can meet only where one climbs or
 * descends through the height of a lower one: in the column over its pad, or over its spot. The one
 * rule is that a vehicle's clearance, which includes every way home, keeps off the columns of all
 * higher vehicles that are out. It then holds with no radio at all. Where heights
 * are shared the vehicles keep apart by themselves, and everything is granted.
 *
 * A grant returns the vehicle that is in the way, or NULL once the clearance is the member's. */
#pragma once

#include "ground/state.h"

/* For a member that is parked or still. */
struct member *airspace_grant_leg(struct ground *ground, struct member *member,
                                  struct flight_place to);

/* For one that is still, to land where it is. */
struct member *airspace_grant_spot(struct ground *ground, struct member *member);

/* Takes back what a member that has come to rest no longer needs. */
void airspace_narrow(struct ground *ground, struct member *member);

/* Keeps for a member that is driven by hand whatever it has taken. */
void airspace_follow(struct ground *ground, struct member *member);

/* Adds the ways that changed zones may make it take. Nobody is asked, since it has no other way
 * home: so this alone can break the rule, and the next tells where it has. */
void airspace_widen(struct ground *ground, struct member *member);
bool airspace_pad_is_crossed(struct ground *ground, const struct member *member);

/* The lowest that any vehicle may measure: it could be over one that stands on the highest pad. */
double airspace_floor_m(struct ground *ground);

/* Another vehicle whose pad or spot is too near for this one to land or take off at `place`. */
struct member *airspace_neighbour(struct ground *ground, const struct member *member,
                                  struct geo_point place);
