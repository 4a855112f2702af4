#include "fcgi/history/sample_peaks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/telemetry/payload.h"

enum { MAX_QUANTITIES = 32, MAX_QUOTA = 2 * MAX_QUANTITIES };

/* In order of priority, for when the quota is too small for the peaks of every quantity. */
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
    /* The position in the stream. 0 means no candidate, because sample 0 is always sent anyway. */
    int64_t index;
    double value;
    struct sample sample;
    struct buffer packed;
};

struct sampler {
    struct sample_sink sink;
    struct payload payload;
    struct buffer magnitudes[MAX_QUANTITIES]; /* a sensor's quantities, in the order first seen */
    double values[MAX_QUANTITIES];            /* in the current sample; NAN where absent */

    /* What the first pass learns. */
    int64_t count;
    struct sample_key last_key;
    double first_values[MAX_QUANTITIES];
    bool varies[MAX_QUANTITIES];

    int64_t index;
    int64_t bucket_count;
    int64_t bucket;
    int64_t budget;       /* how many to send between the first and the last */
    int64_t spaced_count; /* in the current bucket */
    struct candidate candidates[2 * MAX_QUOTA]; /* highs and lows, then the evenly spaced */
};

static void read_drone(struct sampler *sampler, const struct token *payload)
{
    struct geo_point place;
    bool is_without_fix = !payload_place(payload, &place);

    for (size_t i = 0; i < COUNT_OF(DRONE_QUANTITIES); i++) {
        const char *group = DRONE_QUANTITIES[i][0];
        const char *key = DRONE_QUANTITIES[i][1];
        bool is_place = strcmp(key, "latitude") == 0 || strcmp(key, "longitude") == 0;
        if (!(is_place && is_without_fix)) {
            sampler->values[i] =
                token_number(token_member(group ? token_member(payload, group) : payload, key));
        }
    }
}

static size_t quantity_of(struct sampler *sampler, const struct token *magnitude)
{
    const char *name = magnitude ? magnitude->text : "?";
    size_t length = magnitude ? magnitude->length : 1;

    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        struct buffer *known = &sampler->magnitudes[i];
        if (known->length == 0) {
            buffer_append(known, name, length);
        }
        if (known->length == length && memcmp(known->data, name, length) == 0) {
            return i;
        }
    }
    return MAX_QUANTITIES;
}

static void read_values(struct sampler *sampler, const struct sample *sample)
{
    const struct token *payload = sample_parse(sample, &sampler->payload);
    const struct token *values = token_member(payload, "values");

    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        sampler->values[i] = NAN;
    }
    if (sample->stream.kind == STREAM_DRONE) {
        read_drone(sampler, payload);
    } else if (values) {
        FOR_EACH_ITEM (item, values) {
            size_t quantity = quantity_of(sampler, token_member(item, "magnitude"));
            if (quantity < MAX_QUANTITIES) {
                sampler->values[quantity] = token_number(token_member(item, "value"));
            }
        }
    }
}

static bool first_pass(void *context, const struct sample *sample)
{
    struct sampler *sampler = context;

    read_values(sampler, sample);
    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        double *first = &sampler->first_values[i];
        *first = sampler->count == 0 || isnan(*first) ? sampler->values[i] : *first;
        sampler->varies[i] |= islessgreater(*first, sampler->values[i]);
    }
    sampler->count++;
    sampler->last_key = sample->key;
    return true;
}

/* Splits `total` into `parts` equal parts, and returns where part number `part` starts. */
static int64_t split_point(int64_t total, int64_t part, int64_t parts)
{
    return total * part / parts;
}

static int64_t start_of_bucket(const struct sampler *sampler, int64_t bucket)
{
    return 1 + split_point(sampler->count - 2, bucket, sampler->bucket_count);
}

static int64_t quota_of_bucket(const struct sampler *sampler)
{
    int64_t quota = split_point(sampler->budget, sampler->bucket + 1, sampler->bucket_count) -
                    split_point(sampler->budget, sampler->bucket, sampler->bucket_count);

    return quota < MAX_QUOTA ? quota : MAX_QUOTA;
}

static void keep(struct sampler *sampler, struct candidate *candidate, const struct sample *sample,
                 double value)
{
    candidate->index = sampler->index;
    candidate->value = value;
    candidate->packed.length = 0;
    buffer_append(&candidate->packed, sample->packed, sample->packed_length);
    candidate->sample = *sample;
    candidate->sample.packed = (const uint8_t *)candidate->packed.data;
}

static void consider(struct sampler *sampler, const struct sample *sample)
{
    int64_t start = start_of_bucket(sampler, sampler->bucket);
    int64_t length = start_of_bucket(sampler, sampler->bucket + 1) - start;
    int64_t quota = quota_of_bucket(sampler);

    read_values(sampler, sample);
    for (size_t i = 0; i < MAX_QUOTA; i++) {
        struct candidate *best = &sampler->candidates[i];
        double value = i % 2 ? -sampler->values[i / 2] : sampler->values[i / 2];
        if (sampler->varies[i / 2] && !isnan(value) && (!best->index || value > best->value)) {
            keep(sampler, best, sample, value);
        }
    }
    if (sampler->spaced_count < quota &&
        sampler->index >= start + split_point(length, 2 * sampler->spaced_count + 1, 2 * quota)) {
        keep(sampler, &sampler->candidates[MAX_QUOTA + sampler->spaced_count++], sample, 0);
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

static bool finish_bucket(struct sampler *sampler)
{
    const struct candidate *spaced = sampler->candidates + MAX_QUOTA;
    int64_t quota = quota_of_bucket(sampler);
    struct choice choice = { .count = 0 };
    bool wanted = true;

    for (size_t i = 0; i < MAX_QUOTA; i++) {
        choose(&choice, quota, &sampler->candidates[i]);
    }
    for (int64_t i = 0, left = quota - choice.count; i < left; i++) {
        choose(&choice, quota, &spaced[split_point(sampler->spaced_count, 2 * i + 1, 2 * left)]);
    }
    for (int64_t i = 0; i < sampler->spaced_count; i++) {
        choose(&choice, quota, &spaced[i]); /* replaces any that were already chosen as peaks */
    }
    for (int64_t i = 0; wanted && i < choice.count; i++) {
        wanted = sampler->sink.take(sampler->sink.context, &choice.chosen[i]->sample);
    }
    for (size_t i = 0; i < COUNT_OF(sampler->candidates); i++) {
        sampler->candidates[i].index = 0;
    }
    sampler->spaced_count = 0;
    sampler->bucket++;
    return wanted;
}

static bool second_pass(void *context, const struct sample *sample)
{
    struct sampler *sampler = context;
    bool is_last = sample_key_compare(&sample->key, &sampler->last_key) == 0;
    /* Samples that were stored after the first pass go into the last bucket. */
    bool bucket_has_ended = sampler->bucket + 1 < sampler->bucket_count &&
                            sampler->index == start_of_bucket(sampler, sampler->bucket + 1);

    if ((is_last || bucket_has_ended) && !finish_bucket(sampler)) {
        return false;
    }
    bool is_end = is_last || sampler->index == 0;
    if (!is_end) {
        consider(sampler, sample);
    }
    sampler->index++;
    return !is_end || sampler->sink.take(sampler->sink.context, sample);
}

static void plan_buckets(struct sampler *sampler, int64_t wanted)
{
    int64_t peaks = 0;

    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        peaks += sampler->varies[i] ? 2 : 0;
    }
    sampler->budget = wanted - 2;
    sampler->bucket_count = sampler->budget / (peaks ? peaks : 1);
    sampler->bucket_count = sampler->bucket_count ? sampler->bucket_count : 1;
}

bool sample_peaks_walk(struct db *db, const struct history_filter *filter, int64_t wanted,
                       struct sample_sink sink, struct error *err)
{
    struct sampler *sampler = memory_new(1, sizeof *sampler);
    struct history_filter bounded = *filter;
    bool ok = history_walk(db, filter, (struct sample_sink){ first_pass, sampler }, err);

    sampler->sink = sink;
    bounded.through = sampler->last_key;
    plan_buckets(sampler, wanted);
    if (ok && sampler->count > 0) {
        ok = history_walk(
            db, &bounded,
            sampler->count > wanted ? (struct sample_sink){ second_pass, sampler } : sink, err);
    }
    for (size_t i = 0; i < COUNT_OF(sampler->candidates); i++) {
        buffer_free(&sampler->candidates[i].packed);
    }
    for (size_t i = 0; i < MAX_QUANTITIES; i++) {
        buffer_free(&sampler->magnitudes[i]);
    }
    payload_free(&sampler->payload);
    free(sampler);
    return ok;
}
