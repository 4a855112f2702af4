/* Shorthands and assertions that the tests of whole missions share. */
#pragma once

#include "tests/support/fleet.h"
#include "tests/support/rules/rules.h"
#include "tests/support/unit.h"

#define TEN_POINTS "[20, 1, 7, 13, 5, 16, 2, 9, 18, 11]"

#define FIRST_FREE(points) "{\"policy\": \"first-free\", \"points\": " points "}"

struct fleet *fleet_of(size_t vehicle_count);

/* Counts rows of fleet.db. `rows` is a table's name, with an optional WHERE clause. */
int64_t fleet_count(struct fleet *fleet, const char *rows);

void assert_state(const json_t *mission, const char *state);

/* Fails unless the mission's events contain the words. */
void assert_mentions(const json_t *mission, const char *words);

/* Also releases `mission`. */
void assert_each_measured_once(struct fleet *fleet, json_t *mission, size_t count);
