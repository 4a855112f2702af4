#include "vehicle/blackbox/recap.h"

enum { ANSWERED_FOR_MS = 2000 };

static int64_t time_at(const struct recap *recap, size_t index)
{
    return recap->samples[index % RECAP_CAPACITY].numbers[SAMPLE_TIME_MS];
}

int64_t recap_latest_ms(const struct recap *recap)
{
    return recap->count ? time_at(recap, recap->count - 1) : 0;
}

bool recap_keep(struct recap *recap, const struct mesh_sample *sample)
{
    if (sample->numbers[SAMPLE_TIME_MS] <= recap_latest_ms(recap)) {
        return false;
    }
    recap->samples[recap->count++ % RECAP_CAPACITY] = *sample;
    return true;
}

void recap_ask(struct recap *recap, const struct mesh_recap_request *request, int64_t fleet_ms)
{
    recap->request = *request;
    recap->asked_ms = fleet_ms;
}

static size_t oldest(const struct recap *recap)
{
    return recap->count > RECAP_CAPACITY ? recap->count - RECAP_CAPACITY : 0;
}

static void gather(const struct recap *recap, int64_t before_ms, struct mesh_recap *answer)
{
    size_t index = recap->count;

    while (index > oldest(recap) && time_at(recap, index - 1) > answer->after_ms) {
        index--;
    }
    for (; index < recap->count && time_at(recap, index) < before_ms &&
           answer->count < MESH_MAX_RECAP;
         index++) {
        answer->samples[answer->count++] = recap->samples[index % RECAP_CAPACITY];
    }
}

struct mesh_recap recap_answer(const struct recap *recap, const struct recap *earlier,
                               int64_t fleet_ms)
{
    const struct mesh_recap_request *request = &recap->request;
    int64_t first_ms = recap->count ? time_at(recap, oldest(recap)) : fleet_ms;
    bool reaches_back = request->after_ms < first_ms;

    if (fleet_ms - recap->asked_ms >= ANSWERED_FOR_MS || (reaches_back && !earlier)) {
        return (struct mesh_recap){ 0 };
    }
    struct mesh_recap answer = { .after_ms = request->after_ms };
    if (reaches_back) {
        gather(earlier, request->before_ms < first_ms ? request->before_ms : first_ms, &answer);
    }
    gather(recap, request->before_ms, &answer);
    return answer;
}
