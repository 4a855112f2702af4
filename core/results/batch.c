#include "core/results/batch.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/mesh/wire.h"

/* mesh.proto explains the columns. Those that change most often come first, for a short mask. */
enum column {
    COLUMN_DIGITS,
    COLUMN_EXPONENT,
    COLUMN_LABEL,
    COLUMN_TIME_MS,
    COLUMN_LATITUDE_E7,
    COLUMN_LONGITUDE_E7,
    COLUMN_HEIGHT_CM,
    COLUMN_ALTITUDE_CM,
    COLUMN_TILT,
    COLUMN_KIND,
    COLUMN_SEQUENCE,
    COLUMN_SAMPLE_COUNT,
    COLUMN_MISSION,
    COLUMN_POINT,
    COLUMN_SPREAD_DIGITS,
    COLUMN_SPREAD_EXPONENT,
    COLUMN_IMAGE,
    COLUMN_ROLL,
    COLUMN_PITCH,
    COLUMN_YAW,
    COLUMN_COUNT
};

enum { MAX_NUMBERS = BATCH_MAX_RESULTS * (1 + COLUMN_COUNT), MAX_HEIGHT_CM = 10000000 };
enum { FULL_TURN = 36000 };

struct packer {
    OCONTSOLAR__ResultBatch wire;
    int64_t numbers[MAX_NUMBERS];
    char *names[BATCH_MAX_RESULTS];
    char *units[BATCH_MAX_RESULTS];
    int64_t row[COLUMN_COUNT]; /* a result leaves the columns that it does not use as they were */
};

static uint32_t id_of(const struct batch *batch)
{
    uint8_t digest[crypto_generichash_BYTES_MIN];

    crypto_generichash(digest, sizeof digest, batch->bytes, batch->length, NULL, 0);
    uint32_t id = (uint32_t)digest[0] | (uint32_t)digest[1] << 8 | (uint32_t)digest[2] << 16 |
                  (uint32_t)digest[3] << 24;
    return id ? id : 1;
}

/* Decimal digits and a power of ten take half the room of a double, and come back exactly. */
static void split_decimal(double value, int digit_count, int64_t parts[2])
{
    char text[32];

    snprintf(text, sizeof text, "%.*e", digit_count - 1, value);
    char *exponent = strchr(text, 'e');
    *exponent++ = '\0';
    parts[0] = llround(strtod(text, NULL) * pow(10, digit_count - 1));
    parts[1] = parts[0] ? strtol(exponent, NULL, 10) - (digit_count - 1) : 0;
}

static double join_decimal(const int64_t parts[2])
{
    char text[48];

    snprintf(text, sizeof text, "%" PRId64 "e%" PRId64, parts[0], parts[1]);
    return strtod(text, NULL);
}

static int64_t find_label(struct packer *packer, const char *name, const char *unit)
{
    size_t i = 0;

    while (i < packer->wire.n_names &&
           (strcmp(packer->names[i], name) != 0 || strcmp(packer->units[i], unit) != 0)) {
        i++;
    }
    if (i == packer->wire.n_names) {
        packer->names[i] = (char *)name;
        packer->units[i] = (char *)unit;
        packer->wire.n_names = packer->wire.n_units = i + 1;
    }
    return (int64_t)i;
}

static void put_stamp(int64_t *row, int64_t time_ms, const struct mesh_position *position)
{
    row[COLUMN_TIME_MS] = time_ms;
    row[COLUMN_LATITUDE_E7] = llround(position->point.latitude_deg * E7_PER_DEGREE);
    row[COLUMN_LONGITUDE_E7] = llround(position->point.longitude_deg * E7_PER_DEGREE);
    row[COLUMN_HEIGHT_CM] = llround(position->height_m * CM_PER_M);
    row[COLUMN_ALTITUDE_CM] = llround(position->altitude_m * CM_PER_M);
}

static void put_result(struct packer *packer, const struct result *result, size_t index)
{
    int64_t *row = packer->row;

    row[COLUMN_KIND] = result->kind;
    row[COLUMN_MISSION] = result->mission_id;
    row[COLUMN_POINT] = result->point_id;
    if (result->kind == RESULT_READING) {
        const struct mesh_reading *reading = &result->reading;
        put_stamp(row, reading->time_ms, &reading->position);
        row[COLUMN_LABEL] = find_label(packer, reading->magnitude, reading->unit);
        row[COLUMN_TILT] = llround(reading->tilt_deg * CENTI);
        row[COLUMN_SEQUENCE] = (int64_t)reading->sequence - (int64_t)index;
        row[COLUMN_SAMPLE_COUNT] = reading->sample_count;
        split_decimal(reading->value, READING_VALUE_DIGITS, &row[COLUMN_DIGITS]);
        split_decimal(reading->spread, READING_SPREAD_DIGITS, &row[COLUMN_SPREAD_DIGITS]);
    } else if (result->kind == RESULT_SHOT) {
        const struct mesh_shot *shot = &result->shot;
        put_stamp(row, shot->time_ms, &shot->position);
        row[COLUMN_LABEL] = find_label(packer, shot->file, "");
        row[COLUMN_IMAGE] = shot->image_index;
        row[COLUMN_ROLL] = llround(shot->roll_deg * CENTI);
        row[COLUMN_PITCH] = llround(shot->pitch_deg * CENTI);
        row[COLUMN_YAW] = llround(shot->yaw_deg * CENTI);
    } else {
        row[COLUMN_TIME_MS] = result->done.time_ms;
        row[COLUMN_SEQUENCE] = result->done.reading_count;
        row[COLUMN_IMAGE] = result->done.shot_count;
    }
}

static void add_result(struct packer *packer, const struct result *result, size_t index)
{
    int64_t before[COLUMN_COUNT];
    int64_t *mask = &packer->numbers[packer->wire.n_numbers++];

    memcpy(before, packer->row, sizeof before);
    put_result(packer, result, index);
    *mask = 0;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        if (packer->row[column] != before[column]) {
            *mask |= INT64_C(1) << column;
            packer->numbers[packer->wire.n_numbers++] = packer->row[column] - before[column];
        }
    }
}

static bool is_same_moment(const struct result *a, const struct result *b)
{
    return a->kind == RESULT_READING && b->kind == RESULT_READING &&
           a->reading.time_ms == b->reading.time_ms;
}

size_t batch_pack(const struct result *results, size_t count, struct batch *batch)
{
    struct packer packer = { .wire = OCONTSOLAR__RESULT_BATCH__INIT };
    OCONTSOLAR__ResultBatch fitting;
    size_t packed = 0;
    bool ends_between_moments = false;

    packer.wire.numbers = packer.numbers;
    packer.wire.names = packer.names;
    packer.wire.units = packer.units;
    fitting = packer.wire;
    for (size_t i = 0;
         i < count && i < BATCH_MAX_RESULTS && results[i].mission_id == results->mission_id; i++) {
        add_result(&packer, &results[i], i);
        if (ocontsolar__result_batch__get_packed_size(&packer.wire) > MESH_MAX_BATCH) {
            break;
        }
        /* Readings of one moment stay together if they can, so that they are published together. */
        bool is_between_moments = i + 1 == count || !is_same_moment(&results[i], &results[i + 1]);
        if (is_between_moments || !ends_between_moments) {
            fitting = packer.wire;
            packed = i + 1;
            ends_between_moments = is_between_moments;
        }
    }
    batch->length = ocontsolar__result_batch__pack(&fitting, batch->bytes);
    batch->id = id_of(batch);
    return packed;
}

static bool is_between(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

static bool take_position(const int64_t *row, struct mesh_position *position)
{
    *position = (struct mesh_position){
        .point = { (double)row[COLUMN_LATITUDE_E7] / E7_PER_DEGREE,
                   (double)row[COLUMN_LONGITUDE_E7] / E7_PER_DEGREE },
        .height_m = (double)row[COLUMN_HEIGHT_CM] / CM_PER_M,
        .altitude_m = (double)row[COLUMN_ALTITUDE_CM] / CM_PER_M,
    };
    return geo_is_valid(position->point) && llabs(row[COLUMN_HEIGHT_CM]) < MAX_HEIGHT_CM &&
           llabs(row[COLUMN_ALTITUDE_CM]) < MAX_HEIGHT_CM;
}

static bool take_text(const char *text, char *copy, size_t size)
{
    text_copy(copy, size, text);
    return strlen(text) < size && text_is_utf8(text, strlen(text));
}

static bool take_reading(const OCONTSOLAR__ResultBatch *wire, const int64_t *row, size_t index,
                         struct mesh_reading *reading)
{
    int64_t sequence = row[COLUMN_SEQUENCE] + (int64_t)index;

    *reading = (struct mesh_reading){
        .time_ms = row[COLUMN_TIME_MS],
        .tilt_deg = (double)row[COLUMN_TILT] / CENTI,
        .sequence = (uint32_t)sequence,
        .value = join_decimal(&row[COLUMN_DIGITS]),
        .sample_count = (uint32_t)row[COLUMN_SAMPLE_COUNT],
        .spread = join_decimal(&row[COLUMN_SPREAD_DIGITS]),
    };
    return take_position(row, &reading->position) && is_between(sequence, 1, UINT32_MAX) &&
           is_between(row[COLUMN_TILT], 0, FULL_TURN) &&
           is_between(row[COLUMN_SAMPLE_COUNT], 0, UINT32_MAX) &&
           fabs(reading->value) <= READING_LARGEST_VALUE &&
           fabs(reading->spread) <= READING_LARGEST_VALUE &&
           take_text(wire->names[row[COLUMN_LABEL]], reading->magnitude,
                     sizeof reading->magnitude) &&
           take_text(wire->units[row[COLUMN_LABEL]], reading->unit, sizeof reading->unit);
}

static bool take_shot(const OCONTSOLAR__ResultBatch *wire, const int64_t *row,
                      struct mesh_shot *shot)
{
    *shot = (struct mesh_shot){
        .time_ms = row[COLUMN_TIME_MS],
        .roll_deg = (double)row[COLUMN_ROLL] / CENTI,
        .pitch_deg = (double)row[COLUMN_PITCH] / CENTI,
        .yaw_deg = (double)row[COLUMN_YAW] / CENTI,
        .image_index = (uint32_t)row[COLUMN_IMAGE],
    };
    return take_position(row, &shot->position) && llabs(row[COLUMN_ROLL]) <= FULL_TURN &&
           llabs(row[COLUMN_PITCH]) <= FULL_TURN && llabs(row[COLUMN_YAW]) <= FULL_TURN &&
           take_text(wire->names[row[COLUMN_LABEL]], shot->file, sizeof shot->file);
}

static bool take_result(const OCONTSOLAR__ResultBatch *wire, const int64_t *row, size_t index,
                        struct result *result)
{
    if (!is_between(row[COLUMN_KIND], 0, RESULT_KIND_COUNT - 1) ||
        !is_between(row[COLUMN_MISSION], 1, ID_MAX) || !is_between(row[COLUMN_POINT], 1, ID_MAX) ||
        !is_between(row[COLUMN_TIME_MS], 1, ID_MAX) ||
        !is_between(row[COLUMN_IMAGE], 0, UINT32_MAX)) {
        return false;
    }
    *result = (struct result){ .kind = (enum result_kind)row[COLUMN_KIND],
                               .mission_id = row[COLUMN_MISSION],
                               .point_id = row[COLUMN_POINT] };
    if (result->kind == RESULT_DONE) {
        result->done = (struct mesh_done){ row[COLUMN_TIME_MS], (uint32_t)row[COLUMN_SEQUENCE],
                                           (uint32_t)row[COLUMN_IMAGE] };
        return is_between(row[COLUMN_SEQUENCE], 0, UINT32_MAX);
    }
    return is_between(row[COLUMN_LABEL], 0, (int64_t)wire->n_names - 1) &&
           (result->kind == RESULT_SHOT ? take_shot(wire, row, &result->shot)
                                        : take_reading(wire, row, index, &result->reading));
}

/* The limit on a difference keeps the sums from overflowing. */
static bool take_row(const OCONTSOLAR__ResultBatch *wire, size_t *next, int64_t *row)
{
    int64_t mask = wire->numbers[(*next)++];

    if (!is_between(mask, 0, (INT64_C(1) << COLUMN_COUNT) - 1)) {
        return false;
    }
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        if (mask >> column & 1) {
            if (*next == wire->n_numbers || !is_between(wire->numbers[*next], -ID_MAX, ID_MAX)) {
                return false;
            }
            row[column] += wire->numbers[(*next)++];
        }
    }
    return true;
}

size_t batch_unpack(const struct batch *batch, struct result results[BATCH_MAX_RESULTS])
{
    OCONTSOLAR__ResultBatch *wire =
        batch->id == id_of(batch)
            ? ocontsolar__result_batch__unpack(NULL, batch->length, batch->bytes)
            : NULL;
    int64_t row[COLUMN_COUNT] = { 0 };
    size_t count = 0;
    bool ok = wire && wire->n_names == wire->n_units;

    for (size_t next = 0; ok && next < wire->n_numbers; count++) {
        ok = count < BATCH_MAX_RESULTS && take_row(wire, &next, row) &&
             take_result(wire, row, count, &results[count]) &&
             results[count].mission_id == results->mission_id;
    }
    if (wire) {
        ocontsolar__result_batch__free_unpacked(wire, NULL);
    }
    return ok ? count : 0;
}
