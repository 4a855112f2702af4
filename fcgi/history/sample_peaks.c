#include "fcgi/history/sample_peaks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/telemetry/payload.h"

enum { MAX_QUANTITIES = 32, MAX_QUOTA = 2 * MAX_QUANTITIES };

/* When there is no room for the peaks of all, the first of these have theirs. */
static const char *const DRONE_QUANTITIES[][2] = {
    { "position", "altitude" }, { "position", "height" },
    { NULL, "battery" },        { "speed", "x" },
    { "speed", "y" },           { "speed", "z" },
    { "position", "latitude" }, { "position", "longitude" },
    { "attitude", "roll" },     { "attitude", "pitch" },
    { "attitude", "yaw" },
};

/* A copy of a sample that may be chosen. */
struct candidate {
    int64_t index; /* in the stream; 0, which is always given, for none */
    double value;
    struct sample sample;
    struct buffer packed;
};

struct thinner {
    struct sample_sink sink;
    struct payload payload;
    struct buffer magnitudes[MAX_QUANTITIES]; /* a sensor's quantities, as they are met */
    double values[MAX_QUANTITIES];            /* of the sample in hand; NAN where it has none */

    /* What the first pass learns. */
    int64_t count;
    struct sample_key last_key;
    double first_values[MAX_QUANTITIES];
    bool varies[MAX_QUANTITIES];

    int64_t index;
    int64_t run_count;
    int64_t run;
    int64_t room;                               /* for samples between the first and the last */
    int64_t spaced_count;                       /* in this run */
    struct candidate candidates[2 * MAX_QUOTA]; /* highs and lows, then the evenly spaced */
};

static void read_drone(struct thinner *thinner, const struct token *payload)
{
    struct geo_point place;
    bool is_without_fix = !payload_place(payload, &place);

    for (size_t i = 0; i < COUNT_OF(DRONE_QUANTITIES); i++) {
        const char *group = DRONE_QUANTITIES[i][0];
        const char *key = DRONE_QUANTITIES[i][1];
        bool is_place = strcmp(key, "latitude") == 0 || strcmp(key, "longitude") == 0;
        if (!(is_place && is_without_fix)) {
            thinner->values[i] =
                token_number(token_member(group ? token_member(payload, group) : payload, key));
        }
    }
}

static size_t quantity_of(struct thinner *thinner, const struct token *magnitude)
{
    const char *name = magnitude ? magnitude->text : "?";
    size_t length = magnitude ? magnitude->length : 1;

    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        struct buffer *known = &thinner->magnitudes[i];
        if (known->length == 0) {
            buffer_append(known, name, length);
        }
        if (known->length == length && memcmp(known->data, name, length) == 0) {
            return i;
        }
    }
    return MAX_QUANTITIES;
}

static void read_values(struct thinner *thinner, const struct sample *sample)
{
    const struct token *payload = sample_parse(sample, &thinner->payload);
    const struct token *values = token_member(payload, "values");

    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        thinner->values[i] = NAN;
    }
    if (sample->stream.kind == STREAM_DRONE) {
        read_drone(thinner, payload);
    } else if (values) {
        FOR_EACH_ITEM (item, values) {
            size_t quantity = quantity_of(thinner, token_member(item, "magnitude"));
            if (quantity < MAX_QUANTITIES) {
                thinner->values[quantity] = token_number(token_member(item, "value"));
            }
        }
    }
}

static bool survey(void *context, const struct sample *sample)
{
    struct thinner *thinner = context;

    read_values(thinner, sample);
    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        double *first = &thinner->first_values[i];
        *first = thinner->count == 0 || isnan(*first) ? thinner->values[i] : *first;
        thinner->varies[i] |= islessgreater(*first, thinner->values[i]);
    }
    thinner->count++;
    thinner->last_key = sample->key;
    return true;
}

/* The part of `total` that lies before part `part` of `parts`. */
static int64_t share(int64_t total, int64_t part, int64_t parts)
{
    return total * part / parts;
}

static int64_t start_of_run(const struct thinner *thinner, int64_t run)
{
    return 1 + share(thinner->count - 2, run, thinner->run_count);
}

static int64_t quota_of_run(const struct thinner *thinner)
{
    int64_t quota = share(thinner->room, thinner->run + 1, thinner->run_count) -
                    share(thinner->room, thinner->run, thinner->run_count);

    return quota < MAX_QUOTA ? quota : MAX_QUOTA;
}

static void keep(struct thinner *thinner, struct candidate *candidate, const struct sample *sample,
                 double value)
{
    candidate->index = thinner->index;
    candidate->value = value;
    candidate->packed.length = 0;
    buffer_append(&candidate->packed, sample->packed, sample->packed_length);
    candidate->sample = *sample;
    candidate->sample.packed = (const uint8_t *)candidate->packed.data;
}

static void consider(struct thinner *thinner, const struct sample *sample)
{
    int64_t start = start_of_run(thinner, thinner->run);
    int64_t length = start_of_run(thinner, thinner->run + 1) - start;
    int64_t quota = quota_of_run(thinner);

    read_values(thinner, sample);
    for (size_t i = 0; i < MAX_QUOTA; i++) {
        struct candidate *best = &thinner->candidates[i];
        double value = i % 2 ? -thinner->values[i / 2] : thinner->values[i / 2];
        if (thinner->varies[i / 2] && !isnan(value) && (!best->index || value > best->value)) {
            keep(thinner, best, sample, value);
        }
    }
    if (thinner->spaced_count < quota &&
        thinner->index >= start + share(length, 2 * thinner->spaced_count + 1, 2 * quota)) {
        keep(thinner, &thinner->candidates[MAX_QUOTA + thinner->spaced_count++], sample, 0);
    }
}

struct choice {
    const struct candidate *chosen[MAX_QUOTA]; /* in the stream's order */
    int64_t count;
};

static void choose(struct choice *choice, int64_t quota, const struct candidate *candidate)
{
    int64_t place = 0;

    while (place < choice->count && choice->chosen[place]->index < candidate->index) {
        place++;
    }
    if (!candidate->index || choice->count == quota ||
        (place < choice->count && choice->chosen[place]->index == candidate->index)) {
        return;
    }
    for (int64_t i = choice->count++; i > place; i--) {
        choice->chosen[i] = choice->chosen[i - 1];
    }
    choice->chosen[place] = candidate;
}

static bool finish_run(struct thinner *thinner)
{
    const struct candidate *spaced = thinner->candidates + MAX_QUOTA;
    int64_t quota = quota_of_run(thinner);
    struct choice choice = { .count = 0 };
    bool wanted = true;

    for (size_t i = 0; i < MAX_QUOTA; i++) {
        choose(&choice, quota, &thinner->candidates[i]);
    }
    for (int64_t i = 0, left = quota - choice.count; i < left; i++) {
        choose(&choice, quota, &spaced[share(thinner->spaced_count, 2 * i + 1, 2 * left)]);
    }
    for (int64_t i = 0; i < thinner->spaced_count; i++) {
        choose(&choice, quota, &spaced[i]); /* in place of those that were peaks already */
    }
    for (int64_t i = 0; wanted && i < choice.count; i++) {
        wanted = thinner->sink.take(thinner->sink.context, &choice.chosen[i]->sample);
    }
    for (size_t i = 0; i < COUNT_OF(thinner->candidates); i++) {
        thinner->candidates[i].index = 0;
    }
    thinner->spaced_count = 0;
    thinner->run++;
    return wanted;
}

static bool thin(void *context, const struct sample *sample)
{
    struct thinner *thinner = context;
    bool is_last = sample_key_compare(&sample->key, &thinner->last_key) == 0;
    /* Samples that arrived after the survey lengthen the last run. */
    bool run_has_ended = thinner->run + 1 < thinner->run_count &&
                         thinner->index == start_of_run(thinner, thinner->run + 1);

    if ((is_last || run_has_ended) && !finish_run(thinner)) {
        return false;
    }
    bool is_end = is_last || thinner->index == 0;
    if (!is_end) {
        consider(thinner, sample);
    }
    thinner->index++;
    return !is_end || thinner->sink.take(thinner->sink.context, sample);
}

static void plan_runs(struct thinner *thinner, int64_t wanted)
{
    int64_t peaks = 0;

    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        peaks += thinner->varies[i] ? 2 : 0;
    }
    thinner->room = wanted - 2;
    thinner->run_count = thinner->room / (peaks ? peaks : 1);
    thinner->run_count = thinner->run_count ? thinner->run_count : 1;
}

bool sample_peaks_walk(struct db *db, const struct history_filter *filter, int64_t wanted,
                       struct sample_sink sink, struct error *err)
{
    struct thinner *thinner = memory_new(1, sizeof *thinner);
    struct history_filter surveyed = *filter;
    bool ok = history_walk(db, filter, (struct sample_sink){ survey, thinner }, err);

    thinner->sink = sink;
    surveyed.through = thinner->last_key;
    plan_runs(thinner, wanted);
    if (ok && thinner->count > 0) {
        ok = history_walk(db, &surveyed,
                          thinner->count > wanted ? (struct sample_sink){ thin, thinner } : sink,
                          err);
    }
    for (size_t i = 0; i < COUNT_OF(thinner->candidates); i++) {
        buffer_free(&thinner->candidates[i].packed);
    }
    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        buffer_free(&thinner->magnitudes[i]);
    }
    payload_free(&thinner->payload);
    free(thinner);
    return ok;
}
