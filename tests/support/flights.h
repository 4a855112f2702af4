/* Shorthands and assertions that the tests of whole missions share. */
#pragma once

#include "tests/support/fleet.h"
#include "tests/support/rules/rules.h"
#include "tests/support/unit.h"

#define TEN_POINTS "[20, 1, 7, 13, 5, 16, 2, 9, 18, 11]"

#define FIRST_FREE(points) "{\"policy\": \"first-free\", \"points\": " points "}"

struct fleet *fleet_of(size_t vehicle_count);

/* Requests a mission. `fields` is JSON without its braces, and with single quotes for double. */
int64_t fleet_ask(struct fleet *fleet, const char *fields);

/* A whole number from the mission's summary, or 0. */
int64_t fleet_summary_of(struct fleet *fleet, int64_t mission_id, const char *key);

/* These run until one aircraft has disarmed, or all have. The third runs on until the ground has
 * heard of it. */
void fleet_run_until_down(struct fleet *fleet, uint32_t id);
void fleet_run_until_all_down(struct fleet *fleet);
void fleet_run_until_all_parked(struct fleet *fleet);

/* Holds a controller's sticks and keys. The vehicle faces north, so the stick's y is northwards and
 * its x eastwards. */
void fleet_drive(struct fleet *fleet, uint32_t id, struct teleop_move move, int seconds);

/* Counts rows of fleet.db. `rows` is a table's name, with an optional WHERE clause. */
int64_t fleet_count(struct fleet *fleet, const char *rows);

void assert_state(const json_t *mission, const char *state);

/* Fails unless the mission's events contain the words. */
void assert_mentions(const json_t *mission, const char *words);

/* Also releases `mission`. */
void assert_each_measured_once(struct fleet *fleet, json_t *mission, size_t count);
