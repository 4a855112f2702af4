/* Vehicles that are driven by hand: they keep themselves apart, and the ground plans round them. */
#pragma once

#include "ground/state.h"

void by_hand_watch(struct ground *ground, struct member *member);

/* A measurement that no order has asked for. */
bool by_hand_take_measurement(struct ground *ground, struct member *member,
                              const struct mesh_measurement *taken, struct error *err);
