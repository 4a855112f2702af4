/* The fleet's lift, which a restarted ground must keep for the vehicles that are in the air. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

bool lift_load(struct db *db, int32_t *lift_m, struct error *err);
bool lift_store(struct db *db, int32_t lift_m, struct error *err);
