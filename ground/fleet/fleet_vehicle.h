/* Questions about one vehicle, and the one way to change its duty. */
#pragma once

#include "ground/state.h"

/* NULL if no such vehicle has a slot. */
struct member *member_find(struct ground *ground, int64_t id);

double member_cruise_height_m(const struct ground *ground, const struct member *member);

bool member_has_order(const struct member *member);
/* Flying to a point that it was given, or in a swarm. */
bool member_is_at_work(const struct member *member);
bool member_acknowledged(const struct member *member);
/* To its pad, or to the spot where an operator wants it down. */
bool member_is_coming_down(const struct member *member);

/* At rest under its latest order, so that where it is now is where its next leg begins. */
bool member_is_still(const struct member *member);

/* It is seeing out a measurement that has been reported, or whose mission has given way. */
bool member_is_finishing(const struct ground *ground, const struct member *member);

/* Whether it may be off the ground. */
bool member_is_out(const struct member *member);

/* Why it can be given no work, in words that follow "Vehicle N"; NULL if it can. Whether its
 * battery will do is a separate question. */
const char *member_hindrance(struct ground *ground, const struct member *member);
bool member_may_be_driven(struct ground *ground, const struct member *member);
bool member_is_available(struct ground *ground, const struct member *member);

/* Whether the open mission's request allows this vehicle; whether it is the highest such that is
 * available, which alone may go above its own height; and whether it is of any use to the mission.
 */
bool member_is_chosen(const struct ground *ground, const struct member *member);
bool member_may_climb(const struct ground *ground, const struct member *member);
bool member_suits_mission(const struct ground *ground, const struct member *member);

bool member_has_pad_out_of_bounds(const struct ground *ground, const struct member *member);

/* It has a pad and a height within bounds, and has been obeying of late: what it could reach is
 * worth waiting for. */
bool member_is_counted_on(const struct ground *ground, const struct member *member);

struct flight_place member_place(const struct member *member);

/* A duty that carries an order gets a new order id. */
void member_set_duty(struct member *member, enum duty duty, int64_t point_id);

/* Both 0 to leave. */
void member_set_mission(struct member *member, int64_t mission_id, int64_t task_id);

/* The autopilot returns to where it was armed, so the pad of a parked vehicle is wherever it
 * stands. */
void member_learn_pad(struct member *member);
