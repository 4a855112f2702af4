#include "ground/requests/plan_cache.h"

#include <math.h>

static bool has_only_points(const struct work_question *question)
{
    return question->places->path_count + question->places->areas.area_count == 0;
}

/* Everything that a protocol's description can see, apart from the points' own heights. */
static json_t *make_key(const struct work_question *question)
{
    return json_pack("[s, s, O, o?, b, f, o?]", question->protocol, question->watch,
                     question->bundle, json_deep_copy(question->params),
                     question->policy_takes_params, question->dwell_s,
                     json_real_unless_nan(question->height_m));
}

json_t *plan_cache_find(const struct plan_cache *cache, const struct work_question *question)
{
    const struct request_places *places = question->places;
    json_t *key = has_only_points(question) ? make_key(question) : NULL;
    bool is_known = json_equal(key, cache->key);

    for (size_t i = 0; is_known && i < places->point_count; i++) {
        is_known = work_plan_find_point(cache->plan, places->points[i].height_m);
    }
    json_decref(key);
    return is_known ? json_incref(cache->plan) : NULL;
}

void plan_cache_keep(struct plan_cache *cache, const struct work_question *question, json_t *plan)
{
    if (has_only_points(question)) {
        plan_cache_release(cache);
        *cache = (struct plan_cache){ make_key(question), json_incref(plan) };
    }
}

void plan_cache_release(struct plan_cache *cache)
{
    json_decref(cache->key);
    json_decref(cache->plan);
}
