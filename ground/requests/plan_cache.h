/* Remembers the latest answer of work_plan.h. A control loop asks for other points again and again,
 * with the same protocol and parameters, and its requests then need no child process. */
#pragma once

#include "ground/requests/work_plan.h"

/* A zeroed cache is empty. */
struct plan_cache {
    json_t *key;
    json_t *plan;
};

/* Returns a new reference, or NULL. The answer for paths or areas depends on the zones and the
 * fleet, so it is never found. */
json_t *plan_cache_find(const struct plan_cache *cache, const struct work_question *question);

void plan_cache_keep(struct plan_cache *cache, const struct work_question *question, json_t *plan);
void plan_cache_release(struct plan_cache *cache);
