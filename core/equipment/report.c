#include "core/equipment/report.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"

_Static_assert(sizeof "cg?" + (size_t)EQUIPMENT_MAX_SENSORS * EQUIPMENT_SENSOR_BYTES +
                       (size_t)EQUIPMENT_MAX_MAGNITUDES *
                           (EQUIPMENT_MAGNITUDE_BYTES + EQUIPMENT_UNIT_BYTES) <
                   EQUIPMENT_REPORT_BYTES,
               "the longest report must fit");

static uint32_t hash_of(const char *text)
{
    uint8_t digest[crypto_generichash_BYTES_MIN];

    crypto_generichash(digest, sizeof digest, (const uint8_t *)text, strlen(text), NULL, 0);
    return (uint32_t)digest[0] << 24 | digest[1] << 16 | digest[2] << 8 | digest[3] | 1;
}

bool equipment_is_label(const char *text, size_t length, size_t size)
{
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)text[i] < ' ') {
            return false;
        }
    }
    return length > 0 && length < size && text_is_utf8(text, length);
}

/* The first line is never empty, so that neither is the text. */
struct equipment_report equipment_report_write(const struct equipment *equipment)
{
    const struct equipment_camera *camera = &equipment->camera;
    struct equipment_report report = { 0 };
    char *end = report.text;

    *end++ = camera->has_camera ? 'c' : '-';
    *end++ = camera->has_gimbal ? 'g' : '-';
    *end++ = camera->is_searching ? '?' : '-';
    for (size_t sensor = 0; sensor < equipment->sensor_count; sensor++) {
        end = stpcpy(stpcpy(end, "\n"), equipment->sensors[sensor]);
        for (size_t i = 0; i < equipment->magnitude_count; i++) {
            if (equipment->magnitudes[i].sensor == sensor) {
                end = stpcpy(stpcpy(end, "\t"), equipment->magnitudes[i].name);
                end = stpcpy(stpcpy(end, "\t"), equipment->magnitudes[i].unit);
            }
        }
    }
    report.hash = hash_of(report.text);
    return report;
}

/* *text points to the separator before the label, and is moved to the end of the label. */
static bool read_label(const char **text, char *label, size_t size)
{
    const char *start = *text + 1;
    size_t length = strcspn(start, "\t\n");

    *text = start + length;
    snprintf(label, size, "%.*s", (int)length, start);
    return equipment_is_label(start, length, size);
}

static bool read_magnitude(const char **text, struct equipment *equipment)
{
    if (equipment->magnitude_count == EQUIPMENT_MAX_MAGNITUDES || equipment->sensor_count == 0) {
        return false;
    }
    struct equipment_magnitude *magnitude = &equipment->magnitudes[equipment->magnitude_count++];
    magnitude->sensor = equipment->sensor_count - 1;
    return read_label(text, magnitude->name, sizeof magnitude->name) && **text == '\t' &&
           read_label(text, magnitude->unit, sizeof magnitude->unit);
}

static bool read_sensor(const char **text, struct equipment *equipment)
{
    return equipment->sensor_count < EQUIPMENT_MAX_SENSORS &&
           read_label(text, equipment->sensors[equipment->sensor_count++], EQUIPMENT_SENSOR_BYTES);
}

bool equipment_report_read(const char *text, struct equipment *equipment)
{
    size_t flag_count = strcspn(text, "\n");
    bool ok = flag_count > 0;

    *equipment = (struct equipment){ .camera = { .has_camera = memchr(text, 'c', flag_count),
                                                 .has_gimbal = memchr(text, 'g', flag_count),
                                                 .is_searching = memchr(text, '?', flag_count) } };
    for (text += flag_count; ok && *text;) {
        ok = *text == '\n' ? read_sensor(&text, equipment) : read_magnitude(&text, equipment);
    }
    return ok;
}

struct equipment_part equipment_report_part(const struct equipment_report *report, size_t offset)
{
    struct equipment_part part = { report->hash,
                                   .offset = offset < strlen(report->text) ? offset : 0 };

    part.length = strnlen(report->text + part.offset, sizeof part.bytes);
    memcpy(part.bytes, report->text + part.offset, part.length);
    return part;
}

bool equipment_report_add(struct equipment_report *report, const struct equipment_part *part)
{
    if (part->hash != report->hash) {
        *report = (struct equipment_report){ .hash = part->hash };
    }
    if (part->length == 0 || part->offset + part->length >= sizeof report->text) {
        return false;
    }
    memcpy(report->text + part->offset, part->bytes, part->length);
    return hash_of(report->text) == report->hash;
}
