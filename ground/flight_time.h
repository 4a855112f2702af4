/* How long ArduCopter takes over things, at its stock speeds and in still air. */
#pragma once

#include "core/geo/geo.h"

#define FLIGHT_CRUISE_M_S 10.0

/* Straight up or down. From the ground this includes arming and spinning up. */
double flight_vertical_s(double from_height_m, double to_height_m);

/* A level leg, from rest to rest. */
double flight_level_s(struct geo_point from, struct geo_point to);

/* From a hover to disarmed. */
double flight_landing_s(double height_m);
