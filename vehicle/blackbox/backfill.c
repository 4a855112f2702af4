#include "vehicle/blackbox/backfill.h"

enum { ANSWERED_FOR_MS = 2000 };

static int64_t time_at(const struct backfill *backfill, size_t index)
{
    return backfill->samples[index % BACKFILL_CAPACITY].numbers[SAMPLE_TIME_MS];
}

int64_t backfill_latest_ms(const struct backfill *backfill)
{
    return backfill->count ? time_at(backfill, backfill->count - 1) : 0;
}

bool backfill_keep(struct backfill *backfill, const struct mesh_sample *sample)
{
    if (sample->numbers[SAMPLE_TIME_MS] <= backfill_latest_ms(backfill)) {
        return false;
    }
    backfill->samples[backfill->count++ % BACKFILL_CAPACITY] = *sample;
    return true;
}

void backfill_ask(struct backfill *backfill, const struct mesh_backfill_request *request,
                  int64_t fleet_ms)
{
    backfill->request = *request;
    backfill->asked_ms = fleet_ms;
}

static size_t oldest(const struct backfill *backfill)
{
    return backfill->count > BACKFILL_CAPACITY ? backfill->count - BACKFILL_CAPACITY : 0;
}

static void gather(const struct backfill *backfill, int64_t before_ms, struct mesh_backfill *answer)
{
    size_t index = backfill->count;

    while (index > oldest(backfill) && time_at(backfill, index - 1) > answer->after_ms) {
        index--;
    }
    for (; index < backfill->count && time_at(backfill, index) < before_ms &&
           answer->count < MESH_MAX_BACKFILL;
         index++) {
        answer->samples[answer->count++] = backfill->samples[index % BACKFILL_CAPACITY];
    }
}

struct mesh_backfill backfill_answer(const struct backfill *backfill,
                                     const struct backfill *earlier, int64_t fleet_ms)
{
    const struct mesh_backfill_request *request = &backfill->request;
    int64_t first_ms = backfill->count ? time_at(backfill, oldest(backfill)) : fleet_ms;
    bool reaches_back = request->after_ms < first_ms;

    if (fleet_ms - backfill->asked_ms >= ANSWERED_FOR_MS || (reaches_back && !earlier)) {
        return (struct mesh_backfill){ 0 };
    }
    struct mesh_backfill answer = { .after_ms = request->after_ms };
    if (reaches_back) {
        gather(earlier, request->before_ms < first_ms ? request->before_ms : first_ms, &answer);
    }
    gather(backfill, request->before_ms, &answer);
    return answer;
}
