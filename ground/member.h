/* Questions about one vehicle, and the one way to change its duty. */
#pragma once

#include "ground/state.h"

/* NULL if no such vehicle has a slot. */
struct member *member_find(struct ground *ground, int64_t id);

double member_cruise_height_m(const struct member *member);

bool member_has_order(const struct member *member);
bool member_acknowledged(const struct member *member);
bool member_is_going_home(const struct member *member);

/* Heard, healthy, and ours to command. Whether its battery will do is a separate question. */
bool member_is_available(const struct member *member, int64_t now_ms);

/* A duty that carries an order gets a new order id. */
void member_set_duty(struct member *member, enum duty duty, int64_t point_id);

/* Both 0 to leave. */
void member_set_mission(struct member *member, int64_t mission_id, int64_t task_id);
