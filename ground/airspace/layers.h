/* Separation by layers. Each vehicle has a cruise height of its own, which rises with its id. Two
 * vehicles can therefore meet only where the higher vehicle climbs or descends through the height
 * of the lower vehicle: in the column over its pad, its spot or a low measuring point.
 *
 * There is one rule. A vehicle's clearance, which includes every route home, must keep off the
 * columns of all higher vehicles that are out. The rule then holds with no radio at all. */
#pragma once

#include "ground/airspace/separation.h"

extern const struct separation LAYERS_ON_THE_GROUND;
