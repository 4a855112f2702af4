/* Fills empty databases with a season of flying, much faster than a fleet could. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

/* Missions 1 to `missions` are done, one a minute up to SEASON_END_MS. Each has SEASON_POINTS_EACH
 * points, and one task of the same id, flown by vehicles 1 to SEASON_VEHICLES in turn. The next
 * mission is a paused standing request over all the points, with a task for each vehicle, and with
 * SEASON_STANDING_EACH measurements, events and readings for each of the other missions. */
enum {
    SEASON_POINTS = 100,
    SEASON_POINTS_EACH = 2,
    SEASON_VEHICLES = 4,
    SEASON_STANDING_EACH = 10
};

/* This point was moved after its last measurement. This drone and its sensor, which has the same
 * id, have one task, in mission 1. */
enum { SEASON_MOVED_POINT = 100, SEASON_RARE_DRONE = 25 };

#define SEASON_END_MS INT64_C(1700000040000)

bool season_fill(struct db *fleet, struct db *telemetry, int64_t missions, struct error *err);
